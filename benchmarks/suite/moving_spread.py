"""The range of a signal within a sliding window."""

import numpy as np


def kernel(signal, width):
    spread = np.zeros(len(signal) - width + 1)
    for i in range(len(spread)):
        spread[i] = signal[i : i + width].max() - signal[i : i + width].min()
    return spread
