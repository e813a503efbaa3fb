"""Every example of every rule gives the same result under NumPy and, converted, under torch."""

import ast
import re

import pytest

from tests.rules.example import Example, entries
from tests.rules.harness import faults

ENTRIES = {
    name: rule
    for name, rule in entries().items()
    if rule.forms or rule.helper or "examples" in rule.entry
    if not rule.name.startswith("np2torch.")
}
SHOWN = 4


def spelled(name):
    return re.sub(r"^numpy\.", "np.", name)


def written_examples(rule):
    specs = rule.entry.get("examples", [] if rule.parameters else [spelled(rule.name)])
    return [spec if isinstance(spec, dict) else {"code": spec} for spec in specs]


def in_float64(spec, code):
    return Example(spec | {"code": code, "dtypes": Example(spec).dtypes[:1]})


def under_other_names(rule, spec):
    own = re.compile(rf"\b{re.escape(spelled(rule.name))}(?![\w.])")
    for name in rule.entry.get("also", ()):
        if own.search(spec["code"]) and not name.startswith("ndarray.") and "*" not in name:
            yield in_float64(spec, own.sub(spelled(name), spec["code"]))


def with_out(rule, spec):
    """`out=` is filled and comes back, and an `out` that turns out to be None is no `out`."""
    *setup, last = ast.parse(spec["code"]).body
    call = getattr(last, "value", None)
    calls_rule = isinstance(call, ast.Call) and ast.unparse(call.func) == spelled(rule.name)
    if rule.out and calls_rule and not setup and "out=" not in spec["code"]:
        plain = ast.unparse(call)
        filled = f"{plain[:-1]}, {rule.out.name}=given)"
        yield in_float64(spec, f"given = np.zeros_like({plain}); {filled}")
        yield in_float64(spec, f"given = None; {filled}")


@pytest.mark.parametrize("rule", ENTRIES.values(), ids=ENTRIES)
def test_rule(rule):
    specs = written_examples(rule)
    assert specs, "a rule that rewrites needs examples"
    results = [faults(rule, Example(spec)) for spec in specs]
    derived = [example for spec in specs for example in under_other_names(rule, spec)]
    derived += with_out(rule, specs[0])
    results += [faults(rule, example, must_apply=False) for example in derived]
    reports = []
    for found in results:
        reports += found[:SHOWN]
        if len(found) > SHOWN:
            reports.append(f"  ... and in {len(found) - SHOWN} more cases")
    if reports:
        pytest.fail("\n".join(reports), pytrace=False)
