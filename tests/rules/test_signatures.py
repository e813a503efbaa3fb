"""Signatures in the tables agree with NumPy's own, and helpers accept what they are handed."""

import importlib
import inspect

import numpy as np
import pytest

from np2torch.analysis.values import VARIES
from tests.rules.example import entries
from tests.rules.harness import HELPERS

ENTRIES = {name: rule for name, rule in entries().items() if rule.has_signature}
POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


def real_object(name):
    """None for a name that this version does not have."""
    root, *path = name.split(".")
    found = getattr(np, root) if root in ("ndarray", "dtype") else importlib.import_module(root)
    for attribute in path:
        found = getattr(found, attribute, None)
    return found


def real_parameters(function):
    try:
        return inspect.signature(function).parameters
    except (TypeError, ValueError):
        return None


def takes(real, kind):
    return any(parameter.kind == kind for parameter in real.values())


def disagreements(rule, real):
    """Where the same call would mean one thing to the rule and another to the real function."""
    in_order = [parameter for parameter in real.values() if parameter.kind in POSITIONAL]
    for declared, actual in zip(rule.positional, in_order):
        if declared.name != actual.name and declared.name in real and not declared.implied:
            yield f"`{declared.name}` is declared in the place of `{actual.name}`"
    for declared in rule.parameters:
        actual, default = real.get(declared.name), declared.omitted.constant
        if actual is None or default is VARIES or default is None:
            continue
        if isinstance(actual.default, int | float | str) and actual.default != default:
            yield f"`{declared.name}` defaults to {actual.default!r}, not {default!r}"


def unknown_keywords(rule, real):
    if takes(real, inspect.Parameter.VAR_KEYWORD):
        return []
    by_keyword = [p for p in rule.parameters if p.passing in ("either", "keyword")]
    return [p.name for p in by_keyword if p.name not in real and not p.implied and p.kind != "out"]


@pytest.mark.parametrize("rule", ENTRIES.values(), ids=ENTRIES)
def test_signature(rule):
    faults = []
    for name in (rule.name, *rule.entry.get("also", ())):
        real = None if name.startswith("np2torch.") else real_parameters(real_object(name))
        if real is None:
            continue
        faults += [f"{name}: {fault}" for fault in disagreements(rule, real)]
        if name == rule.name:
            in_order = [parameter for parameter in real.values() if parameter.kind in POSITIONAL]
            unnamed = {
                declared.name
                for declared, actual in zip(rule.positional, in_order)
                if actual.kind == inspect.Parameter.POSITIONAL_ONLY
            }
            strangers = set(unknown_keywords(rule, real)) - unnamed
            faults += [f"{name} has no parameter `{keyword}`" for keyword in sorted(strangers)]
    if rule.helper and (real := real_parameters(getattr(HELPERS, rule.helper))):
        optional = {p.name for p in rule.parameters if not p.required}
        faults += [f"helper {rule.helper}: {fault}" for fault in disagreements(rule, real)]
        faults += [
            f"helper {rule.helper} has no parameter `{keyword}`"
            for keyword in unknown_keywords(rule, real)
            if keyword in optional or not rule.name.startswith("ndarray.")
        ]
    assert not faults, "\n".join(faults)
