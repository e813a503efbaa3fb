"""Grids agree with NumPy to the bit, which the rules' examples check only within a tolerance."""

import numpy as np
import pytest
import torch

from np2torch.runtime.grids import arange, linspace, mgrid
from np2torch.runtime.histograms import histogram

BOUNDS = np.random.default_rng(0).uniform(-9, 9, (40, 2)).round(2).tolist()


def assert_identical(actual, expected):
    np.testing.assert_array_equal(actual.numpy(), expected, strict=True)


@pytest.mark.parametrize("dtype", [None, "float32", "int64"])
def test_linspace(dtype):
    for number, (start, stop) in enumerate(BOUNDS):
        options = {"num": 3 * number, "endpoint": number % 2 == 0, "dtype": dtype}
        assert_identical(linspace(start, stop, **options), np.linspace(start, stop, **options))


@pytest.mark.parametrize("dtype", [None, "float32", "int64"])
@pytest.mark.parametrize("step", [0.01, -0.3, 1, 2.5])
def test_arange(step, dtype):
    for start, stop in BOUNDS:
        assert_identical(arange(start, stop, step, dtype), np.arange(start, stop, step, dtype))


def test_mgrid():
    for start, stop in map(sorted, BOUNDS):
        for key in (np.s_[start:stop:7j], np.s_[start:stop:0.1], np.s_[start:stop:0.3, 0:1:11j]):
            assert_identical(mgrid[key], np.mgrid[key])


def test_histogram_counts_values_on_its_edges_as_numpy_does():
    for number, limits in enumerate(map(sorted, BOUNDS), start=1):
        edges = np.linspace(*limits, number + 1)
        values = np.concatenate([edges, np.nextafter(edges, -99), np.nextafter(edges, 99)])
        counts, _ = histogram(torch.from_numpy(values), number, limits)
        assert_identical(counts, np.histogram(values, number, limits)[0])


def test_gradients_reach_the_bounds():
    start = torch.tensor(0.25, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(lambda x: (linspace(x, 3 * x, 4), arange(x, 2, 0.5)), start)
