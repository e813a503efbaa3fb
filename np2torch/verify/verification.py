"""The order of the runs, and the table that comes of them."""

import math
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from np2torch.project.errors import ProjectError
from np2torch.syntax.limits import with_deep_stack
from np2torch.verify.comparing import Pair, Tolerance
from np2torch.verify.functions import MODULE, Function
from np2torch.verify.instrumenting import Instrumenter
from np2torch.verify.judging import Judge, Judgement, Verdict
from np2torch.verify.outcome import Difference, Outcome, Row, Status
from np2torch.verify.recorder.frames import key_of_test
from np2torch.verify.recorder.verdicts import ASSERTED
from np2torch.verify.running import Run, Runner, Sample
from np2torch.verify.versions import Versions

_OUTPUT_LINES = 30
_REASONS: dict[Verdict, str] = {
    "affected": "through a function that it calls",
    "sensitive": "rounding alone moves its results",
    "varies": "its results vary from run to run",
    "random": "it draws from torch's generator",
    "drifted": "its inputs had already diverged",
}


def run_verification(
    versions: Versions,
    command: Sequence[str],
    tolerance: Tolerance,
    device: str | None,
    announce: Callable[[str], None],
    echo: Callable[[bytes], None] | None,
) -> Outcome:
    instrumenter = with_deep_stack(Instrumenter, versions)
    with tempfile.TemporaryDirectory(prefix="np2torch-", ignore_cleanup_errors=True) as folder:
        temporary = Path(folder).resolve()
        runner = Runner(command, versions.root, temporary, instrumenter, device, announce, echo)
        original = runner.run("original", "the original code")
        if original.exit_code:
            raise ProjectError(
                f"The command fails on the original code, with exit code {original.exit_code}, "
                f"so there is nothing to compare with.\n\n{output_tail(original)}".rstrip()
            )
        converted = runner.run("converted", "the converted code", follows=original)
        if converted.exit_code and "No module named 'torch'" in converted.output:
            raise ProjectError("The converted code needs torch. Install it where the command runs.")
        judge = Judge(runner, tolerance)
        judgement = judge.judge(original, _with_inlined_calls(original, converted, runner))
        _look_inside(judgement, runner, judge)
        fragile_tests = _explain_failures(original, converted, judgement, runner, judge)
    digests = with_deep_stack(instrumenter.digests)
    outcome = Outcome(
        versions.root, versions.from_saved, original, converted, runner.count, digests
    )
    outcome.rows = _rows(instrumenter.functions, judgement, original, converted)
    outcome.differences = _differences(instrumenter.functions, judgement)
    outcome.fragile_tests = fragile_tests
    return outcome


def output_tail(run: Run) -> str:
    return "\n".join(run.output.splitlines()[-_OUTPUT_LINES:])


def _with_inlined_calls(original: Run, converted: Run, runner: Runner) -> Run:
    """A call from compiled code cannot be seen, so such functions are recorded without it."""
    inlined = {
        number
        for number, totals in original.totals.items()
        if converted.totals[number]["calls"] < totals["calls"]
    }
    has_compiled = any(totals["compile_seconds"] for totals in converted.totals.values())
    if converted.exit_code or not (inlined and has_compiled):
        return converted
    purpose = "the converted code without compiling, to see the calls inside compiled functions"
    eager = runner.run("converted", purpose, follows=original, compiles=False)
    samples = [sample for sample in converted.samples if sample.function not in inlined]
    samples += [sample for sample in eager.samples if sample.function in inlined]
    return replace(converted, samples=samples)


def _look_inside(judgement: Judgement, runner: Runner, judge: Judge) -> None:
    """The fault may be in a call inside a culprit, which was not sampled."""
    seen = Counter(key for pair in judgement.verdicts for _, key in pair.original.callers)
    first = _first_of_each(judgement)
    focus = {p.original.key for p in first if seen[p.original.key] < p.original.calls_inside}
    if not focus:
        return
    original = runner.run("original", "the original, inside the calls that differ", focus=focus)
    purpose = "the converted code, inside the calls that differ, without compiling"
    closer = judge.judge(
        original, runner.run("converted", purpose, follows=original, compiles=False)
    )
    inner = {pair: gaps for pair, gaps in closer.faults.items() if pair.original.key not in focus}
    holders = {number for pair in inner for number, _ in pair.original.callers}
    for pair in [pair for pair in judgement.faults if pair.original.function in holders]:
        del judgement.faults[pair]
        judgement.verdicts[pair] = "affected"
    judgement.faults = inner | judgement.faults
    judgement.verdicts |= dict.fromkeys(inner, "culprit")


