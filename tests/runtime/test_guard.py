import itertools

import numpy as np
import pytest
import torch

from np2torch.runtime.guard import NumPyDtypes

SAME_NAME = "maximum minimum fmax fmin outer dot vdot inner kron isclose allclose hypot arctan2"
PAIRS = {name: (getattr(np, name), getattr(torch, name)) for name in SAME_NAME.split()} | {
    "where": (lambda a, b: np.where(a != 0, a, b), lambda a, b: torch.where(a != 0, a, b)),
    "clamp": (lambda a, b: np.clip(a, None, b), lambda a, b: a.clamp(max=b)),
    "cat": (lambda a, b: np.concatenate([a, b]), lambda a, b: torch.cat([a, b])),
    "stack": (lambda a, b: np.stack([a, b], 1), lambda a, b: torch.stack([a, b], dim=1)),
    "einsum": (lambda a, b: np.einsum("i,j->i", a, b), lambda a, b: torch.einsum("i,j->i", a, b)),
    "tensordot": (lambda a, b: np.tensordot(a, b, 1), lambda a, b: torch.tensordot(a, b, 1)),
    "equal": (np.array_equal, torch.equal),
}
SINGLES = {
    name: (getattr(np, name), getattr(torch, name))
    for name in [
        "sum",
        "prod",
        "any",
        "all",
        "abs",
        "argmax",
        "argmin",
        "max",
        "min",
        "amax",
        "count_nonzero",
        "diff",
    ]
} | {
    "cumsum": (np.cumsum, lambda x: x.cumsum(0)),
    "max_along": (lambda x: x.max(0), lambda x: x.max(0).values),
    "sort": (np.sort, lambda x: x.sort().values),
    "cummax": (np.maximum.accumulate, lambda x: x.cummax(0).values),
    "flip": (np.flip, lambda x: x.flip(0)),
    "nonzero": (np.flatnonzero, lambda x: x.nonzero()[:, 0]),
    "where": (np.flatnonzero, lambda x: torch.where(x)[0]),
    "negative": (lambda x: -x, lambda x: -x),
    "invert": (lambda x: ~x, lambda x: ~x),
    "levels": (lambda x: np.where(x > 0, 0.1, -0.1), lambda x: torch.where(x > 0, 0.1, -0.1)),
    "marked": (lambda x: np.where(x > 0, x, -1), lambda x: torch.where(x > 0, x, -1)),
    "clip": (lambda x: x.clip(-1, 300), lambda x: x.clamp(-1, 300)),
    "clip_floats": (lambda x: x.clip(1.1, 7.3), lambda x: torch.clamp(x, 1.1, 7.3)),
    "tril": (lambda x: np.tril(x.reshape(2, 3)), lambda x: x.reshape(2, 3).tril()),
}


def guarded(function):
    def run(*args):
        with NumPyDtypes():
            return function(*args)

    return run


@pytest.mark.parametrize("name", PAIRS)
def test_operands_are_promoted(name, dtypes, sample, differs):
    on_numpy, on_torch = PAIRS[name]
    real = [dtype for dtype in dtypes if "complex" not in dtype]
    faults = [
        differs(on_numpy, guarded(on_torch), sample(first, (3,)), sample(second, (3,), seed=3))
        for first, second in itertools.product(real, repeat=2)
    ]
    assert not any(faults), "\n".join([fault for fault in faults if fault][:8])


@pytest.mark.parametrize("name", SINGLES)
def test_functions_take_every_dtype(name, dtypes, sample, differs):
    on_numpy, on_torch = SINGLES[name]
    real = [dtype for dtype in dtypes if "complex" not in dtype]
    faults = [differs(on_numpy, guarded(on_torch), sample(dtype)) for dtype in real]
    assert not any(faults), "\n".join([fault for fault in faults if fault][:8])


def test_element_update_widens_before_it_is_stored():
    counts = torch.tensor([1, 2])
    with NumPyDtypes():
        counts[0] += 1.5
    assert counts.tolist() == [2, 2]


def test_guard_ends_with_its_scope():
    with NumPyDtypes():
        assert (torch.arange(2) * 0.5).dtype == torch.float64
    assert (torch.arange(2) * 0.5).dtype == torch.float32


def mixed_arithmetic(x, y):
    out = x / 3 + 2 / (y + 1) + x // y + (x == 300) + x**2 + 2**y + abs(x) @ y
    out[1:] += out[:-1]
    out[::-2] = y[:2]
    out[y] = out[y] * 2
    joined = torch.cat([torch.where(x > 1, x, 0.5), y.clamp(0.5, 2), torch.maximum(x, y)])
    return out + joined[::-3] + x.sum() + x.any() + torch.einsum("i,i", x, y) + x[None][0, y]


ARGUMENTS = torch.tensor([1, 2, 200, 4], dtype=torch.uint8), torch.tensor(
    [0, 1, 3, 2], dtype=torch.int16
)


def test_compiles_to_one_graph_inside_and_outside_the_guard():
    expected = guarded(mixed_arithmetic)(*ARGUMENTS)
    options = {"fullgraph": True, "backend": "aot_eager"}
    inside = guarded(torch.compile(mixed_arithmetic, **options))
    outside = torch.compile(guarded(mixed_arithmetic), **options)
    torch.testing.assert_close(inside(*ARGUMENTS), expected)
    torch.testing.assert_close(outside(*ARGUMENTS), expected)


def test_vmap_and_meta_tensors():
    function = guarded(mixed_arithmetic)
    batched = torch.vmap(function)(*[torch.stack([x, x]) for x in ARGUMENTS])
    torch.testing.assert_close(batched[1], function(*ARGUMENTS))
    assert function(*[x.to("meta") for x in ARGUMENTS]).dtype == torch.float64


def test_gradients():
    def loss(x):
        y = x * torch.arange(3)
        y *= x
        y[[0, 0]] = x[1:]
        return y[::-1].sum()

    x = torch.tensor([1.0, 2.0, 3.0])
    assert torch.func.grad(guarded(loss))(x).tolist() == [0, 4, 13]


@pytest.mark.parametrize("transform", [torch.vmap, lambda f: torch.compile(f, backend="aot_eager")])
def test_a_negative_integer_power_raises_under_transforms(transform):
    def raised(base, exponent):
        with NumPyDtypes():
            return base**exponent

    bases, function = torch.tensor([[2, 3]]), transform(raised)
    assert function(bases, bases).tolist() == [[4, 27]]
    with pytest.raises((ValueError, RuntimeError), match="negative"):
        function(bases, -bases)
