"""Forward and back substitution: a loop whose only dependence is that of a triangular system."""

from dataclasses import replace
from functools import reduce
from typing import Any

from np2torch.analysis.affine import Affine, Axis
from np2torch.analysis.dependence import may_precede
from np2torch.reshape.vectorise.ordering import reference
from np2torch.reshape.vectorise.requirements import Requirements
from np2torch.reshape.vectorise.terms import (
    Access,
    Reduce,
    Refused,
    Solve,
    Step,
    Term,
    Variable,
    accesses,
    addends,
    axes_of,
    is_call,
    limits_of,
    map_children,
    operator,
    substitute,
)
from np2torch.reshape.vectorise.tidying import inlined
from np2torch.reshape.vectorise.traits import traits


def _replaced(term: Any, old: Term, new: Term) -> Any:
    return new if term == old else map_children(term, lambda child: _replaced(child, old, new))


def _as_one_store(steps: list[Step]) -> Step:
    """What an iteration leaves in the one element that it writes."""
    stores = [step for step in steps if not step.variable]
    if not stores or any(step.conditions for step in steps):
        raise Refused
    target = stores[0].target
    current: Term = target
    seen: set[Variable] = set()
    for step in steps:
        # Within an inner loop, the element's value changes from one read to the next.
        overwrites = not (step.variable or step.operator)
        if len(step.loops) > 1 and (overwrites or target in accesses(step.value)):
            raise Refused
        read = _replaced(step.value, target, current)
        if step.variable:
            seen.add(step.variable)
            step.variable.value = read
            continue
        if step.target != target or step.operator not in ("", "-", "/"):
            raise Refused
        current = operator(step.operator, current, read) if step.operator else read
    value = inlined(current, seen)
    return replace(stores[-1], operator="", value=value, loops=stores[-1].loops[:1])


def _unmasked(term: Term) -> Term:
    return term.operands[1] if is_call(term, "fill") else term


def _solved_part(axis: Axis, total: Term, needs: Requirements) -> Axis | None:
    """The axis of a sum over exactly the iterations that came before."""
    if not isinstance(total, Reduce) or total.function != "sum" or len(total.axes) != 1:
        return None
    (other,), own = total.axes, Affine.of(axis)
    if list(total.conditions) != limits_of([other]):
        return None
    if not axis.descending:
        return (
            other if (other.lowers, other.uppers, other.start) == ((), (own,), axis.start) else None
        )
    if (other.lowers, other.uppers) != ((own + 1,), ()):
        return None
    needs.equal(other.stop, axis.stop)
    return other


def as_triangular_solve(steps: list[Step], needs: Requirements) -> Step:
    step = _as_one_store(steps)
    (axis,), target, array = step.loops, step.target, str(step.target.array)
    if axes_of(target) != {axis} or axis.limits:
        raise Refused
    numerator, divisor = step.value.operands if is_call(step.value, "/") else (step.value, None)
    parts = addends(numerator)
    sums = [(t, other) for sign, t in parts if sign < 0 and (other := _solved_part(axis, t, needs))]
    if len(sums) != 1 or len(parts) < 2 or parts[0][0] < 0:
        raise Refused
    ((total, other),) = sums
    assert isinstance(total, Reduce)
    solved = substitute(target, {axis: Affine.of(other)})
    if not is_call(total.body, "*") or solved not in total.body.operands:
        raise Refused
    matrix = total.body.operands[total.body.operands[0] == solved]
    if not isinstance(matrix, Access) or axes_of(matrix) != {axis, other}:
        raise Refused
    if divisor and _unmasked(divisor) != substitute(matrix, {other: Affine.of(axis)}):
        raise Refused
    rest = [(sign, term) for sign, term in parts[1:] if term is not total]
    right = reduce(lambda a, b: operator("+" if b[0] > 0 else "-", a, b[1]), rest, parts[0][1])
    if axis not in axes_of(right):
        raise Refused
    write = reference(target, step, needs)
    reads = [access for part in (matrix, right, divisor) if part for access in accesses(part)]
    others = [reference(r, step, needs) for r in reads if r.array == array and r != target]
    if any(may_precede(write, read, needs.known, or_coincide=True) for read in others):
        raise Refused
    if may_precede(write, write, needs.known):
        raise Refused
    needs.update(array, traits(matrix).sources | traits(right).sources, fractional=True)
    column = Axis(axis.start, axis.stop)
    square = substitute(matrix, {other: Affine.of(column)})
    return replace(step, value=Solve(axis, column, square, right, unit_diagonal=divisor is None))
