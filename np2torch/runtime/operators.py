"""Python's operators with NumPy's results, for operands of any type."""

import contextlib
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from np2torch.runtime.casts import _can_share, _from_ndarray, _has_tensor_form
from np2torch.runtime.exact_operators import (
    _OPERATORS,
    _UPDATES,
    _as_numeric,
    _on_tensors,
    _repeats,
    _store,
    _torch_agrees,
    _update_tensor,
)
from np2torch.runtime.tensor_memory import _handed_over, _has_values, _needs_gradient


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


def _operate(name: str, a: Any, b: Any) -> Any:
    """Python's operator where that is right, else its exact form on tensors."""
    plain, arrays = _OPERATORS[name][0], (torch.Tensor, np.ndarray)
    if _torch_agrees(a, b) or not (isinstance(a, arrays) or isinstance(b, arrays)):
        return plain(a, b)
    if plain is operator.mul and (_repeats(a, b) or _repeats(b, a)):
        return _on_tensors(name, a, b)
    x, y = _as_numeric(a), _as_numeric(b)
    return _operate_elsewhere(plain, a, b) if x is None or y is None else _on_tensors(name, x, y)


def multiply(a: Any, b: Any) -> Any:
    """`a * b` with NumPy's result."""
    return _operate("__mul__", a, b)


def add(a: Any, b: Any) -> Any:
    """`a + b` with NumPy's result."""
    return _operate("__add__", a, b)


def subtract(a: Any, b: Any) -> Any:
    """`a - b` with NumPy's result."""
    return _operate("__sub__", a, b)


def divide(a: Any, b: Any) -> Any:
    """`a / b` with NumPy's result."""
    return _operate("__truediv__", a, b)


def floor_divide(a: Any, b: Any) -> Any:
    """`a // b` with NumPy's result."""
    return _operate("__floordiv__", a, b)


def remainder(a: Any, b: Any) -> Any:
    """`a % b` with NumPy's result."""
    return _operate("__mod__", a, b)


def power(a: Any, b: Any) -> Any:
    """`a ** b` with NumPy's result."""
    return _operate("__pow__", a, b)


def matmul(a: Any, b: Any) -> Any:
    """`a @ b` with NumPy's result."""
    return _operate("__matmul__", a, b)


def bitwise_and(a: Any, b: Any) -> Any:
    """`a & b` with NumPy's result."""
    return _operate("__and__", a, b)


def bitwise_or(a: Any, b: Any) -> Any:
    """`a | b` with NumPy's result."""
    return _operate("__or__", a, b)


def bitwise_xor(a: Any, b: Any) -> Any:
    """`a ^ b` with NumPy's result."""
    return _operate("__xor__", a, b)


def left_shift(a: Any, b: Any) -> Any:
    """`a << b` with NumPy's result."""
    return _operate("__lshift__", a, b)


def right_shift(a: Any, b: Any) -> Any:
    """`a >> b` with NumPy's result."""
    return _operate("__rshift__", a, b)


def equal(a: Any, b: Any) -> Any:
    """`a == b` with NumPy's result."""
    return _operate("__eq__", a, b)


def not_equal(a: Any, b: Any) -> Any:
    """`a != b` with NumPy's result."""
    return _operate("__ne__", a, b)


def less(a: Any, b: Any) -> Any:
    """`a < b` with NumPy's result."""
    return _operate("__lt__", a, b)


def less_equal(a: Any, b: Any) -> Any:
    """`a <= b` with NumPy's result."""
    return _operate("__le__", a, b)


def greater(a: Any, b: Any) -> Any:
    """`a > b` with NumPy's result."""
    return _operate("__gt__", a, b)


def greater_equal(a: Any, b: Any) -> Any:
    """`a >= b` with NumPy's result."""
    return _operate("__ge__", a, b)


