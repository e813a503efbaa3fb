"""Steps are replayed as CUDA graphs, and give what they give eagerly."""

import pytest
import torch

from np2torch.runtime.compiling import when_large
from tests.reshape.reshaping import Port, sample

RATE = 0.25


def diffuse(u, source):
    u[1:-1] += RATE * (u[2:] - 2 * u[1:-1] + u[:-2]) + source[1:-1]


@pytest.fixture
def replays(monkeypatch):
    seen, replay = [], torch.cuda.CUDAGraph.replay
    monkeypatch.setattr(torch.cuda.CUDAGraph, "replay", lambda g: seen.append(g) or replay(g))
    return seen


def pair(size=500):
    u = torch.tensor(sample(size), device="cuda")
    return u, u.clone()


def test_a_replay_follows_new_values_new_tensors_and_the_module(replays, monkeypatch):
    step = when_large(torch.compile, step=True, always=True, self_contained=True)(diffuse)
    for rate in (0.25, 0.25, 0.125):
        monkeypatch.setitem(globals(), "RATE", rate)
        (actual, expected), (source, _) = pair(), pair()
        for _ in range(60):
            source *= 0.9
            version = actual._version
            step(actual, source), diffuse(expected, source)
            assert actual._version > version
        torch.testing.assert_close(actual, expected)
    assert len(replays) > 60


def test_a_step_that_returns_its_state_keeps_earlier_states(replays):
    port = Port(
        """
        def f(x, n):
            x, history = np.asarray(x), []
            for _ in range(n):
                x = np.cos(x) * 0.5 + 0.1 * x[::1]
                history.append(x)
            return history
        """,
        compile="always",
    )
    with torch.device("cuda"):
        port.check(sample(50), 20)
    assert replays


def test_a_loop_of_steps_never_waits_for_the_gpu():
    port = Port("""
        def f(u, rate, steps):
            for _ in range(steps):
                u[1:-1] += rate * (u[2:] - 2 * u[1:-1] + u[:-2])
        """)
    (actual, expected), function = pair(200_000), port.load()
    function(actual, 0.25, 3)
    torch.cuda.set_sync_debug_mode("error")
    try:
        function(actual, 0.25, 40)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    expected = expected.cpu()
    function(expected, 0.25, 43)
    torch.testing.assert_close(actual.cpu(), expected)


def test_a_host_loop_writes_back_to_the_gpu():
    port = Port("""
        def f(x):
            for i in range(1, len(x)):
                x[i] = np.tanh(x[i] + x[i - 1])
            return x
        """)
    with torch.device("cuda"):
        port.check(sample(100))
    assert port.has_note("slow-loop")
