"""Gradient descent: matrix products between pointwise steps."""

import numpy as np


def kernel(features, labels, rate, steps):
    weights = np.zeros(features.shape[1])
    for _ in range(steps):
        predicted = 1 / (1 + np.exp(-(features @ weights)))
        weights -= rate * features.T @ (predicted - labels) / len(labels)
    return weights
