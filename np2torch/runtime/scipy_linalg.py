"""The parts of `scipy.linalg` that torch has, with SciPy's defaults and conventions."""

from typing import Any

import torch

from np2torch.runtime.casts import as_tensor, floating, inexact, promoted
from np2torch.runtime.linalg import _finite, _real_if_exact, norm, solve
from np2torch.runtime.naming import with_name


def lapack_input(a: Any, check_finite: bool = True) -> torch.Tensor:
    """`a` in the precision that SciPy picks for it, which is single for narrow integers."""
    a = floating(a)
    a = a.float() if a.dtype == torch.float16 else a
    return _finite(a, ValueError) if check_finite else a


def _lapack_system(a: Any, b: Any, check_finite: bool) -> tuple[torch.Tensor, torch.Tensor, Any]:
    """The matrix, the right side as columns, and the index that gives a solution its shape."""
    a, b = promoted(lapack_input(a, check_finite), lapack_input(b, check_finite))
    return (a, b[:, None], (..., 0)) if b.ndim == 1 else (a, b, ...)


def _from_triangle(a: torch.Tensor, lower: bool, conjugate: bool = True) -> torch.Tensor:
    strict = a.tril(-1) if lower else a.triu(1)
    return (a.tril() if lower else a.triu()) + (strict.mH if conjugate else strict.mT)


def scipy_solve(
    a: Any,
    b: Any,
    lower: bool = False,
    check_finite: bool = True,
    assume_a: str | None = None,
    transposed: bool = False,
) -> torch.Tensor:
    """`scipy.linalg.solve`: of a matrix said to have a structure, only that part is read."""
    a, b = [inexact(x) for x in promoted(as_tensor(a), torch.atleast_1d(as_tensor(b)))]
    a, b, shaped = _lapack_system(torch.atleast_2d(a), b, check_finite)
    structure = assume_a or "general"
    if structure[:3] in ("sym", "her", "pos"):
        a = _from_triangle(a, lower, conjugate=structure[:3] != "sym")
    if structure in ("lower triangular", "diagonal", "tridiagonal"):
        a = a.tril(int(structure == "tridiagonal"))
    if structure in ("upper triangular", "diagonal", "tridiagonal"):
        a = a.triu(-int(structure == "tridiagonal"))
    a = a.mT if transposed else a
    if structure[:3] == "pos":
        return torch.cholesky_solve(b, torch.linalg.cholesky(a))[shaped]
    return solve(a, b)[shaped]


def solve_triangular(
    a: Any,
    b: Any,
    trans: Any = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    check_finite: bool = True,
) -> torch.Tensor:
    """`scipy.linalg.solve_triangular`."""
    a, b, shaped = _lapack_system(a, b, check_finite)
    if not unit_diagonal and not a.diagonal(0, -2, -1).all():
        raise torch.linalg.LinAlgError("singular matrix")
    if trans not in (0, "N"):
        a, lower = a.mT if trans in (1, "T") else a.mH, not lower
    unit = bool(unit_diagonal)
    return torch.linalg.solve_triangular(a, b, upper=not lower, unitriangular=unit)[shaped]


def scipy_cholesky(a: Any, lower: bool = False, check_finite: bool = True) -> torch.Tensor:
    """`scipy.linalg.cholesky`, which gives the upper factor by default."""
    return torch.linalg.cholesky(torch.atleast_2d(lapack_input(a, check_finite)), upper=not lower)


def cho_factor(a: Any, lower: bool = False, check_finite: bool = True) -> tuple[torch.Tensor, bool]:
    """`scipy.linalg.cho_factor`: the other triangle keeps the entries of `a`."""
    a = torch.atleast_2d(lapack_input(a, check_finite))
    return scipy_cholesky(a, lower, False) + (a.triu(1) if lower else a.tril(-1)), lower


def cho_solve(c_and_lower: Any, b: Any, check_finite: bool = True) -> torch.Tensor:
    """`scipy.linalg.cho_solve`."""
    factor, lower = c_and_lower
    factor, b, shaped = _lapack_system(factor, b, check_finite)
    return torch.cholesky_solve(b, factor.tril() if lower else factor.triu(), not lower)[shaped]


