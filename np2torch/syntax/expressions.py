"""Lower libcst's expressions to `ast` nodes.

Each function passes its node's tokens in the order of the text; `expression` adds the position.
"""

import ast
from collections.abc import Callable, Sequence
from typing import Any

import libcst as cst

from np2torch.syntax.cursor import Cursor
from np2torch.syntax.strings import lower_string

LOAD, STORE, DELETE = ast.Load(), ast.Store(), ast.Del()

BINARY_OPERATORS: dict[str, tuple[str, ast.operator]] = {
    "Add": ("+", ast.Add()),
    "Subtract": ("-", ast.Sub()),
    "Multiply": ("*", ast.Mult()),
    "Divide": ("/", ast.Div()),
    "FloorDivide": ("//", ast.FloorDiv()),
    "Modulo": ("%", ast.Mod()),
    "Power": ("**", ast.Pow()),
    "MatrixMultiply": ("@", ast.MatMult()),
    "LeftShift": ("<<", ast.LShift()),
    "RightShift": (">>", ast.RShift()),
    "BitAnd": ("&", ast.BitAnd()),
    "BitOr": ("|", ast.BitOr()),
    "BitXor": ("^", ast.BitXor()),
}
_UNARY_OPERATORS: dict[type, tuple[str, ast.unaryop]] = {
    cst.Minus: ("-", ast.USub()),
    cst.Plus: ("+", ast.UAdd()),
    cst.BitInvert: ("~", ast.Invert()),
    cst.Not: ("not", ast.Not()),
}
_COMPARISONS: dict[type, tuple[list[str], ast.cmpop]] = {
    cst.Equal: (["=="], ast.Eq()),
    cst.NotEqual: (["!="], ast.NotEq()),
    cst.LessThan: (["<"], ast.Lt()),
    cst.LessThanEqual: (["<="], ast.LtE()),
    cst.GreaterThan: ([">"], ast.Gt()),
    cst.GreaterThanEqual: ([">="], ast.GtE()),
    cst.In: (["in"], ast.In()),
    cst.NotIn: (["not", "in"], ast.NotIn()),
    cst.Is: (["is"], ast.Is()),
    cst.IsNot: (["is", "not"], ast.IsNot()),
}
_SINGLETONS = {"None": None, "True": True, "False": False}


def expression(cursor: Cursor, node: Any) -> Any:
    kind = type(node)
    start = cursor.skip()
    if not node.lpar:
        lowered = cursor.finish(_LOWERINGS[kind](cursor, node), start)
        if kind is cst.Tuple or kind is cst.GeneratorExp:
            cursor.parsed.bare.add(lowered)
        return lowered
    owned = kind is cst.Tuple or kind is cst.GeneratorExp  # the innermost pair is the node's own
    grouping = len(node.lpar) - owned
    for _ in range(grouping):
        cursor.take("(")
    inner_start = cursor.take("(") if owned else cursor.skip()
    lowered = _LOWERINGS[kind](cursor, node)
    if owned:
        cursor.take(")")
    cursor.finish(lowered, inner_start)
    for _ in range(grouping):
        cursor.take(")")
    if grouping:
        cursor.parsed.groups[lowered] = (start, cursor.end)
    return lowered


def after(cursor: Cursor, token: str, node: Any) -> Any:
    """An optional expression that a token introduces."""
    if node is None:
        return None
    cursor.take(token)
    return expression(cursor, node)


def target(cursor: Cursor, node: Any, context: ast.expr_context = STORE) -> Any:
    lowered = expression(cursor, node)
    pending = [lowered]
    while pending:
        part = pending.pop()
        part.ctx = context
        if isinstance(part, ast.Tuple | ast.List):
            pending += part.elts
        elif isinstance(part, ast.Starred):
            pending.append(part.value)
    return lowered


def comma(cursor: Cursor, item: Any) -> None:
    if type(item.comma) is cst.Comma:
        cursor.take(",")


