"""Rewriting `except` clauses, which would miss the classes that torch raises."""

import ast

from np2torch.analysis import values as vl
from np2torch.analysis.facts import Route
from np2torch.rewrite.port import Port
from np2torch.syntax import precedence as pr
from np2torch.syntax.walking import walk

_LINALG_ERRORS = ("numpy.linalg.LinAlgError", "scipy.linalg.LinAlgError")
# Torch raises RuntimeError in place of the others, so that one would catch too much.
_RAISED_OTHERWISE = (
    "builtins.RuntimeError",
    "builtins.ValueError",
    "builtins.TypeError",
    "numpy.exceptions.AxisError",
)
_OPERATIONS = (ast.BinOp, ast.Compare, ast.AugAssign, ast.Subscript, ast.UnaryOp, ast.BoolOp)
_OPERATIONS_AND_TESTS = (*_OPERATIONS, ast.If, ast.IfExp, ast.While, ast.Assert)


def rewrite_handler(port: Port, handler: ast.ExceptHandler) -> None:
    if handler.type is None:
        return
    if port.function.native and port.facts.origin(handler.type) == "builtins.RuntimeError":
        return  # it was written for torch
    classes = getattr(handler.type, "elts", [handler.type])
    origins = [port.facts.origin(entry) for entry in classes]
    listed = _is_constant(port, handler.type)
    if not listed and not any(origin in _LINALG_ERRORS + _RAISED_OTHERWISE for origin in origins):
        return
    body = getattr(port.parent(handler), "body", [])
    if any(_runs_torch(port, node) for statement in body for node in walk(statement)):
        for entry, origin in zip(classes, origins):
            if origin in _LINALG_ERRORS:
                port.editor.replace(entry, port.torch("linalg.LinAlgError"))
        port.editor.replace(handler.type, port.call("caught_as", *classes))


def rewrite_suppress(port: Port, node: ast.With) -> None:
    """`suppress` takes its classes before any error, so it gets torch's general one too."""
    for call in (item.context_expr for item in node.items):
        if isinstance(call, ast.Call) and port.facts.origin(call.func) == "contextlib.suppress":
            origins = set(map(port.facts.origin, call.args))
            if (
                origins & {*_LINALG_ERRORS, *_RAISED_OTHERWISE}
                and "builtins.RuntimeError" not in origins
            ):
                if any(_runs_torch(port, part) for inner in node.body for part in ast.walk(inner)):
                    last = call.args[-1]
                    port.editor.replace(last, f"{port.argument(last)}, RuntimeError", pr.ATOM)


def _is_constant(port: Port, classes: ast.expr) -> bool:
    """A name for a tuple of classes."""
    variable = port.facts.scopes.variable.get(classes)
    assigned = (
        (getattr(port.parent(binding), "value", None) for binding in variable.bindings)
        if variable
        else ()
    )
    return any(isinstance(value, ast.Tuple) for value in assigned)


def _runs_torch(port: Port, node: ast.AST) -> bool:
    if site := port.facts.sites.get(node):
        if site.name in ("float", "int", "bool", "max", "min", "sorted", "sum"):
            return any(port.value(given).holds(vl.TENSOR) for given in getattr(node, "args", ()))
        return site.route in (Route.RULE, Route.PROJECT) and isinstance(node, ast.Call)
    if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
        return False
    children = ast.iter_child_nodes(node) if isinstance(node, _OPERATIONS_AND_TESTS) else ()
    return any(port.facts.values.get(child, vl.NEVER).may_be(vl.TENSOR) for child in children)
