import itertools
import operator

import numpy as np
import pytest
import scipy.sparse
import torch

from np2torch.runtime import operators
from np2torch.runtime.guard import NumPyDtypes

BINARY = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
    "power": operator.pow,
    "matmul": operator.matmul,
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
    "bitwise_xor": operator.xor,
    "left_shift": operator.lshift,
    "right_shift": operator.rshift,
    "equal": operator.eq,
    "not_equal": operator.ne,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
}
UPDATES = [
    "iadd",
    "isub",
    "imul",
    "idiv",
    "ifloordiv",
    "imod",
    "ipow",
    "iand",
    "ior",
    "ixor",
    "ilshift",
    "irshift",
]
NUMBERS = [True, 0, 3, -1, 300, 2**63 + 5, 0.1, 1j]


def guarded(function):
    def run(*args):
        with NumPyDtypes():
            return function(*args)

    return run


def operand_pairs(dtypes, sample):
    for first, second in itertools.product(dtypes, repeat=2):
        yield sample(first), sample(second, seed=1)
        yield sample(first), sample(second, seed=2)[0]
    for dtype, number in itertools.product(dtypes, NUMBERS):
        yield sample(dtype), number
        yield number, sample(dtype)


def is_comparable(name, a, b):
    """Huge powers and sums depend on the C library, and NumPy cannot compare bools with 2**63."""
    left, right = (np.abs(np.asarray(x, complex)).max() for x in (a, b))
    if name == "ipow" and np.ndim(b) and np.result_type(b).kind == "i":
        return right <= 300 and b.min() >= 0  # NumPy stops halfway through
    if name in ("power", "ipow"):
        return right <= 300
    if name == "matmul" and np.result_type(a, b).kind in "fc":
        return max(left, right) < 2**32
    return not (
        np.result_type(a, b) == np.int64 and max(left, right) > 2**62 and int in (type(a), type(b))
    )


@pytest.mark.parametrize("name", BINARY)
def test_operators_match_numpy(name, dtypes, sample, differs):
    plain = BINARY[name]
    faults = [
        differs(plain, converted, a, b)
        for a, b in operand_pairs(dtypes, sample)
        if is_comparable(name, a, b)
        for converted in (getattr(operators, name), guarded(plain))
    ]
    assert not any(faults), "\n".join([fault for fault in faults if fault][:8])


@pytest.mark.parametrize("name", UPDATES)
def test_updates_match_numpy(name, dtypes, sample, differs):
    plain = getattr(operator, name.replace("idiv", "itruediv"))
    faults = [
        differs(plain, converted, a, b)
        for a, b in operand_pairs(dtypes, sample)
        if is_comparable(name, a, b)
        for converted in (getattr(operators, name), guarded(plain))
    ]
    assert not any(faults), "\n".join([fault for fault in faults if fault][:8])


@pytest.mark.parametrize("dtype", ["int64", "float64"])
@pytest.mark.parametrize(
    "update",
    [
        lambda m, iadd: iadd(m, m.T),
        lambda m, iadd: iadd(m[:, 1:], m[:, :-1]),
        lambda m, iadd: iadd(m, m[:, :1]),
        lambda m, iadd: iadd(m[1], m[1, 0]),
    ],
)
def test_updates_read_the_old_values(update, dtype, differs):
    m = np.arange(1, 10, dtype=dtype).reshape(3, 3)
    for iadd in (operators.iadd, guarded(operator.iadd)):
        assert not differs(lambda m: update(m, operator.iadd), lambda m, f=iadd: update(m, f), m)


def test_an_element_is_rebound():
    x = torch.arange(3)
    assert operators.iadd(x[1], 0.5).item() == 1.5
    assert operators.iadd(x[1], 5).item() == 6
    assert x.tolist() == [0, 1, 2]


def test_python_values_keep_their_own_operators():
    assert operators.add([1], [2]) == [1, 2]
    assert operators.multiply(torch.tensor(2), [9]) == [9, 9]
    assert operators.remainder("%s", torch.tensor([1.5, 2.0])) == "[1.5 2. ]"
    assert operators.power(7, 30) == 7**30
    items = [1]
    assert operators.imul(items, torch.tensor(2)) is items and items == [1, 1]


@pytest.mark.parametrize("other", [[1, 2], (0.5, 1), range(2), None])
def test_sequences_and_none_as_operands(other, differs):
    x = np.array([1, 5], np.uint8)
    assert not differs(operator.add, operators.add, x, other)
    assert not differs(operator.eq, operators.equal, other, x)
    copied = list(other or ())
    assert not differs(
        lambda x: operator.iadd(copied[:], x), lambda x: operators.iadd(copied[:], x), x
    )


def test_number_divided_by_tensor_is_exact():
    assert operators.divide(49, torch.tensor([49.0], dtype=torch.float64)).item() == 1


@pytest.mark.parametrize("step", [1, -1])
def test_update_reaches_an_ndarray(step):
    array = np.arange(3.0)
    operators.iadd(array[::step], torch.ones(3))
    assert array.tolist() == [1, 2, 3]


def test_exotic_operands_get_ndarrays():
    x = torch.tensor([1.0, 2.0], dtype=torch.float64)
    assert operators.matmul(scipy.sparse.eye(2).tocsr() * 2, x).equal(x * 2)
    masked = operators.add(x, np.ma.masked_less([1.0, -1.0], 0))
    assert masked.tolist() == [2.0, None]
    with pytest.raises(RuntimeError, match="gradient"):
        operators.matmul(scipy.sparse.eye(2), x.requires_grad_())


def test_write_into_broadcasts_masks_and_refuses_unsafe_casts():
    out = torch.zeros(2, 2)
    assert operators.write_into(out, torch.tensor([1, 2]), where=[True, False]) is out
    assert out.tolist() == [[1, 0], [1, 0]]
    with pytest.raises(TypeError, match="same_kind"):
        operators.write_into(torch.arange(2), torch.ones(2))
    with pytest.raises(ValueError, match="read-only"):
        operators.write_into(torch.ones(2).expand(2, 2), 1.0)


@pytest.mark.parametrize(
    "shapes", [((3,), (3,)), ((2, 3), (3,)), ((3,), (4, 3, 2)), ((4, 2, 3), (3, 5))]
)
def test_integer_product_off_the_cpu(shapes):
    a, b = (torch.ones(shape, dtype=torch.int16, device="meta") for shape in shapes)
    result = operators.matmul(a, b)
    assert (result.shape, result.dtype) == (
        (np.ones(shapes[0]) @ np.ones(shapes[1])).shape,
        a.dtype,
    )


def test_the_square_of_booleans_is_int8(differs):
    for x in (np.array([True, False]), np.True_):
        assert not differs(operator.pow, operators.power, x, 2)


def test_write_into_nothing_gives_the_value():
    value = torch.ones(1)
    assert operators.write_into(None, value) is operators.write_into((None,), value) is value


@pytest.mark.parametrize("function", [torch.sin, torch.exp, lambda v: (v * v).log() + v.cos()])
def test_write_into_its_own_operand_keeps_gradients(function):
    def in_place(x):
        v = x.exp()
        return operators.write_into(v, function(v))

    x = torch.tensor([0.1, 0.2], dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(in_place, x) and torch.autograd.gradgradcheck(in_place, x)
