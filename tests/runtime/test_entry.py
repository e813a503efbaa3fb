import collections
import dataclasses
import inspect
import pickle
import threading

import numpy as np
import pytest
import torch

from np2torch.runtime.borders import for_caller, to_torch
from np2torch.runtime.entry import accepts_arrays, numpy_compatible

Pair = collections.namedtuple("Pair", "first second")


@numpy_compatible
def halve(x, shift=(0.0,)):
    return x / 2 + shift


@numpy_compatible
def floor_in_place(x):
    x[:] = x.clamp(min=0)
    return x


def awkward_arrays():
    records = np.array([(1, -0.5), (2, 3.0)], dtype=[("id", "i1"), ("value", "f8")])
    return [np.arange(-2.0, 3)[::-1], np.arange(-2.0, 3).astype(">f8"), records["value"]]


def received(value, *always, **options):
    seen = []
    accepts_arrays(*always, **options)(lambda x: seen.append(x))(value)
    return seen[0]


@pytest.mark.parametrize("dtype", ["bool", "uint8", "uint16", "int64", "float32", "complex128"])
def test_the_result_has_the_callers_form(dtype):
    x = np.array([1, 3]).astype(dtype)
    expected = x / 2 + (0.0,)
    np.testing.assert_array_equal(halve(x), expected, strict=True)
    np.testing.assert_array_equal(halve(torch.tensor(x)).numpy(), expected, strict=True)
    assert isinstance(halve(x.tolist()), np.ndarray)


@pytest.mark.parametrize("x", [np.arange(-2.0, 3), *awkward_arrays()])
def test_writes_reach_the_argument(x):
    expected = np.maximum(x, 0)
    assert floor_in_place(x) is x
    np.testing.assert_array_equal(x, expected)


def test_read_only_argument():
    x = np.frombuffer(np.array([-1.0]).tobytes())
    assert halve(x) == -0.5
    with pytest.raises(ValueError, match="read-only"):
        floor_in_place(x)
    assert x[0] == -1


@pytest.mark.parametrize(
    "x", [np.ma.masked_less([1, -1], 0), np.ones((1, 1)).view(np.matrix), np.array([None])]
)
def test_misread_arrays_are_refused(x):
    with pytest.raises(TypeError, match="halve.*'x'"):
        halve(x)


@pytest.mark.parametrize(
    "value", [np.array(["a"]), np.dtype("f4"), "ab", [], ["a"], [[1], [1, 2]], {1: 2}, 3, [10**30]]
)
def test_other_arguments_pass_untouched(value):
    assert received(value) is value


def test_lists_and_numbers():
    shape = [np.ones(2), 3]
    assert received([[1, 2.5]]).dtype == torch.float64
    assert received(shape, keep=["x"]) is shape
    assert received(np.float32(2), keep=["x"]).dtype == torch.float32
    assert received(0.1, "x").item() == 0.1
    assert received(None, "x") is None


def test_every_kind_of_parameter():
    @accepts_arrays("a", "c", keep=["named"])
    def function(a=1, /, b=(1, 2), *rest, c=2.0, **named):
        return a, b, *rest, c, *named.values()

    assert all(map(torch.is_tensor, function()))
    kinds = [type(value) for value in function(1, [1], [2], np.ones(1), d=[3], e=np.ones(1))]
    assert kinds == [torch.Tensor] * 5 + [list, torch.Tensor]


def test_a_tensor_default_is_no_tensor_caller():
    default = torch.ones(1)
    assert isinstance(numpy_compatible(lambda x=default: x + 1)(), np.ndarray)


def test_overlapping_arguments():
    @numpy_compatible
    def add_into(a, b):
        a += b
        return a is b

    x = np.arange(4.0)
    assert not add_into(x[1:], x[:-1]) and x.tolist() == [0, 1, 3, 5]
    assert add_into(x, x)


