"""The guard round torch.compile: when it compiles, how often, and that results never change."""

import math

import pytest
import torch

from np2torch.runtime import compiling
from np2torch.runtime.compiling import when_large
from np2torch.runtime.complex_parts import ComplexParts
from np2torch.runtime.guard import NumPyDtypes
from np2torch.runtime.slice_stores import InPlaceStores

LARGE = 100_000


class Compiler:
    """Stands for torch.compile, keeping the graphs and counting their runs."""

    def __init__(self):
        self.graphs, self.runs = [], 0

    def __call__(self, function, **settings):
        return torch.compile(function, backend=self.backend, **settings)

    def backend(self, graph, inputs, **settings):
        self.graphs.append(graph)

        def run(*args):
            self.runs += 1
            return graph(*args)

        return run


@pytest.fixture
def compiler(monkeypatch):
    monkeypatch.setattr(compiling, "_has_cpp_compiler", lambda: True)
    return Compiler()


def ramp(size=LARGE, dtype=torch.float64):
    return torch.linspace(1, 9, size, dtype=torch.float64).to(dtype)


def cubic(x, a=0.5):
    return a * x**3 + x


def shifted_copy(target, source):
    target[:] = 2 * source
    target += source


def test_only_large_inputs_are_compiled(compiler):
    function = when_large(compiler)(cubic)
    for _ in range(500):
        function(ramp(100))
    assert not compiler.graphs
    torch.testing.assert_close(function(ramp()), cubic(ramp()))
    assert compiler.runs == 1


def test_a_step_is_compiled_once_it_has_been_repeated(compiler):
    function, x = when_large(compiler, step=True)(cubic), ramp(10_000)
    for _ in range(10):
        function(x)
    assert not compiler.graphs
    for _ in range(100):
        function(x)
    assert len(compiler.graphs) == 1


