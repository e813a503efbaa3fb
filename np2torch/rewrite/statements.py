"""Rewriting the statements of a function that is converted."""

import ast

from np2torch.analysis import values as vl
from np2torch.analysis.definitions import is_receiver
from np2torch.analysis.facts import Route
from np2torch.analysis.numpy_calls import ERROR_STATES
from np2torch.analysis.placement import is_ported
from np2torch.analysis.scopes import FunctionNode
from np2torch.analysis.values import Value
from np2torch.rewrite import annotations, indexing, updates
from np2torch.rewrite.bridges import store_for_caller
from np2torch.rewrite.expressions import rewrite, rewrite_parts
from np2torch.rewrite.handlers import rewrite_handler, rewrite_suppress
from np2torch.rewrite.port import Port
from np2torch.rewrite.python_calls import is_kept
from np2torch.syntax.walking import walk

# Python and NumPy insist on the type that these methods return.
_PROTOCOL_RESULTS = {"__array__": "to_numpy"} | dict.fromkeys(
    ("__float__", "__int__", "__index__", "__bool__", "__len__", "__complex__"), "hashable"
)
_ON_NUMPY = (Route.BRIDGE, Route.RAW_BRIDGE, Route.CALLBACK, Route.PROJECT, Route.PLAIN)


def rewrite_block(port: Port, body: list[ast.stmt]) -> None:
    for statement in body:
        if statement in port.facts.skipped:
            _surround_skipped(port, statement)
        elif isinstance(statement, ast.ClassDef):
            rewrite_block(port, statement.body)
        elif not isinstance(statement, FunctionNode):
            _statement(port, statement)


def _statement(port: Port, node: ast.stmt) -> None:
    match node:
        case ast.Assign() | ast.AnnAssign():
            _assignment(port, node)
        case ast.AugAssign():
            rewrite_parts(port, node.target)
            rewrite(port, node.value)
            updates.augmented(port, node)
        case ast.Return(value=ast.expr() as value):
            rewrite(port, value)
            _return(port, value)
        case ast.Expr() if port.unit.notebook and port.parent(node) is port.function.node:
            rewrite(port, node.value)
            port.show(node.value)  # a cell displays its last value
        case _:
            _parts(port, node)
    if isinstance(node, ast.With):
        rewrite_suppress(port, node)
        _drop_error_state(port, node)


def _parts(port: Port, node: ast.AST) -> None:
    for name, field in ast.iter_fields(node):
        children = field if isinstance(field, list) else [field]
        if name in ("body", "orelse", "finalbody"):
            rewrite_block(port, children)
            continue
        for child in children:
            if isinstance(child, ast.ExceptHandler):
                rewrite_handler(port, child)
                rewrite_block(port, child.body)
            elif isinstance(child, ast.match_case | ast.withitem):
                _parts(port, child)
            elif isinstance(child, ast.expr):
                rewrite(port, child)


def _assignment(port: Port, node: ast.Assign | ast.AnnAssign) -> None:
    editor, source = port.editor, node.value
    if isinstance(node, ast.AnnAssign):
        annotations.rewrite_annotation(port, node.annotation)
    if source is None or source not in port.facts.values:
        return
    targets: list[ast.expr] = node.targets if isinstance(node, ast.Assign) else [node.target]
    rewrite(port, source)
    for target in targets:
        _target(port, target, source if len(targets) == 1 else None, port.value(source))
    reshaped = [target for target in targets if _sets_shape(port, target)]
    if reshaped:
        _reshape_instead(port, node, targets, reshaped)
    elif len(targets) == 1 and editor.changed(source) and isinstance(node, ast.Assign):
        if editor.code(targets[0]) == editor.code(source):
            editor.remove(node)


