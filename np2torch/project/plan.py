"""What a conversion would write, and what it has to say."""

from dataclasses import dataclass, field
from pathlib import Path

from np2torch.model import FunctionOutcome
from np2torch.project.settings import Settings
from np2torch.report.findings import Finding


@dataclass(frozen=True)
class Change:
    path: Path
    before: bytes | None  # None: the file does not exist yet
    after: bytes | None  # None: the file is removed


@dataclass
class Plan:
    """Paths in strings are relative to `root`, with forward slashes."""

    root: Path
    settings: Settings
    changes: list[Change] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    source_lines: dict[Finding, str] = field(default_factory=dict)
    # For each file that was selected and did not fail.
    functions: dict[str, list[FunctionOutcome]] = field(default_factory=dict)
    failed: list[str] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)
    # The names that each `_np2torch.py` has to offer to the selected files.
    helpers: dict[Path, set[str]] = field(default_factory=dict)
    # Every file under the paths that were given, Python or not.
    given: list[Path] = field(default_factory=list)
    needs_torch_dependency: bool = False

    def name(self, file: Path) -> str:
        return file.relative_to(self.root).as_posix()

    def count(self, severity: str) -> int:
        return sum(finding.severity == severity for finding in self.findings)

    def diff(self) -> bytes:
        """A patch, with paths relative to `root`, that `git apply` turns into the changes."""
        from np2torch.report.diff import patch

        return patch(self.changes, self.root)
