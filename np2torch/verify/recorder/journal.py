"""Which calls are sampled, within a budget of time and disk, and the files they go to."""

import json
import os
import time
from builtins import open  # noqa: UP029 (the real one, while a test has mocked it)
from typing import Any

SAMPLES_FILE = "samples.jsonl"  # shared by all processes of a run
MAX_BYTES = 32_000_000

_DENSE_CALLS = 64
_DENSE_BYTES = 200_000
_MAX_KINDS = 256
_TIME_SHARE = 0.6  # of the program's own time
_FREE_SECONDS = 0.1
_FEW_SAMPLES = 12


class Schedule:
    """For one function: its first calls, each new kind of call, and then ever fewer."""

    def __init__(self) -> None:
        self.samples = self.bytes = 0
        self._next = 0
        self._kinds: set[int] = set()

    def claim(self, number: int, kind: int) -> float:
        """How much of the budget may be gone, for this call still to be sampled."""
        if kind not in self._kinds and len(self._kinds) < _MAX_KINDS:
            return 0.9
        if number < self._next:
            return 0.0
        return 0.8 if self.samples < _FEW_SAMPLES else 0.5

    def took(self, number: int, kind: int) -> None:
        self.samples += 1
        if len(self._kinds) < _MAX_KINDS:
            self._kinds.add(kind)
        self._next = number + 1 + int(number * (1 + self.bytes / _DENSE_BYTES) ** 2) // _DENSE_CALLS


class Journal:
    def __init__(self, folder: str, leads: bool) -> None:
        """The run that `leads` chooses the calls. The others need room for all of those."""
        self._folder = folder
        self._limit = MAX_BYTES if leads else 2 * MAX_BYTES
        self.restart()

    def restart(self) -> None:
        self._name = f"totals-{os.getpid()}-{time.time_ns()}"
        self._started = time.perf_counter()
        self._size = 0
        self.spent = 0.0  # seconds, on samples

    def has_room(self, share: float = 1.0) -> bool:
        return self._size < self._limit * share

    def has_time(self, share: float) -> bool:
        own = time.perf_counter() - self._started - self.spent
        return self.spent < share * (_FREE_SECONDS + _TIME_SHARE * own)

    def add(self, record: dict[str, Any]) -> int:
        line = json.dumps(record, separators=(",", ":")).encode() + b"\n"
        try:
            # Opened each time, since a program may close descriptors that it does not know.
            with open(os.path.join(self._folder, SAMPLES_FILE), "ab", buffering=0) as file:
                self._size = file.tell()
                if self.has_room() or "error" in record:
                    self._size += file.write(line)
        except OSError:  # this process has outlived its run
            self._size = self._limit
        return len(line)

    def save_totals(self, totals: dict[int, dict[str, float]]) -> None:
        path = os.path.join(self._folder, self._name)
        try:
            with open(path, "w", encoding="utf-8") as file:
                json.dump(totals, file)
            os.replace(path, path + ".json")
        except OSError:
            self._size = self._limit