def _name(cursor: Cursor, node: cst.Name) -> ast.expr:
    name = cursor.identifier(node)
    return ast.Constant(_SINGLETONS[name]) if name in _SINGLETONS else ast.Name(name, LOAD)


def _number(cursor: Cursor, node: Any) -> ast.expr:
    start = cursor.take(node.value)
    if type(node) is not cst.Integer:
        return ast.Constant((float if type(node) is cst.Float else complex)(node.value))
    try:
        return ast.Constant(int(node.value, 0))
    except ValueError as error:  # more digits than Python reads
        raise cursor.parsed.error(start, str(error)) from None


def _ellipsis(cursor: Cursor, node: cst.Ellipsis) -> ast.expr:
    cursor.take("...")
    return ast.Constant(...)


def _string(cursor: Cursor, node: cst.BaseString) -> ast.expr:
    return lower_string(cursor, node, expression)


def _attribute(cursor: Cursor, node: cst.Attribute) -> ast.expr:
    value = expression(cursor, node.value)
    cursor.take(".")
    return ast.Attribute(value, cursor.identifier(node.attr), LOAD)


def _starred(cursor: Cursor, value: cst.BaseExpression) -> ast.expr:
    start = cursor.take("*")
    return cursor.finish(ast.Starred(expression(cursor, value), LOAD), start)


def _starred_element(cursor: Cursor, node: cst.StarredElement) -> ast.expr:
    return ast.Starred(after(cursor, "*", node.value), LOAD)


def arguments(cursor: Cursor, nodes: Sequence[cst.Arg]) -> tuple[list[Any], list[ast.keyword]]:
    positional, keywords = [], []
    for node in nodes:
        if node.keyword or node.star == "**":
            start = cursor.skip()
            name = cursor.identifier(node.keyword) if node.keyword else None
            value = after(cursor, "=" if name else "**", node.value)
            keywords.append(cursor.finish(ast.keyword(name, value), start))
        else:
            positional.append((_starred if node.star else expression)(cursor, node.value))
        comma(cursor, node)
    return positional, keywords


def _call(cursor: Cursor, node: cst.Call) -> ast.expr:
    function = expression(cursor, node.func)
    opening = cursor.take("(")
    positional, keywords = arguments(cursor, node.args)
    cursor.take(")")
    if positional and type(positional[0]) is ast.GeneratorExp and not node.args[0].value.lpar:
        # As in `ast`, it borrows the call's parentheses.
        cursor.finish(cursor.reopen(positional[0]), opening)
    return ast.Call(function, positional, keywords)


def _index(cursor: Cursor, node: Any) -> ast.expr:
    if type(node) is cst.Index:
        return (_starred if node.star else expression)(cursor, node.value)
    start = cursor.skip()
    lower = node.lower and expression(cursor, node.lower)
    cursor.take(":")
    upper = node.upper and expression(cursor, node.upper)
    cursor.accept(":")
    step = node.step and expression(cursor, node.step)
    return cursor.finish(ast.Slice(lower, upper, step), start)


def _subscript(cursor: Cursor, node: cst.Subscript) -> ast.expr:
    value = expression(cursor, node.value)
    cursor.take("[")
    start = cursor.skip()
    indices, is_tuple = [], False
    for element in node.slice:
        indices.append(_index(cursor, element.slice))
        is_tuple |= cursor.accept(",")
    key = indices[0]
    if is_tuple or type(key) is ast.Starred:
        key = cursor.finish(ast.Tuple(indices, LOAD), start)
        cursor.parsed.bare.add(key)
    cursor.take("]")
    return ast.Subscript(value, key, LOAD)


def _binary(cursor: Cursor, node: cst.BinaryOperation) -> ast.expr:
    token, operator = BINARY_OPERATORS[type(node.operator).__name__]
    return ast.BinOp(expression(cursor, node.left), operator, after(cursor, token, node.right))


