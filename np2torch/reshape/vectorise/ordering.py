"""Whether steps may each run for all iterations, one after another, with the same result."""

from collections.abc import Sequence
from functools import cache
from itertools import product

from np2torch.analysis.affine import ZERO, Affine, Axis
from np2torch.analysis.dependence import Reference, may_precede
from np2torch.reshape.vectorise.requirements import Requirements
from np2torch.reshape.vectorise.terms import Access, Limit, Span, Step, axes_of
from np2torch.reshape.vectorise.updates import FAMILIES


def reference(access: Access, step: Step, needs: Requirements) -> Reference:
    """Indices that count from the end would defeat the comparison, so the check rules them out."""
    assert isinstance(access.array, str)
    lengths = needs.operands[access.array].lengths
    limits = [condition.value for condition in step.conditions if isinstance(condition, Limit)]

    def from_start(value: Affine, dim: int) -> Affine:
        if (value.constant or 0) < 0:
            return lengths[dim] + value
        if not value.axes:
            needs.non_negative(value)
        return value

    indices: list[Affine | None] = []
    for dim, index in enumerate(access.indices):
        if isinstance(index, Span):
            # An axis of its own, since a slice of length one is broadcast along any other.
            position = Affine.of(Axis(ZERO, lengths[dim], opaque=True))
            indices.append(position)
            if index.lower is not None:
                limits.append(position - from_start(index.lower, dim))
            if index.upper is not None:
                limits.append(from_start(index.upper, dim) - position - 1)
        else:
            indices.append(from_start(index, dim) if isinstance(index, Affine) else None)
    return Reference(tuple(indices), step.loops, tuple(limits))


def _commute(first: Step, second: Step) -> bool:
    families = {FAMILIES.get(step.operator.removeprefix("=")) for step in (first, second)}
    return len(families) == 1 and None not in families


def _touches(step: Step, array: str, needs: Requirements) -> list[tuple[Reference, bool]]:
    """The step's references to an array, and whether each one writes."""
    reads = dict.fromkeys(access for access in step.reads() if access.array == array)
    found = [(reference(access, step, needs), False) for access in reads]
    if step.target.array == array:
        found.append((reference(step.target, step, needs), True))
    return found


def _keeps_last_write(step: Step) -> bool:
    """In `a[idx] = v`, as in the loop, the last value for a repeated index stays."""
    if step.operator or step.conditions or len(step.loops) != 1 or step.loops[0].descending:
        return False
    moving = [index for index in step.target.indices if step.loops[0] in axes_of(index)]
    return len(moving) == 1 and not isinstance(moving[0], Affine)


class _Order:
    def __init__(self, steps: Sequence[Step], needs: Requirements) -> None:
        self._steps, self._needs = steps, needs
        arrays = sorted(needs.written)
        self._touches = [[_touches(step, array, needs) for array in arrays] for step in steps]

    def forces(self, first: int, second: int) -> bool:
        """Whether some iteration of one step must run before some iteration of another."""
        one, other = self._steps[first], self._steps[second]
        if one.variable and any(access.array is one.variable for access in other.reads()):
            return True
        overwrites_freely = _commute(one, other) or (first == second and _keeps_last_write(one))
        return any(
            may_precede(earlier, later, self._needs.known, or_coincide=first < second)
            for own, others in zip(self._touches[first], self._touches[second])
            for earlier, writes in own
            for later, overwrites in others
            # A step reads all that it needs before it writes.
            if (writes and not (overwrites and overwrites_freely))
            or (overwrites and not writes and first != second)
        )


def are_independent(steps: Sequence[Step], needs: Requirements) -> bool:
    """Whether no two iterations meet at all, in whichever rounds of the sequential loops."""
    for array in sorted(needs.written):
        touches = [(step, *touch) for step in steps for touch in _touches(step, array, needs)]
        for (one, earlier, writes), (other, later, overwrites) in product(touches, touches):
            commute = writes and overwrites and _commute(one, other)
            if (writes or overwrites) and not commute and may_precede(earlier, later, needs.known):
                return False
    return True


def scheduled(steps: Sequence[Step], needs: Requirements) -> list[Step] | None:
    """The steps in an order that keeps every dependence, as near as can be to the given one."""
    forces, pending, result = cache(_Order(steps, needs).forces), list(range(len(steps))), []
    if any(forces(place, place) for place in pending):
        return None
    while pending:
        ready = next((p for p in pending if not any(forces(other, p) for other in pending)), None)
        if ready is None:
            return None
        pending.remove(ready)
        result.append(steps[ready])
    return result
