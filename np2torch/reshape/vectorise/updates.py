"""Statements that fold a value into what a name or an element already holds."""

import ast
from dataclasses import dataclass

from np2torch.analysis.liveness import walk_all
from np2torch.reshape.vectorise.context import Context
from np2torch.reshape.vectorise.terms import OPERATORS

# Updates of one family give the same result in any order.
FAMILIES = {
    "+": "sum",
    "-": "sum",
    "*": "prod",
    "numpy.maximum": "max",
    "numpy.minimum": "min",
    # Python's own pass over a NaN.
    "max": "nanmax",
    "min": "nanmin",
}


@dataclass(frozen=True)
class Update:
    target: ast.expr
    operator: str
    value: ast.expr
    in_place: bool = False
    # In `if d < best: best = d; where = j`, the last assignment.
    witness: ast.Assign | None = None


def _same(first: ast.expr, second: ast.expr) -> bool:
    return ast.unparse(first) == ast.unparse(second)


def as_update(statement: ast.stmt, context: Context) -> Update | None:
    if isinstance(statement, ast.AugAssign) and type(statement.op) in OPERATORS:
        return Update(statement.target, OPERATORS[type(statement.op)], statement.value, True)
    if isinstance(statement, ast.If):
        return _running_best(statement)
    if not isinstance(statement, ast.Assign) or len(statement.targets) != 1:
        return None
    target, value = statement.targets[0], statement.value
    if isinstance(value, ast.BinOp):
        return _arithmetic(target, value)
    if not isinstance(value, ast.Call) or len(value.args) != 2 or value.keywords:
        return None
    function = (context.facts.origin(value.func) or "").removeprefix("builtins.")
    if function in FAMILIES and _same(value.args[0], target):
        return Update(target, function, value.args[1])
    if function in FAMILIES and "." in function and _same(value.args[1], target):
        return Update(target, function, value.args[0])
    return None


def _arithmetic(target: ast.expr, value: ast.BinOp) -> Update | None:
    symbol = OPERATORS.get(type(value.op), "")
    if symbol not in FAMILIES:
        return None
    if _same(value.left, target):
        return Update(target, symbol, value.right)
    if _same(value.right, target) and symbol != "-":
        return Update(target, symbol, value.left)
    inner = _arithmetic(target, value.left) if isinstance(value.left, ast.BinOp) else None
    if inner and inner.operator == "+" and symbol != "*":
        return Update(target, "+", ast.BinOp(inner.value, value.op, value.right))
    return None


def _running_best(statement: ast.If) -> Update | None:
    test, body = statement.test, statement.body
    assignments = [s for s in body if isinstance(s, ast.Assign) and len(s.targets) == 1]
    if statement.orelse or assignments != body or len(body) > 2:
        return None
    if not isinstance(test, ast.Compare) or len(test.ops) != 1:
        return None
    if not isinstance(test.ops[0], ast.Gt | ast.Lt):
        return None
    larger, smaller = [test.left, test.comparators[0]][
        :: 1 if isinstance(test.ops[0], ast.Gt) else -1
    ]
    for assignment in assignments:
        target, value = assignment.targets[0], assignment.value
        witness = next((other for other in assignments if other is not assignment), None)
        if witness and not all(isinstance(s.targets[0], ast.Name) for s in assignments):
            return None
        for function, new, old in (("max", larger, smaller), ("min", smaller, larger)):
            if _same(target, old) and _same(value, new):
                return Update(target, function, value, witness=witness)
    return None


def recurrence_of(name: str, loop: ast.For, context: Context) -> ast.stmt | None:
    """The one statement that sets a name from itself, where that is more than a plain total."""
    uses = [node for node in walk_all(loop.body) if isinstance(node, ast.Name) and node.id == name]
    stores = [node for node in uses if isinstance(node.ctx, ast.Store)]
    statement = context.parsed.parent(stores[0]) if len(stores) == 1 else None
    if statement not in loop.body or not isinstance(statement, ast.Assign | ast.AugAssign):
        return None
    own = [node for node in ast.walk(statement) if node in uses]
    if isinstance(statement, ast.Assign) and (len(own) != 2 or len(statement.targets) != 1):
        return None
    skips = any(isinstance(node, ast.Continue) for node in ast.walk(loop))
    return None if skips or (len(own) == len(uses) and as_update(statement, context)) else statement


def accumulated_names(loop: ast.For, context: Context) -> set[str]:
    """The names that the loop assigns only by updating them."""
    updated: set[str] = set()
    others = {node.id for node in ast.walk(loop.target) if isinstance(node, ast.Name)}
    pending: list[ast.AST] = list(loop.body)
    while pending:
        node = pending.pop()
        update = as_update(node, context) if isinstance(node, ast.stmt) else None
        if update:
            targets = [update.target, *(update.witness.targets if update.witness else ())]
            updated.update(target.id for target in targets if isinstance(target, ast.Name))
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            others.add(node.id)
        else:
            pending += ast.iter_child_nodes(node)
    return updated - others
