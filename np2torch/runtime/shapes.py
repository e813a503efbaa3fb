"""Reading and changing the shape of an array."""

import math
from collections.abc import Iterator
from typing import Any

import torch

from np2torch.runtime.casts import _common_device, as_tensor
from np2torch.runtime.naming import with_name
from np2torch.runtime.parameters import _checked_axes, _checked_axis, _int_tuple


@with_name("shape")
def shape_of(a: Any) -> tuple[int, ...]:
    """`np.shape`, which also measures lists of strings or other objects."""
    if isinstance(a, (list, tuple, range)):
        inner = {shape_of(item) for item in a}
        if len(inner) > 1:
            raise ValueError("setting an array element with a sequence: the shape is inhomogeneous")
        return (len(a), *(inner.pop() if inner else ()))
    return tuple(getattr(a, "shape", ()))


@with_name("ndim")
def ndim_of(a: Any) -> int:
    """`np.ndim`."""
    return len(shape_of(a))


@with_name("size")
def size_of(a: Any, axis: Any = None) -> int:
    """`np.size`."""
    shape = shape_of(a)
    return math.prod([shape[one] for one in _checked_axes(axis, len(shape))])


def item_at(a: Any, *position: Any) -> Any:
    """`ndarray.item`: one index counts through the flattened array."""
    index = _int_tuple(position[0] if len(position) == 1 else position)
    return (a.reshape(-1) if len(index) == 1 else a)[index].item()


def fill(a: torch.Tensor, value: Any) -> None:
    """`ndarray.fill`."""
    a.fill_(as_tensor(value, a.dtype).to(a.device).clone())


def transpose(a: Any, axes: Any = None, *more_axes: Any) -> torch.Tensor:
    """`np.transpose`: `axes` is the new order of all the axes, reversed by default."""
    a = as_tensor(a)
    if axes is None:
        return a.permute(tuple(range(a.ndim))[::-1])
    return a.permute(_int_tuple(axes) + _int_tuple(more_axes))


def _is_column_major(a: torch.Tensor, order: str | None) -> bool:
    order = (order or "C").upper()
    if order not in ("C", "F", "A"):
        raise ValueError(f"order must be one of 'C', 'F' or 'A' (got {order!r})")
    return order == "F" or order == "A" and not a.is_contiguous() and transpose(a).is_contiguous()


def reshape(a: Any, shape: Any, order: str = "C", *, copy: bool | None = None) -> torch.Tensor:
    """`np.reshape`."""
    a, shape = as_tensor(a), _int_tuple(shape)
    if _is_column_major(a, order):
        return transpose(reshape(transpose(a), shape[::-1], copy=copy))
    if copy is None:
        return a.reshape(shape)
    return (a.clone(memory_format=torch.contiguous_format) if copy else a).view(shape)


def reshaped(a: Any, *shape: Any, order: str = "C", copy: bool | None = None) -> torch.Tensor:
    """`ndarray.reshape`, which takes the sizes one by one or as a sequence."""
    return reshape(a, shape[0] if len(shape) == 1 else shape, order, copy=copy)


def ravel(a: Any, order: str = "C") -> torch.Tensor:
    """`np.ravel`."""
    a = as_tensor(a)
    if order in ("K", "k"):
        return a.permute(sorted(range(a.ndim), key=lambda axis: -a.stride(axis))).ravel()
    return (transpose(a) if _is_column_major(a, order) else a).ravel()


def flatten(a: Any, order: str = "C") -> torch.Tensor:
    """`ndarray.flatten`, which always copies."""
    return ravel(a, order).clone()


def squeeze(a: Any, axis: Any = None) -> torch.Tensor:
    """`np.squeeze`, which refuses an axis whose length is not one."""
    a = as_tensor(a)
    if axis is None or a.ndim == 0 and axis in (0, -1):
        return a.squeeze()
    axes = _checked_axes(axis, a.ndim)
    if any(a.shape[one] != 1 for one in axes):
        raise ValueError("cannot select an axis to squeeze out which has size not equal to one")
    return a.squeeze(axes)


