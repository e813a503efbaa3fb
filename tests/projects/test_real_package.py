"""A real package from PyPI, converted through the command line, still passes its own tests."""

import ast
import os
import re
import subprocess
import sys
import tarfile

import pytest

PACKAGE, VERSION = "similaritymeasures", "1.5.0"
TESTS_IN_SUITE = 37

pytestmark = pytest.mark.skipif(
    os.environ.get("NP2TORCH_OFFLINE") == "1", reason="NP2TORCH_OFFLINE=1, and this needs PyPI"
)


def run_module(*arguments, folder):
    done = subprocess.run(
        [sys.executable, "-m", *arguments],
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, f"{arguments[0]} failed:\n{done.stdout}{done.stderr}"
    return done.stdout


def numpy_calls(folder):
    """Calls of `np.*` in every module of the folder, so the copied helpers count too."""
    return sum(
        isinstance(node, ast.Call) and ast.unparse(node.func).startswith(("np.", "numpy."))
        for module in folder.glob("*.py")
        for node in ast.walk(ast.parse(module.read_bytes()))
    )


@pytest.fixture
def project(tmp_path):
    # Only the source archive holds the tests.
    wanted = ["--no-deps", "--no-binary", PACKAGE, f"{PACKAGE}=={VERSION}"]
    run_module("pip", "download", *wanted, folder=tmp_path)
    with tarfile.open(tmp_path / f"{PACKAGE}-{VERSION}.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / f"{PACKAGE}-{VERSION}"


def test_converted_package_passes_its_untouched_suite(project):
    suite = project / "tests" / "tests.py"
    suite_before, calls_before = suite.read_bytes(), numpy_calls(project / PACKAGE)

    run_module("np2torch", "convert", "--no-cache", PACKAGE, folder=project)

    assert suite.read_bytes() == suite_before
    assert numpy_calls(project / PACKAGE) < 0.25 * calls_before
    # `python -m` puts the converted folder ahead of any installed copy of the package.
    report = run_module("pytest", "-q", str(suite), folder=project)
    assert re.search(rf"^{TESTS_IN_SUITE} passed", report, re.MULTILINE), report
