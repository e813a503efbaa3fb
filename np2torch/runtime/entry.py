"""The decorators on converted functions, which let them take what the originals took."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import torch

from np2torch.runtime.calls import _Call, _own_elements
from np2torch.runtime.casts import (
    _PYTHON_DTYPES,
    _common_device,
    _from_ndarray,
    _has_tensor_form,
    _innermost_items,
    as_tensor,
)
from np2torch.runtime.containers import _ATOMS, _mapped
from np2torch.runtime.guard import NumPyDtypes, _tensors_among
from np2torch.runtime.session import _SESSION


def _is_numeric_table(value: Any) -> bool:
    """Whether `value` is a rectangular list or tuple of numbers or arrays, and not empty."""
    items = _innermost_items(value)
    shapes = {()} if any(type(item) in _PYTHON_DTYPES for item in items) else set()
    for item in items:
        if type(item) not in _PYTHON_DTYPES:
            if not (isinstance(item, torch.Tensor) or _has_tensor_form(item)):
                return False
            shapes.add(tuple(item.shape))
    return len(shapes) == 1


def _is_unusual(value: Any) -> bool:
    """A complex number, or a nested list, which torch would take for a tuple of indices."""
    if type(value) is list:
        return bool(value) and isinstance(value[0], (list, complex))
    return type(value) is complex


class _Entry:
    """How one converted function takes its arguments."""

    def __init__(self, function: Any, always: Iterable[str], keep: Any, promote: bool) -> None:
        self.function, self.always, self.promote = function, tuple(always), promote
        self.package = str(function.__module__).partition(".")[0]
        inner = inspect.unwrap(function)
        code = inner.__code__
        self.keep = code.co_varnames if keep is True else tuple(keep)
        hints = inner.__annotations__.items()
        self.floats = [name for name, hint in hints if hint is float or hint == "float"]
        self.generates = bool(code.co_flags & inspect.CO_GENERATOR)
        self.names = code.co_varnames[: code.co_argcount]
        self.keywords = code.co_varnames[code.co_posonlyargcount :][
            : code.co_argcount - code.co_posonlyargcount + code.co_kwonlyargcount
        ]
        starred = list(code.co_varnames[code.co_argcount + code.co_kwonlyargcount :])
        self.star = starred.pop(0) if code.co_flags & inspect.CO_VARARGS else ""
        self.stars = starred[0] if code.co_flags & inspect.CO_VARKEYWORDS else ""
        self.cells = tuple(zip(code.co_freevars, inner.__closure__ or ()))
        defaults = dict(zip(self.names[::-1], (inner.__defaults__ or ())[::-1]))
        self.positional_defaults = [
            defaults.get(name) for name in self.names[: code.co_posonlyargcount]
        ]
        self.required = len(self.names) - len(defaults)
        self.defaults = {
            name: value
            for name, value in (defaults | (inner.__kwdefaults__ or {})).items()
            if name in self.keywords and (type(value) not in _ATOMS or name in self.always)
        }

    def admit(self, value: Any, name: str, tensor: Callable[[Any], Any], device: Any) -> Any:
        """One argument as the converted body expects it; `tensor` converts an ndarray."""
        if isinstance(value, torch.Tensor):
            return value if value.ndim or tensor is _traced_tensor else _own_elements(value)
        # NumPy's integers count, hash and print as the body expects, and torch takes them.
        as_it_is = type(value) in _ATOMS or isinstance(value, (np.integer, np.bool_))
        if name not in self.always and (as_it_is or (name in self.floats and np.isscalar(value))):
            return value
        if isinstance(value, (np.ndarray, np.generic)):
            if _has_tensor_form(value):
                return tensor(value)
            subclass = isinstance(value, np.ndarray) and type(value) is not np.ndarray
            if value.dtype.kind in "Ofc" or (subclass and value.dtype.kind in "biu"):
                raise TypeError(
                    f"{self.function.__qualname__}() argument {name!r}: a tensor cannot stand for "
                    f"{type(value).__name__} of dtype {value.dtype}"
                )
            return value
        if name in self.always and value is not None:
            with contextlib.suppress(TypeError):  # such as a string or a function
                return as_tensor(value).to(device)
        if (type(value) is list or isinstance(value, tuple)) and name not in self.keep:
            if type(value) in (list, tuple) and _is_numeric_table(value):
                with contextlib.suppress(TypeError):  # integers beyond 64 bits
                    return as_tensor(value).to(device)
            return _mapped(value, tensor, keys=False)
        if isinstance(value, (list, tuple, dict)) and tensor is not _traced_tensor:
            return _SESSION.state.ledger.lend_inside(value)
        return value

    def bind(self, args: Any, kwargs: Any, tensor: Any, device: Any) -> tuple[Any, Any]:
        """The arguments converted, with those defaults that may hold arrays."""
        if self.positional_defaults and len(args) >= self.required:
            args = (*args, *self.positional_defaults[len(args) :])
        names = self.names + (self.star,) * (len(args) - len(self.names))
        args = [self.admit(value, name, tensor, device) for value, name in zip(args, names)]
        if kwargs or self.defaults:
            kwargs = {
                name: self.admit(
                    value, name if name in self.keywords else self.stars, tensor, device
                )
                for name, value in kwargs.items()
            }
            for name, value in self.defaults.items():
                if name not in kwargs and name not in self.names[: len(args)]:
                    value = self.admit(value, name, tensor, device)
                    kwargs[name] = value.to(device) if isinstance(value, torch.Tensor) else value
        return args, kwargs

    def prepare(self, args: Any, kwargs: Any, numpy_face: bool) -> tuple[_Call, Any]:
        """The call that these arguments ask for, and the function that converts them for it."""
        owners = args[:1] if self.names[:1] == ("self",) else ()
        call = _Call((*args, *kwargs.values()), owners, numpy_face, self.package)
        call.wants_guard = self.promote or any(map(_is_unusual, call.values))
        for name, cell in self.cells:
            with contextlib.suppress(ValueError):  # not bound yet
                if name == "self" and not owners:
                    call.owners = (cell.cell_contents,)
                elif isinstance(cell.cell_contents, torch.Tensor):
                    call.wants_guard |= cell.cell_contents.dtype != torch.float64

        def admit(call: _Call) -> tuple[Any, Any]:
            bound = self.bind(args, kwargs, call.state.ledger.tensor, call.state.device)
            # The call has seen the arrays it was given, but not those made of lists and defaults.
            seen = {id(value) for value in call.values}
            for value in (*bound[0], *bound[1].values()):
                if id(value) not in seen and isinstance(value, torch.Tensor):
                    pair = _SESSION.pairs.get(id(value))
                    if pair is None or id(pair.array) not in seen:
                        call.also_seen.append(value)
            return bound

        return call, admit

    def trace(self, args: Any, kwargs: Any) -> Any:
        """The call as torch.compile follows it, where the caller is always one with tensors."""
        args, kwargs = self.bind(args, kwargs, _traced_tensor, None)
        held = (
            list(getattr(args[0], "__dict__", {}).values()) if self.names[:1] == ("self",) else []
        )
        tensors = _tensors_among((args, kwargs, held))
        device = _common_device(tensors)
        same = any(x is y for i, x in enumerate(tensors) for y in tensors[:i])
        unusual = self.promote or same or any(x.dtype != torch.float64 for x in tensors)
        moves = device is not None and device.type != "cpu"
        with (
            _TracedDevice(device) if moves else contextlib.nullcontext(),
            NumPyDtypes() if unusual else contextlib.nullcontext(),
        ):
            return self.function(*args, **kwargs)


_FACTORY_NAMES = (
    "tensor as_tensor asarray scalar_tensor zeros ones empty full eye arange linspace logspace "
    "rand randn randint randperm tril_indices triu_indices fft_fftfreq fft_rfftfreq"
)
_FACTORIES = _FACTORY_NAMES.split()


class _TracedDevice(torch.overrides.TorchFunctionMode):
    """`with torch.device(...)`, which torch.compile cannot enter."""

    def __init__(self, device: Any) -> None:
        self.device = device

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if getattr(func, "__name__", "") in _FACTORIES and kwargs.get("device") is None:
            kwargs = {**kwargs, "device": self.device}
        return func(*args, **kwargs)


def _traced_tensor(value: Any) -> Any:
    return _from_ndarray(value) if _has_tensor_form(value) else value


def _with_border(always: tuple[Any, ...], keep: Any, promote: bool, numpy_face: bool) -> Any:
    def decorate(function: Any) -> Any:
        entry = _Entry(function, names, keep, promote)

        def border(*args: Any, **kwargs: Any) -> Any:
            if torch.compiler.is_compiling():
                return entry.trace(args, kwargs)
            call, admit = entry.prepare(args, kwargs, numpy_face)
            return call.run(function, admit)

        def generator_border(*args: Any, **kwargs: Any) -> Any:
            if torch.compiler.is_compiling():
                return (yield from entry.trace(args, kwargs))
            call, admit = entry.prepare(args, kwargs, numpy_face)
            made: list[Any] = []
            call.run(lambda *given, **named: made.append(function(*given, **named)), admit)
            return (yield from call.drive(made[0]))

        wrapper: Any = generator_border if entry.generates else border
        # torch.compile counts its compilations per code object, so each wrapper gets its own.
        wrapper.__code__ = wrapper.__code__.replace()
        wrapper._np2torch_border = "numpy_compatible" if numpy_face else "accepts_arrays"
        for name in ("cache_info", "cache_clear"):
            if hasattr(function, name):
                setattr(wrapper, name, getattr(function, name))
        return functools.update_wrapper(wrapper, function, updated=())

    bare = len(always) == 1 and callable(always[0])
    names = () if bare else always
    return decorate(always[0]) if bare else decorate


def accepts_arrays(*always: Any, keep: Iterable[str] | bool = (), promote: bool = False) -> Any:
    """Decorator: ndarrays and numeric lists, but not lists in `keep`, come in as tensors."""
    return _with_border(always, keep, promote, numpy_face=False)


def numpy_compatible(*always: Any, keep: Iterable[str] | bool = (), promote: bool = False) -> Any:
    """Decorator: as `accepts_arrays`, and a caller that gives no tensors gets ndarrays back."""
    return _with_border(always, keep, promote, numpy_face=True)


def numpy_promotion(function: Any) -> Any:
    """Decorator: dtypes are promoted as in NumPy, whatever the arguments are."""

    @functools.wraps(function)
    def guarded(*args: Any, **kwargs: Any) -> Any:
        if torch.compiler.is_compiling():
            with NumPyDtypes():
                return function(*args, **kwargs)
        state = _SESSION.state
        if state.guard is not None:
            return function(*args, **kwargs)
        state.guard = NumPyDtypes()
        try:
            with state.guard:
                return function(*args, **kwargs)
        finally:
            state.guard = None

    return guarded
