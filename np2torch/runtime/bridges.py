"""Calls from converted code into code that stays on NumPy, and back."""

import contextlib
import copy
import functools
import operator
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any

import torch

from np2torch.runtime.borders import _as_numpy, to_torch
from np2torch.runtime.calls import _Call
from np2torch.runtime.casts import _common_device
from np2torch.runtime.containers import _is_record, _items, _mapped, _refilled, _Survey
from np2torch.runtime.guard import _tensors_among
from np2torch.runtime.session import _SESSION, _numpy_description, _State
from np2torch.runtime.tensor_memory import _has_values, _refuse_gradient

_NUMPY_LIBRARIES = ("numpy", "scipy", "matplotlib", "pandas", "sklearn", "numba")
_BORDER_NAMES = [
    "accepts_arrays",
    "numpy_compatible",
    "numpy_or_torch",
    "stays_on_numpy",
    "via_numpy",
]


def _library_of(value: Any) -> str:
    """The top-level package that a module, function or object comes from."""
    if isinstance(value, types.ModuleType):
        return value.__name__.partition(".")[0]
    holder = getattr(value, "__objclass__", None) or type(getattr(value, "__self__", value))
    return str(getattr(value, "__module__", None) or holder.__module__).partition(".")[0]


def _python_function(f: Any) -> Any:
    """The function that runs when `f` is called, if it is written in Python; else `f`."""
    while isinstance(f, (functools.partial, types.MethodType)):
        f = f.func if isinstance(f, functools.partial) else f.__func__
    body = getattr(f, "__init__" if isinstance(f, type) else "__call__", None)
    body = getattr(body, "__func__", body)
    return (
        body if isinstance(body, types.FunctionType) and not isinstance(f, torch.nn.Module) else f
    )


def _expectation(f: Any, scope: Any) -> str:
    """What the callable `f` works on: "converted", "torch", "numpy", or "" if nothing shows."""
    function = f if isinstance(f, _NumPyCallback) else _python_function(f)
    border = getattr(function, "_np2torch_border", None)
    if isinstance(border, str):
        return "numpy" if border == "stays_on_numpy" else "converted"
    if isinstance(function, torch.nn.Module):
        return "torch"
    library = _library_of(function)
    if library in _NUMPY_LIBRARIES or library == "torch":
        return "converted" if library == "torch" else "numpy"
    if not isinstance(function, types.FunctionType):
        return ""
    names = function.__globals__
    if names is scope or any(name in names for name in _BORDER_NAMES):
        return "converted"
    used = [names[name] for name in function.__code__.co_names if name in names]
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # not bound yet
            used.append(cell.cell_contents)
    libraries = {_library_of(value) for value in used if not isinstance(value, (float, int))}
    if "torch" in libraries or any(isinstance(value, torch.nn.Module) for value in used):
        return "torch"
    return "" if libraries.isdisjoint(_NUMPY_LIBRARIES) else "numpy"


class _NumPyCallback:
    """A converted function as NumPy code calls it: ndarrays in and out."""

    def __init__(self, function: Any, device: Any) -> None:
        functools.update_wrapper(self, function)  # SciPy reads signatures and attributes
        state = _SESSION.state
        self._np2torch_border = "stays_on_numpy"
        self._function, self._owners, self._device = function, state.owners, device
        self._guarded, self._gave_tensors = state.guard is not None, state.numpy_caller is False

    def __repr__(self) -> str:
        return repr(self._function)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        call = _Call((*args, *kwargs.values()), self._owners, True, "")
        call.wants_guard, call.gave_tensors, call.device = (
            self._guarded,
            self._gave_tensors,
            self._device,
        )
        result = call.run(
            self._function,
            lambda call: _mapped((args, kwargs), call.state.tensor, keys=False),
        )
        return _as_numpy(result, sys._getframe(1))


@contextlib.contextmanager
def _suspended(state: _State) -> Iterator[None]:
    """Switch the guard off, and run under `state`."""
    outer = _SESSION.state
    guard, state.guard = outer.guard, None
    if guard is not None:
        guard.paused = True
    _SESSION.state = state
    try:
        yield
    finally:
        _SESSION.state = outer
        if guard is not None:
            guard.paused = False


