"""Subscripts with NumPy's meaning."""

import operator
from collections.abc import Iterator
from typing import Any

import torch

from np2torch.runtime.casts import (
    _FLOAT_THAT_HOLDS,
    _cast_to,
    _common_device,
    _from_ndarray,
    _has_tensor_form,
    as_tensor,
    element,
)
from np2torch.runtime.tensor_memory import _apart_from, _check_writable, _handed_over, _has_values

_SIGNED_TWIN = {torch.uint16: torch.int16, torch.uint32: torch.int32, torch.uint64: torch.int64}


def _is_plain_key(key: Any) -> bool:
    """Whether `key` has only integers and forward slices, on which the libraries agree."""
    for part in key if type(key) is tuple else (key,):
        if type(part) is slice:
            if not (part.step is None or (type(part.step) is int and part.step > 0)):
                return False
        elif not (type(part) is int or part is None or part is Ellipsis):
            return False
    return True


def _index_part(part: Any) -> Any:
    """One part of a key as None, Ellipsis, a slice, an int, a mask or int64 positions."""
    if part is None or part is Ellipsis or type(part) in (int, slice):
        return part
    if isinstance(part, int) and not isinstance(part, bool):
        return int(part)
    index = as_tensor(part)
    if index.dtype == torch.bool:
        return index
    if index.dtype in _FLOAT_THAT_HOLDS or (
        isinstance(part, (list, tuple, range)) and not index.numel()
    ):
        return index.long()
    raise IndexError("arrays used as indices must be of integer (or boolean) type")


def _is_array_index(part: Any) -> bool:
    return isinstance(part, torch.Tensor) and (part.ndim > 0 or part.dtype == torch.bool)


def _axes_taken(part: Any) -> int:
    if isinstance(part, torch.Tensor) and part.dtype == torch.bool:
        return part.ndim
    return 0 if part is None or part is Ellipsis else 1


def _torch_key(x: torch.Tensor, key: Any) -> tuple[torch.Tensor, tuple[Any, ...], list[int]]:
    """A view of `x`, a key that picks the same entries in torch, and the result's axes to flip."""
    parts = [_index_part(part) for part in (key if isinstance(key, tuple) else (key,))]
    spare = x.ndim - sum([_axes_taken(part) for part in parts])
    dots = [i for i, part in enumerate(parts) if part is Ellipsis]
    if spare < 0 or len(dots) > 1:
        raise IndexError(f"too many indices for a {x.ndim}-dimensional array")
    # Beside an index array NumPy counts integers as arrays too, and puts the axes of arrays
    # that are not neighbours first. One more array in front makes torch do the same.
    picks = [i for i, part in enumerate(parts) if isinstance(part, (int, torch.Tensor))]
    advanced = any(_is_array_index(part) for part in parts)
    scattered = advanced and picks[-1] - picks[0] >= len(picks)
    at = dots[0] if dots else len(parts)
    parts = parts[:at] + [slice(None)] * spare + parts[at + 1 :]
    if scattered:
        x, parts = x[None], [torch.zeros(1, dtype=torch.int64, device=x.device), *parts]
    kept = [i for i, part in enumerate(parts) if part is None or isinstance(part, slice)]
    first_array = min([i for i, part in enumerate(parts) if _is_array_index(part)] + [len(parts)])
    flips, axis = [], 0
    for i, part in enumerate(parts):
        if isinstance(part, slice) and part.step is not None and operator.index(part.step) < 0:
            span = range(*part.indices(x.shape[axis]))
            parts[i] = slice(span[-1], span[0] + 1, -span.step) if len(span) else slice(0, 0)
            flips.append(kept.index(i) - (0 if i < first_array else len(kept)))
        axis += _axes_taken(part)
    return x, tuple(parts), flips


def _get_item(x: torch.Tensor, key: Any) -> torch.Tensor:
    if _is_plain_key(key):
        return x[key]
    if x.dtype in _SIGNED_TWIN:
        return _get_item(x.view(_SIGNED_TWIN[x.dtype]), key).view(x.dtype)
    x, key, flips = _torch_key(x, key)
    picked = x.to(_common_device((x, *key)))[key]
    return picked.flip(flips) if flips else picked


