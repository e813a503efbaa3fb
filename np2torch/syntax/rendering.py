"""Apply patches to a module's text, put back dropped comments and format what changed."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice

from np2torch.model import BlackSettings
from np2torch.syntax.edits import Kind, Patch
from np2torch.syntax.formatting import formatted
from np2torch.syntax.layout import Layout
from np2torch.syntax.lexing import (
    NEWLINE,
    LogicalLine,
    comments_in,
    indent_of,
    logical_lines,
    outline,
    split_lines,
    with_newlines,
)

_DEFINITION = re.compile(r"\s*(?:async\s+def|def|class)\b")
_FORMAT_SWITCH = re.compile(r"\s*#\s*(?:fmt|yapf):\s*(off|on|disable|enable)\s*$")
_FORMAT_PRAGMA = re.compile(r"#.*\b(?:fmt|yapf):")


@dataclass(frozen=True)
class Rendered:
    text: str
    origins: list[int]  # `origins[n - 1]` is the original line that line n came from
    changed_lines: frozenset[int]


@dataclass(slots=True)
class _Line:
    origin: int
    pieces: list[str] = field(default_factory=list)
    changed: bool = False
    created: bool = False  # by an edit of whole statements
    dropped_comments: list[str] = field(default_factory=list)


@dataclass(slots=True)
class _Statement:
    """A logical line of the new text, and the lines that are to go above it."""

    logical: LogicalLine
    lines: list[_Line]
    changed: bool
    blank_lines: int = 0


def render(
    layout: Layout, patches: list[Patch], dirty_lines: frozenset[int], black: BlackSettings | None
) -> Rendered:
    parsed = layout.parsed
    if not patches and not dirty_lines:
        return Rendered(parsed.text, list(range(1, len(parsed.line_starts) + 1)), frozenset())
    lines = _Splicer(layout, dirty_lines).spliced(patches)
    remaining = iter(lines)
    statements = []
    for logical in logical_lines("".join(piece for line in lines for piece in line.pieces)):
        own = list(islice(remaining, len(logical.lines)))
        statements.append(_Statement(logical, own, any(line.changed for line in own)))
    _space_definitions(statements)
    if black:
        chosen = _to_format(statements)
        results = formatted([each.logical for each in chosen], layout.unit, black)
        for statement, logical in zip(chosen, results):
            statement.logical = logical
    return _assembled(statements, layout)


class _Splicer:
    def __init__(self, layout: Layout, dirty_lines: frozenset[int]) -> None:
        self.layout = layout
        self.parsed = layout.parsed
        self.dirty_lines = dirty_lines
        self.lines: list[_Line] = []
        self.at_line_start = True

    def spliced(self, patches: list[Patch]) -> list[_Line]:
        # Counted over all patches, since a comment may have moved from one to another.
        kept = Counter(comment for patch in patches for comment in comments_in(patch.text))
        position = self.parsed.line_starts[0]
        for patch in patches:
            if patch.text != self.layout.text[patch.start : patch.end]:
                self._copy(position, patch.start)
                self._apply(patch, self._dropped_comments(patch, kept))
                position = patch.end
            else:
                self._dropped_comments(patch, kept)
        self._copy(position, len(self.layout.text))
        return self.lines

    def _add(self, text: str, origin: int) -> _Line:
        if self.at_line_start:
            self.lines.append(_Line(origin, changed=origin in self.dirty_lines))
        self.lines[-1].pieces.append(text)
        self.at_line_start = text[-1] in "\r\n"
        return self.lines[-1]

    def _copy(self, start: int, end: int) -> None:
        pieces = split_lines(self.layout.text[start:end])
        for origin, text in enumerate(pieces, self.parsed.line_of(start)):
            self._add(text, origin)

    def _dropped_comments(self, patch: Patch, kept: Counter[str]) -> list[str]:
        if patch.kind is Kind.VERBATIM:
            return []
        dropped = []
        for start in self.parsed.comments_between(patch.start, patch.end):
            comment = self.parsed.comments[self.parsed.line_of(start)].rstrip()
            if kept[comment]:
                kept[comment] -= 1
            else:
                dropped.append(comment)
        return dropped

    def _apply(self, patch: Patch, dropped_comments: list[str]) -> None:
        parsed = self.parsed
        first = parsed.line_of(patch.start)
        last = parsed.line_of(max(patch.start, patch.end - 1))
        pieces = split_lines(with_newlines(patch.text, self.layout.newline))
        if patch.kind is not Kind.STATEMENTS:
            for origin, text in enumerate(pieces, first):
                self._add(text, min(origin, last)).changed |= patch.kind is Kind.INLINE
            if dropped_comments:
                self.lines[-1].dropped_comments += dropped_comments
            return
        indent = indent_of(pieces[0] if pieces else parsed.line(first))
        for comment in dropped_comments:
            self._add(indent + comment + self.layout.newline, first)
        old_lines = range(last, first - 1, -1) if patch.start < patch.end else ()
        origins = {parsed.line(line).strip(): line for line in old_lines}
        origin = first
        for text in pieces:
            origin = origins.get(text.strip() or "\n", origin)
            line = self._add(text, origin)
            if not origins or text.rstrip("\r\n") != parsed.line(origin):
                line.changed = line.created = True


def _space_definitions(statements: list[_Statement]) -> None:
    """Give a `def` or `class` its usual blank lines where new statements meet it."""
    if not any(statement.lines[0].created for statement in statements):
        return
    open_definitions: list[int] = []  # the widths of their indentation
    previous: _Statement | None = None
    gap: list[_Statement] = []
    for statement in statements:
        logical = statement.logical
        if not logical.is_code:
            gap.append(statement)
            continue
        width, closes_one = len(logical.indent), False
        while open_definitions and width <= open_definitions[-1]:
            open_definitions.pop()
            closes_one = True
        is_definition = bool(_DEFINITION.match(logical.lines[0]))
        if is_definition and outline("".join(logical.lines)).endswith(":"):
            open_definitions.append(width)
        if previous and (previous.lines[0].created or statement.lines[0].created):
            is_first_in_block = width > len(previous.logical.indent)
            opens_one = (is_definition or _is_decorator(statement)) and not _is_decorator(previous)
            if closes_one or (opens_one and not is_first_in_block):
                _require_blank_lines(gap, statement, 1 if width else 2)
        previous, gap = statement, []


def _is_decorator(statement: _Statement) -> bool:
    return statement.logical.lines[0].lstrip().startswith("@")


def _require_blank_lines(gap: list[_Statement], statement: _Statement, count: int) -> None:
    top = statement
    while gap and gap[-1].logical.lines[0].startswith(statement.logical.indent + "#"):
        top = gap.pop()
    while gap and not gap.pop().logical.lines[0].strip():
        count -= 1
    top.blank_lines = max(count, 0)


def _to_format(statements: list[_Statement]) -> list[_Statement]:
    chosen = []
    switched_off: int | None = None  # the width of the block in which formatting is off
    for statement in statements:
        logical = statement.logical
        if switch := _FORMAT_SWITCH.match(logical.lines[0]):
            switched_off = len(logical.indent) if switch[1] in ("off", "disable") else None
        elif (statement.changed or switched_off) and logical.is_code:
            if switched_off and len(logical.indent) < switched_off:
                switched_off = None
            is_on = switched_off is None and not any(map(_FORMAT_PRAGMA.search, logical.lines))
            if statement.changed and is_on:
                chosen.append(statement)
    return chosen


def _assembled(statements: list[_Statement], layout: Layout) -> Rendered:
    texts: list[str] = []
    origins: list[int] = []
    changed_lines: list[int] = []
    for statement in statements:
        logical, lines = statement.logical, statement.lines
        above = [""] * statement.blank_lines
        above += [logical.indent + comment for line in lines for comment in line.dropped_comments]
        texts += [text + layout.newline for text in above]
        origins += [lines[0].origin] * len(above)
        for index, text in enumerate(logical.lines):
            texts.append(text)
            origins.append(lines[min(index, len(lines) - 1)].origin)
            if statement.changed:
                changed_lines.append(len(texts))
    if texts and layout.lacks_final_newline:
        texts[-1] = NEWLINE.sub("", texts[-1])
    byte_order_mark = layout.text[: layout.parsed.line_starts[0]]
    return Rendered(byte_order_mark + "".join(texts), origins, frozenset(changed_lines))