class _Bridge:
    """One call of NumPy code: lends it tensors as ndarrays, and sees that its writes count."""

    def __init__(self, function: Any, values: tuple[Any, ...], frame: Any, package: str) -> None:
        self.frame, self.state = frame, _SESSION.state
        self.lent: dict[int, tuple[Any, torch.Tensor, bytes | None]] = {}
        self.survey = survey = _Survey(package)
        given = (getattr(function, "__self__", None), *values)
        objects = [value for value in given if _is_record(value, package)]
        library = _library_of(function) in _NUMPY_LIBRARIES
        self.owners = (
            () if library and not objects and not any(map(callable, values)) else self.state.owners
        )
        self.objects = list({id(v): v for v in (*self.owners, *objects)}.values())
        for owner in self.objects:
            survey.look_inside(owner, 2)
        tensors = _tensors_among(values)
        device = _common_device(tensors) or self.state.device or torch.get_default_device()
        self.ledger = _State()  # holds the pairs made for this call
        self.ledger.device = None if device.type == "cpu" else device
        # Only autograd, and arguments that had to be copied, need to hear of a write.
        self.watches = not self.state.numpy_caller or not all(
            p.shared for p in _SESSION.pairs.values()
        )

    def lend(self, x: Any) -> Any:
        if not isinstance(x, torch.Tensor) or x.requires_grad or not _has_values(x):
            return x
        array = self.ledger.array(x)
        self.lent[id(array)] = array, x, array.tobytes() if self.watches else None
        return array

    def hand_over(self, value: Any) -> Any:
        """One leaf of an argument, as NumPy code expects it."""
        if isinstance(value, torch.Tensor):
            _refuse_gradient(value, self.frame)
            lent = self.lend(value.detach() if value.requires_grad else value)
            return lent.numpy() if isinstance(lent, torch.Tensor) else lent  # torch says why not
        functions = (types.FunctionType, types.MethodType, functools.partial, torch.nn.Module)
        if isinstance(value, (*functions, types.BuiltinFunctionType)):
            expects = _expectation(value, self.frame.f_globals)
            if expects in ("converted", "torch"):
                return _NumPyCallback(value, self.ledger.device)
        return _numpy_description(value)

    def take_back(self, value: Any) -> Any:
        return self.lent[id(value)][1] if id(value) in self.lent else value

    def tensor(self, value: Any) -> Any:
        return self.ledger.tensor(self.take_back(value))

    def finish(self) -> None:
        for array, x, before in self.lent.values():
            pair = _SESSION.pairs.get(id(array))
            if pair is not None and not pair.shared:
                pair.refresh()
            elif before is not None and array.tobytes() != before:
                torch.autograd.graph.increment_version(x)
        for owner in self.objects:
            self.survey.replace_inside(owner, self.take_back, set(), grown=False)
        for owner in self.owners:
            survey = _Survey()
            survey.look_inside(owner, 2)
            survey.replace_inside(owner, self.state.tensor, set(), grown=False)

    def call(self, function: Any, args: Any, kwargs: Any, raw: bool) -> Any:
        originals = (*args, *kwargs.values())
        try:
            handed = [_mapped(value, self.hand_over) for value in originals]
            copies = [
                (old, new, _entries(new))
                for old, new in zip(originals, handed)
                if new is not old and isinstance(new, (list, dict))
            ]
            for owner in self.objects:
                self.survey.replace_inside(owner, self.lend, set(), grown=False)
            with _suspended(_State()):
                result = function(*handed[: len(args)], **dict(zip(kwargs, handed[len(args) :])))
            for old, new, before in copies:
                after = _entries(new)
                if len(before) != len(after) or not all(map(operator.is_, before, after)):
                    _refilled(old, _items(_mapped(new, self.tensor, keys=False)))
            if isinstance(result, types.GeneratorType) and not raw:
                return (to_torch(item) for item in result)
            return result if raw else _mapped(result, self.tensor, keys=False)
        finally:
            try:
                self.finish()
            finally:
                self.ledger.close()


def _entries(container: Any) -> list[Any]:
    return [*container, *container.values()] if isinstance(container, dict) else list(container)


class via_numpy:
    """`via_numpy(f)(...)` gives `f` ndarrays and, unless `raw`, turns its results into tensors."""

    def __init__(self, function: Callable[..., Any], raw: bool = False) -> None:
        self.function, self.raw = function, raw

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if torch.compiler.is_compiling():
            return torch.compiler.disable(self.__call__)(*args, **kwargs)
        frame = sys._getframe(1)
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        bridge = _Bridge(self.function, (*args, *kwargs.values()), frame, package)
        return bridge.call(self.function, args, kwargs, self.raw)


def callback(f: Any) -> Any:
    """`f`, a callable from anywhere, made to take tensors and to return them."""
    if torch.compiler.is_compiling():
        return f
    expects = _expectation(f, sys._getframe(1).f_globals)
    makes_text = any(f is g for g in (print, str, repr, format))
    if expects == "numpy" or makes_text or (not expects and _SESSION.state.numpy_caller):
        return via_numpy(f)

    def call(*args: Any, **kwargs: Any) -> Any:
        if expects == "converted":
            return to_torch(f(*args, **kwargs))
        with _suspended(copy.copy(_SESSION.state)):
            return to_torch(f(*args, **kwargs))

    return call


def stays_on_numpy(function: Callable[..., Any]) -> Any:
    """Decorator for a function left on NumPy, so that converted code and tensors can call it."""
    package = str(function.__module__).partition(".")[0]

    @functools.wraps(function)
    def border(*args: Any, **kwargs: Any) -> Any:
        if torch.compiler.is_compiling():
            return torch.compiler.disable(border)(*args, **kwargs)
        values, survey = (*args, *kwargs.values()), _Survey(package)
        for value in values:
            survey.look(value)
        if _SESSION.state.numpy_caller is None and _common_device(survey.arrays) is None:
            return function(*args, **kwargs)
        return _Bridge(function, values, sys._getframe(1), package).call(
            function, args, kwargs, False
        )

    border.__dict__["_np2torch_border"] = "stays_on_numpy"
    return border
