"""Whether steps may each run for all iterations, one after another, with the same result."""

from collections.abc import Sequence

from np2torch.analysis.affine import ZERO, Affine, Axis
from np2torch.analysis.dependence import Reference, may_precede
from np2torch.reshape.vectorise.requirements import Requirements
from np2torch.reshape.vectorise.terms import Access, Limit, Span, Step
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


def keeps_order(steps: Sequence[Step], needs: Requirements) -> bool:
    """A step reads all it needs before it writes, so only what flows backwards is a fault."""
    for array in sorted(needs.written):
        touches = [(step, _touches(step, array, needs)) for step in steps]
        for place, (step, references) in enumerate(touches):
            for above, others in touches[: place + 1]:
                for earlier, writes in references:
                    for later, overwrites in others:
                        if not writes and (above is step or not overwrites):
                            continue
                        if writes and overwrites and _commute(step, above):
                            continue
                        if may_precede(earlier, later, needs.known):
                            return False
    return True
