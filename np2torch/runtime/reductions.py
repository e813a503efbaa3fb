"""Reductions and running totals, with NumPy's axes, dtypes and keywords."""

import math
from collections.abc import Callable
from typing import Any

import torch

from np2torch.runtime.casts import as_tensor, inexact, torch_dtype
from np2torch.runtime.naming import with_name


def _reduction_rows(a: torch.Tensor, axis: Any, keepdims: bool = False) -> torch.Tensor:
    """`a` in the shape of a reduction's result, plus a last axis of the entries to reduce."""
    if axis is None or (a.ndim == 0 and axis in (0, -1)):
        return a.reshape([1] * (a.ndim if keepdims else 0) + [a.numel()])
    axes = [range(a.ndim)[i] for i in (axis if isinstance(axis, (tuple, list)) else [axis])]
    kept = [i for i in range(a.ndim) if i not in axes]
    shape = [1 if i in axes else n for i, n in enumerate(a.shape) if keepdims or i in kept]
    return a.permute(kept + axes).reshape(shape + [math.prod([a.shape[i] for i in axes])])


def _filled_outside(a: torch.Tensor, where: Any, fill: Any) -> torch.Tensor:
    if where is True:
        return a
    return torch.where(as_tensor(where).expand(a.shape), a, as_tensor(fill, a.dtype))


def _led_by(rows: torch.Tensor, initial: Any) -> torch.Tensor:
    if initial is None:
        return rows
    first = as_tensor(initial, rows.dtype).to(rows.device)
    return torch.cat([first.expand(*rows.shape[:-1], 1), rows], -1)


def _totalled(total: Callable, a: torch.Tensor, dim: int, dtype: Any) -> torch.Tensor:
    """A sum or product in NumPy's dtype. Integers wrap round the same way in int64."""
    if dtype is None:
        result = total(a, dim)
        return result if a.dtype.is_signed or a.dtype == torch.bool else result.to(torch.uint64)
    a = as_tensor(a, torch_dtype(dtype))
    return total(a if a.dtype.is_signed else a.long(), dim).to(a.dtype)


def _total_from(initial: Any, total: Callable, rows: torch.Tensor, dtype: Any) -> torch.Tensor:
    result = _totalled(total, rows, -1, dtype)
    if initial is None:
        return result
    return _totalled(total, _led_by(result[..., None], initial), -1, result.dtype)


