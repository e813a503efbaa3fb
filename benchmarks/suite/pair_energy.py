"""Lennard-Jones energy by a double loop over pairs."""

import numpy as np


def kernel(positions):
    energy = 0.0
    for i in range(len(positions)):
        for j in range(i + 1, len(positions)):
            squared = np.sum((positions[i] - positions[j]) ** 2)
            energy += 4 * (squared**-6 - squared**-3)
    return energy
