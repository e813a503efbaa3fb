"""Sequential loops, which run many times faster on a NumPy view than on tensors."""

import contextlib
import functools
import inspect
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch

from np2torch.runtime.casts import _common_device, _from_ndarray, _has_tensor_form, element
from np2torch.runtime.exact_operators import _UPDATES, _update_tensor
from np2torch.runtime.guard import NumPyDtypes, _tensors_among
from np2torch.runtime.operators import write_into
from np2torch.runtime.tensor_memory import _has_values, _may_overlap, _needs_gradient, _numpy_form

host_numpy = np  # what `xp` is while a loop runs on the host

_LONG_LOOP = 32  # entries or steps; a shorter loop is over too soon to be worth leaving torch
_HOST_VALUES = (int, float, complex, str, bytes, range, type(None), np.ndarray, np.generic)


class _NumPyScalars(NumPyDtypes):
    """The guard, for code that was not translated: entries are copies, and never change."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = getattr(func, "__name__", "")
        if name in _UPDATES and len(args) == 2 and not kwargs:
            return _update_tensor(name, *args)
        if name == "unbind" and args[1:] == (0,):  # how a tensor is iterated over
            return (element(args[0][i]) for i in range(len(args[0])))
        result = super().__torch_function__(func, types, args, kwargs)
        return element(result) if name == "__getitem__" else result


class _HostViews:
    """NumPy forms of a call's arguments, and the way back."""

    def __init__(self, device: Any) -> None:
        self.device = device
        self.views: dict[int, Any] = {}
        self.originals: dict[int, Any] = {}

    def of(self, value: Any) -> Any:
        if isinstance(value, _HOST_VALUES):
            return value
        if id(value) not in self.views:
            is_tensor = isinstance(value, torch.Tensor)
            view = _numpy_form(value) if is_tensor else type(value)(map(self.of, value))
            self.views[id(value)], self.originals[id(view)] = view, value
        return self.views[id(value)]

    def back(self, value: Any) -> Any:
        if id(value) in self.originals:
            return self.originals[id(value)]
        if type(value) in (list, tuple):
            return type(value)(map(self.back, value))
        if _has_tensor_form(value):
            self.originals[id(value)] = _from_ndarray(value, self.device)
            self.views[id(self.originals[id(value)])] = value  # kept alive, so its id stays its own
        return self.originals.get(id(value), value)

    def write_back(self, value: Any) -> None:
        if isinstance(value, (list, tuple)):
            for item in value:
                self.write_back(item)
            if isinstance(value, list):
                value[:] = map(self.back, self.views[id(value)])
        elif isinstance(value, torch.Tensor) and value.ndim:
            if not value.is_cpu:
                value.copy_(torch.from_numpy(self.views[id(value)]))
            elif not value.is_inference():
                torch.autograd.graph.increment_version(value)  # so that autograd sees the write


def _suits_host(value: Any) -> bool:
    if type(value) in (list, tuple):
        return all(map(_suits_host, value))
    if type(value) not in (torch.Tensor, torch.nn.Parameter):
        return isinstance(value, _HOST_VALUES)
    plain = value.dtype != torch.bfloat16 and not (value.is_conj() or value.is_neg())
    return plain and _has_values(value) and not _needs_gradient(value)


def _extent(value: Any) -> int:
    if isinstance(value, (torch.Tensor, np.ndarray)):
        return value.nbytes // value.itemsize
    if isinstance(value, (list, tuple, range)):
        return len(value)
    return abs(value) if isinstance(value, int) else 0


def _run_on_torch(function: Any, args: Any, namespace: dict[str, Any]) -> Any:
    args = [_from_ndarray(arg) if _has_tensor_form(arg) else arg for arg in args]
    tensors = _tensors_among(args)
    device = _common_device(tensors)
    with contextlib.ExitStack() as scopes:
        if device is not None and device.type != "cpu":
            scopes.enter_context(device)
        if any(x.requires_grad and _has_values(x) for x in tensors):
            # The loop overwrites entries that the backward pass needs, so it gets copies.
            hooks = torch.autograd.graph.saved_tensors_hooks
            scopes.enter_context(hooks(lambda x: x.detach().clone(), lambda x: x))
        scopes.enter_context(_NumPyScalars())
        return function(*args, **namespace)


def _taking_out(helper: Any) -> Any:
    def call(*args: Any, out: Any = None, **kwargs: Any) -> Any:
        result = helper(*args, **kwargs)
        return result if out is None else write_into(out, result)

    return call if callable(helper) else helper


def on_host(
    *written: str, long: bool = False, cpu_only: bool = False, **on_torch: Any
) -> Callable[[Any], Any]:
    """Run a loop on NumPy views; with gradients, on tensors and with `on_torch` as its `xp`."""
    xp = SimpleNamespace(**{name: _taking_out(value) for name, value in on_torch.items()})
    xp.linalg = xp.fft = xp
    namespace = {"xp": xp} if on_torch else {}

    def decorate(function: Any) -> Any:
        positions = list(map(list(inspect.signature(function).parameters).index, written))

        @functools.wraps(function)
        def run(*args: Any) -> Any:
            is_long = long or max(map(_extent, args), default=0) >= _LONG_LOOP
            if torch.compiler.is_compiling() or not (is_long and _suits_host(args)):
                return _run_on_torch(function, args, namespace)
            tensors = _tensors_among(args)
            copied = list({id(x): x for x in tensors if not x.is_cpu}.values())
            if copied and (cpu_only or (written and len(copied) > 1 and _may_overlap(copied))):
                return _run_on_torch(function, args, namespace)
            views = _HostViews(_common_device(tensors))
            try:
                return views.back(function(*map(views.of, args)))
            finally:
                for position in positions:
                    views.write_back(args[position])

        return run

    return decorate
