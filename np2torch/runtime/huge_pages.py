"""Huge pages for very large results, which NumPy asks Linux for and torch does not."""

import ctypes
import mmap
from typing import Any

import numpy as np
import torch

from np2torch.runtime.tensor_memory import _has_values, _needs_gradient

# From this size malloc maps new memory each time, and small pages take longer than arithmetic.
_HUGE_BYTES = 1 << 25 if hasattr(mmap, "MADV_HUGEPAGE") else 1 << 63
_ELEMENTWISE = "add sub mul div neg abs sqrt square exp log sin cos tanh maximum minimum"
_WITH_OUT = {
    getattr(owner, name): getattr(torch, name)
    for name in _ELEMENTWISE.split()
    for owner in (torch, torch.Tensor)
} | {torch.Tensor.__pow__: torch.pow}


def _on_huge_pages(x: torch.Tensor) -> torch.Tensor:
    """`x`, which nothing has touched yet. The advice is free to fail."""
    start = x.data_ptr() // mmap.PAGESIZE * mmap.PAGESIZE
    span = ctypes.c_void_p(start), ctypes.c_size_t(x.data_ptr() + x.nbytes - start)
    ctypes.CDLL(None).madvise(*span, mmap.MADV_HUGEPAGE)
    return x


def _is_huge(x: Any) -> bool:
    if type(x) is torch.Tensor:
        return x.numel() * x.itemsize >= _HUGE_BYTES and x.is_cpu
    return type(x) is np.ndarray and x.nbytes >= _HUGE_BYTES


def _fits_into(like: torch.Tensor, x: Any) -> bool:
    """Whether an operation on both gives the shape and dtype of `like`, and no gradient."""
    if type(x) is not torch.Tensor:
        return type(x) in (int, float)
    spreads = x.ndim <= like.ndim and all(
        n in (1, m) for n, m in zip(x.shape[::-1], like.shape[::-1])
    )
    plain = x.is_cpu and x.layout == torch.strided and _has_values(x) and not _needs_gradient(x)
    return spreads and plain and x.dtype == like.dtype


class _HugePages(torch.overrides.TorchFunctionMode):
    """Within this scope, arithmetic on very large arrays writes its result to huge pages."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if not torch.compiler.is_compiling() and not kwargs and func in _WITH_OUT:
            like = next(filter(_is_huge, args), None)
            if isinstance(like, torch.Tensor) and like.is_floating_point():
                if all(_fits_into(like, x) for x in args):
                    return _WITH_OUT[func](*args, out=_on_huge_pages(torch.empty_like(like)))
        return func(*args, **(kwargs or {}))