def scipy_lu(a: Any, permute_l: bool = False, check_finite: bool = True) -> Any:
    """`scipy.linalg.lu`."""
    permutation, lower, upper = torch.linalg.lu(lapack_input(a, check_finite))
    return (permutation @ lower, upper) if permute_l else (permutation.real, lower, upper)


def lu_factor(a: Any, check_finite: bool = True) -> tuple[torch.Tensor, torch.Tensor]:
    """`scipy.linalg.lu_factor`, whose pivots count from zero."""
    factors, pivots, _ = torch.linalg.lu_factor_ex(lapack_input(a, check_finite))
    return factors, pivots - 1


def lu_solve(lu_and_piv: Any, b: Any, trans: int = 0, check_finite: bool = True) -> torch.Tensor:
    """`scipy.linalg.lu_solve`."""
    factors, b, shaped = _lapack_system(lu_and_piv[0], b, check_finite)
    pivots = as_tensor(lu_and_piv[1]).to(factors.device, torch.int32) + 1
    factors = factors.conj_physical() if trans == 1 else factors
    return torch.linalg.lu_solve(factors, pivots, b, adjoint=trans != 0)[shaped]


def scipy_det(a: Any, check_finite: bool = True) -> torch.Tensor:
    """`scipy.linalg.det`, which is always in double precision."""
    a = lapack_input(a, check_finite)
    return torch.linalg.det(a.to(torch.promote_types(a.dtype, torch.float64)))


def scipy_svd(
    a: Any, full_matrices: bool = True, compute_uv: bool = True, check_finite: bool = True
) -> Any:
    """`scipy.linalg.svd`."""
    a = lapack_input(a, check_finite)
    if not compute_uv:
        return torch.linalg.svdvals(a)
    return tuple(torch.linalg.svd(a, bool(full_matrices)))


def scipy_qr(a: Any, mode: str = "full", check_finite: bool = True) -> tuple[torch.Tensor, ...]:
    """`scipy.linalg.qr`, without pivoting."""
    modes = {"full": "complete", "r": "complete", "economic": "reduced"}
    q, r = torch.linalg.qr(lapack_input(a, check_finite), modes[mode])
    return (r,) if mode == "r" else (q, r)


def scipy_eig(a: Any, check_finite: bool = True) -> tuple[torch.Tensor, torch.Tensor]:
    """`scipy.linalg.eig`: the values are always complex, the vectors only if they must be."""
    a = lapack_input(a, check_finite)
    values, vectors = torch.linalg.eig(a)
    return values, vectors if a.is_complex() else _real_if_exact(vectors)


def scipy_eigh(
    a: Any, b: Any = None, lower: bool = True, eigvals_only: bool = False, check_finite: bool = True
) -> Any:
    """`scipy.linalg.eigh`: a generalised problem is reduced by the Cholesky factor of `b`."""
    a, factor = _from_triangle(lapack_input(a, check_finite), lower), None
    if b is not None:
        a, b = promoted(a, _from_triangle(lapack_input(b, check_finite), lower))
        factor = torch.linalg.cholesky(b)
        half = torch.linalg.solve_triangular(factor, a, upper=False)
        a = torch.linalg.solve_triangular(factor, half.mH, upper=False)
    if eigvals_only:
        return torch.linalg.eigvalsh(a)
    values, vectors = torch.linalg.eigh(a)
    if factor is not None:
        vectors = torch.linalg.solve_triangular(factor.mH, vectors, upper=True)
    return values, vectors


@with_name("norm")
def scipy_norm(
    a: Any, ord: Any = None, axis: Any = None, keepdims: bool = False, check_finite: bool = True
) -> torch.Tensor:
    """`scipy.linalg.norm`."""
    return norm(_finite(inexact(a), ValueError) if check_finite else a, ord, axis, keepdims)


def block_diag(*arrs: Any) -> torch.Tensor:
    """`scipy.linalg.block_diag`."""
    return torch.block_diag(*promoted(*[as_tensor(a) for a in arrs or ([],)]))
