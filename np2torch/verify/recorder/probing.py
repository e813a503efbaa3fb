"""Disturbs the original by as much as a correct port may, to see how far its results move."""

import sys
from typing import Any

from .leaves import MAX_VALUES, Leaf, unpacked

_BITS = {2: "uint16", 4: "uint32", 8: "uint64"}
_REPEATED = 1e-8  # eigenvalues this close, relative to the largest, share one space of vectors
_RESIDUE = 32  # units of rounding, below which an entry of a unit vector stands for zero


class Jitter:
    """Moves floats by a few units in the last place. `sign` -1 mirrors what +1 does."""

    def __init__(self, sign: int, exact_too: bool, seed: int = 0) -> None:
        self._sign, self._exact_too, self._seed = sign, exact_too, seed
        self._generator: Any = None

    def reseed(self, key: int) -> None:
        self._generator, self._key = None, key

    def _signs(self, shape: Any) -> Any:
        if self._generator is None:
            self._generator = sys.modules["numpy"].random.default_rng([abs(self._key), self._seed])
        return self._sign * (2 * self._generator.integers(0, 2, shape, dtype="int8") - 1)

    def rounded(self, value: Any) -> Any:
        """A result that nothing else refers to yet, as other arithmetic might have rounded it."""
        numpy = sys.modules.get("numpy")
        if numpy is None or not self._sign:
            return value
        if type(value) in (float, complex) or isinstance(value, numpy.inexact):
            return type(value)(self.rounded(numpy.array(value))[()])
        if type(value) is numpy.ndarray and value.dtype.kind in "fc" and value.flags.writeable:
            for part in (value.real, value.imag) if value.dtype.kind == "c" else (value,):
                self._move(part)
        return value

    def _move(self, part: Any) -> None:
        if part.itemsize in _BITS and part.dtype.isnative:
            bits = part.view(_BITS[part.itemsize])
            # A number with few digits, such as 3.0 or 0.25, comes out the same in any library.
            movable = (part != 0) if self._exact_too else (bits & 0x3F != 0)
            steps = self._signs(part.shape) * (movable & sys.modules["numpy"].isfinite(part))
            # Of several sizes, or an exactly singular matrix would often stay singular.
            steps = steps * self._generator.integers(1, 5, part.shape, dtype="int8")
            sys.modules["numpy"].add(bits, steps, out=bits, casting="unsafe", dtype=bits.dtype)

    def returned(self, value: Any) -> Any:
        """What a call gave. It may be in use elsewhere, which moving it in place respects."""
        if type(value).__name__ in ("EigResult", "EighResult"):
            self._choose_again(value[0], [value[1]])
        elif type(value).__name__ == "SVDResult":
            self._choose_again(value[1], [value[0], value[2].swapaxes(-1, -2)])
        if isinstance(value, tuple):
            for item in value:
                self.rounded(item)
        return self.rounded(value)

    def _choose_again(self, values: Any, bases: list[Any]) -> None:
        """A library is free in the signs of eigenvectors, and to turn those of a repeated value."""
        if not (self._sign and values.size):
            return
        numpy, signs = sys.modules["numpy"], self._signs(values.shape[-1])
        # Rounding may have flipped LAPACK's choice, and mirrored probes must still take both signs.
        vectors = bases[0][..., : len(signs)]
        weights = numpy.sqrt(numpy.arange(2.0, 2 + vectors.shape[-2]))
        flips = numpy.where((weights @ vectors.real)[..., None, :] < 0, -signs, signs)
        for basis in bases:
            basis[..., : len(signs)] *= flips
        # Code settles a vector's sign by one entry, which may be a residue of either sign.
        epsilon = numpy.finfo(vectors.dtype).eps
        vectors[(vectors != 0) & (abs(vectors) < _RESIDUE * epsilon)] = epsilon
        for first in range(len(signs) if values.ndim == 1 else 0):
            close = abs(values[first + 1 :] - values[first]) <= _REPEATED * abs(values).max()
            for second in numpy.flatnonzero(close)[:1] + first + 1:
                for basis in bases:
                    basis[:, [first, second]] @= numpy.array([[0.6, 0.8], [-0.8, 0.6]], basis.dtype)

    def uninitialised(self, value: Any) -> Any:
        if getattr(getattr(value, "dtype", None), "kind", "O") in "biufc":
            value[...] = 77
        return value

    def drifted(self, value: Any, leaf: Leaf, drift: float) -> Any:
        """An input as the converted code got it: exactly if it is small, else as far off."""
        numpy = sys.modules["numpy"]
        if isinstance(value, numpy.ndarray) and value.size > MAX_VALUES:
            noise = numpy.random.default_rng(value.size).uniform(-drift, drift, value.shape)
            theirs = value + noise
        else:
            parts = numpy.array(unpacked(leaf["values"]))
            theirs = parts.view(complex) if "complex" in leaf["dtype"] else parts
        if not isinstance(value, numpy.ndarray):
            return type(value)(theirs[0])
        if value.flags.writeable:
            value[...] = theirs.reshape(value.shape)
        return value
