"""Counting values into bins."""

import math
from typing import Any

import torch

from np2torch.runtime.casts import as_tensor, inexact, promoted, result_type
from np2torch.runtime.grids import linspace


def bincount(x: Any, weights: Any = None, minlength: Any = 0) -> torch.Tensor:
    """`np.bincount`, whose weights are float64 and keep their gradients."""
    bins = as_tensor(x)
    if bins.numel() and (bins.is_floating_point() or bins.is_complex()):
        raise TypeError("bincount takes integers")
    counts = torch.bincount(bins.long(), minlength=int(minlength))
    if weights is None or bins.numel() == 0:
        return counts
    return counts.double().zero_().index_add(0, bins.long(), as_tensor(weights, torch.float64))


def digitize(x: Any, bins: Any, right: bool = False) -> torch.Tensor:
    """`np.digitize`, for rising or falling bins."""
    x, bins = promoted(as_tensor(x), as_tensor(bins))
    x, bins = (t.byte() if t.dtype == torch.bool else t.contiguous() for t in (x, bins))
    if (bins[:-1] <= bins[1:]).all():
        return torch.bucketize(x, bins, right=not right)
    if (bins[:-1] >= bins[1:]).all():
        return len(bins) - torch.bucketize(x, bins.flip(0), right=not right)
    raise ValueError("bins must be monotonically increasing or decreasing")


def _estimated_bin_width(a: torch.Tensor, rule: str) -> float:
    n, values = len(a), a.detach().double()
    span, spread = float(values.max() - values.min()), float(values.std(correction=0))
    lower, upper = values.quantile(values.new_tensor([0.25, 0.75])).tolist()
    widths = {
        "sqrt": span / math.sqrt(n),
        "sturges": span / (math.log2(n) + 1),
        "rice": span / (2 * n ** (1 / 3)),
        "scott": (24 * math.pi**0.5 / n) ** (1 / 3) * spread,
        "fd": 2 * (upper - lower) * n ** (-1 / 3),
        "doane": 0.0,
    }
    widths["auto"] = min(max(widths["fd"], widths["sqrt"] / 2), widths["sturges"])
    if n > 2 and spread > 0:
        skew = abs(float((((values - values.mean()) / spread) ** 3).mean()))
        noise = math.sqrt(6 * (n - 2) / ((n + 1) * (n + 3)))
        widths["doane"] = span / (1 + math.log2(n) + math.log2(1 + skew / noise))
    if rule not in widths:
        raise ValueError(f"{rule!r} is not a supported estimator for `bins`")
    return widths[rule] if a.is_floating_point() or not widths[rule] else max(widths[rule], 1)


def _outer_edges(a: torch.Tensor, limits: Any) -> tuple[Any, Any]:
    if limits is None:
        limits = (inexact(a.amin()), inexact(a.amax())) if a.numel() else (0, 1)
    low, high = limits
    if not -math.inf < low <= high < math.inf:
        raise ValueError(f"the range [{float(low)}, {float(high)}] is not finite and rising")
    return (low - 0.5, high + 0.5) if low == high else (low, high)


def histogram_bin_edges(
    a: Any, bins: Any = 10, range: Any = None, weights: Any = None
) -> torch.Tensor:
    """`np.histogram_bin_edges`."""
    a = as_tensor(a).reshape(-1)
    if not isinstance(bins, (str, int)) and as_tensor(bins).ndim:
        edges = as_tensor(bins)
        if (edges[:-1] > edges[1:]).any():
            raise ValueError("`bins` must increase monotonically, when an array")
        return edges
    low, high = _outer_edges(a, range)
    if isinstance(bins, str):
        inside = a[(inexact(a) >= low) & (inexact(a) <= high)]
        width = _estimated_bin_width(inside, bins) if len(inside) else 0
        bins = math.ceil(as_tensor(high - low).item() / width) if width else 1
    if bins < 1:
        raise ValueError("`bins` must be positive, when an integer")
    return linspace(low, high, bins + 1, dtype=result_type(low, high, a, 1.0)).to(a.device)


