"""Edits as they are asked for, on nodes, and as they are carried out, on spans of text."""

import ast
import enum
from dataclasses import dataclass, field
from typing import NamedTuple


class Kind(enum.Enum):
    INLINE = enum.auto()  # part of a line, which is then formatted
    STATEMENTS = enum.auto()  # whole lines, formatted and spaced from their neighbours
    VERBATIM = enum.auto()


class Patch(NamedTuple):
    start: int
    end: int
    text: str
    kind: Kind = Kind.INLINE


@dataclass(slots=True)
class Edit:
    """What is to happen to one node. Every ancestor of an edited node has one too."""

    code: str | None = None  # empty for a statement that is removed
    precedence: int | None = None
    absorbed: bool = False  # replaced together with the statement before it
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    outer_decorators: list[str] = field(default_factory=list)
    inner_decorators: list[str] = field(default_factory=list)
    spans: list[Patch] = field(default_factory=list)
    children: dict[ast.AST, None] = field(default_factory=dict)  # an ordered set


UNEDITED = Edit()
BLOCK_FIELDS = ("body", "orelse", "finalbody")


def spliced(text: str, start: int, end: int, patches: list[Patch]) -> str:
    """A span of the text with sorted patches applied."""
    pieces = []
    for patch in patches:
        pieces += [text[start : patch.start], patch.text]
        start = patch.end
    return "".join([*pieces, text[start:end]])


def in_order(patches: list[Patch]) -> list[Patch]:
    """Sorted by position, without those that lie in an earlier one."""
    ordered: list[Patch] = []
    for patch in sorted(patches, key=lambda patch: (patch.start, patch.start < patch.end)):
        if not ordered or patch.start >= ordered[-1].end:
            ordered.append(patch)
    return ordered
