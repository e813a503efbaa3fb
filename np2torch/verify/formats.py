"""The report of a verification, as text, Markdown or JSON."""

import json
import math
from collections.abc import Callable
from typing import Any

from click import style

from np2torch.report.formats import markdown_literal
from np2torch.report.view import counted, printable, shown_path
from np2torch.verify.comparing import Gap
from np2torch.verify.describing import both_results, described_inputs, what_differs
from np2torch.verify.functions import MODULE, Function
from np2torch.verify.outcome import STATUSES, Difference, Outcome, Row
from np2torch.verify.speed import is_slower, seconds_after
from np2torch.verify.verification import output_tail

_COLUMNS = (
    "Function",
    "Place",
    "Calls",
    "Compared",
    "Result",
    "Error",
    "Before",
    "After",
    "Compile",
)
_WORDY_COLUMNS = (0, 1, 4)
_COLOURS = {"different": "red", "same": "green", "inconclusive": "yellow"}
_SHOWN_INPUTS, _SHOWN_GAPS = 12, 5

Quote = Callable[[str], str]  # makes the user's text safe in a format


def as_text(outcome: Outcome) -> str:
    lines = []
    for difference in outcome.differences:
        heading, *details = _difference_lines(outcome, difference, printable)
        lines += [style(heading, "red", bold=True), *(f"  {line}" for line in details), ""]
    if outcome.command_fails:
        tail = map(printable, output_tail(outcome.converted).split("\n"))
        lines += [style(_failure(outcome), "red", bold=True), *(f"  {line}" for line in tail), ""]
    if rows := _rows_that_ran(outcome):
        table = [list(_COLUMNS), *(_cells(outcome, row, printable) for row in rows)]
        widths = [max(map(len, column)) for column in zip(*table)]
        for cells, row in zip(table, [None, *rows]):
            padded = [
                cell.ljust(width) if n in _WORDY_COLUMNS else cell.rjust(width)
                for n, (cell, width) in enumerate(zip(cells, widths))
            ]
            padded[4] = style(padded[4], _COLOURS.get(cells[4]))
            lines.append("  ".join([*padded, row.note if row else ""]).rstrip())
        lines.append("")
    return "\n".join([*lines, *_closing(outcome, printable)]) + "\n"


def as_markdown(outcome: Outcome) -> str:
    lines = ["## np2torch verify", "", *(f"- {x}" for x in _closing(outcome, markdown_literal))]
    for difference in outcome.differences:
        heading, *details = _difference_lines(outcome, difference, markdown_literal)
        items = [
            line.replace("  ", "  - ", 1) if line[0] == " " else f"- {line}" for line in details
        ]
        lines += ["", f"### {heading}", "", *items]
    if outcome.command_fails:
        tail = map(printable, output_tail(outcome.converted).split("\n"))
        lines += ["", f"### {_failure(outcome)}", "", *(f"    {line}" for line in tail)]
    if rows := _rows_that_ran(outcome):
        table = [[*_COLUMNS, "Note"], ["---"] * (len(_COLUMNS) + 1)]
        table += [[*_cells(outcome, row, markdown_literal), row.note] for row in rows]
        lines += ["", *(f"| {' | '.join(cells)} |" for cells in table)]
    return "\n".join(lines) + "\n"


def as_json(outcome: Outcome) -> str:
    def place(function: Function) -> dict[str, Any]:
        path = shown_path(outcome.root / function.path)
        return {"function": function.name, "path": path, "line": function.line}

    functions = [
        place(row.function)
        | {"status": row.status, "calls": row.before["calls"], "compared": row.compared}
        | {"max_error": row.max_error, "note": row.note, "slower": _is_slower(row)}
        | dict(zip(("seconds_before", "seconds_after", "compile_seconds"), _times(row)))
        for row in outcome.rows
    ]
    differences = [
        place(difference.function)
        | {"call": difference.number, "test": difference.test}
        | {"callers": list(map(place, difference.callers))}
        | {"same_inputs": difference.same_inputs, "inputs": described_inputs(difference.inputs)}
        | {"values": list(map(_gap_as_json, difference.gaps))}
        for difference in outcome.differences
    ]
    counts: dict[str, int] = {status: outcome.count(status) for status in STATUSES}
    summary = {
        **counts,
        "runs": outcome.runs,
        "from_saved_originals": outcome.from_saved,
        "seconds_before": outcome.original.seconds,
        "seconds_after": outcome.converted.seconds,
        "converted_exit_code": outcome.converted.exit_code,
        "converted_output": output_tail(outcome.converted) if outcome.converted.exit_code else None,
        "fragile_tests": outcome.fragile_tests,
        "profile": outcome.profile and shown_path(outcome.profile),
    }
    report = {"functions": functions, "differences": differences, "summary": summary}
    return json.dumps(report, indent=2) + "\n"


