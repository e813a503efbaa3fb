"""Functions of one vector, whose gradients a careless port would lose."""

import math

import numpy as np

WEIGHTS = np.linspace(1, 2, 6)


def module_constant(v):
    return np.sum(np.tanh(v) * WEIGHTS + np.arange(6))


def rotation(v):
    turn = np.array([[math.cos(v[0]), -math.sin(v[0])], [float(v[1]), 0.0]])
    return np.sum(turn @ v[:2])


def updated_in_place(v):
    y = np.exp(v / 9)
    y *= v
    y[0] = 0
    y += 1
    return y.sum()


def stepped(v):
    state = np.array(v)
    for _ in range(3):
        state[1:] += 0.1 * np.sin(state[:-1])
    return state.sum()


def masked_root(v):
    y = np.zeros_like(v)
    y[v > 0] = np.sqrt(v[v > 0])
    return y.sum()
