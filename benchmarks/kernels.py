"""Time kernels under NumPy, np2torch, torch.compile on the NumPy source, and Numba.

    python benchmarks/kernels.py                      the kernels in benchmarks/suite
    python benchmarks/kernels.py --npbench CHECKOUT   those of github.com/spcl/npbench

`eager` is the call-for-call port that `--no-optimize` gives, and `cupy` needs `--device cuda`.
Each contender runs in a fresh process on the same inputs, and its results and arguments are
compared with NumPy's. One that fails, differs or runs out of time counts at NumPy's speed.
Peak memory is that of the inputs plus what a warm call adds, and is measured on Linux, on the host.
"""

import argparse
import copy
import ctypes
import functools
import importlib.util
import inspect
import json
import multiprocessing
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

HERE = Path(__file__).resolve().parent
CONTENDERS = ("np2torch", "dynamo", "numba", "eager", "cupy")
PORTS = {"np2torch": [], "eager": ["--no-optimize"]}  # with their flags
LEAST_CALLS, MOST_CALLS, ENOUGH_SECONDS = 3, 15, 1.0
STATUS = Path("/proc/self/status")


class Kernel(NamedTuple):
    name: str
    source: Path
    function: str
    spec: Path | None = None  # NPBench's description of it


def import_file(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(path.stem, path)
    assert spec and spec.loader
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def find_kernels(npbench: Path | None) -> Iterator[Kernel]:
    if npbench is None:
        yield from (Kernel(path.stem, path, "kernel") for path in sorted(HERE.glob("suite/*.py")))
        return
    for path in sorted(npbench.resolve().glob("bench_info/*.json")):
        entry = json.loads(path.read_text())["benchmark"]
        folder = path.parents[1] / "npbench" / "benchmarks" / entry["relative_path"]
        yield Kernel(
            path.stem, folder / f"{entry['module_name']}_numpy.py", entry["func_name"], path
        )


def make_inputs(kernel: Kernel, size: str) -> list[Any]:
    if kernel.spec is None:
        return import_file(HERE / "suite_inputs.py").INPUTS[kernel.name](np.random.default_rng(0))
    entry = json.loads(kernel.spec.read_text())["benchmark"]
    known = entry["parameters"][size].copy()
    if setup := entry.get("init"):
        module = import_file(kernel.source.with_name(f"{entry['module_name']}.py"))
        made = getattr(module, setup["func_name"])(*map(known.get, setup["input_args"]))
        outputs = setup["output_args"]
        known |= dict(zip(outputs, (made,) if len(outputs) == 1 else made))
    return [known[name] for name in entry["input_args"]]


def prepare(contender: str, kernel: Kernel, scratch: Path, device: str) -> Callable[..., Any]:
    source = kernel.source
    if contender in PORTS:
        source = Path(shutil.copy(source, scratch))
        command = [sys.executable, "-m", "np2torch", "convert", *PORTS[contender], source.name]
        subprocess.run(command, cwd=scratch, check=True, capture_output=True)
    module = import_file(source)
    for name, value in list(vars(module).items()):
        is_own = inspect.isfunction(value) and value.__module__ == module.__name__
        if contender == "numba" and is_own:
            setattr(module, name, importlib.import_module("numba").njit(value))
        elif contender == "cupy" and value is np:
            setattr(module, name, importlib.import_module("cupy"))
    function = getattr(module, kernel.function)
    if contender != "dynamo":
        return function
    torch = importlib.import_module("torch")
    if device == "cpu":
        return torch.compile(function)
    torch.set_default_device(device)
    return torch.compile(torch.compiler.wrap_numpy(function))


def takes_tensors(contender: str, device: str) -> bool:
    return contender in PORTS or (contender == "dynamo" and device != "cpu")


def fresh_inputs(inputs: list[Any], contender: str, device: str) -> list[Any]:
    if takes_tensors(contender, device):
        place = functools.partial(importlib.import_module("torch").tensor, device=device)
    else:
        place = importlib.import_module("cupy").array if contender == "cupy" else np.copy
    return [place(x) if isinstance(x, np.ndarray) else x for x in inputs]


def wait_for_device(contender: str, device: str) -> None:
    if contender == "cupy":
        sys.modules["cupy"].cuda.runtime.deviceSynchronize()
    elif device != "cpu" and takes_tensors(contender, device):
        sys.modules["torch"].accelerator.synchronize()


def as_arrays(value: Any) -> list[np.ndarray]:
    if isinstance(value, list | tuple):
        return [array for item in value for array in as_arrays(item)]
    if value is None:
        return []
    if hasattr(value, "numpy"):
        return [value.numpy(force=True)]
    return [value.get() if hasattr(value, "__cuda_array_interface__") else np.asarray(value)]


def error_between(expected: np.ndarray, actual: np.ndarray) -> float:
    """Relative to the norm of `expected`."""
    if expected.shape != actual.shape or (expected.ndim and expected.dtype != actual.dtype):
        return np.inf
    if not np.array_equal(np.isfinite(expected), np.isfinite(actual)):
        return np.inf
    first, second = (np.where(np.isfinite(x), x, 0) * 1.0 for x in (expected, actual))
    return float(np.linalg.norm(first - second) / (np.linalg.norm(first) or 1))


def checker(kernel: Kernel, inputs: list[Any]) -> Callable[[Any], bool]:
    """A kernel may differ by as much as it amplifies a rounding error in its inputs."""
    function = getattr(import_file(kernel.source), kernel.function)
    exact, rounded = copy.deepcopy(inputs), copy.deepcopy(inputs)
    for position, x in enumerate(rounded):
        if isinstance(x, float):
            rounded[position] = type(x)(np.nextafter(x, 0))
        elif isinstance(x, np.ndarray) and x.dtype.kind == "f":
            x.flat[::2] = np.nextafter(x.flat[::2], 0)
    expected, disturbed = (as_arrays([function(*given), given]) for given in (exact, rounded))
    floor = 1e-3 if any(x.dtype in (np.float32, np.complex64) for x in expected) else 1e-10
    amplified = [
        np.nan_to_num(error, posinf=0) for error in map(error_between, expected, disturbed)
    ]

    def is_right(outcome: Any) -> bool:
        actual = as_arrays(outcome)
        errors = zip(map(error_between, expected, actual), amplified)
        return len(actual) == len(expected) and all(e <= max(floor, 30 * a) for e, a in errors)

    return is_right


def memory(field: str) -> int:
    found = re.search(rf"{field}:\s*(\d+) kB", STATUS.read_text())
    return int(found[1]) * 1024 if found else 0


def measure(contender: str, kernel: Kernel, options: argparse.Namespace, scratch: Path) -> dict:
    inputs = make_inputs(kernel, options.size)
    function, seconds, peak = prepare(contender, kernel, scratch, options.device), [], None
    while len(seconds) <= MOST_CALLS:
        outcome, given = None, fresh_inputs(inputs, contender, options.device)
        watches_memory = len(seconds) == 1 and STATUS.exists()
        if watches_memory:
            ctypes.CDLL(None).malloc_trim(0)  # or the call would reuse what the first one freed
            STATUS.with_name("clear_refs").write_text("5")  # restarts the high-water mark
            before = memory("VmRSS")
        wait_for_device(contender, options.device)
        start = time.perf_counter()
        outcome = [function(*given), given]
        wait_for_device(contender, options.device)
        seconds.append(time.perf_counter() - start)
        if watches_memory:
            peak = memory("VmHWM") - before + sum(getattr(x, "nbytes", 0) for x in inputs)
        if len(seconds) > LEAST_CALLS and sum(seconds[1:]) > ENOUGH_SECONDS:
            break
    state = "ok" if checker(kernel, inputs)(outcome) else "wrong"
    return {
        "state": state,
        "first": seconds[0],
        "steady": statistics.median(seconds[1:]),
        "peak": peak,
    }


def run_apart(contender: str, kernel: Kernel, options: argparse.Namespace) -> dict:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = str(options.compile_cache or Path(scratch, "cache"))
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            pending = pool.apply_async(measure, (contender, kernel, options, Path(scratch)))
            try:
                return pending.get(options.timeout)
            except multiprocessing.TimeoutError:
                return {"state": "timeout"}
            except Exception as error:
                return {"state": "error", "why": f"{type(error).__name__}: {error}"[:200]}


def speed_up(row: dict, contender: str) -> float:
    result = row[contender]
    return row["numpy"]["steady"] / result["steady"] if result["state"] == "ok" else 1.0


def describe(row: dict, contender: str) -> str:
    result = row[contender]
    if result["state"] != "ok":
        return result["state"]
    peak = f"{result['peak'] / 2**20:.0f} MiB" if result["peak"] else "-"
    speed = f"{speed_up(row, contender):.2f}x"
    if contender == "numpy":
        speed = f"{result['steady'] * 1000:.1f} ms"
    return f"{speed:>10} {result['first']:6.1f} s {peak:>9}"


def parse_arguments() -> argparse.Namespace:
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=layout)
    parser.add_argument("--npbench", type=Path, metavar="CHECKOUT")
    parser.add_argument("--size", default="M", choices=["S", "M", "L", "paper"], help="NPBench's")
    parser.add_argument("--run", nargs="+", default=CONTENDERS[:3], choices=CONTENDERS)
    parser.add_argument("--only", nargs="+", metavar="KERNEL")
    parser.add_argument("--device", default="cpu", help="for all but NumPy and Numba")
    parser.add_argument("--timeout", type=float, default=120, help="seconds for each process")
    parser.add_argument("--compile-cache", type=Path, help="by default each kernel starts cold")
    parser.add_argument("--json", type=Path, help="append a line for each kernel, for chart.py")
    return parser.parse_args()


