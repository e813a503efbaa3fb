"""Helpers that take another route for long arrays still agree with NumPy."""

import numpy as np
import pytest
import torch

from tests.properties.comparing import difference
from tests.properties.running import convert, run

CALLS = [
    "np.sort(a), np.argsort(a, kind='stable'), np.lexsort([a, -np.abs(a)])",
    "np.unique(a, return_index=True, return_inverse=True, return_counts=True)",
    "np.median(a), np.median(a[1:]), np.median(a.reshape(8, -1), axis=1, keepdims=True)",
    "np.percentile(a, 30), np.percentile(a, [0, 100]), np.percentile(a, [5, 50, 95])",
    "np.quantile(a.reshape(-1, 8), [0.25, 0.999], axis=0), np.nanquantile(a, 0.4)",
    "np.quantile(a, 0.3, method='nearest'), np.quantile(a, [0.7], method='midpoint')",
    "np.interp(a, [-2, 0, 0.5, 3], [1, -1, 4, 2]), np.interp(a, [0, 1], [1, np.inf])",
    "np.pad(a.reshape(8, -1), ((9, 1), (0, 3)), 'edge'), np.pad(a.reshape(2, 4, -1), 2, 'edge')",
    "np.convolve(a, a[:5]), np.convolve(a, a[:4], 'same'), np.correlate(a, a[:3])",
]
SPECIALS = ["[0.0, -0.0]", "[-0.0, np.inf, -np.inf, np.nan, -np.nan]"]


def long_vector(dtype, specials):
    values = np.random.default_rng(0).normal(size=40_000).round(3)
    values[100 : 100 + len(specials)] = specials
    return values.astype(dtype)


@pytest.mark.parametrize("calls", CALLS)
def test_same_results(calls):
    text = f"import numpy as np\n\ndef subject(a: np.ndarray):\n    return {calls}\n"
    converted = convert(text, boundary="tensor").text
    for dtype, tolerance in (("float64", 1e-12), ("float32", 1e-5)):
        for specials in SPECIALS:
            call = f"(long_vector({dtype!r}, {specials}),)"
            expected, actual = (run(t, call, names=globals()) for t in (text, converted))
            assert expected.error is None and actual.error is None
            assert difference(expected.result, actual.result, tolerance) is None


def test_gradients_reach_the_selected_entries():
    text = (
        "import numpy as np\n\ndef subject(a: np.ndarray):\n"
        "    return np.median(a) + np.percentile(a, 100) + np.sort(a)[0]\n"
    )
    call = "(torch.arange(40_000.0).double().flip(0).requires_grad_(),)"
    outcome = run(convert(text, boundary="tensor").text, call, names={"torch": torch})
    outcome.result.backward()
    expected = torch.zeros(40_000, dtype=torch.float64)
    expected[[0, -1]], expected[[19_999, 20_000]] = 1, 0.5
    assert torch.equal(outcome.arguments[0].grad, expected)
