"""How the statements of a module sit on its lines."""

import ast
import re
from functools import cached_property

from np2torch.syntax.indentation import FOUR_SPACES
from np2torch.syntax.lexing import COMMENT, NEWLINE, indent_of
from np2torch.syntax.parsed import Parsed

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)

_TAIL = re.compile(rf"(?:[ \t\f;]|\\(?:\r\n?|\n))*({COMMENT})?(\r\n?|\n|\Z)?")


def is_compound(statement: ast.AST) -> bool:
    return hasattr(statement, "body") or isinstance(statement, ast.Match)


class Layout:
    def __init__(self, parsed: Parsed) -> None:
        self.parsed = parsed
        first_newline = NEWLINE.search(parsed.text)
        self.newline = first_newline[0] if first_newline else "\n"
        self.lacks_final_newline = parsed.line_starts[-1] < len(parsed.text)
        # With every line ended, the last one needs no special care.
        self.text = parsed.text + self.newline if self.lacks_final_newline else parsed.text

    @cached_property
    def unit(self) -> str:
        """One level of indentation, as the file's first indented block has it."""
        for statement in self.parsed.tree.body:
            body = getattr(statement, "body", None)
            if body and self.header_end(body[0]) is None:
                return self.indent(body[0])
        return FOUR_SPACES

    def offset_of(self, line: int) -> int:
        starts = self.parsed.line_starts
        return starts[line - 1] if line <= len(starts) else len(self.text)

    def first_line(self, statement: ast.AST) -> int:
        return self.parsed.line_of(self.parsed.start(statement))

    def line_start(self, statement: ast.AST) -> int:
        return self.parsed.line_start(self.first_line(statement))

    def indent(self, statement: ast.AST) -> str:
        return indent_of(self.text[self.line_start(statement) : self.parsed.start(statement)])

    def _tail(self, statement: ast.AST) -> re.Match[str]:
        tail = _TAIL.match(self.text, self.parsed.span(statement)[1])
        assert tail  # every part of the pattern is optional
        return tail

    def ends_its_line(self, statement: ast.AST) -> bool:
        return self._tail(statement)[2] is not None

    def line_end(self, statement: ast.AST) -> int:
        """Past the line end, for a statement that ends its line."""
        return self._tail(statement).end()

    def trailing_comment(self, statement: ast.AST) -> str | None:
        return self._tail(statement)[1]

    def header_end(self, statement: ast.AST) -> int | None:
        """For the `y` of `if x: y`, the offset after the colon."""
        position = self.parsed.start(statement)
        while True:
            line = self.parsed.line_of(position)
            start = self.parsed.line_start(line)
            if before := self.text[start:position].rstrip():
                return start + len(before) if before.endswith(":") else None
            if line == 1 or line - 1 in self.parsed.comments:
                return None
            if not (previous := self.parsed.line(line - 1)).endswith("\\"):
                return None
            position = self.parsed.line_start(line - 1) + len(previous) - 1

    def above_comments(self, statement: ast.AST) -> int:
        """The start of the comment lines that lead straight into a statement."""
        line, indent = self.first_line(statement), self.indent(statement)
        while line - 1 in self.parsed.comments and not self._must_stay_on_top(line - 1):
            if not self.parsed.line(line - 1).startswith(indent + "#"):
                break
            line -= 1
        return self.parsed.line_start(line)

    def _must_stay_on_top(self, line: int) -> bool:
        return line <= 2 and bool(re.match(r"#!|#.*coding[:=]", self.parsed.comments[line]))

    def below_comments(self, statement: ast.AST) -> int:
        """The end of a statement's lines, with the comments that close its last block."""
        end = self.line_end(statement)
        if not is_compound(statement):
            return end
        line, width = self.parsed.line_of(end - 1) + 1, len(self.indent(statement))
        while line in self.parsed.comments:
            text = self.parsed.line(line)
            if not text.lstrip().startswith("#") or len(indent_of(text)) <= width:
                break
            line += 1
            end = self.offset_of(line)
        return end
