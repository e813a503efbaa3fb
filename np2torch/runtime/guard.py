"""The dtype guard: NumPy's results from plain torch code, whatever the dtypes of its tensors."""

import operator
from collections.abc import Callable
from typing import Any

import torch

from np2torch.runtime.casts import (
    _FLOAT_THAT_HOLDS,
    _is_python_number,
    as_tensor,
    floating,
    inexact,
    promoted,
    result_type,
)
from np2torch.runtime.indexing import _get_item, _set_item
from np2torch.runtime.numpy_errors import _UpdateError
from np2torch.runtime.operators import (
    _SIGN_BIT,
    _WIDE_UNSIGNED,
    _as_numeric,
    _in_signed_order,
    _operate,
    _update,
)


def _by_name(groups: dict[str, Any]) -> dict[str, Any]:
    return {name: value for names, value in groups.items() for name in names.split()}


# The names under which torch reports each operator and the functions that spell it.
_GUARDED_OPERATORS = _by_name(
    {
        "add __add__ __radd__": operator.add,
        "sub subtract __sub__ __rsub__": operator.sub,
        "mul multiply __mul__ __rmul__": operator.mul,
        "div divide true_divide __truediv__ __rdiv__ __rtruediv__": operator.truediv,
        "floor_divide __floordiv__ __rfloordiv__": operator.floordiv,
        "remainder __mod__ __rmod__": operator.mod,
        "pow __pow__ __rpow__": operator.pow,
        "matmul linalg_matmul __matmul__ __rmatmul__": operator.matmul,
        "bitwise_and __and__ __rand__": operator.and_,
        "bitwise_or __or__ __ror__": operator.or_,
        "bitwise_xor __xor__ __rxor__": operator.xor,
        "bitwise_left_shift __lshift__ __rlshift__": operator.lshift,
        "bitwise_right_shift __rshift__ __rrshift__": operator.rshift,
        "eq __eq__": operator.eq,
        "ne not_equal __ne__": operator.ne,
        "lt less __lt__": operator.lt,
        "le less_equal __le__": operator.le,
        "gt greater __gt__": operator.gt,
        "ge greater_equal __ge__": operator.ge,
    }
)
_REFLECTED = [name for name in _GUARDED_OPERATORS if name[:3] == "__r" and name != "__rshift__"]
_GUARDED_UPDATES = _by_name(
    {
        "add_ __iadd__": (operator.iadd, operator.add),
        "sub_ __isub__": (operator.isub, operator.sub),
        "mul_ __imul__": (operator.imul, operator.mul),
        "div_ __idiv__ __itruediv__": (operator.itruediv, operator.truediv),
        "floor_divide_ __ifloordiv__": (operator.ifloordiv, operator.floordiv),
        "remainder_ __imod__": (operator.imod, operator.mod),
        "pow_ __ipow__": (operator.ipow, operator.pow),
        "bitwise_and_ __iand__": (operator.iand, operator.and_),
        "bitwise_or_ __ior__": (operator.ior, operator.or_),
        "bitwise_xor_ __ixor__": (operator.ixor, operator.xor),
        "__ilshift__": (operator.ilshift, operator.lshift),
        "__irshift__": (operator.irshift, operator.rshift),
    }
)
# Whether the function's first result holds entries of its input, rather than positions.
_ORDERS_ENTRIES = _by_name(
    {
        "max min amax amin maximum minimum fmax fmin clamp clip sort msort cummax cummin": True,
        "median kthvalue topk": True,
        "argmax argmin argsort searchsorted bucketize": False,
    }
)
_GIVES_POSITIONS = ("nonzero", "argwhere", "count_nonzero", "bincount")


def _map_tensors(values: Any, change: Callable[[torch.Tensor], Any]) -> Any:
    if isinstance(values, torch.Tensor):
        return change(values)
    if type(values) is dict:
        return {key: _map_tensors(value, change) for key, value in values.items()}
    if type(values) in (list, tuple):
        return type(values)([_map_tensors(value, change) for value in values])
    return values


