"""Ranges, grids and windows. Points are computed in NumPy's order, so they agree to the bit."""

import math
from collections.abc import Callable
from typing import Any

import torch

from np2torch.runtime.casts import _common_device, as_tensor, inexact, promoted, torch_dtype
from np2torch.runtime.naming import with_name


def _range_bound(x: Any) -> Any:
    """A Python number, unless a tensor is needed to keep its precision or gradient."""
    if isinstance(x, (int, float)):
        return x
    x = as_tensor(x).reshape(())
    return x if x.is_floating_point() else int(x)


def arange(start: Any = 0, stop: Any = None, step: Any = None, dtype: Any = None) -> torch.Tensor:
    """`np.arange`."""
    bounds = (0, start) if stop is None else (start, stop)
    start, stop, step = (_range_bound(x) for x in (*bounds, 1 if step is None else step))
    dtype = torch_dtype(dtype)
    whole = isinstance(start, int) and isinstance(stop, int) and isinstance(step, int)
    if whole and (dtype is None or not dtype.is_floating_point):
        stop = max(start, stop) if step > 0 else min(start, stop)
        return torch.arange(start, stop, step).to(dtype or torch.int64)
    first, second = (as_tensor(x).to(dtype or torch.float64) for x in (start, start + step))
    count = (stop - start) / step
    count = math.ceil(count.item() if isinstance(count, torch.Tensor) else count)
    index = torch.arange(max(count, 0), device=second.device)
    return torch.where(index == 1, second, first + index.to(first.dtype) * (second - first))


def linspace(
    start: Any,
    stop: Any,
    num: Any = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: Any = None,
    axis: int = 0,
) -> Any:
    """`np.linspace`."""
    if num < 0:
        raise ValueError(f"Number of samples, {num}, must be non-negative.")
    start, stop = map(inexact, promoted(start, stop))
    span, gaps = stop - start, num - 1 if endpoint else num
    # A tensor divisor, since CUDA would multiply by a number's reciprocal.
    step = span / torch.full_like(span, max(int(gaps), 1))
    index = torch.arange(num, dtype=span.real.dtype, device=span.device)
    points = index.reshape([len(index)] + [1] * span.ndim) * step + start
    if endpoint and num > 1:
        points[-1] = stop
    dtype = torch_dtype(dtype) or points.dtype
    if not (dtype.is_floating_point or dtype.is_complex or dtype == torch.bool):
        points = points.floor()
    points = points.movedim(0, axis).to(dtype)
    return (points, step if gaps > 0 else math.nan) if retstep else points


def logspace(
    start: Any,
    stop: Any,
    num: Any = 50,
    endpoint: bool = True,
    base: Any = 10.0,
    dtype: Any = None,
    axis: int = 0,
) -> torch.Tensor:
    """`np.logspace`."""
    if not isinstance(base, (int, float)):
        start, stop, base = torch.broadcast_tensors(*map(as_tensor, (start, stop, base)))
    base, exponents = promoted(base, linspace(start, stop, num, endpoint))
    # The last axis is strided so that torch calls the C library's pow, which is exact for 10**k.
    powers = base ** torch.stack([exponents, exponents], -1)[..., 0]
    return powers.movedim(0, axis).to(torch_dtype(dtype) or powers.dtype)


def geomspace(
    start: Any, stop: Any, num: Any = 50, endpoint: bool = True, dtype: Any = None, axis: int = 0
) -> torch.Tensor:
    """`np.geomspace`."""
    widest = torch.zeros((), dtype=torch_dtype(dtype or float))
    start, stop, _ = map(inexact, promoted(as_tensor(start), as_tensor(stop), widest))
    if (start == 0).any() or (stop == 0).any():
        raise ValueError("Geometric sequence cannot include zero")
    direction = start.sgn()
    points = logspace((start / direction).log10(), (stop / direction).log10(), num, endpoint)
    points = points * direction
    points[:1] = start
    if endpoint and num > 1:
        points[-1] = stop
    return points.movedim(0, axis).to(torch_dtype(dtype) or points.dtype)


def _along_own_axes(vectors: Any, axes: Any) -> list[torch.Tensor]:
    return [
        vector.reshape([vector.numel() if i == axis else 1 for i in range(len(vectors))])
        for vector, axis in zip(vectors, axes)
    ]


