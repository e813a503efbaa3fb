"""The values that examples are written over, and the cases that each example runs in."""

from functools import cache
from typing import NamedTuple

import numpy as np
import torch

DTYPES = ("float64", "float32", "complex128", "int64", "int16", "uint8", "bool")
MIXED = (
    *(("float32", "float64"), ("int64", "float32"), ("float64", "int64"), ("uint8", "int16")),
    *(("float32", "int16"), ("bool", "int64"), ("float64", "complex128")),
)
PYTHON_DTYPES = ("float64", "int64", "bool", "complex128")  # those that a list keeps
SHAPES = ((), (5,), (3, 4), (2, 3, 4), (2, 3, 2, 2))
FIRST, SECOND = ("x", "v", "m", "spd", "t"), ("y", "w", "n")
NAMES = frozenset({*FIRST, *SECOND, "idx", "mask", "s"})


class Case(NamedTuple):
    first: str  # the dtype of x, v, m, spd and t
    second: str  # that of y, w and n
    rank: int  # of x, y and mask
    as_python: frozenset[str] = frozenset()  # fixtures given as lists or numbers

    @property
    def usual(self):
        return self.first == self.second == "float64"


def _filled(rng, shape, dtype, with_zero):
    """Distinct values, so that the order of ties does not show."""
    size = int(np.prod(shape))
    if dtype == "bool":
        return (rng.permutation(size) % 3 != 1).reshape(shape)
    if np.dtype(dtype).kind in "iu":
        lowest = 0 if np.dtype(dtype).kind == "u" else -(size // 3)
        pool = [n for n in range(lowest, lowest + size + 1) if n or with_zero][:size]
        return rng.permutation(pool if shape else [2 + with_zero]).reshape(shape).astype(dtype)
    values = rng.normal(scale=1.5, size=shape) if shape else rng.uniform(0.2, 0.9)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * rng.normal(size=shape)
    return np.array(values, dtype)


def _matrix(rng, dtype):
    if dtype == "bool":
        return np.triu(rng.random((4, 4)) < 0.6) | np.eye(4, dtype=bool)
    spread = _filled(rng, (4, 4), dtype, with_zero=True)
    if np.dtype(dtype).kind in "iu":
        return (np.fmod(spread, 3) + np.diag([7, 9, 12, 10])).astype(dtype)
    return (spread / 2 + np.diag([3, 4, 6, 5])).astype(dtype)


@cache
def _fixture(name, dtype, rank):
    rng = np.random.default_rng([*name.encode(), rank])
    if name in ("m", "n"):
        return _matrix(rng, dtype)
    if name == "spd":
        root = _matrix(rng, dtype)
        return np.eye(4, dtype=bool) if dtype == "bool" else root @ root.T.conj()
    if name == "idx":
        return np.array([3, 0, 4, 1])
    shape = {"v": (5,), "w": (5,), "t": (2, 3, 4)}.get(name, SHAPES[rank])
    return _filled(rng, shape, "bool" if name == "mask" else dtype, with_zero=name in FIRST)


def numpy_inputs(names, case):
    inputs = {}
    for name in names:
        dtype = case.second if name in SECOND else case.first
        if name == "s":
            inputs[name] = 0.7
        else:
            array = _fixture(name, dtype, case.rank if name in ("x", "y", "mask") else 0)
            inputs[name] = array.tolist() if name in case.as_python else array.copy()
    return inputs


def torch_inputs(names, case):
    return {
        name: torch.as_tensor(value) if isinstance(value, np.ndarray) else value
        for name, value in numpy_inputs(names, case).items()
    }


def cases(names, dtypes, ranks):
    varied = names & {*FIRST, *SECOND}
    pairs = [(dtype, dtype) for dtype in (dtypes if varied else dtypes[:1])]
    both = bool(names & {*FIRST} and names & {*SECOND})
    if both:
        pairs += [pair for pair in MIXED if set(pair) <= set(dtypes)]
    found = [Case(*pair, rank) for pair in pairs for rank in ranks]
    arrays, few_ranks = names - {"s"}, sorted({ranks[0], ranks[len(ranks) // 2]})
    for dtype in PYTHON_DTYPES if arrays else ():
        if (dtype, dtype) in pairs:
            found += [Case(dtype, dtype, rank, arrays) for rank in few_ranks]
    for pair in (("float32", "float64"), ("uint8", "int64")) if both else ():
        if set(pair) <= set(dtypes):  # a Python number is weak, and a list is not
            found += [Case(*pair, rank, arrays & {*SECOND}) for rank in few_ranks]
    return found
