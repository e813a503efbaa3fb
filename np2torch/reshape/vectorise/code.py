"""Source for an array, together with the axis that each of its dimensions runs along."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import dataclass

from np2torch.analysis.affine import Axis
from np2torch.reshape.vectorise.requirements import PREFIX
from np2torch.reshape.vectorise.terms import OPERATORS

_NODES = {symbol: node for node, symbol in OPERATORS.items()} | {"@": ast.MatMult}
# One entry of a subscript, and whether it leaves a dimension in the result.
Part = tuple[str, bool]


@dataclass(frozen=True)
class Code:
    node: ast.expr
    axes: tuple[Axis, ...] = ()
    # Where it is a basic subscript: what is subscripted, and with what.
    view: tuple[ast.expr, tuple[Part, ...]] | None = None

    def __str__(self) -> str:
        return ast.unparse(self.node)


def parsed(source: object) -> ast.expr:
    return ast.parse(str(source), mode="eval").body


def verbatim(source: str) -> ast.expr:
    """A name or a number, spelled as it is."""
    if source.startswith("-"):
        return ast.UnaryOp(ast.USub(), verbatim(source[1:]))
    return ast.Name(source)


def call(function: str, *arguments: object, **keywords: object) -> ast.expr:
    """`function` is a NumPy name or a helper; the arguments are anything that prints as source."""
    listed = [*map(str, arguments), *(f"{key}={value}" for key, value in keywords.items())]
    return ast.Name(f"{PREFIX}.{function}({', '.join(listed)})")


def method(receiver: ast.expr, name: str, *arguments: object) -> ast.expr:
    return ast.Call(ast.Attribute(receiver, name), [ast.Name(str(a)) for a in arguments], [])


def applied(symbol: str, *operands: ast.expr) -> ast.expr:
    node = _NODES[symbol]()
    if isinstance(node, ast.unaryop):
        return ast.UnaryOp(node, operands[0])
    if isinstance(node, ast.cmpop):
        return ast.Compare(operands[0], [node], [operands[1]])
    return ast.BinOp(operands[0], node, operands[1])


def subscripted(base: ast.expr, parts: Sequence[Part]) -> ast.expr:
    texts = [text for text, _ in parts]
    while texts and texts[-1] == ":":
        texts.pop()
    return ast.Subscript(base, ast.Name(", ".join(texts))) if texts else base


def transposed(code: Code, axes: Sequence[Axis]) -> Code:
    order = tuple(axis for axis in axes if axis in code.axes)
    assert len(order) == len(code.axes)
    if order == code.axes:
        return code
    if len(order) == 2:
        return Code(ast.Attribute(code.node, "T"), order)
    return Code(call("numpy.transpose", code, tuple(map(code.axes.index, order))), order)


def arranged(code: Code, axes: Sequence[Axis]) -> Code:
    """The array in a form that broadcasts against one with these axes."""
    code = transposed(code, axes)
    spanned = list(axes[axes.index(code.axes[0]) :]) if code.axes else []
    if len(spanned) == len(code.axes):
        return code
    base, parts = code.view or (code.node, tuple((":", True) for _ in code.axes))
    widened: list[Part] = []
    for part in parts:
        while part[1] and spanned.pop(0) not in code.axes:
            widened.append(("None", True))
        widened.append(part)
    widened += [("None", True)] * len(spanned)
    return Code(subscripted(base, widened), code.axes)


def axis_argument(code: Code, axes: Sequence[Axis]) -> dict[str, object]:
    dims = tuple(dim for dim, axis in enumerate(code.axes) if axis in axes)
    return {} if len(dims) == len(code.axes) else {"axis": dims if len(dims) > 1 else dims[0]}
