"""A number or an array as a small, fixed amount of JSON that is the same for NumPy and torch.

A leaf has `dtype`, `shape`, `scale` (its largest finite magnitude) and `values`: all of them or,
for a large array, those at `sampled_positions`. The rest of it shows in `sums` and `crc`.
"""

import base64
import functools
import math
import random
import struct
import sys
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

Leaf = dict[str, Any]

MAX_VALUES = 128
_CHUNK = 1 << 16
_MAX_CHUNKS = 64
_SUMS = 16
_PYTHON_DTYPES = {bool: "bool", int: "int64", float: "float64", complex: "complex128"}


def packed(numbers: Sequence[float]) -> str:
    return base64.b64encode(struct.pack(f"<{len(numbers)}d", *numbers)).decode()


def unpacked(text: str) -> tuple[float, ...]:
    data = base64.b64decode(text)
    return struct.unpack(f"<{len(data) // 8}d", data)


@functools.lru_cache(maxsize=256)
def sampled_positions(size: int) -> list[int]:
    """Both ends, and scattered positions: evenly spaced ones could all fall in one column."""
    if size <= MAX_VALUES:
        return list(range(size))
    between = random.Random(size).sample(range(4, size - 4), MAX_VALUES - 8)
    return [*range(4), *sorted(between), *range(size - 4, size)]


def is_python_number(value: Any) -> bool:
    return type(value) in _PYTHON_DTYPES and not (type(value) is int and value.bit_length() > 64)


def number_leaf(number: Any) -> Leaf:
    parts = [number.real, number.imag] if type(number) is complex else [number]
    scale = float(max(filter(math.isfinite, map(abs, parts)), default=0))
    leaf = {"dtype": _PYTHON_DTYPES[type(number)], "shape": [], "scale": scale, "python": True}
    return leaf | {"values": packed(parts)}


def array_leaf(array: Any) -> Leaf:
    """`array` is a numeric ndarray or a tensor."""
    size = math.prod(array.shape)
    dtype = _dtype_name(array.dtype)
    if size <= MAX_VALUES:
        whole = _as_ndarray(array)
        values = _reals(whole).tolist()
        scale = max(filter(math.isfinite, map(abs, values)), default=0.0)
        leaf = {"scale": scale, "values": packed(values)}
        if whole.dtype.kind in "iu" and scale >= 2**53:  # beyond what a float holds exactly
            leaf["crc"] = zlib.crc32(repr(whole.tolist()).encode())
    else:
        values = _reals(_entries(array, sampled_positions(size))).tolist()
        leaf = {"values": packed(values), **_scanned(array, size)}
    return {"dtype": dtype, "shape": list(array.shape), **leaf}


@functools.cache
def _dtype_name(dtype: Any) -> str:
    return getattr(dtype, "name", None) or str(dtype).removeprefix("torch.")


def _as_ndarray(array: Any) -> Any:
    if isinstance(array, sys.modules["numpy"].ndarray):
        return array
    return (array.float() if _dtype_name(array.dtype) == "bfloat16" else array).numpy(force=True)


def _reals(array: Any) -> Any:
    """A float64 vector, with the two parts of a complex number side by side."""
    if array.dtype.kind == "c":
        return array.astype("complex128", order="C").reshape(-1).view("float64")
    return array.astype("float64", order="C").reshape(-1)


def _entries(array: Any, places: Any) -> Any:
    """Entries by flat position, without copying the rest of the array."""
    numpy = sys.modules["numpy"]
    if isinstance(array, numpy.ndarray) or _has_numpy_view(array):
        array = _as_ndarray(array)
        return (array.reshape(-1) if array.flags.c_contiguous else array.flat)[places]
    flat = numpy.arange(places.start, places.stop) if isinstance(places, slice) else places
    axes = numpy.unravel_index(flat, tuple(array.shape))
    index = tuple(sys.modules["torch"].tensor(axis, device=array.device) for axis in axes)
    return _as_ndarray(array.detach()[index])


def _has_numpy_view(tensor: Any) -> bool:
    return tensor.is_cpu and not tensor.is_conj() and _dtype_name(tensor.dtype) != "bfloat16"


def _chunks(array: Any, size: int) -> Iterator[Any]:
    """The whole array or, to keep the cost fixed, evenly spread stretches of it."""
    if size <= _CHUNK * _MAX_CHUNKS:
        starts: Sequence[int] = range(0, size, _CHUNK)
    else:
        starts = [(size - _CHUNK) * n // (_MAX_CHUNKS - 1) for n in range(_MAX_CHUNKS)]
    for start in starts:
        yield _entries(array, slice(start, min(start + _CHUNK, size)))


@functools.cache
def _weights() -> Any:
    """Random signs, under which rounding errors cancel and a misplaced entry does not."""
    numpy = sys.modules["numpy"]
    bits = numpy.frombuffer(random.Random(0).randbytes(2 * _CHUNK + _MAX_CHUNKS), "uint8")
    return 1.0 - 2.0 * (bits & 1)


def _scanned(array: Any, size: int) -> Leaf:
    numpy = sys.modules["numpy"]
    sums, count, scale, crc = numpy.zeros(_SUMS), 0, 0.0, 0
    for number, chunk in enumerate(_chunks(array, size)):
        reals = _reals(chunk)
        if chunk.dtype.kind in "biu":
            crc = zlib.crc32(chunk.astype("int64").data, crc)
        largest = max(reals.max(), -reals.min())
        if not math.isfinite(largest):
            odd = numpy.flatnonzero(~numpy.isfinite(reals))
            marks = numpy.nan_to_num(reals[odd], nan=0, posinf=1, neginf=2).astype("int64")
            crc = zlib.crc32((3 * odd + marks).data, crc)
            reals[odd] = 0
            largest = numpy.abs(reals).max()
        reals *= _weights()[number : number + len(reals)]
        sums += numpy.add.reduceat(reals, numpy.arange(_SUMS) * len(reals) // _SUMS)
        count, scale = count + len(reals), max(scale, float(largest))
    return {"scale": scale, "sums": packed((sums / math.sqrt(count / _SUMS)).tolist()), "crc": crc}
