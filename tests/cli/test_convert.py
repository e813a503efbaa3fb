import os
import subprocess
import sys

import pytest

import np2torch.translate
from np2torch import __version__, api
from np2torch.model import Options
from np2torch.project import documents, workers


def test_converts_in_place_and_settles(project):
    project.write({"pkg/__init__.py": "", "pkg/a.py": project.INTERP, "b.py": project.PLAIN})
    assert project.converted_by(".") == {"pkg/a.py", "b.py"}
    assert "torch.zeros" in project.read("b.py")
    assert "def " in project.read("pkg/_np2torch.py")
    assert project.converted_by(".") == set()
    project.run("convert", ".", "--check")


@pytest.mark.parametrize(("flag", "status"), [("--check", 1), ("--diff", 0)])
def test_previews_write_nothing(project, flag, status):
    project.write({"a.py": project.PLAIN})
    assert "Would convert a.py" in project.run("convert", ".", flag, status=status).output
    assert os.listdir() == ["a.py"]
    assert project.read("a.py") == project.PLAIN


@pytest.mark.parametrize("first_line", ["import numpy", "import os"])
def test_file_that_does_not_parse_is_named_with_its_line(project, first_line):
    project.write({"bad.py": f"{first_line}\n\nx = = 1\n"})
    for _ in ("cold", "cached"):
        errors = project.run("convert", ".", status=2).stderr
        assert errors.startswith("bad.py:3:") and "x = = 1" in errors


def test_other_files_are_converted_beside_bad_ones(project):
    bad = {"syntax.py": b"import numpy\ndef (\n", "bytes.py": b"import numpy\n\n\nx = '\xff'\n"}
    project.write({"good.py": project.PLAIN, **bad})
    found = {f["path"]: (f["code"], f["line"]) for f in project.report(".", status=2)["findings"]}
    assert found["bytes.py"] == ("unreadable-file", 4)
    assert found["syntax.py"][0] == "parse-error"
    assert "torch" in project.read("good.py")
    assert bad.items() <= project.snapshot().items()


@pytest.fixture
def sabotage(monkeypatch):
    """Makes the translation of `bad.py` do something else."""
    real = np2torch.translate.translate

    def install(action):
        def translate(unit, *rest):
            return action() if unit.path == "bad.py" else real(unit, *rest)

        monkeypatch.setattr(np2torch.translate, "translate", translate)

    return install


def test_internal_error_leaves_one_file_and_has_no_traceback_unless_asked(project, sabotage):
    project.write({"bad.py": project.PLAIN, "good.py": project.PLAIN})
    sabotage(lambda: 1 / 0)
    errors = project.run("convert", ".", status=2).stderr
    assert "bad.py:1:1: error[internal-error]" in errors and "Traceback" not in errors
    assert project.read("bad.py") == project.PLAIN != project.read("good.py")
    assert "Traceback" in project.run("convert", ".", "--traceback", status=2).stderr


@pytest.mark.parametrize("tail", ["", "def (\n"], ids=["internal error", "parse error"])
def test_file_that_fails_still_gets_arrays_from_the_others(project, sabotage, tail):
    caller = "import numpy as np\nfrom lib import ramp\n\nprint(np.std(ramp()))\n" + tail
    project.write({"lib.py": project.PLAIN, "bad.py": caller})
    sabotage(lambda: 1 / 0)
    project.run("convert", ".", status=2)
    assert "@numpy_compatible" in project.read("lib.py")


def spin():
    while True:
        pass


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked and capped on Linux")
@pytest.mark.parametrize(
    ("action", "code"),
    [
        (lambda: os._exit(9), "internal-error"),
        (spin, "too-large"),
        (lambda: bytes(2 * workers.MAX_MEMORY_BYTES), "too-large"),
    ],
    ids=["crash", "time", "memory"],
)
def test_runaway_file_is_refused_and_the_rest_go_on(project, sabotage, monkeypatch, action, code):
    project.write({"bad.py": project.PLAIN + "#" * 250_000, "good.py": project.PLAIN})
    project.run("convert", "good.py", "--diff")  # loads all that a worker needs
    monkeypatch.setattr(workers, "MAX_CPU_SECONDS", 1)
    sabotage(action)
    errors = [f for f in project.report(".", "-j1", status=2)["findings"] if f["path"] == "bad.py"]
    assert [error["code"] for error in errors] == [code]
    assert "torch" in project.read("good.py")


def test_oversized_file_is_refused(project):
    project.write({"big.py": b"#" * (documents.MAX_MODULE_BYTES + 1)})
    assert project.report(".", status=2)["findings"][0]["code"] == "too-large"


GENERATED = {
    "long sum": "return x + " + " + ".join(["1.5"] * 20_000),
    "many branches": "if n == 0:\n        x = x + 1\n"
    + "".join(f"    elif n == {n}:\n        x = x * {n}\n" for n in range(1, 501))
    + "    return x",
    "large literal": f"return x + np.array({list(range(100_000))}).sum()",
}


@pytest.mark.parametrize("kind", GENERATED)
def test_generated_code_converts(project, kind):
    head = "import numpy as np\n\n\ndef f(n):\n    x = np.zeros(3)\n    "
    project.write({"a.py": head + GENERATED[kind] + "\n"})
    assert project.report(".")["summary"]["functions_converted"] == 1
    assert "x = torch.zeros(" in project.read("a.py")


def test_nesting_past_the_limit_is_refused(project):
    project.write({"a.py": "x = " + "(" * 50_000 + ")" * 50_000 + "\n"})
    assert "too-large" in project.run("convert", ".", status=2).stderr


