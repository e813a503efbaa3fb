"""Tells faults from rounding, chaos and chance.

A call that got the same inputs and gave other outputs is a suspect. The innermost suspects are
probed: the original runs again, disturbed by as much as a correct port may disturb it. If its own
outputs then move about as far, the call proves nothing.
"""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from np2torch.verify.comparing import RAISED, Gap, Pair, Tolerance, paired
from np2torch.verify.recorder.verdicts import ASSERTED
from np2torch.verify.running import Run, Runner

Verdict = Literal["same", "culprit", "affected", "drifted", "sensitive", "varies", "random"]

_MARGIN = 100  # how much further than a probe a correct port may move a result
_AMPLIFIED = 16  # units of rounding, beyond which a probe has done more than add its own
_LOST = 0.01  # relative to the result
_BEYOND_RESIDUE = 1e6  # units of rounding of the inputs
_RESIDUE = 1e-12  # relative to the inputs: what is left where exact arithmetic gives zero


@dataclass(frozen=True)
class _Probe:
    purpose: str
    sign: int  # 0: no jitter
    exact_too: bool = False
    seed: int = 0


_PROBES = (
    _Probe("the original with other rounding, to see how far rounding moves its results", 1),
    _Probe("the original again, to see what varies from run to run", 0),
    _Probe("the original with the opposite rounding", -1),
    _Probe("the original with its exact numbers rounded too", 1, exact_too=True),
)
# Where rounding decides a branch, two probes take the same one as the original by chance.
_FURTHER_PROBES = tuple(
    _Probe(
        "the original with yet other rounding, where rounding has decided other calls",
        sign,
        seed=seed,
    )
    for seed in (1, 2, 3)
    for sign in (1, -1)
)


@dataclass
class Judgement:
    verdicts: dict[Pair, Verdict] = field(default_factory=dict)
    # What no probe explained, for each culprit.
    faults: dict[Pair, list[Gap]] = field(default_factory=dict)
    # A call whose inputs differ, where no recorded call and no probe says why.
    stray: Pair | None = None


class Judge:
    def __init__(self, runner: Runner, tolerance: Tolerance) -> None:
        self._runner, self._tolerance = runner, tolerance

    def judge(self, original: Run, converted: Run) -> Judgement:
        pairs = paired(original.samples, converted.samples, self._tolerance)
        found = Judgement({pair: _first_verdict(pair) for pair in pairs})
        suspects = [pair for pair in pairs if found.verdicts[pair] == "culprit"]
        narrowed = _innermost([pair for pair in suspects if _lost_precision(pair)])
        found.faults = {pair: pair.faults for pair in narrowed}
        self._probe(original, [p for p in _innermost(suspects) if p not in found.faults], found)
        affected = _caller_keys(list(found.faults))
        for pair in suspects:
            if found.verdicts[pair] == "culprit" and pair.original.key in affected:
                found.verdicts[pair] = "affected"
            elif found.verdicts[pair] == "culprit" and pair not in found.faults:
                found.verdicts[pair] = "sensitive"  # through a call inside it
        found.faults = {p: found.faults[p] for p in pairs if found.verdicts[p] == "culprit"}
        if all(verdict in ("same", "drifted") for verdict in found.verdicts.values()):
            found.stray = self._stray(original, converted, found)
        return found

    def _probe(self, original: Run, suspects: list[Pair], found: Judgement) -> None:
        remaining = {pair: pair.faults for pair in suspects}
        # Cleared calls stay disturbed, as the calls after them were in the converted run.
        calls = {pair.original.key: _drifts(pair) for pair in suspects}
        pure = [pair.original.key for pair in suspects if _only_returns(pair)]
        for probe in (*_PROBES, *_FURTHER_PROBES):
            asked = [p for p in remaining if not probe.exact_too or _is_residue(p, remaining[p])]
            if probe.seed:
                cleared = (p for p in suspects if found.verdicts[p] == "sensitive")
                touchy = {pair.original.function for pair in cleared}
                asked = [pair for pair in asked if pair.original.function in touchy]
            if not asked:
                continue
            controls = self._controls(original, probe, calls, pure if probe.seed else [])
            for pair in asked:
                control = controls.get(id(pair.original))
                if control is None:
                    remaining[pair] = remaining[pair] if probe.sign else []
                else:
                    remaining[pair] = _unexplained(remaining[pair], control, probe)
                if not remaining[pair]:
                    del remaining[pair]
                    varies = not probe.sign and not pair.input_gaps
                    found.verdicts[pair] = "varies" if varies else "sensitive"
        found.faults |= remaining

    def _stray(self, original: Run, converted: Run, found: Judgement) -> Pair | None:
        """Looks for drift that did not start in any recorded call."""
        for pair, verdict in found.verdicts.items():
            function = pair.original.function
            gaps = [gap for gap in pair.input_gaps if not gap.tolerated]
            in_step = original.totals[function]["calls"] == converted.totals[function]["calls"]
            if verdict == "drifted" and in_step and all("values" in g.original for g in gaps):
                for probe in _PROBES[:3]:
                    control = self._controls(original, probe, None, []).get(id(pair.original))
                    if control is None or any(
                        _explains(control.input_gaps, g, probe) for g in gaps
                    ):
                        return None
                return pair
        return None

    def _controls(
        self, original: Run, probe: _Probe, calls: Any, pure: list[int]
    ) -> dict[int, Pair]:
        """The probed run's calls, by the id of the original's. `calls` None: probes everywhere."""
        run = self._run(original, probe, calls=calls or {}, everywhere=calls is None, isolated=pure)
        pairs = paired(original.samples, run.samples, self._tolerance)
        return {id(pair.original): pair for pair in pairs}

    def _run(self, original: Run, probe: _Probe, **where: Any) -> Run:
        settings = asdict(probe) | where
        return self._runner.run("probed", probe.purpose, follows=original, probe=settings)

    def rounding_fails(self, original: Run, tests: list[str]) -> bool:
        """Whether rounding alone makes the original fail an assertion in each of the tests."""
        left = set(tests)
        for probe in (_PROBES[0], _PROBES[2]):
            if left:
                endings = self._run(original, probe, tests=tests).tests
                left = {test for test in left if endings.get(test) != ASSERTED}
        return not left


