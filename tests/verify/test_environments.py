"""The command reaches the scratch copy however it is started, and nothing else is touched."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import numpy
import pytest

DOUBLE = "def double(x):\n    return x * 2\n"
WRONG, RIGHT = {"x * 2": "x * 3"}, {"x * 2": "x + x"}
FINDER = """
import importlib.util, sys

class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name == "lib":
            return importlib.util.spec_from_file_location(name, {init!r})

sys.meta_path.insert(0, Finder)
"""


@pytest.mark.parametrize("style", ["path", "finder"])
def test_editable_install_in_an_environment_without_np2torch(workload, style):
    workload.port(DOUBLE, WRONG, "double(np.ones(2))", name="src/lib/__init__.py")
    environment = workload.root / ".venv"
    venv.create(environment, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(environment)}))
    for package in Path(numpy.__file__).parents[1].glob("numpy*"):
        (site / package.name).symlink_to(package)
    (site / "lib_finder.py").write_text(FINDER.format(init=f"{workload.root}/src/lib/__init__.py"))
    hook = "import lib_finder" if style == "finder" else workload.root / "src"
    (site / "lib.pth").write_text(f"{hook}\n")
    python = ".venv/bin/python"
    assert subprocess.run([python, "-c", "import np2torch"], capture_output=True).returncode
    assert workload.verify(command=[python, "run.py"], status=1)["culprits"] == ["double"]


def test_users_sitecustomize_still_runs(workload, monkeypatch):
    script = "import sitecustomize\ndouble(np.ones(sitecustomize.SIZE))"
    workload.port(DOUBLE, RIGHT, script)
    workload.write({"site/sitecustomize.py": "SIZE = 3\n"})
    monkeypatch.setenv("PYTHONPATH", str(workload.root / "site"))
    assert workload.verify()["statuses"] == {"double": "same"}


def test_result_files_are_untouched(workload, tmp_path):
    script = """
        import sys
        for name in ["results/out.txt", "linked.txt", "shared/out.txt", sys.argv[1]]:
            assert open(name).read() == "old"
            print(double(np.ones(2)), file=open(name, "w"))
    """
    workload.port(DOUBLE, RIGHT, script)
    workload.write(dict.fromkeys(["results/out.txt", "a.txt", "b.txt", "../far/out.txt"], "old"))
    (workload.root / "linked.txt").symlink_to(workload.root / "a.txt")
    (workload.root / "shared").symlink_to(tmp_path / "far")
    (tmp_path / "far/loop").symlink_to(tmp_path / "far")
    before = workload.snapshot()
    workload.verify(command=[sys.executable, workload.root / "run.py", workload.root / "b.txt"])
    assert workload.snapshot() == before
    assert (tmp_path / "far/out.txt").read_text() == "old"


def test_command_given_from_outside_the_project(workload, monkeypatch):
    workload.port(DOUBLE, WRONG, "double(np.ones(2))")
    monkeypatch.chdir(workload.root.parent)
    name = workload.root.name
    report = workload.verify(path=name, command=[sys.executable, f"{name}/run.py"], status=1)
    assert report["differences"][0]["path"] == f"{name}/lib.py"


def test_subprocesses_workers_and_threads_are_followed(workload):
    script = """
        import multiprocessing, subprocess, sys
        from concurrent.futures import ThreadPoolExecutor

        if __name__ == "__main__":
            tasks = [np.full(2, n / 7) for n in range(6)]
            for method in ("fork", "spawn"):
                with multiprocessing.get_context(method).Pool(2) as pool:
                    pool.map(double, tasks, chunksize=1)
            with ThreadPoolExecutor(3) as threads:
                list(threads.map(double, tasks))
            subprocess.run([sys.executable, "-c", "import lib; lib.double(4)"], env={}, check=True)
    """
    workload.port(DOUBLE, RIGHT, script)
    report = workload.verify()
    row = report["rows"]["double"]
    assert (row["status"], row["calls"], report["summary"]["runs"]) == ("same", 19, 2)
    assert row["compared"] > 3


def test_pytest_names_the_test(workload):
    workload.port(DOUBLE, WRONG)
    workload.write({"test_it.py": "import lib\ndef test_weakly():\n    assert lib.double(1.0)\n"})
    command = sys.executable, "-m", "pytest", "-q", "-p", "no:hypothesispytest"
    [difference] = workload.verify(command=command, status=1)["differences"]
    assert difference["test"].startswith("test_it.py::test_weakly")


def test_compiled_function_stays_one_graph_and_its_compile_time_is_apart(workload):
    source = """
        def inner(x):
            return x * 2

        def outer(x):
            return inner(x) + 1
    """
    edits = {
        "import numpy as np": "import torch",
        "def outer": "@torch.compile(fullgraph=True, backend='eager')\ndef outer",
        "inner(x) + 1": "inner(torch.as_tensor(x)) + 1",
    }
    workload.port(source, edits, "for n in range(3):\n    outer(np.full(3, n / 7))")
    rows = workload.verify("--device=cpu")["rows"]
    assert (rows["outer"]["status"], rows["outer"]["compared"]) == ("same", 3)
    assert rows["outer"]["compile_seconds"] > 0
    assert (rows["inner"]["status"], rows["inner"]["seconds_after"]) == ("same", None)


def test_device_that_cannot_be_used(workload):
    workload.port(DOUBLE, {"import numpy as np": "import torch"} | RIGHT, "double(1.0)")
    result = workload.run(
        "verify", ".", "--device=cuda:99", "--", sys.executable, "run.py", status=2
    )
    assert "cannot use the device cuda:99" in result.stderr


def test_awkward_source_is_instrumented(workload):
    source = (
        "#!/usr/bin/env python\r\n# coding: latin-1\r\ndef \xe9(x): return x * 2\r\n"
        "class A:\r\n\t@staticmethod\r\n\tdef f(x):\r\n\t\treturn \xe9(x) * 2"
    )
    original = source.encode("latin-1")
    workload.replace("lib.py", original, original.replace(b"* 2", b"* 3") + b"  # torch")
    command = sys.executable, "-c", "import lib; lib.A.f(0.1)"
    assert workload.verify(command=command, status=1)["culprits"] == ["\xe9"]
