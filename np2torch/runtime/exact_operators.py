"""NumPy's results for Python's operators, on tensors and numbers of any dtype."""

import contextlib
import operator
from collections.abc import Callable
from typing import Any

import torch

from np2torch.runtime.casts import (
    _FLOAT_THAT_HOLDS,
    _cast_to,
    _common_device,
    _has_tensor_form,
    _is_python_number,
    as_tensor,
    promoted,
    result_type,
)
from np2torch.runtime.tensor_memory import _apart_from, _check_writable, _has_values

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
        with contextlib.suppress(TypeError):
            return as_tensor(x)
    return None


def _in_common_dtype(plain: Callable[..., Any], a: Any, b: Any) -> torch.Tensor:
    a, b = promoted(a, b)
    if a.dtype in _WIDE_UNSIGNED:
        return plain(a.long(), b.long()).to(a.dtype)
    return plain(a, b)


def _promoted_numbers(a: Any, b: Any) -> tuple[torch.Tensor, ...]:
    """As `promoted`, for operations that NumPy does on bools in int8."""
    a, b = promoted(a, b)
    return (a.to(torch.int8), b.to(torch.int8)) if a.dtype == torch.bool else (a, b)


def _quotient(plain: Callable[..., Any], a: Any, b: Any) -> torch.Tensor:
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
    if type(b) is int and b == 2 and getattr(a, "dtype", None) is torch.bool and a.ndim:
        return a.to(torch.int8)  # NumPy calls np.square
    base, exponent = _promoted_numbers(a, b)
    if base.dtype not in _FLOAT_THAT_HOLDS:
        # torch multiplies out small powers, exactly, only if they are Python numbers.
        return plain(base, b if type(b) in (int, float) else exponent)
    refusal = "Integers to negative integer powers are not allowed."
    if not isinstance(b, torch.Tensor):
        negative = b < 0
    elif torch.compiler.is_compiling() and b.dtype.is_signed:
        negative = False
        torch._assert_async((b >= 0).all(), refusal)  # which does not break the graph
    else:
        values = torch.func.debug_unwrap(b) if b.dtype.is_signed else None
        negative = values is not None and _has_values(values) and bool((values < 0).any())
    if negative:
        raise ValueError(refusal)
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


def _by_name(*rows: tuple[str, Any]) -> dict[str, Any]:
    """A table of which the linker copies only the rows whose names the program uses."""
    return {name: value for names, value in rows for name in names.split()}


# By the names under which torch reports an operator: Python's form, and the exact one.
_OPERATORS = _by_name(
    ("add __add__ __radd__", (operator.add, _in_common_dtype)),
    ("sub subtract __sub__ __rsub__", (operator.sub, _in_common_dtype)),
    ("mul multiply __mul__ __rmul__", (operator.mul, _in_common_dtype)),
    ("div divide true_divide __truediv__ __rdiv__ __rtruediv__", (operator.truediv, _quotient)),
    ("floor_divide __floordiv__ __rfloordiv__", (operator.floordiv, _floored)),
    ("remainder __mod__ __rmod__", (operator.mod, _floored)),
    ("pow __pow__ __rpow__", (operator.pow, _raised)),
    ("matmul linalg_matmul __matmul__ __rmatmul__", (operator.matmul, _matrix_product)),
    ("bitwise_and __and__ __rand__", (operator.and_, _in_common_dtype)),
    ("bitwise_or __or__ __ror__", (operator.or_, _in_common_dtype)),
    ("bitwise_xor __xor__ __rxor__", (operator.xor, _in_common_dtype)),
    ("bitwise_left_shift __lshift__ __rlshift__", (operator.lshift, _shifted)),
    ("bitwise_right_shift __rshift__ __rrshift__", (operator.rshift, _shifted)),
    ("eq __eq__", (operator.eq, _compared)),
    ("ne not_equal __ne__", (operator.ne, _compared)),
    ("lt less __lt__", (operator.lt, _compared)),
    ("le less_equal __le__", (operator.le, _compared)),
    ("gt greater __gt__", (operator.gt, _compared)),
    ("ge greater_equal __ge__", (operator.ge, _compared)),
)
_UPDATES = _by_name(
    ("add_ __iadd__", (operator.iadd, "__add__")),
    ("sub_ __isub__", (operator.isub, "__sub__")),
    ("mul_ __imul__", (operator.imul, "__mul__")),
    ("div_ __idiv__ __itruediv__", (operator.itruediv, "__truediv__")),
    ("floor_divide_ __ifloordiv__", (operator.ifloordiv, "__floordiv__")),
    ("remainder_ __imod__", (operator.imod, "__mod__")),
    ("pow_ __ipow__", (operator.ipow, "__pow__")),
    ("__imatmul__", (operator.imatmul, "__matmul__")),
    ("bitwise_and_ __iand__", (operator.iand, "__and__")),
    ("bitwise_or_ __ior__", (operator.ior, "__or__")),
    ("bitwise_xor_ __ixor__", (operator.ixor, "__xor__")),
    ("__ilshift__", (operator.ilshift, "__lshift__")),
    ("__irshift__", (operator.irshift, "__rshift__")),
)


def _on_tensors(name: str, a: Any, b: Any) -> Any:
    """An operator on operands that all have a numeric form."""
    plain, exact = _OPERATORS[name]
    # torch divides a number by a tensor through the reciprocal, so that 49 / 49 is not 1.
    if _torch_agrees(a, b) or (plain is not operator.truediv and _torch_agrees(b, a)):
        return plain(a, b)
    # Only with: __mul__
    if plain is operator.mul and (_repeats(a, b) or _repeats(b, a)):
        return a * int(b) if _repeats(a, b) else b * int(a)
    return exact(plain, _as_numeric(a), _as_numeric(b))


def _kind_rank(dtype: torch.dtype) -> int:
    """The place of `dtype` in bool < unsigned < signed < float < complex."""
    if dtype in _FLOAT_THAT_HOLDS:
        return 0 if dtype == torch.bool else 1 + dtype.is_signed
    return 3 + dtype.is_complex


def _store(out: torch.Tensor, value: Any, where: Any = True) -> torch.Tensor:
    dtype = result_type(out, value) if _is_python_number(value) else as_tensor(value).dtype
    if _kind_rank(dtype) > _kind_rank(out.dtype):
        raise TypeError(f"Cannot cast output from {dtype} to {out.dtype} with rule 'same_kind'")
    _check_writable(out)
    value = as_tensor(value, out.dtype).to(out.device)
    if where is not True:
        value = torch.where(as_tensor(where, torch.bool).to(out.device), value, out)
    out.copy_(_apart_from(out, value))
    return out


def _update_tensor(name: str, x: torch.Tensor, v: Any, operate: Any = _on_tensors) -> Any:
    """An augmented assignment to a tensor, of which a 0-d one is rebound."""
    plain, binary = _UPDATES[name]
    if x.ndim == 0:
        return operate(binary, x, v)
    if _torch_agrees(x, v) and plain is not operator.imatmul:
        _check_writable(x)
        return plain(x, _apart_from(x, v))
    old = x.clone() if x.requires_grad else x  # which backward may need
    return _store(x, operate(binary, old, v))