@with_name("sum")
def array_sum(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    *,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> torch.Tensor:
    """`np.sum`."""
    rows = _reduction_rows(_filled_outside(as_tensor(a), where, 0), axis, keepdims)
    return _total_from(initial, torch.sum, rows, dtype)


@with_name("prod")
def array_prod(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    *,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> torch.Tensor:
    """`np.prod`."""
    rows = _reduction_rows(_filled_outside(as_tensor(a), where, 1), axis, keepdims)
    return _total_from(initial, torch.prod, rows, dtype)


def _contenders(a: Any, axis: Any, keepdims: bool, initial: Any, where: Any) -> torch.Tensor:
    if initial is None and where is not True:
        raise ValueError("a minimum or maximum with `where` needs `initial`")
    rows = _reduction_rows(_filled_outside(as_tensor(a), where, initial), axis, keepdims)
    rows = _led_by(rows, initial)
    if rows.shape[-1] == 0:
        raise ValueError("a zero-size array has no minimum or maximum")
    return rows


@with_name("max")
def array_max(
    a: Any, axis: Any = None, *, keepdims: bool = False, initial: Any = None, where: Any = True
) -> torch.Tensor:
    """`np.max`."""
    return _contenders(a, axis, keepdims, initial, where).amax(-1)


@with_name("min")
def array_min(
    a: Any, axis: Any = None, *, keepdims: bool = False, initial: Any = None, where: Any = True
) -> torch.Tensor:
    """`np.min`."""
    return _contenders(a, axis, keepdims, initial, where).amin(-1)


def ptp(a: Any, axis: Any = None, *, keepdims: bool = False) -> torch.Tensor:
    """`np.ptp`."""
    rows = _contenders(a, axis, keepdims, None, True)
    return rows.amax(-1) - rows.amin(-1)


def argmax(a: Any, axis: Any = None, *, keepdims: bool = False) -> torch.Tensor:
    """`np.argmax`, of booleans too."""
    rows = _contenders(a, axis, keepdims, None, True)
    return (rows.byte() if rows.dtype == torch.bool else rows).argmax(-1)


def argmin(a: Any, axis: Any = None, *, keepdims: bool = False) -> torch.Tensor:
    """`np.argmin`, of booleans too."""
    rows = _contenders(a, axis, keepdims, None, True)
    return (rows.byte() if rows.dtype == torch.bool else rows).argmin(-1)


@with_name("any")
def array_any(
    a: Any, axis: Any = None, *, keepdims: bool = False, where: Any = True
) -> torch.Tensor:
    """`np.any`."""
    truths = _filled_outside(as_tensor(a).bool(), where, False)
    return _reduction_rows(truths, axis, keepdims).any(-1)


@with_name("all")
def array_all(
    a: Any, axis: Any = None, *, keepdims: bool = False, where: Any = True
) -> torch.Tensor:
    """`np.all`."""
    truths = _filled_outside(as_tensor(a).bool(), where, True)
    return _reduction_rows(truths, axis, keepdims).all(-1)


def count_nonzero(a: Any, axis: Any = None, *, keepdims: bool = False) -> torch.Tensor:
    """`np.count_nonzero`."""
    return _reduction_rows(as_tensor(a).bool(), axis, keepdims).sum(-1)


@with_name("mean")
def array_mean(
    a: Any, axis: Any = None, dtype: Any = None, *, keepdims: bool = False, where: Any = True
) -> torch.Tensor:
    """`np.mean`."""
    a = inexact(a) if dtype is None else as_tensor(a, torch_dtype(dtype))
    rows = _reduction_rows(inexact(_filled_outside(a, where, 0)), axis, keepdims)
    if where is True:
        return rows.mean(-1).to(a.dtype)
    count = _reduction_rows(as_tensor(where).expand(a.shape), axis, keepdims).sum(-1)
    return (rows.sum(-1) / count).to(a.dtype)


@with_name("var")
def array_var(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    *,
    ddof: Any = 0,
    keepdims: bool = False,
    where: Any = True,
    mean: Any = None,
    correction: Any = None,
) -> torch.Tensor:
    """`np.var`."""
    a = inexact(a if dtype is None else as_tensor(a, torch_dtype(dtype)))
    center = array_mean(a, axis, keepdims=True, where=where) if mean is None else as_tensor(mean)
    deviations = _reduction_rows(_filled_outside(a - center, where, 0), axis, keepdims)
    squares = (deviations * deviations.conj()).real.sum(-1)
    if where is True:
        count = torch.full_like(squares, deviations.shape[-1], dtype=torch.float64)
    else:
        count = count_nonzero(as_tensor(where).expand(a.shape), axis, keepdims=keepdims).double()
    freedom = count - (ddof if correction is None else correction)
    return (squares / freedom.clamp(min=0)).to(torch_dtype(dtype) or squares.dtype)


@with_name("std")
def array_std(a: Any, axis: Any = None, dtype: Any = None, **options: Any) -> torch.Tensor:
    """`np.std`."""
    return array_var(a, axis, dtype, **options).sqrt()


def _running(
    total: Callable, a: Any, axis: Any, dtype: Any, initial: int | None = None
) -> torch.Tensor:
    a = as_tensor(a)
    if axis is None or a.ndim == 0:
        a, axis = a.reshape(-1), axis or 0
    if initial is not None:
        a = _led_by(a.movedim(int(axis), -1), initial).movedim(-1, int(axis))
    return _totalled(total, a, int(axis), dtype)


def cumsum(
    a: Any, axis: Any = None, dtype: Any = None, *, include_initial: bool = False
) -> torch.Tensor:
    """`np.cumsum` and `np.cumulative_sum`."""
    return _running(torch.cumsum, a, axis, dtype, 0 if include_initial else None)


def cumprod(
    a: Any, axis: Any = None, dtype: Any = None, *, include_initial: bool = False
) -> torch.Tensor:
    """`np.cumprod` and `np.cumulative_prod`."""
    return _running(torch.cumprod, a, axis, dtype, 1 if include_initial else None)
