"""A piecewise loss, written with masks."""

import numpy as np


def kernel(error, delta):
    size = np.abs(error)
    loss = 0.5 * error**2
    far = size > delta
    loss[far] = delta * (size[far] - 0.5 * delta)
    return loss.mean(), size[far].mean()
