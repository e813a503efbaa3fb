"""A place in the text that moves token by token as libcst's tree is lowered.

libcst's nodes say which tokens come next and the cursor finds where they are, which costs a
small part of what libcst's own position metadata does.
"""

import ast
import re
import unicodedata
from bisect import bisect_right
from typing import Any, TypeVar

from np2torch.syntax.lexing import COMMENT
from np2torch.syntax.parsed import Parsed
from np2torch.syntax.reuse import UnchangedBodies

_BLANK_CHARACTERS = " \t\f\r\n\\\ufeff"
_GAP_STARTS = frozenset(_BLANK_CHARACTERS + "#")
_BLANKS = re.compile(f"[{re.escape(_BLANK_CHARACTERS)}]*")
_COMMENT = re.compile(COMMENT)

_Node = TypeVar("_Node", bound=ast.AST)


class Cursor:
    def __init__(self, parsed: Parsed, unchanged: UnchangedBodies | None = None) -> None:
        self._unchanged = unchanged
        self.parsed = parsed
        self.text = parsed.text + "\n\0\0"  # so that looking ahead needs no bounds check
        self.position = 0
        self.end = 0  # of the last token taken
        self._line_starts = [*parsed.line_starts, len(self.text)]
        self._orphans: list[Any] = []  # finished nodes whose parent is not

    def skip(self) -> int:
        """Move to the next token, noting the comments on the way, and return its offset."""
        text, position = self.text, self.position
        if text[position] not in _GAP_STARTS:
            return position
        position += text[position] == " "
        while text[position] in _GAP_STARTS:
            match: Any = (_COMMENT if text[position] == "#" else _BLANKS).match(text, position)
            if text[position] == "#":
                self.parsed.comments[self.parsed.line_of(position)] = match[0]
                self.parsed.comment_starts.append(position)
            position = match.end()
        self.position = position
        return position

    def take(self, token: str) -> int:
        """Pass a token that is known to come next, and return its offset."""
        start = self.position
        if self.text[start] in _GAP_STARTS:
            start = self.skip()
        self.position = self.end = start + len(token)
        return start

    def accept(self, token: str) -> bool:
        """Pass a token if it comes next."""
        start = self.skip()
        if not self.text.startswith(token, start):
            return False
        self.position = self.end = start + len(token)
        return True

    def identifier(self, name: Any) -> str:
        spelling: str = name.value
        self.take(spelling)
        return spelling if spelling.isascii() else unicodedata.normalize("NFKC", spelling)

    def finish(self, node: _Node, start: int, children_start: int | None = None) -> _Node:
        """Place a node from `start` to the last token, as the parent of the nodes in there."""
        placed: Any = node
        end, line_starts = self.end, self._line_starts
        placed.span = (start, end)
        placed.lineno = line = bisect_right(line_starts, start)
        placed.col_offset = start - line_starts[line - 1]
        if end >= line_starts[line]:
            line = bisect_right(line_starts, end)
        placed.end_lineno = line
        placed.end_col_offset = end - line_starts[line - 1]
        orphans = self._orphans
        if children_start is not None:
            start = children_start
        while orphans and orphans[-1].span[0] >= start:
            self.parsed.parents[orphans.pop()] = node
        orphans.append(node)
        return node

    def unchanged_body(self) -> list[ast.stmt]:
        """Pass the statements, if any, that start here and were hidden from libcst."""
        if not self._unchanged or self.skip() not in self._unchanged.waiting:
            return []
        body = self._unchanged.take(self.position)
        self._orphans += body
        self.position = self.end = self.parsed.span(body[-1])[1]
        return body

    def reopen(self, node: _Node) -> _Node:
        """Take back the node that was finished last, to finish it again or to drop it."""
        self._orphans.pop()
        return node
