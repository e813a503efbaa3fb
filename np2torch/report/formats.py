"""Reports for files and for other programs."""

import json
import os
import re
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from np2torch import __version__
from np2torch.report.view import Entry, Report, explanation, printable

# GitHub drops a job summary of over 1 MiB.
_MARKDOWN_FINDINGS = 500
_MARKDOWN_DIFF_BYTES = 500_000
_MARKDOWN_CELL_CHARACTERS = 300


def as_text(report: Report) -> str:
    from click import unstyle

    from np2torch.report.text import render_errors, render_rest

    return unstyle(render_errors(report) + render_rest(report))


def as_json(report: Report) -> str:
    findings = [asdict(entry.finding) for entry in report.entries]
    return json.dumps({"findings": findings, "summary": report.summary()}, indent=2) + "\n"


def as_github(report: Report) -> str:
    lines = []
    for entry in report.entries:
        finding = entry.finding
        level = "notice" if finding.severity == "note" else finding.severity
        place = {"file": finding.path, "line": finding.line, "col": finding.column}
        lines.append(_annotation(level, _full_message(entry), finding.code, place))
    if not report.written:
        for change in report.plan.changes:
            message = "`np2torch convert` would change this file."
            lines.append(
                _annotation("notice", message, "convert", {"file": report.shown(change.path)})
            )
    return "".join(f"{line}\n" for line in [*lines, *report.totals()])


def _annotation(level: str, message: str, title: str, place: dict) -> str:
    properties = ",".join(
        f"{name}={_percent_encoded(str(value), ':,')}"
        for name, value in {**place, "title": f"np2torch ({title})"}.items()
    )
    return f"::{level} {properties}::{_percent_encoded(message)}"


def _percent_encoded(text: str, also: str = "") -> str:
    return printable(re.sub(f"[%\r\n{also}]", lambda match: f"%{ord(match[0]):02X}", text))


def _full_message(entry: Entry) -> str:
    return f"{entry.finding.message}\n{explanation(entry.finding.code).advice}".strip()


def as_sarif(report: Report) -> str:
    codes = sorted({entry.finding.code for entry in report.entries})
    rules = [
        {
            "id": code,
            "shortDescription": {"text": code.replace("-", " ").capitalize()},
            "fullDescription": {"text": explanation(code).why},
            "help": {"text": explanation(code).advice},
        }
        for code in codes
    ]
    run = {
        "tool": {"driver": {"name": "np2torch", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(entry, codes) for entry in report.entries],
        "properties": report.summary(),
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _sarif_result(entry: Entry, codes: list[str]) -> dict:
    from urllib.parse import quote

    finding = entry.finding
    path = Path(finding.path)
    location = {
        "artifactLocation": {
            "uri": path.as_uri() if path.is_absolute() else quote(os.fsencode(finding.path))
        },
        "region": {"startLine": finding.line, "startColumn": finding.column},
    }
    return {
        "ruleId": finding.code,
        "ruleIndex": codes.index(finding.code),
        "level": finding.severity,
        # In SARIF, `[text](target)` is a link.
        "message": {"text": finding.message.replace("](", "] (")},
        "locations": [{"physicalLocation": location}],
    }


def as_markdown(report: Report) -> str:
    lines = ["## np2torch", "", *(f"- {line}" for line in report.totals())]
    if report.entries:
        lines += ["", "| Place | Finding | Message | Source |", "|---|---|---|---|"]
        for entry in report.entries[:_MARKDOWN_FINDINGS]:
            kind = f"{entry.finding.severity} `{entry.finding.code}`"
            place, message, source = map(
                markdown_literal, (entry.place, entry.finding.message, entry.source.strip())
            )
            lines.append(f"| {place} | {kind} | {message} | {source} |")
        if (rest := len(report.entries) - _MARKDOWN_FINDINGS) > 0:
            lines += ["", f"{rest} more findings are left out; `--format json` has them all."]
        lines.append("")
        for code in sorted({entry.finding.code for entry in report.entries}):
            lines.append(f"- `{code}`: {explanation(code).why} {explanation(code).advice}")
    if patch := report.patch():
        shown = patch[:_MARKDOWN_DIFF_BYTES].decode(errors="replace").splitlines()
        text = "\n".join(map(printable, shown))
        fence = "`" * max(3, _longest_backticks(text) + 1)
        lines += ["", "### Diff", "", f"{fence}diff", text, fence]
        if len(patch) > _MARKDOWN_DIFF_BYTES:
            lines += ["", "The diff is cut short; `--diff` prints all of it."]
    return "\n".join(lines) + "\n"


def markdown_literal(text: str) -> str:
    """The user's text as a code span for a table's cell, where nothing is markup or a link."""
    if len(text) > _MARKDOWN_CELL_CHARACTERS:
        text = text[:_MARKDOWN_CELL_CHARACTERS] + "..."
    ticks = "`" * (_longest_backticks(text) + 1)
    escaped = printable(text).replace("|", "\\|")  # a bare pipe ends the cell, even in a code span
    return f"{ticks} {escaped} {ticks}" if text else ""


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


FORMATS: dict[str, Callable[[Report], str]] = {
    "text": as_text,
    "json": as_json,
    "github": as_github,
    "sarif": as_sarif,
    "markdown": as_markdown,
}
