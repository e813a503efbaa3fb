"""A module's text and its tree, with the details of spelling that `ast` does not keep."""

import ast
from bisect import bisect_left, bisect_right
from typing import NamedTuple

from np2torch.syntax.errors import ParseError
from np2torch.syntax.lexing import NEWLINE

Span = tuple[int, int]


class Field(NamedTuple):
    """How a replacement field of an f-string is written."""

    quote: str
    equal_sign: Span | None  # of `{x = }`, with the blanks after it
    implies_repr: bool = False


class Parsed:
    """Offsets and columns count characters, and lines count from 1."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tree = ast.Module([], [])
        first = int(text.startswith("\ufeff"))
        self.line_starts = [first, *(match.end() for match in NEWLINE.finditer(text))]
        self.comments: dict[int, str] = {}  # by line, with the `#`
        self.comment_starts: list[int] = []
        self.parents: dict[ast.AST, ast.AST] = {}
        self._statements: dict[ast.AST, ast.AST] = {}
        self.groups: dict[ast.AST, Span] = {}  # a node with the parentheses that only group it
        self.fields: dict[ast.AST, Field] = {}
        self.decorator_starts: dict[ast.AST, int] = {}
        self.bare: set[ast.AST] = set()  # tuples and generators without parentheses of their own

    def parent(self, node: ast.AST) -> ast.AST | None:
        return self.parents.get(node)

    def statement(self, node: ast.AST) -> ast.AST:
        """The innermost statement that holds a node, or the node if it is one."""
        path = []
        while not isinstance(node, ast.stmt | ast.Module) and node not in self._statements:
            path.append(node)
            node = self.parents[node]
        found = self._statements.get(node, node)
        self._statements.update(dict.fromkeys(path, found))  # long chains are climbed once
        return found

    def span(self, node: ast.AST) -> Span:
        """As in `ast`, this leaves out decorators and parentheses that only group."""
        return node.span  # type: ignore[attr-defined]

    def start(self, node: ast.AST) -> int:
        """Where a node starts, counting its decorators."""
        return self.decorator_starts.get(node, self.span(node)[0])

    def source(self, node: ast.AST) -> str:
        start, end = self.span(node)
        return self.text[start:end]

    def line_of(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset) or 1

    def line_start(self, line: int) -> int:
        """The offset of a line; past the last line, the end of the text."""
        return self.line_starts[line - 1] if line <= len(self.line_starts) else len(self.text)

    def line(self, line: int) -> str:
        """The text of a line, without its line end."""
        return self.text[self.line_start(line) : self.line_start(line + 1)].rstrip("\r\n")

    def comments_between(self, start: int, end: int) -> list[int]:
        starts = self.comment_starts
        return starts[bisect_left(starts, start) : bisect_left(starts, end)]

    def is_elif(self, node: ast.AST) -> bool:
        return isinstance(node, ast.If) and self.text.startswith("elif", self.span(node)[0])

    def error(self, offset: int, message: str) -> ParseError:
        line = self.line_of(offset)
        return ParseError(line, offset - self.line_start(line) + 1, message)
