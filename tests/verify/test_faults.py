"""Planted faults are caught, and laid at the right function's door."""

import sys

import pytest

STATISTICS = """
    import numpy as np


    def ramp(n):
        return np.linspace(0.0, 1.0, n)


    def spread(x):
        return np.std(x)


    def clear_ends(x):
        x[0] = 5.0
        x[-1] = np.sum(x)


    def summary(n):
        x = np.sqrt(np.arange(1.0, n))
        clear_ends(x)
        return spread(x) + np.sum(x)


    def unused(x):
        return np.abs(x)
"""
SCRIPT = "from stats import *\nprint(summary(300), ramp(5))\n"


def test_real_conversion_agrees_and_then_its_planted_faults_are_found(workload):
    workload.write({"stats/__init__.py": STATISTICS, "run.py": SCRIPT})
    before = workload.snapshot()
    report = workload.verify(path="stats")
    assert workload.snapshot() == before
    same = dict.fromkeys(["ramp", "spread", "clear_ends", "summary"], "same")
    assert report["statuses"] == same | {"unused": "unchecked"}
    assert report["summary"]["runs"] == 2

    workload.run("convert", "stats")
    planted = (workload.root / "stats/__init__.py").read_text()
    line = planted[: planted.index("def spread")].count("\n") + 1
    workload.edit("stats/__init__.py", "correction=0", "correction=1")
    workload.edit(
        "stats/__init__.py", "def ramp(n):", "def ramp(n):\n    return torch.linspace(0, 1, n)"
    )
    workload.edit(
        "stats/__init__.py", "def clear_ends(x):", "def clear_ends(x):\n    x = x.clone()"
    )
    report = workload.verify(path="stats", status=1)
    assert report["culprits"] == ["clear_ends", "ramp"]
    assert report["statuses"]["summary"] == "different"
    assert report["differences"][1]["values"][0]["problem"] == "dtype float64 became float32"

    workload.edit("stats/__init__.py", "\n    x = x.clone()", "")
    [difference, _] = workload.verify(path="stats", status=1)["differences"]
    assert (difference["function"], difference["line"]) == ("spread", line + 1)
    assert difference["inputs"]["x"].startswith("float64 (299,) [5, 1.41421")
    assert [caller["function"] for caller in difference["callers"]] == ["summary"]


MANY = """
    TOTAL = np.zeros(2)

    class Filter:
        __slots__ = ("state",)

        def __init__(self):
            self.state = np.ones(3)

        def update(self, x):
            self.state = self.state * 0.5 + x

        @property
        def level(self):
            return np.mean(self.state)

    def tally(x):
        TOTAL[0] += x

    def shape(x):
        return x.sum(axis=0)

    def holes(x):
        return np.where(x > 0.5, np.nan, x)

    def checked(x):
        return np.sqrt(x)

    def halves(x):
        for part in np.split(x, 2):
            yield part * 2

    def noise(n):
        return np.random.rand(n)

    def corner(x):
        x[313, 77] += 0.001

    def order(x):
        return np.argsort(x)

    def pair(x):
        return {"big": x * 1e12, "small": (x * 1e-12, "label")}
"""
MANY_SCRIPT = """
    x = np.linspace(0.0, 1.0, 1000)
    f = Filter(); f.update(0.3); f.state = np.arange(3.0); f.level
    tally(0.7), shape(x), holes(x), list(halves(x)), noise(3), order(np.sin(50 * x)), pair(x)
    corner(np.ones((500, 500)).T)
    try:
        checked(x)
    except ValueError:
        pass
"""
FAULTS = {
    "Filter.update": ("* 0.5 + x", "* 0.5 - x"),
    "Filter.level": ("np.mean(", "np.max("),
    "tally": ("TOTAL[0] += x", "pass"),
    "shape": ("axis=0", "axis=0, keepdims=True"),
    "holes": ("x > 0.5", "x > 0.499"),
    "halves": ("part * 2", "part * 3"),
    "noise": ("rand(n)", "rand(n + 1)[:n]"),
    "order": ("np.argsort(x)", "np.argsort(-x)"),
    "pair": ("x * 1e-12", "x * 2e-12"),
    "corner": ("x[313, 77]", "x[77, 313]"),
    "checked": ("np.sqrt(x)", "x.reshape(7)"),
}


def test_each_kind_of_output_is_compared(workload):
    workload.port(MANY, dict(FAULTS.values()), MANY_SCRIPT)
    assert workload.verify(status=1)["culprits"] == list(FAULTS)


def test_fault_in_a_call_that_was_not_sampled_is_traced_to_it(workload):
    source = """
        def step(x, n):
            return x + 1.0

        def run():
            x = np.zeros(2)
            for n in range(3000):
                x = step(x, n)
            return x
    """
    edits = {"x + 1.0": "x + 1.0 + (n == 2718)", "zeros(2)": "zeros((2,))"}
    workload.port(source, edits, "run()")
    [difference] = workload.verify(status=1)["differences"]
    assert (difference["function"], difference["call"]) == ("step", 2719)


def test_drift_that_nothing_explains_is_a_difference(workload):
    script = "x = np.zeros(2)\nfor n in range(20000):\n    x = step(x, n)\n"
    edits = {"x + 1.0": "x + 1.0 + (n == 7001)"}
    workload.port("def step(x, n):\n    return x + 1.0\n", edits, script)
    [difference] = workload.verify(status=1)["differences"]
    assert (difference["function"], difference["same_inputs"]) == ("step", False)


def test_top_level_code_is_compared(workload):
    source = "import sys, time\nstart = time.time()\nx = np.arange(4.0) / 3\nsys.exit(0)\n"
    workload.port(source, {"/ 3": "/ 4"})
    [difference] = workload.verify(command=[sys.executable, "lib.py"], status=1)["differences"]
    assert [value["name"] for value in difference["values"]] == ["global x"]


@pytest.mark.parametrize(
    "dtype, error, options, status",
    [
        ("float32", 1e-6, [], 0),
        ("float64", 1e-6, [], 1),
        ("float64", 1e-6, ["--rtol=1e-5"], 0),
        ("float64", 1e-6, ["--atol=1e-5"], 0),
        ("float64", 1e-13, ["--rtol=0"], 1),
    ],
)
def test_tolerances(workload, dtype, error, options, status):
    script = f"f(np.array([0.1, 0.7], '{dtype}'))"
    workload.port("def f(x):\n    return x * 3\n", {"* 3": f"* 3 * (1 + {error})"}, script)
    row = workload.verify(*options, status=status)["rows"]["f"]
    assert row["max_error"] == pytest.approx(error, rel=0.2)
