"""Snapshots are the same for NumPy and torch, and recording is bounded."""

import json
import tracemalloc

import numpy as np
import pytest
import torch

from np2torch.verify.recorder import journal
from np2torch.verify.recorder.probing import Jitter
from np2torch.verify.recorder.snapshots import Walker


def snapshot(value):
    return Walker(__file__).snapshot([("x", value)])


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float32", "float64", "complex128"])
@pytest.mark.parametrize("shape", [(), (0, 2), (3, 4), (300, 301)])
def test_tensor_and_ndarray_look_alike(dtype, shape):
    array = np.asarray(np.random.default_rng(0).uniform(0, 9, shape)).astype(dtype).T
    assert "values" in snapshot(array)["x"]
    assert snapshot(array) == snapshot(torch.from_numpy(array)) == snapshot(array.copy(order="C"))


def test_tensors_without_a_numpy_view():
    array = np.arange(500) * (1 + 2j)
    assert snapshot(torch.tensor(array, requires_grad=True).conj()) == snapshot(array.conj())
    assert snapshot(torch.ones(500, dtype=torch.bfloat16))["x"]["scale"] == 1
    assert snapshot(torch.ones(3, device="meta")) == {"x": {"text": "an object"}}


def test_huge_values_cost_a_fixed_amount():
    cycle = [0]
    cycle.append(cycle)
    value = [np.broadcast_to(np.arange(1e4), (10**6, 10**4)), range(10**9), cycle, "x" * 10**6]
    tracemalloc.start()
    size = len(json.dumps(snapshot(value)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert size < 5000 and peak < 10_000_000


def test_reading_runs_no_code_of_the_user():
    class Touchy:
        def __getattribute__(self, name):
            pytest.fail(name)

    value = Touchy()
    value.held = 1.5
    assert snapshot(value)["x.held"]["scale"] == 1.5


def test_disk_budget(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "MAX_BYTES", 1000)
    for _ in range(100):
        journal.Journal(str(tmp_path), leads=True).add({"text": "x" * 100})
    assert 1000 <= (tmp_path / journal.SAMPLES_FILE).stat().st_size < 1200


def test_a_million_calls_are_counted_and_few_are_kept(workload):
    script = "for n in range(1_000_000):\n    double(n)"
    workload.port("def double(x):\n    return x * 2\n", {"x * 2": "x + x"}, script)
    row = workload.verify()["rows"]["double"]
    assert row["calls"] == 1_000_000 and 0 < row["compared"] < 1000


def test_jitter_leaves_exact_numbers_and_mirrors_itself():
    values = np.array([0.0, 3.0, 0.25, np.inf, 0.1, -1 / 3])
    moved = []
    for sign in (1, -1):
        jitter = Jitter(sign, exact_too=False)
        jitter.reseed(0)
        moved.append(jitter.rounded(values.copy()))
    assert (moved[0] != values).tolist() == [False] * 4 + [True] * 2
    assert np.array_equal(moved[0][4:] - values[4:], values[4:] - moved[1][4:])
    np.testing.assert_allclose(moved[0], values, rtol=1e-15)


def test_other_eigenvectors_are_still_eigenvectors():
    jitter, matrix = Jitter(1, exact_too=False), np.diag([2.0, 2.0, 5.0])
    jitter.reseed(0)
    values, vectors = jitter.returned(np.linalg.eigh(matrix))
    np.testing.assert_allclose(matrix @ vectors, vectors * values)
    assert np.count_nonzero(vectors) == 5