def meshgrid(
    *xi: Any, copy: bool = True, sparse: bool = False, indexing: str = "xy"
) -> tuple[torch.Tensor, ...]:
    """`np.meshgrid`: each grid keeps its dtype, and is a copy."""
    if indexing not in ("xy", "ij"):
        raise ValueError("Valid values for `indexing` are 'xy' and 'ij'.")
    axes = [1, 0, *range(2, len(xi))] if indexing == "xy" and len(xi) > 1 else range(len(xi))
    device = _common_device(xi)
    grids = _along_own_axes([as_tensor(x).to(device) for x in xi], axes)
    if xi and not sparse:
        grids = torch.broadcast_tensors(*grids)
    return tuple(x.clone(memory_format=torch.contiguous_format) if copy else x for x in grids)


def _grid_of(vectors: list[torch.Tensor], sparse: bool) -> Any:
    grids = _along_own_axes(vectors, range(len(vectors)))
    return tuple(grids) if sparse else torch.stack(torch.broadcast_tensors(*grids))


@with_name("indices")
def grid_indices(dimensions: Any, dtype: Any = int, sparse: bool = False) -> Any:
    """`np.indices`."""
    dtype = torch_dtype(dtype or float)
    if len(dimensions) == 0 and not sparse:
        return torch.empty(0, dtype=dtype)
    return _grid_of([torch.arange(n).to(dtype) for n in dimensions], sparse)


def fromfunction(function: Callable, shape: Any, *, dtype: Any = float, **kwargs: Any) -> Any:
    """`np.fromfunction`."""
    return function(*grid_indices(shape, dtype), **kwargs)


class _SliceGrid:
    """Slices to grids. An imaginary step is a number of points, the stop included."""

    def __init__(self, sparse: bool) -> None:
        self.sparse = sparse

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice) and not isinstance(key.step, complex):
            return arange(key.start or 0, key.stop, key.step)
        vectors = [self._points(part) for part in ([key] if isinstance(key, slice) else key)]
        return (
            vectors[0] if isinstance(key, slice) else _grid_of([*promoted(*vectors)], self.sparse)
        )

    @staticmethod
    def _points(part: slice) -> torch.Tensor:
        start, stop = _range_bound(part.start or 0), _range_bound(part.stop)
        step: Any = 1 if part.step is None else part.step
        if isinstance(step, complex) or (isinstance(step, torch.Tensor) and step.is_complex()):
            count = int(as_tensor(step).abs())
            step = (stop - start) / max(count - 1, 1)
        else:
            step = _range_bound(step)
            count = math.ceil((stop - start) / step)
        whole = all(isinstance(x, int) for x in (start, stop, step))
        return torch.arange(count, dtype=torch.int64 if whole else torch.float64) * step + start


mgrid = _SliceGrid(sparse=False)
ogrid = _SliceGrid(sparse=True)


def _window(M: Any, profile: Callable) -> torch.Tensor:
    """A symmetric window, from its profile over -1 to 1."""
    if M <= 1:
        return torch.ones(int(M == 1), dtype=torch.float64)
    return profile(torch.arange(1 - M, M, 2, dtype=torch.float64) / (M - 1))


def hanning(M: Any) -> torch.Tensor:
    """`np.hanning`."""
    return _window(M, lambda x: 0.5 + 0.5 * torch.cos(math.pi * x))


def hamming(M: Any) -> torch.Tensor:
    """`np.hamming`."""
    return _window(M, lambda x: 0.54 + 0.46 * torch.cos(math.pi * x))


def blackman(M: Any) -> torch.Tensor:
    """`np.blackman`."""
    return _window(M, lambda x: 0.42 + 0.5 * (math.pi * x).cos() + 0.08 * (math.tau * x).cos())


def bartlett(M: Any) -> torch.Tensor:
    """`np.bartlett`."""
    return _window(M, lambda x: 1 - x.abs())


def kaiser(M: Any, beta: Any) -> torch.Tensor:
    """`np.kaiser`."""
    beta = as_tensor(beta, torch.float64)
    return _window(M, lambda x: torch.i0(beta * torch.sqrt(1 - x * x)) / torch.i0(beta))