def _gap_as_json(gap: Gap) -> dict[str, Any]:
    original, converted = both_results(gap)
    return {
        "name": gap.path,
        "problem": what_differs(gap),
        "error": gap.relative if math.isfinite(gap.relative) else None,
        "original": original,
        "converted": converted,
    }


def _rows_that_ran(outcome: Outcome) -> list[Row]:
    rows = [row for row in outcome.rows if row.before["calls"]]
    return sorted(rows, key=lambda row: row.status != "different")


def _place(outcome: Outcome, function: Function) -> str:
    return f"{shown_path(outcome.root / function.path)}:{function.line}"


def _times(row: Row) -> list[float | None]:
    """A module's time would be mostly that of its imports."""
    if row.function.name == MODULE:
        return [None, None, row.after["compile_seconds"] or None]
    before = row.before["seconds"] if row.before["calls"] else None
    return [before, seconds_after(row.before, row.after), row.after["compile_seconds"] or None]


def _is_slower(row: Row) -> bool:
    return row.function.name != MODULE and is_slower(row.before, row.after)


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{1 + (seconds < 0.01)}f} ms"


def _cells(outcome: Outcome, row: Row, quote: Quote) -> list[str]:
    error = "-" if row.max_error is None else f"{row.max_error:.0e}" if row.max_error else "0"
    names = quote(row.function.name), quote(_place(outcome, row.function))
    counts = f"{row.before['calls']:,}", f"{row.compared:,}"
    return [*names, *counts, row.status, error, *map(_duration, _times(row))]


def _failure(outcome: Outcome) -> str:
    return f"The command fails on the converted code, with exit code {outcome.converted.exit_code}."


def _difference_lines(outcome: Outcome, difference: Difference, quote: Quote) -> list[str]:
    function = difference.function
    if not difference.same_inputs:
        what = "got different inputs, and no recorded call before it explains that"
    elif function.name == MODULE:
        what = "left different values in its variables"
    else:
        what = "got the same inputs and gave different outputs"
    callers = [quote(each.name) for each in difference.callers[:5]]
    callers += [quote(difference.test)] if difference.test else []
    lines = [
        f"{quote(_place(outcome, function))}: {quote(function.name)} {what}",
        ", from ".join([f"call {difference.number:,}", *callers]),
    ]
    if inputs := list(described_inputs(difference.inputs).items()):
        lines += ["inputs:", *(f"  {quote(f'{p} = {text}')}" for p, text in inputs[:_SHOWN_INPUTS])]
        lines += [f"  and {len(inputs) - _SHOWN_INPUTS} more"] * (len(inputs) > _SHOWN_INPUTS)
    for gap in difference.gaps[:_SHOWN_GAPS]:
        original, converted = map(quote, both_results(gap))
        is_written = difference.same_inputs and gap.path in difference.inputs
        name = quote(gap.path) + (", after the call" if is_written else "")
        lines += [f"{name}: {what_differs(gap)}"]
        lines += [f"  original:  {original}", f"  converted: {converted}"]
    rest = len(difference.gaps) - _SHOWN_GAPS
    return lines + [f"and {counted(rest, 'more value')}"] * (rest > 0)


def _closing(outcome: Outcome, quote: Quote) -> list[str]:
    lines = []
    if idle := [row.function for row in outcome.rows if not row.before["calls"]]:
        for path in dict.fromkeys(function.path for function in idle):
            names = ", ".join(quote(function.name) for function in idle if function.path == path)
            lines.append(f"Unchecked, never ran: {quote(shown_path(outcome.root / path))}: {names}")
    if slower := [quote(row.function.name) for row in outcome.rows if _is_slower(row)]:
        lines.append(f"Slower in torch: {', '.join(slower)}")
    times = f"{outcome.original.seconds:.1f} s before and {outcome.converted.seconds:.1f} s after"
    lines.append(f"The whole command took {times}, imports and compiling included.")
    if outcome.profile:
        lines.append(f"Saved a profile for convert --profile: {quote(shown_path(outcome.profile))}")
    for test in outcome.fragile_tests:
        lines.append(
            f"{quote(test)} fails after conversion, and on the original too if that rounds "
            "otherwise. The calls in it agree, so loosen its tolerance."
        )
    counts = ", ".join(f"{outcome.count(s)} {s}" for s in STATUSES if outcome.count(s))
    verdicts = {
        0: "No difference found",
        1: "The converted code behaves differently",
        2: "Nothing was checked, since the command ran none of the converted code",
    }
    return [*lines, f"{verdicts[outcome.exit_code]}{counts and ': '}{counts}."]


FORMATS: dict[str, Callable[[Outcome], str]] = {
    "text": as_text,
    "json": as_json,
    "markdown": as_markdown,
}
