"""np2torch as users get it. The hook and wheel tests install packages, so they need an index."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

REPOSITORY = Path(__file__).parents[2]


@pytest.fixture
def source(project):
    """A copy of the working tree, outside the checkout."""
    copy = project.root.parent / "source"
    for folder in ("np2torch", "rules"):
        shutil.copytree(REPOSITORY / folder, copy / folder, ignore=shutil.ignore_patterns("*.pyc"))
    for file in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(REPOSITORY / file, copy)
    return copy


def python(*arguments, **variables):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)


def test_hooks_under_pre_commit(project, source):
    for step in (["init"], ["add", "."], ["commit", "-m", "Release"]):
        project.git(*step, cwd=source)
    revision = project.git("rev-parse", "HEAD", cwd=source).decode().strip()
    hooks = [{"id": "np2torch"}, {"id": "np2torch-check"}]
    config = {"repos": [{"repo": source.as_uri(), "rev": revision, "hooks": hooks}]}
    project.write(
        {
            ".pre-commit-config.yaml": yaml.dump(config),
            "pyproject.toml": '[tool.np2torch]\nexclude = ["legacy.py"]\n',
            "pkg/__init__.py": "",
            "use.py": "from pkg.a import fill\n\nprint(fill([1], [0, 2], [0, 4]).size)\n",
        }
    )
    for step in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        project.git(*step)
    project.write({"pkg/a.py": project.INTERP, "legacy.py": project.PLAIN})
    project.git("add", ".")
    home = project.root.parent / "pre-commit"

    def hook(name, status):
        result = python("-m", "pre_commit", "run", name, PRE_COMMIT_HOME=str(home))
        assert result.returncode == status, result.stdout + result.stderr
        return result.stdout

    assert "Would convert pkg/a.py" in hook("np2torch-check", 1)
    assert project.read("pkg/a.py") == project.INTERP
    assert "Converted pkg/a.py" in hook("np2torch", 1)
    assert "@numpy_compatible" in project.read("pkg/a.py")
    assert project.read("legacy.py") == project.PLAIN
    project.git("add", "--update")
    assert "untracked-helper" in hook("np2torch", 1)
    project.git("add", "pkg/_np2torch.py")
    hook("np2torch", 0)
    hook("np2torch-check", 0)
    # Later changes to the helper module have to be staged too.
    project.write({"pkg/b.py": project.POLYFIT})
    project.git("add", "pkg/b.py")
    hook("np2torch", 1)
    project.git("add", "pkg/b.py")
    assert "Would write pkg/_np2torch.py" in hook("np2torch-check", 1)
    project.git("add", "--update")
    hook("np2torch", 0)
    installed = {folder.name for folder in home.glob("*/py_env*/lib/*/site-packages/*")}
    assert "libcst" in installed and not installed & {"torch", "numpy"}


def test_wheel_converts_the_demo_outside_the_checkout(project, source):
    target = project.root.parent / "installed"
    built = python("-m", "pip", "wheel", "--no-deps", "--wheel-dir", source / "dist", source)
    assert built.returncode == 0, built.stderr
    shutil.unpack_archive(next(source.glob("dist/*.whl")), target, "zip")
    shutil.rmtree(source)
    shutil.copytree(REPOSITORY / "fixtures/demo", project.root, dirs_exist_ok=True)
    expected = project.run("convert", ".", "--diff", "--no-cache").stdout
    assert "+import torch" in expected
    script = "import np2torch.cli as cli; print(cli.__file__, flush=True); cli.main()"
    result = python("-c", script, "convert", ".", "--diff", PYTHONPATH=str(target))
    assert result.stdout == f"{target / 'np2torch/cli.py'}\n{expected}", result.stderr


@pytest.mark.parametrize(("check", "status"), [("false", 0), ("true", 1)])
def test_action_script(project, check, status):
    project.write({"my src/a.py": project.PLAIN, "b.py": project.WARNS})
    before, runner = project.snapshot(), project.root.parent
    script = yaml.safe_load((REPOSITORY / "action.yml").read_text())["runs"]["steps"][-1]["run"]
    variables = {
        "PYTHON": sys.executable,
        "PATHS": "my src\nb.py\n",
        "ARGS": "--compile never",
        "CHECK": check,
        "SARIF_FILE": str(runner / "reports/np2torch.sarif"),
        "RUNNER_TEMP": str(runner),
        "GITHUB_OUTPUT": str(runner / "output"),
        "GITHUB_STEP_SUMMARY": str(runner / "summary"),
    }
    command = ["bash", "-eo", "pipefail", "-c", script]
    result = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert result.returncode == status and "::warning file=b.py,line=5" in result.stderr
    assert "```diff" in (runner / "summary").read_text()
    assert '"ruleId": "as-strided"' in Path(variables["SARIF_FILE"]).read_text()
    outputs = dict(line.split("=", 1) for line in (runner / "output").read_text().splitlines())
    assert outputs["changed"] == "true" and project.snapshot() == before
    project.git("apply", outputs["patch"])
    assert "torch" in project.read("my src/a.py")
