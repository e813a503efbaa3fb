"""What a vectorised loop assumes, and the run-time check of whatever is not proved."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from np2torch.analysis import dtypes as dt
from np2torch.analysis.affine import ZERO, Affine, feasible, implies, tightened
from np2torch.analysis.values import ARRAY, COMPLEX, FLOAT, NUMBER, Value
from np2torch.reshape.vectorise.terms import Refused

PREFIX = "__np2torch__"
_WIDE = dt.FLOAT64 | dt.COMPLEX128 | dt.INT64
_FLOATS = dt.FLOAT32 | dt.FLOAT64 | dt.COMPLEX
_SUMMABLE = _FLOATS | dt.INT64


@dataclass
class Operand:
    """An array or number from outside the loop."""

    value: Value
    rank: int
    # For each dimension, the lengths that it must reach, and its own length.
    needed: dict[int, list[Affine]] = field(default_factory=dict)
    lengths: list[Affine] = field(default_factory=list)
    written: bool = False
    # The new code only broadcasts it, so it may have fewer dimensions than `rank`, or none.
    is_broadcast: bool = False
    # What the check may say of it that raises on another object that the loop accepts.
    risky: set[str] = field(default_factory=set)


class Requirements:
    def __init__(self) -> None:
        self.operands: dict[str, Operand] = {}
        self.integers: dict[str, None] = {}
        self.given: dict[Affine, None] = {}  # non-negative anyway, as lengths are
        self.inequalities: dict[Affine, None] = {}
        self.equalities: dict[Affine, None] = {}
        self.pointers: dict[str, None] = {}
        self._groups: dict[str, dict[tuple[str, ...], None]] = {}
        self._updates: dict[str, dict[str, None]] = {}

    @property
    def known(self) -> list[Affine]:
        return [*self.given, *self.inequalities, *self.equalities, *(-e for e in self.equalities)]

    @property
    def written(self) -> set[str]:
        return {name for name, operand in self.operands.items() if operand.written}

    def non_negative(self, value: Affine) -> None:
        value = value.lowest_in_any_round()
        if value.constant is None:
            self.inequalities[tightened(value)] = None
        elif value.constant < 0:
            raise Refused

    def equal(self, first: Affine, second: Affine) -> None:
        difference = first - second
        if difference.varies or difference.constant:
            raise Refused
        if difference != ZERO and -difference not in self.equalities:
            self.equalities[difference] = None

    def length(self, array: str, dim: int, least: Affine) -> None:
        self.operands[array].needed.setdefault(dim, []).append(-(-least).lowest_in_any_round())

    def may_be_nested_lists(self, name: str) -> None:
        self.operands[name].risky.add(f"{name}.shape")

    def may_be_iterator(self, name: str) -> None:
        self.operands[name].risky.update((f"{name}.shape", f"len({name})"))

    def is_python_number(self, name: str) -> bool:
        return self.operands[name].value.only(NUMBER)

    def _each(self, keyword: str, names: Iterable[str]) -> None:
        self._groups.setdefault(keyword, {}).update({(name,): None for name in sorted(names)})

    def _within(self, name: str, allowed: int) -> bool:
        value = self.operands[name].value
        if value.only(NUMBER):
            return True
        return value.only(ARRAY | NUMBER) and dt.within(value.dtypes, allowed)

    def _check_possible(self, names: Iterable[str], allowed: int) -> None:
        values = [self.operands[name].value for name in names]
        if values and all(v.only(ARRAY) and not v.dtypes & allowed for v in values):
            raise Refused

    def wide(self, names: Iterable[str]) -> None:
        """These promote with a 64-bit array as they do with a Python number."""
        for name in names:
            self._check_possible([name], _WIDE)
        self._each("wide", (name for name in names if not self._within(name, _WIDE)))

    def indices(self, names: Iterable[str]) -> None:
        self._each("indices", (name for name in names if not self._within(name, dt.INTEGER)))

    def finite(self, names: Iterable[str]) -> None:
        exact = lambda value: value.only(ARRAY) and dt.within(value.dtypes, dt.EXACT)  # noqa: E731
        self._each("finite", (name for name in names if not exact(self.operands[name].value)))

    def summable(self, names: Iterable[str], floats: bool = False) -> None:
        """Promoted together, these have a dtype whose sums do not depend on how they are made."""
        group, allowed = tuple(sorted(names)), _FLOATS if floats else _SUMMABLE
        self._check_possible(group, allowed)
        arrays = [name for name in group if self.operands[name].value.only(ARRAY)]
        if group and not any(self._within(name, allowed) for name in arrays):
            self._groups.setdefault("floats" if floats else "sums", {})[group] = None

    def update(self, target: str, sources: Iterable[str], fractional: bool) -> None:
        """The target takes in values made from the sources with no cast that loses anything."""
        self._check_possible([target], _FLOATS if fractional else _FLOATS | dt.SIGNED)
        terms = self._updates.setdefault(target, {})
        terms.update(dict.fromkeys(sorted(set(sources) - {target}) + ["1.0"] * fractional))

    def _update_is_proved(self, target: str, terms: Iterable[str]) -> bool:
        names, value = [name for name in terms if name != "1.0"], self.operands[target].value
        if value.only(NUMBER):
            return all(self._within(name, _SUMMABLE) for name in names)
        if self._within(target, dt.INT64):
            return not terms
        real = all(not self.operands[name].value.may_be(COMPLEX) for name in names)
        doubles = all(self._within(name, dt.FLOAT64 | dt.INT64) for name in names)
        return real and doubles and self._within(target, dt.FLOAT64)

    def _entry(self, name: str, folded: dict[Affine, bool]) -> tuple[str, bool]:
        """How the check lists an operand, and whether that is proved already.

        `folded` holds inequalities, and is told which of them the entry makes needless.
        """
        operand, value = self.operands[name], self.operands[name].value
        if not operand.rank:
            shaped = value.may_be(ARRAY) and value.rank != 0
            return name, value.only(ARRAY | NUMBER) and not shaped
        if operand.is_broadcast:
            return f"({name}, {', '.join(['...'] + ['0'] * operand.rank)})", False
        leasts = [self._least(operand, dim) for dim in range(operand.rank)]
        proved = value.only(ARRAY) and value.rank == operand.rank and not any(leasts)
        for least, own in zip(leasts, () if proved else operand.lengths):
            for bound in folded:
                if not least and not folded[bound] and ((own - bound).constant or 0) > 0:
                    least.append(own - bound)
                    folded[bound] = True
        texts = [", ".join(map(str, least)) or "0" for least in leasts]
        lengths = [f"max({text})" if len(least) > 1 else text for text, least in zip(texts, leasts)]
        return f"({name}, {', '.join(lengths)})", proved

    def _least(self, operand: Operand, dim: int) -> list[Affine]:
        """The lengths that a dimension must reach, less those that follow from others."""
        known, own = self.known, operand.lengths[dim]
        needed = dict.fromkeys(operand.needed.get(dim, ()))
        kept = [least for least in needed if not implies(known, own - least)]
        if any(implies(known, least - own - 1) for least in kept):
            raise Refused
        for least in list(kept):
            if any(other != least and implies(known, other - least) for other in kept):
                kept.remove(least)
        return kept

    def _may_overlap(self, first: str, second: str, fresh: set[str]) -> bool:
        one, other = self.operands[first].value, self.operands[second].value
        if not (self.operands[first].rank and self.operands[second].rank):
            return False
        return not fresh & {first, second} or bool(one.memory & other.memory)

    def _arguments(self, fresh: set[str], folded: dict[Affine, bool]) -> dict[str, list[str]]:
        written = self.written
        pairs = [(w, name) for w in written for name in self.operands if name != w]
        overlapping = {name for pair in pairs if self._may_overlap(*pair, fresh) for name in pair}
        arguments: dict[str, list[str]] = {"writes": [], "reads": []}
        for name, operand in self.operands.items():
            entry, proved = self._entry(name, folded)
            if not proved or name in overlapping:
                arguments["writes" if operand.written and name in overlapping else "reads"] += [
                    entry
                ]
        updates = {t: s for t, s in self._updates.items() if not self._update_is_proved(t, s)}
        arguments["updates"] = [_grouped((target, *terms)) for target, terms in updates.items()]
        # An array that takes in fractions is a float array.
        checked = {t for t, terms in updates.items() if "1.0" in terms and self.operands[t].rank}
        for keyword, groups in self._groups.items():
            floats = self._groups.get("floats", {})
            arguments[keyword] = [
                _grouped(group)
                for group in sorted(groups)
                if keyword != "sums" or not (set(group) <= checked or group in floats)
            ]
        arguments["pointers"] = list(self.pointers)
        return {keyword: entries for keyword, entries in arguments.items() if entries}

    def _names_a_length(self, value: Affine) -> bool:
        """Unlike a name such as `n`, which may only be as long as some array."""
        return all(symbol.startswith("len(") or ".shape[" in symbol for symbol in value.symbols)

    def clauses(self, fresh: set[str]) -> list[str]:
        """The parts of the check. `fresh` holds the arrays that the function itself made."""
        if not feasible(self.known):
            raise Refused
        clauses = [f"{PREFIX}.are_integers({', '.join(self.integers)})"] * bool(self.integers)
        kept = list(self.inequalities)
        for value in reversed(list(kept)):
            if implies([*self.given, *(other for other in kept if other != value)], value):
                kept.remove(value)
        # The arguments read from the pointers, which must be known to have entries before that.
        folded = dict.fromkeys(() if self.pointers else filter(self._names_a_length, kept), False)
        arguments = self._arguments(fresh, folded)
        clauses += (inequality(value) for value in kept if not folded.get(value))
        if arguments:
            listed = (f"{keyword}=[{', '.join(items)}]" for keyword, items in arguments.items())
            clauses.append(f"{PREFIX}.vectorisable({', '.join(listed)})")
        clauses += ("{} == {}".format(*difference.sides()) for difference in self.equalities)
        unsure = [
            name
            for name, operand in self.operands.items()
            if not operand.value.only(ARRAY)
            and any(text in clause for text in operand.risky for clause in clauses)
        ]
        return [f"{PREFIX}.are_arrays({', '.join(unsure)})"] * bool(unsure) + clauses


def _grouped(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"({', '.join(names)})"


def inequality(value: Affine) -> str:
    """`value >= 0` as a person would write it."""
    strict = value.terms.get((), 0) < 0
    larger, smaller = (value + strict).sides()
    if larger.constant:
        return f"{smaller} {'<' if strict else '<='} {larger}"
    return f"{larger} {'>' if strict else '>='} {smaller}"


def may_be_fractional(value: Value) -> bool:
    return value.may_be(FLOAT | COMPLEX)
