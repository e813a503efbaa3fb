"""Copies of values that may or may not be tensors."""

from typing import Any

import torch


def copy_of(x: Any) -> Any:
    """`x.copy()`, which tensors call `clone`."""
    return x.clone(memory_format=torch.contiguous_format) if torch.is_tensor(x) else x.copy()
