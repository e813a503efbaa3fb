import collections
import dataclasses
import json
import math
import numbers
import pickle
import random

import numpy as np
import pytest
import scipy.optimize
import torch

from np2torch.runtime.array_identity import array_attribute, instance_of
from np2torch.runtime.borders import hashable, shown, to_numpy, to_torch
from np2torch.runtime.bridges import callback, stays_on_numpy, via_numpy
from np2torch.runtime.entry import accepts_arrays, numpy_compatible
from np2torch.runtime.numpy_errors import caught_as
from np2torch.runtime.scalar_math import tensor_math


def unconverted(source):
    """A function from a module that np2torch has not touched."""
    return eval(source, {"__name__": "elsewhere", "np": np, "torch": torch, "halve": halve})


@numpy_compatible
def halve(x):
    return x / 2


def doubles(*values, **options):
    return torch.tensor(values, dtype=torch.float64, **options)


def test_to_torch_rebuilds_only_what_holds_arrays():
    plain, masked = [1, "a"], np.ma.array([1])
    result = to_torch({np.int64(1): (np.ones(1), np.float32(2)), "plain": plain, "masked": masked})
    assert [x.dtype for x in result[1]] == [torch.float64, torch.float32]
    assert result["plain"] is plain and result["masked"] is masked
    plain.append(plain)
    assert to_torch(plain) is plain


def test_shown_gives_numpys_text():
    @dataclasses.dataclass
    class Point:
        x: object

    def texts(x, show):
        values = x, x[0], x.shape, x.dtype, {x[0]: [x]}, {x[1]}, Point(x), {1: x}.values()
        return [repr(show(value)) for value in values], json.dumps(show([x.sum()]))

    assert texts(doubles(1.5, 2, requires_grad=True), shown) == texts(
        np.array([1.5, 2]), lambda v: v
    )


def test_hashable():
    key = collections.namedtuple("Key", "x")(torch.tensor(2))
    assert {(1, (2,)): "found"}[hashable((torch.tensor(1), key))] == "found"


@pytest.mark.parametrize("leave", [lambda x: to_numpy([x]), lambda x: via_numpy(np.sum)(x)])
def test_a_lost_gradient_names_the_place(leave):
    with pytest.raises(RuntimeError, match=r"test_bridges.py:\d+.*gradient"):
        leave(doubles(1.0, requires_grad=True))


def test_bridge_writes_reach_tensors_and_lists():
    x = doubles(3, 1, 2)
    assert via_numpy(np.sum)(x).equal(x.sum()) and x._version == 0
    assert via_numpy(np.negative)(x, out=x) is x
    assert x.tolist() == [-3, -1, -2] and x._version > 0
    assert type(via_numpy(np.sum, raw=True)(x)) is np.float64
    items, order = list(x), [0, 1, 2]
    via_numpy(random.Random(1).shuffle)(items)
    random.Random(1).shuffle(order)
    assert torch.stack(items).equal(x[order]) and order != [0, 1, 2]


def test_bridge_writes_reach_a_copied_argument():
    x = np.arange(4.0)
    numpy_compatible(lambda x: via_numpy(np.ndarray.fill)(x[:2], 9))(x[::-1])
    assert x.tolist() == [0, 1, 9, 9]


def test_unconverted_code_is_a_numpy_caller_again():
    look = unconverted("lambda x: (type(halve(x)), (torch.arange(1) / 2).dtype)")
    assert accepts_arrays(lambda x: via_numpy(look)(x))(torch.arange(2)) == (
        np.ndarray,
        torch.float32,
    )


class Bowl:
    def __init__(self, centre):
        self.centre = centre

    @numpy_compatible
    def lowest(self):
        def cost(p):
            return torch.sum((p - self.centre * 0.1) ** 2)

        return via_numpy(scipy.optimize.minimize)(cost, torch.zeros(2).double(), tol=1e-10).x

    @stays_on_numpy
    def recentre(self):
        self.centre = np.subtract.accumulate(self.centre)
        return self.centre.astype(float)

    @numpy_compatible
    def shifted(self):
        return torch.add(self.recentre(), self.centre)


