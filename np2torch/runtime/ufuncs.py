"""NumPy's ufuncs, for arguments of any dtype and for use as values."""

import math
from collections.abc import Callable
from typing import Any

import torch

from np2torch.runtime.casts import as_tensor, floating, inexact, promoted, result_type
from np2torch.runtime.naming import _Ufunc, _ufunc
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


sqrt = _Ufunc("sqrt", _on_floats, torch.sqrt)
exp = _Ufunc("exp", _on_floats, torch.exp)
exp2 = _Ufunc("exp2", _on_floats, torch.exp2)
expm1 = _Ufunc("expm1", _on_floats, torch.expm1)
log = _Ufunc("log", _on_floats, torch.log)
log2 = _Ufunc("log2", _on_floats, torch.log2)
log10 = _Ufunc("log10", _on_floats, torch.log10)
log1p = _Ufunc("log1p", _on_floats, torch.log1p)
sin = _Ufunc("sin", _on_floats, torch.sin)
cos = _Ufunc("cos", _on_floats, torch.cos)
tan = _Ufunc("tan", _on_floats, torch.tan)
arcsin = _Ufunc("arcsin", _on_floats, torch.arcsin)
arccos = _Ufunc("arccos", _on_floats, torch.arccos)
arctan = _Ufunc("arctan", _on_floats, torch.arctan)
sinh = _Ufunc("sinh", _on_floats, torch.sinh)
cosh = _Ufunc("cosh", _on_floats, torch.cosh)
tanh = _Ufunc("tanh", _on_floats, torch.tanh)
arcsinh = _Ufunc("arcsinh", _on_floats, torch.arcsinh)
arccosh = _Ufunc("arccosh", _on_floats, torch.arccosh)
arctanh = _Ufunc("arctanh", _on_floats, torch.arctanh)
deg2rad = _Ufunc("deg2rad", _on_floats, torch.deg2rad)
rad2deg = _Ufunc("rad2deg", _on_floats, torch.rad2deg)
fabs = _Ufunc("fabs", _on_floats, torch.abs)

absolute = _Ufunc("absolute", _unless_bool, torch.abs)
floor = _Ufunc("floor", _unless_bool, torch.floor)
ceil = _Ufunc("ceil", _unless_bool, torch.ceil)
trunc = _Ufunc("trunc", _unless_bool, torch.trunc)

negative = _Ufunc("negative", _on_tensor, torch.neg)
logical_not = _Ufunc("logical_not", _on_tensor, torch.logical_not)
isnan = _Ufunc("isnan", _on_tensor, torch.isnan)
isinf = _Ufunc("isinf", _on_tensor, torch.isinf)
isfinite = _Ufunc("isfinite", _on_tensor, torch.isfinite)

array_add = _Ufunc("add", _as_ufunc, add)
array_subtract = _Ufunc("subtract", _as_ufunc, subtract)
array_multiply = _Ufunc("multiply", _as_ufunc, multiply)
array_divide = _Ufunc("divide", _as_ufunc, divide)
array_floor_divide = _Ufunc("floor_divide", _as_ufunc, floor_divide)
array_remainder = _Ufunc("remainder", _as_ufunc, remainder)
array_and = _Ufunc("bitwise_and", _as_ufunc, bitwise_and)
array_or = _Ufunc("bitwise_or", _as_ufunc, bitwise_or)
array_xor = _Ufunc("bitwise_xor", _as_ufunc, bitwise_xor)
array_left_shift = _Ufunc("left_shift", _as_ufunc, left_shift)
array_right_shift = _Ufunc("right_shift", _as_ufunc, right_shift)
array_eq = _Ufunc("equal", _as_ufunc, equal)
array_ne = _Ufunc("not_equal", _as_ufunc, not_equal)
array_lt = _Ufunc("less", _as_ufunc, less)
array_le = _Ufunc("less_equal", _as_ufunc, less_equal)
array_gt = _Ufunc("greater", _as_ufunc, greater)
array_ge = _Ufunc("greater_equal", _as_ufunc, greater_equal)

logical_and = _Ufunc("logical_and", _on_truths, torch.logical_and)
logical_or = _Ufunc("logical_or", _on_truths, torch.logical_or)
logical_xor = _Ufunc("logical_xor", _on_truths, torch.logical_xor)

maximum = _Ufunc("maximum", _on_promoted, torch.maximum)
minimum = _Ufunc("minimum", _on_promoted, torch.minimum)
fmax = _Ufunc("fmax", _on_promoted, torch.fmax)
fmin = _Ufunc("fmin", _on_promoted, torch.fmin)
gcd = _Ufunc("gcd", _on_promoted, torch.gcd)
lcm = _Ufunc("lcm", _on_promoted, torch.lcm)

