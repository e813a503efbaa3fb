"""Making a cast once, where a variable would otherwise get the same one at each use."""

import ast

from np2torch.analysis import values as vl
from np2torch.analysis.facts import FunctionFacts, Route
from np2torch.analysis.scopes import Variable
from np2torch.rewrite.casts import needed_cast
from np2torch.rewrite.port import Port


def hoist_casts(port: Port, function: FunctionFacts) -> None:
    for variable in function.scope.variables.values():
        if len(variable.loads) > 1 and not variable.captured:
            _hoist(port, function, variable)


def _hoist(port: Port, function: FunctionFacts, variable: Variable) -> None:
    """Looks at the statements after the last one that assigns the variable."""
    last = max(_statement(port, function, binding).lineno for binding in variable.bindings)
    loads = [load for load in variable.loads if _statement(port, function, load).lineno > last]
    loads = [load for load in loads if not _reads_shape(port, load)]
    casts = {_cast_at(port, load) for load in loads}
    if len(loads) < 2 or len(casts) > 1 or not (cast := casts.pop()):
        return
    first = min((_statement(port, function, load) for load in loads), key=lambda s: s.lineno)
    # On a path that does not use it, it may be unbound or may be something else.
    bound = any(
        isinstance(binding, ast.arg) or port.parent(port.parents[binding]) is function.node
        for binding in variable.bindings
    )
    if bound and isinstance(first, ast.stmt) and first not in port.facts.skipped:
        name = variable.name
        code = name + cast if cast.startswith(".") else f"{port.helper(cast)}({name})"
        port.editor.insert_before(first, f"{name} = {code}")
        port.cast_already.update(loads)


def _statement(port: Port, function: FunctionFacts, node: ast.AST) -> ast.stmt:
    """The statement of the function's body that holds a node; for a parameter, the `def`."""
    node = node if isinstance(node, ast.arg) else port.editor.parsed.statement(node)
    if node is function.node:  # in a default
        return function.node
    while (parent := port.parents[node]) is not function.node:
        node = parent
    return node if isinstance(node, ast.stmt) else function.node


def _reads_shape(port: Port, load: ast.Name) -> bool:
    site = port.facts.sites.get(port.parents[load])
    return site is not None and site.name in ("len", "ndarray.shape", "ndarray.ndim")


def _cast_at(port: Port, load: ast.Name) -> str | None:
    user = port.parents[load]
    user = port.parents[user] if isinstance(user, ast.Attribute | ast.keyword) else user
    site, value = port.facts.sites.get(user), port.value(load)
    if not site or site.route is not Route.RULE or not site.binding or site.uncertain:
        return None
    if not value.only(vl.TENSOR | vl.NUMBER | vl.SEQUENCE) or site.binding.view():
        return None
    if site.binding.template(unshared=False) is None or site.binding.loop_dtype:
        return None
    kinds = [parameter.kind for parameter, given in site.binding.given if given.node is load]
    if kinds not in (["floating"], ["inexact"], ["array"]):
        return None
    return needed_cast(value, kinds[0] or "")
