"""A plucked string: a light step whose buffers swap roles."""

import numpy as np


def kernel(u, courant, steps):
    before = u.copy()
    for _ in range(steps):
        after = np.zeros_like(u)
        after[1:-1] = 2 * u[1:-1] - before[1:-1] + courant**2 * (u[2:] - 2 * u[1:-1] + u[:-2])
        before, u = u, after
    return u
