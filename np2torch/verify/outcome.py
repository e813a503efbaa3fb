"""What a verification found, as every format of report sees it."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from np2torch.verify.comparing import Gap
from np2torch.verify.functions import Function
from np2torch.verify.recorder.snapshots import Snapshot
from np2torch.verify.running import Run

Status = Literal["different", "same", "inconclusive", "unchecked"]
STATUSES: tuple[Status, ...] = ("different", "same", "inconclusive", "unchecked")


@dataclass(frozen=True)
class Row:
    function: Function
    status: Status
    compared: int
    max_error: float | None
    note: str
    before: Counter[str]  # the totals of `Run`
    after: Counter[str]
    array_parameters: frozenset[str]


@dataclass(frozen=True)
class Difference:
    function: Function
    number: int  # which of its calls
    test: str | None
    callers: list[Function]  # innermost first
    inputs: Snapshot
    gaps: list[Gap]
    same_inputs: bool = True  # False: the gaps are in the inputs


@dataclass
class Outcome:
    root: Path
    from_saved: bool
    original: Run
    converted: Run
    runs: int
    digests: dict[str, tuple[str, str]]  # of each module's original and converted code
    rows: list[Row] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
    # They fail on the converted code, and on the original too if it rounds otherwise.
    fragile_tests: list[str] = field(default_factory=list)
    profile: Path | None = None

    def count(self, status: Status) -> int:
        return sum(row.status == status for row in self.rows)

    @property
    def command_fails(self) -> bool:
        """On the converted code, for a reason other than rounding."""
        return bool(self.converted.exit_code) and not self.fragile_tests

    @property
    def exit_code(self) -> int:
        if self.differences or self.command_fails:
            return 1
        return 0 if self.count("same") or self.count("inconclusive") else 2
