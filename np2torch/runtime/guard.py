"""The dtype guard: NumPy's results from plain torch code, whatever the dtypes of its tensors."""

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
from np2torch.runtime.exact_operators import (
    _OPERATORS,
    _SIGN_BIT,
    _UPDATES,
    _WIDE_UNSIGNED,
    _as_numeric,
    _by_name,
    _in_signed_order,
    _on_tensors,
    _torch_agrees,
    _update_tensor,
)
from np2torch.runtime.indexing import _get_item, _set_item
from np2torch.runtime.numpy_errors import _UpdateError

_REFLECTED = {name for name in _OPERATORS if name[:3] == "__r"} - {"__rshift__"}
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


def _through_int64(func: Any, args: Any, kwargs: Any, dtype: Any, widen: Any, narrow: Any) -> Any:
    """Run `func`, which may have no kernel for the unsigned `dtype`, on int64."""
    name = func.__name__
    wide = _map_tensors((args, kwargs), lambda x: widen(x) if x.dtype == dtype else x)
    result = func(*wide[0], **wide[1])
    if name.endswith("_") and not name.endswith("__"):
        return args[0].copy_(result)
    several = isinstance(result, tuple)
    first = result[0] if several else result
    if narrow and getattr(first, "dtype", None) == torch.int64:
        first = narrow(first).to(dtype)
    return type(result)([first, *result[1:]]) if several else first


def _with_any_kernel(func: Any, args: Any, kwargs: Any) -> Any:
    try:
        return func(*args, **kwargs)
    except RuntimeError:
        wide = [x.dtype for x in _tensors_among((args, kwargs)) if x.dtype in _WIDE_UNSIGNED]
        if not wide:
            raise
    positions = func.__name__ in _GIVES_POSITIONS or (func is torch.where and len(args) == 1)
    same = torch.Tensor.long
    return _through_int64(func, args, kwargs, wide[0], same, None if positions else same)


def _guard_order(func: Any, args: Any, kwargs: Any) -> Any:
    dtype, name = args[0].dtype, func.__name__
    if dtype in _WIDE_UNSIGNED:
        positions = name.startswith(("arg", "searchsorted", "bucketize"))
        narrow = None if positions else lambda x: x ^ _SIGN_BIT if dtype == torch.uint64 else x
        return _through_int64(func, args, kwargs, dtype, _in_signed_order, narrow)
    if dtype == torch.bool and name in ("argmax", "argmin"):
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
    ("max min amax amin sort msort cummax cummin median kthvalue topk", _guard_order),
    ("argmax argmin argsort", _guard_order),
    ("maximum minimum fmax fmin equal searchsorted bucketize", _guard_pair),
    ("clamp clip", _guard_clamp),
    ("where", _guard_where),
    ("cat concat concatenate stack hstack vstack dstack column_stack", _guard_join),
    ("outer dot vdot inner kron einsum tensordot linalg_cross", _guard_product),
    ("isclose allclose linalg_solve", _guard_inexact),
    ("atan2 arctan2 hypot", _guard_floating),
    ("sum nansum cumsum prod cumprod", _guard_total),
    ("any all", _guard_truth),
    ("abs absolute __abs__ sign sgn", _guard_magnitude),
)


def _guard_update(name: str, x: torch.Tensor, value: Any) -> Any:
    try:
        result = _update_tensor(name, x, value)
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
        # Only with: pow
        if func is torch.pow and getattr(args[0], "dtype", None) is torch.bool:
            args = promoted(*args)  # np.power makes no exception for squares
        if name in _OPERATORS and len(args) == 2 and not kwargs:
            a, b = args[::-1] if name in _REFLECTED else args
            if _torch_agrees(a, b):
                return _OPERATORS[name][0](a, b)
            if _as_numeric(a) is not None and _as_numeric(b) is not None:
                return _on_tensors(name, a, b)
        # Only with: __eq__
        if name == "__contains__" and _as_numeric(args[1]) is not None:
            return bool(_on_tensors("__eq__", *args).any())
        # Only with: __getitem__
        if name == "__getitem__":
            return _get_item(*args)
        # Only with: __setitem__
        if name == "__setitem__":
            return _set_item(*args)
        # Only with: updates
        if name in _UPDATES and len(args) == 2 and not kwargs and _as_numeric(args[1]) is not None:
            return _guard_update(name, *args)
        return _GUARDED_FUNCTIONS.get(name, _with_any_kernel)(func, args, kwargs)
