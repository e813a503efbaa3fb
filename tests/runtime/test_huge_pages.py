"""Very large results get huge pages, and are otherwise what they would have been."""

import numpy as np
import pytest
import torch

from np2torch.runtime import huge_pages
from np2torch.runtime.entry import numpy_compatible


@pytest.fixture
def advised(monkeypatch):
    seen, advise = [], huge_pages._on_huge_pages
    monkeypatch.setattr(huge_pages, "_HUGE_BYTES", 96)
    monkeypatch.setattr(huge_pages, "_on_huge_pages", lambda x: seen.append(x) or advise(x))
    return seen


def matrix(dtype=torch.float64):
    return torch.arange(1, 25, dtype=dtype).view(4, 6)


@pytest.mark.parametrize(
    ("function", "count"),
    [
        (lambda x: 2 * x + x[0] / 3, 2),
        (lambda x: torch.exp(-(x.T**2)), 3),
        (lambda x: x[0, 0] - x, 1),
        (lambda x: x[:1] * 2, 0),
        (lambda x: x[:, None] * x[:2], 0),
        (lambda x: x * 1j, 0),
        (lambda x: x.long() / x, 0),
        (lambda x: torch.add(x, x, alpha=2), 0),
    ],
)
def test_results_are_unchanged(advised, function, count):
    actual, expected = numpy_compatible(function)(matrix()), function(matrix())
    torch.testing.assert_close(actual, expected, rtol=0, atol=0, check_stride=True)
    assert len(advised) == count


def test_numpy_callers_and_other_dtypes_gain_too(advised):
    x = matrix(torch.float32).numpy()
    np.testing.assert_array_equal(numpy_compatible(lambda x: x / 3)(x), x / 3, strict=True)
    assert len(advised) == 1


def test_gradients_and_transforms(advised):
    function = numpy_compatible(lambda x: (x * x).sum())
    torch.testing.assert_close(torch.func.grad(function)(matrix()), 2 * matrix())
    torch.testing.assert_close(torch.vmap(function)(matrix()[None])[0], function(matrix()))
    assert torch.autograd.gradcheck(function, matrix().requires_grad_(), check_forward_ad=True)
    compiled = torch.compile(function, backend="eager", fullgraph=True)
    torch.testing.assert_close(compiled(matrix()), function(matrix()))