def test_nested_results():
    @numpy_compatible
    def summary(x):
        assert torch.is_tensor(halve(np.ones(1)))
        groups = collections.defaultdict(list, {x[0]: [x * 2]})
        return Pair(x.sum(), x.shape), groups, x.dtype, (v for v in x), x[None].max(0)

    pair, groups, dtype, entries, peak = summary(np.ones(2))
    assert repr(pair) == "Pair(first=np.float64(2.0), second=(2,))"
    assert type(groups[1.0][0]) is np.ndarray and groups["new"] == []
    assert dtype == "float64" and type(next(entries)) is np.float64
    assert type(peak.values) is np.ndarray


def test_returned_element_is_a_copy():
    x = torch.zeros(2)
    first = accepts_arrays(lambda x: x[0])(x)
    x += 1
    assert first == 0


def test_generators():
    @numpy_compatible
    def running(x):
        try:
            while True:
                x += yield x / 2
        finally:
            x[0] = -1

    x = np.array([1, 2])[::-1]
    steps = running(x)
    assert inspect.isgeneratorfunction(running)
    np.testing.assert_array_equal(next(steps), [1.0, 0.5], strict=True)
    assert (torch.arange(1) / 2).dtype == torch.float32
    x[0] = 10
    assert steps.send(np.array([1, 1])).tolist() == [5.5, 1] and x.tolist() == [11, 2]
    steps.close()
    assert x.tolist() == [-1, 2]


def test_signature_and_pickling():
    assert str(inspect.signature(halve)) == "(x, shift=(0.0,))"
    assert pickle.loads(pickle.dumps(halve)) is halve


@dataclasses.dataclass(frozen=True, slots=True)
class Reading:
    value: object

    @numpy_compatible
    def doubled(self):
        assert torch.is_tensor(self.value)
        return Reading(self.value * 2)


class Filter:
    @numpy_compatible
    def __init__(self, gain):
        self.gain, self.total = gain, torch.zeros(2, dtype=torch.float64)
        self.history, self.parts = [], {"pair": (self.total + 1, 2)}

    @numpy_compatible
    def update(self, x):
        self.total += self.gain * x * self.parts["pair"][0]
        self.history.append(self.level)
        self.last = Reading(x)
        if x[0] < 0:
            raise KeyError

    @property
    @numpy_compatible
    def level(self):
        return self.total.sum()


def test_attributes_keep_the_numpy_face():
    gain = np.array([2.0, 1.0])[::-1]
    model = Filter(gain)
    total, history = model.total, model.history
    for _ in range(40):
        model.update(np.ones(2))
    with pytest.raises(KeyError):
        model.update(-np.ones(2))
    assert model.gain is gain and model.total is total and model.history is history
    assert total.tolist() == [39, 78] and type(model.level) is np.float64
    assert b"torch" not in pickle.dumps(vars(model) | {"last": model.last.value})


def test_tensors_make_a_tensor_object():
    model = Filter(np.ones(2))
    model.update(torch.ones(2, dtype=torch.float64, requires_grad=True))
    assert model.level.requires_grad


def test_a_long_history_is_not_walked():
    class Counted(list):
        reads = 0

        def __getitem__(self, index):
            self.reads += 1
            return super().__getitem__(index)

    model = Filter(np.ones(2))
    model.history = Counted(np.zeros(10_000))
    model.update(np.ones(2))
    assert model.history.reads < 30 and type(model.history[-1]) is np.float64


def test_frozen_slots():
    reading = Reading(np.ones(1))
    assert type(reading.doubled().value) is type(reading.value) is np.ndarray


def test_callers_containers_and_other_objects():
    @numpy_compatible(keep=["log"])
    def record(log, target, x):
        log.append(x + 1)
        to_torch(target.total)[0] = 5
        target.gain = for_caller(x * 2)
        return log

    log, target = [], Filter(1.0)
    target.total = target.total[::-1]
    assert record(log, target, np.ones(1)) is log
    assert type(log[0]) is type(target.gain) is np.ndarray and target.total[0] == 5


