"""One loop body, on NumPy views and on tensors."""

import numpy as np
import pytest
import torch

from np2torch.runtime.host_loops import on_host
from np2torch.runtime.ufuncs import sqrt

LONG, SHORT = 40, 5


def recurrence(x, y, xp=np):
    first = total = x[0]
    for i in range(1, len(x)):
        total += x[i]
        y[i] = xp.sqrt(x[i]) + y[i - 1] * y[i] / 7
        y[0], y[1] = y[1], y[0]
    return first, total, y, type(x)


hosted = on_host("y", sqrt=sqrt)(recurrence)


def inputs(size, dtype="float64"):
    return np.arange(1, size + 1).astype(dtype), np.ones(size)


@pytest.mark.parametrize("dtype", ["float64", "float32", "int64", "uint8"])
@pytest.mark.parametrize("size, kind", [(LONG, np.ndarray), (SHORT, torch.Tensor)])
def test_both_ways_give_numpys_results(size, kind, dtype):
    x, y = map(torch.from_numpy, inputs(size, dtype))
    with np.errstate(over="ignore"):
        *actual, seen = hosted(x, y)
        *expected, _ = recurrence(*inputs(size, dtype))
    assert seen is kind
    assert actual[2] is y
    for got, wanted in zip(actual, expected):
        np.testing.assert_allclose(got.numpy(), wanted, rtol=1e-6, strict=True)


def test_gradients_pass_through_entries_that_are_overwritten():
    @on_host("y")
    def substitute(m, y):
        for i in range(len(y)):
            y[i] -= m[i, :i] @ y[:i]
        return y

    m = torch.linspace(0, 1, 36, dtype=torch.float64).view(6, 6).requires_grad_()
    assert torch.autograd.gradcheck(
        lambda m: substitute(m, torch.ones(6, dtype=torch.float64)), m, fast_mode=True
    )


def test_autograd_sees_a_write_through_the_view_and_no_other():
    x, y = map(torch.from_numpy, inputs(LONG))
    weight = torch.ones(LONG, requires_grad=True)
    from_x, from_y = (weight * x).sum(), (weight * y).sum()
    hosted(x, y)
    from_x.backward()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        from_y.backward()


@pytest.mark.parametrize("size", [LONG, SHORT])
def test_iterating_gives_copies_of_entries(size):
    @on_host("x", "seen")
    def drain(x, seen):
        for i, entry in enumerate(x):
            x[i] = 0
            x[-1] += 1
            seen.append(entry)

    seen = []
    drain(torch.ones(size), seen)
    assert all(map(torch.is_tensor, seen))
    assert [entry.item() for entry in seen] == [1] * (size - 1) + [size]


def test_tensors_without_values_and_subclasses_stay_in_torch():
    class Tagged(torch.Tensor):
        pass

    x, y = map(torch.from_numpy, inputs(LONG))
    assert hosted(x.to("meta"), y.to("meta"))[1].is_meta
    assert type(hosted(x.as_subclass(Tagged), y)[1]) is Tagged
