"""How the run of a conversion differs from that of the original."""

import dataclasses
import re

import numpy as np
import torch

_NUMBER = re.compile(r"(?<![\w.])\d+\.\d*(?:e[-+]\d+)?")
_ADDRESS = re.compile(r"0x[0-9A-Fa-f]+")
_ARRAYS = np.ndarray | np.generic | torch.Tensor
_NUMBERS = int | float | complex
_TOLERANCES = {"e": 2e-2, "f": 1e-4, "F": 1e-4}


def tolerance_for(text):
    """That of the narrowest float which the code or its arguments may bring about."""
    if re.search(r"float16|int8|bool", text):
        return _TOLERANCES["e"] / 4
    return _TOLERANCES["f"] if re.search(r"float32|complex64|int16", text) else 1e-9


def difference(expected, actual, tolerance, numpy_face=False):
    """None, or `kind: details`. With `numpy_face`, a tensor may not stand for an array."""
    if (
        isinstance(expected, np.ndarray | np.generic | _NUMBERS)
        and np.asarray(expected).dtype.kind in "biufc"
    ):
        return _numeric_difference(expected, actual, tolerance, numpy_face)
    if isinstance(expected, dict) and isinstance(actual, dict):
        expected, actual = list(expected.items()), list(actual.items())
    if isinstance(expected, list | tuple):
        if not isinstance(actual, list if isinstance(expected, list) else tuple):
            return f"type: {type(expected).__name__} became {type(actual).__name__}"
        if len(expected) != len(actual):
            return f"length: {expected!r} became {actual!r}"
        found = (difference(*pair, tolerance, numpy_face) for pair in zip(expected, actual))
        return next(filter(None, found), None)
    if isinstance(expected, str) and isinstance(actual, str):
        return text_difference(expected, actual, tolerance)
    if isinstance(actual, torch.dtype) and isinstance(expected, np.dtype | type):
        expected, actual = np.dtype(expected), np.dtype(str(actual).removeprefix("torch."))
    if dataclasses.is_dataclass(expected) and dataclasses.is_dataclass(actual):
        return difference(vars(expected), vars(actual), tolerance, numpy_face)
    same = _ADDRESS.sub("", repr(expected)) == _ADDRESS.sub("", repr(actual))
    return None if same else f"value: {expected!r} became {actual!r}"


def text_difference(expected, actual, tolerance):
    """Last digits may differ, and with them the padding of an array and the sign of a zero."""
    frames, numbers = [], []
    for text in (expected, actual):
        text = re.sub(r"[-+](?=0\.0*(?!\d)|0j)", "", text)
        frames.append(re.sub(r"\s", "", _NUMBER.sub("#", text)))
        numbers.append([float(number) for number in _NUMBER.findall(text)])
    loose = max(tolerance, 1e-7)
    if frames[0] == frames[1] and np.allclose(*numbers, loose, loose):
        return None
    return f"text: {expected!r} became {actual!r}"


def _numeric_difference(expected, actual, tolerance, numpy_face):
    change = f"{expected!r} became {actual!r}"
    if not isinstance(actual, _ARRAYS | _NUMBERS):
        return f"type: {change}"
    if numpy_face and isinstance(actual, torch.Tensor):
        return f"tensor: {change}"
    want = np.asarray(expected)
    got = actual.numpy(force=True) if isinstance(actual, torch.Tensor) else np.asarray(actual)
    if want.shape != got.shape:
        return f"shape: {change}"
    if isinstance(expected, _ARRAYS) and isinstance(actual, _ARRAYS):
        if want.dtype.newbyteorder("=") != got.dtype.newbyteorder("="):
            return f"dtype: {change} ({want.dtype}, {got.dtype})"
    elif want.dtype.kind.replace("u", "i") != got.dtype.kind.replace("u", "i"):
        return f"dtype: {change}"
    if want.dtype.kind not in "fc":
        return None if np.array_equal(want, got) else f"value: {change}"
    tolerance = max(tolerance, _TOLERANCES.get(want.dtype.char, 0))
    want, got = want.astype(complex), got.astype(complex)
    scale = np.abs(want[np.isfinite(want)]).max(initial=1.0)
    close = np.allclose(got, want, tolerance, tolerance * min(scale, 100), equal_nan=True)
    return None if close else f"value: {change}"
