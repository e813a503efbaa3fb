"""Converted examples give right gradients, and stay on the device of their inputs."""

import ast
import warnings

import pytest
import torch

from tests.rules import conversion as cv
from tests.rules import inputs
from tests.rules.example import Example, entries
from tests.rules.facts import leaves
from tests.rules.harness import describe_run, under_torch

REWRITING = {
    name: rule
    for name, rule in entries().items()
    if (rule.forms or rule.helper) and not rule.stays and rule.parameters
}
DIFFERENTIABLE = {name: rule for name, rule in REWRITING.items() if rule.differentiable}
ON_DEVICE = {name: rule for name, rule in REWRITING.items() if not rule.host}
# Moves that bring the inputs into a function's domain.
DOMAINS = (lambda x: x, lambda x: x.abs() / 16 + 0.05, lambda x: x.abs() + 1.5)


def conversions(rule):
    """Each example that runs wholly on torch, in float64, with and without knowing that."""
    for spec in rule.entry.get("examples", ()):
        example = Example(spec)
        runnable = (inputs.Case("float64", "float64", rank) for rank in (2, 1, 3, 0))
        runnable = (case for case in runnable if case.rank in example.ranks)
        case = next(filter(example.under_numpy, runnable), None)
        if case is None or "float64" not in example.dtypes or not example.names - {"s"}:
            continue
        seen = set()
        for mode in (cv.EXACT, cv.UNKNOWN):
            conversion = cv.Conversion(rule, example, example.under_numpy(case), mode)
            if conversion.uses and not conversion.bridges and conversion.text not in seen:
                seen.add(conversion.text)
                yield example, case, conversion


def as_function(conversion, given, names):
    def function(*tensors):
        arguments = {name: tensor.clone() for name, tensor in zip(names, tensors)}
        if "spd" in arguments:
            arguments["spd"] = (arguments["spd"] + arguments["spd"].T) / 2
        run = under_torch(conversion, given | arguments)
        outputs = leaves(run.result) or list(arguments.values())
        outputs = [torch.view_as_real(x.resolve_conj()) if x.is_complex() else x for x in outputs]
        parts = [x.reshape(-1) for x in outputs if x.dtype == torch.float64]
        return torch.cat(parts) if parts else None

    return function


def gradient_fault(example, case, conversion):
    given = inputs.torch_inputs(example.names, case)
    names = sorted(example.names & {*inputs.FIRST, *inputs.SECOND})
    function = as_function(conversion, given, names)
    for domain in DOMAINS if names else ():
        point = [domain(given[name]) for name in names]
        output = function(*point)
        if output is None or not output.numel():
            return None
        if output.isfinite().all():
            point = [tensor.requires_grad_() for tensor in point]
            try:
                torch.autograd.gradcheck(
                    function, point, fast_mode=True, check_undefined_grad=False
                )
            except Exception as error:
                return f"{type(error).__name__}: {str(error)[:300]}"
            return None
    return None


def device_fault(example, case, conversion):
    given = inputs.torch_inputs(example.names, case)
    expected = under_torch(conversion, dict(given)).result
    on_meta = {k: v.to("meta") if isinstance(v, torch.Tensor) else v for k, v in given.items()}
    # A tensor made from nothing but numbers and lists goes to the default device.
    creates = "rt.as_tensor(" in conversion.text or "rt.operand(" in conversion.text
    creates |= any(
        isinstance(node, ast.Call) and not any(reads_inputs(part) for part in ast.walk(node))
        for node in ast.walk(example.tree)
    )
    try:
        with torch.device("meta" if creates else "cpu"):
            actual = under_torch(conversion, on_meta).result
    except Exception as error:
        return f"{type(error).__name__}: {str(error)[:300]}"
    wanted = [("meta", tensor.shape, tensor.dtype) for tensor in leaves(expected)]
    found = [(tensor.device.type, tensor.shape, tensor.dtype) for tensor in leaves(actual)]
    return None if found == wanted else f"expected {wanted}, got {found}"


def reads_inputs(node):
    return isinstance(node, ast.Name) and node.id in inputs.NAMES - {"s"}


def reads_on_host(example, conversion):
    """Whether some part of the example, other than the rule, needs the values."""
    for node in ast.walk(example.tree):
        if isinstance(node, ast.Subscript) and any(map(reads_inputs, ast.walk(node.slice))):
            return True
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("int", "float", "bool"):
            return True
    bindings = [use.binding for use in conversion.uses] + conversion.others
    return "_number(" in conversion.text or any(binding.reads_on_host() for binding in bindings)


def report(example, case, conversion, fault):
    if fault:
        pytest.fail(f"{describe_run(example, case, conversion.mode, conversion)}\n  {fault}", False)


@pytest.fixture(autouse=True)
def seeded_and_quiet():
    torch.manual_seed(0)
    with warnings.catch_warnings(action="ignore"):
        yield


@pytest.mark.parametrize("rule", DIFFERENTIABLE.values(), ids=DIFFERENTIABLE)
def test_gradcheck(rule):
    for example, case, conversion in conversions(rule):
        if all(other.rule.differentiable for other in conversion.others):
            report(example, case, conversion, gradient_fault(example, case, conversion))


@pytest.mark.parametrize("rule", ON_DEVICE.values(), ids=ON_DEVICE)
def test_meta_device(rule):
    for example, case, conversion in conversions(rule):
        if not reads_on_host(example, conversion):
            report(example, case, conversion, device_fault(example, case, conversion))
