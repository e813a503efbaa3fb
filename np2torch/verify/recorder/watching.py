"""The decorator on each watched function."""

import functools
import inspect
import sys
from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any

from .journal import Schedule

if TYPE_CHECKING:
    from .session import Recorder

# Past this many calls, only one in `STRIDE` is timed or sampled, and the rest are just counted.
ALL_CALLS = 5000
STRIDE = 101


class Watch:
    """One function of the plan, and its totals in this process."""

    def __init__(self, number: int, described: dict[str, Any]) -> None:
        self.number = number
        self.parameters: list[str] = described["parameters"]
        self.globals: list[str] = described["globals"]
        self.schedule = Schedule()
        self.running = 0  # so that a recursive call's time counts once
        self.reset()

    def reset(self) -> None:
        self.calls = 0
        self.seconds = self.own_seconds = self.compile_seconds = 0.0

    def totals(self) -> dict[str, float]:
        names = ("calls", "seconds", "own_seconds", "compile_seconds")
        return {name: getattr(self, name) for name in names}

    def inputs(self, function: Any, args: Any, kwargs: Any) -> list[tuple[str, Any]]:
        """All that a call can read and write: arguments, closure and the globals that it names."""
        extra = enumerate(args[len(self.parameters) :])
        named = [*zip(self.parameters, args), *((f"*args[{n}]", arg) for n, arg in extra)]
        named += kwargs.items()
        inner = inspect.unwrap(function)
        if inspect.isfunction(inner):
            for name, cell in zip(inner.__code__.co_freevars, inner.__closure__ or ()):
                try:
                    named.append((f"nonlocal {name}", cell.cell_contents))
                except ValueError:  # not bound yet
                    continue
            shared = inner.__globals__
            named += [(f"global {name}", shared[name]) for name in self.globals if name in shared]
        return named


def is_compiling() -> bool:
    """Replaced by torch's own function, which its compiler knows, before anything compiles."""
    return False


def watched(recorder: "Recorder", watch: Watch, function: Callable[..., Any]) -> Any:
    def call(*args: Any, **kwargs: Any) -> Any:
        if is_compiling() or recorder.stack.repeating:
            return function(*args, **kwargs)
        watch.calls = number = watch.calls + 1
        if number > ALL_CALLS and number % STRIDE:
            return function(*args, **kwargs)
        frame = recorder.begin(watch, function, args, kwargs, sys._getframe(1))
        try:
            result = function(*frame.args, **frame.kwargs)
        except BaseException as error:
            recorder.end(frame, error=error)
            if frame.undisturbed is None or not isinstance(error, Exception):
                raise
        else:
            recorder.end(frame, result)
        return result if frame.undisturbed is None else recorder.repeat(frame, args, kwargs)

    def generate(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
        if is_compiling() or recorder.stack.repeating:
            return (yield from function(*args, **kwargs))
        watch.calls = number = watch.calls + 1
        if number > ALL_CALLS and number % STRIDE:
            return (yield from function(*args, **kwargs))
        frame = recorder.begin(watch, function, args, kwargs, sys._getframe(1))
        try:
            steps = function(*frame.args, **frame.kwargs)
            item = next(steps)
            while True:
                recorder.suspend(frame, item)
                try:
                    advance, sent = steps.send, (yield item)
                except BaseException as thrown:
                    advance, sent = steps.throw, thrown
                recorder.resume(frame)
                item = advance(sent)
        except StopIteration as stop:
            recorder.end(frame, stop.value)
            return stop.value
        except BaseException as error:
            recorder.end(frame, error=error)
            raise

    wrapper: Any = generate if inspect.isgeneratorfunction(inspect.unwrap(function)) else call
    # torch.compile limits its compilations per code object.
    wrapper.__code__ = wrapper.__code__.replace()
    functools.update_wrapper(wrapper, function, updated=())
    return wrapper
