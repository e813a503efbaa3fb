"""Functions of `scipy.special`."""

import math
from collections.abc import Callable
from typing import Any

import torch

from np2torch.runtime.casts import as_tensor, floating, inexact, promoted
from np2torch.runtime.reductions import _reduction_rows


def in_scipy_precision(function: Callable, *xs: Any) -> torch.Tensor:
    """`function` of real arguments: in float32 where all the arrays are, else in float64."""
    operands = promoted(*xs)
    if operands[0].is_complex():
        raise TypeError("torch has no complex form of this special function")
    arrays = [as_tensor(x) for x in xs if type(x) not in (int, float)]
    single = {x.dtype for x in arrays} == {torch.float32}
    return function(*(x if single else x.double() for x in operands))


def gamma_function(z: torch.Tensor) -> torch.Tensor:
    """`scipy.special.gamma` of real numbers, exact for small whole ones."""
    x = z.double()
    size = x.lgamma().exp()
    products = torch.arange(171, dtype=x.dtype, device=x.device).clamp(min=1).cumprod(0)
    table = products[(x.detach().nan_to_num().clamp(1, 171) - 1).long()]
    # The correction is a constant, so that gradients pass through whole numbers too.
    size = size + (table - size.detach()).where((x.frac() == 0) & (x >= 1) & (x <= 171), 0)
    signed = size.where((x > 0) | (x.floor() % 2 == 0), -size).where(x != 0, 1 / x)
    return signed.masked_fill((x < 0) & (x == x.floor()), math.nan).to(z.dtype)


def normal_cdf(x: torch.Tensor) -> torch.Tensor:
    """`scipy.special.ndtr`; torch's own loses the lower tail."""
    return torch.erfc(x * -math.sqrt(0.5)) / 2


def _below_peak(x: Any, axis: Any) -> torch.Tensor:
    x = as_tensor(x)
    return floating(x - _reduction_rows(x.detach().real, axis, keepdims=True).amax(-1))


def softmax(x: Any, axis: Any = None) -> torch.Tensor:
    """`scipy.special.softmax`."""
    weights = _below_peak(x, axis).exp()
    return weights / _reduction_rows(weights, axis, keepdims=True).sum(-1)


def log_softmax(x: Any, axis: Any = None) -> torch.Tensor:
    """`scipy.special.log_softmax`."""
    x = _below_peak(x, axis)
    return x - _reduction_rows(x, axis, keepdims=True).logsumexp(-1)


def logsumexp(a: Any, axis: Any = None, b: Any = None, keepdims: bool = False) -> torch.Tensor:
    """`scipy.special.logsumexp`."""
    if b is None:
        return _reduction_rows(torch.atleast_1d(inexact(a)), axis, keepdims).logsumexp(-1)
    a, b = torch.broadcast_tensors(*(torch.atleast_1d(inexact(x)) for x in promoted(a, b)))
    a, b = (_reduction_rows(x, axis, keepdims) for x in (a.masked_fill(b == 0, -math.inf), b))
    peak = a.detach().real.amax(-1, keepdim=True).nan_to_num(0, 0, 0)
    return (b * (a - peak).exp()).sum(-1).log() + peak[..., 0]
