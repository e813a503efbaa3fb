"""Results whose dtype or value torch's own promotion would change."""

import numpy as np
from numpy.typing import NDArray


def new_arrays_are_float64(n):
    return np.zeros(n), np.linspace(0, 1, n), np.asarray([0.1]), np.fft.fftfreq(n), np.eye(n)


def integer_division(ints):
    return np.abs(ints) / np.ones(6, dtype=int), np.arange(4) / 3, 1 / np.arange(1, 4)


def integers_with_python_numbers(ints):
    ints = np.asarray(ints)
    return ints * 0.1, ints * 1j, ints + 0.5, ints**0.5, 2.0 ** ints[1:], ints // 2.0


def roots_follow_the_width(ints, shorts, octets):
    return np.sqrt(np.abs(ints)), np.sqrt(shorts), np.sqrt(octets), np.fft.rfft(shorts)


def single_with_integers(single, ints):
    return np.abs(single) * ints, np.concatenate([single, ints]), np.where(ints, single, ints)


def single_with_an_element(single, v):
    return np.abs(single) * v[0], np.abs(single) * 0.1, np.abs(single) + np.mean(v)


def single_made_here(v):
    low = v.astype(np.float32)
    return low * v[0], low * v.sum(), low * 2.5, low + np.arange(6), low @ v, low * np.sqrt(2)


def octets_with_an_element(octets):
    factors = np.array([3, 4])
    return np.asarray(octets) * factors[0], np.asarray(octets) * 3


def choices_between_numbers(mask, ints):
    return np.where(mask, 0.1, -0.1), np.clip(ints, 1.1, 7.3), np.where(mask, 1, 0)


def comparisons_use_true_values(octets, ints):
    octets = np.asarray(octets)
    return octets == 300, octets > -1, np.asarray(ints) == 16777216.0


def comparisons_of_what_is_made_here():
    levels = np.array([44, 255], dtype=np.uint8)
    return levels == 300, levels > -1, np.array([16777217]) == 16777216.0


def chained_comparison():
    big = np.array([16777217, 3])
    return bool(16777216.0 < big[0] < 1e9), bool(0 <= big[1] <= 2.5)


def unsigned_sums(octets):
    return octets.sum(), np.cumsum(octets), octets.sum() / 2, ~octets.any(), octets.mean()


def arithmetic_on_masks(mask, v):
    return 1 - mask, abs(mask), mask.argmax(), mask * 0.1, mask @ mask, mask + mask, v - mask


def arithmetic_on_comparisons(v):
    up = v > 0
    return 1 - up, up * 0.1, up.mean(), up / 3, up @ v, up.sum() / len(up), np.abs(v) ** up


def python_bool_in_arithmetic(v, s):
    return np.abs(v) - (s > 0), (s > 0) - np.abs(v)


def wide_unsigned_arguments(words):
    words = np.asarray(words)
    return words + words, words >> 2, words < 10


def integer_division_by_zero(ints):
    return np.arange(6) // ints, np.arange(6) % ints, np.arange(3) // 0


def signs_of_floor_division(v, ints):
    return np.asarray(v) // 0.7, np.asarray(v) % -0.7, np.asarray(ints) % -4, divmod(ints, 3)


def statistics_of_integers(shorts):
    square = np.arange(4).reshape(2, 2)
    return np.mean(shorts), np.std(shorts), np.linalg.norm(shorts), np.linalg.det(square)


def numbers_and_lists_as_arrays(v):
    return np.sqrt(2.0), np.maximum(v, 0), np.mean([1.0, 2.0]), np.abs(v) + [0.1] * 6


def annotated_dtypes(single: NDArray[np.float32], ints: NDArray[np.int64]):
    return single * ints, ints / 2, ints * 0.1, np.sqrt(single**2), single[0] * ints[1]


def in_place_keeps_the_dtype(single, v):
    single = np.array(single)
    single += v
    single *= 0.1
    return single


def dtype_tests(v, ints):
    return v.dtype == "float64", v.dtype == float, ints.dtype.kind, ints.dtype in (np.int64, "f4")


def dtype_as_a_value(v, dtype=np.float32):
    return np.zeros(2, dtype), v.astype(dtype), dtype(0.1) * 3, np.finfo(v.dtype).eps


def complex_parts(z, v):
    return z.real * z.imag, v.imag, z.conj() * v, abs(z), np.angle(z), z @ v


def python_sum_of_integers(ints):
    counts = np.abs(ints)
    return sum(counts) / 3, sum(c * 0.1 for c in counts), max(counts) / 1, sum(counts, 0.5)


def mean_of_sizes(m):
    return m.size / 7, np.prod(m.shape) / 7, m.shape[0] * 0.1, np.count_nonzero(m) / 7


def default_argument_is_an_array(v, weights=np.arange(6)):  # noqa: B008
    return weights / 7 + np.abs(v), weights * 0.1


def grids_are_exact():
    return np.linspace(-1, 1, 11) == 0, np.arange(1, 2, 0.01).tolist() == [1.0]


def square_of_a_mask(mask):
    return np.asarray(mask**2), mask**3