def main() -> int:
    options = parse_arguments()
    kernels = [
        k for k in find_kernels(options.npbench) if not options.only or k.name in options.only
    ]
    if not kernels:
        sys.exit("no kernels found: check --npbench and --only")
    columns, rows = ["numpy", *options.run], []
    print(f"{'speed, first call, memory':26}" + "".join(f"{name:>31}" for name in columns))
    for kernel in kernels:
        row: dict = {"kernel": kernel.name} | {c: run_apart(c, kernel, options) for c in columns}
        if row["numpy"]["state"] != "ok":
            sys.exit(f"{kernel.name} does not run under NumPy: {row['numpy']}")
        rows.append(row)
        print(f"{kernel.name:26}" + "".join(f"{describe(row, c):>31}" for c in columns), flush=True)
        if options.json:
            with options.json.open("a", encoding="utf-8") as file:
                file.write(json.dumps(row) + "\n")
    for contender in options.run:
        mean = statistics.geometric_mean(speed_up(row, contender) for row in rows)
        right = sum(row[contender]["state"] == "ok" for row in rows)
        print(f"{contender}: {right} of {len(rows)} right, geometric mean {mean:.2f}x")
    return int(any(row["np2torch"]["state"] != "ok" for row in rows if "np2torch" in row))


if __name__ == "__main__":
    sys.exit(main())
