"""The dependence test against an enumeration of the iterations."""

import itertools
import random

from np2torch.analysis.affine import ZERO, Affine, Axis, implies
from np2torch.analysis.dependence import Reference, may_precede

N = Affine.of("n")


def test_no_dependence_is_missed_and_most_absent_ones_are_ruled_out():
    rng, size = random.Random(0), 5
    outer = Axis(ZERO, Affine.of(size))
    inner = Axis(ZERO, Affine.of(size), uppers=(Affine.of(outer) + 1,), descending=True)
    iterations = [(i, j) for i in range(size) for j in range(i, -1, -1)]
    absent = ruled_out = 0
    for _ in range(300):
        rows = [[[rng.randint(-1, 2) for _ in "ij1"] for _ in range(2)] for _ in range(2)]
        references = [
            Reference(
                tuple(Affine.of(outer) * a + Affine.of(inner) * b + c for a, b, c in row),
                (outer, inner),
            )
            for row in rows
        ]
        first, second = (
            [[a * i + b * j + c for a, b, c in row] for i, j in iterations] for row in rows
        )
        pairs = itertools.combinations(range(len(iterations)), 2)
        if any(first[earlier] == second[later] for earlier, later in pairs):
            assert may_precede(*references), rows
        else:
            absent += 1
            ruled_out += not may_precede(*references)
    assert ruled_out > 0.9 * absent > 0


def test_even_and_odd_elements_never_meet():
    axis = Axis(ZERO, N)
    even, odd = (Reference((Affine.of(axis) * 2 + offset,), (axis,)) for offset in (0, 1))
    assert not may_precede(odd, even, or_coincide=True)


def test_an_unknown_offset_may_be_a_dependence_until_its_sign_is_known():
    axis, offset = Axis(ZERO, N), Affine.of("k")
    write, read = (Reference((Affine.of(axis) + shift,), (axis,)) for shift in (ZERO, offset))
    assert may_precede(write, read)
    assert not may_precede(write, read, known=[offset])


def test_implication_holds_over_the_integers():
    assert implies([N * 2 - 1], N - 1)
    assert not implies([N], N - 1)
