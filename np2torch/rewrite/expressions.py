"""One walk over an expression, innermost part first, that hands each node to its rewrite."""

import ast
from collections.abc import Callable
from typing import Any

from np2torch.analysis import ranks as rk
from np2torch.analysis import values as vl
from np2torch.analysis.facts import Route
from np2torch.rewrite import bridges, indexing, numpy_names, operators, python_calls, text
from np2torch.rewrite.port import Port
from np2torch.syntax import precedence as pr
from np2torch.syntax.walking import children


def rewrite(port: Port, node: ast.AST) -> None:
    facts = port.facts
    if isinstance(node, ast.Lambda):
        _lambda(port, node)
    else:
        rewrite_parts(port, node)
        if handler := _HANDLERS.get(type(node)):
            handler(port, node)
    if node in facts.elements:
        _copy_element(port, node)
    if node in facts.iterated_elements:
        port.wrap(node, "elements")
    if node in facts.adopted:
        port.wrap(node, "to_torch")


def rewrite_parts(port: Port, node: ast.AST) -> None:
    for child in children(node):
        if not isinstance(child, ast.Constant):
            rewrite(port, child)


def _copy_element(port: Port, node: ast.AST) -> None:
    value = port.value(node)
    if not isinstance(getattr(node, "ctx", None), ast.Load):
        return
    if value.only(vl.TENSOR) and value.rank == 0:
        port.method(node, "clone()")
    else:
        port.wrap(node, "element")


def _lambda(port: Port, node: ast.Lambda) -> None:
    guarded, port.always_guarded = port.always_guarded, False  # it may run later
    rewrite_parts(port, node)
    port.always_guarded = guarded
    # One that is stored or returned may be called with ndarrays.
    escapes = isinstance(port.parent(node), ast.Return | ast.Assign | ast.Dict | ast.List)
    if escapes and port.editor.changed(node) and not port.function.native:
        port.wrap(node, "numpy_compatible" if port.function.faced else "accepts_arrays")


def _reference(port: Port, node: ast.Name | ast.Attribute) -> None:
    if (site := port.facts.sites.get(node)) and isinstance(node.ctx, ast.Load):
        numpy_names.rewrite_reference(port, node, site)
    elif isinstance(node, ast.Name) and _is_shared_constant(port, node):
        # It was made on import, and this moves it to the device of the call.
        port.editor.replace(node, f"{port.torch('as_tensor')}({node.id})", pr.ATOM)


def _is_shared_constant(port: Port, node: ast.Name) -> bool:
    variable, value = port.facts.scopes.variable.get(node), port.value(node)
    if not variable or not variable.is_global or port.function.is_module:
        return False
    if not value.only(vl.TENSOR) or value.ranks == rk.SCALAR or len(variable.bindings) > 1:
        return False
    user = port.facts.sites.get(port.parents[node])
    if user and not port.value(port.parents[node]).holds(vl.TENSOR):  # its shape, say
        return False
    return not any(value.memory & each.written for each in port.facts.functions.values())


def _subscript(port: Port, node: ast.Subscript) -> None:
    if isinstance(node.ctx, ast.Load | ast.Del):
        indexing.subscript(port, node)


def _binary(port: Port, node: ast.BinOp) -> None:
    if isinstance(node.op, ast.Mod) and port.value(node.left).only(vl.STR):
        text.percent(port, node)
    else:
        operators.binary(port, node)


def _unary(port: Port, node: ast.UnaryOp) -> None:
    value = port.value(node.operand)
    if isinstance(node.op, ast.UAdd) and value.only(vl.TENSOR):
        port.editor.replace(node, f"{port.editor.operand(node.operand)}.clone()", pr.ATOM)
    elif isinstance(node.op, ast.UAdd) and value.may_be(vl.TENSOR):  # torch's returns its operand
        port.wrap(node, "shallow_copy")


def _keys(port: Port, node: ast.Dict | ast.DictComp | ast.Set | ast.SetComp) -> None:
    single = getattr(node, "key", None) or getattr(node, "elt", None)
    for key in [single] if single else getattr(node, "keys", None) or getattr(node, "elts", []):
        if key is not None:
            port.make_hashable(key)


def _call(port: Port, node: ast.Call) -> None:
    site = port.facts.sites.get(node)
    if site is None:
        return
    match site.route:
        case Route.RULE:
            numpy_names.rewrite_call(port, node, site)
        case Route.ANY_ARRAY:
            port.editor.replace(node.func, port.helper("array_of_any"))
        case Route.CAST:
            numpy_names.rewrite_cast(port, node)
        case Route.ROUND_TRIP:
            numpy_names.rewrite_round_trip(port, node, site)
        case Route.BRIDGE | Route.RAW_BRIDGE:
            bridges.bridge(port, node, site)
        case Route.OUTPUT:
            bridges.output(port, node, site)
        case Route.DRAW:
            bridges.draw(port, node, site)
        case Route.CALLBACK:
            port.wrap(node.func, "callback")
        case Route.PROJECT:
            bridges.project_call(port, node, site)
        case Route.CONSTRUCT:
            bridges.construct(port, node)
        case Route.BUILTIN:
            python_calls.builtin(port, node, site)
        case Route.MATH:
            python_calls.math_function(port, node, site)
        case Route.CONTAINER:
            python_calls.container_method(port, node, site)
        case Route.PLAIN if site.code:
            port.bridged.add(port.function)
            port.report(node, site.code, "warning", "this value has no tensor form")


_HANDLERS: dict[type, Callable[[Port, Any], None]] = {
    ast.Name: _reference,
    ast.Attribute: _reference,
    ast.Subscript: _subscript,
    ast.Call: _call,
    ast.BinOp: _binary,
    ast.UnaryOp: _unary,
    ast.Compare: operators.comparison,
    ast.FormattedValue: text.field,
    **dict.fromkeys((ast.Dict, ast.DictComp, ast.Set, ast.SetComp), _keys),
}
