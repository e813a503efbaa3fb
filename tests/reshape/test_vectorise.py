"""Loops that have a vectorised form get it, and give what they gave before."""

import copy

import numpy as np
import pytest
import torch

from np2torch.runtime import loop_forms
from tests.reshape.vectorise_cases import CASES, floats
from tests.reshape.vectorise_support import Program, converted

# These neither write to their arguments nor return only integers.
DIFFERENTIABLE = [
    "stencil",
    "periodic",
    "diagonal",
    "walked",
    "centroids",
    "polynomial_product",
    "gravity",
    "pair_forces",
    "piecewise",
    "looked_up",
    "filtered",
    "pooled",
    "correlated",
    "moving_average",
    "neighbours",
    "product",
    "gram",
    "lower_times",
    "through_scratch",
    "batched",
    "laplacian",
    "transposed_product",
    "class_means",
    "back_substitution",
    "running_totals",
    "smoothed",
]


def as_tensors(arguments, **options):
    return [torch.tensor(a, **options) if isinstance(a, np.ndarray) else a for a in arguments]


@pytest.mark.parametrize("name", CASES)
def test_the_whole_nest_is_vectorised(name, monkeypatch):
    source, arguments, sign = CASES[name]
    program = Program(source)
    assert program.outermost and sign in program.code
    assert program.check(*arguments)
    monkeypatch.setattr(loop_forms, "_BLOCK_ELEMENTS", 7)
    assert program.check(*arguments)


@pytest.mark.parametrize("name", CASES)
def test_the_converted_function_agrees(name):
    source, arguments, _ = CASES[name]
    function = converted(source)
    Program(source).check_conversion(function, lambda: copy.deepcopy(arguments))


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_gradients_survive(name):
    source, arguments, _ = CASES[name]
    tensors = as_tensors(arguments)
    for tensor in tensors:
        if isinstance(tensor, torch.Tensor) and tensor.is_floating_point():
            tensor.requires_grad_()
    assert torch.autograd.gradcheck(converted(source), tensors, fast_mode=True)


def test_a_value_that_is_screened_out_leaves_no_nan_in_a_gradient():
    function = converted("""
        def weighted(x, w):
            total = 0.0
            for i in range(x.shape[0]):
                if not np.isnan(x[i]):
                    total += w[i] * x[i]
            return total
        """)
    w = torch.ones(5, dtype=torch.float64, requires_grad=True)
    function(torch.tensor([1, torch.nan, 3, 4, 5], dtype=torch.float64), w).backward()
    assert w.grad.tolist() == [1, 0, 3, 4, 5]


def test_entries_that_a_condition_skips_keep_all_their_digits():
    program = Program("""
        def repaired(times, bad, guess):
            for i in range(times.shape[0]):
                if bad[i]:
                    times[i] = guess[i] / 2
        """)
    assert program.check(2**60 + np.arange(5), np.arange(5) == 2, floats(5))


def test_comments_are_kept():
    program = Program("""
        def scaled(x, y):
            for i in range(x.shape[0]):  # each sample
                # Remove the offset.
                t = x[i] - 1
                y[i] = t * t  # power
        """)
    lines = [line.split(" =")[0] for line in program.code.splitlines()]
    assert lines == ["# each sample", "# Remove the offset.", "t", "# power", "y[:len(x)]"]


def test_new_names_do_not_hide_the_users():
    program = Program("""
        def clipped(x, mask, index):
            for i in range(0, x.shape[0], 2):
                if x[i] > 0:
                    x[i] = np.sqrt(x[i]) + i
            return mask, index
        """)
    assert program.check(floats(9), "mask", "index")


def test_nothing_is_checked_that_is_proved():
    program = Program("""
        def squares(n):
            out = np.zeros(n)
            for i in range(n):
                out[i] = i * i
            return out
        """)
    assert [result.condition for result in program.results.values()] == [None]
    assert program.check(6) and program.check(0)


def test_a_pairwise_loop_makes_no_large_array():
    class Largest(torch.overrides.TorchFunctionMode):
        elements = 0

        def __torch_function__(self, function, types, args=(), kwargs=None):
            result = function(*args, **(kwargs or {}))
            if isinstance(result, torch.Tensor):
                self.elements = max(self.elements, result.numel())
            return result

    function, count = converted(CASES["pulled"][0]), 1000
    with Largest() as largest:
        function(torch.zeros(count, 3, dtype=torch.float64))
    assert 100 * count < largest.elements <= loop_forms._BLOCK_ELEMENTS


RAISING = """
    def entries(x, scale):
        out = np.zeros((len(x), len(x)))
        for i in range(len(x)):
            for j in range({}):
                out[i, j] = {}
        return out
"""


@pytest.mark.parametrize(
    ("stop", "value", "entry", "scale", "error"),
    [
        ("len(x)", "math.sqrt(x[j])", -1.0, 1, ValueError),
        ("len(x)", "math.log(x[j])", 0.0, 1, ValueError),
        ("len(x)", "math.sin(x[j])", np.inf, 1, ValueError),
        ("len(x)", "math.exp(x[j])", 800.0, 1, OverflowError),
        ("len(x)", "x[i] + 1 / j", 1.0, 1, ZeroDivisionError),
        ("len(x)", "x[i] + j // scale", 1.0, 0, ZeroDivisionError),
        ("len(x)", "scale / math.sqrt(x[j])", 0.0, 2.0, ZeroDivisionError),
        ("len(x)", "scale / math.sqrt(x[j])", 0.0, np.float64(2), None),
        ("len(x)", "x[i] / j + np.sqrt(x[j])", -1.0, 1, None),
        ("len(x)", "math.sqrt(x[j]) + math.exp(x[i])", np.nan, 1, None),
        ("len(x)", "math.sqrt(x[j]) + math.log(x[i])", np.inf, 1, None),
        ("len(x)", "math.sqrt(x[j]) if x[j] > 0 else 0.0", -1.0, 1, None),
        ("len(x)", "math.cos(x[j]) if x[j] < 99 else 0.0", np.inf, 1, None),
        ("len(x)", "j / scale if x[j] > 99 else 0.0", 1.0, 0, None),
        ("i", "math.sqrt(x[i]) + 1 / i", -1.0, 1, None),
    ],
)
def test_it_raises_just_where_python_does(stop, value, entry, scale, error):
    source, x = RAISING.format(stop, value), np.array([entry, 2.0, 3.0, 0.5])
    program, function = Program(source), converted(source)
    assert program.outermost
    if error:
        assert program.raises(lambda: (x, scale))
        with pytest.raises(error):
            function(x, scale)
    else:
        program.check_conversion(function, lambda: (x, scale))
