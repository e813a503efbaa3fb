"""Following statements through branches and loops to a fixed point."""

import ast
from collections.abc import Callable
from typing import Any

from np2torch.analysis import values as vl
from np2torch.analysis.assignments import adopt, assign, augment, entries_of
from np2torch.analysis.frame import Environment, Frame, merged
from np2torch.analysis.members import callable_named
from np2torch.analysis.narrowing import narrowed
from np2torch.analysis.scopes import FunctionNode, defaults
from np2torch.analysis.values import Value

_MOST_PASSES = 12
_FLOATING_POINT_SIGNALS = (
    "builtins.RuntimeWarning",
    "builtins.Warning",
    "builtins.FloatingPointError",
)


def run_block(frame: Frame, body: list[ast.stmt]) -> None:
    for statement in body:
        if statement in frame.facts.skipped:
            _skipped(frame, statement)
        else:
            _HANDLERS.get(type(statement), _expressions)(frame, statement)


def _skipped(frame: Frame, statement: ast.stmt) -> None:
    """What such a statement would need of torch does not count: it runs on NumPy."""
    function = frame.function
    obstacles, translates = list(function.obstacles), function.translates_numpy
    if statement not in frame.run.inlined:
        _HANDLERS.get(type(statement), _expressions)(frame, statement)
    function.obstacles, function.translates_numpy = obstacles, translates
    if isinstance(statement, FunctionNode | ast.ClassDef):
        return
    for node in ast.walk(statement):
        value = frame.facts.values.get(node, vl.NEVER)
        if isinstance(node, ast.Attribute) and value.holds(vl.TENSOR):
            if frame.facts.value(node.value).may_be(vl.OBJECT):
                frame.stay(statement, "skipped", "a skipped statement uses an array attribute")
        elif isinstance(node, ast.Return):
            frame.returned = vl.either_form(frame.returned)


def _expressions(frame: Frame, node: ast.stmt) -> None:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr):
            frame.evaluate(child)


def _assignment(frame: Frame, node: ast.Assign | ast.AnnAssign) -> None:
    if node.value is None:
        return
    targets: list[ast.expr] = node.targets if isinstance(node, ast.Assign) else [node.target]
    if frame.run.is_type_alias(node):
        frame.facts.type_aliases.add(node.value)
        value = vl.OUTSIDE.narrowed(vl.OBJECT)
    else:
        value = adopt(frame, targets, node.value, frame.evaluate(node.value))
    for target in targets:
        assign(frame, target, value, node.value)


def _return(frame: Frame, node: ast.Return) -> None:
    value = frame.evaluate(node.value) if node.value else vl.literal(None)
    frame.returned = vl.join(frame.returned, value)
    frame.reachable = False


def _raise(frame: Frame, node: ast.Raise) -> None:
    _expressions(frame, node)
    frame.reachable = False


def _assert(frame: Frame, node: ast.Assert) -> None:
    _expressions(frame, node)
    frame.environment = narrowed(frame, node.test, True)


def _jump(frame: Frame, node: ast.Break | ast.Continue) -> None:
    (frame.breaks if isinstance(node, ast.Break) else frame.continues).append(frame.state())
    frame.resume(None)


def _branch(frame: Frame, start: Environment | None, body: list[ast.stmt]) -> Environment | None:
    frame.resume(start)
    run_block(frame, body)
    return frame.state()


def _if(frame: Frame, node: ast.If) -> None:
    frame.evaluate(node.test)
    taken, other = (
        narrowed(frame, node.test, t) if frame.reachable else None for t in (True, False)
    )
    frame.resume(merged(_branch(frame, taken, node.body), _branch(frame, other, node.orelse)))


def _loop(frame: Frame, node: ast.For | ast.AsyncFor | ast.While) -> None:
    if not isinstance(node, ast.While):
        frame.evaluate(node.iter)
    outer = frame.breaks, frame.continues, frame.missed
    # An outer loop's next pass starts from what this one found, which keeps nests from blowing up.
    head = merged(frame.state(), frame.loop_heads.setdefault(node, None))
    for _ in range(_MOST_PASSES):
        frame.breaks, frame.continues, frame.missed = [], [], set()
        frame.resume(head)
        if isinstance(node, ast.While):
            frame.evaluate(node.test)
            frame.environment = narrowed(frame, node.test, True)
        else:
            if isinstance(node.iter, ast.Name):  # the body may write to it between entries
                frame.run.views.read(frame.facts.values[node.iter])
            assign(frame, node.target, entries_of(frame, node.iter), node.iter)
        run_block(frame, node.body)
        outer[2].update(frame.missed)
        before, head = head, merged(head, frame.state(), *frame.continues)
        if before is None or head is None or _settled(before, head, frame):
            break
    frame.loop_heads[node] = head
    breaks, (frame.breaks, frame.continues, frame.missed) = frame.breaks, outer
    endless = isinstance(node, ast.While) and getattr(node.test, "value", None) is True
    frame.resume(merged(_branch(frame, None if endless else head, node.orelse), *breaks))


