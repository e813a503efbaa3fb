"""The borders of generators and coroutines, each step of which is a call of its own."""

import inspect
import types
from typing import Any

import torch

from np2torch.runtime.borders import to_torch


def _started(entry: Any, args: Any, kwargs: Any) -> tuple[Any, Any]:
    """The call, and the generator or coroutine that it makes."""
    call, admit = entry.prepare(args, kwargs)
    made: list[Any] = []
    call.run(lambda *given, **named: made.append(entry.function(*given, **named)), admit)
    return call, made[0]


def _generator_border(entry: Any) -> Any:
    def border(*args: Any, **kwargs: Any) -> Any:
        if torch.compiler.is_compiling():
            return (yield from entry.trace(args, kwargs))
        call, generator = _started(entry, args, kwargs)
        return (yield from call.drive(generator))

    return border


def _async_border(entry: Any) -> Any:
    @types.coroutine
    def driven(call: Any, awaitable: Any) -> Any:
        return (yield from call.drive(awaitable))

    async def border(*args: Any, **kwargs: Any) -> Any:
        return await driven(*_started(entry, args, kwargs))

    async def generator_border(*args: Any, **kwargs: Any) -> Any:
        call, generator = _started(entry, args, kwargs)
        step = generator.asend(None)
        while True:
            try:
                value = await driven(call, step)
            except StopAsyncIteration:
                return
            try:
                step = generator.asend(to_torch((yield value)))
            except BaseException as thrown:
                step = generator.athrow(thrown)

    return border if entry.code.co_flags & inspect.CO_COROUTINE else generator_border
