"""Arguments for each kernel in suite/, drawn from a seeded generator."""

from collections.abc import Callable
from typing import Any

import numpy as np

INPUTS: dict[str, Callable[[np.random.Generator], list[Any]]] = {
    "interference": lambda rng: [*np.mgrid[0:5:500j, 0:5:500j].copy(), rng.random((24, 2)), 7.0],
    "logistic_descent": lambda rng: [
        rng.normal(size=(100_000, 20)),
        rng.integers(0, 2, 100_000).astype(float),
        0.1,
        50,
    ],
    "moving_spread": lambda rng: [rng.normal(size=50_000), 32],
    "nearest": lambda rng: [rng.normal(size=(2_000_000, 2)), rng.normal(size=(2, 2))],
    "pair_energy": lambda rng: [rng.random((300, 3)) * 30],
    "pendulum": lambda rng: [0.002, 10_000],
    "reaction_diffusion": lambda rng: [
        np.ones((400, 400)),
        rng.random((400, 400)) / 4,
        0.04,
        0.06,
        100,
    ],
    "relaxation": lambda rng: [np.zeros((300, 300)), rng.normal(size=(300, 300)), 0.05],
    "smooth_loss": lambda rng: [rng.normal(size=4_000_000), 0.7],
    "time_warp": lambda rng: [rng.normal(size=300), rng.normal(size=300)],
    "tridiagonal": lambda rng: [rng.random(100_000) + shift for shift in (0, 3, 0, 0)],
    "wave_1d": lambda rng: [np.sin(np.linspace(0, np.pi, 20_000)), 0.9, 2000],
}
