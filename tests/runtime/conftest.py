import warnings

import numpy as np
import pytest
import torch

DTYPES = [
    "bool",
    "uint8",
    "int8",
    "uint16",
    "int16",
    "uint32",
    "int64",
    "uint64",
    "float32",
    "float64",
    "complex128",
]


def _sample(dtype, shape=(6,), seed=0):
    """Seeded values, among them zero and, for integers, the limits of the dtype."""
    rng = np.random.default_rng(seed)
    dtype = np.dtype(dtype)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        pool = [0, 1, 2, 3, 7, 100, limits.max, limits.max - 2, limits.min, max(limits.min, -1)]
        return rng.choice(np.array(pool, dtype), shape)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.5)
    values = rng.integers(-8, 9, shape) / 2
    if dtype.kind == "c":
        values = values + 1j * rng.integers(1, 4, shape)
    return np.asarray(values, dtype)


def _outcome(function, *args):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return function(*args)
        except (ArithmeticError, IndexError, RuntimeError, TypeError, ValueError) as error:
            return error


def _same(expected, actual):
    if isinstance(expected, Exception) or isinstance(actual, Exception):
        return isinstance(expected, Exception) and isinstance(actual, Exception)
    if isinstance(actual, torch.Tensor):
        actual = actual.numpy(force=True)
    expected, actual = np.asarray(expected), np.asarray(actual)
    if (expected.dtype.newbyteorder("="), expected.shape) != (actual.dtype, actual.shape):
        return False
    if expected.dtype.kind not in "fc":
        return np.array_equal(expected, actual)
    finite = np.isfinite(expected)
    if expected.dtype.kind == "c":  # which parts overflow is up to the C library
        expected, actual = expected[finite], actual[finite]
    tolerance = np.finfo(expected.dtype).resolution * 1000
    return np.allclose(expected, actual, rtol=min(tolerance, 1e-2), atol=1e-12, equal_nan=True)


def _differs(on_numpy, on_torch, *args):
    """How the two runs differ in result or in what they leave in their arguments, if at all."""
    arrays = [a.copy() if isinstance(a, np.ndarray) else a for a in args]
    tensors = [
        torch.tensor(np.asarray(a)) if isinstance(a, (np.ndarray, np.generic)) else a for a in args
    ]
    expected, actual = _outcome(on_numpy, *arrays), _outcome(on_torch, *tensors)
    changed = [(a, t) for a, t in zip(arrays, tensors) if isinstance(a, np.ndarray)]
    if _same(expected, actual) and all(_same(a, t) for a, t in changed):
        return None
    shapes = [a.shape if np.size(a) > 9 else a for a in args]
    return f"{shapes}: expected {expected!r:.120}, got {actual!r:.120}"


@pytest.fixture
def dtypes():
    return DTYPES


@pytest.fixture
def sample():
    return _sample


@pytest.fixture
def differs():
    return _differs
