"""Elementwise functions that are not ufuncs: choosing, clipping, rounding and comparing."""

import math
from typing import Any

import torch

from np2torch.runtime.casts import as_tensor, floating, inexact, promoted, result_type
from np2torch.runtime.naming import with_name


def where(condition: Any, *choices: Any) -> Any:
    """`np.where`."""
    condition = as_tensor(condition).bool()
    if not choices:
        return torch.where(condition)
    # Unlike a ufunc, it wraps an integer that does not fit.
    dtype = result_type(*choices)
    if not (dtype.is_floating_point or dtype.is_complex or dtype == torch.int64):
        choices = tuple([as_tensor(x).to(dtype) for x in choices])
    return torch.where(condition, *promoted(*choices))


def select(condlist: Any, choicelist: Any, default: Any = 0) -> torch.Tensor:
    """`np.select`."""
    if len(condlist) != len(choicelist) or len(condlist) == 0:
        raise ValueError("select needs as many choices as conditions, and at least one")
    *choices, chosen = promoted(*choicelist, default)
    for condition, choice in reversed(list(zip(condlist, choices))):
        chosen = torch.where(as_tensor(condition), choice, chosen)
    return chosen


def piecewise(x: Any, condlist: Any, funclist: Any, *args: Any, **kw: Any) -> torch.Tensor:
    """`np.piecewise`."""
    x, masks = as_tensor(x), as_tensor(condlist).bool()
    if masks.ndim == 0 or (masks.ndim == 1 and x.ndim > 0):
        masks = masks[None]
    if len(funclist) == len(masks) + 1:
        masks = torch.cat([masks, ~masks.any(0, keepdim=True)])
    if len(funclist) != len(masks):
        raise ValueError("piecewise needs one function per condition, and at most one more")
    result = torch.zeros_like(x)
    for mask, piece in zip(masks, funclist):
        if not callable(piece):
            result[mask] = as_tensor(piece, x.dtype)
        elif mask.any():
            result[mask] = as_tensor(piece(x[mask], *args, **kw), x.dtype)
    return result


def clip(
    a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None
) -> torch.Tensor:
    """`np.clip`."""
    a, low, high = as_tensor(a), min if a_min is None else a_min, max if a_max is None else a_max
    if not (a.is_floating_point() or a.is_complex() or a.dtype == torch.bool):
        low = None if type(low) is int and low <= torch.iinfo(a.dtype).min else low
        high = None if type(high) is int and high >= torch.iinfo(a.dtype).max else high
    if low is None:
        return a.clone() if high is None else torch.minimum(*promoted(a, high))
    if high is None:
        return torch.maximum(*promoted(a, low))
    a, low, high = promoted(a, low, high)
    return (a | low) & high if a.dtype == torch.bool else torch.clamp(a, low, high)


@with_name("round")
def array_round(a: Any, decimals: Any = 0) -> torch.Tensor:
    """`np.round`, of complex numbers and integers too."""
    a, decimals = as_tensor(a), int(decimals)
    if a.is_complex():
        return torch.complex(a.real.round(decimals=decimals), a.imag.round(decimals=decimals))
    if a.is_floating_point() or a.dtype == torch.bool:
        return floating(a).round(decimals=decimals)
    return a.clone() if decimals >= 0 else a.double().round(decimals=decimals).long().to(a.dtype)


def isclose(
    a: Any, b: Any, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False
) -> torch.Tensor:
    """`np.isclose`."""
    a, b = promoted(a, float(b) if isinstance(b, (int, float)) else inexact(b))
    if isinstance(rtol, (int, float)) and isinstance(atol, (int, float)):
        return torch.isclose(a, b, rtol, atol, bool(equal_nan))
    close = ((a - b).abs() <= inexact(atol) + inexact(rtol) * b.abs()) & b.isfinite() | (a == b)
    return close | (a.isnan() & b.isnan()) if equal_nan else close


def allclose(a: Any, b: Any, *args: Any, **options: Any) -> bool:
    """`np.allclose`."""
    return bool(isclose(a, b, *args, **options).all())


def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> bool:
    """`np.array_equal`."""
    if a1 is None or a2 is None:
        return a1 is a2
    a1, a2 = promoted(as_tensor(a1), as_tensor(a2))
    if equal_nan and a1.shape == a2.shape:
        return bool(((a1 == a2) | (a1.isnan() & a2.isnan())).all())
    return torch.equal(a1, a2)


def array_equiv(a1: Any, a2: Any) -> bool:
    """`np.array_equiv`."""
    a1, a2 = promoted(as_tensor(a1), as_tensor(a2))
    lengths = zip(reversed(a1.shape), reversed(a2.shape))
    return all(m == n or 1 in (m, n) for m, n in lengths) and bool((a1 == a2).all())


def nan_to_num(
    x: Any, copy: bool = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> torch.Tensor:
    """`np.nan_to_num`."""
    x = as_tensor(x).clone() if copy else as_tensor(x)
    if not (x.is_floating_point() or x.is_complex()):
        return x
    largest = torch.finfo(x.dtype).max
    fills = nan, largest if posinf is None else posinf, -largest if neginf is None else neginf
    for part in (x.real, x.imag) if x.is_complex() else (x,):
        for found, fill in zip((part.isnan(), part.isposinf(), part.isneginf()), fills):
            part.copy_(torch.where(found, as_tensor(fill, part.dtype), part))
    return x


@with_name("real")
def real_part(val: Any) -> Any:
    """`np.real`, which leaves a Python number as one."""
    return val.real if type(val) in (bool, int, float, complex) else as_tensor(val).real


@with_name("imag")
def imag_part(val: Any) -> Any:
    """`np.imag`, which is zero for real numbers."""
    if type(val) in (bool, int, float, complex):
        return val.imag
    val = as_tensor(val)
    return val.imag if val.is_complex() else torch.zeros_like(val)


@with_name("angle")
def phase_angle(z: Any, deg: bool = False) -> torch.Tensor:
    """`np.angle`, which is pi for a negative zero."""
    z = as_tensor(z)
    z = inexact(z) if z.dtype == torch.bool else floating(z)
    radians = z.angle() if z.is_complex() else torch.arctan2(torch.zeros_like(z), z)
    return radians * (180 / math.pi) if deg else radians


def real_if_close(a: Any, tol: float = 100) -> torch.Tensor:
    """`np.real_if_close`."""
    a = as_tensor(a)
    if not a.is_complex():
        return a
    limit = tol * torch.finfo(a.dtype).eps if tol > 1 else tol
    return a.real if (a.imag.abs() < limit).all() else a
