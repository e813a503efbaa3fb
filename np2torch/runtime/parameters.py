"""The kinds of argument that NumPy's array routines share: axes, shapes, positions and `out`."""

import operator
from typing import Any

import torch

from np2torch.runtime.casts import as_tensor, promoted


def _one_dtype(*xs: Any) -> tuple[torch.Tensor, ...]:
    """The operands in their common dtype; unlike in a ufunc, Python numbers count in full."""
    return promoted(*[as_tensor(x) for x in xs])


def _is_single(x: Any) -> bool:
    return not isinstance(x, (list, tuple, range)) and getattr(x, "ndim", 0) == 0


def _readable(x: torch.Tensor) -> bool:
    """Whether values can be checked for free: on the host, and not hidden by tracing or `vmap`."""
    if torch.compiler.is_compiling():
        return False
    return x.is_cpu and type(x) is torch.Tensor and torch.func.debug_unwrap(x) is x


def _int_tuple(sizes: Any) -> tuple[int, ...]:
    """One integer, or any sequence of them, as a tuple."""
    sizes = [sizes] if _is_single(sizes) else sizes
    return tuple([n if isinstance(n, int) else operator.index(n) for n in sizes])


def _checked_axis(axis: Any, ndim: int) -> int:
    axis = operator.index(axis)
    if not -ndim <= axis < ndim:
        raise IndexError(f"axis {axis} is out of bounds for array of dimension {ndim}")
    return axis % ndim


def _checked_axes(axis: Any, ndim: int) -> tuple[int, ...]:
    """The axes that `axis` names, counted from the front; None names them all."""
    if axis is None:
        return tuple(range(ndim))
    axes = tuple([_checked_axis(one, ndim) for one in _int_tuple(axis)])
    if len(set(axes)) < len(axes):
        raise ValueError("repeated axis")
    return axes


def _along_or_flat(a: Any, axis: Any) -> tuple[torch.Tensor, int]:
    """The array and the axis to work along; with no axis, the flattened array."""
    a = as_tensor(a)
    return (a.reshape(-1), 0) if axis is None else (a, _checked_axis(axis, a.ndim))


def _as_positions(indices: Any, device: Any = None) -> torch.Tensor:
    positions = as_tensor(indices)
    if positions.is_floating_point() and positions.numel() and positions is indices:
        raise TypeError("arrays used as indices must be of integer type")
    return positions.to(device, torch.int64)


def _stored(result: torch.Tensor, out: Any) -> torch.Tensor:
    """The result, put in `out` if there is one; unlike a ufunc's, it is not broadcast."""
    if out is None:
        return result
    if out.shape != result.shape:
        raise ValueError(f"output array has shape {tuple(out.shape)}, not {tuple(result.shape)}")
    if not torch.can_cast(result.dtype, out.dtype):
        raise TypeError(f"cannot cast the result from {result.dtype} to {out.dtype}")
    return out.copy_(result)
