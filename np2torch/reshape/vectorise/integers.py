"""Indices and bounds as affine expressions, and the axes that ranges and slices give."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from np2torch.analysis import dtypes as dt
from np2torch.analysis.affine import ZERO, Affine, Axis, Segments
from np2torch.analysis.values import ARRAY, INT
from np2torch.reshape.vectorise.context import dotted, integer_literal
from np2torch.reshape.vectorise.guessing import (
    with_dimensions,
)
from np2torch.reshape.vectorise.terms import Access, Refused, Span, Variable, expanded
from np2torch.syntax.walking import index_nodes

if TYPE_CHECKING:
    from np2torch.reshape.vectorise.nest import Nest


def as_affine(nest: Nest, node: ast.expr) -> Affine | None:
    """The expression, if it is a sum of counters and of names that may be integers."""
    if (number := integer_literal(node)) is not None:
        return Affine.of(number)
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        operand = as_affine(nest, node.operand)
        return None if operand is None else -operand
    if isinstance(node, ast.BinOp):
        return _combined(nest, node)
    if isinstance(node, ast.Name) and node.id in nest.names:
        return nest.names[node.id].integer
    if (length := _length(nest, node)) is not None:
        return length
    if isinstance(node, ast.Call) and nest.context.builtin(node) in ("min", "max"):
        parts = [as_affine(nest, argument) for argument in node.args]
        if len(parts) < 2 or node.keywords or any(p is None or p.varies for p in parts):
            return None
        return _atom(nest, f"{dotted(node.func)}({', '.join(map(str, parts))})", parts)
    if isinstance(node, ast.Call) and nest.context.builtin(node) == "int":
        return _truncated(nest, node)
    return _named(nest, node)


def _truncated(nest: Nest, call: ast.Call) -> Affine | None:
    """`int(...)` of arithmetic on numbers from outside."""
    parts = [part for argument in call.args for part in ast.walk(argument)]
    plain = (ast.BinOp, ast.operator, ast.Name, ast.Load, ast.Constant)
    names = [part for part in parts if isinstance(part, ast.Name)]
    if nest.conditions or call.keywords or not all(isinstance(part, plain) for part in parts):
        return None
    if not all(nest.outside_name(name) for name in names):
        return None
    return _atom(nest, ast.unparse(call), [])


def _named(nest: Nest, node: ast.expr) -> Affine | None:
    name = nest.outside_name(node)
    if name is None:
        return None
    if isinstance(getattr(node, "ctx", None), ast.Store):  # where a length was given this name
        return Affine.of(name)
    value = nest.facts.value(node)
    element = value.may_be(ARRAY) and value.dtypes & dt.INTEGER and value.ranks & 1
    if not (value.may_be(INT) or element) or nest.context.least_ranks.get(name):
        return None
    if value.only(INT):
        nest.proved_integers.add(name)
    return Affine.of(name)


def _length(nest: Nest, node: ast.expr) -> Affine | None:
    if isinstance(node, ast.Attribute) and node.attr == "size":
        name = nest.outside_name(node.value)
        if name and nest.context.least_ranks.get(name) == 1:
            lengths = nest.operand(node.value, name).lengths
            return lengths[0] if len(lengths) == 1 else None
    measured = nest.context.measured(node)
    if measured is None:
        return None
    array, dim = measured
    name = nest.outside_name(array)
    if name is None:
        return _length_of_part(nest, array, dim)
    if dim < 0:
        lengths = nest.operand(array, name).lengths
        return lengths[dim] if -dim <= len(lengths) else None
    return nest.length(name, dim)


def _length_of_part(nest: Nest, node: ast.expr, dim: int) -> Affine | None:
    """The length of a row, as in `len(a[i])`."""
    if not isinstance(node, ast.Name | ast.Subscript):
        return None
    part = with_dimensions(nest, nest.read(node), max(dim + 1, -dim))
    axis, term = part.shape[dim], part.term
    if (
        not axis
        or part.selection
        or not isinstance(term, Access)
        or not isinstance(term.array, str)
    ):
        return None
    if Span(axis) not in term.indices:
        return None
    nest.needs.may_be_nested_lists(term.array)
    return nest.length(term.array, term.indices.index(Span(axis)))


def _atom(nest: Nest, code: str, parts: list[Affine | None]) -> Affine:
    if all(part is not None and is_proved(nest, part) for part in parts):
        nest.proved_integers.add(code)
    return Affine.of(code)


def _combined(nest: Nest, node: ast.BinOp) -> Affine | None:
    if not isinstance(node.op, ast.Add | ast.Sub | ast.Mult | ast.FloorDiv | ast.Mod):
        return None
    left = as_affine(nest, node.left)
    right = None if left is None else as_affine(nest, node.right)
    if left is None or right is None:
        return None
    if isinstance(node.op, ast.Add | ast.Sub):
        return left + (right if isinstance(node.op, ast.Add) else -right)
    if isinstance(node.op, ast.Mult):
        return left * right if (left * right).is_linear else None
    if isinstance(node.op, ast.FloorDiv) and left.varies and not right.varies:
        return left.divided_by(right) if is_proved(nest, left) else None
    # The check would divide by it, though the original might never do so.
    if left.varies or right.varies or (nest.conditions and not right.constant):
        return None
    return _divided(nest, left, node.op, right)


def _divided(nest: Nest, left: Affine, division: ast.operator, right: Affine) -> Affine:
    code = ast.unparse(ast.BinOp(_parsed(left), division, _parsed(right)))
    result = _atom(nest, code, [left, right])
    if (right.constant or 0) > 0 and is_proved(nest, left):
        remainder = left - result * right if isinstance(division, ast.FloorDiv) else result
        nest.needs.given.update({remainder: None, right - remainder - 1: None})
    return result


def _parsed(value: Affine) -> ast.expr:
    return ast.parse(str(value), mode="eval").body


def is_proved(nest: Nest, value: Affine) -> bool:
    return nest.proved_integers.issuperset(value.symbols)


def require_integer(nest: Nest, value: Affine) -> Affine:
    """Check at run time what reasoning about the value takes for granted."""
    for symbol in value.symbols:
        if symbol not in nest.proved_integers:
            nest.needs.integers[symbol] = None
            nest.proved_integers.add(symbol)
    for axis in value.counters:
        stride = value.stride(axis)
        nest.needs.non_negative((stride if value.rises_with(axis) else -stride) - 1)
    return value


def bounds(nest: Nest, node: ast.expr, extreme: str) -> list[Affine]:
    """A bound, or the operands of the `max` or `min` that it is."""
    if (single := as_affine(nest, node)) is not None:
        return [single]
    held = nest.names.get(node.id) if isinstance(node, ast.Name) else None
    if held and held.extreme and held.extreme[0] == extreme:
        return list(held.extreme[1])
    if isinstance(node, ast.Call) and nest.context.builtin(node) == extreme:
        parts = [part for argument in node.args for part in bounds(nest, argument, extreme)]
        if len(node.args) > 1 and not node.keywords:
            return parts
    raise Refused


def counted(
    nest: Nest, lowers: list[Affine], uppers: list[Affine], name: str = "", descending: bool = False
) -> tuple[Axis, Affine]:
    """An axis from the greatest lower bound to the least upper bound, and the value it counts."""
    for bound in (*lowers, *uppers):
        require_integer(nest, bound)
    moving = ((low, high) for low in lowers for high in uppers if low.axes)
    window = next(((low, high) for low, high in moving if not (high - low).axes), None)
    offset = window[0] if window else ZERO
    lowers, uppers = [low - offset for low in lowers], [high - offset for high in uppers]
    start = next((low for low in lowers if not low.axes), lowers[0].lowest())
    stop = next((high for high in uppers if not high.axes), uppers[0].highest())
    axis = Axis(
        start,
        stop,
        lowers=() if lowers == [start] else tuple(lowers),
        uppers=() if uppers == [stop] else tuple(uppers),
        name="" if window else name,
        descending=descending,
    )
    if start.varies or stop.varies:
        raise Refused
    nest.needs.non_negative(stop - start - 1)
    return axis, offset + Affine.of(axis)


def strided(nest: Nest, start: Affine, stop: Affine, step: Affine) -> tuple[Axis, Affine]:
    distance = require_integer(nest, stop - start)
    if distance.varies or require_integer(nest, step).varies or step.constant == 0:
        raise Refused
    require_integer(nest, start)
    size, distance = (-step, -distance) if (step.constant or 0) < 0 else (step, distance)
    nest.needs.non_negative(size - 1)
    nest.needs.non_negative(distance - 1)
    if distance.constant and size.constant:
        count = Affine.of(-(-distance.constant // size.constant))
    else:
        count = _divided(nest, distance + size - 1, ast.FloorDiv(), size)
        nest.needs.non_negative(count - 1)
    axis = Axis(ZERO, count)
    return axis, start + step * Affine.of(axis)


def _pointer(nest: Nest, node: ast.expr) -> tuple[str, Affine] | None:
    if not isinstance(node, ast.Name | ast.Subscript):
        return None
    if isinstance(node, ast.Subscript) and len(index_nodes(node)) != 1:
        return None
    term = nest.read(node).term
    if isinstance(term, Access) and isinstance(term.array, Variable):
        term = expanded(term)
    if isinstance(term, Access) and isinstance(term.array, str) and len(term.indices) == 1:
        return (term.array, term.indices[0]) if isinstance(term.indices[0], Affine) else None
    return None


def segment(nest: Nest, lower: ast.expr, upper: ast.expr, name: str = "") -> Axis | None:
    """The axis from `pointers[i]` to `pointers[i + 1]`, as in a compressed sparse matrix."""
    if as_affine(nest, lower) is not None or len(nest.loops) != 1 or nest.conditions:
        return None
    row, first, second = nest.loops[0], _pointer(nest, lower), _pointer(nest, upper)
    if not first or first[1] != Affine.of(row) or second != (first[0], first[1] + 1):
        return None
    array = first[0]
    nest.must_not_change.add(array)
    nest.needs.non_negative(row.start)
    nest.needs.length(array, 0, row.stop + 1)
    whole = row.start == ZERO and row.stop + 1 == nest.length(array, 0)
    pointers = array if whole else f"{array}[{row.start} : {row.stop + 1}]"
    nest.needs.pointers[pointers] = None
    start, stop = (
        Affine.of(f"int({array}[{end}])") for end in (row.start, -1 if whole else row.stop)
    )
    nest.proved_integers.update(start.symbols + stop.symbols)
    nest.needs.given.update({start: None, stop - start: None})
    return Axis(start, stop, name=name, segments=Segments(row, pointers))
