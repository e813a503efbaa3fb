"""Weighted means, covariance and correlation."""

from typing import Any

import torch

from np2torch.runtime.casts import as_tensor, inexact, promoted, result_type, torch_dtype
from np2torch.runtime.naming import with_name
from np2torch.runtime.parameters import _readable
from np2torch.runtime.reductions import _reduction_rows


def average(
    a: Any, axis: Any = None, weights: Any = None, returned: bool = False, *, keepdims: bool = False
) -> Any:
    """`np.average`."""
    a = inexact(a)
    rows = _reduction_rows(a, axis, keepdims)
    if weights is None:
        mean = rows.mean(-1)
        return (mean, torch.full_like(mean, rows.shape[-1])) if returned else mean
    weights = as_tensor(weights)
    if weights.shape == a.shape:
        weights = _reduction_rows(weights, axis, keepdims)
    elif axis is None:
        raise TypeError("Axis must be specified when shapes of a and weights differ.")
    elif weights.numel() != rows.shape[-1]:
        raise ValueError("Shape of weights must be consistent with shape of a along the axis.")
    else:
        weights = weights.reshape(-1)
    rows, weights = promoted(rows, weights)
    total = weights.sum(-1)
    if _readable(total) and (total == 0).any():
        raise ZeroDivisionError("Weights sum to zero, can't be normalized")
    mean = (rows * weights).sum(-1) / total
    return (mean, total.expand(mean.shape).clone()) if returned else mean


def _gram(rows: torch.Tensor) -> torch.Tensor:
    """`rows @ rows.mH`, with each block off the diagonal computed once."""
    if len(rows) < 512 or not rows.is_cpu:
        return rows @ rows.mH
    upper, lower = rows.tensor_split(2)
    across = upper @ lower.mH
    halves = torch.hstack([_gram(upper), across]), torch.hstack([across.mH, _gram(lower)])
    return torch.vstack(halves)


@with_name("cov")
def covariance(
    m: Any,
    y: Any = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: Any = None,
    fweights: Any = None,
    aweights: Any = None,
    *,
    dtype: Any = None,
) -> torch.Tensor:
    """`np.cov`."""
    m, *others = (as_tensor(x) for x in (m, y) if x is not None)
    if any(x.ndim > 2 for x in (m, *others)):
        raise ValueError("cov takes arrays of at most 2 dimensions")
    dtype = torch_dtype(dtype) or result_type(m, *others, torch.float64)
    tables = [torch.atleast_2d(m if rowvar or m.ndim < 2 else m.T)]
    tables += [x if rowvar or len(x) == 1 else x.T for x in map(torch.atleast_2d, others)]
    tables = [table.to(dtype) for table in tables]
    samples = torch.cat(tables) if others else tables[0]
    ddof = int(not bias) if ddof is None else ddof
    if fweights is None and aweights is None:
        centered = samples - samples.mean(1, keepdim=True)
        return (_gram(centered) / max(samples.shape[1] - ddof, 0)).squeeze()
    frequency, reliability = (
        (
            samples.real.new_ones(samples.shape[1])
            if w is None
            else as_tensor(w, torch.float64).to(m.device)
        )
        for w in (fweights, aweights)
    )
    weights = frequency * reliability
    freedom = weights.sum() - ddof * (weights * reliability).sum() / weights.sum()
    centered = samples - (samples * weights).sum(1, keepdim=True) / weights.sum()
    return (centered @ (centered * weights).mH / freedom.clamp(min=0)).to(dtype).squeeze()


def corrcoef(x: Any, y: Any = None, rowvar: bool = True, *, dtype: Any = None) -> torch.Tensor:
    """`np.corrcoef`."""
    c = covariance(x, y, rowvar, dtype=dtype)
    if c.ndim == 0:
        return c / c
    spread = c.diagonal().real.sqrt()
    c = c / spread[:, None] / spread
    return (
        torch.complex(c.real.clamp(-1, 1), c.imag.clamp(-1, 1))
        if c.is_complex()
        else c.clamp(-1, 1)
    )
