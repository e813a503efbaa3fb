"""Python's operators with NumPy's results, for operands of any type."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from np2torch.runtime.casts import (
    _FLOAT_THAT_HOLDS,
    _can_share,
    _cast_to,
    _common_device,
    _from_ndarray,
    _has_tensor_form,
    _is_python_number,
    as_tensor,
    promoted,
    result_type,
)
from np2torch.runtime.tensor_memory import (
    _apart_from,
    _check_writable,
    _handed_over,
    _has_values,
    _needs_gradient,
)

# torch has few kernels for these, so they are computed in int64 and wrapped back.
_WIDE_UNSIGNED = (torch.uint16, torch.uint32, torch.uint64)
_SIGN_BIT = -(2**63)


def _torch_agrees(a: Any, b: Any) -> bool:
    """Whether `a` is a float tensor and `b` does not change its dtype."""
    if not (isinstance(a, torch.Tensor) and a.dtype.is_floating_point):
        return False
    if isinstance(b, torch.Tensor):
        return a.dtype == b.dtype and a.device == b.device
    return type(b) is float or (type(b) is int and abs(b) < 2**63)


def _as_numeric(x: Any) -> Any:
    """`x` as a tensor or Python number, or None if it has no such form."""
    if isinstance(x, torch.Tensor) or _is_python_number(x):
        return x
    if isinstance(x, (list, tuple, range)) or _has_tensor_form(x):
        try:
            return as_tensor(x)
        except TypeError:
            return None
    return None


def _operate_elsewhere(plain: Callable[..., Any], a: Any, b: Any) -> Any:
    """Leave the operation to an operand that is no tensor and cannot be one."""
    tensor, other = (a, b) if isinstance(a, torch.Tensor) else (b, a)
    if not isinstance(tensor, torch.Tensor):
        return plain(a, b)
    uses_numpy = other is None or hasattr(other, "__array__") or hasattr(other, "toarray")
    if not uses_numpy and (_needs_gradient(tensor) or not (tensor.is_cpu and _has_values(tensor))):
        return plain(a, b)
    result = plain(_handed_over(a), _handed_over(b))
    return _from_ndarray(result, tensor.device) if _has_tensor_form(result) else result


def _in_common_dtype(plain: Callable[..., Any], a: Any, b: Any) -> torch.Tensor:
    a, b = promoted(a, b)
    if a.dtype in _WIDE_UNSIGNED:
        return plain(a.long(), b.long()).to(a.dtype)
    return plain(a, b)


def _promoted_numbers(a: Any, b: Any) -> tuple[torch.Tensor, ...]:
    """As `promoted`, for operations that NumPy does on bools in int8."""
    a, b = promoted(a, b)
    return (a.to(torch.int8), b.to(torch.int8)) if a.dtype == torch.bool else (a, b)


def _true_quotient(plain: Callable[..., Any], a: Any, b: Any) -> torch.Tensor:
    dtype, device = result_type(a, b), _common_device((a, b))
    dtype = torch.float64 if dtype in _FLOAT_THAT_HOLDS else dtype
    return plain(_cast_to(a, dtype, device), _cast_to(b, dtype, device))


def _uint64_divmod(a: torch.Tensor, b: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Unsigned division of int64 bit patterns: halve to clear the sign, then correct by one."""
    quotient = torch.where(b < 0, 0, ((a >> 1) & ~_SIGN_BIT) // b.clamp(min=1) * 2)
    quotient = quotient + (((a - quotient * b) ^ _SIGN_BIT) >= (b ^ _SIGN_BIT))
    return quotient, a - quotient * b


def _floored(plain: Callable[..., Any], a: Any, b: Any) -> torch.Tensor:
    a, b = _promoted_numbers(a, b)
    dtype = a.dtype
    if dtype not in _FLOAT_THAT_HOLDS:
        return plain(a, b)
    if dtype in _WIDE_UNSIGNED:
        a, b = a.long(), b.long()
    by_zero = b == 0
    if dtype == torch.uint64:
        result = _uint64_divmod(a, b)[plain is operator.mod]
    else:
        result = plain(a, b + by_zero)
    return (result * ~by_zero).to(dtype)


def _raised(plain: Callable[..., Any], a: Any, b: Any) -> torch.Tensor:
    base, exponent = _promoted_numbers(a, b)
    if base.dtype not in _FLOAT_THAT_HOLDS:
        # torch multiplies out small powers, exactly, only if they are Python numbers.
        return plain(base, b if type(b) in (int, float) else exponent)
    if isinstance(b, torch.Tensor):
        negative = b.dtype.is_signed and _has_values(b) and bool((b < 0).any())
    else:
        negative = b < 0
    if negative:
        raise ValueError("Integers to negative integer powers are not allowed.")
    return _in_common_dtype(plain, base, exponent)


def _shifted(plain: Callable[..., Any], a: Any, b: Any) -> torch.Tensor:
    a, b = _promoted_numbers(a, b)
    if a.dtype == torch.uint64 and plain is operator.rshift:  # shift in zeros, not the sign
        bits, count = a.long(), b.long()
        halved = (bits >> 1) & ~_SIGN_BIT
        return torch.where(count == 0, bits, halved >> (count - 1)).to(a.dtype)
    return _in_common_dtype(plain, a, b)


def _matrix_product(plain: Callable[..., Any], a: Any, b: Any) -> torch.Tensor:
    a, b = promoted(a, b)
    if a.dtype == torch.bool:
        return plain(a.float(), b.float()) != 0
    if a.is_cpu or a.dtype not in _FLOAT_THAT_HOLDS:
        return _in_common_dtype(plain, a, b)
    # Accelerators have no integer product. The meta tensors check the shapes.
    shape = plain(a.to("meta", torch.float32), b.to("meta", torch.float32)).shape
    left, right = torch.atleast_2d(a.long()), b.long() if b.ndim > 1 else b.long()[:, None]
    terms = (left[..., k, None] * right[..., k, None, :] for k in range(a.shape[-1]))
    return sum((term.reshape(shape) for term in terms), left.new_zeros(shape)).to(a.dtype)


def _in_signed_order(x: torch.Tensor) -> torch.Tensor:
    """int64 values that are ordered as the unsigned `x` is."""
    return x.long() ^ _SIGN_BIT if x.dtype == torch.uint64 else x.long()


def _compared(plain: Callable[..., Any], a: Any, b: Any) -> torch.Tensor:
    first, second = result_type(a), result_type(b)
    if first in _FLOAT_THAT_HOLDS and second in _FLOAT_THAT_HOLDS:
        for number, tensor in ((a, b), (b, a)):
            if type(number) is int:
                limits = torch.iinfo(result_type(tensor, number))
                if not limits.min <= number <= limits.max:
                    answer = plain(number, 0) if tensor is b else plain(0, number)
                    return torch.full_like(tensor, answer, dtype=torch.bool)
        if result_type(a, b) == torch.float64:  # uint64 with signed, which float64 would round
            x, y = a.long(), b.long()
            unsigned_wins = plain(1, 0) if first == torch.uint64 else plain(0, 1)
            return torch.where((x < 0) | (y < 0), unsigned_wins, plain(x, y))
    a, b = promoted(a, b)
    if a.dtype in _WIDE_UNSIGNED:
        return plain(_in_signed_order(a), _in_signed_order(b))
    if a.dtype.is_complex and plain not in (operator.eq, operator.ne):
        ordered = torch.where(a.real == b.real, plain(a.imag, b.imag), plain(a.real, b.real))
        return ordered & ~(a.isnan() | b.isnan())
    return plain(a, b)


def _repeats(sequence: Any, count: Any) -> bool:
    """Whether `sequence * count` is repetition, as it is with a NumPy integer."""
    if not (isinstance(sequence, (list, tuple, str, bytes)) and isinstance(count, torch.Tensor)):
        return False
    return count.ndim == 0 and count.dtype in _FLOAT_THAT_HOLDS


_EXACT_FORMS: dict[Any, Callable[..., torch.Tensor]] = {
    operator.mul: _in_common_dtype,
    operator.add: _in_common_dtype,
    operator.sub: _in_common_dtype,
    operator.truediv: _true_quotient,
    operator.floordiv: _floored,
    operator.mod: _floored,
    operator.pow: _raised,
    operator.matmul: _matrix_product,
    operator.and_: _in_common_dtype,
    operator.or_: _in_common_dtype,
    operator.xor: _in_common_dtype,
    operator.lshift: _shifted,
    operator.rshift: _shifted,
    operator.eq: _compared,
    operator.ne: _compared,
    operator.lt: _compared,
    operator.le: _compared,
    operator.gt: _compared,
    operator.ge: _compared,
}


def _operate(plain: Callable[..., Any], a: Any, b: Any) -> Any:
    """Python's `plain(a, b)` where that is right, else its exact form on tensors."""
    # torch divides a number by a tensor through the reciprocal, so that 49 / 49 is not 1.
    if _torch_agrees(a, b) or (plain is not operator.truediv and _torch_agrees(b, a)):
        return plain(a, b)
    arrays = (torch.Tensor, np.ndarray)
    if not (isinstance(a, arrays) or isinstance(b, arrays)):
        return plain(a, b)
    if plain is operator.mul and (_repeats(a, b) or _repeats(b, a)):
        return a * int(b) if _repeats(a, b) else b * int(a)
    x, y = _as_numeric(a), _as_numeric(b)
    if x is None or y is None:
        return _operate_elsewhere(plain, a, b)
    return _EXACT_FORMS[plain](plain, x, y)


def multiply(a: Any, b: Any) -> Any:
    """`a * b` with NumPy's result."""
    return _operate(operator.mul, a, b)


def add(a: Any, b: Any) -> Any:
    """`a + b` with NumPy's result."""
    return _operate(operator.add, a, b)


def subtract(a: Any, b: Any) -> Any:
    """`a - b` with NumPy's result."""
    return _operate(operator.sub, a, b)


def divide(a: Any, b: Any) -> Any:
    """`a / b` with NumPy's result."""
    return _operate(operator.truediv, a, b)


def floor_divide(a: Any, b: Any) -> Any:
    """`a // b` with NumPy's result."""
    return _operate(operator.floordiv, a, b)


def remainder(a: Any, b: Any) -> Any:
    """`a % b` with NumPy's result."""
    return _operate(operator.mod, a, b)


def power(a: Any, b: Any) -> Any:
    """`a ** b` with NumPy's result."""
    return _operate(operator.pow, a, b)


def matmul(a: Any, b: Any) -> Any:
    """`a @ b` with NumPy's result."""
    return _operate(operator.matmul, a, b)


def bitwise_and(a: Any, b: Any) -> Any:
    """`a & b` with NumPy's result."""
    return _operate(operator.and_, a, b)


def bitwise_or(a: Any, b: Any) -> Any:
    """`a | b` with NumPy's result."""
    return _operate(operator.or_, a, b)


def bitwise_xor(a: Any, b: Any) -> Any:
    """`a ^ b` with NumPy's result."""
    return _operate(operator.xor, a, b)


def left_shift(a: Any, b: Any) -> Any:
    """`a << b` with NumPy's result."""
    return _operate(operator.lshift, a, b)


def right_shift(a: Any, b: Any) -> Any:
    """`a >> b` with NumPy's result."""
    return _operate(operator.rshift, a, b)


def equal(a: Any, b: Any) -> Any:
    """`a == b` with NumPy's result."""
    return _operate(operator.eq, a, b)


def not_equal(a: Any, b: Any) -> Any:
    """`a != b` with NumPy's result."""
    return _operate(operator.ne, a, b)


def less(a: Any, b: Any) -> Any:
    """`a < b` with NumPy's result."""
    return _operate(operator.lt, a, b)


def less_equal(a: Any, b: Any) -> Any:
    """`a <= b` with NumPy's result."""
    return _operate(operator.le, a, b)


def greater(a: Any, b: Any) -> Any:
    """`a > b` with NumPy's result."""
    return _operate(operator.gt, a, b)


def greater_equal(a: Any, b: Any) -> Any:
    """`a >= b` with NumPy's result."""
    return _operate(operator.ge, a, b)


def _kind_rank(dtype: torch.dtype) -> int:
    """The place of `dtype` in bool < unsigned < signed < float < complex."""
    if dtype in _FLOAT_THAT_HOLDS:
        return 0 if dtype == torch.bool else 1 + dtype.is_signed
    return 3 + dtype.is_complex


def write_into(out: Any, value: Any, where: Any = True) -> Any:
    """Store a result as a ufunc's `out=` and `where=` do, and return `out`."""
    if isinstance(out, tuple):
        (out,) = out
    if isinstance(out, np.ndarray):
        np.copyto(out, _handed_over(value), where=_handed_over(where))
        return out
    dtype = result_type(out, value) if _is_python_number(value) else as_tensor(value).dtype
    if _kind_rank(dtype) > _kind_rank(out.dtype):
        raise TypeError(f"Cannot cast output from {dtype} to {out.dtype} with rule 'same_kind'")
    _check_writable(out)
    value = as_tensor(value, out.dtype).to(out.device)
    if where is not True:
        value = torch.where(as_tensor(where, torch.bool).to(out.device), value, out)
    out.copy_(_apart_from(out, value))
    return out


def _update(plain: Callable[..., Any], binary: Callable[..., Any], x: Any, v: Any) -> Any:
    """The augmented assignment `plain`, whose out-of-place form is `binary`."""
    if isinstance(x, np.ndarray):
        if not (_has_tensor_form(x) and x.ndim and _can_share(x)):
            return plain(x, _handed_over(v))
        x = _from_ndarray(x, "cpu")
    if not isinstance(x, torch.Tensor):
        if not isinstance(v, (torch.Tensor, np.ndarray)):
            return plain(x, v)
        if plain is operator.imul and _repeats(x, v):
            return plain(x, int(v))
        return _operate_elsewhere(plain, x, v) if _as_numeric(x) is None else _operate(binary, x, v)
    if x.ndim == 0:
        return _operate(binary, x, v)
    if _torch_agrees(x, v) and plain is not operator.imatmul:
        _check_writable(x)
        return plain(x, _apart_from(x, v))
    old = x.clone() if x.requires_grad else x  # which backward may need
    return write_into(x, _operate(binary, old, v))


def iadd(x: Any, v: Any) -> Any:
    """`x += v` as in NumPy; returns the new `x`."""
    return _update(operator.iadd, operator.add, x, v)


def isub(x: Any, v: Any) -> Any:
    """`x -= v` as in NumPy; returns the new `x`."""
    return _update(operator.isub, operator.sub, x, v)


def imul(x: Any, v: Any) -> Any:
    """`x *= v` as in NumPy; returns the new `x`."""
    return _update(operator.imul, operator.mul, x, v)


def idiv(x: Any, v: Any) -> Any:
    """`x /= v` as in NumPy; returns the new `x`."""
    return _update(operator.itruediv, operator.truediv, x, v)


def ifloordiv(x: Any, v: Any) -> Any:
    """`x //= v` as in NumPy; returns the new `x`."""
    return _update(operator.ifloordiv, operator.floordiv, x, v)


def imod(x: Any, v: Any) -> Any:
    """`x %= v` as in NumPy; returns the new `x`."""
    return _update(operator.imod, operator.mod, x, v)


def ipow(x: Any, v: Any) -> Any:
    """`x **= v` as in NumPy; returns the new `x`."""
    return _update(operator.ipow, operator.pow, x, v)


def imatmul(x: Any, v: Any) -> Any:
    """`x @= v` as in NumPy; returns the new `x`."""
    return _update(operator.imatmul, operator.matmul, x, v)


def iand(x: Any, v: Any) -> Any:
    """`x &= v` as in NumPy; returns the new `x`."""
    return _update(operator.iand, operator.and_, x, v)


def ior(x: Any, v: Any) -> Any:
    """`x |= v` as in NumPy; returns the new `x`."""
    return _update(operator.ior, operator.or_, x, v)


def ixor(x: Any, v: Any) -> Any:
    """`x ^= v` as in NumPy; returns the new `x`."""
    return _update(operator.ixor, operator.xor, x, v)


def ilshift(x: Any, v: Any) -> Any:
    """`x <<= v` as in NumPy; returns the new `x`."""
    return _update(operator.ilshift, operator.lshift, x, v)


def irshift(x: Any, v: Any) -> Any:
    """`x >>= v` as in NumPy; returns the new `x`."""
    return _update(operator.irshift, operator.rshift, x, v)
