"""Several stores into one array, in the form that the compiler carries out in place."""

from typing import Any

import torch

from np2torch.runtime.tracing import _ForCompiler, _lasting_copy, _picked


class InPlaceStores(_ForCompiler):
    """Store by positions: each further store by slices would mask a pass over the whole array."""

    # Inductor may fuse a second store into an array with a kernel that still reads that array.
    options = {"max_fusion_size": 1}

    def store(self, x: torch.Tensor, key: list[Any], value: Any) -> None:
        target, slices = _picked(x, key), [part for part in key if type(part) is slice]
        forward = all(part.step is None for part in slices) and all(p is not None for p in key)
        partial = x.is_floating_point() and 0 < target.numel() < x.numel()
        if partial and isinstance(value, (int, float)):
            value = x.new_ones(()) * value
        fits = isinstance(value, torch.Tensor) and value.dtype == x.dtype
        if not (forward and partial and fits and value.ndim <= target.ndim):
            target[...] = value
            return
        positions, later = [], len(slices)
        for part, size in zip(key, x.shape):
            along = _picked(torch.arange(size, device=x.device), [part])
            later -= 0 if type(part) is int else 1
            positions.append(along if type(part) is int else along.view([-1] + [1] * later))
        # Inductor finishes a value that reads `x` before storing it, unless it is a mere view.
        x.index_put_(tuple(positions), _lasting_copy(value.to(x.device)).expand(target.shape))
