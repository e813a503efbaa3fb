"""Generated NumPy programs behave the same after conversion.

For a long run: NP2TORCH_PROGRAMS=20000 NP2TORCH_FIRST_SEED=1000 pytest tests/properties -k program
"""

import os

import pytest

from tests.properties import checking
from tests.properties.checking import describe, find_fault, shrink
from tests.properties.generator import HEADER, Program, generate
from tests.properties.running import convert, run

COUNT = int(os.environ.get("NP2TORCH_PROGRAMS", 500))
FIRST = int(os.environ.get("NP2TORCH_FIRST_SEED", 0))
BATCH = 50


@pytest.mark.parametrize("start", range(FIRST, FIRST + COUNT, BATCH))
def test_same_behaviour(start):
    reports = {}
    for seed in range(start, min(start + BATCH, FIRST + COUNT)):
        program = generate(seed)
        if (fault := find_fault(program)) and fault.kind not in reports:
            reports[fault.kind] = describe(*shrink(program, fault))
    if reports:
        pytest.fail("\n\n".join(reports.values()), pytrace=False)


def test_most_run_and_are_converted():
    programs = [generate(seed) for seed in range(40)]
    assert sum(run(p.text, p.calls[0]).error is None for p in programs) >= 32
    outcomes = [function.status for p in programs for function in convert(p.text).functions]
    assert outcomes.count("converted") >= 28


@pytest.mark.parametrize(
    "right, wrong, kind",
    [
        ("v * 2", "v * 3", "value"),
        ("v * 2", "(v * 2).float()", "dtype"),
        ("v * 2", "(v * 2)[None]", "shape"),
        ("v * 2", "v.mul_(2)", "argument value"),
        ("v * 2", "print(1) or v * 2", "text"),
    ],
)
def test_a_wrong_conversion_is_found_and_shrunk(monkeypatch, right, wrong, kind):
    def spoilt(text, **options):
        translation = convert(text, **options)
        translation.text = translation.text.replace(right, wrong) if text.count("np.") else text
        return translation

    monkeypatch.setattr(checking, "convert", spoilt)
    body = "def subject(v: np.ndarray):\n    n = np.cumsum(v)\n    p = v * 2\n    return [n, p]\n"
    program = Program(0, f"{HEADER}\n{body}", ["(np.arange(4.0),)"], "tensor", False)
    fault = find_fault(program)
    assert fault.kind == kind
    assert "cumsum" not in shrink(program, fault)[0].text
