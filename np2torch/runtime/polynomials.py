"""Polynomials as vectors of coefficients, highest power first."""

from typing import Any

import torch

from np2torch.runtime.casts import as_tensor, inexact, promoted
from np2torch.runtime.convolution import convolve
from np2torch.runtime.linalg import eigvals, lstsq
from np2torch.runtime.parameters import _one_dtype
from np2torch.runtime.rearranging import trim_zeros
from np2torch.runtime.sorting import sort


def polyval(p: Any, x: Any) -> torch.Tensor:
    """`np.polyval`, by Horner's rule."""
    p, x = _one_dtype(p, x)
    y = torch.zeros_like(x)
    for coefficient in p:
        y = y * x + coefficient
    return y


def _aligned_terms(a1: Any, a2: Any) -> list[torch.Tensor]:
    both = torch.atleast_1d(*_one_dtype(a1, a2))
    length = max(len(both[0]), len(both[1]))
    return [torch.nn.functional.pad(p, (length - len(p), 0)) for p in both]


def polyadd(a1: Any, a2: Any) -> torch.Tensor:
    """`np.polyadd`."""
    return torch.add(*_aligned_terms(a1, a2))


def polysub(a1: Any, a2: Any) -> torch.Tensor:
    """`np.polysub`."""
    return torch.sub(*_aligned_terms(a1, a2))


def polymul(a1: Any, a2: Any) -> torch.Tensor:
    """`np.polymul`, which drops leading zeros first."""
    factors = [trim_zeros(p, "f") for p in torch.atleast_1d(*_one_dtype(a1, a2))]
    return convolve(*[p if len(p) else p.new_zeros(1) for p in factors])


def polydiv(u: Any, v: Any) -> tuple[torch.Tensor, torch.Tensor]:
    """`np.polydiv`: the quotient and the remainder."""
    rest, v = torch.atleast_1d(*promoted(inexact(u), inexact(v)))
    scale, steps, quotient = 1.0 / v[0], len(rest) - len(v) + 1, []
    for done in range(steps):
        quotient.append(scale * rest[done])
        rest = rest - torch.nn.functional.pad(quotient[-1] * v, (done, steps - 1 - done))
    while len(rest) > 1 and rest[0].abs() <= 1e-8:
        rest = rest[1:]
    return torch.stack(quotient) if quotient else rest.new_zeros(1), rest.clone()


def polyder(p: Any, m: int = 1) -> torch.Tensor:
    """`np.polyder`."""
    if m < 0:
        raise ValueError("Order of derivative must be positive (see polyint)")
    p = as_tensor(p)
    for _ in range(int(m)):
        p = torch.mul(*promoted(p[:-1], torch.arange(len(p), device=p.device)[1:].flip(0)))
    return p


def polyint(p: Any, m: int = 1, k: Any = None) -> torch.Tensor:
    """`np.polyint`."""
    if m < 0:
        raise ValueError("Order of integral must be positive (see polyder)")
    p, constants = as_tensor(p), torch.atleast_1d(as_tensor(0 if k is None else k))
    if len(constants) != 1 and len(constants) < m:
        raise ValueError("k must be a scalar or a rank-1 array of length 1 or >m.")
    for step in range(int(m)):
        powers = torch.arange(len(p), 0, -1, dtype=torch.float64, device=p.device)
        p = torch.cat(promoted(p / powers, constants[step % len(constants), None]))
    return p


def roots(p: Any) -> torch.Tensor:
    """`np.roots`: the eigenvalues of the companion matrix."""
    p = torch.atleast_1d(inexact(p))
    if p.ndim != 1:
        raise ValueError("Input must be a rank-1 array.")
    leading = trim_zeros(p, "f")
    p = trim_zeros(leading, "b")
    found = p.new_zeros(0, dtype=torch.float64)
    if len(p) > 1:
        shift = torch.eye(len(p) - 2, len(p) - 1, dtype=p.dtype, device=p.device)
        found = eigvals(torch.cat([-p[None, 1:] / p[0], shift]))
    return torch.cat([found, found.new_zeros(len(leading) - len(p))])


def poly(seq_of_zeros: Any) -> Any:
    """`np.poly`: the polynomial with these roots, or a matrix's characteristic polynomial."""
    zeros = torch.atleast_1d(inexact(seq_of_zeros))
    if zeros.ndim != 1 and (zeros.shape != (len(zeros),) * 2 or len(zeros) == 0):
        raise ValueError("input must be 1d or non-empty square 2d array.")
    zeros = eigvals(zeros) if zeros.ndim == 2 else zeros
    if len(zeros) == 0:
        return 1.0
    p, nothing = zeros.new_ones(1), zeros.new_zeros(1)
    for zero in zeros:
        p = torch.cat([p, nothing]) - torch.cat([nothing, zero * p])
    paired = p.is_complex() and torch.equal(sort(zeros), sort(zeros.conj_physical()))
    return p.real.clone() if paired else p


def polyfit(
    x: Any, y: Any, deg: int, rcond: Any = None, full: bool = False, w: Any = None, cov: Any = False
) -> Any:
    """`np.polyfit`."""
    x, y, terms = inexact(x), inexact(y), int(deg) + 1
    if terms < 1:
        raise ValueError("expected deg >= 0")
    if x.ndim != 1 or len(x) == 0 or y.ndim not in (1, 2) or len(x) != len(y):
        raise TypeError("expected a non-empty vector x, and a vector or matrix y of its length")
    rcond = len(x) * torch.finfo(x.dtype).eps if rcond is None else rcond
    x, weights = promoted(x, as_tensor([1.0] if w is None else w, torch.float64))
    y = promoted(y, x)[0]
    x, weights = x.to(y.device), weights.to(y.device)
    powers = torch.cat([torch.ones_like(x)[:, None], x[:, None].expand(-1, terms - 1)], 1)
    design = powers.cumprod(1).flip(1) * weights[:, None]
    scale = design.square().sum(0).sqrt()  # columns of one size make a better conditioned system
    design, by_row = design / scale, (..., *[None] * (y.ndim - 1))
    solution, residuals, rank, singular = lstsq(design, y * weights[by_row], rcond)
    coefficients = solution / scale[by_row]
    if full:
        return coefficients, residuals, rank, singular, as_tensor(rcond)
    if not cov:
        return coefficients
    covariance = (torch.linalg.inv(design.mT @ design) / torch.outer(scale, scale))[by_row]
    if cov == "unscaled":
        return coefficients, covariance
    if len(x) <= terms:
        raise ValueError("the number of data points must exceed order to scale the covariance")
    return coefficients, covariance * residuals / (len(x) - terms)
