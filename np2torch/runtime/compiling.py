"""Compiling a function only for the calls that gain by it and that the compiler gets right."""

import functools
import importlib
import logging
import os
import shutil
import subprocess
import sys
import warnings
import weakref
from collections.abc import Callable
from typing import Any

import torch

from np2torch.runtime.replaying import _Replayer
from np2torch.runtime.tensor_memory import _may_overlap, _needs_gradient
from np2torch.runtime.tracing import _traceable

_LARGE_ELEMENTS = 100_000  # a call on this many elements is compiled at once
_SMALL_ELEMENTS = 2048  # below this, only the body of a very long loop is ever compiled
_SIGNED_INTEGERS = (torch.int16, torch.int32, torch.int64)
_PLAIN_TENSORS = (torch.Tensor, torch.nn.Parameter)


@functools.cache
def _has_cpp_compiler() -> bool:
    names = [os.environ["CXX"]] if "CXX" in os.environ else ["g++", "clang++", "cl"]
    return any(map(shutil.which, names))


@functools.cache
def _options_for_integers() -> dict[str, str]:
    """With AVX2, torch loads integers through a buffer, which GCC fills in halves that stall."""
    flags = ["-mmove-max=256", "-mstore-max=256"]
    compiler = shutil.which(os.environ.get("CXX", "g++"))
    if sys.platform != "linux" or not compiler or torch.backends.cpu.get_cpu_capability() != "AVX2":
        return {}
    is_unset = getattr(importlib.import_module("torch._inductor.config").cpp, "march", "") is None
    trial = subprocess.run([compiler, *flags, "-E", "-x", "c++", os.devnull], capture_output=True)
    return {"cpp.march": " ".join(["native", *flags])} if is_unset and not trial.returncode else {}


def _inductor_options(tensors: list[Any], modes: Any) -> dict[str, Any]:
    # By default threads share loops so short that waiting for each other costs more.
    options: dict[str, Any] = {"cpp.min_chunk_size": 16384}
    if any(x.is_cpu and x.dtype in _SIGNED_INTEGERS for x in tensors):
        options |= _options_for_integers()
    for mode in modes:
        options |= getattr(mode, "options", {})
    return options


def _gather_inputs(values: Any, tensors: list[Any], depth: int = 2) -> list[Any]:
    for value in values:
        if isinstance(value, torch.Tensor):
            tensors.append(value)
        elif depth and not isinstance(value, (int, float)):
            inner = value if isinstance(value, dict) else getattr(value, "__dict__", None)
            if isinstance(inner, dict):
                _gather_inputs(inner.values(), tensors, depth - 1)
            elif isinstance(value, (list, tuple)) and len(value) <= 32:
                _gather_inputs(value, tensors, depth - 1)
    return tensors


def _compiler_can_take(tensors: list[Any]) -> bool:
    """Compiled graphs have no second derivative, and assume that their inputs lie apart."""
    has_duals = torch.autograd.forward_ad._current_level >= 0
    for x in tensors:
        if type(x) not in _PLAIN_TENSORS or ((x.requires_grad or has_duals) and _needs_gradient(x)):
            return False
    distinct = list({id(x): x for x in tensors}.values())
    return not _may_overlap(distinct) and (tensors[0].is_cuda or _has_cpp_compiler())


class _Graphs:
    """A few compiled forms of a function; a call that needs one more runs eagerly."""

    replayer: Any = None

    def __init__(
        self, compiler: Any, function: Any, modes: Any, closed: bool, limit: int, **settings: Any
    ) -> None:
        self.function, self.limit, self.replays = function, limit, "mode" in settings
        self.count, self.traced, self.failed = 0, False, False
        body = _traceable(function, modes, lambda: setattr(self, "traced", True))
        # Only with: self_contained
        if closed and not self.replays:
            self.replayer = _Replayer(function)
            settings["backend"] = self.replayer.backend
        self.run = compiler(body, **settings)

    def _compiled(self, args: Any, kwargs: Any) -> Any:
        if self.count >= self.limit:
            with torch.compiler.set_stance("eager_on_recompile"):
                return self.run(*args, **kwargs)
        if self.count:
            return self.run(*args, **kwargs)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module=r"torch\.")
            return self.run(*args, **kwargs)

    def __call__(self, args: Any, kwargs: Any) -> Any:
        if self.failed:
            return self.function(*args, **kwargs)
        try:
            if self.replayer:
                result = self.replayer(self._compiled, args, kwargs)
            else:
                result = self._compiled(args, kwargs)
        except Exception as error:
            if not type(error).__module__.startswith(("torch._dynamo", "torch._inductor")):
                raise
            reason, self.traced = str(error), False
        else:
            self.count, self.traced = self.count + self.traced, False
            return _own_memory(result, args) if self.replays else result
        result = self.function(*args, **kwargs)  # raises where the arguments were at fault
        self.failed = True
        logging.getLogger(__name__).info("%s runs eagerly: %s", self.function.__name__, reason)
        return result


