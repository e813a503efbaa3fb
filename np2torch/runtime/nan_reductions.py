"""Reductions that skip NaNs."""

import math
from collections.abc import Callable
from typing import Any

import torch

from np2torch.runtime.casts import as_tensor
from np2torch.runtime.reductions import (
    argmax,
    argmin,
    array_all,
    array_max,
    array_mean,
    array_min,
    array_prod,
    array_sum,
    array_var,
    count_nonzero,
    cumprod,
    cumsum,
)


def _nans_as(a: Any, value: float) -> torch.Tensor:
    a = as_tensor(a)
    return a.masked_fill(a.isnan(), value) if a.is_floating_point() or a.is_complex() else a


def nansum(a: Any, *args: Any, **options: Any) -> torch.Tensor:
    """`np.nansum`."""
    return array_sum(_nans_as(a, 0), *args, **options)


def nanprod(a: Any, *args: Any, **options: Any) -> torch.Tensor:
    """`np.nanprod`."""
    return array_prod(_nans_as(a, 1), *args, **options)


def nancumsum(a: Any, axis: Any = None, dtype: Any = None) -> torch.Tensor:
    """`np.nancumsum`."""
    return cumsum(_nans_as(a, 0), axis, dtype)


def nancumprod(a: Any, axis: Any = None, dtype: Any = None) -> torch.Tensor:
    """`np.nancumprod`."""
    return cumprod(_nans_as(a, 1), axis, dtype)


def nanmean(a: Any, *args: Any, where: Any = True, **options: Any) -> torch.Tensor:
    """`np.nanmean`."""
    a = as_tensor(a)
    return array_mean(a, *args, where=~a.isnan() & as_tensor(where), **options)


def nanvar(
    a: Any, axis: Any = None, dtype: Any = None, *, where: Any = True, **options: Any
) -> torch.Tensor:
    """`np.nanvar`."""
    a = as_tensor(a)
    present = ~a.isnan() & as_tensor(where)
    variance = array_var(a, axis, dtype, where=present, **options)
    if not (a.is_floating_point() or a.is_complex()):
        return variance
    count = count_nonzero(present, axis, keepdims=options.get("keepdims", False))
    return variance.masked_fill(
        count <= options.get("correction", options.get("ddof", 0)), math.nan
    )


def nanstd(a: Any, *args: Any, **options: Any) -> torch.Tensor:
    """`np.nanstd`."""
    return nanvar(a, *args, **options).sqrt()


def _nan_extreme(
    extreme: Callable, loser: float, a: Any, axis: Any, keepdims: bool = False, **options: Any
) -> torch.Tensor:
    a = as_tensor(a)
    result = extreme(_nans_as(a, loser), axis, keepdims=keepdims, **options)
    if not a.is_floating_point() or options.get("initial") is not None:
        return result
    return result.masked_fill(array_all(a.isnan(), axis, keepdims=keepdims), math.nan)


def nanmax(a: Any, axis: Any = None, **options: Any) -> torch.Tensor:
    """`np.nanmax`."""
    return _nan_extreme(array_max, -math.inf, a, axis, **options)


def nanmin(a: Any, axis: Any = None, **options: Any) -> torch.Tensor:
    """`np.nanmin`."""
    return _nan_extreme(array_min, math.inf, a, axis, **options)


def _nans_losing(a: Any, axis: Any, loser: float) -> torch.Tensor:
    a = as_tensor(a)
    if a.numel() and array_all(a.isnan(), axis).any():
        raise ValueError("All-NaN slice encountered")
    return _nans_as(a, loser)


def nanargmax(a: Any, axis: Any = None, *, keepdims: bool = False) -> torch.Tensor:
    """`np.nanargmax`."""
    return argmax(_nans_losing(a, axis, -math.inf), axis, keepdims=keepdims)


def nanargmin(a: Any, axis: Any = None, *, keepdims: bool = False) -> torch.Tensor:
    """`np.nanargmin`."""
    return argmin(_nans_losing(a, axis, math.inf), axis, keepdims=keepdims)
