"""Joining arrays and splitting them."""

from typing import Any

import torch

from np2torch.runtime.casts import as_tensor, promoted
from np2torch.runtime.parameters import (
    _along_or_flat,
    _as_positions,
    _checked_axis,
    _int_tuple,
    _is_single,
    _one_dtype,
    _stored,
)


def _joinable(arrays: Any, dtype: Any = None, casting: str = "same_kind") -> list[torch.Tensor]:
    parts = list(_one_dtype(*arrays)) if len(arrays) else []
    if not parts:
        raise ValueError("need at least one array to concatenate")
    if dtype is None:
        return parts
    cast = [as_tensor(a, dtype).to(parts[0].device) for a in arrays]
    if casting != "unsafe" and not torch.can_cast(parts[0].dtype, cast[0].dtype):
        raise TypeError(f"cannot cast from {parts[0].dtype} to {cast[0].dtype} as {casting!r}")
    return cast


def concatenate(arrays: Any, axis: Any = 0, out: Any = None, **options: Any) -> torch.Tensor:
    """`np.concatenate`."""
    if axis is None:
        arrays, axis = [part.reshape(-1) for part in promoted(*arrays)], 0
    parts = _joinable(arrays, **options)
    if any(part.ndim != parts[0].ndim for part in parts):  # torch would pass over an empty vector
        raise ValueError("all the input arrays must have same number of dimensions")
    return _stored(torch.cat(parts, int(axis)), out)


def stack(arrays: Any, axis: int = 0, out: Any = None, **options: Any) -> torch.Tensor:
    """`np.stack`."""
    return _stored(torch.stack(_joinable(arrays, **options), int(axis)), out)


def hstack(tup: Any, **options: Any) -> torch.Tensor:
    """`np.hstack`."""
    return torch.hstack(_joinable(tup, **options))


def vstack(tup: Any, **options: Any) -> torch.Tensor:
    """`np.vstack`."""
    return torch.vstack(_joinable(tup, **options))


def dstack(tup: Any) -> torch.Tensor:
    """`np.dstack`."""
    return torch.dstack(_joinable(tup))


def column_stack(tup: Any) -> torch.Tensor:
    """`np.column_stack`."""
    return torch.column_stack(_joinable(tup))


def _with_rank(a: torch.Tensor, ndim: int) -> torch.Tensor:
    """`a` with leading axes of length one, to make at least `ndim`."""
    return a[(None,) * (ndim - a.ndim)]


def block(arrays: Any) -> torch.Tensor:
    """`np.block`."""

    def joined(nest: Any) -> tuple[torch.Tensor, int]:
        if isinstance(nest, tuple):
            raise TypeError("only lists can be used to arrange blocks")
        if not isinstance(nest, list):
            return as_tensor(nest), 0
        parts, depths = zip(*[joined(item) for item in nest])
        if len(set(depths)) > 1:
            raise ValueError("list depths are mismatched")
        depth = depths[0] + 1
        ndim = max(depth, *[part.ndim for part in parts])
        return concatenate([_with_rank(part, ndim) for part in parts], -depth), depth

    result, depth = joined(arrays)
    return result if depth else result.clone()


def append(arr: Any, values: Any, axis: Any = None) -> torch.Tensor:
    """`np.append`."""
    return concatenate((as_tensor(arr), as_tensor(values)), axis)


def insert(arr: Any, obj: Any, values: Any, axis: Any = None) -> torch.Tensor:
    """`np.insert`."""
    arr, axis = _along_or_flat(arr, axis)
    length, values = arr.shape[axis], as_tensor(values, arr.dtype).to(arr.device)
    places = as_tensor(range(*obj.indices(length)) if isinstance(obj, slice) else obj)
    if places.ndim > 1:
        raise ValueError("index array argument obj to insert must be one dimensional or scalar")
    places = _as_positions(places.nonzero()[:, 0] if places.dtype == torch.bool else places)
    count = places.numel()
    if count == 1:
        values = _with_rank(values, arr.ndim)
        values = values.movedim(0, axis) if places.ndim == 0 else values
        count = values.shape[axis]
    shape = (*arr.shape[:axis], count, *arr.shape[axis + 1 :])
    values = _with_rank(values, arr.ndim).expand(shape)
    if places.numel() == 1:
        place = obj if isinstance(obj, int) else int(places)
        if abs(place) > length:
            raise IndexError(f"index {place} is out of bounds for axis {axis} with size {length}")
        before, after = arr.tensor_split([place], axis)
        return torch.cat([before, values, after], axis)
    if (places.abs() > length).any():
        raise IndexError(f"an index is out of bounds for axis {axis} with size {length}")
    # A stable sort puts each new entry just before the old one that has its place.
    places = torch.where(places < 0, places + length, places).to(arr.device)
    order = torch.cat([places, torch.arange(length, device=arr.device)]).argsort(stable=True)
    return torch.cat([values, arr], axis).index_select(axis, order)


def delete(arr: Any, obj: Any, axis: Any = None) -> torch.Tensor:
    """`np.delete`."""
    arr, axis = _along_or_flat(arr, axis)
    length = arr.shape[axis]
    if isinstance(obj, int):
        if not -length <= obj < length:
            raise IndexError(f"index {obj} is out of bounds for axis {axis} with size {length}")
        before, _, after = arr.tensor_split([obj % length, obj % length + 1], axis)
        return torch.cat([before, after], axis)
    places = as_tensor(range(*obj.indices(length)) if isinstance(obj, slice) else obj)
    kept = torch.ones(length, dtype=torch.bool, device=arr.device)
    kept[places if places.dtype == torch.bool else _as_positions(places, arr.device)] = False
    return arr.index_select(axis, kept.nonzero()[:, 0])


def array_split(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[torch.Tensor]:
    """`np.array_split`."""
    how = indices_or_sections
    return list(as_tensor(ary).tensor_split(int(how) if _is_single(how) else _int_tuple(how), axis))


def split(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[torch.Tensor]:
    """`np.split`: a number of equal parts, or the positions of the cuts."""
    ary = as_tensor(ary)
    length = ary.shape[_checked_axis(axis, ary.ndim)]
    if _is_single(indices_or_sections) and length % indices_or_sections:
        raise ValueError("array split does not result in an equal division")
    return array_split(ary, indices_or_sections, axis)


def hsplit(ary: Any, indices_or_sections: Any) -> list[torch.Tensor]:
    """`np.hsplit`."""
    ary = as_tensor(ary)
    return split(ary, indices_or_sections, 1 if ary.ndim > 1 else 0)


def vsplit(ary: Any, indices_or_sections: Any) -> list[torch.Tensor]:
    """`np.vsplit`."""
    ary = as_tensor(ary)
    if ary.ndim < 2:
        raise ValueError("vsplit only works on arrays of 2 or more dimensions")
    return split(ary, indices_or_sections)


def unstack(x: Any, *, axis: int = 0) -> tuple[torch.Tensor, ...]:
    """`np.unstack`: views, except that the entries of a vector are copies."""
    x = as_tensor(x)
    x = (x.clone() if x.ndim == 1 else x).movedim(axis, 0)
    return tuple([x[i] for i in range(len(x))])  # autograd forbids writes to what unbind returns
