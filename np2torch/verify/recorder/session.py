"""The recorder of one process. Watched files call its `watch`, `enter`, `end` and `jitter`."""

import atexit
import functools
import json
import os
import sys
import threading
import types
import zlib
from collections.abc import Callable
from time import perf_counter
from typing import Any

from .frames import Frame, Stack, key_of_test
from .journal import Journal
from .leaves import unpacked
from .probing import Jitter
from .randomness import stream_states
from .snapshots import Snapshot, Walker, undisturbed
from .watching import ALL_CALLS, STRIDE, Watch, watched

_CALLS_KEYED_BY_INPUT = 100
_FLUSH_SECONDS = 0.1
_NEW_GENERATOR = -1  # stands for a function's number, in the keys that seed generators
_NO_PROBE: dict[str, Any] = {
    "sign": 0,
    "exact_too": False,
    "seed": 0,
    "calls": {},  # the drift of the inputs, by key
    "isolated": [],  # the keys of those that are repeated undisturbed
    "everywhere": False,
    "tests": [],
}
_DEFINITIONS = (type, types.ModuleType, types.FunctionType, types.BuiltinFunctionType)


class Recorder:
    def __init__(self, plan: dict[str, Any]) -> None:
        self.stack = Stack()
        self.synchronize: Callable[[], None] | None = None
        self._watches = [Watch(*each) for each in enumerate(plan["functions"])]
        self._wanted = None if plan["keys"] is None else set(plan["keys"])
        self._focus = set(plan["focus"])
        self._walker = Walker(plan["scratch"])
        self.journal = Journal(plan["records"], leads=self._wanted is None)
        probe = _NO_PROBE | (plan["probe"] or {})
        self._jitter = Jitter(probe["sign"], probe["exact_too"], probe["seed"])
        self._jitter.reseed(0)
        self._probed = {int(key): drifts for key, drifts in probe["calls"].items()}
        self._probes_all, self._probed_tests = probe["everywhere"], set(probe["tests"])
        self._isolated = set(probe["isolated"])
        self._is_worker = "--multiprocessing-fork" in sys.orig_argv
        self._flushed = 0.0
        atexit.register(self._finish)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._forked)

    def __reduce__(self) -> Any:
        """joblib and Dask send a script's functions by value, with what their wrappers hold."""
        from .startup import start

        return start, ()

    def watch(self, number: int) -> Callable[[Any], Any]:
        return functools.partial(watched, self, self._watches[number])

    def enter(self, number: int, namespace: dict[str, Any]) -> Frame:
        """Starts a module's top level, whose outputs are its variables."""
        watch = self._watches[number]
        watch.calls += 1
        frame = Frame(watch, hash((number, watch.calls)), self.stack.frame or self._root())
        frame.kwargs, frame.inputs, frame.streams, frame.yielded = namespace, {}, [], {}
        frame.number = watch.calls
        frame.focused = frame.key in self._focus
        frame.probed = self._probes_all or frame.key in self._probed
        self.resume(frame)
        return frame

    def begin(self, watch: Watch, function: Any, args: Any, kwargs: Any, caller: Any) -> Frame:
        stack, now = self.stack, perf_counter()
        parent = stack.frame or self._root()
        frame = Frame(watch, parent.next_key(watch.number), parent)
        frame.function, frame.args, frame.kwargs = function, args, kwargs
        frame.number = watch.calls
        frame.weight = STRIDE if watch.calls > ALL_CALLS else 1
        is_task = parent.watch is None and self._is_unordered()
        if is_task and watch.calls <= _CALLS_KEYED_BY_INPUT:
            frame.key = hash((watch.number, _rough_digest(self._inputs(frame))))
        frame.focused = parent.focused or frame.key in self._focus
        frame.probed = parent.probed or self._probes_all or frame.key in self._probed
        if self._chooses(watch, frame, caller, is_task):
            frame.inputs, frame.yielded = self._inputs(frame), {}
            if frame.key in self._probed:
                self._disturb(watch, frame)
            with undisturbed():
                frame.streams = stream_states()
            self.journal.spent += perf_counter() - now
        stack.excluded += perf_counter() - now
        self.resume(frame)
        return frame

    def resume(self, frame: Frame) -> None:
        stack = self.stack
        assert frame.watch is not None
        frame.watch.running += 1
        frame.parent, stack.frame = stack.frame or stack.root, frame
        frame.excluded_at_start, frame.started = stack.excluded, perf_counter()

    def _pause(self, frame: Frame) -> float:
        if self.synchronize:
            self.synchronize()
        stack, watch, parent, now = self.stack, frame.watch, frame.parent, perf_counter()
        assert watch is not None and parent is not None
        seconds = now - frame.started - (stack.excluded - frame.excluded_at_start)
        watch.running -= 1
        watch.seconds += 0 if watch.running else seconds * frame.weight
        frame.seconds += seconds
        parent.seconds_inside += seconds * frame.weight
        stack.frame = parent if parent.watch else None
        return now

    def suspend(self, frame: Frame, item: Any) -> None:
        """A generator yields. Its first items are recorded, and then ever fewer."""
        now = self._pause(frame)
        count, frame.yields = frame.yields, frame.yields + 1
        if frame.inputs is not None and (count < 8 or count.bit_count() == 1):
            frame.yielded |= self._walker.snapshot([(f"yield[{count}]", item)])
            self.journal.spent += perf_counter() - now
        self.stack.excluded += perf_counter() - now

    def end(self, frame: Frame, result: Any = None, error: BaseException | None = None) -> None:
        now = self._pause(frame)
        watch, parent = frame.watch, frame.parent
        assert watch is not None and parent is not None
        watch.own_seconds += max(frame.seconds - frame.seconds_inside, 0) * frame.weight
        parent.calls_inside += frame.calls_inside + frame.weight
        if frame.inputs is not None:
            watch.schedule.bytes += self.journal.add(self._sample(watch, frame, result, error))
            self.journal.spent += perf_counter() - now
        # A worker is often ended without the chance to clean up.
        is_due = watch.calls <= _CALLS_KEYED_BY_INPUT or now - self._flushed > _FLUSH_SECONDS
        if parent.watch is None and self._is_worker and is_due:
            self._flush()
        self.stack.excluded += perf_counter() - now

    def _sample(self, watch: Watch, frame: Frame, result: Any, error: Any) -> dict[str, Any]:
        before = frame.inputs or {}
        raised = error is not None and not isinstance(error, GeneratorExit)
        if frame.function is None:
            outputs, streams = self._walker.snapshot(_variables(frame.kwargs, watch.globals)), []
        else:
            outputs = self._walker.snapshot([("return", result)]) | frame.yielded
            after = self._inputs(frame)
            outputs |= {path: leaf for path, leaf in after.items() if before.get(path) != leaf}
            with undisturbed():
                streams = list(zip(frame.streams, stream_states()))
        return {
            "function": watch.number,
            "key": frame.key,
            "number": frame.number,
            "callers": frame.callers(),
            "test": self.stack.test,
            "calls_inside": frame.calls_inside,
            "inputs": before,
            "outputs": outputs,
            "streams": streams,
            "raised": _described(error) if raised else None,
        }

    def _inputs(self, frame: Frame) -> Snapshot:
        assert frame.watch is not None
        return self._walker.snapshot(frame.watch.inputs(frame.function, frame.args, frame.kwargs))

    def _chooses(self, watch: Watch, frame: Frame, caller: Any, is_task: bool) -> bool:
        if self._wanted is not None:
            return frame.key in self._wanted
        if self._focus:
            return frame.focused and self.journal.has_room()
        kind = hash(
            (self.stack.test, caller.f_lineno, *map(_kind, (*frame.args, *frame.kwargs.values())))
        )
        schedule, journal = watch.schedule, self.journal
        if is_task and watch.calls > _CALLS_KEYED_BY_INPUT:
            return False
        if not schedule.samples:  # every function is checked at least once
            chosen = journal.has_room()
        else:
            share = schedule.claim(watch.calls, kind)
            chosen = bool(share) and journal.has_room(share) and journal.has_time(share)
        if chosen:
            schedule.took(watch.calls, kind)
        return chosen

    def _root(self) -> Frame:
        """Each pytest test starts afresh, whichever process runs it and whatever ran before."""
        stack, test = self.stack, os.environ.get("PYTEST_CURRENT_TEST")
        if test != stack.test:
            stack.test = test
            stack.root = Frame(None, key_of_test(test), None)
            stack.root.focused = stack.root.key in self._focus
            stack.root.probed = test in self._probed_tests
        return stack.root

    def _is_unordered(self) -> bool:
        """Workers take their tasks in any order, so only its inputs can name a call."""
        return self._is_worker or threading.current_thread() is not threading.main_thread()

    def next_seed(self) -> int:
        return (self.stack.frame or self._root()).next_key(_NEW_GENERATOR)

    def _disturb(self, watch: Watch, frame: Frame) -> None:
        """Gives a probed call the inputs that the converted code had, rounded otherwise."""
        self._jitter.reseed(frame.key)
        drifts, replaced = self._probed[frame.key], {}
        named = watch.inputs(frame.function, frame.args, frame.kwargs)
        leaves = list(self._walker.walk(named))
        if frame.key in self._isolated:
            arrays = [
                x for _, x, _ in leaves if type(x).__name__ == "ndarray" and x.flags.writeable
            ]
            frame.undisturbed = [(array, array.copy()) for array in arrays]
        for path, value, leaf in leaves:
            if "values" in leaf and "items" not in leaf and "numpy" in sys.modules:
                ours, theirs, drift = drifts.get(path, (None, None, 0))
                value = self._jitter.drifted(value, theirs, drift) if leaf == ours else value
                replaced[path] = self._jitter.rounded(value)
        positional = [replaced.get(name, arg) for name, arg in zip(watch.parameters, frame.args)]
        frame.args = (*positional, *frame.args[len(positional) :])
        frame.kwargs = {name: replaced.get(name, arg) for name, arg in frame.kwargs.items()}

    def repeat(self, frame: Frame, args: Any, kwargs: Any) -> Any:
        """Makes a probed call again as it was, or its result may fail a test before later calls."""
        for array, before in frame.undisturbed or ():
            array[...] = before
        self.stack.repeating = True
        try:
            return frame.function(*args, **kwargs)
        finally:
            self.stack.repeating = False

    def jitter(self, how: str, value: Any) -> Any:
        frame = self.stack.frame
        is_probed = frame and frame.probed and not self.stack.repeating
        return getattr(self._jitter, how)(value) if is_probed else value

    def compiling(self, change: int) -> None:
        """Moves the time between +1 and its -1 from the running call to its compile time."""
        stack = self.stack
        if change > 0 and not stack.compilations:
            stack.compiling_since = perf_counter()
        stack.compilations += change
        if not stack.compilations:
            seconds = perf_counter() - stack.compiling_since
            stack.excluded += seconds
            if stack.frame and stack.frame.watch:
                stack.frame.watch.compile_seconds += seconds

    def _forked(self) -> None:
        self._is_worker, self.stack.frame = True, None
        self.journal.restart()
        for watch in self._watches:
            watch.reset()
            watch.running = 0

    def _flush(self) -> None:
        self._flushed = perf_counter()
        if totals := {watch.number: watch.totals() for watch in self._watches if watch.calls}:
            self.journal.save_totals(totals)

    def _finish(self) -> None:
        while self.stack.frame is not None:  # a script that has called `sys.exit`
            self.end(self.stack.frame)
        self._flush()


def _variables(namespace: dict[str, Any], clocks: list[str]) -> list[tuple[str, Any]]:
    return [
        (f"global {name}", value)
        for name, value in sorted(namespace.items())
        if not name.startswith("__")
        and name not in clocks
        and not issubclass(type(value), _DEFINITIONS)
    ]


def _kind(value: Any) -> Any:
    """What is likely to send a call down another branch."""
    kind = type(value)
    if kind in (bool, str):
        return value
    return (value.dtype, value.ndim) if kind.__name__ == "ndarray" else id(kind)


def _rough_digest(snapshot: Snapshot) -> int:
    """The same for inputs that differ only by rounding, nearly always."""
    facts = [
        leaf.get("text") or [f"{value:.5g}" for value in unpacked(leaf["values"])[:16]]
        for leaf in snapshot.values()
    ]
    return zlib.crc32(json.dumps(facts).encode())


def _described(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error}"[:500]
    except Exception:  # a faulty `__str__`
        return type(error).__name__
