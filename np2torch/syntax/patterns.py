"""Lower the patterns of `match` statements."""

import ast
from collections.abc import Callable
from typing import Any

import libcst as cst

from np2torch.syntax.cursor import Cursor
from np2torch.syntax.expressions import comma, expression


def pattern(cursor: Cursor, node: Any) -> ast.pattern:
    if type(node) is cst.MatchValue or type(node) is cst.MatchSingleton:
        return _value(cursor, node)
    owned = type(node) is cst.MatchTuple  # the innermost pair is the node's own
    grouping = 0 if type(node) is cst.MatchStar else len(node.lpar) - owned
    for _ in range(grouping):
        cursor.take("(")
    start = cursor.skip()
    lowered = cursor.finish(_LOWERINGS[type(node)](cursor, node), start)
    for _ in range(grouping):
        cursor.take(")")
    return lowered


def _value(cursor: Cursor, node: cst.MatchValue | cst.MatchSingleton) -> ast.pattern:
    value = expression(cursor, node.value)
    end = cursor.end
    start, cursor.end = cursor.parsed.span(value)
    lowered: ast.pattern = ast.MatchValue(value)
    if isinstance(node, cst.MatchSingleton):
        lowered = ast.MatchSingleton(value.value)
    cursor.finish(lowered, start)
    cursor.end = end
    return lowered


def _capture(cursor: Cursor, name: cst.Name | None) -> str | None:
    identifier = cursor.identifier(name or cst.Name("_"))
    return None if identifier == "_" else identifier


def _as(cursor: Cursor, node: cst.MatchAs) -> ast.pattern:
    inner = None
    if node.pattern:
        inner = pattern(cursor, node.pattern)
        cursor.take("as")
    return ast.MatchAs(inner, _capture(cursor, node.name))


def _star(cursor: Cursor, node: cst.MatchStar) -> ast.pattern:
    cursor.take("*")
    return ast.MatchStar(_capture(cursor, node.name))


def _or(cursor: Cursor, node: cst.MatchOr) -> ast.pattern:
    alternatives: list[ast.pattern] = []
    for element in node.patterns:
        if alternatives:
            cursor.take("|")
        alternatives.append(pattern(cursor, element.pattern))
    return ast.MatchOr(alternatives)


def _items(cursor: Cursor, node: Any) -> list[ast.pattern]:
    items = []
    for element in node.patterns:
        items.append(pattern(cursor, element if type(element) is cst.MatchStar else element.value))
        comma(cursor, element)
    return items


def _sequence(cursor: Cursor, node: cst.MatchList | cst.MatchTuple) -> ast.pattern:
    if isinstance(node, cst.MatchList) and not node.lbracket:
        return ast.MatchSequence(_items(cursor, node))
    cursor.take("[")
    items = _items(cursor, node)
    cursor.take("]")
    return ast.MatchSequence(items)


def _mapping(cursor: Cursor, node: cst.MatchMapping) -> ast.pattern:
    lowered = ast.MatchMapping([], [], None)
    cursor.take("{")
    for element in node.elements:
        lowered.keys.append(expression(cursor, element.key))
        cursor.take(":")
        lowered.patterns.append(pattern(cursor, element.pattern))
        cursor.accept(",")
    if node.rest:
        cursor.take("**")
        lowered.rest = cursor.identifier(node.rest)
        cursor.accept(",")
    cursor.take("}")
    return lowered


def _class(cursor: Cursor, node: cst.MatchClass) -> ast.pattern:
    cls = expression(cursor, node.cls)
    cursor.take("(")
    lowered = ast.MatchClass(cls, _items(cursor, node), [], [])
    for keyword in node.kwds:
        lowered.kwd_attrs.append(cursor.identifier(keyword.key))
        cursor.take("=")
        lowered.kwd_patterns.append(pattern(cursor, keyword.pattern))
        cursor.accept(",")
    cursor.take(")")
    return lowered


_LOWERINGS: dict[type, Callable[[Cursor, Any], ast.pattern]] = {
    cst.MatchAs: _as,
    cst.MatchStar: _star,
    cst.MatchOr: _or,
    cst.MatchList: _sequence,
    cst.MatchTuple: _sequence,
    cst.MatchMapping: _mapping,
    cst.MatchClass: _class,
}
