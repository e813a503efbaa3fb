"""Near twins of vectorisable loops: some are left alone, and some fail the run-time check."""

import textwrap

import numpy as np
import pytest

from tests.reshape.vectorise_cases import CASES, POINTERS, floats, integers
from tests.reshape.vectorise_support import Program

LEFT_ALONE = {
    "reads what it wrote": "x[i] = np.sin(x[i - 1]) + x[i + 1]",
    "a cycle of two statements": "x[i] = np.cos(y[i - 1])\ny[i] = x[i] * x[i]",
    "a second-order recurrence": "x[i] = x[i - 1] + x[i - 2]",
    "a recurrence that divides by itself": "x[i] = y[i] / x[i - 1]",
    "a carried temporary": "x[i] = t\nt = y[i]",
    "a temporary set on one path": "if y[i] > 0:\n    t = y[i]\nx[i] = t",
    "a total that is reset": "t += y[i]\nif y[i] < 0:\n    t = 0.0",
    "sums mixed with products": "t += y[i]\nt *= x[i]",
    "a product of Python integers": "t *= i\nx[i] = 1",
    "a power that may overflow": "x[i] = 3**i",
    "a maximum that a NaN would reset": "t = max(y[i], t)",
    "a break": "if y[i] < 0:\n    break\nx[i] = 0",
    "a call with effects": "x[i] = np.random.rand()",
    "an unknown function": "x[i] = f(y[i])",
    "one element written each time": "x[0] = y[i]",
    "a gather from what is written": "x[i] = x[idx[i]]",
    "a scatter that multiplies": "x[idx[i]] *= y[i]",
    "a scatter that is read back": "x[idx[i]] += 1\ny[i] = x[i]",
    "a row that reads the row before": "a[i, :] = a[i - 1, :] * y[i]",
    "a transposition in place": "for j in range(n):\n    a[i, j] = a[j, i]",
    "a triangular system with another divisor": "x[i] = (y[i] - a[i, 1:i] @ x[1:i]) / y[i]",
    "a sweep over a full matrix": "x[i] = (y[i] - a[i, :] @ x) / a[i, i]",
    "scratch read before it is filled": "x[i] = y.sum()\nfor j in range(n):\n    y[j] = x[i]",
    "bins whose mask is no interval": "x[i] = y[np.sin(y * i) > 0].mean()",
    "segments whose pointers change": "idx[i] = np.sum(y[idx[i] : idx[i + 1]])",
    "a second name for a temporary": "u = a[i, :] * 2\nv = u\nv += 1\nx[i] = u.sum()",
    "a division that a test guards": "if t != 0:\n    x[i] = y[i] * (1 / t)",
    "an inverse that a test guards": "if y[i]:\n    x[i] = np.linalg.inv(a * y[i]).sum()",
    "rounds that reach others": "for j in range(1, n):\n    a[i, j] = a[i - 1, j - 1]",
    "a carried Python integer": "u = i\nfor j in range(n):\n    u = u * u % 7**30\nx[i] = u",
    "flat rows that overlap": "for j in range(n + 1):\n    x[i * n + j] = y[j] * i",
    "a time step": "x += y[:]",
}


@pytest.mark.parametrize("name", LEFT_ALONE)
def test_the_loop_is_left_alone(name):
    body = textwrap.indent(LEFT_ALONE[name], " " * 8)
    head = "def twin(x, y, a, idx, n, t, f):\n    np.sum(x)\n    for i in range(1, n):\n"
    assert not Program(f"{head}{body}\n    return t").outermost


def test_a_loop_whose_errors_are_caught_is_left_alone():
    assert not Program("""
        def inverted(x):
            try:
                for i in range(x.shape[0]):
                    x[i] = 1 / i
            except ZeroDivisionError:
                pass
        """).results


def test_a_function_that_writes_to_its_argument_is_not_inlined():
    assert not Program("""
        def bumped(row):
            row[0] += 1
            return row[1]

        def apply(a, out):
            for i in range(a.shape[0]):
                out[i] = a[i, 0] + bumped(a[i])
        """).results


def with_nan(array, *place):
    array[place] = np.nan
    return array


SHIFT = """
def shifted(src, dst, n, k):
    for i in range(n):
        dst[i + 1] = 2 * src[i + k] + np.pi
"""
TOTAL = """
def total_of(x, total):
    for i in range(x.shape[0]):
        total += x[i]
    return total
"""
UPDATE = """
def updated(x, y):
    for i in range(x.shape[0]):
        x[i] += y[i] * i
"""
FALLS_BACK = {
    "an empty range": (SHIFT, floats(6), floats(6), 0, 0),
    "a negative count": (SHIFT, floats(6), floats(6), -2, 0),
    "an index that wraps": (SHIFT, floats(6), floats(6), 4, -1),
    "another rank": (SHIFT, floats(6, 2), floats(6, 2), 4, 0),
    "lists": (SHIFT, [1.0] * 6, [0.0] * 6, 4, 0),
    "a sum that overflows": (TOTAL, np.full(5, 100, np.uint8), 0),
    "a total wider than its terms": (TOTAL, floats(5).astype(np.float32), np.float64(0)),
    "an update that truncates": (UPDATE, integers(9, 5), floats(5)),
    "a counter that meets narrow integers": (UPDATE, floats(5), np.full(5, 100, np.uint8)),
    "a NaN outside the triangle's reach": (
        CASES["lower_times"][0],
        floats(6, 6),
        with_nan(floats(6, 4), 5, 0),
    ),
    "pointers out of order": (
        CASES["laplacian"][0],
        POINTERS[[0, 3, 1, 2, 4, 5]],
        *CASES["laplacian"][1][1:],
    ),
    "windows that are cut short": (CASES["pooled"][0].replace("+ 1", "+ 2"), floats(2, 9), 3, 2),
    "an integer system": (CASES["forward_substitution"][0], floats(6, 6), integers(9, 6)),
}


@pytest.mark.parametrize("name", FALLS_BACK)
def test_the_check_sends_it_to_the_loop(name):
    source, *arguments = FALLS_BACK[name]
    program = Program(source)
    assert program.results and not program.check(*arguments)


def test_the_check_passes_on_the_twins_of_those():
    assert Program(SHIFT).check(floats(6), floats(6), 4, 1)
    assert Program(TOTAL).check(integers(9, 5), 0)
    assert Program(UPDATE).check(floats(5), integers(9, 5))


def test_a_name_that_is_only_broadcast_may_be_a_number():
    source, (x, _, precision), _ = CASES["mahalanobis"]
    assert Program(source).check(x, 0.5, precision)


def test_overlapping_arguments_go_to_the_loop():
    def make():
        both = np.arange(8.0)
        return both[:6], both[1:], 5, 0

    assert not Program(SHIFT).check(make=make)


def test_an_index_out_of_bounds_still_raises():
    program = Program(SHIFT)
    with pytest.raises(IndexError):
        program.check(floats(6), floats(6), 6, 0)
    assert program.fast_runs == 0


def test_overlapping_intervals_count_a_value_in_each():
    source, (values, x, edges), _ = CASES["profile"]
    assert Program(source).check(values, with_nan(x.copy(), 3), edges[[0, 3, 1, 5]])


def test_a_recurrence_whose_factors_overflow_only_as_a_product():
    source = CASES["swept_back"][0]
    assert Program(source).check(np.full(40, 1e30), np.eye(40)[2])
