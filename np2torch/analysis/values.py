"""What inference knows about the value of one expression."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from np2torch.analysis import dtypes as dt
from np2torch.analysis import ranks as rk

# Kinds say what a value may be once the code is converted. They combine as bits.
TENSOR = 1  # an ndarray or NumPy scalar in the original
NDARRAY = 1 << 1  # still NumPy's, as it comes from outside; it has a tensor form
EXOTIC = 1 << 2  # has no tensor form: masked, structured, of strings or of objects
NATIVE = 1 << 3  # a tensor in the original too
BOOL, INT, FLOAT, COMPLEX = (1 << bit for bit in range(4, 8))  # Python's own numbers
LIST, TUPLE, DICT, SET, ITERATOR = (1 << bit for bit in range(8, 13))
STR, NONE, DTYPE, CALLABLE, OBJECT, RANDOM, FOREIGN = (1 << bit for bit in range(13, 20))

ARRAY = TENSOR | NDARRAY
NUMBER = BOOL | INT | FLOAT | COMPLEX
SEQUENCE = LIST | TUPLE
CONTAINER = SEQUENCE | DICT | SET | ITERATOR
ANYTHING = ARRAY | NUMBER | CONTAINER | STR | NONE | DTYPE | CALLABLE | OBJECT

_NUMBER_DTYPES = {BOOL: dt.BOOL, INT: dt.INT64, FLOAT: dt.FLOAT64, COMPLEX: dt.COMPLEX128}
_DEEPEST_ITEM = 3


class _Varies:
    def __reduce__(self) -> str:
        return "VARIES"


VARIES: Any = _Varies()


class Value(NamedTuple):
    kinds: int
    # Of the value as an array, or the dtypes that a DTYPE value names.
    dtypes: int = 0
    # The dtypes in a call whose arrays are all float64. The entry decorator sees to the others.
    usual: int = 0
    ranks: int = 0
    # Two arrays with one symbol have one dtype, whichever it is.
    symbol: str | None = None
    # The parameters, attributes and allocations with which the value may share memory.
    memory: frozenset[str] = frozenset()
    # What iterating over a container gives; None where that is not known.
    item: Value | None = None
    # Each entry of a tuple or list of known length.
    items: tuple[Value, ...] | None = None
    constant: Any = VARIES
    # Dotted names of the modules, functions or classes this may be, or be an instance of.
    targets: frozenset[str] = frozenset()

    def may_be(self, kinds: int) -> bool:
        return bool(self.kinds & kinds)

    def only(self, kinds: int) -> bool:
        return bool(self.kinds) and not self.kinds & ~kinds

    def narrowed(self, kinds: int) -> Value:
        return self if not self.kinds & ~kinds else self._replace(kinds=self.kinds & kinds)

    @property
    def rank(self) -> int | None:
        return rk.single(self.ranks)

    @property
    def number_dtypes(self) -> int:
        """The default dtypes of the Python numbers that this may be."""
        return sum(dtype for kind, dtype in _NUMBER_DTYPES.items() if self.kinds & kind)

    def holds(self, kinds: int) -> bool:
        """Whether the value, or anything in it, may be of these kinds."""
        if self.kinds & kinds:
            return True
        if not self.kinds & CONTAINER:
            return False
        return self.item.holds(kinds) if self.item else bool(kinds & ANYTHING)


NEVER = Value(0)
UNKNOWN = Value(ANYTHING, dt.ANY, dt.ANY, rk.ANY)


def tensor(dtypes: int = dt.ANY, ranks: int = rk.ANY, usual: int | None = None) -> Value:
    return Value(TENSOR, dtypes, dtypes if usual is None else usual, ranks)


def literal(constant: object) -> Value:
    kinds = {bool: BOOL, int: INT, float: FLOAT, complex: COMPLEX, str: STR, type(None): NONE}
    return Value(kinds.get(type(constant), OBJECT), constant=constant)


def sequence(kind: int, items: Iterable[Value]) -> Value:
    """A list or tuple with exactly these entries."""
    entries = tuple(_shallow(item, _DEEPEST_ITEM) for item in items)
    return Value(kind, item=join_all(entries), items=entries)


def container(kind: int, item: Value) -> Value:
    return Value(kind, item=_shallow(item, _DEEPEST_ITEM))


def _shallow(value: Value, depth: int) -> Value:
    """Forget deep nesting, so that a loop which keeps nesting reaches a fixed point."""
    if value.item is None:
        return value
    if depth == 0:
        return value._replace(item=None, items=None)
    if value.item.item is None and depth > 1:
        return value
    items = value.items and tuple(_shallow(item, depth - 1) for item in value.items)
    return value._replace(item=_shallow(value.item, depth - 1), items=items)


def join(first: Value, second: Value) -> Value:
    """A value that may be either."""
    if first is second or not second.kinds:
        return first
    if not first.kinds:
        return second
    item, items = _joined_contents(first, second)
    same = type(first.constant) is type(second.constant) and first.constant == second.constant
    if not first.kinds & ARRAY or not second.kinds & ARRAY:
        symbol = first.symbol or second.symbol
    else:
        symbol = first.symbol if first.symbol == second.symbol else None
    return Value(
        first.kinds | second.kinds,
        first.dtypes | second.dtypes,
        first.usual | second.usual,
        first.ranks | second.ranks,
        symbol,
        first.memory | second.memory,
        item,
        items,
        first.constant if same else VARIES,
        first.targets | second.targets,
    )


def _joined_contents(first: Value, second: Value) -> tuple[Value | None, tuple[Value, ...] | None]:
    if not second.kinds & CONTAINER:
        return first.item, first.items
    if not first.kinds & CONTAINER:
        return second.item, second.items
    if first.item is None or second.item is None:
        return None, None
    items = None
    if first.items and second.items and len(first.items) == len(second.items):
        items = tuple(map(join, first.items, second.items))
    return join(first.item, second.item), items


def join_all(values: Iterable[Value]) -> Value:
    joined = NEVER
    for value in values:
        joined = join(joined, value)
    return joined


def as_array(value: Value) -> Value:
    """What `np.asarray` makes of a value."""
    if value.kinds == TENSOR and value.constant is VARIES:
        return value
    result = NEVER
    if value.kinds & ARRAY:
        result = Value(TENSOR, value.dtypes, value.usual, value.ranks, value.symbol, value.memory)
    others = [tensor(value.number_dtypes, rk.SCALAR)] if value.kinds & NUMBER else []
    if value.kinds & (SEQUENCE | ITERATOR):
        others.append(_stacked(value))
    if value.kinds & (NATIVE | FOREIGN | EXOTIC) or (value.kinds and not (others or result.kinds)):
        others.append(tensor())
    if not others:
        return result
    mixed = len(others) + bool(result.kinds) > 1
    joined = join_all([result, *others])
    return joined._replace(symbol=None) if mixed else joined


def _stacked(value: Value) -> Value:
    if value.item is None:
        return tensor(ranks=rk.DIMENSIONED)
    if not value.item.kinds:
        return tensor(dt.FLOAT64, rk.exactly(1))
    entries = [as_array(item) for item in value.items or (value.item,)]
    dtypes, usual, ranks = entries[0].dtypes, entries[0].usual, entries[0].ranks
    for entry in entries:
        dtypes, usual = dt.promote(dtypes, entry.dtypes), dt.promote(usual, entry.usual)
        ranks = ranks & entry.ranks or ranks
    if value.items is None:  # it may be empty
        dtypes, usual = dtypes | dt.FLOAT64, usual | dt.FLOAT64
    return tensor(dtypes, rk.shifted(ranks, 1), usual)
