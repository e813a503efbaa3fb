"""Runs converted examples under torch, and compares them with NumPy."""

import ast
import contextlib
import importlib
import operator
import re
import warnings
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from np2torch import runtime
from np2torch.analysis import dtypes as dt
from np2torch.analysis.values import as_array
from tests.rules import conversion as cv
from tests.rules import inputs
from tests.rules.example import MODULES, RESULT, position, program
from tests.rules.facts import describe, dtype_bit, is_array, leaves, untruth

_TOLERANCES = {dt.FLOAT16: 2e-2, dt.FLOAT32: 2e-4, dt.COMPLEX64: 2e-4}


class _Runtime:
    """The helpers, each imported when first used, so that a broken one fails only its rules."""

    def __getattr__(self, name):
        defines = re.compile(rf"^(def |class )?{name}(\(|:| =)", re.MULTILINE)
        for path in Path(runtime.__file__).parent.glob("*.py"):
            if defines.search(path.read_text("utf-8")):
                module = importlib.import_module(f"{runtime.__name__}.{path.stem}")
                setattr(self, name, getattr(module, name))
                return getattr(module, name)
        raise AttributeError(f"the runtime has no `{name}`")


HELPERS = _Runtime()


def to_numpy(value):
    if isinstance(value, torch.Tensor):
        return value.numpy(force=True)
    if isinstance(value, torch.dtype):
        return np.dtype(str(value).removeprefix("torch."))
    if type(value) in (list, tuple):
        items = type(value)(map(to_numpy, value))
        return value if all(map(operator.is_, items, value)) else items
    return value


def _to_torch(value):
    if (type(value) is np.ndarray or isinstance(value, np.generic)) and dtype_bit(value.dtype):
        return HELPERS.as_tensor(value)
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(_to_torch, value))
    return value


def _on_numpy(function):
    def bridged(*args, **keywords):
        return _to_torch(function(*to_numpy(args), **{k: to_numpy(v) for k, v in keywords.items()}))

    return bridged


_SCOPE = {
    **MODULES,
    "torch": torch,
    "_on_numpy": _on_numpy,
    "_method": lambda owner, name, /, *args, **keywords: getattr(owner, name)(*args, **keywords),
    "_number": lambda value: value.item() if isinstance(value, torch.Tensor) else value,
}


class TorchRun(NamedTuple):
    result: object
    variables: dict
    used: dict  # what each use of the rule under test gave


@cache
def _compiled(text):
    return program(ast.parse(text), "converted")


def under_torch(conversion, given, guarded=False):
    used = {}

    def use(index, value):
        used[index] = value
        return value

    scope = {**_SCOPE, **given, "rt": HELPERS, "_use": use}
    if "random" in conversion.text:
        np.random.seed(0)
    guard = HELPERS.NumPyDtypes() if guarded else contextlib.nullcontext()
    with guard:
        exec(_compiled(conversion.text), scope)
    return TorchRun(scope.get(RESULT), scope, used)


def difference(expected, actual, tolerance):
    """How a torch result differs from NumPy's. Values are ignored if the tolerance is None."""
    if isinstance(expected, np.ndarray) and not isinstance(actual, torch.Tensor):
        return (
            f"expected an array, got {type(actual).__name__}" if dtype_bit(expected.dtype) else None
        )
    if isinstance(expected, list | tuple):
        if not isinstance(actual, list if isinstance(expected, list) else tuple):
            return f"expected a {type(expected).__name__}, got {type(actual).__name__}"
        if len(expected) != len(actual):
            return f"expected {len(expected)} items, got {len(actual)}"
        return next(
            filter(None, (difference(*pair, tolerance) for pair in zip(expected, actual))), None
        )
    if isinstance(expected, np.ndarray | np.number | np.bool | int | float | complex):
        return _numeric_difference(expected, actual, tolerance)
    if isinstance(actual, torch.dtype):
        return None if to_numpy(actual) == expected else f"expected {expected}, got {actual}"
    if isinstance(expected, str | bytes | slice | dict | None) and expected != actual:
        return f"expected {expected!r}, got {actual!r}"
    return None


def _numeric_difference(expected, actual, tolerance):
    if not isinstance(actual, torch.Tensor | int | float | complex):
        return f"expected a number, got {type(actual).__name__}"
    want, got = np.asarray(expected), np.asarray(to_numpy(actual))
    if want.shape != got.shape:
        return f"expected shape {want.shape}, got {got.shape}"
    both_arrays = is_array(expected) and is_array(actual)
    if want.dtype != got.dtype if both_arrays else _category(want) != _category(got):
        return f"expected dtype {want.dtype}, got {got.dtype}"
    if tolerance is None or (want == got).all():
        return None
    if want.dtype.kind in "fc":
        want, got = want.astype(complex), got.astype(complex)
        scale = np.abs(want[np.isfinite(want)]).max(initial=1.0)
        if np.allclose(got, want, tolerance, tolerance * min(scale, 1e3), equal_nan=True):
            return None
    return f"values differ\nNumPy: {expected!r}\ntorch: {actual!r}"


def _category(array):
    return array.dtype.kind.replace("u", "i")


def _tolerance(example, run):
    """That of the narrowest float which the example computes."""
    computed = [n for n in ast.walk(example.tree) if isinstance(n, ast.Call | ast.BinOp)]
    arrays = [leaf for node in computed for leaf in leaves(run.values.get(position(node)))]
    if "out=" in example.code:  # the result is widened afterwards
        arrays += leaves(list(run.inputs.values()))
    return max([1e-9, *(_TOLERANCES.get(dtype_bit(array.dtype), 0) for array in arrays)])


