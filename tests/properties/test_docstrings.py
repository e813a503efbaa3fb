"""The examples in NumPy's own docstrings give the same values after conversion."""

import re

import pytest

from tests.properties.comparing import difference, text_difference
from tests.properties.docstrings import as_module, documented, source_of
from tests.properties.running import convert, run

DOCSTRINGS = documented()
TOLERANCE = 1e-7
ZERO_AXES = "a documented limit: a 0-d ndarray is treated as the scalar that it holds"

# Statements, by name, whose outcome NumPy itself leaves open, or that the promise leaves out.
LEFT_OUT = {
    "numpy.all": (r"id\(", "an address differs between any two runs"),
    "numpy.any": (r"id\(", "an address differs between any two runs"),
    "numpy.empty": (r"^np\.empty\(", "uninitialised memory differs between any two runs"),
    "numpy.empty_like": (r"^np\.empty_like\(", "uninitialised memory differs between any two runs"),
    "numpy.median": (r"^assert not", "NumPy documents an overwritten input as undefined"),
    "numpy.percentile": (r"^assert not", "NumPy documents an overwritten input as undefined"),
    "numpy.quantile": (r"^assert not", "NumPy documents an overwritten input as undefined"),
    "numpy.partition": (r"^p2?(\[|$)", "ties in an unstable sort: each part's order is open"),
    "numpy.unique_values": (r"^np\.unique_values\(", "NumPy documents the order as arbitrary"),
    "numpy.linalg.inv": (
        r"^(a @ )?inv\(a\)",
        "rounding: one of the matrices is singular but for it",
    ),
    # Differences that the promise does not excuse.
    "ndarray.flat": (r"^type\(x\.flat\)", "the iterator's class is a helper's"),
    "numpy.promote_types": (r"^p\(", "a string dtype raises if the function has been aliased"),
    "numpy.isscalar": (r"np\.array\(3\.1\)", ZERO_AXES),
    "numpy.iterable": (r"^isinstance\(a, ", ZERO_AXES),
}


def assert_same(text, converted):
    expected, actual = run(text), run(converted)
    assert expected.error is None
    if actual.error:
        raise actual.error
    for (source, want), (_, got) in zip(expected.result or (), actual.result or (), strict=True):
        assert difference(want, got, TOLERANCE) is None, source
    assert text_difference(expected.printed, actual.printed, TOLERANCE) is None


@pytest.mark.parametrize("name", DOCSTRINGS)
def test_examples(name):
    patterns = [LEFT_OUT[name][0]] if name in LEFT_OUT else []
    while True:
        text = as_module(DOCSTRINGS[name], patterns)
        translation = convert(text, boundary="tensor")
        assert_same(text, translation.text)
        if "@stays_on_numpy\ndef subject" not in translation.text:
            return
        # One statement can keep the whole sequence on NumPy, so try the rest without it.
        lines = [
            text.splitlines()[f.line - 1] for f in translation.findings if f.severity != "note"
        ]
        blockers = [re.escape(source_of(line)) for line in lines]
        if set(blockers) <= set(patterns):
            return
        patterns += blockers


def test_the_examples_are_found_and_converted():
    assert len(DOCSTRINGS) > 350
    assert "torch.mean(" in convert(as_module(DOCSTRINGS["numpy.mean"]), boundary="tensor").text