def test_no_cpp_compiler_means_eager(monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    monkeypatch.setattr(compiling, "_has_cpp_compiler", compiling._has_cpp_compiler.__wrapped__)
    compiler = Compiler()
    assert torch.equal(when_large(compiler)(cubic)(ramp()), cubic(ramp()))
    assert not compiler.graphs


def test_a_failed_compilation_is_tried_once_and_writes_once(compiler):
    attempts = []

    def failing(graph, inputs, **settings):
        attempts.append(graph)
        raise OSError("no space left")

    compiler.backend = failing
    function, target = when_large(compiler)(shifted_copy), ramp()
    for _ in range(2):
        function(target, ramp())
    assert len(attempts) == 1
    torch.testing.assert_close(target, 3 * ramp())


def test_a_graph_break_runs_the_whole_function_eagerly(compiler):
    @when_large(compiler)
    def bump(x):
        x += 1
        return x * 2 if x.sum() > 0 else x

    x = ramp()
    assert torch.equal(bump(x), (ramp() + 1) * 2)
    assert torch.equal(x, ramp() + 1)
    assert not compiler.runs


def test_bad_arguments_raise_as_they_do_eagerly_and_spoil_nothing(compiler):
    function = when_large(compiler)(shifted_copy)
    with pytest.raises(RuntimeError, match="size"):
        function(ramp(), ramp(7))
    function(ramp(), ramp())
    assert compiler.runs == 1


def test_positions_out_of_range_raise(compiler):
    function = when_large(compiler)(lambda x, positions: x[positions] * 2)
    with pytest.raises(IndexError):
        function(ramp(), torch.tensor([LARGE]))
    assert not compiler.graphs


def test_gradients_of_every_kind(compiler):
    function, x = when_large(compiler)(cubic), ramp().requires_grad_()
    function(ramp())
    (slope,) = torch.autograd.grad(function(x).sum(), x, create_graph=True)
    (curvature,) = torch.autograd.grad(slope.sum(), x)
    torch.testing.assert_close(curvature, 3 * ramp())
    torch.testing.assert_close(torch.func.grad(lambda v: function(v).sum())(ramp()), slope)
    torch.testing.assert_close(torch.func.jvp(function, (ramp(),), (x * 0 + 1,))[1], slope)
    torch.testing.assert_close(torch.vmap(function)(ramp()[None])[0], cubic(ramp()))
    assert compiler.runs == 1


def test_overlapping_arguments_run_eagerly(compiler):
    function = when_large(compiler)(shifted_copy)
    function(ramp(), ramp())
    memory = ramp(LARGE + 1).numpy()
    function(torch.from_numpy(memory[1:]), torch.from_numpy(memory[:-1]))
    assert compiler.runs == 1


@pytest.mark.parametrize(
    "function", [cubic, lambda x, a: x.clamp(min=a * 9) ** a, lambda x, a: x * math.exp(a)]
)
def test_fifty_sizes_and_floats_take_three_compilations_at_most(compiler, function):
    guarded = when_large(compiler)(function)
    for call in range(50):
        x, a = ramp(LARGE + call), 0.1 + call / 64
        torch.testing.assert_close(guarded(x, a), function(x, a))
    assert len(compiler.graphs) <= 3


def test_a_loop_index_is_an_input_of_the_graph(compiler):
    def relax(m, k):
        m[k, :] = m[:, k] + 1
        m[...] = torch.minimum(m, m[..., k, None] + m[k])

    guarded = when_large(compiler, step=True)(relax)
    expected, actual = ramp(400**2).view(400, 400), ramp(400**2).view(400, 400)
    for k in range(20):
        relax(expected, k)
        guarded(actual, k)
    assert torch.equal(actual, expected)
    assert compiler.runs == 20
    assert len(compiler.graphs) <= 3


@pytest.mark.parametrize("dtype", [torch.float32, torch.int32, torch.uint8, torch.complex64])
def test_the_dtype_guard_applies_inside_the_graph(compiler, dtype):
    def mixed(x, y):
        x[1:] += x[:-1] * 2
        return x / 3 + 0.1 * x * y[0]

    guarded = when_large(compiler)(mixed)
    guarded(ramp(), ramp(2))
    with NumPyDtypes():
        actual, expected = guarded(ramp(dtype=dtype), ramp(2)), mixed(ramp(dtype=dtype), ramp(2))
    torch.testing.assert_close(actual, expected)
    assert compiler.runs == 2


def test_complex_arithmetic_is_traced_as_real(compiler):
    def wave(z, x):
        w = torch.where(abs(z) < 5, z**2 + 1j * x, -z) - 2
        z += 1
        return abs(w * z + torch.exp(1j * x)), 3 - w

    def arguments():
        z = torch.complex(ramp(), ramp().flip(0) - 5)
        z[:3] = torch.tensor([0, 1e200 + 1e200j, 3j], dtype=z.dtype)
        return z, ramp()

    actual = when_large(compiler, ComplexParts)(wave)(*arguments())
    for got, expected in zip(actual, wave(*arguments())):
        torch.testing.assert_close(got[2:], expected[2:])
    assert "cos" in compiler.graphs[0].code


@pytest.mark.skipif(not compiling._has_cpp_compiler(), reason="needs a C++ compiler")
def test_with_inductor_a_changed_float_is_never_stale():
    def threshold(x, a):
        return torch.where(x > a, a, x) * 2

    guarded = when_large(torch.compile)(threshold)
    for a in (2.0, 3.0, 4.5):
        assert torch.equal(guarded(ramp(), a), threshold(ramp(), a))


@pytest.mark.skipif(not compiling._has_cpp_compiler(), reason="needs a C++ compiler")
def test_with_inductor_a_copy_stays_apart_from_its_original():
    def write_to_both(x):
        old = x.clone()
        x[2:] *= old[:-2]
        old[1:] *= 2
        return old, x

    actual = when_large(torch.compile)(write_to_both)(ramp())
    torch.testing.assert_close(actual, write_to_both(ramp()))


@pytest.mark.skipif(not compiling._has_cpp_compiler(), reason="needs a C++ compiler")
def test_with_inductor_a_second_store_reads_old_values():
    def sweep(m):
        m[:-2, -1] = 2
        m[2:, :-2] -= 0.5 * m[:-2, 1:-1]
        m[1:200, 2:200] = m.T[:199, 1:199].clone()
        return m

    actual = when_large(torch.compile, InPlaceStores)(sweep)(ramp().view(250, 400))
    torch.testing.assert_close(actual, sweep(ramp().view(250, 400)))


@pytest.mark.parametrize("exponent", [-2.5, -1.5, 1.5, 2.5])
def test_odd_halves_go_through_a_square_root(compiler, exponent):
    x = ramp()
    x[:7] = torch.tensor([0, -0.0, -2, math.inf, -math.inf, math.nan, 1e-120], dtype=x.dtype)
    actual = when_large(compiler)(lambda x: x**exponent)(x)
    torch.testing.assert_close(actual, x**exponent, rtol=1e-15, atol=0, equal_nan=True)
    assert "sqrt" in compiler.graphs[0].code


@pytest.mark.parametrize("columns", [1, 2])
def test_a_product_with_few_columns_keeps_its_shape(compiler, columns):
    m, right = ramp().view(250, 400), ramp(400 * columns).view(400, columns)
    torch.testing.assert_close(when_large(compiler)(lambda a, b: a @ b)(m, right), m @ right)


@pytest.mark.parametrize("dtype", [torch.complex64, torch.complex128])
def test_a_magnitude_neither_overflows_nor_vanishes(compiler, dtype):
    limits = torch.finfo(dtype)
    low, high = math.log10(limits.tiny), math.log10(limits.max) - 1
    sizes = torch.logspace(low, high, LARGE, dtype=torch.float64)
    z = torch.complex(sizes, -sizes * 0.75).to(dtype)
    z[:3] = torch.tensor([0, complex(math.nan, math.inf), complex(math.nan, 1)])
    actual = when_large(compiler, ComplexParts)(lambda z: torch.abs(z))(z)
    torch.testing.assert_close(actual, z.abs(), rtol=4 * limits.eps, atol=0, equal_nan=True)
    assert "sqrt" in compiler.graphs[0].code


@pytest.mark.skipif(not compiling._has_cpp_compiler(), reason="needs a C++ compiler")
def test_with_inductor_integers_compile(caplog):
    x = ramp(dtype=torch.int32)
    with caplog.at_level("INFO", compiling.__name__):
        assert torch.equal(when_large(torch.compile)(cubic)(x, 2), cubic(x, 2))
    assert "runs eagerly" not in caplog.text


def test_a_compiler_that_refuses_the_flags_for_integers_gets_none(monkeypatch):
    monkeypatch.setenv("CXX", "false")
    assert compiling._options_for_integers.__wrapped__() == {}
