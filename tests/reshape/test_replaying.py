"""A self-contained step repeats its graph without the tracer, and never gives a stale result."""

import contextlib
import functools
import importlib
import types

import numpy as np
import pytest
import torch

from np2torch.runtime import compiling, replaying
from np2torch.runtime.compiling import when_large
from tests.reshape.reshaping import Port, sample

RATE = 0.5
WEIGHTS = torch.ones(8, dtype=torch.float64)


def weighted(x):
    return RATE * x * WEIGHTS


def advance(x, v, dt):
    v += weighted(x) * dt
    return x + v, v, None


@pytest.fixture
def replays(monkeypatch):
    """The graphs run as they were traced, since inductor takes seconds."""
    monkeypatch.setattr(compiling, "_has_cpp_compiler", lambda: True)
    monkeypatch.setattr("torch._inductor.compile", lambda graph, *_: graph)
    seen, replay = [], replaying._Recording.__call__
    monkeypatch.setattr(replaying._Recording, "__call__", lambda *a: seen.append(1) or replay(*a))
    return seen


def stepped(function):
    return when_large(torch.compile, step=True, always=True, self_contained=True)(function)


def vector(*shape, dtype="float64"):
    return torch.from_numpy(sample(*shape or (8,), dtype=dtype))


def check(step, x, v, dt):
    expected = advance(x.clone(), v.clone(), dt)
    actual = step(x, v, dt)
    torch.testing.assert_close(actual, expected)
    assert actual[1] is v
    return actual


def test_new_tensors_of_one_form_are_replayed(replays):
    step, x, v = stepped(advance), vector(), vector()
    for _ in range(10):
        x, v, _ = check(step, x, v, 0.1)
    assert len(replays) == 9


@pytest.mark.parametrize(
    "arguments",
    [
        lambda: (vector(), vector(), 0.2),
        lambda: (vector(), vector(), 1),
        lambda: (vector(), vector(), vector()),
        lambda: (vector(dtype="float32"), vector(), 0.1),
        lambda: (vector(3, 8), vector(3, 8), 0.1),
        lambda: (vector(16)[::2], vector(), 0.1),
        lambda: (vector().requires_grad_(), vector(), 0.1),
    ],
)
def test_another_form_is_not(replays, arguments):
    step = stepped(advance)
    for _ in range(3):
        check(step, vector(), vector(), 0.1)
    check(step, *arguments())
    assert len(replays) == 2


def test_one_tensor_given_twice_is_not(replays):
    step = stepped(advance)
    for _ in range(2):
        step(vector(), vector(), 0.1), step(vector(), vector(), 0.1)
        x, y = vector(), vector()
        torch.testing.assert_close(step(x, x, 0.1), advance(y, y, 0.1))


@pytest.mark.parametrize(
    ("name", "value"), [("RATE", 3.0), ("WEIGHTS", vector()), ("weighted", torch.sin)]
)
def test_a_change_in_the_module_is_seen(replays, monkeypatch, name, value):
    step = stepped(advance)
    for _ in range(3):
        check(step, vector(), vector(), 0.1)
    monkeypatch.setitem(globals(), name, value)
    check(step, vector(), vector(), 0.1)
    WEIGHTS.mul_(2)
    check(step, vector(), vector(), 0.1)
    assert len(replays) == 3


def test_a_list_or_an_object_may_have_changed_inside(replays):
    step, factors = stepped(lambda x, factors: x * factors[0]), [2]
    for factors[0] in (2, 2, 3):
        torch.testing.assert_close(step(vector(), factors), vector() * factors[0])
    assert not replays


LOOP = """
    {}

    def f(u, steps):
        for _ in range(steps):
            u[1:-1] += {} * (u[2:] - 2 * u[1:-1] + u[:-2])
"""


@pytest.mark.parametrize(
    ("module", "rate", "is_contained"),
    [
        ("RATE = 0.1", "RATE * np.pi", True),
        ("def rate(k=-1): return 0.1 * k", "rate()", True),
        ("RATES = [0.1]", "RATES[0]", False),
        ("class Settings: rate = 0.1", "Settings.rate", False),
        ("def rate(k=[1]): return 0.1 * k[0]", "rate()", False),
    ],
)
def test_which_steps_are_self_contained(module, rate, is_contained):
    port = Port(LOOP.format(module, rate))
    port.check(sample(6), 3)
    decorator = next(line for line in port.text.splitlines() if line.startswith("@when_large"))
    assert ("self_contained=True" in decorator) == is_contained


@pytest.mark.parametrize(("call", "is_step"), [("u = relax(u)", True), ("print(relax(u))", False)])
def test_a_function_that_is_a_loops_statement_is_a_step(call, is_step):
    port = Port(f"""
        def relax(u):
            return u[1:] * 0.5 + np.tanh(u[:-1])

        def f(u, steps):
            for _ in range(steps):
                {call}
            return u
        """)
    port.check(sample(9), 3)
    assert ("step=True, self_contained=True)\ndef relax" in port.text) == is_step


class Gpu:
    """Stands for CUDA's graphs: while capturing, kernels are noted and not run."""

    def __init__(self, monkeypatch, can_capture):
        self.noted, self.can_capture, self.captures = None, can_capture, 0
        monkeypatch.setattr(torch.cuda, "is_current_stream_capturing", lambda: False)
        monkeypatch.setattr(torch.cuda, "Stream", lambda device: None)
        monkeypatch.setattr(torch.cuda, "stream", contextlib.nullcontext)
        monkeypatch.setattr(torch.cuda, "CUDAGraph", self.new_graph)

    def new_graph(self):
        self.captures += 1
        self.noted = noted = []
        return types.SimpleNamespace(
            capture_begin=lambda **_: None,
            capture_end=lambda: setattr(self, "noted", None),
            replay=lambda: [kernel() for kernel in noted],
        )

    def add(self, total, term):
        kernel = functools.partial(np.add, total.numpy(), term.numpy(), out=total.numpy())
        if self.noted is not None and not self.can_capture:
            raise RuntimeError("operation not permitted when stream is capturing")
        kernel() if self.noted is None else self.noted.append(kernel)
        torch.autograd.graph.increment_version(total)
        return ()


@pytest.mark.parametrize(("can_capture", "captures"), [(True, 2), (False, 1)])
def test_a_captured_step_runs_once_for_each_call(monkeypatch, can_capture, captures):
    gpu = Gpu(monkeypatch, can_capture)
    step, totals, term = replaying._CudaGraphs(gpu.add), [vector() * 0, vector() * 0], vector()
    for total in totals * 40:
        version = total._version
        step(total, term)
        assert total._version > version and term._version == 0
    torch.testing.assert_close(totals, [40 * term, 40 * term])
    assert gpu.captures == captures


@pytest.mark.skipif(not compiling._has_cpp_compiler(), reason="needs a C++ compiler")
def test_with_inductor_fifty_sizes_and_floats_take_three_compilations(monkeypatch):
    def relax(u, rate):
        u[1:-1] += rate * (u[2:] - 2 * u[1:-1] + u[:-2])
        return torch.where(u > rate, rate, u)

    graphs, inductor = [], importlib.import_module("torch._inductor").compile
    monkeypatch.setattr("torch._inductor.compile", lambda *a: graphs.append(1) or inductor(*a))
    step = stepped(relax)
    for call in range(50):
        actual, expected, rate = vector(40 + call // 3), vector(40 + call // 3), 0.1 + call / 200
        for _ in range(3):
            torch.testing.assert_close(step(actual, rate), relax(expected, rate))
        torch.testing.assert_close(actual, expected)
    assert 1 < len(graphs) <= 3
