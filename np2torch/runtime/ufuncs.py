"""NumPy's ufuncs, for arguments of any dtype and for use as values."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from np2torch.runtime.casts import as_tensor, floating, inexact, promoted, result_type
from np2torch.runtime.operators import (
    add,
    bitwise_and,
    bitwise_or,
    bitwise_xor,
    divide,
    equal,
    floor_divide,
    greater,
    greater_equal,
    left_shift,
    less,
    less_equal,
    multiply,
    not_equal,
    power,
    remainder,
    right_shift,
    subtract,
)


def _on_tensor(function: Callable, x: Any) -> torch.Tensor:
    return function(as_tensor(x))


def _on_floats(function: Callable, x: Any) -> torch.Tensor:
    return function(floating(x))


def _on_promoted(function: Callable, x1: Any, x2: Any) -> torch.Tensor:
    return function(*promoted(x1, x2))


def _on_float_pair(function: Callable, x1: Any, x2: Any) -> torch.Tensor:
    dtype = result_type(x1, x2)
    if not (dtype.is_floating_point or dtype.is_complex):
        # Two arrays each take their own float width; a Python integer takes the array's.
        common = dtype if isinstance(x1, int) or isinstance(x2, int) else None
        x1, x2 = (x if isinstance(x, int) else floating(as_tensor(x, common)) for x in (x1, x2))
    return function(*map(floating, promoted(x1, x2)))


def _on_truths(function: Callable, x1: Any, x2: Any) -> torch.Tensor:
    return function(as_tensor(x1).bool(), as_tensor(x2).bool())


def _as_ufunc(operation: Callable, x1: Any, x2: Any) -> torch.Tensor:
    """An operator's result as a tensor. A Python number beside an array stays weak."""
    if type(x2) in (bool, int, float, complex):
        return operation(as_tensor(x1), x2)
    return operation(
        x1 if type(x1) in (bool, int, float, complex) else as_tensor(x1), as_tensor(x2)
    )


def _unless_bool(function: Callable, x: Any) -> torch.Tensor:
    x = as_tensor(x)
    return x.clone() if x.dtype == torch.bool else function(x)


def _bools_as_int8(x: Any) -> torch.Tensor:
    x = as_tensor(x)
    return x.to(torch.int8) if x.dtype == torch.bool else x


sqrt = partial(_on_floats, torch.sqrt)
exp = partial(_on_floats, torch.exp)
exp2 = partial(_on_floats, torch.exp2)
expm1 = partial(_on_floats, torch.expm1)
log = partial(_on_floats, torch.log)
log2 = partial(_on_floats, torch.log2)
log10 = partial(_on_floats, torch.log10)
log1p = partial(_on_floats, torch.log1p)
sin = partial(_on_floats, torch.sin)
cos = partial(_on_floats, torch.cos)
tan = partial(_on_floats, torch.tan)
arcsin = partial(_on_floats, torch.arcsin)
arccos = partial(_on_floats, torch.arccos)
arctan = partial(_on_floats, torch.arctan)
sinh = partial(_on_floats, torch.sinh)
cosh = partial(_on_floats, torch.cosh)
tanh = partial(_on_floats, torch.tanh)
arcsinh = partial(_on_floats, torch.arcsinh)
arccosh = partial(_on_floats, torch.arccosh)
arctanh = partial(_on_floats, torch.arctanh)
deg2rad = partial(_on_floats, torch.deg2rad)
rad2deg = partial(_on_floats, torch.rad2deg)
fabs = partial(_on_floats, torch.abs)

absolute = partial(_unless_bool, torch.abs)
floor = partial(_unless_bool, torch.floor)
ceil = partial(_unless_bool, torch.ceil)
trunc = partial(_unless_bool, torch.trunc)

negative = partial(_on_tensor, torch.neg)
logical_not = partial(_on_tensor, torch.logical_not)
isnan = partial(_on_tensor, torch.isnan)
isinf = partial(_on_tensor, torch.isinf)
isfinite = partial(_on_tensor, torch.isfinite)

array_add = partial(_as_ufunc, add)
array_subtract = partial(_as_ufunc, subtract)
array_multiply = partial(_as_ufunc, multiply)
array_divide = partial(_as_ufunc, divide)
array_floor_divide = partial(_as_ufunc, floor_divide)
array_remainder = partial(_as_ufunc, remainder)
array_and = partial(_as_ufunc, bitwise_and)
array_or = partial(_as_ufunc, bitwise_or)
array_xor = partial(_as_ufunc, bitwise_xor)
array_left_shift = partial(_as_ufunc, left_shift)
array_right_shift = partial(_as_ufunc, right_shift)
array_eq = partial(_as_ufunc, equal)
array_ne = partial(_as_ufunc, not_equal)
array_lt = partial(_as_ufunc, less)
array_le = partial(_as_ufunc, less_equal)
array_gt = partial(_as_ufunc, greater)
array_ge = partial(_as_ufunc, greater_equal)

logical_and = partial(_on_truths, torch.logical_and)
logical_or = partial(_on_truths, torch.logical_or)
logical_xor = partial(_on_truths, torch.logical_xor)

maximum = partial(_on_promoted, torch.maximum)
minimum = partial(_on_promoted, torch.minimum)
fmax = partial(_on_promoted, torch.fmax)
fmin = partial(_on_promoted, torch.fmin)
gcd = partial(_on_promoted, torch.gcd)
lcm = partial(_on_promoted, torch.lcm)

