"""Making tensors of array-likes, with the dtypes that NumPy 2 would choose."""

import math
from typing import Any

import numpy as np
import torch

_PYTHON_DTYPES = {bool: torch.bool, int: torch.long, float: torch.double, complex: torch.cdouble}
_FLOAT_THAT_HOLDS = {
    **dict.fromkeys([torch.bool, torch.uint8, torch.int8], torch.float16),
    **dict.fromkeys([torch.uint16, torch.int16], torch.float32),
    **dict.fromkeys([torch.uint32, torch.int32, torch.uint64, torch.int64], torch.float64),
}
_SIGNED_THAT_HOLDS = {
    torch.uint8: torch.int16,
    torch.uint16: torch.int32,
    torch.uint32: torch.int64,
    torch.uint64: torch.float64,
}


def torch_dtype(spec: Any) -> Any:
    """The torch dtype for anything that NumPy takes as a dtype; None stays None."""
    if spec is None or isinstance(spec, torch.dtype):
        return spec
    if isinstance(spec, type) and spec in _PYTHON_DTYPES:
        return _PYTHON_DTYPES[spec]
    dtype = getattr(torch, np.dtype(spec).name, None)
    if not isinstance(dtype, torch.dtype):
        raise TypeError(f"torch has no dtype for {spec!r}")
    return dtype


def _is_python_number(x: Any) -> bool:
    return isinstance(x, (int, float, complex)) and not isinstance(x, np.generic)


def _has_tensor_form(x: Any) -> bool:
    """Whether `x` is an ndarray or NumPy scalar that means the same as a tensor."""
    plain = type(x) is np.ndarray or isinstance(x, (np.generic, np.memmap))
    return plain and (torch.compiler.is_compiling() or x.dtype.char in "?bhilqnpBHILQNPefdFD")


def _can_share(array: np.ndarray) -> bool:
    steps = (array.itemsize, *array.strides)
    whole_steps = min(steps) >= 0 and math.gcd(*steps) == steps[0]
    return whole_steps and array.flags.behaved and array.dtype.isnative


def _from_ndarray(x: Any, device: Any = None) -> torch.Tensor:
    """A tensor on the memory of `x` where torch allows that, else a copy."""
    array = np.asarray(x)
    if not torch.compiler.is_compiling():
        if not _can_share(array):
            array = array.astype(array.dtype.newbyteorder("="), order="C")
        if array.dtype.char == "Q":  # torch knows uint64 by one of its two C names only
            array = array.view(np.uint64)
    return torch.as_tensor(array, device=device)


def _check_fits(number: Any, dtype: torch.dtype) -> None:
    if dtype in _FLOAT_THAT_HOLDS and dtype != torch.bool:
        limits = torch.iinfo(dtype)
        if not limits.min <= int(number) <= limits.max:
            name = str(dtype).removeprefix("torch.")
            raise OverflowError(f"Python integer {int(number)} out of bounds for {name}")


def _common_dtype(dtypes: list[torch.dtype]) -> torch.dtype:
    kinds = [dtype for dtype in dtypes if dtype != torch.bool] or [torch.bool]
    if all(dtype == kinds[0] for dtype in kinds):
        return kinds[0]
    if any(dtype.is_signed for dtype in kinds):
        integers = all(dtype in _FLOAT_THAT_HOLDS for dtype in kinds)
        wider = _SIGNED_THAT_HOLDS if integers else _FLOAT_THAT_HOLDS
        kinds = [wider.get(dtype, dtype) for dtype in kinds]
    result = kinds[0]
    for dtype in kinds:
        if dtype.is_signed:
            result = torch.promote_types(result, dtype)
        elif dtype.itemsize > result.itemsize:
            result = dtype
    return result


def _common_device(values: Any) -> torch.device | None:
    """Where the tensors among `values` are; any other device wins over the CPU."""
    device = None
    for value in values:
        if isinstance(value, torch.Tensor):
            if not value.is_cpu:
                return value.device
            device = value.device
    return device


def _innermost_items(x: Any) -> list[Any]:
    """The items of nested sequences, down to the depth at which they stop being rectangular."""
    items = [x]
    while items and all(isinstance(row, (list, tuple, range)) for row in items):
        if any(len(row) != len(items[0]) for row in items):
            break
        items = [item for row in items for item in row]
    return items


def _from_numbers(x: Any, numbers: list[Any], dtype: Any) -> torch.Tensor:
    if dtype is None:
        dtype = _common_dtype([_PYTHON_DTYPES[kind] for kind in set(map(type, numbers or [0.0]))])
        if dtype == torch.int64 and max(numbers) >= 2**63:
            dtype = torch.uint64 if min(numbers) >= 2**63 else torch.float64
            if max(numbers) >= 2**64:
                raise TypeError("a tensor cannot hold integers of more than 64 bits")
    if numbers and dtype in _FLOAT_THAT_HOLDS and dtype != torch.bool:
        _check_fits(min(numbers), dtype)
        _check_fits(max(numbers), dtype)
        if dtype == torch.uint64:  # which torch makes of ints only
            whole = torch.tensor([int(number) for number in numbers], dtype=dtype)
            return whole.view(torch.tensor(x, dtype=torch.float64).shape)
    return torch.tensor(x, dtype=dtype)