def _tensors_among(values: Any) -> list[torch.Tensor]:
    found: list[torch.Tensor] = []
    _map_tensors(values, found.append)
    return found


def _through_int64(func: Any, args: Any, kwargs: Any, dtype: torch.dtype) -> Any:
    """Run `func`, which may have no kernel for the unsigned `dtype`, on int64."""
    name = func.__name__
    ordered = name in _ORDERS_ENTRIES
    widen = _in_signed_order if ordered else torch.Tensor.long
    wide = _map_tensors((args, kwargs), lambda x: widen(x) if x.dtype == dtype else x)
    result = func(*wide[0], **wide[1])
    if not ordered and name.endswith("_") and not name.endswith("__"):
        return args[0].copy_(result)
    if name in _GIVES_POSITIONS or not _ORDERS_ENTRIES.get(name, True):
        return result

    def narrow(x: Any) -> Any:
        if not isinstance(x, torch.Tensor) or x.dtype != torch.int64:
            return x
        return (x ^ _SIGN_BIT if ordered and dtype == torch.uint64 else x).to(dtype)

    if isinstance(result, tuple) and not (name == "where" and len(args) == 1):
        return type(result)([narrow(result[0]), *result[1:]])
    return narrow(result)


def _with_any_kernel(func: Any, args: Any, kwargs: Any) -> Any:
    try:
        return func(*args, **kwargs)
    except RuntimeError:
        wide = [x.dtype for x in _tensors_among((args, kwargs)) if x.dtype in _WIDE_UNSIGNED]
        if not wide:
            raise
        return _through_int64(func, args, kwargs, wide[0])


def _guard_order(func: Any, args: Any, kwargs: Any) -> Any:
    if args[0].dtype in _WIDE_UNSIGNED:
        return _through_int64(func, args, kwargs, args[0].dtype)
    if args[0].dtype == torch.bool and func.__name__ in ("argmax", "argmin"):
        return func(args[0].to(torch.uint8), *args[1:], **kwargs)
    return func(*args, **kwargs)


def _guard_pair(func: Any, args: Any, kwargs: Any) -> Any:
    return _guard_order(func, (*promoted(*args[:2]), *args[2:]), kwargs)


def _guard_clamp(func: Any, args: Any, kwargs: Any) -> Any:
    x = args[0]
    bounds = {**dict(zip(("min", "max"), args[1:])), **kwargs}
    bounds = {side: bound for side, bound in bounds.items() if bound is not None}
    if x.dtype.is_floating_point and all(type(b) in (int, float) for b in bounds.values()):
        return func(*args, **kwargs)
    if x.dtype in _FLOAT_THAT_HOLDS and x.dtype != torch.bool:  # NumPy ignores idle bounds
        limits = torch.iinfo(x.dtype)
        for side, pick, limit in (("min", max, limits.min), ("max", min, limits.max)):
            if type(bounds.get(side)) is int:
                bounds[side] = pick(bounds[side], limit)
    x, *values = promoted(x, *bounds.values())
    return _guard_order(func, (x,), dict(zip(bounds, values)))


def _guard_where(func: Any, args: Any, kwargs: Any) -> Any:
    if len(args) == 3 and func is torch.where:
        dtype = result_type(*args[1:])
        # Unlike an operator, np.where wraps a number that does not fit.
        wraps = dtype in _FLOAT_THAT_HOLDS
        choices = [as_tensor(x).to(dtype) if wraps and type(x) is int else x for x in args[1:]]
        args = (args[0].bool(), *promoted(*choices))
    return _with_any_kernel(func, args, kwargs)


def _guard_join(func: Any, args: Any, kwargs: Any) -> Any:
    return _with_any_kernel(func, (promoted(*args[0]), *args[1:]), kwargs)