def _bin_numbers(a: torch.Tensor, edges: torch.Tensor) -> torch.Tensor:
    """Each value's bin from 1, the last one closed; 0 and `len(edges)` take those outside."""
    a, edges = promoted(a.detach(), edges.detach())
    numbers = torch.bucketize(a.contiguous(), edges.contiguous(), right=True)
    return numbers.masked_fill(a == edges[-1], len(edges) - 1)


def _even_bin_numbers(a: torch.Tensor, edges: torch.Tensor) -> torch.Tensor:
    """The same for equal bins, by arithmetic. Only values close to an edge need the search."""
    a, edges = promoted(a.detach(), edges.detach())
    low, high, count = float(edges[0]), float(edges[-1]), len(edges) - 1
    scale = count / (high - low)
    margin = 8 * torch.finfo(a.dtype).eps * (max(abs(low), abs(high)) * scale + count)
    numbers = torch.empty(len(a), dtype=torch.int32, device=a.device)
    for start in range(0, len(a), 65536):  # blocks that stay in the cache
        values, found = a[start : start + 65536], numbers[start : start + 65536]
        scaled = (values - low).mul_(scale).add_(1).nan_to_num_(0).clamp_(0.5, count + 1.5)
        found.copy_(scaled)
        if (offset := scaled.frac_().sub_(0.5).abs_()).max() > 0.5 - margin:
            close = (offset > 0.5 - margin).nonzero()[:, 0]
            found[close] = _bin_numbers(values[close], edges).int()
    return numbers


def _tallied(numbers: torch.Tensor, size: int, weights: Any) -> torch.Tensor:
    if weights is None:
        return torch.bincount(numbers, minlength=size)
    weights = as_tensor(weights).reshape(numbers.shape)
    wide = weights.double() if weights.is_floating_point() else weights
    return wide.new_zeros(size).index_add(0, numbers, wide).to(weights.dtype)


def histogram(
    a: Any, bins: Any = 10, range: Any = None, density: Any = None, weights: Any = None
) -> tuple[torch.Tensor, torch.Tensor]:
    """`np.histogram`."""
    a = as_tensor(a).reshape(-1)
    edges = histogram_bin_edges(a, bins, range)
    even = isinstance(bins, (int, str)) and a.is_cpu
    numbers = _even_bin_numbers(a, edges) if even else _bin_numbers(a, edges)
    counts = _tallied(numbers, len(edges) + 1, weights)[1:-1]
    return counts / edges.diff().double() / counts.sum() if density else counts, edges


def histogramdd(
    sample: Any, bins: Any = 10, range: Any = None, density: Any = None, weights: Any = None
) -> tuple[torch.Tensor, list[torch.Tensor]]:
    """`np.histogramdd`."""
    is_table = getattr(sample, "ndim", None) == 2
    columns = as_tensor(sample).T if is_table else torch.atleast_2d(as_tensor(sample))
    if not isinstance(bins, (list, tuple)) and as_tensor(bins).ndim == 0:
        bins = [bins] * len(columns)
    edges, numbers = [], columns.new_zeros(columns.shape[1], dtype=torch.int64)
    ranges = [None] * len(columns) if range is None else range
    for column, spec, limits in zip(columns, bins, ranges, strict=True):
        # A given range is divided in its own precision, not the sample's.
        edges.append(
            histogram_bin_edges(column if limits is None else column.double(), spec, limits)
        )
        numbers = numbers * (len(edges[-1]) + 1) + _bin_numbers(column, edges[-1])
    shape = [len(axis) + 1 for axis in edges]
    weights = None if weights is None else as_tensor(weights, torch.float64)
    counts = _tallied(numbers, math.prod(shape), weights).double().reshape(shape)
    counts = counts[(slice(1, -1),) * len(edges)]
    if density:
        widths = torch.meshgrid([axis.diff().double() for axis in edges], indexing="ij")
        counts = counts / torch.stack(widths).prod(0) / counts.sum()
    return counts, edges


def histogram2d(
    x: Any, y: Any, bins: Any = 10, range: Any = None, density: Any = None, weights: Any = None
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """`np.histogram2d`."""
    several = isinstance(bins, (list, tuple)) or as_tensor(bins).ndim > 0
    pair = bins if several and len(bins) == 2 else [bins, bins]
    counts, (x_edges, y_edges) = histogramdd([x, y], pair, range, density, weights)
    return counts, x_edges, y_edges