def test_threads_have_their_own_callers():
    results = []

    @numpy_compatible
    def spawn(x):
        thread = threading.Thread(target=lambda: results.append(halve(np.ones(1))))
        thread.start()
        thread.join()

    spawn(torch.ones(1))
    assert type(results[0]) is np.ndarray


@numpy_compatible
def with_ramp(x, y):
    return x / 3 + y * torch.arange(2, dtype=torch.float64)


def test_devices():
    assert with_ramp(torch.ones(2, device="meta"), np.ones(2)).is_meta
    with torch.device("meta"):
        assert with_ramp(np.ones(2), [1, 2]).is_meta


def test_gradients_survive_updates_in_place():
    @numpy_compatible
    def decay(x):
        y = x.exp()
        y[0] *= y[1]
        y *= y
        return y.sum()

    x = torch.tensor([0.1, 0.2], dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(decay, x) and torch.autograd.gradgradcheck(decay, x)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_function_transforms(dtype):
    x = torch.ones(3, 2, dtype=dtype)
    torch.testing.assert_close(torch.vmap(with_ramp)(x, x), with_ramp(x, x))
    assert torch.func.grad(lambda y: with_ramp(x[0], y).sum())(x[1]).tolist() == [0, 1]


@pytest.mark.parametrize("dtype", [torch.uint8, torch.float64])
def test_compiles_to_one_graph(dtype):
    x = torch.ones(2, dtype=dtype)
    model = Filter(x)
    for function in (with_ramp, lambda x, y: halve(x) + with_ramp(x, [1, 2]) + model.level):
        compiled = torch.compile(function, fullgraph=True, backend="eager")
        torch.testing.assert_close(compiled(x, x + 1), function(x, x + 1))
    compiled = torch.compile(with_ramp, fullgraph=True, backend="eager")
    assert compiled(x.to("meta"), x.to("meta")).is_meta


def test_each_function_has_its_own_compilations():
    for power in range(12):
        function = eval(f"lambda x: x ** {power}")
        compiled = torch.compile(accepts_arrays(function), fullgraph=True, backend="eager")
        assert compiled(torch.tensor(2.0, dtype=torch.float64)) == 2**power


def test_compiles_across_a_graph_break():
    @numpy_compatible
    def branchy(x):
        return x / 3 if x.sum() > 0 else x

    x = torch.arange(3)
    torch.testing.assert_close(torch.compile(branchy, backend="eager")(x), branchy(x))


def test_methods_of_named_tuples_and_of_proxies():
    class Span(Pair):
        @numpy_compatible
        def width(self):
            return torch.sub(self.second, self.first)

    class Proxy:
        __slots__ = ()

        @numpy_compatible
        def __getattr__(self, name):
            return name

    assert Span(np.ones(1), np.full(1, 3.0)).width() == 2
    assert Proxy().anything == "anything"


@pytest.mark.parametrize("dtype", [torch.float32, torch.int64])
def test_a_compiled_body_stays_compiled_under_the_guard(dtype):
    graphs = []

    def backend(graph, inputs):
        graphs.append(graph)
        return graph

    def smooth(x, weight, count):
        out = x * weight + count
        out[1 : len(x) - 1] += x[:-2] / count
        out[0] = weight
        return out

    torch.compiler.reset()
    compiled = accepts_arrays(torch.compile(smooth, fullgraph=True, backend=backend))
    for n in range(5, 12):
        x = torch.arange(n, dtype=dtype)
        torch.testing.assert_close(compiled(x, n / 7, n), accepts_arrays(smooth)(x, n / 7, n))
    assert len(graphs) <= 3


def test_a_returned_generator_keeps_the_guard():
    thirds = accepts_arrays(lambda x: (entry / 3 for entry in x))(torch.arange(2))
    assert [entry.item() for entry in thirds] == [0, 1 / 3]