@pytest.mark.parametrize("make", [np.array, torch.tensor])
def test_scipy_calls_back_into_a_method(make):
    bowl = Bowl(make([10, 30]))
    assert type(bowl.lowest()) is type(bowl.centre) is type(make([1]))
    np.testing.assert_allclose(bowl.lowest(), [1, 3], atol=1e-6)
    assert bowl.shifted().tolist() == [20, -40]
    assert type(bowl.centre) is type(bowl.recentre()) is type(make([1]))


def test_wrapped_callables_keep_their_signature():
    x = doubles(1, 2, 3)
    (slope, offset), _ = via_numpy(scipy.optimize.curve_fit)(
        lambda x, a, b: torch.mul(x, a) + b, x, 2 * x + 1
    )
    assert (round(slope.item(), 5), round(offset.item(), 5)) == (2, 1)
    later, ufunc, kind = via_numpy(lambda *given: given)(halve, np.sin, float)
    assert (ufunc, kind) == (np.sin, float)
    assert type(pickle.loads(pickle.dumps(later))(np.ones(1))) is np.ndarray


@pytest.mark.parametrize(
    "function, for_arrays, for_tensors",
    [
        (lambda x: type(x), torch.Tensor, torch.Tensor),
        (unconverted("lambda x: type(x)"), np.ndarray, torch.Tensor),
        (unconverted("lambda x: np and type(x)"), np.ndarray, np.ndarray),
        (unconverted("lambda x: torch and type(x)"), torch.Tensor, torch.Tensor),
    ],
)
def test_callbacks_get_what_they_expect(function, for_arrays, for_tensors):
    apply = numpy_compatible(lambda f, x: callback(f)(x))
    assert apply(function, np.ones(1)) is for_arrays
    assert apply(function, torch.ones(1)) is for_tensors


@pytest.mark.parametrize("function", [np.tanh, torch.tanh, torch.nn.Tanh(), math.tanh])
def test_callback_results(function):
    apply = numpy_compatible(lambda f, x: torch.add(x, callback(f)(x)))
    assert apply(function, np.float64(1)) == pytest.approx(1 + math.tanh(1))


FAILURES = [
    "m.ones(2) + m.ones(3)",
    "m.ones(4).reshape(3, -1)",
    "m.ones((2, 3)) @ m.ones((2, 3))",
    "m.ones(2) @ m.ones(3)",
    "m.ones(0).max()",
    "m.ones(0).argmax()",
    "m.amax(m.ones((0, 2)), 0)",
    "m.ones(2).sum(3)",
    "m.ones(-1)",
    "bool(m.ones(2))",
    "m.linalg.inv(m.zeros((2, 2)))",
    "m.linalg.inv(m.ones((2, 3)))",
    "m.linalg.cholesky(-m.eye(2))",
    "m.linalg.inv(m.ones(2))",
    "m.stack([m.ones(2), m.ones(3)])",
    "m.stack([])",
    "m.concatenate([m.ones((1, 2)), m.ones((1, 3))])",
    "m.concatenate([m.ones((1, 2)), m.ones(2)])",
    "m.arange(2).__imul__(0.5)",
    "m.ones(2) & m.ones(2)",
    "(m.ones(2) > 0) - (m.ones(2) > 0)",
    "m.ones(2).__setitem__(slice(None), m.ones(3))",
    "m.ones(2).__iadd__(m.ones((2, 2)))",
    "m.ones(2)[m.arange(5)]",
    "float(m.ones(2))",
    "m.broadcast_to(m.ones(2), (3,))",
    "m.arange(2) ** -1",
    "m.ones(3).__setitem__(m.arange(2), m.ones(3))",
    "m.linalg.solve(m.eye(2), m.ones(3))",
]


