"""The nearest of a few means, for many points: one fused expression."""

import numpy as np


def kernel(points, means):
    return np.argmin(np.linalg.norm(points - means[:, None], axis=2), axis=0)