def _guard_product(func: Any, args: Any, kwargs: Any) -> Any:
    count = len(args) if func.__name__ == "einsum" else 2
    dtype = result_type(*_tensors_among(args[:count]))
    working = torch.float32 if dtype == torch.bool else dtype
    working = torch.int64 if dtype in _WIDE_UNSIGNED else working
    operands = _map_tensors(args[:count], lambda x: x.to(working))
    return func(*operands, *args[count:], **kwargs).to(dtype)


def _guard_inexact(func: Any, args: Any, kwargs: Any) -> Any:
    pair = [x if _is_python_number(x) else inexact(x) for x in args[:2]]
    return func(*promoted(*pair), *args[2:], **kwargs)


def _guard_floating(func: Any, args: Any, kwargs: Any) -> Any:
    if result_type(*args) in _FLOAT_THAT_HOLDS:
        args = [x if _is_python_number(x) else floating(x) for x in args]
    return func(*promoted(*args), **kwargs)


def _guard_total(func: Any, args: Any, kwargs: Any) -> Any:
    x, dtype = args[0], kwargs.get("dtype")
    if dtype is None and not x.dtype.is_signed and x.dtype != torch.bool:
        dtype = torch.uint64
    if dtype not in _WIDE_UNSIGNED:
        return func(*args, **kwargs)
    return func(x.long(), *args[1:], **{**kwargs, "dtype": torch.int64}).to(dtype)


def _guard_truth(func: Any, args: Any, kwargs: Any) -> Any:
    return func(args[0].bool(), *args[1:], **kwargs)


def _guard_magnitude(func: Any, args: Any, kwargs: Any) -> Any:
    x = args[0]
    if x.dtype.is_signed:
        return func(x)
    return x.bool().to(x.dtype) if func.__name__ in ("sign", "sgn") else x.clone()


_GUARDED_FUNCTIONS = _by_name(
    {
        " ".join(_ORDERS_ENTRIES): _guard_order,
        "maximum minimum fmax fmin equal searchsorted bucketize": _guard_pair,
        "clamp clip": _guard_clamp,
        "where": _guard_where,
        "cat concat concatenate stack hstack vstack dstack column_stack": _guard_join,
        "outer dot vdot inner kron einsum tensordot linalg_cross": _guard_product,
        "isclose allclose linalg_solve": _guard_inexact,
        "atan2 arctan2 hypot": _guard_floating,
        "sum nansum cumsum prod cumprod": _guard_total,
        "any all": _guard_truth,
        "abs absolute __abs__ sign sgn": _guard_magnitude,
    }
)


def _guard_update(forms: Any, x: torch.Tensor, value: Any) -> Any:
    try:
        result = _update(forms[0], forms[1], x, value)
    except TypeError as error:
        raise _UpdateError(str(error)) from None
    # An element changes in place, as it would unguarded, unless NumPy's result does not fit it.
    if result is not x and result.ndim == 0 and result.dtype == x.dtype:
        return x.copy_(result)
    return result


class NumPyDtypes(torch.overrides.TorchFunctionMode):
    """Within this scope operators, subscripts and promoting functions act as NumPy's do."""

    paused = False

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name, kwargs = getattr(func, "__name__", ""), kwargs or {}
        if name == "__get__" or self.paused or not args or kwargs.get("out") is not None:
            return func(*args, **kwargs)
        if name == "__getitem__":
            return _get_item(*args)
        if name == "__setitem__":
            return _set_item(*args)
        if name in _GUARDED_FUNCTIONS:
            return _GUARDED_FUNCTIONS[name](func, args, kwargs)
        if len(args) == 2 and not kwargs:
            a, b = args
            if name in _GUARDED_OPERATORS and _are_operands(a, b):
                return _operate(
                    _GUARDED_OPERATORS[name], *((b, a) if name in _REFLECTED else (a, b))
                )
            if name in _GUARDED_UPDATES and _are_operands(a, b):
                return _guard_update(_GUARDED_UPDATES[name], a, b)
        return _with_any_kernel(func, args, kwargs)


def _are_operands(a: Any, b: Any) -> bool:
    if isinstance(a, torch.Tensor):
        return _as_numeric(b) is not None
    return isinstance(b, torch.Tensor)
