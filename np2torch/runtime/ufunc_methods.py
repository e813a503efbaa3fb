"""The methods of binary ufuncs: `outer`, `reduce`, `accumulate`, `reduceat` and `at`."""

import functools
import itertools
from collections.abc import Callable
from typing import Any

import torch

from np2torch.runtime.casts import as_tensor, promoted
from np2torch.runtime.indexing import indexed
from np2torch.runtime.reductions import _led_by, _reduction_rows


def ufunc_outer(operation: Callable, a: Any, b: Any) -> torch.Tensor:
    """`operation` on every pair of an entry of `a` and one of `b`."""
    a, b = as_tensor(a), as_tensor(b)
    return operation(a.reshape(a.shape + (1,) * b.ndim), b)


def _operand_rows(operation: Callable, a: Any, axis: Any, keepdims: bool) -> torch.Tensor:
    rows = _reduction_rows(as_tensor(a), axis, keepdims)
    return rows.to(operation(rows[..., :0], rows[..., :0]).dtype, copy=True)


def reduce_in_order(operation: Callable, a: Any, axis: Any, keepdims: bool = False) -> torch.Tensor:
    """`ufunc.reduce` from left to right, for an operation that is not associative."""
    entries = _operand_rows(operation, a, axis, keepdims).unbind(-1)
    if not entries:
        raise ValueError("zero-size array to a reduction which has no identity")
    return functools.reduce(operation, entries)


def reduce_pairwise(
    operation: Callable, a: Any, axis: Any, keepdims: bool = False, identity: Any = None
) -> torch.Tensor:
    """`ufunc.reduce` by halves, for an operation whose order does not matter."""
    rows = _operand_rows(operation, a, axis, keepdims)
    if identity is not None:
        rows = _led_by(rows, as_tensor(identity).to(rows.dtype))
    if rows.shape[-1] == 0:
        raise ValueError("zero-size array to a reduction which has no identity")
    while half := rows.shape[-1] // 2:
        merged = operation(rows[..., :half], rows[..., half : 2 * half])
        rows = torch.cat([merged, rows[..., 2 * half :]], -1)
    return rows[..., 0]


def accumulate_in_order(operation: Callable, a: Any, axis: Any) -> torch.Tensor:
    """`ufunc.accumulate` from left to right, for an operation that is not associative."""
    rows = _operand_rows(operation, a, axis, False)
    if rows.shape[-1]:
        rows = torch.stack(list(itertools.accumulate(rows.unbind(-1), operation)), -1)
    return rows.movedim(-1, axis)


def accumulate_doubling(operation: Callable, a: Any, axis: Any) -> torch.Tensor:
    """`ufunc.accumulate` in log(n) steps, for an associative operation."""
    rows, reach = _operand_rows(operation, a, axis, False), 1
    while reach < rows.shape[-1]:
        rows = torch.cat([rows[..., :reach], operation(rows[..., :-reach], rows[..., reach:])], -1)
        reach *= 2
    return rows.movedim(-1, axis)


def _scattered(base: torch.Tensor, places: torch.Tensor, values: torch.Tensor, how: str) -> Any:
    """`base` with `values` merged into its rows by "sum", "prod", "amax" or "amin"."""
    if how == "sum":
        return base.index_add(0, places, values)
    places = places.reshape([len(places)] + [1] * (values.ndim - 1)).expand(values.shape)
    return base.scatter_reduce(0, places, values, how)


def reduce_segments(how: str, a: Any, starts: Any, axis: Any, dtype: Any = None) -> torch.Tensor:
    """`ufunc.reduceat`: a segment that does not run forwards is its first entry."""
    a = as_tensor(a, dtype).movedim(axis, 0)
    starts, dtype = as_tensor(starts, torch.int64).to(a.device), a.dtype if dtype else None
    if ((starts < 0) | (starts >= len(a))).any():
        raise IndexError(f"index out-of-bounds in reduceat [0, {len(a)})")
    if how in ("sum", "prod") and not (a.is_floating_point() or a.is_complex()):
        dtype = dtype or (
            torch.int64 if a.dtype.is_signed or a.dtype == torch.bool else torch.uint64
        )
        a = a.long()
    further = (starts.diff(append=starts.new_tensor([len(a)])) - 1).clamp(min=0)
    segments = torch.repeat_interleave(further)
    offsets = torch.arange(len(segments), device=a.device) - (further.cumsum(0) - further)[segments]
    result = _scattered(a[starts], segments, a[starts[segments] + offsets + 1], how)
    return result.movedim(0, axis).to(dtype or result.dtype)


def update_at(operation: Callable, a: torch.Tensor, index: Any, b: Any, how: str = "") -> None:
    """`ufunc.at`: a repeated index is applied each time. `how` names a one-pass equivalent."""
    places = indexed(torch.arange(a.numel(), device=a.device).reshape(a.shape))[index]
    entries, values = promoted(a.flatten().clone(), as_tensor(b))
    places, values = places.flatten(), values.expand(places.shape).flatten()
    if how and (a.is_floating_point() or entries.dtype == a.dtype):
        entries = _scattered(entries, places, values, how)
    else:
        places, order = places.sort(stable=True)
        turns = torch.arange(len(places), device=a.device) - torch.searchsorted(places, places)
        for turn in range(int(turns.max()) + 1 if len(turns) else 0):
            now = turns == turn
            updated = operation(entries[places[now]], values[order[now]])
            entries[places[now]] = updated.to(a.dtype).to(entries.dtype)
    a.copy_(entries.reshape(a.shape))
