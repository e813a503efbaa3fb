"""The watched calls that are running, and the keys that name the same call in different runs."""

import os
import threading
import zlib
from typing import Any

from .snapshots import Snapshot
from .watching import Watch

_MAX_CALLERS = 40


def key_of_test(test: str | None) -> int:
    return zlib.crc32(os.fsencode(test or ""))


class Frame:
    """One call. Its key comes from its caller's, so a stray call shifts only its own siblings."""

    inputs: Snapshot | None = None  # None: it is not sampled
    streams: list[int]
    yielded: Snapshot
    yields = 0
    number = 0
    weight = 1  # how many calls it stands for
    calls_inside = 0
    seconds = seconds_inside = 0.0
    started = excluded_at_start = 0.0
    focused = probed = False
    # If the program is to go on as if it had not been probed: its arrays, each with a copy.
    undisturbed: list[tuple[Any, Any]] | None = None
    function: Any = None
    args: Any = ()
    kwargs: Any = None

    def __init__(self, watch: Watch | None, key: int, parent: "Frame | None") -> None:
        self.watch, self.key, self.parent = watch, key, parent
        self._counts: dict[int, int] = {}

    def next_key(self, kind: int) -> int:
        self._counts[kind] = count = self._counts.get(kind, 0) + 1
        return hash((self.key, kind, count))

    def callers(self) -> list[list[int]]:
        """The function and key of each enclosing call, innermost first."""
        found: list[list[int]] = []
        frame = self.parent
        while frame is not None and frame.watch is not None and len(found) < _MAX_CALLERS:
            found.append([frame.watch.number, frame.key])
            frame = frame.parent
        return found


class Stack(threading.local):
    def __init__(self) -> None:
        self.frame: Frame | None = None
        self.root = Frame(None, 0, None)
        self.test: str | None = None
        self.excluded = 0.0  # seconds spent so far on recording and compiling
        self.repeating = False  # a probed call, which is neither probed nor recorded this time
        self.compilations = 0
        self.compiling_since = 0.0
