"""Settings, which files are converted, their place in the project, and the cache."""

import shutil

import pytest

from np2torch.model import BlackSettings
from np2torch.project import cache, files


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('boundry = "numpy"', "unknown setting `boundry`. Did you mean `boundary`?"),
        ("only_faster = true", "Did you mean `only-faster`?"),
        ('boundary = "torch"', "must be one of auto, numpy, tensor"),
        ('exclude = "legacy"', "must be a list of strings"),
        ("jobs = true", "must be a whole number"),
        ("strict = ", "cannot be read"),
    ],
)
def test_bad_setting_is_an_error(project, table, message):
    project.write({"pyproject.toml": f"[tool.np2torch]\n{table}\n", "a.py": project.PLAIN})
    errors = project.run("convert", ".", status=2).stderr
    assert message in errors and "pyproject.toml" in errors


def test_flags_override_settings(project):
    project.write({"pyproject.toml": "[tool.np2torch]\nstrict = true\n", "a.py": project.WARNS})
    project.run("convert", ".", "--diff", status=1)
    project.run("convert", ".", "--diff", "--no-strict")


def test_excludes_hold_for_named_files_and_nested_projects(project):
    names = ["a.py", "legacy/b.py", "c_pb2.py", "sub/d.py", "sub/e.py"]
    project.write(dict.fromkeys(names, project.PLAIN))
    project.write({"pyproject.toml": '[tool.np2torch]\nexclude = ["legacy/"]\n'})
    project.write({"sub/pyproject.toml": '[tool.np2torch]\nexclude = ["/d.py"]\n'})
    assert project.converted_by(*names, "--exclude", "*_pb2.py") == {"a.py", "sub/e.py"}


def test_settings_are_found_from_a_subfolder(project, monkeypatch):
    project.write({"pyproject.toml": '[tool.np2torch]\nexclude = ["tmp/old/"]\n'})
    project.write({"tmp/old/a.py": project.PLAIN, "tmp/b.py": project.PLAIN})
    monkeypatch.chdir("tmp")
    assert project.converted_by(".") == {"tmp/b.py"}


def test_ignored_and_foreign_files_are_converted_only_if_named(project):
    wanted = {"a.py", "sub/gen_keep.py", "pkg/build/b.py"}
    others = {"gen_a.py", "sub/gen_b.py", "scratch/c.py", "env/d.py", ".tox/e.py", "build/f.py"}
    project.write(dict.fromkeys(wanted | others, project.PLAIN))
    project.write({".gitignore": "gen_*\nscratch/\n", "sub/.gitignore": "!gen_keep.py\n"})
    project.write({"env/pyvenv.cfg": "", "pkg/__init__.py": ""})
    assert project.converted_by("sub") == {"sub/gen_keep.py"}
    assert project.converted_by(".") == wanted - {"sub/gen_keep.py"}
    assert project.converted_by("gen_a.py", "scratch") == {"gen_a.py", "scratch/c.py"}


@pytest.mark.parametrize("arguments", [["lib.py"], [".", "--exclude", "tools/"]])
def test_callers_that_are_not_converted_keep_their_arrays(project, arguments):
    project.write({"lib.py": project.PLAIN})
    assert "@numpy_compatible" not in project.run("convert", *arguments, "--diff").stdout
    project.write({"tools/use.py": "from lib import ramp\n\nprint(ramp().size)\n"})
    assert "@numpy_compatible" in project.run("convert", *arguments, "--diff").stdout


@pytest.mark.parametrize(
    ("statement", "beside"),
    [
        ("from lib.dsp import signals", {}),
        ("import os, lib.dsp.signals as signals", {}),
        ("from dsp import (\n    signals,  # all\n)", {}),
        ("from lib.dsp import signals", {"lib/dsp/__init__.py": ""}),
        ("from lib.dsp import signals", {"lib/dsp/sibling.py": "import signals\n"}),
    ],
)
def test_caller_through_a_namespace_package_keeps_its_arrays(project, statement, beside):
    caller = f"{statement}\n\nprint(signals.ramp().size)\n"
    project.write({"lib/dsp/signals.py": project.PLAIN, "main.py": caller, **beside})
    assert "@numpy_compatible" in project.run("convert", "lib", "--diff").stdout


PACKAGING = {"pyproject.toml": '[project]\nname = "my-tool"\n'}