def _shares(first, second):
    if isinstance(first, torch.Tensor) and isinstance(second, torch.Tensor):
        same = first.untyped_storage().data_ptr() == second.untyped_storage().data_ptr()
        return same and first.numel() > 0
    both = isinstance(first, np.ndarray) and isinstance(second, np.ndarray)
    return both and np.may_share_memory(first, second)


def _aliasing_fault(conversion, expected, result, given):
    bindings = [use.binding for use in conversion.uses] + conversion.others
    stale = any((binding.view() or ("",))[0] == "stale" for binding in bindings)
    for want, got in zip(leaves(expected.result), leaves(result)):
        for name, source in expected.inputs.items():
            in_numpy, in_torch = _shares(want, source), _shares(got, given[name])
            if in_torch and not in_numpy:
                return f"the result shares memory with `{name}` in torch only"
            if in_numpy and not in_torch and not stale:
                return f"the result shares memory with `{name}` in NumPy only; is it `stale(...)`?"
    return None


def _declaration_fault(use, value, expected, case, mode):
    binding, rule = use.binding, use.binding.rule
    if not use.rewritten and not (rule.stays and "returns" in rule.entry):
        return None
    symbols = {name: describe(given).dtypes for name, given in expected.inputs.items()}
    usual = case.usual or mode != cv.UNANNOTATED
    if fault := untruth(binding.result(), value, usual, symbols):
        return f"`returns` is wrong: {fault}"
    if mode == cv.EXACT and use.rewritten and binding.view() is None:
        sources = [expected.values.get(position(a.node)) for _, a in binding.given]
        results = leaves(expected.values.get(position(use.node)))
        if any(_shares(result, source) for result in results for source in leaves(sources)):
            return "`returns` says the memory is new, but NumPy gives a view"
    return None


def _fault(rule, example, case, mode, conversion):
    expected = example.under_numpy(case)
    guarded = mode == cv.UNANNOTATED and not case.usual
    given = inputs.torch_inputs(example.names, case)
    try:
        actual = under_torch(conversion, given, guarded)
    except Exception as error:
        # torch refuses to order complex numbers, and that is reported rather than worked round.
        ordered = rule.ordering or any(other.rule.ordering for other in conversion.others)
        arrays = (as_array(value) for value in expected.facts.values())
        if ordered and any(array.dtypes in (dt.COMPLEX64, dt.COMPLEX128) for array in arrays):
            return None
        return f"{type(error).__name__}: {error}"
    draws = rule.stays and any(use.rewritten for use in conversion.uses)
    tolerance = None if draws else _tolerance(example, expected)
    if fault := difference(expected.result, actual.result, tolerance):
        return fault
    for name, value in expected.inputs.items():
        if fault := difference(value, given[name], tolerance):
            return f"`{name}` is left different: {fault}"
    exact_aliasing = mode != cv.UNSHARED and not conversion.bridges
    if exact_aliasing and (fault := _aliasing_fault(conversion, expected, actual.result, given)):
        return fault
    for index, value in actual.used.items():
        use = conversion.uses[index]
        if fault := _declaration_fault(use, value, expected, case, mode):
            return fault
        out = use.rewritten and use.binding.out and getattr(use.binding.out.node, "id", None)
        if actual.variables.get(out) is not None and value is not actual.variables[out]:
            return "the result is not the `out` that was given"
    return None


def _modes(rule, example, case):
    modes = [cv.EXACT, cv.UNKNOWN, cv.OPAQUE]
    if not case.as_python:
        modes.append(cv.UNANNOTATED)
    if any(form.method for form in rule.forms):
        modes.append(cv.RESPELLED)
    if rule.helper and rule.forms:
        modes.append(cv.HELPER)
    if len(example.tree.body) == 1 and any("unshared" in (f.when_source or "") for f in rule.forms):
        modes.append(cv.UNSHARED)
    return modes


def faults(rule, example, must_apply=True):
    """A description of each case in which the example goes wrong."""
    cases = example.cases()
    if must_apply and not cases:
        return [f"{example.code}\n  NumPy raises in every case: {example.last_error!r}"]
    found, reached, conversions = [], False, {}
    in_float64 = next((example.under_numpy(case) for case in cases if case.usual), None)
    for case in cases:
        run, tried = example.under_numpy(case), set()
        for mode in _modes(rule, example, case):
            # Only exact facts differ from one case to the next.
            key = (mode, case if mode in cv.WITH_EXACT_FACTS else _kinds(run))
            if key not in conversions:
                conversions[key] = cv.Conversion(rule, example, run, mode, in_float64)
            conversion = conversions[key]
            used = any(use.rewritten or rule.stays or rule.findings for use in conversion.uses)
            if not (used or conversion.referenced):
                continue
            reached = True
            if conversion.text in tried and mode != cv.UNANNOTATED:
                continue
            tried.add(conversion.text)
            with warnings.catch_warnings(action="ignore"):
                fault = _fault(rule, example, case, mode, conversion)
            if fault:
                found.append(f"{describe_run(example, case, mode, conversion)}\n  {fault}")
                break
    return (
        found
        if reached or rule.stays or not must_apply
        else [f"{example.code}\n  the rule never applies"]
    )


def _kinds(run):
    return tuple((value.kinds, len(value.items or ())) for value in run.facts.values())


def describe_run(example, case, mode, conversion):
    given = inputs.numpy_inputs(sorted(example.names), case)
    shown = ", ".join(
        f"{name}: {value.dtype}{list(value.shape)}" if is_array(value) else f"{name} = {value}"
        for name, value in given.items()
    )
    code = conversion.text.replace("\n", "; ")
    return f"{example.code}\n  with {shown or 'no inputs'}; given {mode}\n  -> {code}"
