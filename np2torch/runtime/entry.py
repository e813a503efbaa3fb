"""The decorators on converted functions, which let them take what the originals took."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import torch

from np2torch.runtime.borders import hashable
from np2torch.runtime.calls import _Call, _own_elements
from np2torch.runtime.casts import (
    _PYTHON_DTYPES,
    _common_device,
    _from_ndarray,
    _has_tensor_form,
    _innermost_items,
    as_tensor,
)
from np2torch.runtime.containers import _ATOMS, _HOLDS_DATA, _attributes, _is_record, _mapped
from np2torch.runtime.guard import NumPyDtypes, _tensors_among
from np2torch.runtime.huge_pages import _is_huge
from np2torch.runtime.resumable import _async_border, _generator_border
from np2torch.runtime.session import _SESSION, _State
from np2torch.runtime.tensor_memory import _may_overlap


def _is_numeric_table(value: Any) -> bool:
    """Whether `value` is a rectangular list or tuple of numbers or arrays, and not empty."""
    items = _innermost_items(value)
    arrays = [item for item in items if type(item) not in _PYTHON_DTYPES]
    if not all(isinstance(x, torch.Tensor) or _has_tensor_form(x) for x in arrays):
        return False
    return (
        len({tuple(x.shape) for x in arrays} | ({()} if len(arrays) < len(items) else set())) == 1
    )


def _is_unusual(value: Any) -> bool:
    """Whether `value` may give other dtypes than float64, or be taken for a tuple of indices."""
    if type(value) in (list, tuple):
        return bool(value) and type(value[0]) in (list, tuple, complex, int, bool)
    return type(value) in (complex, range) or hasattr(type(value), "iloc")


def _is_misread(value: Any, kept: bool) -> bool:
    """Whether `value`, which has no tensor form, is an array that the body would take for one."""
    if isinstance(value, (np.ndarray, np.generic)):
        subclass = isinstance(value, np.ndarray) and type(value) is not np.ndarray
        return value.dtype.kind in ("Ofcbiu" if subclass else "Ofc")
    labelled = hasattr(type(value), "__array__") and hasattr(value, "index")
    return not kept and (labelled or hasattr(type(value), "toarray"))  # pandas, or sparse


class _Entry:
    """How one converted function takes its arguments."""

    def __init__(self, function: Any, always: Any, keep: Any, promote: bool, face: bool) -> None:
        self.function, self.always, self.promote, self.numpy_face = function, always, promote, face
        self.package = str(function.__module__).partition(".")[0]
        inner = inspect.unwrap(function)
        code = self.code = inner.__code__
        self.keep = code.co_varnames if keep is True else ("self", *keep)
        self.floats = [n for n, hint in inner.__annotations__.items() if hint in (float, "float")]
        named = code.co_argcount + code.co_kwonlyargcount
        self.names = code.co_varnames[: code.co_argcount]
        self.is_method = self.names[:1] == ("self",)
        self.keywords = code.co_varnames[code.co_posonlyargcount : named]
        starred = iter(code.co_varnames[named:])
        self.star = next(starred) if code.co_flags & inspect.CO_VARARGS else ""
        self.stars = next(starred) if code.co_flags & inspect.CO_VARKEYWORDS else ""
        defaults = dict(zip(self.names[::-1], (inner.__defaults__ or ())[::-1]))
        # Only with: positional-only
        self.required = len(self.names) - len(defaults)
        # Only with: positional-only
        self.unnamed = [defaults.get(name) for name in self.names[: code.co_posonlyargcount]]
        # Only with: closures
        self.cells = tuple(zip(code.co_freevars, inner.__closure__ or ()))
        self.defaults = {
            name: value
            for name, value in (defaults | (inner.__kwdefaults__ or {})).items()
            if type(value) not in _ATOMS or (name in always and value is not None)
        }
        self.is_simple = not (promote or self.defaults or self.star or code.co_freevars)

    def takes_as_is(self, args: Any, kwargs: Any, state: _State) -> bool:
        """Whether there is nothing to convert or to set up, as in most calls."""
        tensors, given = [], [*zip(self.names, args), *kwargs.items()]
        # Only with: methods
        if args and self.is_method and not isinstance(args[0], _HOLDS_DATA):
            if state.numpy_caller and id(args[0]) not in map(id, state.owners):
                return False  # its attributes must become ndarrays again
            held = [x for x in _attributes(args[0]).values() if type(x) not in _ATOMS]
            data = [x for x in held if isinstance(x, _HOLDS_DATA) or _is_record(x, self.package)]
            given[:1] = [("", x) for x in data]
        for name, x in given:
            if type(x) is torch.Tensor and x.is_cpu and (state.saves_copies or not x.requires_grad):
                if not ((state.guard or x.dtype is torch.float64) and (x.ndim or x._base is None)):
                    return False
                tensors.append(x)
            elif type(x) not in _ATOMS or type(x) is complex or name in self.always:
                return False
        has_mode = torch.overrides.has_torch_function_unary(None)  # such as a default device
        if state.numpy_caller is None and (has_mode or (self.numpy_face and not tensors)):
            return False
        if state.numpy_caller is None and any(map(_is_huge, tensors)):
            return False
        return len(tensors) < 2 or state.guard or not _may_overlap(tensors)

    def admit(self, value: Any, name: str, tensor: Callable[[Any], Any], device: Any) -> Any:
        """One argument as the converted body expects it; `tensor` converts an ndarray."""
        if isinstance(value, torch.Tensor):
            return value if tensor is _traced_tensor else _own_elements(value)
        # NumPy's integers count, hash and print as the body expects, and torch takes them.
        as_it_is = type(value) in _ATOMS or isinstance(value, (np.integer, np.bool_))
        if name not in self.always and (as_it_is or (name in self.floats and np.isscalar(value))):
            return value
        if _has_tensor_form(value):
            return tensor(value)
        if _is_misread(value, name in self.keep):
            kind = f"{type(value).__name__} of dtype {getattr(value, 'dtype', 'object')}"
            place = f"{self.function.__qualname__}() argument {name!r}"
            raise TypeError(f"{place}: a tensor cannot stand for {kind}")
        is_data = (type(value) is list or isinstance(value, tuple)) and name not in self.keep
        is_table = is_data and type(value) in (list, tuple) and _is_numeric_table(value)
        if is_table or (name in self.always and value is not None):
            with contextlib.suppress(TypeError):  # such as a string, or integers beyond 64 bits
                return as_tensor(value).to(device)
        if is_data:
            return _mapped(value, tensor, keys=False)
        return value if tensor is _traced_tensor else _SESSION.state.lend_inside(value)

    def bind(self, args: Any, kwargs: Any, tensor: Any, device: Any) -> tuple[Any, Any]:
        """The arguments converted, with those defaults that may hold arrays."""
        # Only with: positional-only
        if self.unnamed and len(args) >= self.required:
            args = (*args, *self.unnamed[len(args) :])
        names = self.names + (self.star,) * (len(args) - len(self.names))
        args = [self.admit(value, name, tensor, device) for value, name in zip(args, names)]
        named = {}
        for key, value in kwargs.items():
            named[key] = self.admit(
                value, key if key in self.keywords else self.stars, tensor, device
            )
        for name, value in self.defaults.items():
            if name in self.keywords and name not in named and name not in names[: len(args)]:
                value = self.admit(value, name, tensor, device)
                named[name] = value.to(device) if isinstance(value, torch.Tensor) else value
        return args, named

    def prepare(self, args: Any, kwargs: Any) -> tuple[_Call, Any]:
        """The call that these arguments ask for, and the function that converts them for it."""
        owners = args[:1] if self.is_method else ()
        call = _Call((*args, *kwargs.values()), owners, self.numpy_face, self.package)
        call.is_compiled = hasattr(self.function, "__wrapped__")
        call.wants_guard = self.promote or any(map(_is_unusual, call.values))
        # Only with: closures
        for name, cell in self.cells:
            with contextlib.suppress(ValueError):  # not bound yet
                if name == "self" and not owners:
                    call.owners = (cell.cell_contents,)
                elif isinstance(cell.cell_contents, torch.Tensor):
                    call.wants_guard |= cell.cell_contents.dtype != torch.float64

        def admit(call: _Call) -> tuple[Any, Any]:
            given, named = self.bind(args, kwargs, call.state.tensor, call.state.device)
            # The call has seen the arrays it was given, but not those made of lists and defaults.
            pairs = _SESSION.pairs
            seen = {id(pairs[id(x)].tensor if id(x) in pairs else x) for x in call.values}
            made = [x for x in (*given, *named.values()) if id(x) not in seen]
            call.also_seen = made and [x for x in made if isinstance(x, torch.Tensor)]
            return given, named

        return call, admit

    def trace(self, args: Any, kwargs: Any) -> Any:
        """The call as torch.compile follows it, where the caller is always one with tensors."""
        args, kwargs = self.bind(args, kwargs, _traced_tensor, None)
        tensors = _tensors_among((args, kwargs))
        # Only with: methods
        if self.is_method:
            tensors += _tensors_among(list(getattr(args[0], "__dict__", {}).values()))
        device = _common_device(tensors)
        same = any(x is y for i, x in enumerate(tensors) for y in tensors[:i])
        unusual = self.promote or same or any(x.dtype != torch.float64 for x in tensors)
        moves = device is not None and device.type != "cpu"
        idle = contextlib.nullcontext()
        with _TracedDevice(device) if moves else idle, NumPyDtypes() if unusual else idle:
            return self.function(*args, **kwargs)


_FACTORIES = (
    "tensor as_tensor asarray scalar_tensor zeros ones empty full eye arange linspace logspace "
    "rand randn randint randperm tril_indices triu_indices fft_fftfreq fft_rfftfreq"
)


class _TracedDevice(torch.overrides.TorchFunctionMode):
    """`with torch.device(...)`, which torch.compile cannot enter."""

    def __init__(self, device: Any) -> None:
        self.device = device

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if getattr(func, "__name__", "") in _FACTORIES.split() and kwargs.get("device") is None:
            kwargs = {**kwargs, "device": self.device}
        return func(*args, **kwargs)


def _traced_tensor(value: Any) -> Any:
    return _from_ndarray(value) if _has_tensor_form(value) else value


def _keyed_by_value(cached: Any) -> Any:
    """A cached function that finds 0-d tensors again, which hash by identity."""

    @functools.wraps(cached)
    def call(*args: Any, **kwargs: Any) -> Any:
        def key(x: Any) -> Any:
            return x if getattr(x, "requires_grad", False) else hashable(x)

        return cached(*map(key, args), **{name: key(x) for name, x in kwargs.items()})

    call.__dict__.update(cache_info=cached.cache_info, cache_clear=cached.cache_clear)
    return call


def _with_border(always: tuple[Any, ...], keep: Any, promote: bool, numpy_face: bool) -> Any:
    if len(always) == 1 and callable(always[0]):
        return _with_border((), keep, promote, numpy_face)(always[0])

    def decorate(function: Any) -> Any:
        # Only with: cache lru_cache
        if hasattr(function, "cache_info"):
            function = _keyed_by_value(function)
        entry = _Entry(function, always, keep, promote, numpy_face)

        def border(*args: Any, **kwargs: Any) -> Any:
            if torch.compiler.is_compiling():
                return entry.trace(args, kwargs)
            outer = _SESSION.state
            if entry.is_simple and entry.takes_as_is(args, kwargs, outer):
                with _State(outer) as state:
                    state.numpy_caller = bool(outer.numpy_caller)
                    # Only with: methods
                    state.owners += args[:1] if entry.is_method else ()
                    return _own_elements(function(*args, **kwargs))
            call, admit = entry.prepare(args, kwargs)
            return call.run(function, admit)

        wrapper: Any = border
        # Only with: yield
        if entry.code.co_flags & inspect.CO_GENERATOR:
            wrapper = _generator_border(entry)
        # Only with: async
        if entry.code.co_flags & (inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
            wrapper = _async_border(entry)
        # torch.compile counts its compilations per code object, so each wrapper gets its own.
        wrapper.__code__ = wrapper.__code__.replace()
        wrapper._np2torch_border = "numpy_compatible" if numpy_face else "accepts_arrays"
        # Only with: cache lru_cache
        if hasattr(function, "cache_info"):
            wrapper.cache_info, wrapper.cache_clear = function.cache_info, function.cache_clear
        return functools.update_wrapper(wrapper, function, updated=())

    return decorate


def accepts_arrays(*always: Any, keep: Iterable[str] | bool = (), promote: bool = False) -> Any:
    """Decorator: ndarrays and numeric lists, but not lists in `keep`, come in as tensors."""
    return _with_border(always, keep, promote, numpy_face=False)


def numpy_compatible(*always: Any, keep: Iterable[str] | bool = (), promote: bool = False) -> Any:
    """Decorator: as `accepts_arrays`, and a caller that gives no tensors gets ndarrays back."""
    return _with_border(always, keep, promote, numpy_face=True)


def numpy_or_torch(*always: Any, keep: Iterable[str] | bool = (), promote: bool = False) -> Any:
    """Decorator: as `numpy_compatible`, for a body that a NumPy caller can run as it is."""
    if len(always) == 1 and callable(always[0]):
        return numpy_or_torch()(always[0])

    def decorate(function: Any) -> Any:
        on_tensors = numpy_compatible(*always, keep=keep, promote=promote)(function)

        @functools.wraps(on_tensors)
        def choose(*args: Any, **kwargs: Any) -> Any:
            if torch.compiler.is_compiling() or _SESSION.state.numpy_caller is not None:
                return on_tensors(*args, **kwargs)
            held = getattr(args[0], "__dict__", {}).values() if args else ()
            for value in (*args, *kwargs.values(), *held):
                if isinstance(value, (torch.Tensor, list, tuple, dict)):
                    return on_tensors(*args, **kwargs)
            return function(*args, **kwargs)

        choose.__wrapped__ = function
        choose.__code__ = choose.__code__.replace()  # type: ignore[attr-defined]
        return choose

    return decorate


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