def _own_memory(result: Any, args: Any) -> Any:
    """Copy the results of a CUDA graph, which its next replay overwrites."""
    if isinstance(result, tuple):
        return tuple(_own_memory(item, args) for item in result)
    made = isinstance(result, torch.Tensor) and not any(result is arg for arg in args)
    return result.clone() if made else result


class _Dispatcher:
    """Chooses, for each call of a function, between running it eagerly and its graphs."""

    def __init__(self, compiler: Any, function: Any, modes: Any, options: dict[str, bool]) -> None:
        self.compiler, self.modes = compiler, modes
        self.function, self.options = function, options
        self.credit = (4 if options["step"] else 100) * _LARGE_ELEMENTS  # to handle eagerly
        self.exact: dict[Any, tuple[Any, _Graphs]] = {}  # for the first shapes of each dtype
        self.general: dict[Any, _Graphs] = {}
        self.last: tuple[list[Any], _Graphs | None] = [], None

    def make(self, tensors: list[Any], limit: int, **settings: Any) -> _Graphs:
        if "mode" not in settings:  # torch.compile takes a mode or options, not both
            settings["options"] = _inductor_options(tensors, self.modes)
        closed = self.options["closed"]
        return _Graphs(self.compiler, self.function, self.modes, closed, limit, **settings)

    def graphs(self, tensors: list[Any]) -> _Graphs | None:
        seen, graphs = self.last
        if len(seen) == len(tensors):  # a loop passes the same tensors again and again
            for known, x in zip(seen, tensors):
                if known() is not x or x.requires_grad:
                    break
            else:
                return graphs
        if not self._is_worth_compiling(tensors):
            return None
        named = map(self.function.__globals__.get, self.function.__code__.co_names)
        shared = [x for x in named if x is not None and isinstance(x, torch.Tensor)]
        if not _compiler_can_take(tensors + shared):
            return None
        self.last = list(map(weakref.ref, tensors)), self._graphs_for(tensors)
        return self.last[1]

    def _is_worth_compiling(self, tensors: list[Any]) -> bool:
        size = max([x.numel() for x in tensors], default=0)
        if size and self.options["pairwise"]:
            size = max([size, *(len(x) ** 2 for x in tensors if x.ndim)])
        if size < _SMALL_ELEMENTS and not (size and self.options["step"]):
            return size > 0 and self.options["always"]
        self.credit -= size if size >= _SMALL_ELEMENTS else _SMALL_ELEMENTS // 10
        return size >= _LARGE_ELEMENTS or self.credit < 0 or self.options["always"]

    def _graphs_for(self, tensors: list[Any]) -> _Graphs:
        kinds = tuple([(x.dtype, x.ndim, x.is_cpu) for x in tensors])
        shapes = [x.shape for x in tensors]
        if kinds not in self.exact:
            launch_bound = all(x.is_cuda and x.numel() < _LARGE_ELEMENTS for x in tensors)
            replayed = (
                {"mode": "reduce-overhead"} if self.options["replay"] and launch_bound else {}
            )
            self.exact[kinds] = shapes, self.make(
                tensors, 3 if self.options["step"] else 2, **replayed
            )
        first, exact = self.exact[kinds]
        if shapes == first:
            return exact
        if kinds not in self.general:
            exact.limit = max(exact.count, 1 + self.options["step"])
            self.general[kinds] = self.make(tensors, max(3 - exact.count, 1), dynamic=True)
        return self.general[kinds]


def when_large(
    compiler: Any,
    *modes: Any,
    step: bool = False,  # it is the body of a loop
    pairwise: bool = False,  # its work grows with the square of an array's length
    replay: bool = False,  # it writes to no argument, so it can be a CUDA graph
    always: bool = False,  # whatever the size
    self_contained: bool = False,  # it reads only arguments, and the module's numbers and arrays
) -> Callable[[Any], Any]:
    """Compile for large or much-repeated calls; run small ones, and any with gradients, eagerly."""
    options = {"step": step, "pairwise": pairwise, "replay": replay, "always": always}
    options["closed"] = self_contained

    def decorate(function: Any) -> Any:
        dispatcher = _Dispatcher(compiler, function, modes, options)

        @functools.wraps(function)
        def dispatch(*args: Any, **kwargs: Any) -> Any:
            if not torch.compiler.is_compiling():
                with torch._C.DisableTorchFunction():  # a mode would see each look at a tensor
                    graphs = dispatcher.graphs(_gather_inputs((*args, *kwargs.values()), []))
                if graphs:
                    return graphs(args, kwargs)
            return function(*args, **kwargs)

        return dispatch

    return decorate
