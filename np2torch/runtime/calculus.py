"""Differences, integrals and interpolation of sampled functions."""

import math
from typing import Any

import torch

from np2torch.runtime.casts import as_tensor, inexact, promoted
from np2torch.runtime.parameters import (
    _checked_axes,
    _checked_axis,
    _is_single,
    _one_dtype,
    _readable,
)


def diff(
    a: Any, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None
) -> torch.Tensor:
    """`np.diff`, where what is put at the ends may be a number."""
    if n == 0:
        return a
    a = as_tensor(a)
    if prepend is not None or append is not None:
        shape = list(a.shape)
        shape[axis] = 1
        parts = _one_dtype(*[part for part in (prepend, a, append) if part is not None])
        a = torch.cat([part if part.ndim else part.expand(shape) for part in parts], axis)
    return torch.diff(a, n, axis)


def ediff1d(ary: Any, to_end: Any = None, to_begin: Any = None) -> torch.Tensor:
    """`np.ediff1d`."""
    ary = as_tensor(ary).reshape(-1)
    parts = [as_tensor(x) for x in (to_begin, ary[1:] - ary[:-1], to_end) if x is not None]
    if not all(torch.can_cast(part.dtype, ary.dtype) for part in parts):
        raise TypeError("dtype of `to_begin` and `to_end` must be compatible with input `ary`")
    return torch.cat([part.reshape(-1).to(ary.device, ary.dtype) for part in parts])


def _slopes(f: torch.Tensor, spacing: Any, edge_order: int) -> torch.Tensor:
    """The derivative along the last axis, for a step or for the coordinates of the samples."""
    if f.shape[-1] <= edge_order:
        raise ValueError("at least (edge_order + 1) elements are required for a gradient")
    if _is_single(spacing):
        slopes = f.diff() / spacing
        inner = (f[..., 2:] - f[..., :-2]) / (2.0 * spacing)
    else:
        steps = inexact(spacing).to(f.device).diff()
        if steps.shape != (f.shape[-1] - 1,):
            raise ValueError("distances must be scalars or match the length of their dimension")
        slopes, share = f.diff() / steps, steps[:-1] / (steps[:-1] + steps[1:])
        inner = slopes[..., :-1] + share * slopes.diff()
    first, last = slopes[..., :1], slopes[..., -1:]
    if edge_order == 2:  # a parabola's mean slope over a step is the mean of those at its ends
        first, last = 2 * first - inner[..., :1], 2 * last - inner[..., -1:]
    return torch.cat([first, inner, last], -1).to(f.dtype)


def gradient(f: Any, *varargs: Any, axis: Any = None, edge_order: int = 1) -> Any:
    """`np.gradient`: an array for one axis, a tuple for several."""
    f = inexact(f)
    axes, spacings = _checked_axes(axis, f.ndim), varargs or (1.0,)
    if len(spacings) == 1 and _is_single(spacings[0]):
        spacings = spacings * len(axes)
    if len(spacings) != len(axes):
        raise TypeError("invalid number of arguments")
    if edge_order > 2:
        raise ValueError("'edge_order' greater than 2 not supported")
    results = [
        _slopes(f.movedim(one, -1), spacing, edge_order).movedim(-1, one)
        for one, spacing in zip(axes, spacings)
    ]
    return results[0] if len(results) == 1 else tuple(results)


def trapezoid(y: Any, x: Any = None, dx: Any = 1.0, axis: int = -1) -> torch.Tensor:
    """`np.trapezoid`."""
    y = as_tensor(y)
    axis = _checked_axis(axis, y.ndim) - y.ndim
    trailing = (slice(None),) * (-1 - axis)
    if x is not None:
        x = as_tensor(x)
        dx = x.diff()[(..., *[None] * len(trailing))] if x.ndim == 1 else x.diff(dim=axis)
    dx, heights = promoted(dx, y[(..., slice(1, None), *trailing)] + y[(..., slice(-1), *trailing)])
    return (inexact(dx * heights) / 2.0).sum(axis)


def interp(
    x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None, period: Any = None
) -> torch.Tensor:
    """`np.interp`."""
    x, xp, fp = promoted(as_tensor(x, torch.float64), xp, fp)
    if fp.is_complex():
        parts = []
        for part in (torch.real, torch.imag):
            low, high = [e if e is None else part(as_tensor(e, fp.dtype)) for e in (left, right)]
            parts.append(interp(x.real, xp.real, part(fp), low, high, period))
        return torch.complex(*parts)
    if xp.ndim != 1 or xp.shape != fp.shape or len(xp) == 0:
        raise ValueError("xp and fp must be vectors of the same length, and not empty")
    if period is not None:
        if period == 0:
            raise ValueError("period must be a non-zero value")
        period, left, right = abs(period), None, None
        x, (xp, order) = x % period, torch.sort(xp % period)
        xp = torch.cat([xp[-1:] - period, xp, xp[:1] + period])
        fp = fp[torch.cat([order[-1:], order, order[:1]])]
    shape, x = x.shape, x.reshape(-1)
    lower = (torch.searchsorted(xp.contiguous(), x.contiguous(), right=True) - 1).clamp(min=0)
    upper = (lower + 1).clamp(max=len(xp) - 1)
    x0, x1, f0, f1 = [table.index_select(0, at) for table in (xp, fp) for at in (lower, upper)]
    # No division by zero even where the result is not used: it would spoil the gradient.
    slope = (f1 - f0) / torch.where(x1 == x0, 1.0, x1 - x0)
    result = slope * (x - x0) + f0
    if not (_readable(result) and result.sum().isfinite()):
        result = torch.where(result.isnan(), slope * (x - x1) + f1, result)
        result = torch.where(result.isnan() & (f0 == f1) & ((x == x) | (len(xp) == 1)), f0, result)
        result = torch.where((x == x0) & ~slope.isfinite(), f0, result)
    below = fp[0] if left is None else as_tensor(left, fp.dtype)
    above = fp[-1] if right is None else as_tensor(right, fp.dtype)
    return torch.where(x < xp[0], below, torch.where(x > xp[-1], above, result)).reshape(shape)


def unwrap(
    p: Any, discont: Any = None, axis: int = -1, *, period: Any = 2 * math.pi
) -> torch.Tensor:
    """`np.unwrap`."""
    p, period = promoted(p, period)
    p = p.movedim(axis, -1)
    steps, whole = p.diff(), not p.is_floating_point()
    half = period // 2 if whole else period / 2
    wrapped = (steps + half) % period - half
    # A step of exactly half a period keeps its direction.
    wrapped = torch.where((wrapped == -half) & (steps > 0) & (2 * half == period), half, wrapped)
    small = steps.abs() < (period / 2 if discont is None else discont)
    corrections = torch.where(small, 0, wrapped - steps).cumsum(-1).to(p.dtype)
    return torch.cat([p[..., :1], p[..., 1:] + corrections], -1).movedim(-1, axis)