@pytest.mark.parametrize(
    ("path", "beside", "expected"),
    [
        ("a.py", {}, ("a", None, False)),
        ("pkg/a.py", {"pkg/__init__.py": ""}, ("pkg.a", "pkg", False)),
        ("pkg/sub/__init__.py", {"pkg/__init__.py": "", **PACKAGING}, ("pkg.sub", "pkg", True)),
        ("src/pkg/a.py", {"src/pkg/__init__.py": "", **PACKAGING}, ("pkg.a", "pkg", True)),
        ("src/space/a.py", PACKAGING, ("space.a", None, True)),
        ("pkg/loose/a.py", {"pkg/__init__.py": ""}, ("pkg.loose.a", None, False)),
        ("tests/a.py", {"tests/__init__.py": "", **PACKAGING}, ("tests.a", "tests", False)),
        ("my_tool.py", PACKAGING, ("my_tool", None, True)),
        ("plot.py", PACKAGING, ("plot", None, False)),
        ("som.py", {"setup.py": "setup(py_modules=['som'])\n"}, ("som", None, True)),
        ("p/a.py", {"p/__init__.py": "", "p-1.dist-info/RECORD": ""}, ("p.a", "p", True)),
    ],
)
def test_place_in_the_project(project, translated, path, beside, expected):
    project.write({path: project.PLAIN, **beside})
    project.run("convert", path, "--diff")
    assert [(unit.module, unit.package, unit.installable) for unit in translated] == [expected]


@pytest.mark.parametrize(
    "table",
    [
        "[tool.black]\nline-length = 70\nskip-string-normalization = true\n",
        '[tool.ruff]\nline-length = 70\nformat.quote-style = "single"\n',
    ],
)
def test_formatting_follows_the_project(project, translated, table):
    project.write({"pyproject.toml": table, "deep/a.py": project.PLAIN})
    project.run("convert", "deep/a.py")
    assert translated[0].black == BlackSettings(70, string_normalization=False)


def test_home_folder_is_not_one_project(project, monkeypatch):
    monkeypatch.setenv("HOME", str(project.root))
    project.write({"lib.py": project.PLAIN, "other/use.py": "from lib import ramp\nramp().size\n"})
    project.git("init")
    assert "@numpy_compatible" not in project.run("convert", "lib.py", "--diff").stdout


def test_search_of_a_huge_unmarked_folder_is_cut_short_with_a_warning(project, monkeypatch):
    monkeypatch.setattr(files, "MAX_UNMARKED_FILES", 2)
    project.write({"a.py": project.PLAIN, "data/1": "", "data/2": ""})
    assert "unseen-callers" in project.run("convert", "a.py", "--diff").stderr
    project.write({"pyproject.toml": ""})
    assert "unseen-callers" not in project.run("convert", "a.py", "--diff").stderr


def test_cache_is_used_until_an_input_changes(project, translated, monkeypatch):
    def recomputes(*flags):
        translated.clear()
        project.run("convert", "a.py", "--diff", *flags)
        return bool(translated)

    rule = "numpy.made_up: {torch: math.%s, returns: {kind: float}}\n"
    project.write({"a.py": project.PLAIN, "rules.yaml": rule % "pi"})
    assert recomputes() and not recomputes() and recomputes("--no-cache")
    for change in (
        {"a.py": project.PLAIN.replace("3", "4")},
        {"pyproject.toml": "[tool.black]\nline-length = 60\n"},
        {"use.py": "from a import ramp\n\nramp()\n"},
    ):
        project.write(change)
        assert recomputes() and not recomputes()
    assert recomputes("--compile=never")
    assert recomputes("--rules=rules.yaml") and not recomputes("--rules=rules.yaml")
    project.write({"rules.yaml": rule % "e"})
    assert recomputes("--rules=rules.yaml")
    monkeypatch.setattr(cache, "_code_identity", lambda: "another version")
    assert recomputes("--rules=rules.yaml")


@pytest.mark.parametrize("damage", [lambda d: d[:80], lambda d: d.replace(b"torch", b"porch")])
def test_damaged_cache_is_rebuilt(project, damage):
    project.write({"a.py": project.PLAIN})
    expected = project.run("convert", ".", "--diff").stdout
    entries = list(cache.cache_folder().glob("*/*"))
    for entry in entries:
        entry.write_bytes(damage(entry.read_bytes()))
    assert entries and project.run("convert", ".", "--diff").stdout == expected


def test_cache_that_cannot_be_written_costs_only_time(project):
    project.write({"a.py": project.PLAIN})
    shutil.copy("a.py", cache.cache_folder().parent)
    assert project.converted_by(".") == {"a.py"}


def test_star_imports_of_compiled_modules_are_not_followed(project):
    stars = "".join(f"from ._{name} import *\n" for name in "abc")
    user = "import numpy as np\nfrom pkg import gamma\n\n\ndef f(x):\n    return np.sum(gamma(x))\n"
    project.write({"pkg/__init__.py": stars, "pkg/user.py": user})
    assert "pkg/user.py" in project.converted_by(".")
