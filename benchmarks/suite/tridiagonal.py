"""The Thomas algorithm: two scalar recurrences."""

import numpy as np


def kernel(lower, diagonal, upper, right):
    n = len(right)
    for i in range(1, n):
        ratio = lower[i] / diagonal[i - 1]
        diagonal[i] -= ratio * upper[i - 1]
        right[i] -= ratio * right[i - 1]
    x = np.zeros(n)
    x[-1] = right[-1] / diagonal[-1]
    for i in range(n - 2, -1, -1):
        x[i] = (right[i] - upper[i] * x[i + 1]) / diagonal[i]
    return x
