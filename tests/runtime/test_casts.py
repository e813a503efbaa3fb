import itertools

import numpy as np
import pytest
import torch

from np2torch.runtime.casts import as_tensor, floating, inexact, promoted, result_type, torch_dtype

ARRAY_LIKES = [
    1,
    0.1,
    True,
    1j,
    [],
    [[]],
    [1, 2.5],
    [1, 2**63],
    [2**63],
    range(3),
    [range(2), (1, 2)],
    [np.float32(1), 1.0],
    [np.ones(2, "u1"), np.ones(2, "i1")],
    np.arange(3)[::-1],
    np.ones(2, ">f4"),
    np.ulonglong(3),
    [[1], [1, 2]],
    [[], [1]],
    [300],
]


@pytest.mark.parametrize("value", ARRAY_LIKES)
@pytest.mark.parametrize("dtype", [None, "uint8", complex])
def test_as_tensor_is_asarray(value, dtype, differs):
    assert not differs(lambda: np.asarray(value, dtype), lambda: as_tensor(value, dtype))


@pytest.mark.parametrize(
    "value", ["a", [None], 10**30, np.ma.array([1]), np.ones(1, np.longdouble)]
)
def test_as_tensor_refuses_what_it_would_misread(value):
    with pytest.raises(TypeError):
        as_tensor(value)


def test_as_tensor_keeps_gradients_and_memory():
    x = torch.tensor(2.0, dtype=torch.float64, requires_grad=True)
    as_tensor([[x, 0], [1, x * x]]).sum().backward()
    array = np.zeros(1)
    as_tensor(array)[0] = 1
    assert (x.grad, array[0]) == (5, 1)


def test_promotion(dtypes):
    arrays = [np.ones(1, dtype) for dtype in [*dtypes, "float16", "int32", "complex64"]]
    for first, *others in itertools.product(arrays, [*arrays, True, 1, 0.5, 1j], arrays):
        expected = torch_dtype(np.result_type(first, *others))
        assert result_type(first, *others) == expected
        assert {x.dtype for x in promoted(first, *others)} == {expected}


def test_float_widths(dtypes):
    for x in [np.ones(1, dtype) for dtype in dtypes]:
        assert floating(x).dtype == torch_dtype(np.sqrt(x).dtype)
        assert inexact(x).dtype == torch_dtype(x.mean().dtype)