def _unary(cursor: Cursor, node: cst.UnaryOperation) -> ast.expr:
    token, operator = _UNARY_OPERATORS[type(node.operator)]
    return ast.UnaryOp(operator, after(cursor, token, node.expression))


def _boolean(cursor: Cursor, node: Any) -> ast.expr:
    kind = type(node.operator)
    rights, left = [node.right], node.left
    while type(left) is cst.BooleanOperation and type(left.operator) is kind and not left.lpar:
        rights.append(left.right)
        left = left.left
    token, operator = ("and", ast.And()) if kind is cst.And else ("or", ast.Or())
    first = expression(cursor, left)
    return ast.BoolOp(operator, [first] + [after(cursor, token, right) for right in rights[::-1]])


def _comparison(cursor: Cursor, node: cst.Comparison) -> ast.expr:
    lowered = ast.Compare(expression(cursor, node.left), [], [])
    for comparison in node.comparisons:
        tokens, operator = _COMPARISONS[type(comparison.operator)]
        for token in tokens:
            cursor.take(token)
        lowered.ops.append(operator)
        lowered.comparators.append(expression(cursor, comparison.comparator))
    return lowered


def _conditional(cursor: Cursor, node: cst.IfExp) -> ast.expr:
    body = expression(cursor, node.body)
    return ast.IfExp(after(cursor, "if", node.test), body, after(cursor, "else", node.orelse))


def _named(cursor: Cursor, node: cst.NamedExpr) -> ast.expr:
    return ast.NamedExpr(target(cursor, node.target), after(cursor, ":=", node.value))


def _await(cursor: Cursor, node: cst.Await) -> ast.expr:
    return ast.Await(after(cursor, "await", node.expression))


def _yield(cursor: Cursor, node: cst.Yield) -> ast.expr:
    cursor.take("yield")
    if isinstance(node.value, cst.From):
        return ast.YieldFrom(after(cursor, "from", node.value.item))
    return ast.Yield(expression(cursor, node.value) if node.value else None)


def _elements(cursor: Cursor, node: Any) -> list[ast.expr]:
    lowered = []
    for element in node.elements:
        lowered.append(
            expression(cursor, element.value if type(element) is cst.Element else element)
        )
        comma(cursor, element)
    return lowered


def _dict(cursor: Cursor, node: cst.Dict) -> ast.expr:
    lowered = ast.Dict([], [])
    for element in node.elements:
        key = expression(cursor, element.key) if isinstance(element, cst.DictElement) else None
        lowered.keys.append(key)
        lowered.values.append(after(cursor, ":" if key else "**", element.value))
        comma(cursor, element)
    return lowered


def _generators(cursor: Cursor, node: Any) -> list[ast.comprehension]:
    lowered = []
    clause = node.for_in
    while clause:
        start = cursor.skip()
        is_async = cursor.accept("async")
        cursor.take("for")
        variable = target(cursor, clause.target)
        iterable = after(cursor, "in", clause.iter)
        tests = [after(cursor, "if", condition.test) for condition in clause.ifs]
        generator = ast.comprehension(variable, iterable, tests, int(is_async))
        lowered.append(cursor.finish(generator, start))
        clause = clause.inner_for_in
    return lowered


def _comprehension(kind: Any) -> Callable[[Cursor, Any], ast.expr]:
    return lambda cursor, node: kind(expression(cursor, node.elt), _generators(cursor, node))


def _dict_comprehension(cursor: Cursor, node: cst.DictComp) -> ast.expr:
    key = expression(cursor, node.key)
    return ast.DictComp(key, after(cursor, ":", node.value), _generators(cursor, node))


def _unpacking_dict_comprehension(cursor: Cursor, node: cst.StarredDictComp) -> ast.expr:
    """`{**d for d in ds}` has no node before Python 3.15; it stands as `{...: d for d in ds}`."""
    key = cursor.finish(ast.Constant(...), cursor.take("**"))
    return ast.DictComp(key, expression(cursor, node.value), _generators(cursor, node))


