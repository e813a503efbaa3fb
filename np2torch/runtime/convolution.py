"""Convolution and correlation of two vectors."""

from typing import Any

import torch

from np2torch.runtime.parameters import _one_dtype

_PRODUCTS_AT_ONCE = 1 << 18
_SAMPLES_PER_TAP = 256  # from here on, a pass for each tap beats multiplying out the windows


def _summed_shifts(a: torch.Tensor, kernel: torch.Tensor) -> torch.Tensor:
    sums = torch.nn.functional.pad(a * kernel[-1], (0, len(kernel) - 1))
    for shift in range(1, len(kernel)):
        sums[shift : shift + len(a)].addcmul_(a, kernel[-1 - shift])
    return sums


def _sliding_sums(a: torch.Tensor, kernel: torch.Tensor, mode: Any) -> torch.Tensor:
    """The dot product of `kernel` with each window of `a`, which is no shorter."""
    if a.ndim != 1 or kernel.ndim != 1 or len(kernel) == 0:
        raise ValueError("the operands must be vectors, and not empty")
    width = len(kernel)
    margins = {"valid": (0, 0), "same": (width // 2, (width - 1) // 2), "full": (width - 1,) * 2}
    margin = margins.get(list(margins)[mode] if isinstance(mode, int) else mode)
    if margin is None:
        raise ValueError(f"mode must be one of 'valid', 'same', or 'full' (got {mode!r})")
    if a.is_floating_point() and width <= 32 and len(a) >= _SAMPLES_PER_TAP * width:
        return _summed_shifts(a, kernel)[width - 1 - margin[0] : len(a) + margin[1]]
    padded = torch.nn.functional.pad(a, margin)
    inside = torch.nn.functional.pad(torch.ones_like(a, dtype=torch.bool), margin)
    sums, rows = [], max(_PRODUCTS_AT_ONCE // width, 1)
    for start in range(0, len(padded) - width + 1, rows):
        span = slice(start, start + rows + width - 1)
        products = padded[span].unfold(0, width, 1) * kernel
        if start < margin[0] or span.stop > margin[0] + len(a):  # zero times NaN is not zero
            products = products.masked_fill(~inside[span].unfold(0, width, 1), 0)
        sums.append(products.sum(1))
    return torch.cat(sums).to(a.dtype)


def convolve(a: Any, v: Any, mode: Any = "full") -> torch.Tensor:
    """`np.convolve`."""
    a, v = torch.atleast_1d(*_one_dtype(a, v))
    a, v = (v, a) if len(v) > len(a) else (a, v)
    return _sliding_sums(a, v.flip(0), mode)


def correlate(a: Any, v: Any, mode: Any = "valid") -> torch.Tensor:
    """`np.correlate`."""
    a, v = _one_dtype(a, v)
    v = v.conj().resolve_conj()
    return _sliding_sums(v, a, mode).flip(0) if len(v) > len(a) else _sliding_sums(a, v, mode)
