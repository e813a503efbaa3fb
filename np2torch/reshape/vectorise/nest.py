"""The state of reading one loop nest into steps."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from np2torch.analysis import ranks as rk
from np2torch.analysis.affine import ZERO, Affine, Axis
from np2torch.analysis.values import ARRAY, NUMBER
from np2torch.reshape.vectorise.context import Context, dotted
from np2torch.reshape.vectorise.integers import as_affine
from np2torch.reshape.vectorise.requirements import Operand, Requirements
from np2torch.reshape.vectorise.terms import (
    Access,
    Limit,
    Refused,
    Scalar,
    Span,
    Step,
    Term,
    Variable,
    axes_of,
    filled,
    in_order,
    limits_of,
    literal,
    substitute,
)
from np2torch.reshape.vectorise.traits import Traits, traits

Shape = tuple[Axis | None, ...]  # None is an axis of length one, as `np.newaxis` makes


@dataclass
class Guesses:
    """What earlier readings of the nest have shown."""

    ranks: dict[str, int] = field(default_factory=dict)
    # For each name that a sequential loop carries, what decides its dtype in any round.
    carried: dict[tuple[ast.For, str], Traits] = field(default_factory=dict)
    operands: dict[str, ast.expr] = field(default_factory=dict)  # where each one is first read
    # The inner loops that are to stay loops.
    sequential: frozenset[ast.For] = frozenset()


@dataclass(frozen=True)
class Shaped:
    """The value of an expression within one iteration."""

    term: Term
    shape: Shape = ()
    is_view: bool = False
    # Where it is an integer computed from counters, provided that its other names are integers.
    integer: Affine | None = None
    # Where it was indexed with a boolean array, that array.
    selection: Term | None = None
    # Where it is the `max` or `min` of such integers, which of the two and of what.
    extreme: tuple[str, tuple[Affine, ...]] | None = None

    @property
    def axes(self) -> list[Axis]:
        return [axis for axis in self.shape if axis]

    def along(self, values: dict[Axis, Affine]) -> Shaped:
        """With some of its axes written in terms of others."""
        shape = tuple(values[axis].axes[-1] if axis in values else axis for axis in self.shape)
        selection = self.selection and substitute(self.selection, values)
        return replace(self, term=substitute(self.term, values), shape=shape, selection=selection)


@dataclass
class Total:
    """A name that a loop only accumulates into."""

    value: Shaped | None  # None where it comes from outside the nest
    depth: int  # the loops and the conditions round the loop
    conditions: int
    operator: str = ""


class Nest:
    def __init__(
        self,
        loop: ast.For,
        context: Context,
        guesses: Guesses,
        read: Callable[[Nest, ast.expr], Shaped],
    ) -> None:
        self.loop, self.context, self.facts = loop, context, context.facts
        self.guesses, self._read = guesses, read
        self.needs = Requirements()
        self.steps: list[Step] = []
        self.loops: tuple[Axis, ...] = ()
        self.conditions: tuple[Term, ...] = ()
        self.names: dict[str, Shaped] = {}
        self.totals: dict[str, Total] = {}
        # What each name holds after the nest; None where that cannot be said.
        self.finals: dict[str, Shaped | None] = {}
        self.assigned = assigned_names(loop)
        # Arrays that are read at another time than the original reads them.
        self.must_not_change: set[str] = set()
        self.lengths = context.lengths(loop)
        self.proved_integers: set[str] = set()
        self.line = loop.lineno
        self.in_reduction = False
        self.inlined = 0  # how many calls deep the reading is
        # Within another loop the runs may be short, and then a scan costs more than it saves.
        self.may_scan = not context.is_in_loop(loop) and not guesses.sequential
        # The statement that sets each name from its own value in the iteration before.
        self.recurrences: dict[ast.stmt, tuple[str, Shaped]] = {}
        # Whether it keeps NaN or infinite data out of its arithmetic.
        self.screens_values = any(
            (dotted(node) or "").endswith(("isnan", "isinf", "isfinite")) for node in ast.walk(loop)
        )

    def read(self, node: ast.expr) -> Shaped:
        return self._read(self, node)

    @contextmanager
    def under(self, conditions: Sequence[Term]) -> Iterator[None]:
        outer, self.conditions = self.conditions, (*self.conditions, *conditions)
        yield
        self.conditions = outer

    def outside_name(self, node: ast.expr) -> str | None:
        """The source of a name or attribute that keeps its binding throughout the nest."""
        name = dotted(node)
        root = (name or "").partition(".")[0]
        if root in self.assigned or not name:
            return None
        if self.conditions and not self.context.is_surely_bound(root, self.loop):
            raise Refused
        return name

    def operand(self, node: ast.expr, name: str) -> Operand:
        if name not in self.needs.operands:
            value = self.facts.value(node)
            if not value.may_be(ARRAY | NUMBER):
                raise Refused
            rank = self.guesses.ranks.get(name, self.context.least_ranks.get(name, 0))
            possible = rk.members(value.ranks if value.may_be(ARRAY) else 0)
            possible += [0] * value.may_be(NUMBER)
            if name not in self.guesses.ranks and max(possible, default=0) < rank:
                rank = 0  # the name holds other arrays elsewhere in the function
            if max(possible, default=-1) < rank:
                raise Refused
            operand = Operand(value, min(r for r in possible if r >= rank))
            self.needs.operands[name], self.guesses.operands[name] = operand, node
            operand.lengths = [self.length(name, dim) for dim in range(operand.rank)]
        return self.needs.operands[name]

    def length(self, array: str, dim: int) -> Affine:
        known = self.lengths.get((array, dim))
        if isinstance(known, tuple):
            return self.length(*known)
        length = as_affine(self, known) if known else None
        if length is None:
            length = Affine.of(f"{array}.shape[{dim}]" if dim else f"len({array})")
        self.proved_integers.update(length.symbols)
        self.needs.given[length] = None
        return length

    def whole(self, node: ast.expr, name: str) -> Shaped:
        axes = [Axis(ZERO, length, opaque=True) for length in self.operand(node, name).lengths]
        return Shaped(Access(name, tuple(map(Span, axes))), tuple(axes), is_view=True)

    def add_step(self, target: Access, operator: str, value: Term) -> None:
        self.steps.append(Step(target, operator, value, self.loops, self.conditions, self.line))

    def define(self, name: str, value: Shaped, incidental: bool = False) -> Shaped:
        """Compute the value here, for all iterations."""
        if isinstance(value.term, Scalar) and value.term.is_literal:
            return value
        outer = in_order(axes_of(value.term) - set(value.axes))
        variable = Variable(name, (*outer, *value.axes), value.term, incidental)
        self.add_step(variable.read(), "", value.term)
        return Shaped(variable.read(), value.shape, integer=value.integer)

    def bind(self, name: str, value: Shaped) -> None:
        self.names[name] = value
        always = not self.conditions and not any(a.limits or a.segments for a in self.loops)
        self.finals[name] = value if always else None

    def made_safe(self, term: Term, shape: Shape, fill: int, exact: bool = False) -> Term:
        """The term, with `fill` in the iterations in which the original does not compute it."""
        axes = axes_of(term)
        limits = limits_of([*self.loops, *filter(None, shape)])
        # A bound on other axes leaves nearly every value in use somewhere.
        masks = [
            condition
            for condition in (*self.conditions, *limits)
            if exact or (axes and (not isinstance(condition, Limit) or axes_of(condition) <= axes))
        ]
        return filled(masks, term, literal(fill)) if masks else term

    def change_in_place(self, held: Shaped, value: Shaped) -> None:
        """Check that updating a temporary array is the same as making a new one."""
        if held.is_view or len(value.shape) > len(held.shape):
            raise Refused
        old, new = traits(held.term), traits(value.term)
        self.needs.wide(old.sources | new.sources)
        if not old.fractional:
            self.needs.summable(old.sources, floats=True)


def assigned_names(node: ast.AST) -> set[str]:
    names = (part for part in ast.walk(node) if isinstance(part, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}
