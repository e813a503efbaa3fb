"""Reading an expression in a loop's body as a term."""

import ast
from dataclasses import replace

from np2torch.analysis.affine import Affine
from np2torch.analysis.values import BOOL, NUMBER
from np2torch.reshape.vectorise.calls import read_call
from np2torch.reshape.vectorise.guessing import (
    pair,
    with_dimensions,
)
from np2torch.reshape.vectorise.integers import as_affine, is_proved, require_integer
from np2torch.reshape.vectorise.nest import Nest, Shaped
from np2torch.reshape.vectorise.requirements import may_be_fractional
from np2torch.reshape.vectorise.shapes import elementwise, matrix_product
from np2torch.reshape.vectorise.subscripts import read_subscript
from np2torch.reshape.vectorise.terms import (
    OPERATORS,
    SELECT,
    Apply,
    Limit,
    Position,
    Refused,
    Scalar,
    Term,
    conjunction,
    disjunction,
    literal,
    negation,
    operator,
)
from np2torch.reshape.vectorise.traits import traits


def read_expression(nest: Nest, node: ast.expr) -> Shaped:
    if isinstance(node, ast.Name) and node.id in nest.names:
        value = nest.names[node.id]
        if value.shape and isinstance(value.term, Scalar):
            raise Refused  # zeros that nothing was added to
        # Each use has axes of its own, as the two in `np.outer(v, v)` differ.
        return value.along({axis: Affine.of(axis.twin()) for axis in value.axes})
    if isinstance(node, ast.Constant):
        return Shaped(_constant(nest, node), integer=as_affine(nest, node))
    position = as_affine(nest, node)
    if position is not None and is_proved(nest, position):
        return Shaped(Position(position), integer=position)
    return replace(_compound(nest, node), integer=position)


def _constant(nest: Nest, node: ast.Constant) -> Scalar:
    if not isinstance(node.value, int | float | complex):
        raise Refused
    return Scalar(
        nest.context.parsed.source(node),
        is_literal=True,
        python_number=True,
        fractional=not isinstance(node.value, int),
        boolean=isinstance(node.value, bool),
    )


def _compound(nest: Nest, node: ast.expr) -> Shaped:
    if isinstance(node, ast.Name | ast.Attribute):
        return _named(nest, node)
    if isinstance(node, ast.Subscript):
        return read_subscript(nest, node)
    if isinstance(node, ast.Call):
        return read_call(nest, node)
    if isinstance(node, ast.BinOp):
        return _binary(nest, node)
    if isinstance(node, ast.Compare):
        return _comparison(nest, node)
    if isinstance(node, ast.IfExp):
        return _conditional(nest, node)
    if isinstance(node, ast.BoolOp):
        result = Shaped(read_condition(nest, node))
        # As a value, it is one of its operands.
        if all(isinstance(part, ast.Compare) for part in node.values):
            return result
    if isinstance(node, ast.UnaryOp):
        return _unary(nest, node)
    raise Refused


def _unary(nest: Nest, node: ast.UnaryOp) -> Shaped:
    if isinstance(node.op, ast.Not):
        return Shaped(read_condition(nest, node))
    value = nest.read(node.operand)
    if isinstance(node.op, ast.USub) and isinstance(value.term, Scalar) and value.term.is_literal:
        return Shaped(replace(value.term, code=f"-{value.term.code}", boolean=False))
    return elementwise(nest, operator(OPERATORS[type(node.op)]), [value])


def _named(nest: Nest, node: ast.Name | ast.Attribute) -> Shaped:
    origin = nest.facts.origin(node) or ""
    if isinstance(node, ast.Attribute) and not origin:
        if node.attr == "T":
            value = with_dimensions(nest, nest.read(node.value), 2)
            return replace(value, shape=value.shape[::-1])
        if node.attr in ("real", "imag"):
            return elementwise(nest, Apply(f"numpy.{node.attr}", ()), [nest.read(node.value)])
    name = nest.outside_name(node)
    if name is None:
        raise Refused
    known = nest.facts.value(node)
    if origin.startswith(("numpy.", "math.")):
        if not (known.only(NUMBER) or origin.startswith("math.")):
            raise Refused
        return Shaped(Scalar(name, is_literal=True, python_number=True, fractional=True))
    return read_outside(nest, node, name)


def read_outside(nest: Nest, node: ast.expr, name: str) -> Shaped:
    operand, known = nest.operand(node, name), nest.facts.value(node)
    if operand.rank:
        return nest.whole(node, name)
    python_number = known.only(NUMBER)
    return Shaped(
        Scalar(
            name,
            python_number=python_number,
            may_be_weak=known.may_be(NUMBER),
            fractional=python_number and may_be_fractional(known),
            boolean=known.only(BOOL),
        )
    )


def _binary(nest: Nest, node: ast.BinOp) -> Shaped:
    left, right = nest.read(node.left), nest.read(node.right)
    if isinstance(node.op, ast.MatMult):
        return matrix_product(nest, left, right)
    symbol = OPERATORS[type(node.op)]
    pair(nest, symbol, left, right)
    pair(nest, symbol, right, left)
    return elementwise(nest, operator(symbol), [left, right])


def _comparison(nest: Nest, node: ast.Compare) -> Shaped:
    sides = [node.left, *node.comparators]
    links = [_link(nest, *link) for link in zip(sides, node.ops, sides[1:])]
    if len(links) == 1:
        return links[0]
    if any(link.shape for link in links):
        raise Refused
    return Shaped(conjunction(link.term for link in links))


def _link(nest: Nest, first: ast.expr, relation: ast.cmpop, second: ast.expr) -> Shaped:
    if type(relation) not in OPERATORS:
        raise Refused
    symbol, left, right = OPERATORS[type(relation)], nest.read(first), nest.read(second)
    if left.integer is not None and right.integer is not None and symbol[0] in "<>":
        excess = (left.integer - right.integer) * (1 if symbol[0] == ">" else -1)
        if is_proved(nest, excess) and excess.axes:
            return Shaped(Limit(require_integer(nest, excess) - int("=" not in symbol)))
    return elementwise(nest, operator(symbol), [left, right])


def read_condition(nest: Nest, node: ast.expr) -> Term:
    """Whether an expression is true."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return negation(read_condition(nest, node.operand))
    if isinstance(node, ast.BoolOp):
        parts: list[Term] = []
        for value in node.values:
            with nest.under(parts if isinstance(node.op, ast.And) else list(map(negation, parts))):
                parts.append(read_condition(nest, value))
        return conjunction(parts) if isinstance(node.op, ast.And) else disjunction(parts)
    test = nest.read(node)
    if test.shape:
        raise Refused
    return test.term if traits(test.term).boolean else operator("!=", test.term, literal(0))


def _conditional(nest: Nest, node: ast.IfExp) -> Shaped:
    test = read_condition(nest, node.test)
    with nest.under([test]):
        chosen = nest.read(node.body)
    with nest.under([negation(test)]):
        other = nest.read(node.orelse)
    return either(nest, test, chosen, other)


def either(nest: Nest, test: Term, chosen: Shaped, other: Shaped) -> Shaped:
    if chosen.shape or other.shape:
        raise Refused  # the two may differ in shape, or be views
    return elementwise(nest, SELECT, [Shaped(test), chosen, other])
