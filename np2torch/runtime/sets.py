"""Distinct values, and arrays as sets."""

from typing import Any, NamedTuple

import torch

from np2torch.runtime.casts import as_tensor, promoted
from np2torch.runtime.parameters import _along_or_flat, _one_dtype
from np2torch.runtime.sorting import _sort_order


class UniqueAllResult(NamedTuple):
    values: torch.Tensor
    indices: torch.Tensor
    inverse_indices: torch.Tensor
    counts: torch.Tensor


class UniqueCountsResult(NamedTuple):
    values: torch.Tensor
    counts: torch.Tensor


class UniqueInverseResult(NamedTuple):
    values: torch.Tensor
    inverse_indices: torch.Tensor


def unique(
    ar: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: Any = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """`np.unique`."""
    ar = as_tensor(ar)
    entries, along = _along_or_flat(ar, axis)
    rows = entries.movedim(along, 0).unsqueeze(-1).flatten(1)
    keys = list(rows.unbind(1))[::-1] or [rows.new_zeros(len(rows))]
    order = _sort_order(keys, 0)
    rows = rows.index_select(0, order)
    changes = (rows[1:] != rows[:-1]).any(1)
    if equal_nan and entries.ndim == 1:
        changes = changes & ~rows[:-1, 0].isnan()
    is_first = torch.cat([changes.new_ones(min(len(rows), 1)), changes])
    starts = is_first.nonzero()[:, 0]
    firsts = order.index_select(0, starts)
    results = [entries.index_select(along, firsts)]
    if return_index:
        results.append(firsts)
    if return_inverse:
        inverse = order.scatter(0, order, is_first.cumsum(0) - 1)
        results.append(inverse.reshape(ar.shape) if axis is None else inverse)
    if return_counts:
        results.append(starts.diff(append=starts.new_full((1,), len(rows))))
    return tuple(results) if len(results) > 1 else results[0]


def unique_all(x: Any) -> UniqueAllResult:
    """`np.unique_all`."""
    return UniqueAllResult(*unique(x, True, True, True, equal_nan=False))


def unique_counts(x: Any) -> UniqueCountsResult:
    """`np.unique_counts`."""
    return UniqueCountsResult(*unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x: Any) -> UniqueInverseResult:
    """`np.unique_inverse`."""
    return UniqueInverseResult(*unique(x, return_inverse=True, equal_nan=False))


def isin(
    element: Any,
    test_elements: Any,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: Any = None,
) -> torch.Tensor:
    """`np.isin`."""
    if isinstance(test_elements, (set, frozenset)):  # to NumPy, one object that equals no number
        test_elements = []
    a, b = _one_dtype(element, test_elements)
    if a.is_complex() or a.dtype == torch.bool:  # torch compares neither, so number the values
        both = torch.cat([a.reshape(-1), b.reshape(-1)])
        labels = unique(both, return_inverse=True, equal_nan=False)[1]
        a, b = labels[: a.numel()].reshape(a.shape), labels[a.numel() :]
    return torch.isin(a, b, invert=bool(invert))


def union1d(ar1: Any, ar2: Any) -> torch.Tensor:
    """`np.union1d`."""
    return unique(torch.cat([a.reshape(-1) for a in promoted(ar1, ar2)]))


def intersect1d(
    ar1: Any, ar2: Any, assume_unique: bool = False, return_indices: bool = False
) -> Any:
    """`np.intersect1d`."""
    (a, in_first), (b, in_second) = [unique(x, return_index=True) for x in _one_dtype(ar1, ar2)]
    shared = isin(a, b)
    return (a[shared], in_first[shared], in_second[isin(b, a)]) if return_indices else a[shared]


def setdiff1d(ar1: Any, ar2: Any, assume_unique: bool = False) -> torch.Tensor:
    """`np.setdiff1d`."""
    values = as_tensor(ar1).reshape(-1) if assume_unique else unique(ar1)
    missing = isin(values, ar2, invert=True)
    return values.to(missing.device)[missing]


def setxor1d(ar1: Any, ar2: Any, assume_unique: bool = False) -> torch.Tensor:
    """`np.setxor1d`."""
    values, counts = unique_counts(torch.cat([unique(a) for a in _one_dtype(ar1, ar2)]))
    return values[counts == 1]
