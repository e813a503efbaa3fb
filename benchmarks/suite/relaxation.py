"""Poisson's equation until it converges: a while loop with an early exit."""

import numpy as np


def kernel(phi, source, tolerance):
    sweeps = 0
    while True:
        old = phi.copy()
        around = old[2:, 1:-1] + old[:-2, 1:-1] + old[1:-1, 2:] + old[1:-1, :-2]
        phi[1:-1, 1:-1] = (around + source[1:-1, 1:-1]) / 4
        change = np.max(np.abs(phi - old))
        sweeps += 1
        if change < tolerance:
            break
    return sweeps
