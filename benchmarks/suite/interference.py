"""The field of several point sources: complex arithmetic in a loop."""

import numpy as np


def kernel(x, y, sources, wavenumber):
    field = np.zeros(x.shape, dtype=complex)
    for k in range(len(sources)):
        distance = np.sqrt((x - sources[k, 0]) ** 2 + (y - sources[k, 1]) ** 2 + 1)
        field = field + np.exp(1j * wavenumber * distance) * (1 / distance)
    return np.abs(field)
