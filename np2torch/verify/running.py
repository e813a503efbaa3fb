"""Runs the command on one side, and reads what the recorder left."""

import contextlib
import json
import os
import shutil
import subprocess
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import IO, Any

from np2torch.project.errors import ProjectError
from np2torch.verify.instrumenting import LOADER_FILE, RECORDER_PACKAGE, Instrumenter, Side
from np2torch.verify.recorder.journal import SAMPLES_FILE
from np2torch.verify.recorder.snapshots import Snapshot
from np2torch.verify.recorder.startup import PLAN_FILE
from np2torch.verify.recorder.verdicts import TESTS_FILE
from np2torch.verify.scratch import Scratch, remove_tree

_OUTPUT_BYTES = 20_000
_SITECUSTOMIZE = f"""\
import sys

if sys.version_info >= (3, 11):  # the command may start other Pythons too
    from {RECORDER_PACKAGE} import startup

    try:
        startup.run_hidden_sitecustomize()
    finally:
        startup.start()
"""
_LOADER = f"""\
import os, sys

if "{RECORDER_PACKAGE}" not in sys.modules:
    sys.path.append(os.path.dirname(__file__))
from {RECORDER_PACKAGE} import startup

recorder = startup.start()
"""


@dataclass(frozen=True, eq=False)
class Sample:
    """One recorded call."""

    function: int
    key: int
    number: int  # among the calls of the function in its process, from 1
    callers: list[list[int]]  # the function and key of each, innermost first
    test: str | None
    calls_inside: int
    inputs: Snapshot
    outputs: Snapshot  # what it returned or yielded, and the inputs that it changed
    streams: list[list[int]]  # the state of each global generator, before and after
    raised: str | None


@dataclass
class Run:
    exit_code: int
    seconds: float
    output: str  # its end
    samples: list[Sample] = field(default_factory=list)  # in the order in which the calls ended
    # By function: calls, seconds, own_seconds and compile_seconds.
    totals: dict[int, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    tests: dict[str, str] = field(default_factory=dict)  # how each of pytest's ended


class Runner:
    def __init__(
        self,
        command: Sequence[str],
        root: Path,
        temporary: Path,
        instrumenter: Instrumenter,
        device: str | None,
        announce: Callable[[str], None],
        echo: Callable[[bytes], None] | None,
    ) -> None:
        self._command, self._instrumenter, self._device = command, instrumenter, device
        self._announce, self._echo = announce, echo
        self._scratch = Scratch(root, temporary)
        self._tools, self._records = temporary / "tools", temporary / "records"
        self.count = 0
        recorder = Path(__file__).with_name("recorder")
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(recorder, self._tools / RECORDER_PACKAGE, ignore=ignore)
        (self._tools / "sitecustomize.py").write_text(_SITECUSTOMIZE, encoding="utf-8")
        (self._tools / LOADER_FILE).write_text(_LOADER, encoding="utf-8")

    def run(
        self,
        side: Side,
        purpose: str,
        *,
        follows: Run | None = None,
        focus: Iterable[int] = (),
        probe: dict[str, Any] | None = None,
        compiles: bool = True,
    ) -> Run:
        """Samples the calls that `follows` did, or all that are inside the calls in `focus`."""
        self.count += 1
        self._announce(f"Run {self.count}: {purpose}")
        self._scratch.fill(self._instrumenter.files(side, self._tools))
        remove_tree(self._records)
        self._records.mkdir()
        plan = {
            "root": str(self._scratch.root),
            "scratch": str(self._scratch.folder),
            "records": str(self._records),
            "functions": [asdict(function) for function in self._instrumenter.functions],
            "device": self._device if side == "converted" else None,
            "keys": None if follows is None else [sample.key for sample in follows.samples],
            "focus": list(focus),
            "probe": probe,
        }
        (self._tools / PLAN_FILE).write_text(json.dumps(plan), encoding="utf-8")
        run = self._execute({} if compiles else {"TORCH_COMPILE_DISABLE": "1"})
        self._read_records(run)
        return run

    def _execute(self, settings: dict[str, str]) -> Run:
        scratch = self._scratch
        environment = {name: scratch.moved(value) for name, value in os.environ.items()}
        search = [str(self._tools), *filter(None, [environment.get("PYTHONPATH")])]
        environment |= {"PYTHONPATH": os.pathsep.join(search), **settings}
        environment |= {"PWD": str(scratch.working_folder())}
        environment.setdefault("PYTHONHASHSEED", "0")
        environment.pop("PYTEST_CURRENT_TEST", None)
        started, tail = time.perf_counter(), bytearray()
        try:
            process = subprocess.Popen(
                list(map(scratch.argument, self._command)),
                cwd=scratch.working_folder(),
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                bufsize=0,
            )
        except OSError as error:
            raise ProjectError(f"`{self._command[0]}` cannot be run: {error.strerror}.") from error
        # In a thread, since a process that the command leaves behind keeps the pipe open.
        reader = threading.Thread(target=self._drain, args=(process.stdout, tail), daemon=True)
        reader.start()
        try:
            process.wait()
        finally:
            process.kill()
            process.wait()
        seconds = time.perf_counter() - started
        reader.join(timeout=2)
        return Run(process.returncode, seconds, scratch.restored(tail.decode(errors="replace")))

    def _drain(self, stream: IO[bytes], tail: bytearray) -> None:
        with stream:
            while data := stream.read(1 << 16):
                tail[:] = (tail + data)[-_OUTPUT_BYTES:]
                if self._echo:
                    self._echo(data)

    def _read_records(self, run: Run) -> None:
        for file in self._records.glob("*.json"):
            for number, totals in json.loads(file.read_bytes()).items():
                run.totals[int(number)].update(totals)
        run.tests = dict(_records_in(self._records / TESTS_FILE))
        for record in _records_in(self._records / SAMPLES_FILE):
            if "error" in record:
                raise ProjectError(record["error"])
            run.samples.append(Sample(**record))
        # A process that was killed has left samples, but no totals.
        for function, count in Counter(sample.function for sample in run.samples).items():
            run.totals[function]["calls"] = max(run.totals[function]["calls"], count)


def _records_in(file: Path) -> Iterator[Any]:
    for line in file.read_bytes().splitlines() if file.exists() else ():
        with contextlib.suppress(ValueError):  # its process was killed while writing
            yield json.loads(line)
