"""A driven pendulum by the midpoint rule: many steps on a vector of two."""

import numpy as np


def slope(state, time):
    return np.array([state[1], np.cos(time) - 0.5 * state[1] - np.sin(state[0])])


def kernel(dt, steps):
    state = np.array([0.2, 0.0])
    path = np.zeros((steps, 2))
    for i in range(steps):
        middle = state + dt / 2 * slope(state, i * dt)
        state = state + dt * slope(middle, (i + 0.5) * dt)
        path[i] = state
    return path
