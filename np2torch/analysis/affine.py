"""Integer expressions in loop counters and loop invariants, and what can be proved of them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from math import gcd

_serials = count()
# Elimination can grow exponentially. Past this many inequalities, nothing is proved.
_MOST_INEQUALITIES = 400


@dataclass(frozen=True, eq=False)
class Axis:
    """The counter of a loop, or a position along a slice.

    It lies in `range(start, stop)`, which names no other axis. `lowers` and `uppers` narrow that
    range in terms of other axes, as in a triangular loop.
    """

    start: Affine
    stop: Affine
    lowers: tuple[Affine, ...] = ()
    uppers: tuple[Affine, ...] = ()
    name: str = ""
    descending: bool = False
    # A slice that is the same in every iteration. It may be clipped, so `stop` is an estimate.
    opaque: bool = False
    segments: Segments | None = None
    # The counter of a loop that stays a loop, and so is one number at a time.
    sequential: bool = False
    serial: int = field(default_factory=lambda: next(_serials))

    @property
    def limits(self) -> list[Affine]:
        """What is non-negative exactly where the axis is within `lowers` and `uppers`."""
        own = Affine.of(self)
        above = [own - low for low in self.lowers if low != self.start]
        return above + [high - own - 1 for high in self.uppers if high != self.stop]

    def twin(self) -> Axis:
        return replace(self, serial=next(_serials))


@dataclass(frozen=True)
class Segments:
    """Of an axis that runs from `pointers[row]` to `pointers[row + 1]`."""

    row: Axis
    pointers: str


# A string is the source of an integer that the loop does not change.
Atom = Axis | str
Monomial = tuple[Atom, ...]


def _order(atom: Atom) -> tuple[int, str]:
    return (atom.serial, "") if isinstance(atom, Axis) else (-1, atom)


class Affine:
    """A sum of products of atoms, with integer factors."""

    __slots__ = ("terms",)

    def __init__(self, terms: Mapping[Monomial, int]) -> None:
        self.terms = {monomial: factor for monomial, factor in terms.items() if factor}

    @staticmethod
    def of(value: Affine | Atom | int) -> Affine:
        if isinstance(value, Affine):
            return value
        return Affine({(): value} if isinstance(value, int) else {(value,): 1})

    def __add__(self, other: Affine | int) -> Affine:
        terms = dict(self.terms)
        for monomial, factor in Affine.of(other).terms.items():
            terms[monomial] = terms.get(monomial, 0) + factor
        return Affine(terms)

    def __neg__(self) -> Affine:
        return Affine({monomial: -factor for monomial, factor in self.terms.items()})

    def __sub__(self, other: Affine | int) -> Affine:
        return self + -other

    def __mul__(self, other: Affine | int) -> Affine:
        terms: dict[Monomial, int] = {}
        for left, first in self.terms.items():
            for right, second in Affine.of(other).terms.items():
                monomial = tuple(sorted(left + right, key=_order))
                terms[monomial] = terms.get(monomial, 0) + first * second
        return Affine(terms)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Affine) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))

    def __str__(self) -> str:
        text = ""
        ordered = sorted(self.terms.items(), key=lambda term: (term[1] < 0, not term[0]))
        for monomial, factor in ordered:
            parts = [a.name if isinstance(a, Axis) else a for a in monomial]
            if len(parts) > 1 or abs(factor) != 1 or (factor < 0 and not text):
                parts = [f"({part})" if "//" in part or "%" in part else part for part in parts]
            if abs(factor) != 1 or not parts:
                parts.insert(0, str(abs(factor)))
            sign = (" - " if factor < 0 else " + ") if text else "-" * (factor < 0)
            text += sign + " * ".join(parts)
        return text or "0"

    @property
    def constant(self) -> int | None:
        return None if any(self.terms) else self.terms.get((), 0)

    @property
    def counters(self) -> list[Axis]:
        found = {atom for monomial in self.terms for atom in monomial if isinstance(atom, Axis)}
        return sorted(found, key=_order)

    @property
    def axes(self) -> list[Axis]:
        return [axis for axis in self.counters if not axis.sequential]

    @property
    def varies(self) -> bool:
        return bool(self.counters)

    @property
    def symbols(self) -> list[str]:
        return [atom for monomial in self.terms for atom in monomial if isinstance(atom, str)]

    @property
    def is_linear(self) -> bool:
        """Whether no product has two axes in it."""
        return all(sum(isinstance(atom, Axis) for atom in m) < 2 for m in self.terms)

    def stride(self, axis: Axis) -> Affine:
        return Affine(
            {tuple(a for a in m if a is not axis): f for m, f in self.terms.items() if axis in m}
        )

    def rises_with(self, axis: Axis) -> bool:
        """Strides that are not literal are taken to be positive, which users must check."""
        return any(factor > 0 for factor in self.stride(axis).terms.values())

    def substitute(self, values: Mapping[Axis, Affine]) -> Affine:
        total = ZERO
        for monomial, factor in self.terms.items():
            product = Affine.of(factor)
            for atom in monomial:
                known = values.get(atom) if isinstance(atom, Axis) else None
                product = product * (Affine.of(atom) if known is None else known)
            total = total + product
        return total

    def lowest(self) -> Affine:
        ends = {a: a.start if self.rises_with(a) else a.stop - 1 for a in self.axes}
        return self.substitute(ends)

    def highest(self) -> Affine:
        ends = {a: a.stop - 1 if self.rises_with(a) else a.start for a in self.axes}
        return self.substitute(ends)

    def lowest_in_any_round(self) -> Affine:
        ends = {a: a.start if self.rises_with(a) else a.stop - 1 for a in self.counters}
        return self.substitute(ends)

    def divided_by(self, divisor: Affine) -> Affine | None:
        """The quotient, where the divisor is one number or name and divides every term."""
        if len(divisor.terms) != 1:
            return None
        ((atoms, number),) = divisor.terms.items()
        terms = self.terms.items()
        quotient = Affine({tuple(a for a in m if a not in atoms): f // number for m, f in terms})
        return quotient if quotient * divisor == self else None

    def sides(self) -> tuple[Affine, Affine]:
        """Two sums with positive factors, whose difference this is."""
        positive = Affine({m: factor for m, factor in self.terms.items() if factor > 0})
        return positive, positive - self


ZERO = Affine({})


def tightened(value: Affine) -> Affine:
    """The strongest form of `value >= 0` over the integers."""
    divisor = gcd(*(factor for monomial, factor in value.terms.items() if monomial))
    return Affine({m: f // divisor for m, f in value.terms.items()}) if divisor > 1 else value


def feasible(inequalities: Iterable[Affine]) -> bool:
    """Whether all may be non-negative at once, by Fourier-Motzkin elimination.

    False is a proof. True is not: a product of atoms counts as an unknown of its own.
    """
    system = dict.fromkeys(map(tightened, inequalities))
    while len(system) <= _MOST_INEQUALITIES:
        if any((row.constant or 0) < 0 for row in system):
            return False
        signs: dict[Monomial, list[int]] = {}
        for row in system:
            for monomial, factor in row.terms.items():
                if monomial:
                    signs.setdefault(monomial, [0, 0])[factor > 0] += 1
        if not signs:
            break
        unknown = min(signs, key=lambda monomial: signs[monomial][0] * signs[monomial][1])
        above = [row for row in system if row.terms.get(unknown, 0) > 0]
        below = [row for row in system if row.terms.get(unknown, 0) < 0]
        system = dict.fromkeys(row for row in system if unknown not in row.terms)
        for first in above:
            for second in below:
                combined = first * -second.terms[unknown] + second * first.terms[unknown]
                system[tightened(combined)] = None
    return True


def implies(known: Iterable[Affine], claim: Affine) -> bool:
    """Whether `claim >= 0` follows from all of `known` being non-negative."""
    if claim.constant is not None:
        return claim.constant >= 0
    return not feasible([*known, -claim - 1])
