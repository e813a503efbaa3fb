"""Packing truth values into bytes, and unpacking them."""

from typing import Any

import torch

from np2torch.runtime.casts import as_tensor
from np2torch.runtime.parameters import _along_or_flat


def _bit_shifts(bitorder: str, device: torch.device) -> torch.Tensor:
    if bitorder not in ("big", "little"):
        raise ValueError("'order' must be either 'little' or 'big'")
    shifts = torch.arange(8, dtype=torch.uint8, device=device)
    return shifts.flip(0) if bitorder == "big" else shifts


def packbits(a: Any, axis: Any = None, bitorder: str = "big") -> torch.Tensor:
    """`np.packbits`."""
    a, axis = _along_or_flat(torch.atleast_1d(as_tensor(a)), axis)
    if a.is_floating_point() or a.is_complex():
        raise TypeError("Expected an input array of integer or boolean data type")
    bits = torch.nn.functional.pad(a.bool().byte().movedim(axis, -1), (0, -a.shape[axis] % 8))
    octets = bits.unflatten(-1, (bits.shape[-1] // 8, 8))
    return (octets << _bit_shifts(bitorder, a.device)).sum(-1).byte().movedim(-1, axis)


def unpackbits(a: Any, axis: Any = None, count: Any = None, bitorder: str = "big") -> torch.Tensor:
    """`np.unpackbits`."""
    a, axis = _along_or_flat(torch.atleast_1d(as_tensor(a)), axis)
    if a.dtype != torch.uint8:
        raise TypeError("Expected an input array of unsigned byte data type")
    bits = (a.movedim(axis, -1)[..., None] >> _bit_shifts(bitorder, a.device) & 1).flatten(-2)
    if count is not None:  # a negative amount of padding trims
        bits = torch.nn.functional.pad(bits, (0, count if count < 0 else count - bits.shape[-1]))
    return bits.movedim(-1, axis)
