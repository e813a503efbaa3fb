"""Converts a module, and runs it or its conversion, recording all that can be seen of the run."""

import contextlib
import io
import sys
import types
import warnings
from collections.abc import Generator
from functools import cache
from typing import NamedTuple

import numpy as np
import torch

from np2torch.analysis.surroundings import Surroundings
from np2torch.model import Options, Unit
from np2torch.rewrite.linker import helper_module, helper_names
from np2torch.translate import translate

PACKAGE = "generated"


class Outcome(NamedTuple):
    result: object
    arguments: tuple
    printed: str
    error: Exception | None


@cache
def _link_helpers():
    """All programs are modules of one package, so its helpers are linked and executed once."""
    package = sys.modules[PACKAGE] = types.ModuleType(PACKAGE)
    package.__path__ = []
    helpers = sys.modules[f"{PACKAGE}._np2torch"] = types.ModuleType(f"{PACKAGE}._np2torch")
    exec(compile(helper_module(helper_names(), None), "_np2torch.py", "exec"), vars(helpers))


def convert(text, **options):
    _link_helpers()
    unit = Unit(f"{PACKAGE}/subject.py", text, f"{PACKAGE}.subject", package=PACKAGE)
    return translate(unit, Surroundings(), Options(traceback=True, compile="never", **options))


def leaves(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [leaf for item in value for leaf in leaves(item)]
    return [value]


def _as_tensor(value):
    is_array = isinstance(value, np.ndarray | np.generic)
    return torch.from_numpy(np.array(value, order="K")) if is_array else value


def _snapshot(value):
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(_snapshot, value))
    if isinstance(value, torch.Tensor):
        return value.clone()
    return value.copy() if isinstance(value, np.ndarray) else value


def run(text, call="()", tensors=False, strict=False, names=()):
    """With `strict`, what NumPy warns of is an error: the result is then often undefined."""
    arguments = eval(call, dict(names, np=np))
    if tensors:
        arguments = tuple(map(_as_tensor, arguments))
    module = sys.modules[f"{PACKAGE}.subject"] = types.ModuleType(f"{PACKAGE}.subject")
    module.__package__, scope = PACKAGE, vars(module)
    result, error, printed = None, None, io.StringIO()
    np.random.seed(0)
    with (
        warnings.catch_warnings(action="error" if strict else "ignore"),
        np.errstate(divide="ignore"),
        np.printoptions(),
        contextlib.redirect_stdout(printed),
    ):
        try:
            exec(compile(text, "subject.py", "exec"), scope)
            result = scope["subject"](*arguments)
            if isinstance(result, Generator):
                yielded, result = result, []
                for value in yielded:
                    result.append(_snapshot(value))
        except Exception as raised:
            error = raised
    return Outcome(result, arguments, printed.getvalue(), error)