def _let_last_write_win(x: torch.Tensor, key: tuple[Any, ...], value: torch.Tensor) -> None:
    """Redo a store whose positions may repeat, since torch writes them in any order."""
    stored = x[key]
    if not stored.numel() or (_has_values(stored) and (stored == value).all()):
        return
    positions = torch.arange(x.numel(), device=x.device).view(x.shape)[key].flatten()
    turns = torch.arange(len(positions), device=x.device)
    last = turns.new_full((x.numel(),), -1).scatter_reduce(0, positions, turns, "amax")
    last = last.view(x.shape)
    x.copy_(torch.where(last >= 0, value.expand_as(stored).flatten()[last], x))


def _set_item(x: torch.Tensor, key: Any, value: Any) -> None:
    _check_writable(x)
    plain = _is_plain_key(key)
    if plain and type(value) is float and x.dtype.is_floating_point and abs(value) < 65504:
        x[key] = value  # which fits any float; torch raises where NumPy overflows
        return
    if type(value) in (bool, int, float):
        value = _cast_to(value, x.dtype, x.device)
    else:
        value = _apart_from(x, as_tensor(value, x.dtype).to(x.device))
    if plain:
        x[key] = value
        return
    if x.dtype in _SIGNED_TWIN:
        x, value = x.view(_SIGNED_TWIN[x.dtype]), value.view(_SIGNED_TWIN[x.dtype])
    x, key, flips = _torch_key(x, key)
    key = tuple([_apart_from(x, part) for part in key])
    while value.ndim and value.shape[0] == 1:
        value = value[0]
    if flips:
        value = value.expand(x[key].shape).flip(flips)
    x[key] = value
    if value.ndim and any(_is_array_index(part) and part.dtype != torch.bool for part in key):
        _let_last_write_win(x, key, value)


class indexed:
    """`indexed(x)[key]` reads and writes as `x[key]` does in NumPy, whatever `x` is."""

    def __init__(self, x: Any) -> None:
        self.x = x

    def __getitem__(self, key: Any) -> Any:
        x = self.x
        if not isinstance(x, torch.Tensor):
            if not _has_tensor_form(x):
                return x[_handed_over(key)]
            if _is_plain_key(key):
                return _from_ndarray(x[key])
            x = _from_ndarray(x)
        return element(_get_item(x, key))

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(self.x, torch.Tensor):
            _set_item(self.x, key, value)
        else:
            array_like = hasattr(self.x, "shape") or hasattr(self.x, "ndim")
            self.x[_handed_over(key)] = _handed_over(value) if array_like else value


class _FlatView:
    """The entries of a tensor in row-major order."""

    def __init__(self, x: torch.Tensor) -> None:
        self.x = x

    def __len__(self) -> int:
        return self.x.numel()

    def __iter__(self) -> Iterator[torch.Tensor]:
        return (self[i] for i in range(len(self)))

    def _coordinates(self, position: int) -> tuple[int, ...]:
        position, coordinates = range(len(self))[position], []
        for size in reversed(self.x.shape):
            position, coordinate = divmod(position, size)
            coordinates.append(coordinate)
        return tuple(coordinates[::-1])

    def __getitem__(self, key: Any) -> torch.Tensor:
        if type(key) is int:
            return self.x[self._coordinates(key)].clone()
        return _get_item(self.x.reshape(-1), key).clone()

    def __setitem__(self, key: Any, value: Any) -> None:
        if type(key) is int:
            _set_item(self.x, self._coordinates(key), value)
            return
        _check_writable(self.x)
        entries, values = self.x.reshape(-1), as_tensor(value, self.x.dtype).reshape(-1)
        if len(values) > 1:  # repeated or cut to fit, not broadcast
            shape = _get_item(entries, key).shape
            turns = torch.arange(shape.numel(), device=values.device).view(shape)
            values = _get_item(values, turns % len(values))
        if values.numel():
            _set_item(entries, key, values)
        if not self.x.is_contiguous():
            self.x.copy_(entries.view(self.x.shape).clone())

    def copy(self) -> torch.Tensor:
        return self[:]


def flat(x: Any) -> Any:
    """`x.flat`, to read, write or iterate over."""
    return _FlatView(x) if isinstance(x, torch.Tensor) else x.flat
