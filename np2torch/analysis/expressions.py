"""The value of each kind of expression."""

import ast
from collections.abc import Callable
from typing import Any

from np2torch.analysis import calls, members, operators, subscripts
from np2torch.analysis import memory as mem
from np2torch.analysis import usage as us
from np2torch.analysis import values as vl
from np2torch.analysis.assignments import assign, entries_of
from np2torch.analysis.frame import Frame, merged
from np2torch.analysis.narrowing import narrowed
from np2torch.analysis.scopes import parameters
from np2torch.analysis.values import Value

_DISPLAYS = {ast.List: vl.LIST, ast.Tuple: vl.TUPLE, ast.Set: vl.SET}
_COMPREHENSIONS = {ast.ListComp: vl.LIST, ast.SetComp: vl.SET, ast.GeneratorExp: vl.ITERATOR}


def _constant(frame: Frame, node: ast.Constant) -> Value:
    return Value(vl.STR) if isinstance(node.value, bytes) else vl.literal(node.value)


def _display(frame: Frame, node: ast.List | ast.Tuple | ast.Set) -> Value:
    kind, items = _DISPLAYS[type(node)], [frame.evaluate(entry) for entry in node.elts]
    if kind == vl.SET or any(isinstance(entry, ast.Starred) for entry in node.elts):
        return vl.container(kind, vl.join_all(items))
    return vl.sequence(kind, items)


def _dictionary(frame: Frame, node: ast.Dict) -> Value:
    items = []
    for key, entry in zip(node.keys, node.values):
        if key:
            frame.evaluate(key)
        value = frame.evaluate(entry)
        items.append(value if key else value.item or value.unknown_item)
    return vl.container(vl.DICT, vl.join_all(items))


def _comprehension(frame: Frame, node: Any) -> Value:
    before = frame.environment
    frame.environment = dict(before)
    for generator in node.generators:
        frame.evaluate(generator.iter)
        assign(frame, generator.target, entries_of(frame, generator.iter), generator.iter)
        for condition in generator.ifs:
            frame.evaluate(condition)
            frame.environment = narrowed(frame, condition, True)
    if isinstance(node, ast.DictComp):
        frame.evaluate(node.key)
        result = vl.container(vl.DICT, frame.evaluate(node.value))
    else:
        result = vl.container(_COMPREHENSIONS[type(node)], frame.evaluate(node.elt))
    entry = node.value if isinstance(node, ast.DictComp) else node.elt
    if any(label.startswith(mem.ALL_VIEWS) for label in result.memory):
        # Making the next entry may write to the array that this one came from.
        during = dict(frame.environment)
        frame.watch(result.memory)
        frame.evaluate(entry)
        frame.environment = during
    frame.environment = merged(before, frame.environment) or before
    return result


def _either(frame: Frame, node: ast.BoolOp) -> Value:
    results, exits = [], []
    for operand in node.values:
        value = frame.evaluate(operand)
        passed_over = isinstance(node.op, ast.Or) and operand is not node.values[-1]
        results.append(value.narrowed(~vl.NONE) if passed_over else value)
        exits.append(frame.environment)
        frame.environment = narrowed(frame, operand, isinstance(node.op, ast.And))
    frame.environment = merged(*exits) or {}
    return vl.join_all(results)


def _conditional(frame: Frame, node: ast.IfExp) -> Value:
    frame.evaluate(node.test)
    starts = [narrowed(frame, node.test, truth) for truth in (True, False)]
    results, exits = [], []
    for frame.environment, branch in zip(starts, (node.body, node.orelse)):
        results.append(frame.evaluate(branch))
        exits.append(frame.environment)
    frame.environment = merged(*exits) or {}
    return vl.join_all(results)


def _lambda(frame: Frame, node: ast.Lambda) -> Value:
    for default in (*node.args.defaults, *node.args.kw_defaults):
        if default:
            frame.evaluate(default)
    before, nested = frame.environment, frame.in_lambda
    frame.environment, frame.in_lambda = dict(before), True
    for parameter in parameters(node.args):
        variable = frame.facts.scopes.variable[parameter]
        usage = frame.run.evidence.of_variable(variable)
        value = members.NATIVE if frame.function.native else vl.adopted(vl.UNKNOWN)
        if usage.rules_out_array:
            value = value.narrowed(~vl.TENSOR)
        elif usage.has(us.NO_LIST | us.ARITHMETIC) and not usage.has(us.TYPE_TESTED):
            value = value.narrowed(vl.TENSOR | vl.NATIVE | vl.INT | vl.FLOAT)
        frame.bind(variable, value._replace(memory=mem.OUTSIDE), parameter)
    result = frame.evaluate(node.body)
    frame.environment, frame.in_lambda = before, nested
    frame.run.grow(f"lambda:{node.lineno}:{node.col_offset}", result)
    return members.callable_named(f"lambda:{node.lineno}:{node.col_offset}")


def _walrus(frame: Frame, node: ast.NamedExpr) -> Value:
    value = frame.evaluate(node.value)
    assign(frame, node.target, value, node.value)
    return value


def _starred(frame: Frame, node: ast.Starred) -> Value:
    frame.evaluate(node.value)
    return entries_of(frame, node.value)


def _yield(frame: Frame, node: ast.Yield | ast.YieldFrom) -> Value:
    frame.function.is_generator = True
    value = frame.evaluate(node.value) if node.value else vl.literal(None)
    if isinstance(node, ast.YieldFrom):
        value = entries_of(frame, node.value)
    frame.escape(value)
    frame.forget_attributes()
    frame.yielded = vl.join(frame.yielded, value)
    return vl.UNKNOWN


def _with_children(result: Value) -> Callable[[Frame, ast.expr], Value]:
    def evaluate(frame: Frame, node: ast.expr) -> Value:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                frame.evaluate(child)
        return result

    return evaluate


EVALUATORS: dict[type, Callable[[Frame, Any], Value]] = {
    ast.Constant: _constant,
    ast.Name: members.name,
    ast.Attribute: members.attribute,
    ast.Subscript: subscripts.subscript,
    ast.Call: calls.call,
    ast.BinOp: operators.binary,
    ast.UnaryOp: operators.unary,
    ast.Compare: operators.comparison,
    ast.BoolOp: _either,
    ast.IfExp: _conditional,
    ast.Dict: _dictionary,
    ast.Lambda: _lambda,
    ast.NamedExpr: _walrus,
    ast.Starred: _starred,
    ast.Yield: _yield,
    ast.YieldFrom: _yield,
    ast.Await: _with_children(vl.UNKNOWN),
    ast.Slice: _with_children(Value(vl.OBJECT)),
    ast.JoinedStr: _with_children(Value(vl.STR)),
    ast.FormattedValue: _with_children(Value(vl.STR)),
    **dict.fromkeys(_DISPLAYS, _display),
    **dict.fromkeys((*_COMPREHENSIONS, ast.DictComp), _comprehension),
}
