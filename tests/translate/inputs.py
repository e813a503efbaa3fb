"""The arguments that the functions in programs/ get, by the names of their parameters."""

import inspect

import numpy as np
import torch

ARRAYS = {
    "v": np.array([0.7, -1.3, 2.9, 0.1, -8.0, 4.25]),
    "w": np.array([1.5, 0.25, 3.0, 1.5, 2.0, 0.5]),
    "m": np.array([[4.0, 1.5, -2.0], [0.5, 3.0, 1.0], [2.5, -1.0, 5.0]]),
    "points": np.array([[0.1, 0.9], [1.2, -0.4], [2.0, 2.5], [-1.0, 0.3]]),
    "cube": np.arange(24.0).reshape(2, 3, 4) / 7,
    "single": np.array([0.1, 2.7, -3.3, 1.1, 0.6, 9.9], np.float32),
    "ints": np.array([16777217, -3, 0, 2, 2, 7]),
    "shorts": np.array([3, 0, 1, 5, 2, 2], np.int16),
    "octets": np.array([44, 100, 255, 0, 1, 7], np.uint8),
    "order": np.array([2, 0, 1, 1, 0, 3], np.uint8),
    "words": np.array([65535, 2, 40000, 9, 0, 1], np.uint16),
    "mask": np.array([False, True, True, False, True, False]),
    "z": np.array([1 + 2j, -0.5j, 3.0, 2 - 1j, -1 + 1j, 0.5 + 0.5j]),
}
NUMBERS = {"s": 0.75, "n": 3}
FORMS = {"ndarrays": np.copy, "lists": np.ndarray.tolist, "tensors": torch.tensor}


def arguments(function, form="ndarrays"):
    return [
        NUMBERS[name] if name in NUMBERS else FORMS[form](ARRAYS[name])
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.default is parameter.empty
    ]
