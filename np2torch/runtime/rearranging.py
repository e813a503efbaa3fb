"""Repeating, shifting and mirroring the entries of an array."""

import math
from typing import Any

import torch

from np2torch.runtime.casts import as_tensor
from np2torch.runtime.parameters import (
    _along_or_flat,
    _as_positions,
    _checked_axes,
    _checked_axis,
    _int_tuple,
)


def tile(A: Any, reps: Any) -> torch.Tensor:
    """`np.tile`."""
    return torch.tile(as_tensor(A), _int_tuple(reps))


def repeat(a: Any, repeats: Any, axis: Any = None) -> torch.Tensor:
    """`np.repeat`: each entry in turn, unlike `Tensor.repeat`."""
    a, axis = _along_or_flat(torch.atleast_1d(as_tensor(a)), axis)
    if isinstance(repeats, int):
        return torch.repeat_interleave(a, repeats, axis)
    counts = _as_positions(repeats).expand(a.shape[axis])
    size = int(counts.sum()) if counts.is_cpu else None  # saves asking the device
    return torch.repeat_interleave(a, counts.to(a.device), axis, output_size=size)


def roll(a: Any, shift: Any, axis: Any = None) -> torch.Tensor:
    """`np.roll`, where shifts and axes broadcast against each other."""
    a = as_tensor(a)
    shifts = _int_tuple(shift if isinstance(shift, int) else as_tensor(shift).long().tolist())
    if axis is None:
        return torch.roll(a, sum(shifts))
    axes = tuple([_checked_axis(one, a.ndim) for one in _int_tuple(axis)])
    if len(shifts) == 1 or len(axes) == 1:
        shifts, axes = shifts * len(axes), axes * len(shifts)
    return torch.roll(a, shifts, axes)


def resize(a: Any, new_shape: Any) -> torch.Tensor:
    """`np.resize`: repeats the entries to fill the new shape."""
    a, shape = as_tensor(a).reshape(-1), _int_tuple(new_shape)
    if min(shape, default=0) < 0:
        raise ValueError("all elements of `new_shape` must be non-negative")
    if len(a) == 0:
        return a.new_zeros(shape)
    size = math.prod(shape)
    return a.repeat(-(-size // len(a)))[:size].reshape(shape)


def flip(m: Any, axis: Any = None) -> torch.Tensor:
    """`np.flip`, as a copy."""
    m = as_tensor(m)
    return torch.flip(m, _checked_axes(axis, m.ndim))


def trim_zeros(filt: Any, trim: str = "fb", axis: Any = None) -> Any:
    """`np.trim_zeros`: a list stays a list."""
    values, trim = as_tensor(filt), trim.lower()
    if trim not in ("fb", "bf", "f", "b"):
        raise ValueError(f"unexpected character(s) in `trim`: {trim!r}")
    found, kept = values.nonzero(), [slice(None)] * values.ndim
    for one in _checked_axes(axis, values.ndim):
        if len(found) == 0:
            kept[one] = slice(0)
            continue
        first, last = int(found[:, one].min()), int(found[:, one].max())
        kept[one] = slice(first if "f" in trim else None, last + 1 if "b" in trim else None)
    return filt[kept[0]] if len(kept) == 1 else values[tuple(kept)]
