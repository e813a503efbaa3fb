"""How tightly expressions bind, and how tightly their places need them to."""

import ast
import re
from bisect import bisect_left

from np2torch.syntax.lexing import outline
from np2torch.syntax.parsed import Parsed
from np2torch.syntax.walking import position_of

YIELD = 0
TUPLE = 1  # without parentheses
NAMED = 2  # `:=`
LAMBDA = 3  # enough for an argument, an item or the right side of an assignment
TERNARY = 4
OR = 5
AND = 6
NOT = 7
COMPARE = 8
BIT_OR = 9
BIT_XOR = 10
BIT_AND = 11
SHIFT = 12
SUM = 13
PRODUCT = 14
UNARY = 15
POWER = 16
AWAIT = 17
NUMBER = 18  # `1.real` does not parse
ATOM = 19

# Each binary operator's symbol and precedence.
BINARY: dict[type[ast.AST], tuple[str, int]] = {
    ast.BitOr: ("|", BIT_OR),
    ast.BitXor: ("^", BIT_XOR),
    ast.BitAnd: ("&", BIT_AND),
    ast.LShift: ("<<", SHIFT),
    ast.RShift: (">>", SHIFT),
    ast.Add: ("+", SUM),
    ast.Sub: ("-", SUM),
    ast.Mult: ("*", PRODUCT),
    ast.Div: ("/", PRODUCT),
    ast.FloorDiv: ("//", PRODUCT),
    ast.Mod: ("%", PRODUCT),
    ast.MatMult: ("@", PRODUCT),
    ast.Pow: ("**", POWER),
}

_OF_NODE: dict[type[ast.AST], int] = {
    ast.Yield: YIELD,
    ast.YieldFrom: YIELD,
    ast.NamedExpr: NAMED,
    ast.Lambda: LAMBDA,
    ast.IfExp: TERNARY,
    ast.Compare: COMPARE,
    ast.Await: AWAIT,
}
_OF_PREFIX = {
    "yield": YIELD,
    "lambda": LAMBDA,
    "not": NOT,
    "await": AWAIT,
    **dict.fromkeys("+-~", UNARY),
}
_OF_INFIX = {
    "for": YIELD,
    ",": TUPLE,
    ":=": NAMED,
    "if": TERNARY,
    "else": TERNARY,
    "or": OR,
    "and": AND,
    **dict.fromkeys(["<", ">", "<=", ">=", "==", "!=", "in", "is", "not"], COMPARE),
    **dict(BINARY.values()),
}
_TOKEN = re.compile(r"is\s+not\b|\.?\d(?:[eE][-+]|[\w.])*|\w+|[<>=!:]=|\*\*|//|<<|>>|\S")
_LAMBDA_HEAD = re.compile(r"\blambda\b[^:]*:")
_TAKES_A_TUPLE = (ast.Assign, ast.AugAssign, ast.Return, ast.Expr, ast.For, ast.AsyncFor, ast.Yield)


def of_node(node: ast.AST, parsed: Parsed | None = None) -> int:
    """Without `parsed`, a tuple counts as parenthesized, which is how `ast.unparse` writes it."""
    if isinstance(node, ast.BinOp):
        return BINARY[type(node.op)][1]
    if isinstance(node, ast.UnaryOp):
        return NOT if isinstance(node.op, ast.Not) else UNARY
    if isinstance(node, ast.BoolOp):
        return AND if isinstance(node.op, ast.And) else OR
    if isinstance(node, ast.Constant):
        return NUMBER if type(node.value) in (int, float, complex) else ATOM
    if isinstance(node, ast.Tuple):
        return TUPLE if parsed and node in parsed.bare else ATOM
    return _OF_NODE.get(type(node), ATOM)


def of_code(code: str) -> int:
    """That of the loosest operator outside brackets."""
    if code.isidentifier():
        return YIELD if code == "yield" else ATOM
    lowest, expects_operand = ATOM, True
    for token in _TOKEN.findall(_LAMBDA_HEAD.sub("lambda ", outline(code))):
        operators = _OF_PREFIX if expects_operand else _OF_INFIX
        if (operator := token.split()[0]) in operators:
            lowest, expects_operand = min(lowest, operators[operator]), True
        else:
            expects_operand = token in ("*", ":")
            if token.lstrip(".")[:1].isdigit():
                lowest = min(lowest, NUMBER)
    return lowest


def required(node: ast.AST, parent: ast.AST | None) -> int:
    """The least precedence that can stand in the place of `node` without parentheses."""
    match parent:
        case ast.BinOp(op=ast.Pow()):
            return AWAIT if node is parent.left else UNARY
        case ast.BinOp():
            return of_node(parent) + (node is parent.right)
        case ast.UnaryOp():
            return of_node(parent)
        case ast.BoolOp() | ast.Compare():
            return of_node(parent) + 1
        case ast.Attribute() | ast.Await():
            return ATOM
        case ast.Call():
            return ATOM if node is parent.func else NAMED
        case ast.Subscript():
            return ATOM if node is parent.value else TUPLE
        case ast.IfExp():
            return LAMBDA if node is parent.orelse else OR
        case ast.Starred():
            return BIT_OR
        case ast.Dict():
            # Values are in the order of the text, so a long literal needs no linear search.
            index = bisect_left(parent.values, position_of(node), key=position_of)
            is_unpacked = index < len(parent.keys) and parent.keys[index] is None
            return BIT_OR if is_unpacked else LAMBDA
        case ast.comprehension():
            return TUPLE if node is parent.target else OR
        case ast.FormattedValue():
            return TERNARY  # a colon would start the format specification
        case ast.If() | ast.While():
            return NAMED
    return TUPLE if isinstance(parent, _TAKES_A_TUPLE) else LAMBDA


def parenthesized(code: str, precedence: int, needed: int) -> str:
    return f"({code})" if precedence < needed else code
