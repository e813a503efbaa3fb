"""`convert --profile` and `--only-faster`. Times are written into the profiles, never measured."""

import json
import marshal
import subprocess
import sys

import pytest

from np2torch import api
from np2torch.verify.speed import is_hot, is_slower

SOURCE = """\
import numpy as np


def heavy(x):
    return np.sum(np.exp(-x * x) * np.sin(x) + 1.0)


def light(x):
    return np.sum(np.exp(-x * x) * np.cos(x) + 2.0)
"""
FILES = {
    "lib/__init__.py": SOURCE,
    "run.py": "from lib import *\nheavy(np.ones(3)), light(np.ones(3))",
}
PROFILE = ".np2torch/profile.json"


def totals(seconds, calls=10, compile_seconds=0.0):
    times = {"seconds": seconds, "own_seconds": seconds, "compile_seconds": compile_seconds}
    return {"calls": calls, **times}


@pytest.fixture
def profiled(workload):
    """With a profile in which `heavy` gains and `light` loses."""
    workload.write({"run.py": FILES["run.py"]})
    workload.write({"lib/__init__.py": ""})
    workload.replace(
        "lib/__init__.py", SOURCE.encode(), SOURCE.replace("x * x", "x**2").encode() + b"# torch"
    )
    assert workload.verify()["summary"]["profile"] == PROFILE
    workload.run("undo")
    profile = json.loads((workload.root / PROFILE).read_text())
    heavy, light = profile["modules"]["lib/__init__.py"]["functions"]
    assert (heavy["name"], heavy["after"]["calls"], heavy["array_parameters"]) == (
        "heavy",
        1,
        ["x"],
    )
    heavy |= {"before": totals(9.0), "after": totals(2.0, compile_seconds=4.0)}
    light |= {"before": totals(0.01), "after": totals(0.05)}
    (workload.root / PROFILE).write_text(json.dumps(profile))
    return workload


@pytest.fixture
def cprofiled(workload):
    workload.write(FILES)
    subprocess.run([sys.executable, "-m", "cProfile", "-o", "run.prof", "run.py"], check=True)
    stats = marshal.loads((workload.root / "run.prof").read_bytes())
    [heavy] = [place for place in stats if place[2] == "heavy"]
    [callee] = [
        entry[4] for place, entry in stats.items() if place[2] == "sum" and heavy in entry[4]
    ]
    callee[heavy] = (1, 1, 0.0, 30.0)  # its time is spent inside NumPy
    (workload.root / "run.prof").write_bytes(marshal.dumps(stats))
    return workload


def converted(**settings):
    plan = api.plan("lib", **settings)
    functions = {function.name: function for function in plan.functions["lib/__init__.py"]}
    compiled = [name for name, function in functions.items() if function.compiled]
    return compiled, functions, {finding.code: finding for finding in plan.findings}


def test_only_what_pays_is_compiled_and_the_slower_is_named(profiled):
    assert converted()[0] == ["heavy", "light"]
    compiled, functions, findings = converted(profile=PROFILE)
    assert (compiled, functions["light"].status) == (["heavy"], "converted")
    assert findings["slower-in-torch"].message.startswith("`light`")


def test_only_faster(profiled):
    profiled.run("convert", "lib", "--only-faster")
    text = (profiled.root / "lib/__init__.py").read_text()
    assert "np.cos(x)" in text and "np.sin(x)" not in text
    assert "stale-profile" not in converted(only_faster=True)[2]


def test_profile_removes_no_cast(profiled):
    def text(**settings):
        return api.plan("lib", compile="never", **settings).changes[0].after

    assert text(profile=PROFILE) == text()


def test_changed_code_is_noticed_but_not_a_comment(profiled):
    profiled.edit("lib/__init__.py", "def light", "# cheap\ndef light")
    assert "stale-profile" not in converted(profile=PROFILE)[2]
    profiled.edit("lib/__init__.py", "2.0", "3.0")
    _, functions, findings = converted(only_faster=True)
    assert findings["stale-profile"].severity == "warning"
    assert functions["light"].status == "converted"


def test_cprofile(cprofiled, monkeypatch):
    compiled, _, findings = converted(profile="run.prof")
    assert compiled == ["heavy"] and "stale-profile" not in findings
    monkeypatch.chdir(cprofiled.root.rename(cprofiled.root.with_name("another checkout")))
    assert converted(profile="run.prof")[0] == ["heavy"]


def test_cprofile_of_other_code(cprofiled):
    cprofiled.edit("lib/__init__.py", "def heavy", "\ndef heavy")
    assert "stale-profile" in converted(profile="run.prof")[2]
    error = cprofiled.run("convert", "lib", "--profile=run.prof", "--only-faster", status=2).stderr
    assert "cProfile has not timed torch" in error


@pytest.mark.parametrize(
    "content, message",
    [
        (None, "There is no profile"),
        ("", "is neither"),
        ("some text", "is neither"),
        ('{"format": "np2torch-profile", "version": 1, "modules": {"a.py": 3}}', "is neither"),
        ('{"format": "np2torch-profile", "version": 99}', "format 99"),
    ],
)
def test_bad_profile_changes_nothing(workload, content, message):
    workload.write(FILES if content is None else FILES | {"p": content})
    before = workload.snapshot()
    assert message in workload.run("convert", "lib", "--profile=p", status=2).stderr
    assert workload.snapshot() == before


@pytest.mark.parametrize(
    "before, after, hot, slower",
    [
        (totals(9), totals(2, compile_seconds=4), True, False),
        (totals(0.3), totals(0.1, compile_seconds=4), False, False),
        (totals(5), totals(7, compile_seconds=4), False, True),
        (totals(5), totals(5), True, False),
        (totals(2, calls=10**6), totals(9, calls=10**6), False, True),
        (totals(1e-5), totals(1e-4), False, False),
        (totals(0.1, calls=100), totals(0.5, calls=2), False, False),
    ],
)
def test_what_times_mean(before, after, hot, slower):
    assert (is_hot(before, after), is_slower(before, after)) == (hot, slower)
