"""Reading and writing the entries that positions or masks select."""

from typing import Any

import torch

from np2torch.runtime.casts import as_tensor, promoted
from np2torch.runtime.indexing import flat, indexed
from np2torch.runtime.parameters import _along_or_flat, _as_positions, _stored
from np2torch.runtime.rearranging import resize


def _bounded(positions: torch.Tensor, length: int, mode: str) -> torch.Tensor:
    """Positions wrapped or clipped to an axis; in mode "raise", indexing checks them."""
    if mode not in ("raise", "wrap", "clip"):
        raise ValueError(f"clipmode must be one of 'clip', 'raise', or 'wrap' (got {mode!r})")
    if mode == "raise":
        return positions
    return positions % length if mode == "wrap" else positions.clamp(0, length - 1)


def take(
    a: Any, indices: Any, axis: Any = None, out: Any = None, mode: str = "raise"
) -> torch.Tensor:
    """`np.take`."""
    a, axis = _along_or_flat(torch.atleast_1d(as_tensor(a)), axis)
    if isinstance(indices, torch.Tensor) and a.is_cpu:
        a = a.to(indices.device)
    positions = _bounded(_as_positions(indices, a.device), a.shape[axis], mode)
    picked = a[(slice(None),) * axis + (positions.reshape(-1),)]
    return _stored(picked.reshape(a.shape[:axis] + positions.shape + a.shape[axis + 1 :]), out)


def put(a: torch.Tensor, ind: Any, v: Any, mode: str = "raise") -> None:
    """`np.put`."""
    positions = _bounded(_as_positions(ind, a.device).reshape(-1), a.numel(), mode)
    values = as_tensor(v, a.dtype)
    if values.numel():
        flat(a)[positions] = resize(values, len(positions))


def _along_axis_index(a: torch.Tensor, indices: Any, axis: int) -> tuple[torch.Tensor, ...]:
    positions = _as_positions(indices, a.device)
    if positions.ndim != a.ndim:
        raise ValueError("`indices` and `arr` must have the same number of dimensions")
    index = [
        torch.arange(length, device=a.device)[(..., *[None] * (a.ndim - 1 - one))]
        for one, length in enumerate(a.shape)
    ]
    index[axis] = positions
    return tuple(index)


def take_along_axis(arr: Any, indices: Any, axis: Any = -1) -> torch.Tensor:
    """`np.take_along_axis`, which refuses the positions that torch would wrap around."""
    arr, axis = _along_or_flat(arr, axis)
    return arr[_along_axis_index(arr, indices, axis)]


def put_along_axis(arr: torch.Tensor, indices: Any, values: Any, axis: Any) -> None:
    """`np.put_along_axis`."""
    target, axis = _along_or_flat(arr, axis)
    indexed(target)[_along_axis_index(target, indices, axis)] = values
    if target is not arr:
        arr.copy_(target.reshape(arr.shape).clone())


def choose(a: Any, choices: Any, out: Any = None, mode: str = "raise") -> torch.Tensor:
    """`np.choose`."""
    options, picks = promoted(*choices), _as_positions(a)
    device = options[0].device if picks.is_cpu else picks.device
    picks, *options = torch.broadcast_tensors(*[x.to(device) for x in (picks, *options)])
    picks = _bounded(picks, len(options), mode)
    return _stored(torch.stack(options).gather(0, picks[None])[0], out)


def compress(condition: Any, a: Any, axis: Any = None, out: Any = None) -> torch.Tensor:
    """`np.compress`."""
    condition = as_tensor(condition)
    if condition.ndim != 1:
        raise ValueError("condition must be a 1-d array")
    return take(a, condition.nonzero()[:, 0], axis, out)


def place(arr: torch.Tensor, mask: Any, vals: Any) -> None:
    """`np.place`: the values are used in turn, again and again if there are too few."""
    chosen = as_tensor(mask).to(arr.device, torch.bool).reshape(arr.shape)
    values, count = as_tensor(vals, arr.dtype).to(arr.device), int(chosen.sum())
    if count and not values.numel():
        raise ValueError("Cannot insert from an empty array!")
    arr.masked_scatter_(chosen.clone(), resize(values, count))


def putmask(a: torch.Tensor, mask: Any, values: Any) -> None:
    """`np.putmask`: the values line up with the array, repeated if there are too few."""
    chosen = as_tensor(mask).to(a.device, torch.bool).reshape(a.shape)
    values = as_tensor(values, a.dtype).to(a.device)
    if values.numel():
        a.copy_(torch.where(chosen, resize(values, a.shape), a))


def copyto(dst: torch.Tensor, src: Any, casting: str = "same_kind", where: Any = True) -> None:
    """`np.copyto`."""
    if casting != "unsafe" and not torch.can_cast(as_tensor(src).dtype, dst.dtype):
        raise TypeError(f"cannot cast from {as_tensor(src).dtype} to {dst.dtype} as {casting!r}")
    if where is not True:
        values, chosen = as_tensor(src, dst.dtype).to(dst.device), as_tensor(where).to(dst.device)
        src = torch.where(chosen, values, dst)
    indexed(dst)[...] = src
