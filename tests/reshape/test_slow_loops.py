"""A loop that stays sequential runs on a NumPy view."""

import pytest
import torch

from tests.reshape.reshaping import Port, sample

FILTER = """
def f(x, gain):
    y = np.zeros(len(x))
    level = 0.0
    for i in range(1, len(x)):
        # Saturate, so that nothing here is linear.
        level = np.tanh(level + gain * x[i]) + np.pi * y[:i].mean() / 9
        y[i] = max(level, y[i - 1] / 2)
    return y, level
"""


def is_on_host(port):
    return port.has_note("slow-loop", "NumPy view")


@pytest.mark.parametrize("size", [1, 6, 40])
@pytest.mark.parametrize("dtype", ["float64", "float32", "int16"])
def test_one_body_serves_short_and_long_loops(size, dtype):
    port = Port(FILTER)
    port.check(sample(size, dtype=dtype), 0.3)
    assert is_on_host(port)
    assert port.text.count("# Saturate") == 1


def test_gradients_keep_the_loop_in_torch():
    function, x = Port(FILTER).load(), torch.from_numpy(sample(40)).requires_grad_()
    assert torch.autograd.gradcheck(lambda x: function(x, 0.3)[0], x, fast_mode=True)


def test_no_optimize_leaves_it_alone():
    assert "on_host" not in Port(FILTER, optimize=False).text


@pytest.mark.parametrize("steps", [3, 50])
def test_callees_globals_and_lists(steps):
    port = Port("""
        import math

        DAMPING = np.array([0.0, 0.1])

        def slope(s):
            return np.array([s[1], -math.sin(s[0])]) - DAMPING * s

        def f(steps):
            state, path = np.array([1.0, 0.0]), []
            for _ in range(steps):
                state = state + 0.1 * slope(state)
                path.append(state)
            return np.array(path), state.sum()
        """)
    port.check(steps)
    assert is_on_host(port)


@pytest.mark.parametrize("size", [4, 40])
def test_attributes_and_views_of_rows(size):
    port = Port("""
        class Table:
            def __init__(self, cells):
                self.cells = np.array(cells)

            def sweep(self):
                for i in range(1, len(self.cells)):
                    row = self.cells[i]
                    row[0], row[1] = row[1], np.cos(self.cells[i - 1, 0] * row[0])

        def f(cells):
            table = Table(cells)
            table.sweep()
            return table.cells
        """)
    port.check(sample(size, 2))
    assert '@on_host("cells"' in port.text


@pytest.mark.parametrize(
    "statement",
    [
        "x[i] = float(np.cos(x[i - 1]))",
        "x[i] = np.cos(x[i - 1]); seen.add(x[i] > 0)",
        "x[i] = np.cos(x[i - 1]); print(x[i])",
        "back = x[::-1]; x[i] = np.cos(x[i - 1]); x[0] = back[0]",
        "x[i] = np.cos(x[i - 1])\n        if x[i] > 0.9:\n            return x",
        "x[i] = last = np.cos(x[i - 1])\n    x[0] = last",
    ],
)
def test_near_twins_are_not_moved(statement):
    head = "def f(x):\n    x, seen = np.array(x), set()\n    for i in range(1, len(x)):\n"
    port = Port(f"{head}        {statement}\n    return x\n")
    port.check(sample(40))
    assert not is_on_host(port)


def test_a_recurrence_on_scalars():
    port = Port("""
        def f(angle, steps):
            speed, path = 0.0, np.zeros(steps)
            for i in range(steps):
                speed = speed - 0.1 * np.sin(angle)
                angle = angle + 0.1 * speed
                path[i] = angle
            return path, speed
        """)
    port.check(0.3, 40)
    assert is_on_host(port)


@pytest.mark.parametrize("size", [6, 40])
def test_arrays_that_keep_shrinking(size):
    port = Port("""
        def f(x):
            x, places, ages = np.array(x), np.arange(len(x)), np.zeros(len(x))
            for age in range(20):
                np.multiply(x, 1.5, x)
                young = np.abs(x) < 9
                ages[places[young]] = age
                places = places[young]
                x = x[young]
            return ages, x
        """)
    port.check(sample(size))
    assert "cpu_only=True" in port.text
