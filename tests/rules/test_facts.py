"""What conditions can prove of a call, and what `returns` tells inference."""

import pytest

from np2torch.analysis import dtypes as dt
from np2torch.analysis import ranks as rk
from np2torch.analysis import values as vl
from np2torch.ruleset.binding import unbound_result
from tests.rules.tables import bound, rule

SIGNATURE = "(a: array, b: operand = None, *, axis=None, keep=False, dtype: dtype = None)"


@pytest.mark.parametrize(
    "when, holds, fails",
    [
        ("given(axis)", "p, axis=q", "p, axis=None"),
        ("axis in (0, -1)", "p, axis=-1", "p, axis=count"),
        ("axis != None", "p, axis=count", "p, axis=q"),
        ("is_int(axis)", "p, axis=count", "p, axis=(0, 1)"),
        ("positive(axis)", "p, axis=(1, 2)", "p, axis=(1, count)"),
        ("length(axis) == 2", "p, axis=(p, q)", "p, axis=1"),
        ("rank(a) >= 2", "[vector, vector]", "given"),
        ("rank(a) != 1", "single", "given"),
        ("real(a)", "ints", "given"),
        ("usually(real(a))", "given", "p"),
        ("promotes(a, b)", "given, 0.5", "ints, 0.5"),
        ("promotes(a, b)", "0.5, vector", "0.5, given"),
        ("same_dtype(a, b)", "given, vector", "single, vector"),
        ("always_same_dtype(a, b)", "given, given", "given, vector"),
        ("dtype == float32", "p, dtype=float32", "p, dtype=q"),
    ],
)
def test_conditions(when, holds, fails):
    conditional = rule(SIGNATURE, torch=[{"when": when, "use": "a"}])
    assert bound(conditional, holds).applies()
    assert not bound(conditional, fails).applies()


def result(arguments, signature=SIGNATURE, **returns):
    return bound(rule(signature, returns=returns), arguments).result()


@pytest.mark.parametrize(
    "declared, arguments, dtypes",
    [
        ("floating(a)", "ints", dt.FLOAT32),
        ("summed(a)", "ints", dt.INT64),
        ("promote(a, b)", "single, 0.5", dt.FLOAT32),
        ("promote(a, b)", "single, vector", dt.FLOAT64),
        ("promote(a, b)", "ints", dt.INT16),
        ("either(a, bool)", "ints", dt.INT16 | dt.BOOL),
        ("dtype or float64", "p", dt.FLOAT64),
        ("dtype or float64", "p, dtype=q", dt.ANY),
        ("inexact(a)", "ints, dtype=float32", dt.FLOAT32),
    ],
)
def test_dtypes(declared, arguments, dtypes):
    assert result(arguments, dtype=declared).dtypes == dtypes


def test_a_symbol_lasts_while_the_dtype_does():
    assert result("given", dtype="a").symbol == "given"
    widened = result("given", dtype="inexact(a)")
    assert (widened.symbol, widened.dtypes, widened.usual) == (None, dt.INEXACT, dt.FLOAT64)


@pytest.mark.parametrize(
    "declared, arguments, ranks",
    [
        ("reduced(a, axis, keep)", "ints", [0]),
        ("reduced(a, axis, keep)", "ints, axis=count", [2]),
        ("reduced(a, axis, keep)", "ints, axis=(0, 1)", [1]),
        ("reduced(a, axis, keep)", "ints, axis=0, keep=True", [3]),
        ("reduced(a, axis, keep)", "ints, axis=0, keep=q", [2, 3]),
        ("reduced(a, axis, keep)", "single, axis=q", [0, 1, 2]),
        ("broadcast(a, b)", "vector, single", [2]),
        ("a + b - 2", "ints, single", [3]),
        ("at_least(2, item(a))", "[vector, vector]", [2]),
        ("length(axis)", "p, axis=(2, count)", [2]),
    ],
)
def test_ranks(declared, arguments, ranks):
    assert rk.members(result(arguments, rank=declared).ranks) == ranks


def test_memory():
    assert not result("vector").memory
    flipped = bound(rule("(a)", returns={"memory": "stale(a)"}), "vector")
    assert flipped.result().memory == {"vector"}
    assert flipped.view() == ("stale", flipped.get("a"))
    pieces = result("vector", kind="list", item={"dtype": "a"}, memory="a")
    assert pieces.item.memory == {"vector"}


def test_out_is_the_result():
    written = bound(rule("(x: array)", ufunc=True, returns={"dtype": "x"}), "ints, vector")
    assert (written.result().dtypes, written.result().memory) == (dt.FLOAT64, {"vector"})
    assert written.view() == ("view", written.get("out"))


def test_a_shape_has_one_item_per_axis():
    assert len(result("ints", kind="shape", rank="a").items) == 3
    assert result("given", kind="shape", rank="a").items is None


def test_an_unmatched_call_may_give_any_alternative():
    alternatives = [{"when": "not given(a)", "kind": "float"}, {"dtype": "int64"}]
    anything = unbound_result(rule("(a=None)", returns=alternatives))
    assert (anything.kinds, anything.dtypes) == (vl.FLOAT | vl.TENSOR, dt.INT64)