def _target(port: Port, target: ast.expr, source: ast.expr | None, value: Value) -> None:
    facts = port.facts
    if isinstance(target, ast.Tuple | ast.List):
        sources = getattr(source, "elts", [])
        paired = len(sources) == len(target.elts)
        paired &= not any(isinstance(each, ast.Starred) for each in (*sources, *target.elts))
        for position, each in enumerate(target.elts):
            _target(port, each, sources[position] if paired else None, port.value(each))
        return
    rewrite_parts(port, target)
    if isinstance(target, ast.Subscript):
        indexing.store(port, target, source, value)
        base = port.value(target.value)
        if source and base.only(vl.CONTAINER | vl.NONE) and is_kept(base):
            store_for_caller(port, source)
    elif source is None or not value.holds(vl.TENSOR):
        return
    elif isinstance(target, ast.Attribute) and not is_receiver(target.value, facts):
        base = port.value(target.value)
        if base.may_be(vl.FOREIGN | vl.EXOTIC):
            port.wrap(source, "to_numpy")
        elif not base.only(vl.TENSOR | vl.NUMBER):
            store_for_caller(port, source)
    elif (variable := facts.scopes.variable.get(target)) and variable.is_global:
        if facts.top.verbatim:
            port.wrap(source, "to_numpy")


def _sets_shape(port: Port, target: ast.expr) -> bool:
    if not isinstance(target, ast.Attribute) or target.attr != "shape":
        return False
    base = port.value(target.value)
    return base.may_be(vl.TENSOR) and not base.may_be(vl.OBJECT)


def _reshape_instead(
    port: Port, node: ast.Assign | ast.AnnAssign, targets: list[ast.expr], reshaped: list[ast.expr]
) -> None:
    assert node.value
    editor, shape, lines = port.editor, port.argument(node.value), []
    if len(targets) > 1:
        others = [editor.code(target) for target in targets if target not in reshaped]
        name = port.fresh_name("shape")
        lines, shape = [" = ".join([name, *others, shape])], name
    for target in reshaped:
        array = editor.code(target.value)  # type: ignore[attr-defined]
        lines.append(f"{array} = {array}.reshape({shape})")
    editor.replace_statement(node, "\n".join(lines))


def _return(port: Port, value: ast.expr) -> None:
    """Give NumPy's values where no entry decorator does, as in code that mixes both libraries."""
    function = port.function
    if function.has_self and port.value(value).may_be(vl.TENSOR):
        if helper := _PROTOCOL_RESULTS.get(function.node.name):
            return port.wrap(value, helper)
    if not (function.native and function.faced) or is_ported(function):
        return
    if function.node.name.startswith("_"):
        return
    for part in getattr(value, "elts", [value]):
        if port.value(part).may_be(vl.TENSOR) and not port.value(part).may_be(vl.NATIVE):
            port.wrap(part, "to_numpy")


def _drop_error_state(port: Port, node: ast.With) -> None:
    """Torch gives no floating-point warnings, so there are none left to silence."""
    calls = [item.context_expr for item in node.items if not item.optional_vars]
    origins = [port.facts.origin(getattr(call, "func", call)) for call in calls]
    if port.function.native or len(calls) < len(node.items) or not ERROR_STATES.issuperset(origins):
        return
    for inner in (part for statement in node.body for part in walk(statement)):
        site, value = port.facts.sites.get(inner), port.facts.values.get(inner, vl.NEVER)
        if (site and site.route in _ON_NUMPY) or value.may_be(vl.NDARRAY | vl.EXOTIC):
            return
        if inner in port.facts.skipped or isinstance(inner, FunctionNode):
            return
    port.editor.replace_statement(node, port.editor.statement_code(node.body))


def _surround_skipped(port: Port, statement: ast.stmt) -> None:
    """A skipped statement keeps its text, so its variables are ndarrays while it runs."""
    if isinstance(statement, FunctionNode | ast.ClassDef) or port.function.native:
        return
    read: dict[str, None] = {}
    written: dict[str, None] = {}
    for node in walk(statement):
        variable = port.facts.scopes.variable.get(node)
        if (
            not isinstance(node, ast.Name)
            or not variable
            or variable.scope is not port.function.scope
        ):
            continue
        if port.facts.values.get(node, vl.NEVER).holds(vl.TENSOR):
            updated = isinstance(port.parent(node), ast.AugAssign)
            if isinstance(node.ctx, ast.Load) or updated:
                if any(binding.lineno < statement.lineno for binding in variable.bindings):  # type: ignore[attr-defined]
                    read[node.id] = None
            if not isinstance(node.ctx, ast.Del):
                written[node.id] = None
    for name in read:
        port.editor.insert_before(statement, f"{name} = {port.helper('to_numpy')}({name})")
    if not isinstance(statement, ast.Return | ast.Raise):
        for name in written:
            port.editor.insert_after(statement, f"{name} = {port.helper('to_torch')}({name})")