arctan2 = _Ufunc("arctan2", _on_float_pair, torch.arctan2)
hypot = _Ufunc("hypot", _on_float_pair, torch.hypot)
copysign = _Ufunc("copysign", _on_float_pair, torch.copysign)
nextafter = _Ufunc("nextafter", _on_float_pair, torch.nextafter)
logaddexp = _Ufunc("logaddexp", _on_float_pair, torch.logaddexp)
logaddexp2 = _Ufunc("logaddexp2", _on_float_pair, torch.logaddexp2)


@_ufunc("power")
def array_power(x1: Any, x2: Any) -> torch.Tensor:
    """`np.power`, which unlike `**` makes no exception for squares of booleans."""
    if result_type(x1) == torch.bool:
        x1, x2 = promoted(x1, x2)
    return _as_ufunc(power, x1, x2)


@_ufunc("float_power")
def float_power(x1: Any, x2: Any) -> torch.Tensor:
    """`np.float_power`."""
    return torch.float_power(as_tensor(x1), as_tensor(x2))


@_ufunc("divmod")
def array_divmod(x1: Any, x2: Any) -> tuple[torch.Tensor, torch.Tensor]:
    """`np.divmod`."""
    return array_floor_divide(x1, x2), array_remainder(x1, x2)


@_ufunc("fmod")
def fmod(x1: Any, x2: Any) -> torch.Tensor:
    """`np.fmod`, where an integer modulo zero is zero."""
    x1, x2 = map(_bools_as_int8, promoted(x1, x2))
    return torch.fmod(x1, x2 if x2.is_floating_point() else x2.masked_fill(x2 == 0, 1))


@_ufunc("heaviside")
def heaviside(x1: Any, x2: Any) -> torch.Tensor:
    """`np.heaviside`, which keeps NaNs."""
    return _on_float_pair(lambda x, at_zero: at_zero.where(x == 0, sign(x).clamp(min=0)), x1, x2)


@_ufunc("sign")
def sign(x: Any) -> torch.Tensor:
    """`np.sign`, which keeps NaNs."""
    x = as_tensor(x)
    return torch.where(x.isnan(), x, x.sgn())


@_ufunc("square")
def square(x: Any) -> torch.Tensor:
    """`np.square`."""
    x = _bools_as_int8(x)
    return x * x


@_ufunc("reciprocal")
def reciprocal(x: Any) -> torch.Tensor:
    """`np.reciprocal`, which keeps integers as integers."""
    x = _bools_as_int8(x)
    return inexact(x).reciprocal().to(x.dtype)


@_ufunc("conjugate")
def conjugate(x: Any) -> torch.Tensor:
    """`np.conjugate`: always a copy."""
    return _bools_as_int8(x).conj().clone()


@_ufunc("cbrt")
def cbrt(x: Any) -> torch.Tensor:
    """`np.cbrt`."""
    x = floating(x)
    root = torch.copysign(x.double().abs() ** (1 / 3), x)
    # One Newton step makes the roots of perfect cubes exact.
    refined = root - (root - x / (root * root)) / 3
    return torch.where(refined.isfinite(), refined, root).to(x.dtype)


@_ufunc("rint")
def rint(x: Any) -> torch.Tensor:
    """`np.rint`."""
    x = floating(x)
    return torch.complex(x.real.round(), x.imag.round()) if x.is_complex() else x.round()


@_ufunc("modf")
def modf(x: Any) -> tuple[torch.Tensor, torch.Tensor]:
    """`np.modf`."""
    x = floating(x)
    return x.frac().masked_fill(x.isinf(), 0).copysign(x), x.trunc()


@_ufunc("frexp")
def frexp(x: Any) -> tuple[torch.Tensor, torch.Tensor]:
    """`np.frexp`."""
    mantissa, exponent = torch.frexp(floating(x))
    return mantissa, exponent


@_ufunc("invert")
def invert(x: Any) -> torch.Tensor:
    """`np.invert`; torch can flip the bits of wide unsigned integers only as signed ones."""
    x = as_tensor(x)
    signed = {torch.uint16: torch.int16, torch.uint32: torch.int32, torch.uint64: torch.int64}
    return (~x.to(signed.get(x.dtype, x.dtype))).to(x.dtype)


@_ufunc("ldexp")
def ldexp(x1: Any, x2: Any) -> torch.Tensor:
    """`np.ldexp`, in three steps since the power of two alone may overflow."""
    if type(x1) is int and not isinstance(x2, int):  # weak, so NumPy's narrowest loop fits it
        x1 = as_tensor(x1, torch.float16)
    x1, exponent = floating(x1), as_tensor(x2).long().clamp(-2200, 2200)
    third = exponent // 3
    scale, rest = third.double().exp2(), (exponent - 2 * third).double().exp2()
    return (x1.double() * scale * scale * rest).to(x1.dtype)


@_ufunc("spacing")
def spacing(x: Any) -> torch.Tensor:
    """`np.spacing`."""
    x = floating(x)
    away = torch.full_like(x, math.inf)
    # NumPy measures upwards in half precision, and away from zero otherwise.
    return torch.nextafter(x, away if x.dtype == torch.float16 else away.where(x >= 0, -away)) - x


@_ufunc("bitwise_count")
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
