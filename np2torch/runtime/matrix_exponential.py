"""The matrix exponential, by scaling and squaring."""

import math
from typing import Any

import torch

from np2torch.runtime.casts import inexact

_TAYLOR_TERMS = 19  # the first one left out is below float64's precision, at a norm of one


def expm(A: Any) -> torch.Tensor:
    """`scipy.linalg.expm`. Unlike `matrix_exp`, it is exact where the series ends, as SciPy is."""
    A = inexact(A)
    if A.ndim < 2 or A.shape[-1] != A.shape[-2]:
        raise torch.linalg.LinAlgError("Last 2 dimensions of the array must be square")
    norm = A.detach().abs().sum(-1).max().item() if A.numel() else 0.0
    halvings = math.ceil(math.log2(norm)) if 1 < norm < math.inf else 0
    A = A * 0.5**halvings
    result = identity = torch.eye(A.shape[-1], dtype=A.dtype, device=A.device)
    for term in range(_TAYLOR_TERMS, 0, -1):
        result = identity + A @ result / term
    for _ in range(halvings):
        result = result @ result
    return result
