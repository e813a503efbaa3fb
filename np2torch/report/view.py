"""A plan as every format of report sees it."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from np2torch.project.plan import Plan
from np2torch.report.findings import Explanation, Finding

SEVERITIES = ("error", "warning", "note")
TORCH_REMINDER = "The converted code needs torch: add `torch>=2.11` to the project's dependencies."
# Control characters, direction overrides, and the bytes of names that are not valid text.
_UNPRINTABLE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text on one line, with nothing in it that a terminal would act on."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def shown_path(file: Path) -> str:
    here = Path.cwd()
    return (file.relative_to(here) if file.is_relative_to(here) else file).as_posix()


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def explanation(code: str) -> Explanation:
    from np2torch.report.codes import CODES

    return CODES.get(code, Explanation("", ""))


@dataclass(frozen=True)
class Entry:
    finding: Finding  # with its path as it is shown
    source: str

    @property
    def place(self) -> str:
        return f"{self.finding.path}:{self.finding.line}:{self.finding.column}"


class Report:
    def __init__(self, plan: Plan, written: bool) -> None:
        self.plan = plan
        self.written = written
        ordered = sorted(plan.findings, key=lambda f: (SEVERITIES.index(f.severity), f))
        self.entries = [
            Entry(replace(f, path=self.shown(f.path)), plan.source_lines.get(f, ""))
            for f in ordered
        ]

    def shown(self, path: str | Path) -> str:
        return shown_path(self.plan.root / path)

    def patch(self) -> bytes:
        """With paths from the current folder if it holds every change, else from the root."""
        from np2torch.report.diff import patch

        changes, here = self.plan.changes, Path.cwd()
        all_here = all(change.path.is_relative_to(here) for change in changes)
        return patch(changes, here if all_here else self.plan.root)

    def summary(self) -> dict[str, int | bool]:
        plan = self.plan
        functions = [function for outcomes in plan.functions.values() for function in outcomes]
        statuses = Counter(function.status for function in functions)
        changed = {plan.name(change.path) for change in plan.changes}
        return {
            "files_changed": len(changed),
            "files_unchanged": len(plan.functions.keys() - changed),
            "files_failed": len(plan.failed),
            "functions_converted": statuses["converted"],
            "functions_bridged": statuses["bridged"],
            "functions_left": statuses["left"],
            "functions_compiled": sum(function.compiled for function in functions),
            **{f"{severity}s": plan.count(severity) for severity in SEVERITIES},
            "written": self.written,
            "needs_torch_dependency": plan.needs_torch_dependency,
        }

    def totals(self) -> list[str]:
        total = self.summary()
        verb = "changed" if self.written else "would change"
        changed = counted(total["files_changed"], "file")
        files = f"{changed} {verb}, {total['files_unchanged']} unchanged"
        failed = f", {total['files_failed']} failed" if total["files_failed"] else ""
        findings = [counted(total[f"{name}s"], name) for name in SEVERITIES if total[f"{name}s"]]
        lines = [f"{files}{failed}." + (f" {', '.join(findings)}." if findings else "")]
        if any(self.plan.functions.values()):
            lines.append(
                f"Functions: {total['functions_converted']} converted, "
                f"{total['functions_bridged']} bridged to NumPy, "
                f"{total['functions_left']} left alone; {total['functions_compiled']} compiled."
            )
        return [*lines, TORCH_REMINDER] if self.plan.needs_torch_dependency else lines
