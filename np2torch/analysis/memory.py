"""Following which values share memory, to find views whose meaning a write would change."""

import ast
from collections.abc import Callable, Iterable

from np2torch.analysis import ranks as rk
from np2torch.analysis import values as vl
from np2torch.analysis.values import Value

# Labels for storage.
ARGUMENT, ATTRIBUTE, GLOBAL, FRESH = "arg:", "attr:", "global:", "new:"
CAPTURED = "outer:"
OUTSIDE = frozenset({"outside"})
SHARED = (ATTRIBUTE, GLOBAL, *OUTSIDE)
# Labels for the place where a view was made, which start with `@`.
ELEMENT = "@element:"  # a copy in NumPy, a view in torch
ELEMENTS = "@elements:"  # the same, for the entries that a loop gives
STALE = "@stale:"  # a view in NumPy, a copy in torch
READONLY = "@readonly:"
ENTRIES = (ELEMENT, ELEMENTS)
ALL_VIEWS = (*ENTRIES, STALE)
VIEW = "@view"  # one that a rule makes, which may depend on the layout of the array
_SPOILED = "@spoiled"


def storage(memory: frozenset[str]) -> frozenset[str]:
    return frozenset(label for label in memory if label[0] != "@")


def captured(label: str) -> str:
    """The label as a nested function knows it, apart from those of its own parameters."""
    return CAPTURED + label if label.startswith((ARGUMENT, CAPTURED)) else label


def is_local(memory: frozenset[str]) -> bool:
    return all(label.startswith((FRESH, "@")) for label in memory)


def overlap(first: Value, second: Value) -> bool:
    """Whether two values may share memory. The entry decorator sees to overlapping arguments."""
    return bool(storage(first.memory) & second.memory)


class Views:
    """The places that make views, and the ones among them that a write turns out to affect."""

    def __init__(self, affected: Callable[[str, ast.AST], None]) -> None:
        self._affected = affected
        self._places: dict[str, ast.AST] = {}

    def marked(self, value: Value, kind: str, node: ast.expr) -> Value:
        if kind in ENTRIES and not _may_be_element(value):
            return value
        label = f"{kind}{node.lineno}:{node.col_offset}:{node.end_col_offset}"
        self._places[label] = node
        return value._replace(memory=value.memory | {label})

    def flag(self, memory: Iterable[str], kinds: tuple[str, ...]) -> None:
        for label in memory:
            if label.startswith(kinds):
                self._affected(label, self._places[label])

    def after_write(self, value: Value, written: frozenset[str], kinds: tuple[str, ...]) -> Value:
        """The value, remembering which of its views a write to that storage has spoiled."""
        marks = [label for label in value.memory if label.startswith(kinds)]
        if not marks:
            return value
        if not written & value.memory:
            # Two arguments or attributes may be one array, and copying an entry is cheap.
            if is_local(written) or is_local(value.memory):
                return value
            marks = [label for label in marks if not label.startswith(STALE)]
        return value._replace(memory=value.memory | {_SPOILED + label for label in marks})

    def read(self, value: Value) -> None:
        for label in value.memory:
            if label.startswith(_SPOILED):
                mark = label.removeprefix(_SPOILED)
                self._affected(mark, self._places[mark])


def _may_be_element(value: Value) -> bool:
    return bool(value.kinds & vl.ARRAY and value.ranks & rk.SCALAR and value.memory)


def without_element_marks(memory: frozenset[str]) -> frozenset[str]:
    return frozenset(label for label in memory if "@element" not in label)