arctan2 = partial(_on_float_pair, torch.arctan2)
hypot = partial(_on_float_pair, torch.hypot)
copysign = partial(_on_float_pair, torch.copysign)
nextafter = partial(_on_float_pair, torch.nextafter)
logaddexp = partial(_on_float_pair, torch.logaddexp)
logaddexp2 = partial(_on_float_pair, torch.logaddexp2)


def array_power(x1: Any, x2: Any) -> torch.Tensor:
    """`np.power`, which unlike `**` makes no exception for squares of booleans."""
    if result_type(x1) == torch.bool:
        x1, x2 = promoted(x1, x2)
    return _as_ufunc(power, x1, x2)


def float_power(x1: Any, x2: Any) -> torch.Tensor:
    """`np.float_power`."""
    return torch.float_power(as_tensor(x1), as_tensor(x2))


def array_divmod(x1: Any, x2: Any) -> tuple[torch.Tensor, torch.Tensor]:
    """`np.divmod`."""
    return array_floor_divide(x1, x2), array_remainder(x1, x2)


def fmod(x1: Any, x2: Any) -> torch.Tensor:
    """`np.fmod`, where an integer modulo zero is zero."""
    x1, x2 = map(_bools_as_int8, promoted(x1, x2))
    return torch.fmod(x1, x2 if x2.is_floating_point() else x2.masked_fill(x2 == 0, 1))


def heaviside(x1: Any, x2: Any) -> torch.Tensor:
    """`np.heaviside`, which keeps NaNs."""
    return _on_float_pair(lambda x, at_zero: at_zero.where(x == 0, sign(x).clamp(min=0)), x1, x2)


def sign(x: Any) -> torch.Tensor:
    """`np.sign`, which keeps NaNs."""
    x = as_tensor(x)
    return torch.where(x.isnan(), x, x.sgn())


def square(x: Any) -> torch.Tensor:
    """`np.square`."""
    x = _bools_as_int8(x)
    return x * x


def reciprocal(x: Any) -> torch.Tensor:
    """`np.reciprocal`, which keeps integers as integers."""
    x = _bools_as_int8(x)
    return inexact(x).reciprocal().to(x.dtype)


def conjugate(x: Any) -> torch.Tensor:
    """`np.conjugate`: always a copy."""
    return _bools_as_int8(x).conj().clone()


def cbrt(x: Any) -> torch.Tensor:
    """`np.cbrt`."""
    x = floating(x)
    root = torch.copysign(x.double().abs() ** (1 / 3), x)
    # One Newton step makes the roots of perfect cubes exact.
    refined = root - (root - x / (root * root)) / 3
    return torch.where(refined.isfinite(), refined, root).to(x.dtype)


def rint(x: Any) -> torch.Tensor:
    """`np.rint`."""
    x = floating(x)
    return torch.complex(x.real.round(), x.imag.round()) if x.is_complex() else x.round()


def modf(x: Any) -> tuple[torch.Tensor, torch.Tensor]:
    """`np.modf`."""
    x = floating(x)
    return x.frac().masked_fill(x.isinf(), 0).copysign(x), x.trunc()


def frexp(x: Any) -> tuple[torch.Tensor, torch.Tensor]:
    """`np.frexp`."""
    mantissa, exponent = torch.frexp(floating(x))
    return mantissa, exponent


def invert(x: Any) -> torch.Tensor:
    """`np.invert`; torch can flip the bits of wide unsigned integers only as signed ones."""
    x = as_tensor(x)
    signed = {torch.uint16: torch.int16, torch.uint32: torch.int32, torch.uint64: torch.int64}
    return (~x.to(signed.get(x.dtype, x.dtype))).to(x.dtype)


def ldexp(x1: Any, x2: Any) -> torch.Tensor:
    """`np.ldexp`, in three steps since the power of two alone may overflow."""
    if type(x1) is int and not isinstance(x2, int):  # weak, so NumPy's narrowest loop fits it
        x1 = as_tensor(x1, torch.float16)
    x1, exponent = floating(x1), as_tensor(x2).long().clamp(-2200, 2200)
    third = exponent // 3
    scale, rest = third.double().exp2(), (exponent - 2 * third).double().exp2()
    return (x1.double() * scale * scale * rest).to(x1.dtype)


def spacing(x: Any) -> torch.Tensor:
    """`np.spacing`."""
    x = floating(x)
    away = torch.full_like(x, math.inf)
    # NumPy measures upwards in half precision, and away from zero otherwise.
    return torch.nextafter(x, away if x.dtype == torch.float16 else away.where(x >= 0, -away)) - x


def bitwise_count(x: Any) -> torch.Tensor:
    """`np.bitwise_count`: the set bits of the absolute value."""
    x = as_tensor(x)
    bits = x.long().abs() if x.dtype.is_signed else x.long()
    places = torch.arange(8 * x.element_size(), device=x.device)
    return (bits[..., None] >> places & 1).sum(-1).byte()


def complex_if_outside(x: Any, low: float, high: float = math.inf) -> torch.Tensor:
    """`x`, made complex if any entry is outside a real function's domain, as `np.emath` does."""
    x = as_tensor(x)
    if x.is_complex() or not ((inexact(x) < low) | (inexact(x) > high)).any():
        return floating(x)
    narrow = x.dtype in (torch.float32, torch.int8, torch.uint8, torch.int16, torch.uint16)
    return x.to(torch.complex64 if narrow else torch.complex128)
