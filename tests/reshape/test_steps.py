"""The body of a time-stepping loop becomes a compiled function."""

import pytest
import torch

from tests.reshape.reshaping import Port, sample

DIFFUSION = """
def f(u, rate, steps):
    spare = np.empty_like(u)
    for t in range(steps):
        spare = u.copy()
        # Only the interior moves.
        u[1:-1] = spare[1:-1] + rate * (spare[2:] - 2 * spare[1:-1] + spare[:-2])
        u[0] = 0  # a cold wall
    return u
"""


@pytest.mark.parametrize("dtype", ["float64", "float32", "int64"])
@pytest.mark.parametrize("steps", [0, 3])
def test_the_body_moves_with_its_comments(dtype, steps):
    port = Port(DIFFUSION)
    port.check(sample(9, dtype=dtype), 0.1, steps)
    assert "for t in range(steps):\n        _f_step(u, rate)\n" in port.text
    assert port.text.count("# Only the interior moves.") == port.text.count("# a cold wall") == 1
    assert port.has_note("reshaped", "`spare`, which was never read")


def test_gradients_flow_through_the_steps():
    function, u = Port(DIFFUSION).load(), torch.from_numpy(sample(6)).requires_grad_()
    assert torch.autograd.gradcheck(lambda u: function(u.clone(), 0.1, 3), u)


@pytest.mark.parametrize("options", [{"optimize": False}, {"compile": "never"}])
def test_options_leave_the_loop_whole(options):
    assert "_f_step" not in Port(DIFFUSION, **options).text


def test_the_body_is_split_round_graph_breaks():
    port = Port("""
        def f(x, limit):
            x, count, log = np.asarray(x), 0, []
            while True:
                old = x
                x = np.cos(x) * 0.5 + 0.1 * x
                change = np.abs(x - old).max()
                count += 1
                if change < limit:
                    break
                log.append(count)
                x = (x + np.tanh(x)) / 2
            return x, count, change, log
        """)
    port.check(sample(7), 0.05)
    assert len(port.notes("compiled")) == 2
    assert "x, change = _f_step(x)\n        count += 1\n" in port.text


def test_a_name_that_a_break_leaves_live_is_returned():
    port = Port("""
        def f(x, n):
            y = np.zeros_like(x)
            for t in range(n):
                y = np.sin(x) * 2 + 1
                if t == 1:
                    break
                y = x
                x = x + y
            return y
        """)
    port.check(sample(4), 5)
    assert port.notes("compiled")


def test_a_method_keeps_its_object():
    port = Port("""
        class Rod:
            def __init__(self, u):
                self.u = np.array(u)

            def run(self, n):
                for _ in range(n):
                    self.u[1:-1] += 0.1 * (self.u[2:] + self.u[:-2])
                return self.u

        def f(u):
            return Rod(u).run(3)
        """)
    port.check(sample(6))
    assert port.has_note("compiled", "`_run_step`")


@pytest.mark.parametrize(
    "body",
    [
        "x[t:] = np.sin(x[t:]) * 2 + x[t:]",
        "x = np.sin(x) * 2 + (previous if t else 1); previous = x",
        "x = np.sin(x) * 2 + x  # np2torch: skip",
        "try:\n            x = np.sin(x) * 2 + x\n        except ValueError:\n            pass",
    ],
)
def test_near_twins_stay_in_the_loop(body):
    port = Port(
        f"def f(x, n):\n    x = np.array(x)\n    for t in range(n):\n        {body}\n    return x\n"
    )
    port.check(sample(5), 3)
    assert not port.notes("compiled")
