"""Masks, copies and scalar factors, in code that is to be compiled."""

import numpy as np
import pytest
import torch

from tests.reshape.reshaping import Port, sample


def masked(statement):
    lines = ["x = np.array(x)", "y = np.cos(x) * 2 + x", "m = x > 0", statement, "return x, y"]
    return Port("def f(x, a):\n" + "".join(f"    {line}\n" for line in lines))


@pytest.mark.parametrize(
    "statement",
    ["y[m] = np.sqrt(x[m])", "y[m] += a", "y[y > 1] = 1 / y[y > 1]", "x[m] = a * y[m] ** 2"],
)
@pytest.mark.parametrize("dtype", ["float64", "float32", "int64"])
def test_masked_assignment(statement, dtype):
    port = masked(statement)
    assert port.has_note("reshaped", "masked assignment")
    port.check(sample(4, 3, dtype=dtype), 0.7)


def test_an_operand_with_one_entry_for_each_selected_one():
    x = np.array([1.0, -1.0, 2.0])
    masked("y[m] = x[m] * a").check(x, np.array([10.0, 20.0]))


def test_masked_entries_give_no_nan_gradient():
    function = masked("y[m] = a * np.log(x[m]) + np.sqrt(x[m])").load()
    x = torch.tensor([-2.0, 0.5, 3.0], dtype=torch.float64, requires_grad=True)
    a = torch.tensor(0.7, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(lambda x: function(x, 0.7)[1], x)
    assert torch.autograd.gradcheck(lambda x, a: function(x, a)[1], (x, a))


@pytest.mark.parametrize(
    "statement",
    [
        "y[m] = np.cumsum(x[m])",
        "y[m] = x[m] - x[m][0]",
        "y[m] = x[x < 0]",
        "y[m] = x[m] // (y[m] - 1)",
        "k = np.argsort(x); y[k] = x[k] * 2",
        "y = x[m].max()",
        "v = x[m]; y = v.sum(); x = v",
    ],
)
def test_near_twins_of_masks(statement):
    port = masked(statement)
    assert not port.notes("reshaped")
    port.check(np.array([1.0, -1.0, 2.0, -3.0]), 0.7)


@pytest.mark.parametrize(
    "statement", ["y = x[m].mean()", "y = np.sum(x[m])", "v = x[m]\n    y = v.mean()"]
)
@pytest.mark.parametrize("x", [sample(4, 3), sample(5, dtype="int32"), np.array([-1.0, np.nan])])
@pytest.mark.filterwarnings("ignore:Mean of empty slice")
def test_masked_reductions(statement, x):
    port = masked(statement)
    assert port.has_note("reshaped", "no gathering")
    port.check(x, 0)


@pytest.mark.parametrize("a", [0.5, 3, sample(3), sample(3, 3)])
@pytest.mark.parametrize("dtype", ["float64", "int8"])
def test_a_scalar_factor_leaves_the_matrix(a, dtype):
    port = Port("def f(a, m, v):\n    return np.sin(a * m @ v) + 1\n")
    assert port.has_note("reshaped", "scalar factor")
    port.check(a, sample(3, 3, dtype=dtype), sample(3, dtype=dtype) * 1.0)


def test_a_copy_that_is_read_stays():
    port = Port("""
        def f(x):
            unused, old = 0, x.copy()
            spare = x.copy()
            x *= np.sin(x) + 1
            return x - old
        """)
    assert port.notes("reshaped") == ["removed the array `spare`, which was never read"]
    port.check(sample(4))
