"""Whether two array references in a loop nest may touch one element in different iterations."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from np2torch.analysis.affine import Affine, Axis, feasible, implies


@dataclass(frozen=True)
class Reference:
    # Non-negative positions along each dimension; None where one may be anything.
    indices: tuple[Affine | None, ...]
    loops: tuple[Axis, ...]  # outermost first
    # Further things that are non-negative wherever the reference is made.
    limits: tuple[Affine, ...] = ()

    def axes(self) -> list[Axis]:
        parts = [index for index in self.indices if index is not None] + list(self.limits)
        return list(
            dict.fromkeys([*self.loops, *(axis for part in parts for axis in part.counters)])
        )

    def domain(self) -> list[Affine]:
        rows = list(self.limits)
        for axis in self.axes():
            rows += axis.limits
            if not axis.opaque:
                rows += [Affine.of(axis) - axis.start, axis.stop - Affine.of(axis) - 1]
        return rows


def _distances(first: Affine, second: Affine, system: list[Affine]) -> list[Affine]:
    """What is zero where two indices are equal. `i * n + j` counts as two, if `j` is below `n`."""
    for one, other in product(first.axes, second.axes):
        stride = first.stride(one)
        if stride.constant is None and stride == second.stride(other):
            rests = first - stride * Affine.of(one), second - stride * Affine.of(other)
            if all(implies(system, bound) for r in rests for bound in (r, stride - r - 1)):
                return [Affine.of(one) - Affine.of(other), *_distances(rests[0], rests[1], system)]
    return [first - second]


def may_precede(
    earlier: Reference, later: Reference, known: Sequence[Affine] = (), or_coincide: bool = False
) -> bool:
    """Whether `earlier` may touch an element that `later` touches in a later iteration.

    `known` holds expressions in the loop invariants that are non-negative. With `or_coincide`,
    the same iteration counts too.
    """
    twins = {axis: Affine.of(axis.twin()) for axis in later.axes()}
    system = [*known, *earlier.domain(), *(row.substitute(twins) for row in later.domain())]
    for first, second in zip(earlier.indices, later.indices):
        if first is not None and second is not None:
            for distance in _distances(first, second.substitute(twins), system):
                system += [distance, -distance]
    for axis, other in zip(earlier.loops, later.loops):
        if axis is not other:
            break
        advance = twins[axis] - Affine.of(axis)
        if feasible([*system, (-advance if axis.descending else advance) - 1]):
            return True
        system += [advance, -advance]
    return or_coincide and feasible(system)
