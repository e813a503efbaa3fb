"""Times np2torch itself: a cold conversion beside an empty libcst codemod, the hook, and scaling.

The project is copied first, so it is never changed. Needs Linux or macOS.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

EMPTY_CODEMOD = """
import pathlib, libcst
from libcst.metadata import MetadataWrapper, PositionProvider, QualifiedNameProvider

class Nothing(libcst.CSTTransformer):
    METADATA_DEPENDENCIES = (PositionProvider, QualifiedNameProvider)

for file in pathlib.Path().rglob("*.py"):
    MetadataWrapper(libcst.parse_module(file.read_bytes())).visit(Nothing()).bytes
"""

NUMERIC = '''

def standardise_{n}(samples, floor=1e-{digit}):
    """Centre the samples and scale them to unit variance.

    Parameters
    ----------
    samples : ndarray
        One observation in each row.
    floor : float
        The least spread that is divided by.
    """
    centred = samples - np.mean(samples, axis=0)
    spread = np.sqrt(np.sum(centred**2, axis=0) / len(samples))
    return centred / np.maximum(spread, floor)


class Tracker{n}:
    """Follows a signal, forgetting old samples."""

    def __init__(self, size, rate=0.{digit}):
        if size < 1:
            raise ValueError(f"size must be positive, not {{size}}")
        self.rate = rate
        self.state = np.zeros(size)

    def update(self, samples):
        # Scaled first, so that no feature drowns the others.
        scaled = standardise_{n}(samples)
        self.state = (1 - self.rate) * self.state + self.rate * scaled[-1]
        return np.linalg.norm(self.state)
'''

PLAIN = '''

def read_options_{n}(lines, separator="="):
    """Read `name = value` lines, skipping blanks and comments.

    Later lines replace earlier ones.
    """
    options = {{}}
    for line in lines:
        if not line.strip() or line.startswith("#"):
            continue
        name, _, value = line.partition(separator)
        options[name.strip()] = value.strip()
    return options
'''

MODULE_LINES = 300


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float  # of the largest process


def module_text(lines: int, numeric: bool = True) -> str:
    block = NUMERIC + PLAIN if numeric else PLAIN
    count = max(1, round(lines / block.count("\n")))
    body = "".join(block.format(n=n, digit=n % 9 + 1) for n in range(count))
    return "import numpy as np\n" + body if numeric else body.lstrip()


def generate(folder: Path, modules: int, lines_each: int = MODULE_LINES) -> Path:
    package = folder / "generated"
    package.mkdir(parents=True)
    (folder / "pyproject.toml").write_text('[project]\nname = "generated"\n')
    (package / "__init__.py").touch()
    for number in range(modules):
        text = module_text(lines_each)
        if number:
            text = f"from .part{number // 2} import standardise_0 as shared\n{text}"
            text += "\n\ndef chained(samples):\n    return np.abs(shared(samples))\n"
        (package / f"part{number}.py").write_text(text)
    return folder


def count_lines(folder: Path) -> int:
    return sum(file.read_bytes().count(b"\n") for file in folder.rglob("*.py"))


def measure(folder: Path, *arguments: str, cache: Path | None = None) -> Cost:
    environment = os.environ | {"NP2TORCH_CACHE_DIR": str(cache or "")}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    start = time.perf_counter()
    command = [sys.executable, "-P", *arguments]
    process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"A timed command exited with {process.returncode} in {folder}.")
    unit = 1e6 if sys.platform == "darwin" else 1e3
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit)


def convert_cold(folder: Path, *flags: str) -> Cost:
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(folder, Path(scratch, "project"))
        command = ["-m", "np2torch", "convert", ".", "--quiet", *flags]
        return measure(copy, *command, cache=Path(scratch, "cache"))


def cold(project: Path) -> Iterator[str]:
    lines = count_lines(project)
    baseline = measure(project, "-c", EMPTY_CODEMOD)
    yield f"Cold conversion of {lines:,} lines"
    for name, cost in (
        ("empty libcst codemod", baseline),
        ("np2torch, one job", convert_cold(project, "--jobs=1")),
        ("np2torch, every core", convert_cold(project)),
    ):
        yield (
            f"  {name:<22}{cost.wall:7.2f} s{lines / cost.cpu:9,.0f} lines per CPU second"
            f"{baseline.cpu / cost.cpu:6.1f}x"
        )


def hook(project: Path, repeats: int = 5) -> Iterator[str]:
    """Each timed run meets a file that it has not seen, in a project that it has."""
    cache = project.parent / "cache"
    folder = min(project.rglob("__init__.py"), key=lambda f: len(f.parts), default=project / "_")
    file = folder.with_name("edited.py")
    command = ["-m", "np2torch", "convert", "--quiet", "--require-tracked", str(file)]
    subprocess.run(["git", "init", "--quiet"], cwd=project, check=True)
    file.write_text(module_text(MODULE_LINES))
    measure(project, "-m", "np2torch", "convert", "--quiet", str(file), cache=cache)
    subprocess.run(["git", "add", "--all", "--force"], cwd=project, check=True)
    yield f"The hook on one changed {MODULE_LINES}-line file, warm cache, median of {repeats}"
    for name, numeric in (("with NumPy", True), ("without NumPy", False)):
        walls = []
        for edit in range(repeats):
            file.write_text(f"{module_text(MODULE_LINES, numeric)}\n\nEDIT = {edit}\n")
            walls.append(measure(project, *command, cache=cache).wall)
        yield f"  {name:<22}{statistics.median(walls):7.2f} s"


def scaling(scratch: Path, lines: int) -> Iterator[str]:
    yield f"Ten times the code, generated, from about {lines // 10:,} lines"
    modules = max(1, lines // 10 // MODULE_LINES)
    for name, sizes in (
        ("in more files", [(modules, MODULE_LINES), (modules * 10, MODULE_LINES)]),
        ("in one file", [(1, lines // 10), (1, lines)]),
    ):
        folders = [generate(scratch / f"{name} {n}", *size) for n, size in enumerate(sizes)]
        small, large = (convert_cold(folder, "--jobs=1") for folder in folders)
        yield (
            f"  {name:<22}{small.cpu:7.2f} to {large.cpu:.2f} CPU s, "
            f"{large.cpu / small.cpu:.1f}x, peak {large.megabytes:.0f} MB"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", nargs="?", type=Path, help="default: a generated project")
    parser.add_argument("--lines", type=int, default=36_000, help="size of generated projects")
    parser.add_argument("--only", choices=["cold", "hook", "scaling"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        project = scratch / "project"
        if options.project:
            is_package = (options.project / "__init__.py").exists()
            target = project / options.project.resolve().name if is_package else project
            shutil.copytree(options.project, target, ignore=shutil.ignore_patterns(".*", "*.pyc"))
        else:
            generate(project, max(1, options.lines // MODULE_LINES))
        convert_cold(generate(scratch / "warm-up", 1))
        parts = {
            "cold": cold(project),
            "hook": hook(project),
            "scaling": scaling(scratch, options.lines),
        }
        for part in [options.only] if options.only else parts:
            for line in parts[part]:
                print(line, flush=True)


if __name__ == "__main__":
    main()