def expand_dims(a: Any, axis: Any) -> torch.Tensor:
    """`np.expand_dims`."""
    a, axes = as_tensor(a), _int_tuple(axis)
    for one in sorted(_checked_axes(axes, a.ndim + len(axes))):
        a = a.unsqueeze(one)
    return a


def moveaxis(a: Any, source: Any, destination: Any) -> torch.Tensor:
    """`np.moveaxis`."""
    return torch.moveaxis(as_tensor(a), _int_tuple(source), _int_tuple(destination))


def rollaxis(a: Any, axis: int, start: int = 0) -> torch.Tensor:
    """`np.rollaxis`: moves `axis` to just before the axis now at `start`."""
    a = as_tensor(a)
    axis = _checked_axis(axis, a.ndim)
    start = start if start == a.ndim else _checked_axis(start, a.ndim)
    return torch.moveaxis(a, axis, start - 1 if axis < start else start)


def atleast_1d(*arys: Any) -> Any:
    """`np.atleast_1d`."""
    return torch.atleast_1d(*[as_tensor(a) for a in arys])


def atleast_2d(*arys: Any) -> Any:
    """`np.atleast_2d`."""
    return torch.atleast_2d(*[as_tensor(a) for a in arys])


def atleast_3d(*arys: Any) -> Any:
    """`np.atleast_3d`."""
    return torch.atleast_3d(*[as_tensor(a) for a in arys])


def ascontiguousarray(a: Any, dtype: Any = None) -> torch.Tensor:
    """`np.ascontiguousarray`, which makes a vector of a scalar."""
    return torch.atleast_1d(as_tensor(a, dtype)).contiguous()


def broadcast_to(array: Any, shape: Any, subok: bool = False) -> torch.Tensor:
    """`np.broadcast_to`."""
    return torch.broadcast_to(as_tensor(array), _int_tuple(shape))


def broadcast_arrays(*args: Any, subok: bool = False) -> tuple[torch.Tensor, ...]:
    """`np.broadcast_arrays`."""
    device = _common_device(args)
    return torch.broadcast_tensors(*[as_tensor(a).to(device) for a in args])


def broadcast_shapes(*args: Any) -> tuple[int, ...]:
    """`np.broadcast_shapes`."""
    return tuple(torch.broadcast_shapes(*[_int_tuple(shape) for shape in args]))


class Broadcast:
    """`np.broadcast`: the common shape of some arrays, and an iterator over their elements."""

    def __init__(self, *arrays: Any) -> None:
        self._arrays = broadcast_arrays(*arrays)
        self.shape = tuple(self._arrays[0].shape)
        self.size = math.prod(self.shape)
        self.ndim = self.nd = len(self.shape)
        self.numiter = len(arrays)
        self.index = 0

    @property
    def iters(self) -> tuple[Iterator[torch.Tensor], ...]:
        return tuple(iter(flatten(a)) for a in self._arrays)

    def reset(self) -> None:
        self.index = 0

    def __iter__(self) -> "Broadcast":
        return self

    def __next__(self) -> tuple[torch.Tensor, ...]:
        if self.index == self.size:
            raise StopIteration
        rest, position = self.index, []
        for length in self.shape[::-1]:
            rest, coordinate = divmod(rest, length)
            position.append(coordinate)
        self.index += 1
        return tuple(a[tuple(position[::-1])].clone() for a in self._arrays)


def sliding_window_view(
    x: Any, window_shape: Any, axis: Any = None, *, subok: bool = False, writeable: bool = False
) -> torch.Tensor:
    """`np.lib.stride_tricks.sliding_window_view`."""
    x = as_tensor(x)
    axes = range(x.ndim) if axis is None else [_checked_axis(i, x.ndim) for i in _int_tuple(axis)]
    for one, width in zip(axes, _int_tuple(window_shape), strict=True):
        x = x.unfold(one, width, 1)
    return x
