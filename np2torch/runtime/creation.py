"""New tensors: copies of data, constant fills, identities and triangles."""

import itertools
from collections.abc import Iterable
from typing import Any

import torch

from np2torch.runtime.casts import as_tensor, torch_dtype
from np2torch.runtime.naming import with_name


def _size_of(shape: Any) -> Any:
    """A NumPy shape, which may be one number or an array, as torch takes it."""
    if isinstance(shape, (tuple, list)):
        return shape
    return [shape] if isinstance(shape, int) else as_tensor(shape).reshape(-1).tolist()


def _laid_out(a: torch.Tensor, order: str | None) -> torch.Tensor:
    if order in ("F", "f"):
        backwards = list(range(a.ndim))[::-1]
        return a.permute(backwards).contiguous().permute(backwards)
    return a.contiguous() if order in ("C", "c") else a


@with_name("array")
def new_array(
    object: Any,
    dtype: Any = None,
    *,
    copy: bool | None = True,
    order: str | None = "K",
    subok: bool = False,
    ndmin: int = 0,
) -> torch.Tensor:
    """`np.array`."""
    result = _laid_out(as_tensor(object, torch_dtype(dtype)), order)
    if copy is False and isinstance(object, (torch.Tensor, list, tuple)) and result is not object:
        raise ValueError("Unable to avoid copy while creating an array as requested.")
    if copy and not isinstance(object, (list, tuple)):
        result = result.clone()
    return result[(None,) * (ndmin - result.ndim)] if ndmin > result.ndim else result


def asarray(
    a: Any, dtype: Any = None, order: str | None = None, *, copy: bool | None = None
) -> torch.Tensor:
    """`np.asarray`."""
    return new_array(a, dtype, copy=copy, order=order)


def asarray_chkfinite(a: Any, dtype: Any = None, order: str | None = None) -> torch.Tensor:
    """`np.asarray_chkfinite`."""
    a = asarray(a, dtype, order)
    if not a.isfinite().all():
        raise ValueError("array must not contain infs or NaNs")
    return a


@with_name("copy")
def array_copy(a: Any, order: str = "K", subok: bool = False) -> torch.Tensor:
    """`np.copy`."""
    return _laid_out(as_tensor(a).clone(), order)


def zeros(shape: Any, dtype: Any = None, order: str = "C") -> torch.Tensor:
    """`np.zeros`."""
    return _laid_out(torch.zeros(_size_of(shape), dtype=torch_dtype(dtype or float)), order)


def ones(shape: Any, dtype: Any = None, order: str = "C") -> torch.Tensor:
    """`np.ones`."""
    return _laid_out(torch.ones(_size_of(shape), dtype=torch_dtype(dtype or float)), order)


def empty(shape: Any, dtype: Any = None, order: str = "C") -> torch.Tensor:
    """`np.empty`."""
    return _laid_out(torch.empty(_size_of(shape), dtype=torch_dtype(dtype or float)), order)


def full(shape: Any, fill_value: Any, dtype: Any = None, order: str = "C") -> torch.Tensor:
    """`np.full`, whose value may be an array."""
    filled = as_tensor(fill_value, torch_dtype(dtype)).expand(_size_of(shape))
    return _laid_out(filled.clone(memory_format=torch.contiguous_format), order)


def empty_like(
    prototype: Any, dtype: Any = None, order: str = "K", subok: bool = True, shape: Any = None
) -> torch.Tensor:
    """`np.empty_like`."""
    a = as_tensor(prototype)
    if shape is None:
        return _laid_out(torch.empty_like(a, dtype=torch_dtype(dtype)), order)
    return _laid_out(a.new_empty(_size_of(shape), dtype=torch_dtype(dtype)), order)


def zeros_like(a: Any, *args: Any, **options: Any) -> torch.Tensor:
    """`np.zeros_like`."""
    return empty_like(a, *args, **options).zero_()


def ones_like(a: Any, *args: Any, **options: Any) -> torch.Tensor:
    """`np.ones_like`."""
    return empty_like(a, *args, **options).fill_(1)


def full_like(a: Any, fill_value: Any, *args: Any, **options: Any) -> torch.Tensor:
    """`np.full_like`, whose value may be an array."""
    return empty_like(a, *args, **options).copy_(as_tensor(fill_value))


def eye(N: Any, M: Any = None, k: Any = 0, dtype: Any = None, order: str = "C") -> torch.Tensor:
    """`np.eye`."""
    result = zeros((N, N if M is None else M), dtype, order)
    result.diagonal(int(k)).fill_(1)
    return result


def tri(N: Any, M: Any = None, k: Any = 0, dtype: Any = None) -> torch.Tensor:
    """`np.tri`."""
    return ones((N, N if M is None else M), bool).tril(int(k)).to(torch_dtype(dtype or float))


def vander(x: Any, N: Any = None, increasing: bool = False) -> torch.Tensor:
    """`np.vander`."""
    x = as_tensor(x)
    if x.ndim != 1:
        raise ValueError("x must be a one-dimensional array or sequence.")
    wide = torch.float64 if x.is_floating_point() else torch.int64
    x = x.to(torch.complex128 if x.is_complex() else wide)
    first = torch.arange(len(x) if N is None else int(N), device=x.device) == 0
    powers = torch.where(first, 1, x[:, None]).cumprod(1)
    return powers if increasing else powers.flip(1)


def fromiter(iter: Iterable, dtype: Any, count: Any = -1) -> torch.Tensor:
    """`np.fromiter`."""
    items = list(iter if count < 0 else itertools.islice(iter, int(count)))
    if len(items) < count:
        raise ValueError(f"iterator too short: expected {int(count)} items, got {len(items)}")
    return as_tensor(items, torch_dtype(dtype))
