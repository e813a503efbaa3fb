"""Reading a call of one of the module's own small functions as the expression that it returns."""

import ast
from collections.abc import Sequence
from dataclasses import replace

from np2torch.analysis.liveness import names_read
from np2torch.analysis.scopes import defaults, parameters
from np2torch.reshape.vectorise.expressions import either
from np2torch.reshape.vectorise.nest import Nest, Shaped, assigned_names
from np2torch.reshape.vectorise.statements import read_block, read_guards
from np2torch.reshape.vectorise.terms import (
    Apply,
    Reduce,
    Refused,
    conjunction,
    conjuncts,
    negation,
)

_DEEPEST = 3
_MOST_NODES = 300


def _callee(nest: Nest, call: ast.Call) -> ast.FunctionDef:
    variable = nest.facts.scopes.variable.get(call.func)
    if not variable or not variable.is_global or len(variable.bindings) != 1:
        raise Refused
    function = variable.bindings[0]
    if not isinstance(function, ast.FunctionDef) or function.decorator_list:
        raise Refused
    nodes = list(ast.walk(function))
    if len(nodes) > _MOST_NODES or not nest.facts.skipped.isdisjoint(nodes):
        raise Refused
    if nest.facts.functions[function].left or function.args.vararg or function.args.kwarg:
        raise Refused
    return function


def _arguments(nest: Nest, call: ast.Call, function: ast.FunctionDef) -> dict[str, Shaped]:
    positional = [parameter.arg for parameter in function.args.posonlyargs + function.args.args]
    given = dict(zip(positional, call.args)) | {k.arg or "": k.value for k in call.keywords}
    constants = {n: d for n, d in defaults(function.args).items() if isinstance(d, ast.Constant)}
    expected = {parameter.arg for parameter in parameters(function.args)}
    if len(given) != len(call.args) + len(call.keywords) or set(given) | set(constants) != expected:
        raise Refused
    values = {name: nest.read(node) for name, node in (constants | given).items()}
    for name, value in values.items():
        if isinstance(value.term, Apply | Reduce) and not value.selection:
            values[name] = nest.define(name, value, incidental=True)
    return values


def read_inlined(nest: Nest, call: ast.Call) -> Shaped:
    function = _callee(nest, call)
    values = _arguments(nest, call, function)
    own = assigned_names(function) | set(values)
    hidden = any(map(nest.context.liveness.is_local, names_read(function.body) - own))
    # An update in place would reach the caller's array.
    updated = {ast.unparse(n.target) for n in ast.walk(function) if isinstance(n, ast.AugAssign)}
    if hidden or nest.inlined == _DEEPEST or any(values[n].shape for n in updated & set(values)):
        raise Refused
    outer, first_step = (nest.names, nest.totals, nest.finals, nest.assigned), len(nest.steps)
    nest.names, nest.totals, nest.finals, nest.assigned = values, {}, {}, own
    nest.inlined += 1
    has_docstring = ast.get_docstring(function) is not None
    result = _returned(nest, function.body[has_docstring:])
    nest.inlined -= 1
    nest.names, nest.totals, nest.finals, nest.assigned = outer
    if any(not step.variable for step in nest.steps[first_step:]):
        raise Refused
    return replace(result, integer=None)


def _returns(statement: ast.stmt) -> bool:
    return any(isinstance(node, ast.Return) for node in ast.walk(statement))


def _returned(nest: Nest, block: Sequence[ast.stmt]) -> Shaped:
    place = next((place for place, statement in enumerate(block) if _returns(statement)), None)
    if place is None:
        raise Refused
    read_block(nest, block[:place], ends_iteration=False)
    last, rest = block[place], block[place + 1 :]
    if isinstance(last, ast.Return) and last.value:
        return nest.read(last.value)
    if not isinstance(last, ast.If):
        raise Refused
    guards, before, results = read_guards(nest, last.test), nest.names, []
    holds = conjunction(guards)
    for branch, conditions in ((last.body, guards), (last.orelse, conjuncts(negation(holds)))):
        nest.names = dict(before)
        with nest.under(conditions):
            results.append(_returned(nest, [*branch, *rest]))
    return either(nest, holds, *results)