def _first_verdict(pair: Pair) -> Verdict:
    """Every suspect starts as a culprit."""
    if not pair.faults:
        return "same"
    if _lost_precision(pair):
        return "culprit"
    if pair.draws_with_torch and all(gap.kind not in ("shape", "dtype") for gap in pair.faults):
        return "random"
    return "culprit" if pair.same_inputs else "drifted"


def _lost_precision(pair: Pair) -> bool:
    """No drift in the values of the inputs turns float64 into float32."""
    alike = all(gap.kind in ("value", "discrete") for gap in pair.input_gaps)
    return alike and any(gap.kind == "precision" for gap in pair.faults)


def _only_returns(pair: Pair) -> bool:
    """Whether the call changed none of its inputs and drew no random number."""
    call = pair.original
    keeps_streams = all(before == after for before, after in call.streams)
    return keeps_streams and all(path.startswith("return") for path in call.outputs)


def _caller_keys(pairs: list[Pair]) -> set[int]:
    return {key for pair in pairs for _, key in pair.original.callers}


def _innermost(pairs: list[Pair]) -> list[Pair]:
    outer = _caller_keys(pairs)
    return [pair for pair in pairs if pair.original.key not in outer]


def _drifts(pair: Pair) -> dict[str, Any]:
    return {gap.path: (gap.original, gap.other, gap.absolute) for gap in pair.input_gaps}


def _input_scale(pair: Pair) -> float:
    return max([1.0, *(leaf.get("scale", 0) for leaf in pair.original.inputs.values())])


def _is_residue(pair: Pair, gaps: list[Gap]) -> bool:
    limit = _RESIDUE * _input_scale(pair)
    return all(gap.kind == "value" and gap.absolute <= limit for gap in gaps)


def _unexplained(gaps: list[Gap], control: Pair, probe: _Probe) -> list[Gap]:
    # Where rounding decides the leading digits, as in inverting a singular matrix, any value may
    # come out. Not so for a residue: it has no good digits either, but must stay small.
    lost = {
        each.path
        for each in control.output_gaps
        if each.kind == "value"
        and each.relative > _LOST
        and each.absolute > _BEYOND_RESIDUE * each.unit * _input_scale(control)
    }
    if probe.sign and any(gap.path in lost for gap in gaps):
        # The two sides have then parted inside the call, and may have taken different branches.
        return [gap for gap in gaps if gap.kind in ("dtype", "precision")]
    return [gap for gap in gaps if not _explains(control.output_gaps, gap, probe)]


def _explains(moved: list[Gap], gap: Gap, probe: _Probe) -> bool:
    """Whether the way in which a probe moved the original's results accounts for the gap."""
    same_leaf = next((each for each in moved if each.path == gap.path), None)
    if gap.kind != "value":
        strayed = {each.path for each in moved if not each.tolerated}
        # A count or a shape can come out equal by chance, in a call that has gone another way.
        by_chance = bool(probe.sign and strayed) and RAISED not in {gap.path, *strayed}
        return gap.path in strayed or by_chance
    if same_leaf is None:
        return False
    if same_leaf.kind != "value" or not (probe.sign or same_leaf.tolerated):
        return True
    return (
        same_leaf.relative > _AMPLIFIED * same_leaf.unit
        and gap.absolute <= _MARGIN * same_leaf.absolute
    )
