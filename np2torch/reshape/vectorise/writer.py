"""The state of writing steps as source: names, lines, and the arrays that the lines make."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from np2torch.analysis.affine import ZERO, Affine, Axis, implies
from np2torch.reshape.vectorise.code import Code, applied, arranged, call, parsed, verbatim
from np2torch.reshape.vectorise.requirements import Requirements
from np2torch.reshape.vectorise.terms import Limit, Term, Variable, conjunction, conjuncts, in_order


class Writer:
    def __init__(
        self, needs: Requirements, reserved: set[str], write: Callable[[Writer, Term], Code]
    ) -> None:
        """`reserved` holds the names that new code must not bind."""
        self.needs, self._write, self._reserved = needs, write, set(reserved)
        self.lines: list[str] = []
        self.temporaries: dict[Variable, Code] = {}
        self._counters: dict[tuple[str, Affine, Affine], str] = {}
        self.limits: tuple[Affine, ...] = ()  # hold wherever the current term is used
        self.order: tuple[Axis, ...] = ()  # the layout that the current step needs in the end
        self._masks: dict[tuple[Term, ...], Code] = {}
        self.mask_uses: Counter[tuple[Term, ...]] = Counter()
        self.shared_masks: set[tuple[Term, ...]] = set()
        self.is_conditional = False
        # How often each piece of code is the smaller operand of an operator.
        self.broadcasts: Counter[str] = Counter()
        # The axes that are masked or gathered along, and whether a product uses entries again.
        self.irregular: set[Axis] = set()
        self.reuses_entries = False
        self.stored: set[str] = set()  # the arrays written so far
        self.blocked: Axis | None = None  # the loop that runs in blocks
        self._parts: dict[Axis, Affine] = {}  # the stretch of each axis that the code works on
        # The axes of the arrays that exist anyway, and of those that the new code makes.
        self.existing: list[set[Axis]] = []
        self.made: list[set[Axis]] = []

    def write(self, term: Term) -> Code:
        return self._write(self, term)

    @contextmanager
    def under(self, conditions: Iterable[Term]) -> Iterator[None]:
        outer = self.limits, self.is_conditional
        conditions = list(conditions)
        self.is_conditional |= bool(conditions)
        parts = (part for condition in conditions for part in conjuncts(condition))
        self.limits += tuple(part.value for part in parts if isinstance(part, Limit))
        yield
        self.limits, self.is_conditional = outer

    def fresh(self, base: str) -> str:
        name, number = base, 1
        while name in self._reserved:
            number += 1
            name = f"{base}_{number}"
        self._reserved.add(name)
        return name

    def release(self, name: str) -> None:
        self._reserved.discard(name)

    def named(self, base: str, code: Code) -> Code:
        name = self.fresh(base)
        self.lines.append(f"{name} = {code}")
        return Code(verbatim(name), code.axes)

    def _name_ends(self, axis: Axis) -> tuple[str, str]:
        prefix = f"{axis.name.strip('_')}_".lstrip("_")
        start, stop = self.fresh(f"{prefix}start"), self.fresh(f"{prefix}stop")
        self._parts[axis] = Affine.of(Axis(Affine.of(start), Affine.of(stop)))
        return start, stop

    def run_in_blocks(self, axis: Axis) -> tuple[str, str]:
        """The names for the ends of a block."""
        self.blocked = axis
        return self._name_ends(axis)

    def _part(self, axis: Axis) -> Affine:
        if axis.segments and axis not in self._parts:
            self.lines.append(f"{', '.join(self._name_ends(axis))} = {axis.start}, {axis.stop}")
        if axis not in self._parts:
            # A triangular axis needs only the part of its range that a block reaches.
            start, stop, known = axis.start, axis.stop, self.needs.known
            for low in axis.lowers if len(axis.lowers) == 1 and self.blocked else ():
                if implies(known, axis.stop - low.highest() - 1):
                    start = self.extent(low)[0]
            for high in axis.uppers if len(axis.uppers) == 1 and self.blocked else ():
                if start == axis.start and implies(known, high.lowest() - axis.start - 1):
                    stop = self.extent(high)[1] - 1
            self._parts[axis] = Affine.of(Axis(start, stop))
        return self._parts[axis]

    def extent(self, value: Affine) -> tuple[Affine, Affine]:
        """The least value, and one more than the greatest, within a block if there are any."""
        value = value.substitute({axis: self._part(axis) for axis in value.axes})
        return value.lowest(), value.highest() + 1

    def counter(self, axis: Axis) -> Code:
        start, stop = self.extent(Affine.of(axis))
        key = (axis.name, start, stop)
        if key not in self._counters:
            values = call("numpy.arange", *([stop] if start == ZERO else [start, stop]))
            self._counters[key] = str(self.named(axis.name or "index", Code(values)))
        return Code(verbatim(self._counters[key]), (axis,))

    def mask(self, conditions: Sequence[Term], layout: Sequence[Axis] = ()) -> Code:
        """Where all the conditions hold. One that is needed again gets a name."""
        key = tuple(part for condition in conditions for part in conjuncts(condition))
        self.mask_uses[key] += 1
        if key in self._masks:
            return self._masks[key]
        order, self.order = self.order, tuple(layout) or self.order
        code = self.write(conjunction(key))
        self.order = order
        if key in self.shared_masks and not str(code).lstrip("~").isidentifier():
            code = self._masks[key] = self.named("active", code)
        return code

    def integer(self, value: Affine) -> Code:
        if not value.axes:
            return Code(parsed(value))
        counters, axes = self.aligned([self.counter(axis) for axis in value.axes])
        names = {axis: Affine.of(str(code)) for axis, code in zip(value.axes, counters)}
        return self.result(parsed(value.substitute(names)), axes)

    def result(self, node: object, axes: Sequence[Axis]) -> Code:
        """Code that allocates an array."""
        self.made.append(set(axes))
        return Code(node, tuple(axes))  # type: ignore[arg-type]

    def sort_key(self, axis: Axis) -> tuple[int, int]:
        return self.order.index(axis) if axis in self.order else len(self.order), axis.serial

    def aligned(self, codes: Sequence[Code]) -> tuple[list[Code], tuple[Axis, ...]]:
        """The operands in forms that broadcast together, and the axes of the result."""
        wanted = in_order(axis for code in codes for axis in code.axes)
        codes = [self.along_segments(code, wanted) for code in codes]
        axes = list(max(codes, key=lambda code: len(code.axes)).axes)
        for axis in (axis for axis in wanted if axis not in axes):
            before = [
                p for p, other in enumerate(axes) if self.sort_key(other) < self.sort_key(axis)
            ]
            axes.insert(max(before, default=-1) + 1, axis)
        return [arranged(code, axes) for code in codes], tuple(axes)

    def along_segments(self, code: Code, wanted: Sequence[Axis]) -> Code:
        """A value per row, repeated for each position in the row's segment."""
        for axis in wanted:
            if axis.segments and axis.segments.row in code.axes:
                dim = code.axes.index(axis.segments.row)
                repeated = call("repeat_by_segment", code, axis.segments.pointers, dim)
                code = self.result(repeated, (*code.axes[:dim], axis, *code.axes[dim + 1 :]))
        return code

    def _is_whole(self, code: Code) -> bool:
        """Whether it is an operand with no index, whose rank may be less than it seems."""
        return str(code) in self.needs.operands and all(axis.opaque for axis in code.axes)

    def combined(self, symbol: str, *codes: Code) -> Code:
        operands, axes = self.aligned(codes)
        for operand, other in zip(operands, operands[::-1]):
            if other.axes == axes and not self._is_whole(other):
                self.broadcasts[str(operand)] += 1
        return self.result(applied(symbol, *(operand.node for operand in operands)), axes)

    def called(self, function: str, *codes: Code) -> Code:
        operands, axes = self.aligned(codes)
        return self.result(call(function, *operands), axes)