def _explain_failures(
    original: Run, converted: Run, judgement: Judgement, runner: Runner, judge: Judge
) -> list[str]:
    """Looks for a fault in each call of the failed tests. Gives those that rounding fails."""
    failed = [test for test, end in converted.tests.items() if end != original.tests.get(test)]
    if judgement.faults or judgement.stray or not (converted.exit_code and failed):
        return []
    focus = map(key_of_test, failed)
    before = runner.run(
        "original", "the original, with every call of the failed tests", focus=focus
    )
    after = runner.run("converted", "the converted code, with the same calls", follows=before)
    closer = judge.judge(before, after)
    judgement.faults |= closer.faults
    judgement.verdicts |= {pair: closer.verdicts[pair] for pair in closer.faults}
    compared = {
        pair.original.test for pair, verdict in closer.verdicts.items() if verdict == "same"
    }
    agree = compared.issuperset(failed) and not (closer.faults or closer.stray)
    ran_alike = converted.exit_code == 1 and converted.tests.keys() == original.tests.keys()
    only_assertions = all(converted.tests[test] == ASSERTED for test in failed)
    if agree and ran_alike and only_assertions and judge.rounding_fails(original, failed):
        return [test.rpartition(" (")[0] for test in failed]
    return []


def _first_of_each(judgement: Judgement) -> list[Pair]:
    first: dict[int, Pair] = {}
    for pair in judgement.faults:
        first.setdefault(pair.original.function, pair)
    return list(first.values())


def _differences(functions: list[Function], judgement: Judgement) -> list[Difference]:
    found = [(pair, judgement.faults[pair]) for pair in _first_of_each(judgement)]
    if stray := judgement.stray:
        found.append((stray, [gap for gap in stray.input_gaps if not gap.tolerated]))
    return [
        Difference(
            functions[pair.original.function],
            pair.original.number,
            pair.original.test,
            [functions[number] for number, _ in pair.original.callers],
            pair.original.inputs,
            gaps,
            same_inputs=pair is not stray,
        )
        for pair, gaps in found
    ]


def _rows(functions: list[Function], judgement: Judgement, before: Run, after: Run) -> list[Row]:
    verdicts: dict[int, dict[Pair, Verdict]] = defaultdict(dict)
    for pair, verdict in judgement.verdicts.items():
        verdicts[pair.original.function][pair] = verdict
    samples = defaultdict(list)
    for sample in before.samples:
        samples[sample.function].append(sample)
    rows = []
    for number, function in enumerate(functions):
        totals = before.totals[number], after.totals[number]
        status, note = _status(Counter(verdicts[number].values()), *totals)
        if judgement.stray in verdicts[number]:
            status, note = "different", _REASONS["drifted"]
        if function.name == MODULE and status != "different" and not _has_arrays(samples[number]):
            continue
        judged = [p for p, v in verdicts[number].items() if v in ("same", "culprit", "affected")]
        errors = [
            max(
                [gap.relative for gap in pair.output_gaps if math.isfinite(gap.relative)], default=0
            )
            for pair in judged
            if not pair.faults or any(math.isfinite(gap.relative) for gap in pair.faults)
        ]
        error = None if status == "different" and not any(errors) else max(errors, default=None)
        arrays = _array_parameters(samples[number])
        rows.append(Row(function, status, len(judged), error, note, *totals, arrays))
    return rows


def _status(verdicts: Counter[Verdict], before: Counter, after: Counter) -> tuple[Status, str]:
    if verdicts["culprit"]:
        return "different", ""
    reason = next((text for verdict, text in _REASONS.items() if verdicts[verdict]), "")
    if verdicts["affected"]:
        return "different", reason
    if verdicts["drifted"] and before["calls"] != after["calls"]:
        reason = "the two sides call it differently"
    if verdicts["same"]:
        return "same", reason and f"in {verdicts.total() - verdicts['same']} more, {reason}"
    if verdicts:
        return "inconclusive", reason
    if not before["calls"]:
        return "unchecked", ""
    if not after["calls"]:
        return "unchecked", "the converted code does without calling it"
    return "unchecked", "the two sides have no recorded call in common"


def _has_arrays(samples: list[Sample]) -> bool:
    leaves = (leaf for sample in samples for leaf in sample.outputs.values())
    return any("values" in leaf and not {"python", "items"} & leaf.keys() for leaf in leaves)


def _array_parameters(samples: list[Sample]) -> frozenset[str]:
    """Those that were ndarrays in every recorded call that gave them."""
    is_array: dict[str, bool] = {}
    for sample in samples:
        for name, leaf in sample.inputs.items():
            if name.isidentifier():
                is_array[name] = is_array.get(name, True) and bool(leaf.get("shape"))
                is_array[name] &= "items" not in leaf
    return frozenset(name for name, always in is_array.items() if always)
