"""Running a call on the original and on the converted code, and comparing all that shows."""

import contextlib
import io
import random
import warnings
from typing import Any, NamedTuple

import numpy as np
import torch

_TOLERANCES = {2: 2e-3, 4: 1e-5, 8: 1e-11}


class Outcome(NamedTuple):
    result: Any
    arguments: list
    printed: str
    error: Exception | None


def observe(function, arguments):
    np.random.seed(5)
    random.seed(5)
    result = error = None
    with contextlib.redirect_stdout(io.StringIO()) as printed, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            result = function(*arguments)
        except Exception as raised:
            error = raised
    return Outcome(result, arguments, printed.getvalue(), error)


def assert_same_outcome(actual, expected):
    if actual.error and not expected.error:
        raise actual.error
    assert bool(actual.error) == bool(expected.error), f"NumPy raises {expected.error!r}"
    assert actual.printed == expected.printed
    assert_same(actual.result, expected.result)
    assert_same(actual.arguments, expected.arguments, "arguments")


def assert_same(actual, expected, place="result"):
    """A tensor may stand for an array, and a 0-d one for any number."""
    if isinstance(actual, torch.Tensor):
        assert isinstance(expected, np.ndarray | np.number | np.bool_ | int | float), place
        actual, expected = actual.numpy(force=True), np.asarray(expected)
    if isinstance(expected, np.ndarray | np.generic):
        assert not isinstance(actual, list | tuple), f"{place}: {actual!r} for {expected!r}"
        _assert_same_array(np.asanyarray(actual), np.asanyarray(expected), place)
    elif isinstance(expected, dict):
        assert_same(list(actual.items()), list(expected.items()), place)
    elif isinstance(expected, list | tuple):
        assert isinstance(actual, list if isinstance(expected, list) else tuple), place
        assert len(actual) == len(expected), f"{place}: {actual!r} for {expected!r}"
        for position, pair in enumerate(zip(actual, expected)):
            assert_same(*pair, f"{place}[{position}]")
    elif isinstance(expected, float | complex):
        _assert_same_array(np.asarray(actual), np.asarray(expected), place)
    else:
        assert actual == expected, f"{place}: {actual!r} for {expected!r}"


def _assert_same_array(actual, expected, place):
    forms = [(type(array), array.shape, array.dtype) for array in (actual, expected)]
    assert forms[0] == forms[1], f"{place}: {forms[0]} for {forms[1]}"
    if expected.dtype.kind in "fc":
        close = _TOLERANCES.get(expected.real.dtype.itemsize, 1e-11)
        same = np.allclose(actual, expected, close, close, equal_nan=True)
    else:
        same = actual.tolist() == expected.tolist()
    assert same, f"{place}: {actual!r} for {expected!r}"


def leaves(value):
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        return [leaf for item in value for leaf in leaves(item)]
    return [value]
