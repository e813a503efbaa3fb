"""Masks and matrix products in forms that keep their shapes, so that the compiler fuses them."""

from typing import Any

import torch

from np2torch.runtime.casts import as_tensor, inexact
from np2torch.runtime.operators import matmul, multiply


def _over_leading_axes(mask: Any, x: torch.Tensor) -> torch.Tensor:
    mask = as_tensor(mask).to(x.device)
    if mask.shape != x.shape[: mask.ndim]:
        raise IndexError(f"a mask of shape {tuple(mask.shape)} cannot index {tuple(x.shape)}")
    return mask.reshape(mask.shape + (1,) * (x.ndim - mask.ndim))


def keep_where(x: Any, mask: Any, other: int = 1) -> torch.Tensor:
    """`x[mask]` in place, with a harmless value elsewhere so that no gradient is NaN."""
    x = as_tensor(x)
    return torch.where(
        _over_leading_axes(mask, x), x, bool(other) if x.dtype == torch.bool else other
    )


def assign_where(x: torch.Tensor, mask: Any, value: torch.Tensor) -> None:
    """`x[mask] = value[mask]`, without gathering."""
    x.copy_(torch.where(_over_leading_axes(mask, x), value.to(x.dtype), x))


def mean_where(x: Any, mask: Any) -> torch.Tensor:
    """`x[mask].mean()`, without gathering."""
    x = inexact(x)
    mask = _over_leading_axes(mask, x).expand_as(x)
    wide = torch.promote_types(x.dtype, torch.float32)
    return (torch.where(mask, x, 0).sum(dtype=wide) / mask.sum()).to(x.dtype)


def is_elementwise(arrays: Any, scalars: Any = ()) -> bool:
    """Whether the arrays have one shape, and the scalars are constants without axes."""
    if not all(isinstance(x, torch.Tensor) and x.shape == arrays[0].shape for x in arrays):
        return False
    return all(_is_scalar(s) and not getattr(s, "requires_grad", False) for s in scalars)


def _is_scalar(x: Any) -> bool:
    return x.ndim == 0 if isinstance(x, torch.Tensor) else isinstance(x, (int, float, complex))


def scaled_matmul(a: Any, b: Any, right: Any) -> Any:
    """`a * b @ right`, scaling the product where that is smaller than the matrix."""
    factor, left = (a, b) if _is_scalar(a) else (b, a)
    if _is_scalar(factor) and isinstance(left, torch.Tensor) and isinstance(right, torch.Tensor):
        plain = left.dtype == right.dtype and left.dtype in (torch.float32, torch.float64)
        keeps_dtype = getattr(factor, "dtype", left.dtype) == left.dtype
        shrinks = right.ndim == 1 or (right.ndim == 2 and right.shape[1] <= right.shape[0])
        if plain and keeps_dtype and shrinks:
            return factor * (left @ right)
    return matmul(multiply(a, b), right)