def _save_copies(node: Any, depth: int = 4) -> None:
    """Have the last steps that led to a result keep copies of what their backward needs."""
    for name in dir(node):
        if name.startswith("_raw_saved_"):
            with contextlib.suppress(RuntimeError):  # it has hooks already, or holds nothing
                held = getattr(node, name)
                for saved in held if isinstance(held, tuple) else (held,):
                    saved.register_hooks(lambda x: x.detach().clone(), lambda x: x)
    for earlier, _ in node.next_functions if depth else ():
        if earlier is not None:
            _save_copies(earlier, depth - 1)


def write_into(out: Any, value: Any, where: Any = True) -> Any:
    """Store a result as a ufunc's `out=` and `where=` do, and return `out`."""
    if isinstance(out, tuple):
        (out,) = out
    if out is None:
        return value
    if isinstance(out, np.ndarray):
        np.copyto(out, _handed_over(value), where=_handed_over(where))
        return out
    # The value may have been computed from `out`, as in `np.sin(v, out=v)`.
    if not torch.compiler.is_compiling() and getattr(value, "grad_fn", None):
        _save_copies(value.grad_fn)
    return _store(out, value, where)


def _update(name: str, x: Any, v: Any) -> Any:
    """An augmented assignment to any object."""
    plain, binary = _UPDATES[name]
    if isinstance(x, np.ndarray):
        if not (_has_tensor_form(x) and x.ndim and _can_share(x)):
            return plain(x, _handed_over(v))
        x = _from_ndarray(x, "cpu")
    if isinstance(x, torch.Tensor):
        return _update_tensor(name, x, v, _operate)
    if not isinstance(v, (torch.Tensor, np.ndarray)):
        return plain(x, v)
    if plain is operator.imul and _repeats(x, v):
        return plain(x, int(v))
    return _operate_elsewhere(plain, x, v) if _as_numeric(x) is None else _operate(binary, x, v)


def iadd(x: Any, v: Any) -> Any:
    """`x += v` as in NumPy; returns the new `x`."""
    return _update("__iadd__", x, v)


def isub(x: Any, v: Any) -> Any:
    """`x -= v` as in NumPy; returns the new `x`."""
    return _update("__isub__", x, v)


def imul(x: Any, v: Any) -> Any:
    """`x *= v` as in NumPy; returns the new `x`."""
    return _update("__imul__", x, v)


def idiv(x: Any, v: Any) -> Any:
    """`x /= v` as in NumPy; returns the new `x`."""
    return _update("__itruediv__", x, v)


def ifloordiv(x: Any, v: Any) -> Any:
    """`x //= v` as in NumPy; returns the new `x`."""
    return _update("__ifloordiv__", x, v)


def imod(x: Any, v: Any) -> Any:
    """`x %= v` as in NumPy; returns the new `x`."""
    return _update("__imod__", x, v)


def ipow(x: Any, v: Any) -> Any:
    """`x **= v` as in NumPy; returns the new `x`."""
    return _update("__ipow__", x, v)


def imatmul(x: Any, v: Any) -> Any:
    """`x @= v` as in NumPy; returns the new `x`."""
    return _update("__imatmul__", x, v)


def iand(x: Any, v: Any) -> Any:
    """`x &= v` as in NumPy; returns the new `x`."""
    return _update("__iand__", x, v)


def ior(x: Any, v: Any) -> Any:
    """`x |= v` as in NumPy; returns the new `x`."""
    return _update("__ior__", x, v)


def ixor(x: Any, v: Any) -> Any:
    """`x ^= v` as in NumPy; returns the new `x`."""
    return _update("__ixor__", x, v)


def ilshift(x: Any, v: Any) -> Any:
    """`x <<= v` as in NumPy; returns the new `x`."""
    return _update("__ilshift__", x, v)


def irshift(x: Any, v: Any) -> Any:
    """`x >>= v` as in NumPy; returns the new `x`."""
    return _update("__irshift__", x, v)
