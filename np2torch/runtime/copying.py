"""Copies of values that may or may not be tensors."""

from typing import Any

import numpy as np
import torch

from np2torch.runtime.borders import shown
from np2torch.runtime.casts import as_tensor


def copy_of(x: Any) -> Any:
    """`x.copy()`, which tensors call `clone`."""
    return x.clone(memory_format=torch.contiguous_format) if torch.is_tensor(x) else x.copy()


def array_of_any(entries: Any) -> Any:
    """`np.array`: a tensor if the entries are numbers, else an ndarray of what they are."""
    try:
        return as_tensor(entries).clone()
    except TypeError:
        return np.array(shown(entries))