def test_skip_comments(project):
    skipped = "\n\ndef kept():  # np2torch: skip\n    return np.ones(3)\n"
    statement = "y = np.eye(2)  # np2torch: skip\n"
    project.write({"a.py": project.PLAIN + skipped + statement})
    project.write({"b.py": "# np2torch: skip\n\n" + project.PLAIN})
    assert project.converted_by(".") == {"a.py"}
    assert skipped in project.read("a.py") and statement in project.read("a.py")


def test_workers_give_what_one_process_gives(project):
    project.write({f"m{n}.py": project.PLAIN + "#" * 30_000 + "\n" for n in range(4)})
    one, two = (project.run("convert", ".", "--diff", "--no-cache", j) for j in ("-j1", "-j2"))
    assert one.stdout == two.stdout != ""


def test_flags_reach_the_translator(project, monkeypatch):
    seen, real = [], np2torch.translate.translate
    monkeypatch.setattr(np2torch.translate, "translate", lambda *a: seen.append(a[2]) or real(*a))
    project.write({"a.py": project.PLAIN})
    flags = "--boundary numpy --compile never --random torch --no-optimize"
    project.run("convert", ".", *flags.split())
    assert seen == [Options("numpy", "never", "torch", optimize=False)]


def test_standard_input_is_self_contained_and_writes_nothing(project):
    project.write({"pkg/__init__.py": ""})
    result = project.run("convert", "-", "--stdin-filename", "pkg/a.py", stdin=project.INTERP)
    assert "import torch" in result.stdout and "_np2torch import" not in result.stdout
    compile(result.stdout, "a.py", "exec")
    assert list(project.snapshot()) == ["pkg/__init__.py"]


def test_standard_input_comes_back_if_excluded_or_broken(project):
    arguments = ["convert", "-", "--stdin-filename=a.py"]
    assert project.run(*arguments, "--exclude=a.py", stdin=project.PLAIN).stdout == project.PLAIN
    assert project.run(*arguments, stdin="def (\n", status=2).stdout == "def (\n"


def test_output_folder_gets_a_whole_copy(project):
    project.write({"pkg/__init__.py": "", "pkg/a.py": project.INTERP, "pkg/table.csv": "1,2\n"})
    (project.root / "pkg/a.py").chmod(0o755)
    for _ in range(2):
        assert project.converted_by(".", "--output", "out") == set()
    assert os.listdir("out") == ["pkg"] and os.access("out/pkg/a.py", os.X_OK)
    project.run("convert", "pkg")
    files = project.snapshot()
    assert {name[4:]: data for name, data in files.items() if name.startswith("out/")} == {
        name: data for name, data in files.items() if name.startswith("pkg/")
    }


def test_what_the_output_folder_held_can_be_restored(project):
    project.write({"a.py": project.PLAIN, "out/a.py": "precious = 1\n"})
    project.run("convert", "a.py", "--output", "out")
    assert "torch" in project.read("out/a.py")
    project.run("undo", "out")
    assert project.read("out/a.py") == "precious = 1\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.py", "missing.py is not a file"),
        ("- a.py", "cannot be combined"),
        ("a.py --stdin-filename b.py", "needs -"),
        ("a.py --diff --output out", "cannot be combined"),
        ("a.py --output .", "the project itself"),
        ("a.py --report a.py", "source file"),
        ("a.py --report nowhere/report.txt", "no folder"),
        ("a.py --rules missing.yaml", "missing.yaml"),
        ("a.py --rules bad.yaml", "bad.yaml"),
        ("a.py --ignore parse-eror", "Did you mean `parse-error`?"),
    ],
)
def test_bad_usage_changes_nothing(project, arguments, message):
    project.write({"a.py": project.PLAIN, "bad.yaml": "numpy.zeros: {nonsense: 1}\n"})
    before = project.snapshot()
    assert message in project.run("convert", *arguments.split(), status=2).stderr
    assert project.snapshot() == before


def test_version_and_explain(project):
    assert project.start("--version").communicate()[0].decode() == f"np2torch {__version__}\n"
    assert "What to do:" in project.run("explain", "parse-error").stdout
    assert "untracked-helper: " in project.run("explain").stdout
    assert "`parse-error`?" in project.run("explain", "parse-eror", status=2).stderr


def test_only_what_is_needed_is_imported(project):
    project.write({"a.py": project.PLAIN, "plain.py": "x = 1\n"})

    def imported(path):
        command = [sys.executable, "-X", "importtime", "-m", "np2torch", "convert", path]
        log = subprocess.run(command, check=True, capture_output=True, text=True).stderr
        return {line.split("|")[-1].strip() for line in log.splitlines()}

    assert not imported("plain.py") & {"libcst", "black", "yaml"}
    assert imported("a.py") & {"libcst", "torch", "numpy"} == {"libcst"}


def test_api_does_what_the_command_does(project):
    project.write({"a.py": project.PLAIN})
    plan = api.plan(".", compile="never")
    assert plan.diff() == project.run("convert", ".", "--diff", "--compile=never").stdout_bytes
    assert api.convert_source(project.PLAIN, "a.py")[0].encode() == plan.changes[0].after
    assert api.convert(["a.py"]).changes == plan.changes
    assert project.read("a.py").encode() == plan.changes[0].after
    assert api.saved_originals() == {project.root / "a.py": project.PLAIN.encode()}
    api.undo()
    assert project.read("a.py") == project.PLAIN
    with pytest.raises(api.ProjectError, match="Did you mean `boundary`"):
        api.plan(".", boundry="numpy")
