"""Operations that stand for whole loops."""

import itertools
from typing import Any

import torch

from np2torch.runtime.casts import inexact, promoted, result_type
from np2torch.runtime.tensor_memory import _has_values

# Large enough to hide the cost of a call, and small enough to stay in the processor's cache.
_BLOCK_ELEMENTS = 1 << 19


def split_range(start: Any, stop: Any, item_size: Any) -> list[tuple[int, int]]:
    """Consecutive parts of a range, each with a bounded number of elements."""
    step = max(_BLOCK_ELEMENTS // max(int(item_size), 1), 1)
    return [(first, min(first + step, int(stop))) for first in range(start, stop, step)]


def unfold_windows(x: torch.Tensor, dim: int, size: int, step: int) -> torch.Tensor:
    """A view of the windows along a dimension, which lie along a new last one."""
    return x.unfold(dim, size, step)


def scatter_add(x: torch.Tensor, key: tuple[Any, ...], values: Any) -> None:
    """`x[key] += values`, where an index that repeats is added to each time."""
    indices = tuple(torch.as_tensor(index, device=x.device).long() for index in key)
    x.index_put_(indices, torch.as_tensor(values, dtype=x.dtype, device=x.device), accumulate=True)


def repeat_by_segment(x: torch.Tensor, pointers: torch.Tensor, dim: int) -> torch.Tensor:
    """Entry `i` once for each position from `pointers[i]` to `pointers[i + 1]`."""
    return x.repeat_interleave(pointers.long().diff().to(x.device), dim)


def _sums_by_index(values: torch.Tensor, index: torch.Tensor, count: int) -> torch.Tensor:
    values = values if values.is_floating_point() or values.is_complex() else values.long()
    # Adding one value at a time loses digits that NumPy's pairwise sum keeps.
    wide = values.double() if values.dtype is torch.float32 else values
    return wide.new_zeros(count, *values.shape[1:]).index_add(0, index, wide).to(values.dtype)


def sum_by_segment(values: torch.Tensor, pointers: torch.Tensor) -> torch.Tensor:
    """The sums of consecutive runs of values, whose lengths are the steps of `pointers`."""
    rows = torch.repeat_interleave(pointers.long().diff(), output_size=len(values))
    return _sums_by_index(values, rows.to(values.device), len(pointers) - 1)


def _in_interval(keys: Any, lows: Any, highs: Any, closed: str) -> torch.Tensor:
    above = keys >= lows if closed in ("left", "both") else keys > lows
    return above & (keys <= highs if closed in ("right", "both") else keys < highs)


def _interval_of(keys: Any, lows: Any, highs: Any, closed: str) -> torch.Tensor:
    """The place of each key among ascending intervals, or their number where it is in none."""
    count, first = len(lows), lows[0].double()
    # Most intervals are evenly spaced, and checking a guess is much faster than a search.
    guess = (keys - first).mul_((count - 1) / (lows[-1] - first)).nan_to_num_(0)
    place = guess.clamp_(0, count - 1).long()
    found = _in_interval(keys, lows.index_select(0, place), highs.index_select(0, place), closed)
    (missed,) = found.logical_not_().nonzero(as_tuple=True)
    keys = keys[missed]
    nearest = torch.searchsorted(lows.contiguous(), keys, right=closed in ("left", "both")) - 1
    found = _in_interval(keys, lows[nearest], highs[nearest], closed)
    return place.index_put_((missed,), torch.where(found, nearest, count))


def sum_by_interval(
    values: torch.Tensor, keys: Any, lows: Any, highs: Any, closed: str, mean: bool = False
) -> torch.Tensor:
    """For each interval, the sum or mean of the values whose keys lie in it."""
    if len(keys) != len(values):
        raise IndexError("boolean index did not match indexed array along axis 0")
    keys, lows, highs = (x.detach().to(values.device) for x in promoted(keys, lows, highs))
    apart = highs[:-1] < lows[1:] if closed == "both" else highs[:-1] <= lows[1:]
    if (lows <= highs).all() and apart.all():
        each = []
        for part, key in zip(values.split(_BLOCK_ELEMENTS), keys.split(_BLOCK_ELEMENTS)):
            place, count = _interval_of(key, lows, highs, closed), len(lows) + 1
            each.append((_sums_by_index(part, place, count), place.bincount(minlength=count)))
        sums, sizes = (torch.stack(parts).sum(0)[:-1] for parts in zip(*each))
    else:
        masks = (_in_interval(keys, low, high, closed) for low, high in zip(lows, highs))
        sums, sizes = map(torch.stack, zip(*[(values[mask].sum(0), mask.sum()) for mask in masks]))
    return inexact(sums) / sizes.reshape(-1, *[1] * (sums.ndim - 1)) if mean else sums


def linear_recurrence(
    first: Any, factors: Any, terms: torch.Tensor, dim: int = 0, reverse: bool = False
) -> torch.Tensor:
    """`y[i] = factors[i] * y[i - 1] + terms[i]` along a dimension, where `y[-1]` is `first`."""
    dtype = result_type(first, factors, terms)
    given = (torch.as_tensor(x, dtype=dtype, device=terms.device) for x in (first, factors, terms))
    start, scale, sums = (x.expand_as(terms).movedim(dim, 0) for x in given)
    scale, sums = (scale.flip(0), sums.flip(0)) if reverse else (scale, sums)
    sums = torch.cat([torch.addcmul(sums[:1], scale[:1], start[:1]), sums[1:]])
    # Each pass doubles the number of earlier terms that an entry has taken in.
    result, gains, reach = sums, scale[1:], 1
    while reach < len(sums):
        result = torch.cat([result[:reach], torch.addcmul(result[reach:], gains, result[:-reach])])
        widest, gains, reach = gains, gains[reach:] * gains[:-reach], 2 * reach
    # A product of many factors can overflow where no value of `y` does.
    if reach > 1 and _has_values(widest) and not widest.isfinite().all():
        steps = itertools.accumulate(zip(scale[1:], sums[1:]), _advanced, initial=sums[0])
        result = torch.stack(list(steps))
    return (result.flip(0) if reverse else result).movedim(0, dim)


def _advanced(previous: torch.Tensor, step: tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
    return step[0] * previous + step[1]


def solve_by_substitution(
    matrix: torch.Tensor, right: torch.Tensor, upper: bool, unit_diagonal: bool = False
) -> torch.Tensor:
    """The vector that one triangle of the matrix maps to `right`."""
    if matrix.dtype != right.dtype or not matrix.is_floating_point():
        matrix, right = map(inexact, promoted(matrix, right))
    if torch.is_grad_enabled() and (matrix.requires_grad or right.requires_grad):
        matrix = matrix.clone()  # the answer may be written into the same array
    solve = torch.linalg.solve_triangular
    if matrix.stride(1) == 1:  # LAPACK wants columns, and a copy that transposes is slow
        return solve(
            matrix.T, right[None], upper=not upper, left=False, unitriangular=unit_diagonal
        )[0]
    return solve(matrix, right[:, None], upper=upper, unitriangular=unit_diagonal)[:, 0]
