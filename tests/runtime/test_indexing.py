import random

import numpy as np
import pytest
import torch

from np2torch.runtime.guard import NumPyDtypes
from np2torch.runtime.indexing import flat, indexed

SHAPE = (3, 3, 3, 3)


def random_part(rng):
    def bound():
        return rng.choice([None, None, rng.randint(-4, 4)])

    return rng.choice(
        [
            rng.randint(-3, 2),
            np.uint8(rng.randint(0, 2)),
            None,
            Ellipsis,
            slice(None),
            True,
            slice(bound(), bound(), rng.choice([None, 2, -1, -2])),
            slice(bound(), bound(), -1),
            [rng.randint(-3, 2) for _ in range(2)],
            [[0, 1], [2, 0]],
            range(2),
            [],
            np.array([2, 2], rng.choice(["uint8", "int16", "uint64"])),
            np.array([True, False, True]),
            np.array([[True, False, False], [False, False, True], [False, False, False]]),
        ]
    )


def random_keys(count):
    rng = random.Random(0)
    keys = [[random_part(rng) for _ in range(rng.randint(1, 4))] for _ in range(count)]
    return [key for key in keys if sum(part is Ellipsis for part in key) < 2]


def guarded_read(x, *key):
    with NumPyDtypes():
        return x[key]


def guarded_write(x, value, *key):
    with NumPyDtypes():
        x[key] = value
    return x


def write(x, value, *key):
    (indexed(x) if torch.is_tensor(x) else x)[key] = value
    return x


@pytest.mark.parametrize("dtype", ["float64", "uint16"])
def test_random_keys_match_numpy(dtype, differs):
    x = np.arange(81).reshape(SHAPE).astype(dtype)
    faults = []
    for key in random_keys(700):
        for read in (lambda x, *key: indexed(x)[key], guarded_read):
            faults.append(differs(lambda x, *key: x[key], read, x, *key))
        try:
            picked = x[tuple(key)]
        except IndexError:
            continue
        values = np.arange(picked.size).reshape(picked.shape) + 100.5
        for value in (values, values[(0,) * (values.ndim - 1)] if values.size else 1.5, 7):
            faults.append(differs(write, write, x, value, *key))
        faults.append(differs(write, guarded_write, x, values, *key))
    assert not any(faults), "\n".join([fault for fault in faults if fault][:8])


@pytest.mark.parametrize(
    "value", [-1, 300, 2.9, float("nan"), 1e300, 1j, [1, 2], (0.5, 1.5), [1, 2, 3]]
)
def test_stored_values_are_cast_as_in_numpy(value, dtypes, differs):
    for dtype in dtypes:
        assert not differs(write, write, np.zeros((2, 2), dtype), value, 0)


def test_last_write_wins(differs):
    positions = np.random.default_rng(0).integers(0, 50, 100_000)
    assert not differs(write, write, np.zeros(50), np.arange(100_000.0), positions)


def test_store_reads_the_old_values():
    m = torch.arange(8).reshape(2, 4)
    indexed(m)[:, 1:] = m[:, :-1]
    assert m.tolist() == [[0, 0, 1, 2], [4, 4, 5, 6]]


def test_elements_are_copies_and_rows_are_views():
    m = torch.zeros(2, 2)
    entry, row = indexed(m)[0, 0], indexed(m)[torch.tensor(0, dtype=torch.uint8)]
    m += 1
    assert (entry.item(), row.tolist()) == (0, [1, 1])


def test_broadcast_view_is_read_only():
    with pytest.raises(ValueError, match="read-only"):
        indexed(torch.ones(2).expand(2, 2))[0, 0] = 9


def test_other_containers():
    one = torch.tensor(1)
    assert indexed("abc")[::-1] == "cba"
    assert indexed({(1, 2): "found"})[one, 2] == "found"
    items, array = [0, 0], np.zeros(3)
    indexed(items)[one] = one
    indexed(array[::-1])[torch.tensor([0])] = one
    assert items[1] is one and array.tolist() == [0, 0, 1]
    assert indexed(array)[::-1].equal(torch.tensor([1.0, 0, 0], dtype=torch.float64))


@pytest.mark.parametrize(
    "key", [1, -1, 9, slice(None, None, 4), slice(None, None, -2), [[0, 1], [5, 2]]]
)
@pytest.mark.parametrize("view", [lambda m: m, lambda m: m.T])
def test_flat(key, view, differs):
    def store(entries, m):
        entries[key] = 50 if isinstance(key, int) else [50, 60]
        return m

    m = np.arange(6).reshape(2, 3)
    assert not differs(lambda m: view(m).flat[key], lambda m: flat(view(m))[key], m)
    assert not differs(lambda m: store(view(m).flat, m), lambda m: store(flat(view(m)), m), m)
    assert [int(v) for v in flat(view(torch.tensor(m)))] == list(view(m).flat)
