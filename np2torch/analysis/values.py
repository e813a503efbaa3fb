"""What inference knows about the value of one expression."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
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

UNKNOWN_TARGET = "?"
HUGE_TARGET = "huge"  # marks an int that may not fit in 64 bits
RECORD_TARGET = "record"  # marks an object whose text shows the tensors in it
STEPPED_TARGET = "stepped"  # marks a slice object whose step may be negative
SHAPE_TARGET = "torch.Size"  # marks a tuple that torch prints otherwise

_NUMBER_DTYPES = {BOOL: dt.BOOL, INT: dt.INT64, FLOAT: dt.FLOAT64, COMPLEX: dt.COMPLEX128}
_LITERAL_KINDS = {bool: BOOL, int: INT, float: FLOAT, complex: COMPLEX, str: STR, type(None): NONE}
_DEEPEST_ITEM = 3
_LONGEST_LISTED = 32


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
        return self.kinds & kinds != 0

    def only(self, kinds: int) -> bool:
        return self.kinds != 0 and not self.kinds & ~kinds

    def narrowed(self, kinds: int) -> Value:
        return self if not self.kinds & ~kinds else self._replace(kinds=self.kinds & kinds)

    @property
    def rank(self) -> int | None:
        return rk.single(self.ranks)

    @property
    def number_dtypes(self) -> int:
        """The default dtypes of the Python numbers that this may be."""
        return _number_dtypes(self.kinds & NUMBER)

    def holds(self, kinds: int) -> bool:
        """Whether the value, or anything in it, may be of these kinds."""
        if self.kinds & kinds:
            return True
        if not self.kinds & CONTAINER:
            return False
        return self.item.holds(kinds) if self.item else bool(kinds & self.unknown_item.kinds)

    @property
    def unknown_item(self) -> Value:
        """What an entry may be, in a container whose entries are not followed."""
        kinds = ANYTHING if self.kinds & NDARRAY else ANYTHING & ~NDARRAY
        if self.kinds & ARRAY == NDARRAY:
            kinds &= ~TENSOR
        if self.kinds & NATIVE and not self.kinds & ARRAY:
            kinds = ANYTHING & ~ARRAY | NATIVE
        usual = self.usual if self.kinds & ARRAY else dt.ANY
        return UNKNOWN._replace(kinds=kinds, usual=usual, memory=self.memory)

    def everywhere(self, change: Callable[[Value], Value]) -> Value:
        """With a change made to the value and to each value in it."""
        if self.item is None:
            return change(self)
        items = self.items and tuple(item.everywhere(change) for item in self.items)
        return change(self._replace(item=self.item.everywhere(change), items=items))


@cache
def _number_dtypes(kinds: int) -> int:
    return sum(dtype for kind, dtype in _NUMBER_DTYPES.items() if kinds & kind)


NEVER = Value(0)
UNKNOWN = Value(ANYTHING, dt.ANY, dt.ANY, rk.ANY, targets=frozenset({UNKNOWN_TARGET}))
# From code that converted code does not reach, so never a tensor.
OUTSIDE = UNKNOWN._replace(kinds=ANYTHING & ~TENSOR)


def tensor(dtypes: int = dt.ANY, ranks: int = rk.ANY, usual: int | None = None) -> Value:
    return Value(TENSOR, dtypes, dtypes if usual is None else usual, ranks)


def literal(constant: object) -> Value:
    if type(constant) is int and abs(constant) >= 2**63:
        return Value(INT, constant=constant, targets=frozenset({HUGE_TARGET}))
    return Value(_LITERAL_KINDS.get(type(constant), OBJECT), constant=constant)


def sequence(kind: int, items: Iterable[Value]) -> Value:
    """A list or tuple with exactly these entries."""
    entries = tuple(_shallow(item, _DEEPEST_ITEM) for item in items)
    item = join_all(entries)
    listed = entries if len(entries) <= _LONGEST_LISTED else None
    return Value(kind, memory=item.memory, item=item, items=listed)


def container(kind: int, item: Value) -> Value:
    return Value(kind, memory=item.memory, item=_shallow(item, _DEEPEST_ITEM))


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


def adopted(value: Value) -> Value:
    """What `to_torch` makes of a value."""
    return value.everywhere(
        lambda v: v._replace(kinds=v.kinds & ~NDARRAY | TENSOR) if v.kinds & NDARRAY else v
    )


def released(value: Value) -> Value:
    """The value as code that stays on NumPy has it."""

    def change(v: Value) -> Value:
        kinds = v.kinds & ~TENSOR | NDARRAY if v.kinds & TENSOR else v.kinds
        ours = v.targets and all(
            t.startswith(("def:", "class:", "collections.")) for t in v.targets
        )
        unknown = (v.kinds & (CALLABLE | DTYPE) or "numpy.finfo" in v.targets) and not ours
        targets = v.targets | {UNKNOWN_TARGET} if unknown else v.targets - {SHAPE_TARGET}
        return v._replace(kinds=kinds, usual=v.dtypes, targets=targets)

    return value.everywhere(change)


def either_form(value: Value) -> Value:
    """The value where its arrays may be tensors or ndarrays."""
    return value.everywhere(
        lambda v: v._replace(kinds=v.kinds | ARRAY, usual=v.dtypes) if v.kinds & ARRAY else v
    )


def unguarded(value: Value) -> Value:
    """The value as seen from outside the call whose arguments the entry decorator checked."""
    return value.everywhere(lambda v: v._replace(usual=v.dtypes, symbol=None))


def with_memory(value: Value, memory: frozenset[str]) -> Value:
    shares = ARRAY | CONTAINER
    return value.everywhere(lambda v: v._replace(memory=memory) if v.kinds & shares else v)


def entry_of_argument(value: Value) -> Value:
    """An entry of a container that is not followed. Where it stands for an array, it is a row."""
    if not value.kinds & TENSOR or value.kinds & (DICT | OBJECT):
        return value.unknown_item
    kinds = value.kinds & ARRAY | SEQUENCE | INT | FLOAT
    return Value(kinds, value.dtypes, value.usual, rk.ANY, None, value.memory)


def iterated(value: Value) -> Value:
    """What a loop over the value gives."""
    found = NEVER
    if value.kinds & CONTAINER:
        found = value.item or entry_of_argument(value)
    if value.kinds & (ARRAY | NATIVE) and (ranks := rk.shifted(value.ranks, -1)):
        kinds = value.kinds & (ARRAY | NATIVE)
        rows = Value(kinds, value.dtypes, value.usual, ranks, value.symbol, value.memory)
        found = join(found, rows)
    if value.kinds & (STR | EXOTIC):
        found = join(found, Value(value.kinds & (STR | EXOTIC)))
    if value.kinds & (OBJECT | FOREIGN) and not value.kinds & CONTAINER:
        found = join(found, UNKNOWN if value.kinds & OBJECT else OUTSIDE)
    return found


def exotic(code: str) -> Value:
    return Value(EXOTIC, targets=frozenset({f"exotic:{code}"}))


def exotic_code(value: Value) -> str:
    codes = sorted(t.removeprefix("exotic:") for t in value.targets if t.startswith("exotic:"))
    return codes[0] if codes else exotic_code(value.item) if value.item else "object-dtype"