def _bracketed(lower: Callable[[Cursor, Any], ast.expr]) -> Callable[[Cursor, Any], ast.expr]:
    def lower_with_brackets(cursor: Cursor, node: Any) -> ast.expr:
        cursor.take("[")
        lowered = lower(cursor, node)
        cursor.take("]")
        return lowered

    return lower_with_brackets


def _parameter(cursor: Cursor, node: Any, star: str = "") -> tuple[ast.arg, Any]:
    cursor.take(star)
    start = cursor.skip()
    name = cursor.identifier(node.name)
    annotation = node.annotation and after(cursor, ":", node.annotation.annotation)
    lowered = cursor.finish(ast.arg(name, annotation), start)
    default = after(cursor, "=", node.default)
    cursor.accept(",")
    return lowered, default


def parameters(cursor: Cursor, node: cst.Parameters) -> ast.arguments:
    start = cursor.end = cursor.skip()
    positional_only = [_parameter(cursor, each) for each in node.posonly_params]
    if positional_only:
        cursor.take("/")
        cursor.accept(",")
    positional = [_parameter(cursor, each) for each in node.params]
    variadic = None
    if isinstance(node.star_arg, cst.Param):
        variadic = _parameter(cursor, node.star_arg, "*")[0]
    elif node.kwonly_params:
        cursor.take("*")
        cursor.take(",")
    keyword_only = [_parameter(cursor, each) for each in node.kwonly_params]
    lowered = ast.arguments(
        posonlyargs=[name for name, _ in positional_only],
        args=[name for name, _ in positional],
        vararg=variadic,
        kwonlyargs=[name for name, _ in keyword_only],
        kw_defaults=[default for _, default in keyword_only],
        kwarg=_parameter(cursor, node.star_kwarg, "**")[0] if node.star_kwarg else None,
        defaults=[default for _, default in positional_only + positional if default],
    )
    return cursor.finish(lowered, start)


def _lambda(cursor: Cursor, node: cst.Lambda) -> ast.expr:
    cursor.take("lambda")
    return ast.Lambda(parameters(cursor, node.params), after(cursor, ":", node.body))


_LOWERINGS: dict[type, Callable[[Cursor, Any], ast.expr]] = {
    cst.Name: _name,
    cst.Integer: _number,
    cst.Float: _number,
    cst.Imaginary: _number,
    cst.Ellipsis: _ellipsis,
    cst.SimpleString: _string,
    cst.ConcatenatedString: _string,
    cst.FormattedString: _string,
    cst.TemplatedString: _string,
    cst.Attribute: _attribute,
    cst.Call: _call,
    cst.Subscript: _subscript,
    cst.StarredElement: _starred_element,
    cst.BinaryOperation: _binary,
    cst.UnaryOperation: _unary,
    cst.BooleanOperation: _boolean,
    cst.Comparison: _comparison,
    cst.IfExp: _conditional,
    cst.NamedExpr: _named,
    cst.Await: _await,
    cst.Yield: _yield,
    cst.Lambda: _lambda,
    cst.Tuple: lambda cursor, node: ast.Tuple(_elements(cursor, node), LOAD),
    cst.List: _bracketed(lambda cursor, node: ast.List(_elements(cursor, node), LOAD)),
    cst.Set: _bracketed(lambda cursor, node: ast.Set(_elements(cursor, node))),
    cst.Dict: _bracketed(_dict),
    cst.GeneratorExp: _comprehension(ast.GeneratorExp),
    cst.ListComp: _bracketed(_comprehension(ast.ListComp)),
    cst.SetComp: _bracketed(_comprehension(ast.SetComp)),
    cst.DictComp: _bracketed(_dict_comprehension),
    cst.StarredDictComp: _bracketed(_unpacking_dict_comprehension),
}