def _settled(before: Environment, after: Environment, frame: Frame) -> bool:
    if any(variable in after and variable not in before for variable in frame.missed):
        return False
    return all(after.get(variable) == value for variable, value in before.items())


def _try(frame: Frame, node: ast.Try) -> None:
    start = frame.state()
    frame.resume(start)
    interrupted = start
    for statement in node.body:
        run_block(frame, [statement])
        interrupted = merged(interrupted, frame.environment if start is not None else None)
    exits = [_branch(frame, frame.state(), node.orelse)]
    for handler in node.handlers:
        frame.resume(interrupted)
        caught = getattr(handler.type, "elts", [handler.type]) if handler.type else []
        if any(frame.facts.origin(entry) in _FLOATING_POINT_SIGNALS for entry in caught):
            if frame.function.meets_tensors:
                frame.stay(handler, "error-state", "torch signals no floating-point errors")
        if variable := frame.facts.scopes.variable.get(handler):
            frame.bind(variable, vl.OUTSIDE.narrowed(vl.OBJECT), handler)
        run_block(frame, handler.body)
        exits.append(frame.state())
    finished = merged(*exits)
    if node.finalbody:
        after = _branch(frame, merged(finished, interrupted), node.finalbody)
        finished = None if finished is None else after
    frame.resume(finished)


def _with(frame: Frame, node: ast.With) -> None:
    for item in node.items:
        value = frame.evaluate(item.context_expr)
        if item.optional_vars:
            assign(frame, item.optional_vars, vl.join(value, vl.OUTSIDE), item.context_expr)
    start = frame.state()
    # A context manager may swallow the exception that ends its body.
    frame.resume(_branch(frame, start, node.body) or start)


def _match(frame: Frame, node: ast.Match) -> None:
    subject = frame.evaluate(node.subject)
    start = frame.state()
    exits = [start]
    for case in node.cases:
        frame.resume(start)
        for pattern in ast.walk(case.pattern):
            if variable := frame.facts.scopes.variable.get(pattern):
                if not isinstance(pattern, ast.Name):
                    frame.bind(variable, vl.join(subject, vl.UNKNOWN), pattern)
            elif isinstance(pattern, ast.MatchClass) and subject.holds(vl.TENSOR):
                if not frame.facts.scopes.variable.get(pattern.cls) or frame.facts.origin(
                    pattern.cls
                ):
                    frame.stay(pattern, "type-dispatch", "this pattern tests the class of an array")
        if case.guard:
            frame.evaluate(case.guard)
        run_block(frame, case.body)
        exits.append(frame.state())
    frame.resume(merged(*exits))


def _define_function(frame: Frame, node: FunctionNode) -> None:
    function = frame.facts.functions[node]
    value = callable_named(f"def:{function.key}")
    frame.bind(frame.facts.scopes.variable[node], value, node)


def default_values(frame: Frame) -> dict[str, Value]:
    """Defaults count as part of their function, so that they are converted along with it."""
    found = defaults(frame.function.node.args)
    return {name: frame.evaluate(default) for name, default in found.items()}


def _define_class(frame: Frame, node: ast.ClassDef) -> None:
    cls = frame.facts.classes[node]
    run_block(frame, node.body)
    for variable in cls.scope.variables.values():
        frame.run.grow(variable, frame.environment.get(variable, vl.NEVER))
    frame.bind(frame.facts.scopes.variable[node], callable_named(f"class:{cls.key}"), node)


def _import(frame: Frame, node: ast.Import | ast.ImportFrom) -> None:
    for alias in node.names:
        variable = frame.facts.scopes.variable.get(alias)
        if variable and len(variable.bindings) > 1:
            frame.bind(variable, vl.OUTSIDE, alias)


def _delete(frame: Frame, node: ast.Delete) -> None:
    for target in node.targets:
        if not isinstance(target, ast.Name):
            frame.evaluate(target)


_HANDLERS: dict[type, Callable[[Frame, Any], None]] = {
    ast.Assign: _assignment,
    ast.AnnAssign: _assignment,
    ast.AugAssign: augment,
    ast.Return: _return,
    ast.Raise: _raise,
    ast.Assert: _assert,
    ast.If: _if,
    ast.Match: _match,
    ast.ClassDef: _define_class,
    ast.Delete: _delete,
    **dict.fromkeys((ast.Break, ast.Continue), _jump),
    **dict.fromkeys((ast.For, ast.AsyncFor, ast.While), _loop),
    **dict.fromkeys((ast.Try, ast.TryStar), _try),
    **dict.fromkeys((ast.With, ast.AsyncWith), _with),
    **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef), _define_function),
    **dict.fromkeys((ast.Import, ast.ImportFrom), _import),
}
