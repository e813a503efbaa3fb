"""Norms, decompositions and linear systems where `torch.linalg` differs from `numpy.linalg`."""

import math
from typing import Any, NamedTuple

import torch

from np2torch.runtime.casts import as_tensor, inexact, promoted
from np2torch.runtime.naming import with_name
from np2torch.runtime.parameters import _checked_axes, _int_tuple


class EigResult(NamedTuple):
    eigenvalues: torch.Tensor
    eigenvectors: torch.Tensor


def vector_norm(x: Any, *, axis: Any = None, keepdims: bool = False, ord: Any = 2) -> torch.Tensor:
    """`np.linalg.vector_norm`."""
    x = inexact(x)
    axes = _checked_axes(axis, x.ndim)
    if not axes:  # torch would reduce every axis
        return torch.linalg.vector_norm(x[None], ord, 0)
    empty = x.numel() == 0 and ord == math.inf  # zero in NumPy, an error in torch
    return torch.linalg.vector_norm(x, 1 if empty else ord, axes, keepdims)


def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> torch.Tensor:
    """`np.linalg.norm`."""
    x, axes = inexact(x), None if axis is None else _int_tuple(axis)
    if ord is None or x.numel() == 0 and ord in (1, 2, math.inf, "nuc"):
        return torch.linalg.vector_norm(x, 2, axes, keepdims)
    return torch.linalg.norm(x, ord if isinstance(ord, str) else float(ord), axes, keepdims)


def solve(a: Any, b: Any) -> torch.Tensor:
    """`np.linalg.solve`: `b` is a vector only if it has one axis, never a stack of vectors."""
    a, b = promoted(inexact(a), inexact(b))
    return torch.linalg.solve(a, b if b.ndim == 1 else b[(None,) * (a.ndim - b.ndim)])


def tensorsolve(a: Any, b: Any, axes: Any = None) -> torch.Tensor:
    """`np.linalg.tensorsolve`."""
    a, b = promoted(inexact(a), inexact(b))
    return torch.linalg.tensorsolve(a, b, axes)


def _real_if_exact(values: torch.Tensor) -> torch.Tensor:
    return values if values.imag.any() else values.real.contiguous()


def _finite(a: torch.Tensor, error: type[Exception]) -> torch.Tensor:
    if not a.isfinite().all():
        raise error("array must not contain infs or NaNs")
    return a


def eigvals(a: Any) -> torch.Tensor:
    """`np.linalg.eigvals`: real where the matrix and its whole spectrum are."""
    a = _finite(inexact(a), torch.linalg.LinAlgError)
    values = torch.linalg.eigvals(a)
    return values if a.is_complex() else _real_if_exact(values)


def eig(a: Any) -> EigResult:
    """`np.linalg.eig`: real where the matrix and its whole spectrum are."""
    a = _finite(inexact(a), torch.linalg.LinAlgError)
    values, vectors = torch.linalg.eig(a)
    if a.is_complex() or values.imag.any():
        return EigResult(values, vectors)
    return EigResult(values.real.contiguous(), vectors.real.contiguous())


def svd(a: Any, full_matrices: bool = True, compute_uv: bool = True, hermitian: Any = False) -> Any:
    """`np.linalg.svd`."""
    a = inexact(a)
    if hermitian:  # only the lower triangle is read
        a = a.tril() + a.tril(-1).mH
    return torch.linalg.svd(a, bool(full_matrices)) if compute_uv else torch.linalg.svdvals(a)


def qr(a: Any, mode: str = "reduced") -> Any:
    """`np.linalg.qr`."""
    if mode == "raw":
        reflectors, scales = torch.geqrf(inexact(a))
        return reflectors.mT, scales
    factors = torch.linalg.qr(inexact(a), "reduced" if mode in ("r", "full") else mode)
    return factors.R if mode == "r" else factors


def pinv(a: Any, rcond: Any = None, hermitian: bool = False, *, rtol: Any = 1e-15) -> torch.Tensor:
    """`np.linalg.pinv`."""
    a, cutoff = inexact(a), rtol if rcond is None else rcond
    cutoff = None if cutoff is None else as_tensor(cutoff).to(a.device)
    return torch.linalg.pinv(a, rtol=cutoff, hermitian=hermitian)


def matrix_rank(
    A: Any, tol: Any = None, hermitian: bool = False, *, rtol: Any = None
) -> torch.Tensor:
    """`np.linalg.matrix_rank`, which also takes vectors and scalars."""
    A = inexact(A)
    if A.ndim < 2:
        return A.any().long()
    rtol = rtol if tol is None else 0.0  # torch keeps its default beside a tolerance of zero
    tol, rtol = [None if x is None else as_tensor(x).to(A.device) for x in (tol, rtol)]
    return torch.linalg.matrix_rank(A, atol=tol, rtol=rtol, hermitian=hermitian)


@with_name("cond")
def condition_number(x: Any, p: Any = None) -> torch.Tensor:
    """`np.linalg.cond`: infinite for a singular matrix."""
    x = inexact(x)
    if x.numel() == 0:
        raise torch.linalg.LinAlgError("cond is not defined on empty arrays")
    if p in (None, 2, -2):
        ratio = torch.linalg.cond(x, p)
    else:  # torch's own version cannot be differentiated
        inverse, failed = torch.linalg.inv_ex(x)
        ratio = torch.linalg.matrix_norm(x, p) * torch.linalg.matrix_norm(inverse, p)
        ratio = torch.where(failed > 0, math.nan, ratio)
    return torch.where(ratio.isnan() & ~x.isnan().any((-2, -1)), math.inf, ratio)


def lstsq(a: Any, b: Any, rcond: Any = None) -> tuple[torch.Tensor, ...]:
    """`np.linalg.lstsq`: the solution, the squared residuals, the rank and the singular values."""
    a, b = promoted(inexact(a), inexact(b))
    if a.ndim != 2 or b.ndim not in (1, 2) or len(a) != len(b):
        raise torch.linalg.LinAlgError("incompatible dimensions")
    # NumPy solves in double precision whatever it is given, and that decides the rank.
    dtype, wide = a.dtype, torch.promote_types(a.dtype, torch.float64)
    a, columns = a.to(wide), (b if b.ndim == 2 else b[:, None]).to(wide)
    epsilon = torch.finfo(wide).eps
    cutoff = epsilon * max(a.shape) if rcond is None else float(rcond)
    cutoff = cutoff if 0 < cutoff < 1 else epsilon / 2
    singular = torch.linalg.svdvals(a)
    if a.is_cpu and columns.numel():
        solution = torch.linalg.lstsq(a, columns, cutoff, driver="gelsd").solution
    else:  # the CUDA solver assumes full rank
        solution = torch.linalg.pinv(a, rtol=cutoff) @ columns
    rank = (singular > cutoff * singular[:1]).sum(dtype=torch.int32)
    residuals = (a @ solution - columns).abs().square().sum(0)
    if not len(a) > a.shape[1] == int(rank):
        residuals = residuals[:0]
    solution = (solution if b.ndim == 2 else solution[:, 0]).to(dtype)
    return solution, residuals.to(dtype.to_real()), rank, singular.to(dtype.to_real())
