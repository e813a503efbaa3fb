"""Diagonals and triangles of matrices."""

from collections.abc import Callable
from typing import Any

import torch

from np2torch.runtime.casts import as_tensor
from np2torch.runtime.rearranging import resize


def diag(v: Any, k: int = 0) -> torch.Tensor:
    """`np.diag`: of a matrix it is a view, where `torch.diag` copies."""
    v = as_tensor(v)
    return torch.diagonal(v, k) if v.ndim == 2 else torch.diag(v, k)


def _as_rows(m: Any) -> torch.Tensor:
    m = as_tensor(m)
    return m.expand(len(m), -1) if m.ndim == 1 else m


def triu(m: Any, k: int = 0) -> torch.Tensor:
    """`np.triu`, which makes a square matrix of a vector."""
    return torch.triu(_as_rows(m), k)


def tril(m: Any, k: int = 0) -> torch.Tensor:
    """`np.tril`, which makes a square matrix of a vector."""
    return torch.tril(_as_rows(m), k)


def mask_indices(n: int, mask_func: Callable[..., Any], k: int = 0) -> tuple[torch.Tensor, ...]:
    """`np.mask_indices`."""
    mask = mask_func(torch.ones((n, n), dtype=torch.int64), k)
    return torch.nonzero(as_tensor(mask), as_tuple=True)


def diag_indices_from(arr: torch.Tensor) -> tuple[torch.Tensor, ...]:
    """`np.diag_indices_from`."""
    if arr.ndim < 2 or any(length != len(arr) for length in arr.shape):
        raise ValueError("the array must have two or more dimensions, all of equal length")
    return (torch.arange(len(arr), device=arr.device),) * arr.ndim


def triu_indices_from(arr: torch.Tensor, k: int = 0) -> tuple[torch.Tensor, ...]:
    """`np.triu_indices_from`."""
    rows, columns = arr.shape
    return tuple(torch.triu_indices(rows, columns, k, device=arr.device))


def tril_indices_from(arr: torch.Tensor, k: int = 0) -> tuple[torch.Tensor, ...]:
    """`np.tril_indices_from`."""
    rows, columns = arr.shape
    return tuple(torch.tril_indices(rows, columns, k, device=arr.device))


def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[torch.Tensor, ...]:
    """`np.triu_indices`."""
    return tuple(torch.triu_indices(n, n if m is None else m, k))


def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[torch.Tensor, ...]:
    """`np.tril_indices`."""
    return tuple(torch.tril_indices(n, n if m is None else m, k))


def fill_diagonal(a: torch.Tensor, val: Any, wrap: bool = False) -> None:
    """`np.fill_diagonal`: several values are used in turn."""
    if a.ndim != 2:
        index = diag_indices_from(a)
    else:
        width = a.shape[1]
        end = a.numel() if wrap else min(a.numel(), width * width)
        places = torch.arange(0, end, width + 1, device=a.device)
        index = (places // width, places % width)
    values = as_tensor(val, a.dtype).to(a.device)
    if values.numel():
        a[index] = resize(values, len(index[0]))
