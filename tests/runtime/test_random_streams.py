"""What `--random torch` draws: NumPy's shapes, dtypes and distributions, from other numbers."""

import copy

import numpy as np
import pytest
import torch

from np2torch.runtime.random_streams import default_rng, random_normal, random_seed

DRAWS = [
    ("random_sample", ()),
    ("standard_normal", ()),
    ("uniform", (-2, 5)),
    ("normal", (3, 0.5)),
    ("lognormal", (0.2, 0.3)),
    ("exponential", (2.0,)),
    ("poisson", (4.0,)),
    ("binomial", (10, 0.3)),
    ("randint", (-3, 9)),
    ("choice", (7,)),
    ("gamma", (2.0,)),
]


@pytest.mark.parametrize(("name", "parameters"), DRAWS)
def test_draws_match_numpy_in_distribution(name, parameters):
    ours, theirs = (getattr(rng, name) for rng in (default_rng(0), np.random.RandomState(0)))
    assert type(ours(*parameters)) is type(theirs(*parameters))
    actual, expected = (np.asarray(draw(*parameters, size=(2, 20_000))) for draw in (ours, theirs))
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    assert actual.mean() == pytest.approx(expected.mean(), abs=0.03 * expected.std())
    assert actual.std() == pytest.approx(expected.std(), rel=0.03)


def test_multivariate_normal_has_the_given_moments():
    covariance = [[2.0, -1.0], [-1.0, 1.0]]
    points = default_rng(0).multivariate_normal([1, 5], covariance, 20_000).numpy()
    np.testing.assert_allclose(points.mean(0), [1, 5], atol=0.05)
    np.testing.assert_allclose(np.cov(points.T), covariance, atol=0.08)


def test_choice_follows_weights_and_replacement():
    rng = default_rng(0)
    assert set(rng.choice([5, 6, 7], 50, p=[0.5, 0, 0.5]).tolist()) == {5, 7}
    assert sorted(rng.choice(9, 9, replace=False).tolist()) == list(range(9))
    with pytest.raises(ValueError):
        rng.choice(3, 4, replace=False)


@pytest.mark.parametrize("container", [list, torch.tensor])
def test_shuffle_loses_nothing(container):
    items = container(range(20))
    default_rng(0).shuffle(items)
    assert [*map(int, items)] != sorted(map(int, items)) == list(range(20))


def test_seeds_repeat_streams():
    first = default_rng(3)
    twin = copy.deepcopy(first)
    assert first.random() == twin.random() == default_rng(3).random() != default_rng(4).random()
    runs = []
    for _ in range(2):
        random_seed(3)
        runs.append((random_normal(), np.random.beta(1, 2)))
    assert runs[0] == runs[1]
