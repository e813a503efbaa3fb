"""Making indices, and converting between flat positions and coordinates."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import torch

from np2torch.runtime.casts import _common_device, as_tensor
from np2torch.runtime.parameters import _as_positions, _int_tuple
from np2torch.runtime.selecting import _bounded


def nonzero(a: Any) -> tuple[torch.Tensor, ...]:
    """`np.nonzero`: one vector of coordinates for each axis."""
    a = as_tensor(a)
    if a.ndim == 0:
        raise ValueError("Calling nonzero on 0d arrays is not allowed")
    return torch.nonzero(a, as_tuple=True)


def ix_(*args: Any) -> tuple[torch.Tensor, ...]:
    """`np.ix_`."""
    vectors, device = [], _common_device(args)
    for axis, given in enumerate(args):
        vector = as_tensor(given).to(device)
        if vector.ndim != 1:
            raise ValueError("Cross index must be 1 dimensional")
        if vector.dtype == torch.bool:
            vector = vector.nonzero()[:, 0]
        elif len(vector) == 0 and not hasattr(given, "dtype"):
            vector = vector.long()
        vectors.append(vector[(None,) * axis + (...,) + (None,) * (len(args) - 1 - axis)])
    return tuple(vectors)


class _IndexMaker:
    def __init__(self, always_tuple: bool) -> None:
        self.always_tuple = always_tuple

    def __getitem__(self, key: Any) -> Any:
        return (key,) if self.always_tuple and not isinstance(key, tuple) else key


s_ = _IndexMaker(always_tuple=False)
index_exp = _IndexMaker(always_tuple=True)


def ndindex(*shape: Any) -> Iterator[tuple[int, ...]]:
    """`np.ndindex`."""
    sizes = _int_tuple(shape[0] if len(shape) == 1 else shape)
    if min(sizes, default=0) < 0:
        raise ValueError("negative dimensions are not allowed")
    return itertools.product(*[range(size) for size in sizes])


def ndenumerate(arr: Any) -> Iterator[tuple[tuple[int, ...], torch.Tensor]]:
    """`np.ndenumerate`."""
    arr = as_tensor(arr)
    return ((index, arr[index].clone()) for index in ndindex(arr.shape))


def unravel_index(indices: Any, shape: Any, order: str = "C") -> tuple[torch.Tensor, ...]:
    """`np.unravel_index`, which refuses the positions that torch would wrap around."""
    rest, sizes = _as_positions(indices), _int_tuple(shape)
    if ((rest < 0) | (rest >= math.prod(sizes))).any():
        raise ValueError(f"an index is out of bounds for array with size {math.prod(sizes)}")
    coordinates, direction = [], 1 if order == "F" else -1
    for size in sizes[::direction]:
        coordinates.append(rest % size)
        rest = rest // size
    return tuple(coordinates[::direction])


def ravel_multi_index(
    multi_index: Any, dims: Any, mode: Any = "raise", order: str = "C"
) -> torch.Tensor:
    """`np.ravel_multi_index`."""
    sizes, device = _int_tuple(dims), _common_device(multi_index)
    modes = [mode] * len(sizes) if isinstance(mode, str) else mode
    axes = list(zip(multi_index, sizes, modes, strict=True))
    position = torch.zeros((), dtype=torch.int64, device=device)
    for given, size, how in axes[::-1] if order == "F" else axes:
        coordinate = _bounded(_as_positions(given, device), size, how)
        if ((coordinate < 0) | (coordinate >= size)).any():
            raise ValueError("invalid entry in coordinates array")
        position = position * size + coordinate
    return position
