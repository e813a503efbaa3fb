"""What a conversion has to say about a place in the code."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True, order=True)
class Finding:
    path: str
    line: int  # from 1, in the text as it was read
    column: int  # from 1, in characters
    code: str
    severity: Severity
    message: str


@dataclass(frozen=True)
class Explanation:
    """What a finding code means, and what to do about it."""

    why: str
    advice: str
