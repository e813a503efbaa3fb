"""What the entry decorators do with containers, foreign arrays and coroutines."""

import asyncio
import collections
import functools
import inspect

import numpy as np
import pytest
import scipy.sparse
import torch

from np2torch.runtime.entry import accepts_arrays, numpy_compatible, numpy_promotion


def third():
    return torch.arange(2) / 3


def test_keep_true_keeps_every_list():
    @accepts_arrays(keep=True)
    @functools.cache
    def kinds(a, *rest, b=(1, 2)):
        return {type(value) for value in (a, *rest, b)}

    assert kinds((1,), (2,)) == kinds((1,), (2,)) == {tuple}
    assert kinds.cache_info().hits == 1


def test_promote_guards_a_call_without_unusual_arguments():
    assert accepts_arrays(third)().dtype == torch.float32
    assert accepts_arrays(promote=True)(third)().dtype == torch.float64
    assert numpy_compatible(promote=True)(third)().dtype == np.float64


def test_numpy_promotion_converts_nothing_and_ends_with_the_call():
    x = np.ones(1)
    same, result = numpy_promotion(lambda x: (x, numpy_promotion(third)()))(x)
    assert same is x and result.dtype == torch.float64
    with pytest.raises(ZeroDivisionError):
        numpy_promotion(lambda: 1 / 0)()
    assert third().dtype == torch.float32 and numpy_promotion(third)().dtype == torch.float64
    compiled = torch.compile(numpy_promotion(third), fullgraph=True, backend="eager")
    assert compiled().dtype == torch.float64


def test_containers_are_lent_with_tensors_inside():
    Layer = collections.namedtuple("Layer", "weight")

    @accepts_arrays(keep=["layers"])
    def update(settings, layers):
        settings["bias"][0].add_(1)
        layers[0].weight.add_(2)
        layers.reverse()
        raise KeyError(settings["rate"].item())

    bias, weight = np.zeros(2)[::-1], np.zeros(1)
    settings, layers = {"bias": [bias], "rate": np.float32(0.5)}, [Layer(weight), "last"]
    with pytest.raises(KeyError, match="0.5"):
        update(settings, layers)
    assert settings["bias"][0] is bias and type(settings["rate"]) is np.float32
    assert layers[1].weight is weight and (bias.tolist(), weight.tolist()) == ([1, 1], [2])


def test_a_generator_borrows_containers_at_each_step():
    @accepts_arrays
    def sizes(parts):
        while True:
            yield parts["x"].numel()

    parts = {"x": np.ones(2)}
    steps = sizes(parts)
    assert next(steps) == next(steps) == 2 and type(parts["x"]) is np.ndarray


class Labelled:
    index = ("a",)

    def __array__(self, dtype=None, copy=None):
        return np.ones(1)

    @accepts_arrays
    def itself(self):
        return self


@pytest.mark.parametrize(
    "value", [Labelled(), scipy.sparse.eye_array(2), scipy.sparse.eye(2).todok()]
)
def test_labelled_and_sparse_arrays_are_refused_unless_kept(value):
    for decorator in (accepts_arrays, numpy_compatible("x")):
        with pytest.raises(TypeError, match=f"'x'.*{type(value).__name__}"):
            decorator(lambda x: x)(value)
    assert accepts_arrays(keep=["x"])(lambda x: x)(value) is value


def test_a_labelled_class_may_have_converted_methods():
    assert type(Labelled().itself()) is Labelled


@pytest.mark.parametrize("length", [2, 40])
def test_returned_lists_hold_copies_of_elements(length):
    x, log = torch.zeros(length, dtype=torch.float64), []

    @accepts_arrays(keep=["log"])
    def entries(x, log):
        log.extend(x)
        return log, [[x[0]], (x[1],)]

    same, nested = entries(x, log)
    x += 1
    assert same is log and not any(log) and nested == [[0], (0,)]


def test_coroutines():
    @numpy_compatible
    async def thirds(x):
        await asyncio.sleep(0)
        x.add_(1)
        return x / 3

    async def bystander():
        return third().dtype

    async def main(x):
        return await asyncio.gather(
            thirds(x), bystander(), thirds(torch.zeros(1, dtype=torch.int64))
        )

    x = np.arange(2)[::-1]
    array, dtype, tensor = asyncio.run(main(x))
    np.testing.assert_array_equal(array, [2 / 3, 1 / 3], strict=True)
    assert x.tolist() == [2, 1] and dtype == torch.float32 and tensor.item() == 1 / 3
    assert inspect.iscoroutinefunction(thirds)


def test_a_cancelled_coroutine_cleans_up():
    @numpy_compatible
    async def wait(x):
        try:
            await asyncio.Event().wait()
        finally:
            x.fill_(1)

    x = np.zeros(2)[::-1]
    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(wait(x), 0.01))
    assert x.tolist() == [1, 1]


def test_asynchronous_generators():
    @numpy_compatible
    async def thirds(x):
        try:
            for entry in x:
                await asyncio.sleep(0)
                yield entry / 3
        finally:
            x.zero_()

    async def main(x):
        every = [entry async for entry in thirds(x.copy())]
        steps = thirds(x)
        await anext(steps)
        await steps.aclose()
        return every

    x = np.arange(2)
    assert repr(asyncio.run(main(x))) == repr(list(np.arange(2) / 3)) and not x.any()


def test_a_nested_method_sees_attributes_that_have_just_changed():
    class Counter:
        @numpy_compatible
        def thirds(self):
            return self.counts / 3

        @numpy_compatible
        def refill(self, dtype):
            self.counts = torch.ones(1, dtype=getattr(torch, dtype))
            return self.thirds()

    for dtype in ("float64", "int64"):
        counter = Counter()
        assert counter.refill(dtype).tolist() == [1 / 3] and type(counter.counts) is np.ndarray
