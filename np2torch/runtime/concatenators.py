"""`np.r_` and `np.c_`: joining numbers, ranges and arrays by subscript."""

from typing import Any

import torch

from np2torch.runtime.casts import promoted
from np2torch.runtime.grids import arange, linspace


def _slice_points(part: slice) -> torch.Tensor:
    """An imaginary step is a number of points, the stop included."""
    start = 0 if part.start is None else part.start
    step = part.step.item() if isinstance(part.step, torch.Tensor) else part.step
    if isinstance(step, complex):
        return linspace(start, part.stop, int(abs(step)))
    return arange(start, part.stop, part.step)


class _Concatenator:
    def __init__(self, axis: int, ndmin: int, start: int) -> None:
        # Where an item has fewer than `ndmin` axes, its own begin at `start`.
        self.settings = [axis, ndmin, start]

    def __getitem__(self, key: Any) -> torch.Tensor:
        items, settings = list(key) if isinstance(key, tuple) else [key], self.settings
        if isinstance(items[0], str):
            given = [int(number) for number in items.pop(0).split(",")]
            settings = given + settings[len(given) :]
        axis, ndmin, start = settings
        parts = []
        for part in promoted(*[_slice_points(x) if isinstance(x, slice) else x for x in items]):
            missing = max(ndmin - part.ndim, 0)
            before = min(start, missing) if start >= 0 else max(start + missing + 1, 0)
            parts.append(part[(None,) * before + (...,) + (None,) * (missing - before)])
        return torch.cat(parts, axis)


r_ = _Concatenator(axis=0, ndmin=1, start=-1)
c_ = _Concatenator(axis=-1, ndmin=2, start=0)
