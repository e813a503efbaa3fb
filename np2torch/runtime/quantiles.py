"""Medians, quantiles and percentiles."""

import math
from collections.abc import Callable
from typing import Any

import torch

from np2torch.runtime.casts import as_tensor, inexact
from np2torch.runtime.naming import with_name
from np2torch.runtime.parameters import _readable
from np2torch.runtime.reductions import _reduction_rows
from np2torch.runtime.sorting import sort

_LONG_ROW = 256  # from here on, selecting one or two quantiles beats sorting on a CPU
# Hyndman and Fan's alpha and beta.
_PLOTTING_POSITIONS = {
    "averaged_inverted_cdf": (0, 1),
    "interpolated_inverted_cdf": (0, 1),
    "hazen": (0.5, 0.5),
    "weibull": (0, 0),
    "median_unbiased": (1 / 3, 1 / 3),
    "normal_unbiased": (3 / 8, 3 / 8),
}


def _gains_by_selection(rows: torch.Tensor) -> bool:
    return rows.is_floating_point() and _readable(rows) and rows.shape[-1] >= _LONG_ROW


def _neighbours(rows: torch.Tensor, rank: int) -> torch.Tensor:
    """The entry that sorting would put at `rank` and the next, if any, along a last axis."""
    if rank + 1 == rows.shape[-1]:
        return rows.topk(1).values[..., [0, 0]]
    return rows.topk(rank + 2, largest=False, sorted=False).values.topk(2).values.flip(-1)


def _middle(lower_median: Callable, a: Any, axis: Any, keepdims: bool) -> torch.Tensor:
    """The mean of the two middle values; torch's median gives only the lower."""
    rows = _reduction_rows(inexact(a), axis, keepdims)
    if rows.shape[-1] == 0:
        return rows.mean(-1)
    if lower_median is torch.median and _gains_by_selection(rows):
        length = rows.shape[-1]
        lower, upper = _neighbours(rows, (length - 1) // 2).unbind(-1)
        middle = lower if length % 2 else lower / 2 + upper / 2
        return middle.masked_fill(rows.amax(-1).isnan(), math.nan)
    return lower_median(rows, -1).values / 2 - lower_median(-rows, -1).values / 2


@with_name("median")
def array_median(
    a: Any, axis: Any = None, *, overwrite_input: bool = False, keepdims: bool = False
) -> torch.Tensor:
    """`np.median`."""
    return _middle(torch.median, a, axis, keepdims)


def nanmedian(
    a: Any, axis: Any = None, *, overwrite_input: bool = False, keepdims: bool = False
) -> torch.Tensor:
    """`np.nanmedian`."""
    return _middle(torch.nanmedian, a, axis, keepdims)


def _quantile_position(count: torch.Tensor, q: torch.Tensor, method: str) -> torch.Tensor:
    """Where a quantile lies in sorted values: integers for a method that does not interpolate."""
    if method in _PLOTTING_POSITIONS:
        alpha, beta = _PLOTTING_POSITIONS[method]
        if method == "averaged_inverted_cdf":
            return ((count * q).floor() + (count * q).ceil() - 1) / 2
        return count * q + (alpha + q * (1 - alpha - beta)) - 1
    linear = (count - 1) * q
    if method == "linear":
        return linear
    if method == "midpoint":
        return (linear.floor() + linear.ceil()) / 2
    if method in ("inverted_cdf", "closest_observation"):
        return ((count * q).ceil() if method == "inverted_cdf" else (count * q).round()).long() - 1
    roundings = {"lower": torch.floor, "higher": torch.ceil, "nearest": torch.round}
    if method not in roundings:
        raise ValueError(f"{method!r} is not a valid method")
    return roundings[method](linear).long()


def _quantiles(
    a: Any,
    q: Any,
    axis: Any = None,
    *,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    whole: int,
    skip_nans: bool,
) -> torch.Tensor:
    rows = _reduction_rows(as_tensor(a), axis, keepdims)
    weak, levels = type(q) in (int, float), as_tensor(q)
    checked = [q] if weak else [] if torch.compiler.is_compiling() else levels.reshape(-1).tolist()
    if not all(0 <= level <= whole for level in checked):
        raise ValueError(f"Quantiles must be in the range [0, {whole}]")
    if rows.shape[-1] == 0 and skip_nans:
        return inexact(rows).mean(-1)
    count = (~rows.isnan()).sum(-1, keepdim=True)
    fractions = levels.to(rows.device).reshape(-1)
    position = _quantile_position(count, inexact(fractions) / whole, method)
    if method == "linear" and whole == 1 and not levels.is_floating_point():
        position = position.long()
    position = position.minimum(count - 1).clamp(min=0)
    ranks = position.long()
    selects = 0 < len(fractions) <= 2 and not skip_nans and rows.numel() > 0
    if selects and _gains_by_selection(rows) and _readable(ranks):
        # Rows differ in their ranks only where they hold NaNs, and those give NaN.
        shared = ranks.reshape(-1, len(fractions)).amax(0).tolist()
        result, upper = torch.stack([_neighbours(rows, rank) for rank in shared], -2).unbind(-1)
    else:
        rows = sort(rows)
        result = rows.gather(-1, ranks)
        upper = rows.gather(-1, (ranks + 1).minimum(count - 1).clamp(min=0))
    if position.is_floating_point():
        dtype = torch.promote_types(inexact(result).dtype, result.dtype if weak else position.dtype)
        weight, gap = position.frac().to(dtype), (upper - result).to(dtype)
        result = torch.where(weight < 0.5, result + gap * weight, upper - gap * (1 - weight))
    if rows.is_floating_point() and not skip_nans:
        result = result.masked_fill(count < rows.shape[-1], math.nan)
    return result.movedim(-1, 0).reshape(levels.shape + rows.shape[:-1])


def quantile(*args: Any, **options: Any) -> torch.Tensor:
    """`np.quantile`."""
    return _quantiles(*args, **options, whole=1, skip_nans=False)


def percentile(*args: Any, **options: Any) -> torch.Tensor:
    """`np.percentile`."""
    return _quantiles(*args, **options, whole=100, skip_nans=False)


def nanquantile(*args: Any, **options: Any) -> torch.Tensor:
    """`np.nanquantile`."""
    return _quantiles(*args, **options, whole=1, skip_nans=True)


def nanpercentile(*args: Any, **options: Any) -> torch.Tensor:
    """`np.nanpercentile`."""
    return _quantiles(*args, **options, whole=100, skip_nans=True)
