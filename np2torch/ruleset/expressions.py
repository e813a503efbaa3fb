"""Small questions about Python expressions, in a table or in the user's code."""

import ast
from typing import Any

from np2torch.analysis.values import VARIES
from np2torch.ruleset.errors import Invalid

_PURE_BUILTINS = frozenset({"abs", "bool", "complex", "float", "int", "len", "range", "round"})
_LITERAL_NODES = (ast.Constant, ast.UnaryOp, ast.Tuple, ast.List)


def parse_expression(source: object) -> ast.expr:
    try:
        return ast.parse(str(source).strip(), mode="eval").body
    except (SyntaxError, ValueError) as error:
        raise Invalid(f"`{source}` is not a Python expression") from error


def names_in(node: ast.AST) -> set[str]:
    return {child.id for child in ast.walk(node) if isinstance(child, ast.Name)}


def literal_of(node: ast.expr) -> Any:
    """The value that a literal spells, or VARIES."""
    if isinstance(node, ast.Constant):
        return node.value
    if not isinstance(node, _LITERAL_NODES):
        return VARIES
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError, RecursionError):
        return VARIES


def is_plain(node: ast.expr) -> bool:
    """Whether the expression costs nothing to evaluate twice."""
    if isinstance(node, ast.Tuple | ast.List):
        return all(map(is_plain, node.elts))
    if isinstance(node, ast.UnaryOp):
        return isinstance(node.operand, ast.Constant)
    return isinstance(node, ast.Name | ast.Constant)


def may_have_effects(node: ast.expr) -> bool:
    for child in ast.walk(node):
        if isinstance(child, ast.Call):
            if not (isinstance(child.func, ast.Name) and child.func.id in _PURE_BUILTINS):
                return True
        elif isinstance(child, ast.NamedExpr | ast.Await | ast.Yield | ast.YieldFrom):
            return True
    return False
