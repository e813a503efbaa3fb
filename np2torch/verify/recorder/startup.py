"""Starts the recorder in a process, once."""

import contextlib
import functools
import importlib.machinery
import importlib.util
import json
import os
import random
import sys
from collections.abc import Iterator

from . import watching
from .importing import Redirector
from .randomness import seeding_numpy
from .session import Recorder
from .verdicts import noting_tests

PLAN_FILE = "plan.json"
_FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


@functools.cache
def start() -> Recorder:
    with open(os.path.join(_FOLDER, PLAN_FILE), encoding="utf-8") as file:
        plan = json.load(file)
    recorder = Recorder(plan)
    hooks = {
        "numpy.random": functools.partial(seeding_numpy, recorder.next_seed),
        "pytest": functools.partial(noting_tests, plan["records"]),
        "torch": functools.partial(_importing_torch, recorder, plan["device"]),
        "torch._dynamo": functools.partial(_importing_compiler, recorder),
        "torch._inductor.compile_fx": functools.partial(_as_compile_time, recorder),
    }
    Redirector(plan["root"], plan["scratch"], dict(hooks)).install()
    random.seed(0)
    sys.setrecursionlimit(2 * sys.getrecursionlimit())  # each watched call takes two frames
    return recorder


def run_hidden_sitecustomize() -> None:
    """Runs the `sitecustomize` that Python would have found, had ours not come first."""
    others = [entry for entry in sys.path if os.path.abspath(entry) != _FOLDER]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec is not None and spec.loader is not None:
        module = sys.modules["sitecustomize"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


@contextlib.contextmanager
def _importing_torch(recorder: Recorder, device: str | None) -> Iterator[None]:
    yield
    torch = sys.modules["torch"]
    watching.is_compiling = torch.compiler.is_compiling
    torch.default_generator.manual_seed(0)
    if device is None:
        return
    try:
        torch.ones(1, dtype=torch.float64, device=device).cpu()
    except Exception as error:
        recorder.journal.add({"error": f"torch cannot use the device {device}: {error}"})
        raise
    torch.set_default_device(device)
    if torch.device(device).type != "cpu":
        torch.manual_seed(0)
        recorder.synchronize = functools.partial(torch.accelerator.synchronize, device)


@contextlib.contextmanager
def _as_compile_time(recorder: Recorder) -> Iterator[None]:
    recorder.compiling(+1)
    try:
        yield
    finally:
        recorder.compiling(-1)


@contextlib.contextmanager
def _importing_compiler(recorder: Recorder) -> Iterator[None]:
    with _as_compile_time(recorder):
        yield
    callbacks = sys.modules["torch._dynamo"].callback_handler
    callbacks.register_start_callback(lambda *_: recorder.compiling(+1))
    callbacks.register_end_callback(lambda *_: recorder.compiling(-1))
