"""Rewriting the calls that leave converted code."""

import ast

from np2torch.analysis import values as vl
from np2torch.analysis.arguments import arguments_of, differs_in_torch
from np2torch.analysis.facts import Route, Site
from np2torch.rewrite.port import Port
from np2torch.syntax import precedence as pr


def bridge(port: Port, node: ast.Call, site: Site) -> None:
    raw = ", raw=True" * (site.route is Route.RAW_BRIDGE)
    callee = f"{port.helper('via_numpy')}({port.argument(node.func)}{raw})"
    port.editor.replace(node.func, callee, pr.ATOM)
    if site.code:
        port.bridged.add(port.function)
        port.report(node, site.code, "warning", f"`{site.name}` stays on NumPy, behind a bridge")
    elif any(port.value(argument).holds(vl.TENSOR) for argument in arguments_of(node)):
        name = port.editor.parsed.source(node.func).splitlines()[0]
        port.report(node, "other-library", "note", f"`{name}` is given ndarrays, on the host")


def output(port: Port, node: ast.Call, site: Site) -> None:
    """A call whose arguments only leave the program."""
    if site.binding and site.binding.method and isinstance(node.func, ast.Attribute):
        port.show(node.func.value)
    arguments = arguments_of(node)
    if any(_is_converted_function(port, argument) for argument in arguments):
        return bridge(port, node, site._replace(route=Route.RAW_BRIDGE))
    for argument in arguments:
        port.show(argument)
    if site.code:
        port.report(node, site.code, "warning", f"`{site.name}` gives a value with no tensor form")


def _is_converted_function(port: Port, node: ast.expr) -> bool:
    value = port.value(node)
    return value.only(vl.CALLABLE) and any(t.startswith(("def:", "lambda:")) for t in value.targets)


def draw(port: Port, node: ast.Call, site: Site) -> None:
    """NumPy's generators stay, so that seeded results do not change."""
    result = port.value(node)
    if any(differs_in_torch(port.value(argument)) for argument in arguments_of(node)):
        port.wrap(node.func, "via_numpy")
    elif result.holds(vl.TENSOR):
        port.wrap(node, "as_tensor" if result.only(vl.TENSOR) else "to_torch")
    if result.only(vl.TENSOR):
        port.report(node, "host-copy", "note", "these random numbers are drawn on the host")


def project_call(port: Port, node: ast.Call, site: Site) -> None:
    """A private function has no entry decorator, so its callers hand it tensors."""
    if not any(callee.internal and callee.converts for callee in site.callees):
        return
    for argument in arguments_of(node):
        if port.value(argument).holds(vl.NDARRAY):
            port.wrap(argument, "to_torch")


def construct(port: Port, node: ast.Call) -> None:
    for argument in arguments_of(node):
        store_for_caller(port, argument)


def store_for_caller(port: Port, node: ast.expr) -> None:
    """A value that goes where a NumPy caller may look, out of the entry decorator's sight."""
    value = port.value(node)
    if port.facts.faced and value.holds(vl.TENSOR) and not port.function.native:
        port.wrap(node, "for_caller")
