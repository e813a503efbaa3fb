"""Sorting and searching, with NumPy's order for NaNs and complex numbers."""

import math
from typing import Any

import torch

from np2torch.runtime.casts import as_tensor
from np2torch.runtime.parameters import (
    _along_or_flat,
    _as_positions,
    _int_tuple,
    _one_dtype,
    _readable,
)

_LONG_TABLE = 4096
_RADIX_LENGTH = 1 << 15  # from here on, torch sorts a vector of integers by radix on a CPU


def _gains_by_radix(a: torch.Tensor) -> bool:
    wide = a.dtype in (torch.float32, torch.float64)
    return a.ndim == 1 and wide and _readable(a) and len(a) >= _RADIX_LENGTH


def _stable_order(a: torch.Tensor, axis: int) -> torch.Tensor:
    """`argsort`. A long float vector is sorted as integers in the same order, which is faster."""
    if _gains_by_radix(a):
        whole = torch.int64 if a.dtype == torch.float64 else torch.int32
        top = torch.iinfo(whole).max
        bits = (a.detach() + 0.0).view(whole)  # adding zero makes the two zeros tie
        negatives = (bits >> top.bit_length()) & top  # their bits count the wrong way
        a = (bits ^ negatives).masked_fill_(a.isnan(), top)
    return a.argsort(dim=axis, stable=True)


def _sort_order(keys: list[torch.Tensor], axis: int) -> torch.Tensor:
    """The stable order by several keys, of which the last counts most."""
    columns = []
    for key in keys:
        parts = [key.imag, key.real] if key.is_complex() else [key]
        columns += parts + [part.isnan() for part in parts if key.is_complex()]
    order = _stable_order(columns[0], axis)
    for column in columns[1:]:
        order = order.gather(axis, _stable_order(column.gather(axis, order), axis))
    return order


def argsort(a: Any, axis: Any = -1, kind: Any = None, *, stable: Any = None) -> torch.Tensor:
    """`np.argsort`, always stable."""
    a, axis = _along_or_flat(torch.atleast_1d(as_tensor(a)), axis)
    return _sort_order([a], axis)


def sort(a: Any, axis: Any = -1, kind: Any = None, *, stable: Any = None) -> torch.Tensor:
    """`np.sort`."""
    a, axis = _along_or_flat(a, axis)
    if _gains_by_radix(a):
        return a.index_select(0, _stable_order(a, 0))
    return a.gather(axis, _sort_order([a], axis)) if a.is_complex() else a.sort(axis).values


def sort_in_place(a: Any, *args: Any, **options: Any) -> None:
    """The `sort` method of an array, or of a list."""
    if isinstance(a, torch.Tensor):
        a.copy_(sort(a.clone(), *args, **options))
    else:
        a.sort(*args, **options)


def sort_complex(a: Any) -> torch.Tensor:
    """`np.sort_complex`."""
    a = sort(a)
    narrow = a.dtype in (torch.int8, torch.uint8, torch.int16, torch.uint16)
    return a if a.is_complex() else a.to(torch.complex64 if narrow else torch.complex128)


def lexsort(keys: Any, axis: int = -1) -> torch.Tensor:
    """`np.lexsort`."""
    columns = [as_tensor(key) for key in keys]
    if len({column.shape for column in columns}) != 1:
        raise ValueError("need one or more keys, all of the same shape")
    return _sort_order(columns, axis)


def argpartition(a: Any, kth: Any, axis: Any = -1, kind: Any = None) -> torch.Tensor:
    """`np.argpartition`, by a full sort: NumPy leaves the order within each part open."""
    a, axis = _along_or_flat(torch.atleast_1d(as_tensor(a)), axis)
    if a.numel() and not all(-a.shape[axis] <= k < a.shape[axis] for k in _int_tuple(kth)):
        raise ValueError(f"kth(={kth}) out of bounds ({a.shape[axis]})")
    return _sort_order([a], axis)


def partition(a: Any, kth: Any, axis: Any = -1, kind: Any = None) -> torch.Tensor:
    """`np.partition`, by a full sort: NumPy leaves the order within each part open."""
    a, axis = _along_or_flat(a, axis)
    return a.gather(axis, argpartition(a, kth, axis))


def partition_in_place(a: Any, *args: Any, **options: Any) -> Any:
    """The `partition` method of an array, or of a string."""
    if not isinstance(a, torch.Tensor):
        return a.partition(*args, **options)
    a.copy_(partition(a.clone(), *args, **options))
    return None


def searchsorted(a: Any, v: Any, side: str = "left", sorter: Any = None) -> torch.Tensor:
    """`np.searchsorted`."""
    a, v = _one_dtype(a, v)
    if a.ndim != 1:
        raise ValueError("the array to search must be one-dimensional")
    a = a if sorter is None else a[_as_positions(sorter, a.device)]
    if a.is_complex():  # a stable sort of both puts each value on the wanted side of its equals
        values, left = v.reshape(-1), side == "left"
        order = _sort_order([torch.cat([values, a] if left else [a, values])], 0)
        counts = (order >= len(values) if left else order < len(a)).cumsum(0)[order.argsort()]
        return (counts[: len(values)] if left else counts[len(a) :]).reshape(v.shape)
    a, v = [(x.byte() if x.dtype == torch.bool else x).contiguous() for x in (a, v)]
    # NaNs sort last, and throw torch's search off. A long table is not worth a pass to find none.
    if not a.is_floating_point() or len(a) > _LONG_TABLE and a.is_cpu and not a[-1].isnan():
        return torch.searchsorted(a, v, side=side)
    known = a == a
    count = known.sum()
    places = torch.searchsorted(a.where(known, math.inf), v, side=side).minimum(count)
    return places if side == "left" else places.masked_fill(v.isnan(), len(a))
