"""An array that each iteration fills anew before reading it gets one copy per iteration."""

from dataclasses import replace
from typing import Any

from np2torch.analysis.affine import ZERO, Affine, Axis
from np2torch.reshape.vectorise.requirements import Requirements
from np2torch.reshape.vectorise.terms import (
    Access,
    Index,
    Refused,
    Span,
    Step,
    Variable,
    axes_of,
    in_order,
    map_children,
)
from np2torch.reshape.vectorise.traits import traits


def _sole_axis(index: Index) -> Axis:
    if isinstance(index, Span) and index.code == ":":
        return index.axis
    if isinstance(index, Affine) and index.axes and index == Affine.of(index.axes[0]):
        axis = index.axes[0]
        if axis.start == ZERO and not axis.limits and not axis.segments:
            return axis
    raise Refused


def with_scratch_expanded(steps: list[Step], needs: Requirements) -> list[Step]:
    for place, step in enumerate(steps):
        if (
            not step.variable
            and not step.operator
            and set(in_order(step.loops)) - axes_of(step.target)
        ):
            return with_scratch_expanded(_expanded(steps, place, needs), needs)
    return steps


def _expanded(steps: list[Step], place: int, needs: Requirements) -> list[Step]:
    fill, array = steps[place], str(steps[place].target.array)
    own = tuple(map(_sole_axis, fill.target.indices))
    outer = tuple(axis for axis in fill.loops if axis not in own)
    if fill.conditions or outer != fill.loops[: len(outer)] or len(set(own)) < len(own):
        raise Refused
    if any(axis.limits or axis.segments or axis.opaque for axis in outer):
        raise Refused
    if sum(step.target.array == array for step in steps) > 1:
        raise Refused
    if any(access.array == array for step in steps[: place + 1] for access in step.reads()):
        raise Refused
    # A slice that is broadcast would give the temporary another shape than the array's.
    if any(axis.opaque for axis in own) or not axes_of(fill.value) >= set(own):
        raise Refused
    lengths = needs.operands[array].lengths
    for axis, length in zip(own, lengths):
        needs.equal(length, axis.stop)
    kind = traits(fill.value)
    needs.wide(kind.sources | {array})
    needs.update(array, kind.sources, fractional=True)
    if not kind.fractional:
        needs.summable(kind.sources, floats=True)
    rounds = in_order(axes_of(fill.value) - set(own))
    variable = Variable(f"{array.rpartition('.')[2]}_all", (*rounds, *own), fill.value)

    def redirected(term: Any, reader: Step) -> Any:
        if not isinstance(term, Access) or term.array != array:
            return map_children(term, lambda child: redirected(child, reader))
        axes = tuple(map(_sole_axis, term.indices))
        still_filling = len(fill.loops) > len(outer) and fill.loops[len(outer)] in reader.loops
        if reader.loops[: len(outer)] != outer or (still_filling and axes != own):
            raise Refused
        for axis, length in zip(axes, lengths):
            if not axis.opaque:
                needs.equal(length, axis.stop)
        return Access(variable, tuple(map(Span, (*rounds, *axes))))

    later = [s.mapped(lambda term, s=s: redirected(term, s)) for s in steps[place + 1 :]]  # type: ignore[misc]
    inner = fill.loops[len(outer) :]
    last = replace(fill, value=variable.read_last(rounds), loops=inner, line=steps[-1].line)
    return [*steps[:place], replace(fill, target=variable.read()), *later, last]
