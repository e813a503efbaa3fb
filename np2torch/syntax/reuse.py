"""Function bodies that an edit left alone: copying their nodes is cheaper than parsing again."""

import ast
from collections.abc import Iterator
from typing import Any

from np2torch.syntax.parsed import Parsed, Span

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class UnchangedBodies:
    def __init__(self, old: Parsed, new: Parsed, origins: list[int]) -> None:
        """`origins` gives the old line from which each new line came."""
        self._old, self._new = old, new
        self._order = {node: number for number, node in enumerate(old.parents)}
        self.waiting: dict[int, list[ast.stmt]] = {}  # by where each starts in the new text
        moved_to = {origin: line for line, origin in enumerate(origins, 1)}
        for function in _outermost_functions(old.tree.body):
            start = old.line_start(function.lineno)
            text = old.text[start : old.line_start(function.end_lineno + 1)]
            new_start = new.line_start(moved_to.get(function.lineno, len(origins) + 1))
            if text.endswith("\n") and new.text.startswith(text, new_start):
                self.waiting[old.start(function.body[0]) + new_start - start] = function.body

    def hollowed_text(self) -> str:
        """The new text with `pass` in place of each of these bodies."""
        pieces, position = [], 0
        for start, body in sorted(self.waiting.items()):
            pieces += [self._new.text[position:start], "pass"]
            first, last = self._extent(body)
            position = start + last - first
        return "".join([*pieces, self._new.text[position:]])

    def _extent(self, body: list[ast.stmt]) -> Span:
        return self._old.start(body[0]), self._old.span(body[-1])[1]

    def take(self, start: int) -> list[ast.stmt]:
        """A copy of the body that starts here, with the details of its spelling."""
        old, new, body = self._old, self._new, self.waiting.pop(start)
        first, last = self._extent(body)
        shift, lines = start - first, new.line_of(start) - old.line_of(first)
        copies: dict[ast.AST, Any] = {}
        statements = [_moved(statement, shift, lines, copies) for statement in body]
        for node in sorted(copies.keys() & self._order.keys(), key=self._order.__getitem__):
            copy = copies[node]
            if parent := copies.get(old.parents[node]):
                new.parents[copy] = parent
            if group := old.groups.get(node):
                new.groups[copy] = _shifted(group, shift)
            if field := old.fields.get(node):
                equal_sign = field.equal_sign and _shifted(field.equal_sign, shift)
                new.fields[copy] = field._replace(equal_sign=equal_sign)
            if node in old.decorator_starts:
                new.decorator_starts[copy] = old.decorator_starts[node] + shift
            if node in old.bare:
                new.bare.add(copy)
        for offset in old.comments_between(first, last):
            new.comment_starts.append(offset + shift)
            new.comments[old.line_of(offset) + lines] = old.comments[old.line_of(offset)]
        return statements


def _outermost_functions(block: list[ast.stmt]) -> Iterator[Any]:
    for statement in block:
        if isinstance(statement, _FUNCTIONS):
            yield statement
        elif isinstance(statement, ast.ClassDef):
            yield from _outermost_functions(statement.body)


def _shifted(span: Span, shift: int) -> Span:
    return span[0] + shift, span[1] + shift


def _moved(node: Any, shift: int, lines: int, copies: dict[ast.AST, Any]) -> Any:
    if not isinstance(node, ast.AST) or not vars(node):  # contexts and operators hold nothing
        return node
    copy = copies[node] = ast.AST.__new__(type(node))
    own = vars(copy)
    own |= vars(node)
    own.pop("descendants", None)
    for name in node._fields:
        child = own.get(name)
        if type(child) is list:
            own[name] = [_moved(entry, shift, lines, copies) for entry in child]
        elif isinstance(child, ast.AST):
            own[name] = _moved(child, shift, lines, copies)
    if "span" in own:
        own["span"] = _shifted(own["span"], shift)
        own["lineno"] += lines
        own["end_lineno"] += lines
    return copy
