"""Questions put to a value that may be an array, answered as for the NumPy original."""

import types
from typing import Any

import numpy as np
import torch

from np2torch.runtime.session import _numpy_description


def instance_of(value: Any, classes: Any) -> bool:
    """`isinstance`, where a tensor is an ndarray and a 0-d one is a NumPy scalar."""
    if isinstance(classes, (tuple, frozenset, types.UnionType)):
        options = classes.__args__ if isinstance(classes, types.UnionType) else classes
        return any(instance_of(value, option) for option in options)
    if isinstance(classes, torch.dtype):
        classes = _numpy_description(classes).type
    if not isinstance(value, torch.Tensor):
        return isinstance(value, classes) or isinstance(_numpy_description(value), classes)
    if isinstance(classes, type) and issubclass(classes, torch.Tensor):
        return isinstance(value, classes)
    scalar_type = getattr(np, str(value.dtype).removeprefix("torch."), np.floating)
    return issubclass(np.ndarray if value.ndim else scalar_type, classes)


def array_attribute(x: Any, name: str) -> Any:
    """`getattr(x, name)`, with NumPy's meaning of the name if `x` is a tensor."""
    if isinstance(x, torch.Tensor):
        if name == "size":
            return x.numel()
        if name == "T":
            return x.permute(tuple(range(x.ndim))[::-1])
        if name == "imag" and not x.is_complex():
            return torch.zeros_like(x)
        if name in ("shape", "dtype"):
            return _numpy_description(getattr(x, name))
    return getattr(x, name)
