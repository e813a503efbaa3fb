"""The report for a terminal. Colour codes are always in it, for the printer to keep or strip."""

import unicodedata
from collections.abc import Iterator

from click import style

from np2torch.report.view import Entry, Report, explanation, printable

_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_EXCERPT_WIDTH = 120


def render_errors(report: Report) -> str:
    errors = [entry for entry in report.entries if entry.finding.severity == "error"]
    return "".join(f"{line}\n" for line in _detailed(errors))


def render_rest(report: Report, verbosity: int = 0) -> str:
    """All but the errors: warnings, then notes, then files, then totals."""
    warnings = [entry for entry in report.entries if entry.finding.severity == "warning"]
    notes = [entry for entry in report.entries if entry.finding.severity == "note"]
    lines = list(_detailed(warnings + notes if verbosity > 0 else warnings))
    if notes and verbosity == 0:
        lines += [*map(_headline, notes), ""]
    lines += _files(report, verbosity > 0)
    lines += [style(line, bold=True) for line in report.totals()]
    return "".join(f"{line}\n" for line in lines)


def coloured_patch(patch: bytes) -> str:
    lines = []
    for line in patch.decode(errors="backslashreplace").split("\n")[:-1]:
        shown = printable(line.removesuffix("\r"))
        is_header = line.startswith(("--- ", "+++ "))
        lines.append(
            style(shown, bold=True) if is_header else style(shown, _DIFF_COLOURS.get(line[0]))
        )
    return "".join(f"{line}\n" for line in lines)


def _headline(entry: Entry) -> str:
    finding = entry.finding
    label = style(f"{finding.severity}[{finding.code}]", _COLOURS[finding.severity], bold=True)
    return f"{style(printable(entry.place), bold=True)}: {label} {printable(finding.message)}"


def _detailed(entries: list[Entry]) -> Iterator[str]:
    explained = set()
    for entry in entries:
        yield _headline(entry)
        if entry.source.strip():
            yield from _excerpt(entry)
        meaning = explanation(entry.finding.code)
        if meaning.why and entry.finding.code not in explained:
            yield f"    Why: {meaning.why}"
        if meaning.advice:
            yield f"    What to do: {meaning.advice}"
        explained.add(entry.finding.code)
        yield ""


def _excerpt(entry: Entry) -> Iterator[str]:
    source, column = entry.source.replace("\t", " "), entry.finding.column - 1
    indent = len(source) - len(source.lstrip())
    start = indent if column - indent < _EXCERPT_WIDTH else column - _EXCERPT_WIDTH // 2
    end = start + _EXCERPT_WIDTH
    lead = "..." if start > indent else ""
    yield f"    {lead}{printable(source[start:end])}{'...' if len(source) > end else ''}"
    before = lead + printable(source[start:column])
    width = sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in before)
    yield "    " + " " * width + style("^", _COLOURS[entry.finding.severity])


def _files(report: Report, verbose: bool) -> Iterator[str]:
    plan = report.plan
    verbs = {name: "Unchanged" for name in plan.functions} if verbose else {}
    verbs |= {name: "Excluded" for name in plan.excluded if verbose}
    for change in plan.changes:
        done, foreseen = (
            ("Wrote", "Would write")
            if change.path in plan.helpers
            else ("Converted", "Would convert")
        )
        verbs[plan.name(change.path)] = done if report.written else foreseen
    for name, verb in sorted(verbs.items()):
        yield f"{verb} {printable(report.shown(name))}"
        for function in plan.functions.get(name, []) if verbose else []:
            compiled = ", compiled" if function.compiled else ""
            yield f"    {printable(function.name)}: {function.status}{compiled}"