def as_tensor(x: Any, dtype: Any = None) -> torch.Tensor:
    """`np.asarray`: float64 by default, and tensors inside lists keep their gradients."""
    if isinstance(x, torch.Tensor):
        return x if dtype is None else x.to(torch_dtype(dtype))
    dtype = torch_dtype(dtype)
    items = _innermost_items(x)
    if all(kind in _PYTHON_DTYPES for kind in set(map(type, items))):
        return _from_numbers(x, items, dtype)
    if isinstance(x, (list, tuple)):
        rows = [as_tensor(row, dtype) for row in x]
        if any(row.shape != rows[0].shape for row in rows):
            raise ValueError("setting an array element with a sequence: the shape is inhomogeneous")
        dtype, device = _common_dtype([row.dtype for row in rows]), _common_device(rows)
        return torch.stack([row.to(device, dtype) for row in rows])
    array = x if isinstance(x, np.ndarray) else np.asanyarray(x)
    if dtype is not None and type(array) is np.ndarray:
        array = array.astype(str(dtype).removeprefix("torch."), copy=False)
    if not _has_tensor_form(array):
        raise TypeError(f"a tensor cannot stand for {type(x).__name__} of dtype {array.dtype}")
    return _from_ndarray(array)


def operand(x: Any) -> Any:
    """Sequences and NumPy's values as tensors; Python numbers and all else as they are."""
    return as_tensor(x) if isinstance(x, (list, tuple, range, np.ndarray, np.generic)) else x


def floating(x: Any) -> torch.Tensor:
    """`x` as a tensor; integers get the float width that `np.sqrt` gives them."""
    x = as_tensor(x)
    return x.to(_FLOAT_THAT_HOLDS[x.dtype]) if x.dtype in _FLOAT_THAT_HOLDS else x


def inexact(x: Any) -> torch.Tensor:
    """`x` as a tensor; integers become float64, as in `np.mean`."""
    x = as_tensor(x)
    return x.to(torch.float64) if x.dtype in _FLOAT_THAT_HOLDS else x


def _with_number(dtype: torch.dtype, number: Any) -> torch.dtype:
    """The dtype of an array combined with a Python number, which only raises its kind."""
    exact = dtype in _FLOAT_THAT_HOLDS
    if isinstance(number, complex):
        return torch.complex128 if exact else torch.promote_types(dtype, torch.complex64)
    if isinstance(number, float):
        return torch.float64 if exact else dtype
    return torch.int64 if dtype == torch.bool and not isinstance(number, bool) else dtype


def result_type(*xs: Any) -> torch.dtype:
    """`np.result_type` of arrays, Python numbers and dtypes."""
    dtypes, numbers = [], []
    for x in xs:
        if isinstance(x, torch.Tensor):
            dtypes.append(x.dtype)
        elif _is_python_number(x):
            numbers.append(x)
        elif isinstance(x, (torch.dtype, type, str, np.dtype)):
            dtypes.append(torch_dtype(x))
        else:
            dtypes.append(as_tensor(x).dtype)
    dtype = _common_dtype(dtypes)
    for number in numbers:
        dtype = _with_number(dtype, number)
    return dtype


def _cast_to(x: Any, dtype: torch.dtype, device: Any) -> torch.Tensor:
    """A tensor or Python number as a tensor of `dtype`."""
    if isinstance(x, torch.Tensor):
        return x if x.dtype == dtype and x.device == device else x.to(device, dtype)
    _check_fits(x, dtype)
    x = int(x) if dtype == torch.uint64 else x
    if device is None or device.type == "cpu" or dtype.is_complex:
        return torch.tensor(x, dtype=dtype, device=device)
    # Filled on the device, not copied there. Only the cast lets a float overflow to infinity.
    wide = torch.float64 if dtype.is_floating_point else dtype
    return torch.full((), x, dtype=wide, device=device).to(dtype)


def promoted(*xs: Any) -> tuple[torch.Tensor, ...]:
    """The operands as tensors of the dtype that NumPy would compute in."""
    values = [
        x if isinstance(x, torch.Tensor) or _is_python_number(x) else as_tensor(x) for x in xs
    ]
    dtype, device = result_type(*values), _common_device(values)
    return tuple([_cast_to(value, dtype, device) for value in values])


def element(x: Any) -> Any:
    """A copy of a 0-d tensor, since NumPy's scalars do not follow later writes."""
    return x.clone() if isinstance(x, torch.Tensor) and x.ndim == 0 else x
