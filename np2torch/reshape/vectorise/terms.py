"""A loop nest in index notation: each value is a scalar, as a function of the axes it names."""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import Any, TypeGuard

from np2torch.analysis.affine import Affine, Axis

OPERATORS: dict[type, str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"},
    **{ast.Pow: "**", ast.LShift: "<<", ast.RShift: ">>"},
    **{ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^"},
    **{ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "~"},
    **{ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="},
}
# The operator of a step that gives a name from outside the nest a new value, under a condition.
REBIND = ":="
# The operator of a step that hands a value to the next round of a sequential loop.
CARRY = "->"


class Refused(Exception):
    """The loop cannot be shown to have a vectorised form."""


@dataclass(frozen=True)
class Scalar:
    """A literal, or a number that the loop does not change."""

    code: str
    is_literal: bool = False
    # What may be known of it without looking at run time.
    python_number: bool = False
    may_be_weak: bool = True
    fractional: bool = False
    boolean: bool = False


@dataclass(frozen=True)
class Position:
    """An integer computed from loop counters."""

    value: Affine


@dataclass(frozen=True)
class Limit:
    """The condition `value >= 0`."""

    value: Affine


@dataclass(frozen=True)
class Span:
    """A slice that is the same in every iteration, kept as it was written."""

    axis: Axis
    code: str = ":"
    lower: Affine | None = None
    upper: Affine | None = None


@dataclass(frozen=True)
class Access:
    array: str | Variable
    indices: tuple[Index, ...]


@dataclass(frozen=True)
class Apply:
    """An elementwise operator, such as `+`, or function, such as `numpy.sin`."""

    function: str
    operands: tuple[Term, ...]
    boolean: bool = False
    fractional: bool = False
    # In the original it gives a Python number: always, or where its operands are.
    weak: bool = False
    weak_like_operands: bool = False
    # The original may raise, and the operands hold just the values that it met.
    checked: bool = False


@dataclass(frozen=True)
class Reduce:
    function: str  # the name in NumPy, such as `sum`
    axes: tuple[Axis, ...]
    body: Term
    conditions: tuple[Term, ...] = ()
    # `call` is np.sum and the like, whose operands may have been broadcast.
    origin: str = "call"  # or `dot`, or `loop`


@dataclass(frozen=True)
class Binned:
    """For each interval along `axis`, the sum or mean of the values whose keys lie in it."""

    function: str
    axis: Axis
    over: Axis
    values: Term
    keys: Term
    lows: Term
    highs: Term
    closed: str


@dataclass(frozen=True)
class Solve:
    """The vector along `axis` that a triangular matrix maps to `right`."""

    axis: Axis
    column: Axis
    matrix: Term
    right: Term
    unit_diagonal: bool


@dataclass(frozen=True)
class Scan:
    """Along `axis`, `factor` times the value before, plus `term`. It starts from `first`."""

    axis: Axis
    first: Term
    factor: Term
    term: Term


@dataclass(frozen=True)
class Stacked:
    """A function that takes each operand along its `cores`, and gives an array along `result`."""

    function: str
    operands: tuple[Term, ...]
    cores: tuple[tuple[Axis, ...], ...]
    result: tuple[Axis, ...]
    fractional: bool


Term = Scalar | Position | Limit | Access | Apply | Reduce | Binned | Solve | Scan | Stacked
Index = Affine | Span | Term
_TERM_FIELDS: dict[type, tuple[str, ...]] = {
    Access: ("indices",),
    Apply: ("operands",),
    Stacked: ("operands",),
    Reduce: ("body", "conditions"),
    Binned: ("values", "keys", "lows", "highs"),
    Solve: ("matrix", "right"),
    Scan: ("first", "factor", "term"),
}


@dataclass(eq=False)
class Variable:
    """One assignment to a temporary, which becomes an array with these axes."""

    name: str
    axes: tuple[Axis, ...]
    value: Term
    # It has no name in the original that is worth keeping.
    incidental: bool = False
    # A sequential loop assigns to it again in each round.
    carried: bool = False
    traits: Any = field(default=None, repr=False)

    def read(self) -> Access:
        return Access(self, tuple(map(Span, self.axes)))

    def read_last(self, loops: Collection[Axis]) -> Access:
        """Its value in the last iteration of these loops."""
        ends = {axis: Affine.of(0 if axis.descending else -1) for axis in loops}
        return Access(self, tuple(ends.get(axis, Span(axis)) for axis in self.axes))


@dataclass(frozen=True)
class Step:
    """One assignment, for all iterations at once."""

    target: Access
    operator: str  # of an augmented assignment, or `max` or `min`; empty for a plain one
    value: Term
    loops: tuple[Axis, ...]
    conditions: tuple[Term, ...]
    line: int
    rounds: tuple[Axis, ...] = ()  # the sequential loops round it

    @property
    def variable(self) -> Variable | None:
        return self.target.array if isinstance(self.target.array, Variable) else None

    def reads(self) -> Iterator[Access]:
        for part in (self.value, *self.conditions, *self.target.indices):
            yield from accesses(part)

    def mapped(self, change: Callable[[Any], Any]) -> Step:
        """With `change` applied to everything that it reads."""
        step = replace(
            self,
            target=map_children(self.target, change),
            value=change(self.value),
            conditions=tuple(map(change, self.conditions)),
        )
        if step.variable and not step.operator:
            step.variable.value = step.value
        return step


def literal(value: int) -> Scalar:
    return Scalar(str(value), is_literal=True, python_number=True)


def operator(symbol: str, *operands: Term) -> Apply:
    boolean = symbol in ("<", "<=", ">", ">=", "==", "!=")
    return Apply(symbol, operands, boolean, fractional=symbol == "/", weak_like_operands=True)


# Python's choice between two values, where only the chosen one is computed.
SELECT = Apply("where", (), weak_like_operands=True)


def select(condition: Term, chosen: Term, other: Term) -> Apply:
    return replace(SELECT, operands=(condition, chosen, other))


def filled(conditions: Iterable[Term], term: Term, fill: Term) -> Apply:
    """The term, with a filler in the places that the original never looks at."""
    return Apply("fill", (conjunction(conditions), term, fill))


def is_call(term: Index, *functions: str) -> TypeGuard[Apply]:
    return isinstance(term, Apply) and term.function in functions


def _logical(function: str, *operands: Term) -> Apply:
    return Apply(function, operands, boolean=True, weak_like_operands=True)


def negation(condition: Term) -> Term:
    if isinstance(condition, Limit):
        return Limit(-condition.value - 1)
    if is_call(condition, "or"):
        return conjunction(map(negation, condition.operands))
    return condition.operands[0] if is_call(condition, "not") else _logical("not", condition)


def conjunction(conditions: Iterable[Term]) -> Term:
    return reduce(partial(_logical, "and"), conditions)


def disjunction(conditions: Iterable[Term]) -> Term:
    return reduce(partial(_logical, "or"), conditions)


def conjuncts(condition: Term) -> list[Term]:
    if is_call(condition, "and"):
        return [part for operand in condition.operands for part in conjuncts(operand)]
    return [condition]


def addends(term: Term, sign: int = 1) -> list[tuple[int, Term]]:
    if is_call(term, "+", "-"):
        left, right = term.operands
        return addends(left, sign) + addends(right, sign if term.function == "+" else -sign)
    return [(sign, term)]


def limits_of(axes: Iterable[Axis]) -> list[Term]:
    return [Limit(limit) for axis in axes for limit in axis.limits]


def children(term: Index) -> list[Any]:
    parts = [getattr(term, name) for name in _TERM_FIELDS.get(type(term), ())]
    return [child for part in parts for child in (part if isinstance(part, tuple) else (part,))]


def map_children(term: Any, change: Callable[[Any], Any]) -> Any:
    parts = {name: getattr(term, name) for name in _TERM_FIELDS.get(type(term), ())}
    changed = {
        name: tuple(map(change, part)) if isinstance(part, tuple) else change(part)
        for name, part in parts.items()
    }
    return replace(term, **changed) if changed else term


def walk(term: Index) -> Iterator[Index]:
    pending = [term]
    while pending:
        yield (current := pending.pop())
        pending += reversed(children(current))


def accesses(term: Index) -> Iterator[Access]:
    return (part for part in walk(term) if isinstance(part, Access))


def variables_in(term: Index) -> list[Variable]:
    return [access.array for access in accesses(term) if isinstance(access.array, Variable)]


def arrays_in(term: Index) -> set[str]:
    return {access.array for access in accesses(term) if isinstance(access.array, str)}


def axes_of(term: Index) -> set[Axis]:
    if isinstance(term, Affine):
        return set(term.axes)
    if isinstance(term, Position | Limit):
        return set(term.value.axes)
    if isinstance(term, Span):
        return {term.axis}
    axes = {axis for child in children(term) for axis in axes_of(child)}
    if isinstance(term, Reduce):
        rows = {axis.segments.row for axis in term.axes if axis.segments}
        return (axes | rows) - set(term.axes)
    if isinstance(term, Stacked):
        return axes.difference(*term.cores).union(term.result)
    if isinstance(term, Binned | Solve):
        return axes - {term.over if isinstance(term, Binned) else term.column}
    return axes


def in_order(axes: Iterable[Axis]) -> tuple[Axis, ...]:
    """Outermost first. A position in a segment stands for the segment's row too."""
    found = set(axes)
    found -= {axis.segments.row for axis in found if axis.segments}
    return tuple(sorted(found, key=lambda axis: axis.serial))


def substitute(term: Any, values: Mapping[Axis, Affine]) -> Any:
    if isinstance(term, Affine):
        return term.substitute(values)
    if isinstance(term, Position | Limit):
        return replace(term, value=term.value.substitute(values))
    if isinstance(term, Stacked):
        raise Refused
    if isinstance(term, Span) and term.axis in values:
        return _moved(term, values[term.axis])
    return map_children(term, lambda child: substitute(child, values))


def _moved(span: Span, value: Affine) -> Span:
    """A slice that is kept whole can only follow an axis of the same extent."""
    old, new = span.axis, value.axes[-1]
    if not old.opaque and (len(value.axes) > 1 or value.lowest() != old.start):
        raise Refused
    if not old.opaque and old.limits and value.highest() != old.stop - 1:
        raise Refused
    return replace(span, axis=new)


def expanded(access: Access) -> Term:
    """The value of the temporary that is read, along the axes of the read."""
    assert isinstance(access.array, Variable)
    if access.array.carried:
        raise Refused
    values = {}
    for old, index in zip(access.array.axes, access.indices):
        if not isinstance(index, Span):
            raise Refused
        if index.axis is not old:
            values[old] = Affine.of(index.axis) - index.axis.start + old.start
    return substitute(access.array.value, values)
