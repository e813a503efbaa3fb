"""Strings, comments, brackets and logical lines of code that is known to be valid."""

import re
from collections.abc import Iterator
from typing import NamedTuple

COMMENT = r"#[^\r\n]*"
# An unclosed string matches as far as it goes, which keeps a scan of broken code linear.
STRING = "|".join(
    [rf"{q}{q}{q}(?:[^{q}\\]++|\\.|{q}(?!{q}{q}))*+(?:{q}{q}{q})?" for q in "\"'"]
    + [rf"{q}(?:[^{q}\\\r\n]++|\\\r\n|\\.)*+{q}?" for q in "\"'"]
)
NEWLINE = re.compile(r"\r\n?|\n")

_LANDMARK = re.compile(rf"[][(){{}}]|\r\n?|\n|{COMMENT}|{STRING}|\\(?:\r\n?|\n)", re.DOTALL)
_FORMAT_PREFIX = re.compile(r"(?<!\w)(?:[ft]r?|r[ft])\Z", re.IGNORECASE)
_LITERAL_LANDMARK = re.compile(r"""\\[^{}]|[{}"']""")
_FIELD_LANDMARK = re.compile(rf"[][(){{}}:]|{COMMENT}|{STRING}", re.DOTALL)
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


class LogicalLine(NamedTuple):
    """A statement or header with its continuation lines, or else one blank or comment line."""

    lines: list[str]  # with their line ends
    in_string: frozenset[int]  # indices of the lines that start inside a string

    @property
    def indent(self) -> str:
        return indent_of(self.lines[0])

    @property
    def is_code(self) -> bool:
        return self.lines[0].lstrip()[:1] not in ("", "#")


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t\f"))]


def split_lines(text: str) -> list[str]:
    """Lines as Python counts them: `str.splitlines` also breaks at form feeds and the like."""
    return _LINE.findall(text)


def with_newlines(text: str, newline: str = "\n") -> str:
    return text if newline == "\n" and "\r" not in text else NEWLINE.sub(newline, text)


def landmarks(code: str) -> Iterator[tuple[str, int, int]]:
    """First character, start and end of each bracket, line end, comment and string.

    A string starts at its quote, after any prefix.
    """
    position = 0
    while match := _LANDMARK.search(code, position):
        start, position = match.span()
        first = code[start]
        if first in "\"'":
            position = _string_end(code, start, position)
        yield first, start, position


def quote_at(code: str, start: int) -> str:
    triple = code[start] * 3
    return triple if code.startswith(triple, start) else code[start]


def has_fields(code: str, start: int) -> bool:
    """Whether the quote at `start` opens an f-string or a t-string."""
    return bool(_FORMAT_PREFIX.search(code, max(start - 2, 0), start))


def _string_end(code: str, start: int, plain_end: int) -> int:
    """Since Python 3.12 the fields of an f-string may hold its own quote."""
    if not has_fields(code, start):
        return plain_end
    quote = quote_at(code, start)
    position = start + len(quote)
    while match := _LITERAL_LANDMARK.search(code, position):
        position = match.end()
        if code.startswith(quote, match.start()):
            return match.start() + len(quote)
        if match[0] == "{":
            position = position + 1 if code[position] == "{" else _field_end(code, position)
    return plain_end


def _field_end(code: str, position: int) -> int:
    depth = 0
    while match := _FIELD_LANDMARK.search(code, position):
        first, position = match[0][0], match.end()
        if first in "\"'":
            position = _string_end(code, match.start(), position)
        elif first in "([{":
            depth += 1
        elif first in ")]}":
            depth -= 1
            if depth < 0:
                break
        elif first == ":" and not depth:
            while (brace := _LITERAL_LANDMARK.search(code, position)) and brace[0] != "}":
                position = _field_end(code, brace.end()) if brace[0] == "{" else brace.end()
            return brace.end() if brace else position
    return position


def logical_lines(code: str) -> Iterator[LogicalLine]:
    depth = line_start = 0
    lines: list[str] = []
    in_string: list[int] = []
    for first, start, end in landmarks(code):
        if first in "([{":
            depth += 1
        elif first in ")]}":
            depth -= 1
        elif first in "\r\n\\":
            lines.append(code[line_start:end])
            line_start = end
            if depth <= 0 and first != "\\":
                yield LogicalLine(lines, frozenset(in_string))
                lines, in_string = [], []
        elif first != "#":
            for newline in NEWLINE.finditer(code, start, end):
                lines.append(code[line_start : newline.end()])
                line_start = newline.end()
                in_string.append(len(lines))
    if line_start < len(code):
        lines.append(code[line_start:])
    if lines:
        yield LogicalLine(lines, frozenset(in_string))


def comments_in(code: str) -> list[str]:
    if "#" not in code:
        return []
    return [code[start:end].rstrip() for first, start, end in landmarks(code) if first == "#"]


def outline(code: str) -> str:
    """The code without its comments, and with its strings and brackets emptied."""
    kept = []
    depth = position = 0
    for first, start, end in landmarks(code):
        if not depth:
            kept += [code[position:start], '""' if first in "\"'" else " "]
        if first in "([{":
            depth += 1
        elif first in ")]}":
            depth -= 1
            if not depth:
                kept.append("()")
        position = end
    return "".join([*kept, code[position:]]).strip()


def joined(code: str, inside_brackets: bool = False) -> str:
    """An expression without the line breaks and comments that need brackets around it."""
    if "\n" not in code and "#" not in code:
        return code
    pieces = []
    depth = position = 0
    for first, start, end in landmarks(code):
        if first in "([{":
            depth += 1
        elif first in ")]}":
            depth -= 1
        elif first in "#\r\n\\" and (inside_brackets or not depth):
            pieces.append(code[position:start].strip())
            position = end
    result: list[str] = []
    for piece in filter(None, [*pieces, code[position:].strip()]):
        is_method = re.match(r"\.\D", piece) and result and not result[-1][-1].isdigit()
        result += [piece] if is_method or not result else [" ", piece]
    return "".join(result)