@pytest.mark.parametrize("code", FAILURES)
def test_errors_are_caught_as_numpys(code):
    with pytest.raises(Exception) as original:  # noqa: B017 - NumPy decides the class
        eval(code, {"m": np})
    kind = next(c for c in original.type.__mro__ if not c.__name__.startswith(("_", "UFunc")))
    try:
        eval(code, {"m": torch})
    except caught_as(KeyError):
        pytest.fail("caught by another class")
    except caught_as((KeyError, kind)) as error:
        torch_class = type(error)
    with pytest.raises(kind) as both:
        numpy_compatible(lambda: eval(code, {"m": torch}))()
    assert isinstance(both.value, torch_class)
    assert type(pickle.loads(pickle.dumps(both.value))) is both.type


def test_torchs_own_failures_are_not_swallowed():
    with pytest.raises(RuntimeError, match="leaf"):
        try:
            doubles(1.0, requires_grad=True).add_(1)
        except caught_as(ValueError, TypeError, IndexError):
            pytest.fail("an autograd error was taken for bad input")


@pytest.mark.parametrize(
    "name, args",
    [
        ("sqrt", [2.0]),
        ("log", [8.0, 3]),
        ("hypot", [3.0, 4, 5]),
        ("gamma", [-0.5]),
        ("atan2", [1.0, -2]),
        ("remainder", [5.0, 3]),
        ("pow", [2.0, 0.5]),
        ("fsum", [[0.1, 0.2]]),
        ("dist", [[1.0, 2.0], (0, 1)]),
        ("degrees", [1.0]),
        ("cbrt", [-8.0]),
        ("prod", [[2.0, 3.0]]),
    ],
)
def test_tensor_math(name, args):
    function, expected = getattr(tensor_math, name), getattr(math, name)(*args)
    x = torch.tensor(args[0], dtype=torch.float64)
    assert function(*args) == function(x, *args[1:]) == expected
    assert torch.vmap(lambda x: function(x, *args[1:]))(x[None]).item() == pytest.approx(expected)
    assert torch.autograd.gradcheck(lambda x: function(x, *args[1:]), x.requires_grad_())


def test_tensor_math_on_the_host_and_compiled():
    assert type(tensor_math.trunc(doubles(2.5, requires_grad=True)[0])) is int
    with pytest.raises(ValueError, match="domain|nonnegative"):
        tensor_math.sqrt(torch.tensor(-1.0))
    compiled = torch.compile(
        lambda x: tensor_math.cos(x) * tensor_math.sqrt(4), fullgraph=True, backend="eager"
    )
    assert compiled(torch.tensor(0.0)).item() == 2


@pytest.mark.parametrize("x", [np.ones(2), np.float64(1), np.float32(1), np.int64(1), np.True_])
def test_instance_of(x):
    for classes in (
        float,
        int,
        np.ndarray,
        np.generic,
        np.integer,
        numbers.Real,
        list | float,
        (list, (np.bool,)),
        collections.abc.Iterable,
    ):
        assert instance_of(to_torch(x), classes) == isinstance(x, classes)


@pytest.mark.parametrize("name", ["size", "T", "dtype", "shape", "real", "imag"])
def test_array_attribute(name):
    x = np.arange(6).reshape(1, 2, 3)
    assert repr(shown(array_attribute(to_torch(x), name))) == repr(getattr(x, name))
    assert array_attribute(type("Other", (), {name: "own"}), name) == "own"


def test_a_programs_own_error_keeps_its_class():
    @numpy_compatible
    def check():
        raise RuntimeError("shape mismatch")

    with pytest.raises(RuntimeError) as raised:
        check()
    assert raised.type is RuntimeError


def test_casting_error_under_the_guard():
    @numpy_compatible
    def scale(x):
        try:
            x *= 0.5
        except caught_as(TypeError):
            return "refused"

    assert scale(np.arange(2)) == "refused"
