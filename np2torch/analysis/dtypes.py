"""Sets of dtypes, as bit masks, and how NumPy and torch promote them."""

from collections.abc import Callable, Iterator
from functools import cache

NAMES = (
    *("bool", "uint8", "uint16", "uint32", "uint64", "int8", "int16", "int32", "int64"),
    *("float16", "float32", "float64", "complex64", "complex128"),
)
BY_NAME = {name: 1 << position for position, name in enumerate(NAMES)}
NAME_OF = {bit: name for name, bit in BY_NAME.items()}
BOOL, UINT8, UINT16, UINT32, UINT64, INT8, INT16, INT32, INT64 = list(NAME_OF)[:9]
FLOAT16, FLOAT32, FLOAT64, COMPLEX64, COMPLEX128 = list(NAME_OF)[9:]

WIDE_UNSIGNED = UINT16 | UINT32 | UINT64
UNSIGNED = UINT8 | WIDE_UNSIGNED
SIGNED = INT8 | INT16 | INT32 | INT64
INTEGER = UNSIGNED | SIGNED
EXACT = BOOL | INTEGER
FLOAT = FLOAT16 | FLOAT32 | FLOAT64
COMPLEX = COMPLEX64 | COMPLEX128
INEXACT = FLOAT | COMPLEX
ANY = EXACT | INEXACT

_FLOAT_THAT_HOLDS = {
    BOOL | UINT8 | INT8: FLOAT16,
    UINT16 | INT16: FLOAT32,
    UINT32 | UINT64 | INT32 | INT64: FLOAT64,
}
_SIGNED_THAT_HOLDS = {UINT8: INT16, UINT16: INT32, UINT32: INT64, UINT64: FLOAT64}
_PARTS = {COMPLEX64: FLOAT32, COMPLEX128: FLOAT64}


def members(dtypes: int) -> Iterator[int]:
    return (bit for bit in NAME_OF if dtypes & bit)


def within(dtypes: int, allowed: int) -> bool:
    return not dtypes & ~allowed


def _mapped(convert: Callable[[int], int]) -> Callable[[int], int]:
    """Lift a function of one dtype to sets of them."""
    return cache(lambda dtypes: sum({convert(bit) for bit in members(dtypes)}))


def _floating(bit: int) -> int:
    return next((wide for group, wide in _FLOAT_THAT_HOLDS.items() if bit & group), bit)


def _complex(bit: int) -> int:
    return COMPLEX64 if bit & (FLOAT16 | FLOAT32 | COMPLEX64) else COMPLEX128


floating = _mapped(_floating)  # as sqrt: the smallest float that holds each integer
inexact = _mapped(lambda bit: FLOAT64 if bit & EXACT else bit)  # as mean and true division
summed = _mapped(lambda bit: UINT64 if bit & UNSIGNED else INT64 if bit & EXACT else bit)
real_part = _mapped(lambda bit: _PARTS.get(bit, bit))
as_complex = _mapped(_complex)


def _numpy_pair(first: int, second: int) -> int:
    low, high = sorted((first, second))
    if high & COMPLEX:
        return _complex(max(_floating(real_part(low)), real_part(high)))
    if high & FLOAT:
        return max(_floating(low), high)
    if low & UNSIGNED and high & SIGNED:
        return max(_SIGNED_THAT_HOLDS[low], high)
    return high


@cache
def promote(first: int, second: int) -> int:
    """What NumPy makes of two arrays."""
    return sum({_numpy_pair(a, b) for a in members(first) for b in members(second)})


@cache
def promote_weak(dtypes: int, numbers: int) -> int:
    """What NumPy makes of an array and a Python number, given by its default dtype."""

    def pair(bit: int, number: int) -> int:
        if number == COMPLEX128:
            return _complex(bit)
        return bit if _category(bit) >= _category(number) else number

    return sum({pair(bit, number) for bit in members(dtypes) for number in members(numbers)})


def _category(bit: int) -> int:
    return 0 if bit == BOOL else 1 if bit & INTEGER else 2 if bit & FLOAT else 3


def _torch_pair(first: int, second: int) -> int:
    low, high = sorted((first, second))
    return high if low & EXACT and high & INEXACT else _numpy_pair(low, high)


def _torch_with_scalar(array: int, scalar: int) -> int:
    """A 0-d tensor gives way to a dimensioned one, unless it is of a higher category."""
    if _category(scalar) <= _category(array):
        return array
    if scalar & COMPLEX and array & FLOAT:
        return 0 if array == FLOAT16 else _complex(array)
    return scalar


@cache
def torch_agrees(first: int, second: int, first_gives_way: bool, second_gives_way: bool) -> bool:
    """Whether torch promotes two tensors as NumPy does. One may give way if it alone is 0-d."""
    return not (first | second) & WIDE_UNSIGNED and all(
        _torch_pair(a, b) == _numpy_pair(a, b)
        and (not first_gives_way or _torch_with_scalar(b, a) == _numpy_pair(a, b))
        and (not second_gives_way or _torch_with_scalar(a, b) == _numpy_pair(a, b))
        for a in members(first)
        for b in members(second)
    )


def torch_agrees_weak(dtypes: int, numbers: int) -> bool:
    """Whether torch promotes a tensor and a Python number as NumPy does."""
    if dtypes & WIDE_UNSIGNED or (dtypes & FLOAT16 and numbers & COMPLEX):
        return False
    return not (dtypes & EXACT and numbers & INEXACT)
