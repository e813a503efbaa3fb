"""Python's builtins, for values that may be tensors standing for NumPy's scalars."""

import copy
import functools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import torch

from np2torch.runtime.borders import hashable
from np2torch.runtime.casts import element
from np2torch.runtime.operators import add, floor_divide, remainder
from np2torch.runtime.tensor_memory import _has_values, _needs_gradient


def as_float(x: Any) -> Any:
    """`float(x)`, except that a tensor which carries a gradient stays one."""
    if isinstance(x, torch.Tensor) and (_needs_gradient(x) or not _has_values(x)):
        return x.reshape(()).to(torch.float64, copy=True)
    return float(x)


def rounded(number: Any, ndigits: Any = None) -> Any:
    """`round`, which tensors do not support."""
    if not isinstance(number, torch.Tensor):
        return round(number, ndigits)
    if ndigits is None:
        return round(number.item())
    if not number.dtype.is_floating_point:
        return torch.full_like(number, round(number.item(), int(ndigits)))
    return torch.round(number, decimals=int(ndigits))


def quotient_and_remainder(a: Any, b: Any) -> tuple[Any, Any]:
    """`divmod`, which tensors do not support."""
    if isinstance(a, torch.Tensor) or isinstance(b, torch.Tensor):
        return floor_divide(a, b), remainder(a, b)
    return divmod(a, b)


def total_of(terms: Iterable[Any], start: Any = 0) -> Any:
    """`sum`, where a mask or an integer tensor may meet a float."""
    return functools.reduce(add, terms, start)


def shallow_copy(x: Any) -> Any:
    """`copy.copy`, which for a tensor would share its memory."""
    return x.clone() if isinstance(x, torch.Tensor) else copy.copy(x)


def is_array(x: Any) -> bool:
    """`isinstance(x, np.ndarray)`, where a 0-d tensor stands for a scalar."""
    return x.ndim > 0 if isinstance(x, torch.Tensor) else isinstance(x, np.ndarray)


def elements(x: Any) -> Any:
    """`x` for a loop: a vector gives copies of its entries, which later writes do not change."""
    if not isinstance(x, torch.Tensor) or x.ndim != 1:
        return x
    return _Elements(x)


class _Elements:
    def __init__(self, vector: torch.Tensor) -> None:
        self.vector = vector

    def __len__(self) -> int:
        return len(self.vector)

    def __getitem__(self, position: int) -> Any:
        return element(self.vector[position])


def hashables(values: Iterable[Any]) -> Iterable[Any]:
    """The entries of `values`, fit to be set members or dict keys."""
    return values if isinstance(values, dict) else map(hashable, values)


def hashable_keys(pairs: Any) -> Iterator[tuple[Any, Any]]:
    """The argument of `dict`, with keys that hash by value."""
    return pairs if hasattr(pairs, "keys") else ((hashable(key), value) for key, value in pairs)
