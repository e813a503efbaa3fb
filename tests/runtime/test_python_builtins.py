import numpy as np
import pytest
import torch

from np2torch.runtime import python_builtins as builtin


def test_as_float_keeps_only_a_gradient():
    x = torch.tensor([1.5], requires_grad=True)
    assert type(builtin.as_float(x.detach())) is type(builtin.as_float("2")) is float
    kept = builtin.as_float(x)
    assert kept.requires_grad and (kept.dtype, kept.shape) == (torch.float64, ())


@pytest.mark.parametrize("number", [np.float64(2.5), np.float64(-1.256), np.int64(1250)])
@pytest.mark.parametrize("digits", [None, 0, 2, -2])
def test_rounded(number, digits):
    expected, actual = round(number, digits), builtin.rounded(torch.tensor(number), digits)
    assert actual == expected == builtin.rounded(number, digits)
    assert (type(actual) is int) == (type(expected) is int)


def test_quotient_and_remainder():
    x = np.array([7, -7], np.int8)
    for actual, expected in zip(builtin.quotient_and_remainder(torch.tensor(x), 2), divmod(x, 2)):
        np.testing.assert_array_equal(actual.numpy(), expected, strict=True)
    assert builtin.quotient_and_remainder(7, 2) == (3, 1)


def test_shallow_copy():
    x = torch.zeros(1)
    builtin.shallow_copy(x).add_(1)
    assert x.item() == 0 and builtin.shallow_copy([x])[0] is x


def test_is_array():
    values = [torch.ones(1), np.ones(1), torch.tensor(1.0), np.float64(1), [1]]
    assert list(map(builtin.is_array, values)) == [True, True, False, False, False]


def test_elements_are_read_late_and_then_stay():
    x, seen = torch.arange(3), []
    for entry in builtin.elements(x):
        seen.append(entry)
        x += 10
    assert seen == [0, 11, 22] and len(builtin.elements(x)) == 3
    rows = torch.eye(2)
    assert builtin.elements(rows) is rows


def test_members_and_keys_hash_by_value():
    x = torch.tensor([1, 1, 2])
    assert set(builtin.hashables(x)) == {1, 2}
    assert dict(builtin.hashable_keys(zip(x, "abc"))) == {1: "b", 2: "c"}
    assert dict(builtin.hashable_keys({"a": 1})) == {"a": 1}
