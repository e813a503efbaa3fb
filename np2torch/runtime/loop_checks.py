"""The run-time checks under which a loop may be replaced by operations on whole arrays."""

import functools
import itertools
import math
import numbers
from collections.abc import Sequence
from typing import Any

import torch

from np2torch.runtime.casts import floating
from np2torch.runtime.tensor_memory import _has_values, _may_overlap

# The kind and the precision of each dtype in which a sum may be regrouped.
_SUMMABLE = {
    torch.int64: (0, 64),
    torch.float32: (1, 32),
    torch.float64: (1, 64),
    torch.complex64: (2, 32),
    torch.complex128: (2, 64),
}


def are_arrays(*values: Any) -> bool:
    """Whether each value has a shape and a length."""
    return all(isinstance(value, torch.Tensor) and value.ndim for value in values)


def are_integers(*values: Any) -> bool:
    """Whether each value indexes as one position."""
    return all(
        type(v) is int or (isinstance(v, torch.Tensor) and not v.ndim and _holds_indices(v))
        for v in values
    )


def _holds_indices(x: Any) -> bool:
    if not isinstance(x, torch.Tensor):
        return type(x) is int
    return not (x.is_floating_point() or x.is_complex() or x.dtype is torch.bool)


def _has_rank_up_to(x: Any, rank: int) -> bool:
    return x.ndim <= rank if isinstance(x, torch.Tensor) else isinstance(x, numbers.Complex)


def _fits(entry: Any) -> bool:
    if type(entry) is not tuple or len(entry) < 2:
        return _has_rank_up_to(entry, 0)
    array, *lengths = entry
    if lengths[0] is ...:  # it is only broadcast, so any lower rank will do
        return _has_rank_up_to(array, len(lengths) - 1)
    if not isinstance(array, torch.Tensor) or len(shape := array.shape) != len(lengths):
        return False
    return all([least <= size for least, size in zip(lengths, shape)])


def _are_apart(writes: Sequence[Any], reads: Sequence[Any]) -> bool:
    written, read = (
        [e[0] for e in entries if type(e) is tuple and isinstance(e[0], torch.Tensor)]
        for entries in (writes, reads)
    )
    if any(0 in x.stride() and x.numel() > 1 for x in written):
        return False
    pairs = [*itertools.combinations(written, 2), *itertools.product(written, read)]
    return not any(_may_overlap([*pair]) for pair in pairs)


def _tensors_in(group: Any) -> list[torch.Tensor]:
    return [x for x in (group if type(group) is tuple else (group,)) if isinstance(x, torch.Tensor)]


def _regroups(group: Any, lowest_kind: int = 0) -> bool:
    """Whether the values promote to a dtype of at least that kind, in which sums are safe."""
    tensors = _tensors_in(group)
    if not tensors:
        return not lowest_kind
    dtypes = [x.dtype for x in tensors]
    if any(dtype in (torch.uint16, torch.uint32, torch.uint64) for dtype in dtypes):
        return False
    kind = _SUMMABLE.get(functools.reduce(torch.promote_types, dtypes), (-1, 0))[0]
    # Only the CPU multiplies integer matrices.
    return kind >= lowest_kind and (kind > 0 or tensors[0].is_cpu)


def _absorbs(group: Any) -> bool:
    """Whether the first value takes in sums of the others as it would each of them in turn."""
    target, *terms = group if type(group) is tuple else (group,)
    dtypes = [x.dtype for x in terms if isinstance(x, torch.Tensor)]
    is_number = not isinstance(target, torch.Tensor)
    own = torch.float64 if is_number else target.dtype
    if own not in _SUMMABLE:
        is_signed = own in (torch.int8, torch.int16, torch.int32)
        return is_signed and target.ndim > 0 and all(type(term) is int for term in terms)
    kind, bits = _SUMMABLE[own]
    # Narrow integers wrap round in a sum of their own, but not in one of doubles.
    if kind and bits == 64 and not isinstance(target, int):
        dtypes = [dtype for dtype in dtypes if dtype.is_floating_point or dtype.is_complex]
    if is_number:
        return all([dtype in _SUMMABLE for dtype in dtypes])
    types = (torch.Tensor, int, float, complex)[: kind + 2]
    return all([isinstance(x, types) for x in terms]) and all(
        [
            _SUMMABLE.get(dtype, (3, 0))[0] <= kind and _SUMMABLE[dtype][1] >= bits
            for dtype in dtypes
        ]
    )


def _is_wide(x: Any) -> bool:
    return not isinstance(x, torch.Tensor) or _SUMMABLE.get(x.dtype, (0, 0))[1] == 64


def _is_finite(x: Any) -> bool:
    if not isinstance(x, torch.Tensor):
        return x - x == 0
    return _has_values(x) and bool(x.detach().sum().isfinite())


def _ascends(pointers: torch.Tensor) -> bool:
    if not (_holds_indices(pointers) and _has_values(pointers)):
        return False
    ends = pointers.long()
    return bool(ends[0] >= 0) and bool((ends[:-1] <= ends[1:]).all())


def vectorisable(
    writes: Sequence[Any] = (),
    reads: Sequence[Any] = (),
    *,
    updates: Sequence[Any] = (),
    sums: Sequence[Any] = (),
    floats: Sequence[Any] = (),
    wide: Sequence[Any] = (),
    indices: Sequence[Any] = (),
    finite: Sequence[Any] = (),
    pointers: Sequence[Any] = (),
) -> bool:
    """Whether each number or `(array, least lengths...)` is as listed, and no write overlaps."""
    return (
        all(map(_fits, (*writes, *reads)))
        and all(map(_absorbs, updates))
        and all(map(_regroups, sums))
        and (not floats or all(_regroups(group, 1) for group in floats))
        and all(map(_is_wide, wide))
        and all(map(_holds_indices, indices))
        and (not writes or _are_apart(writes, reads))
        and all(map(_is_finite, finite))
        and all(map(_ascends, pointers))
    )


def checked_math(name: str, x: Any) -> torch.Tensor:
    """A function of `math` for each entry, which raises where that would."""
    x = floating(x)
    result = getattr(torch, name)(x)
    if _has_values(result) and not result.detach().sum().isfinite():
        for suspect in x.detach()[~result.isfinite() & ~x.isnan()].unique().tolist():
            getattr(math, name)(suspect)
    return result


def checked_divisor(divisor: Any, *operands: Any) -> Any:
    """`divisor`, unless Python would divide by zero: it does so if the operands are its numbers."""
    if all(type(x) in (bool, int, float, complex) for x in operands):
        is_tensor = isinstance(divisor, torch.Tensor)
        if (_has_values(divisor) and not divisor.all()) if is_tensor else not divisor:
            raise ZeroDivisionError("division by zero")
    return divisor
