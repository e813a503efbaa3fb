"""Lower libcst's statements to `ast` nodes.

The tree is that of Python 3.11 whatever the interpreter, so that analyses meet one grammar:
`type X = ...` stands as an assignment and a lazy import as an import. Type parameters are dropped.
"""

import ast
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import libcst as cst

from np2torch.syntax.cursor import Cursor
from np2torch.syntax.expressions import (
    BINARY_OPERATORS,
    DELETE,
    after,
    arguments,
    expression,
    parameters,
    target,
)
from np2torch.syntax.parsed import Parsed
from np2torch.syntax.patterns import pattern
from np2torch.syntax.reuse import UnchangedBodies


def lower_module(
    parts: Iterable[cst.Module], parsed: Parsed, unchanged: UnchangedBodies | None = None
) -> None:
    """Fill in `parsed` from the trees of consecutive parts of its text."""
    cursor = Cursor(parsed, unchanged)
    for part in parts:
        parsed.tree.body += _statements(cursor, part.body)
    if (end := cursor.skip()) != len(parsed.text) + 1:
        raise parsed.error(min(end, len(parsed.text)), "libcst's tree does not match the text")
    cursor.end = len(parsed.text)
    cursor.finish(parsed.tree, parsed.line_starts[0])


def _statements(cursor: Cursor, nodes: Sequence[Any]) -> list[ast.stmt]:
    lowered = []
    for node in nodes:
        if type(node) is cst.SimpleStatementLine:
            lowered += _statements(cursor, node.body)
        elif type(node) is cst.FunctionDef or type(node) is cst.ClassDef:
            lowered.append(_definition(cursor, node))
        elif type(node) is cst.Pass and (body := cursor.unchanged_body()):
            lowered += body
            cursor.accept(";")
        else:
            start = cursor.skip()
            lowered.append(cursor.finish(_LOWERINGS[type(node)](cursor, node), start))
            cursor.accept(";")
    return lowered


def _block(cursor: Cursor, node: Any) -> list[ast.stmt]:
    cursor.take(":")
    return _statements(cursor, node.body.body)


def _clause(cursor: Cursor, keyword: str, node: Any) -> list[ast.stmt]:
    if node is None:
        return []
    cursor.take(keyword)
    return _block(cursor, node)


def _type_parameters(cursor: Cursor, node: Any) -> None:
    if not node.type_parameters:
        return
    cursor.take("[")
    for parameter in node.type_parameters.params:
        if not cursor.accept("**"):
            cursor.accept("*")
        cursor.identifier(parameter.param.name)
        after(cursor, ":", getattr(parameter.param, "bound", None))
        if parameter.default:
            cursor.take("=")
            after(cursor, parameter.star, parameter.default)
        cursor.accept(",")
    cursor.take("]")


def _definition(cursor: Cursor, node: Any) -> ast.stmt:
    first = cursor.skip()
    decorators = [after(cursor, "@", decorator.decorator) for decorator in node.decorators]
    start = cursor.skip()
    lowered = (_class if type(node) is cst.ClassDef else _function)(cursor, node)
    lowered.decorator_list = decorators
    lowered.type_params = []
    if decorators:
        cursor.parsed.decorator_starts[lowered] = first
    return cursor.finish(lowered, start, children_start=first)


def _function(cursor: Cursor, node: cst.FunctionDef) -> Any:
    kind: Any = ast.AsyncFunctionDef if cursor.accept("async") else ast.FunctionDef
    cursor.take("def")
    name = cursor.identifier(node.name)
    _type_parameters(cursor, node)
    cursor.take("(")
    signature = parameters(cursor, node.params)
    cursor.take(")")
    returns = node.returns and after(cursor, "->", node.returns.annotation)
    return kind(name, signature, _block(cursor, node), [], returns)


def _class(cursor: Cursor, node: cst.ClassDef) -> Any:
    cursor.take("class")
    name = cursor.identifier(node.name)
    _type_parameters(cursor, node)
    cursor.accept("(")
    bases, keywords = arguments(cursor, [*node.bases, *node.keywords])
    cursor.accept(")")
    return ast.ClassDef(name, bases, keywords, _block(cursor, node), [])


def _if(cursor: Cursor, node: cst.If, keyword: str = "if") -> ast.stmt:
    test = after(cursor, keyword, node.test)
    body = _block(cursor, node)
    if not isinstance(node.orelse, cst.If):
        return ast.If(test, body, _clause(cursor, "else", node.orelse))
    start = cursor.skip()
    return ast.If(test, body, [cursor.finish(_if(cursor, node.orelse, "elif"), start)])


def _for(cursor: Cursor, node: cst.For) -> ast.stmt:
    kind = ast.AsyncFor if cursor.accept("async") else ast.For
    cursor.take("for")
    variable = target(cursor, node.target)
    iterable = after(cursor, "in", node.iter)
    return kind(variable, iterable, _block(cursor, node), _clause(cursor, "else", node.orelse))


def _while(cursor: Cursor, node: cst.While) -> ast.stmt:
    test = after(cursor, "while", node.test)
    return ast.While(test, _block(cursor, node), _clause(cursor, "else", node.orelse))


def _with(cursor: Cursor, node: cst.With) -> ast.stmt:
    kind = ast.AsyncWith if cursor.accept("async") else ast.With
    cursor.take("with")
    if isinstance(node.lpar, cst.LeftParen):
        cursor.take("(")
    items = []
    for item in node.items:
        start = cursor.skip()
        manager, variable = expression(cursor, item.item), None
        if item.asname:
            cursor.take("as")
            variable = target(cursor, item.asname.name)
        items.append(cursor.finish(ast.withitem(manager, variable), start))
        cursor.accept(",")
    cursor.accept(")")
    return kind(items, _block(cursor, node))


def _as_name(cursor: Cursor, node: Any) -> str | None:
    if node is None:
        return None
    cursor.take("as")
    return cursor.identifier(node.name)


def _handler(cursor: Cursor, node: Any) -> ast.ExceptHandler:
    start = cursor.take("except")
    cursor.accept("*")
    caught = node.type and expression(cursor, node.type)
    name = _as_name(cursor, node.name)
    return cursor.finish(ast.ExceptHandler(caught, name, _block(cursor, node)), start)


def _try(cursor: Cursor, node: cst.Try | cst.TryStar) -> ast.stmt:
    return (ast.Try if isinstance(node, cst.Try) else ast.TryStar)(
        _clause(cursor, "try", node),
        [_handler(cursor, handler) for handler in node.handlers],
        _clause(cursor, "else", node.orelse),
        _clause(cursor, "finally", node.finalbody),
    )


def _match(cursor: Cursor, node: cst.Match) -> ast.stmt:
    lowered = ast.Match(after(cursor, "match", node.subject), [])
    cursor.take(":")
    for case in node.cases:
        start = cursor.take("case")
        shape = pattern(cursor, case.pattern)
        guard = after(cursor, "if", case.guard)
        lowered.cases.append(
            cursor.finish(ast.match_case(shape, guard, _block(cursor, case)), start)
        )
    return lowered


def _assign(cursor: Cursor, node: cst.Assign) -> ast.stmt:
    targets = []
    for each in node.targets:
        targets.append(target(cursor, each.target))
        cursor.take("=")
    return ast.Assign(targets, expression(cursor, node.value))


def _augmented(cursor: Cursor, node: cst.AugAssign) -> ast.stmt:
    token, operator = BINARY_OPERATORS[type(node.operator).__name__.removesuffix("Assign")]
    variable = target(cursor, node.target)
    return ast.AugAssign(variable, operator, after(cursor, token + "=", node.value))


def _annotated(cursor: Cursor, node: cst.AnnAssign) -> ast.stmt:
    variable = target(cursor, node.target)
    annotation = after(cursor, ":", node.annotation.annotation)
    is_simple = isinstance(variable, ast.Name) and not node.target.lpar
    return ast.AnnAssign(variable, annotation, after(cursor, "=", node.value), int(is_simple))


def _type_alias(cursor: Cursor, node: cst.TypeAlias) -> ast.stmt:
    cursor.take("type")
    name = target(cursor, node.name)
    _type_parameters(cursor, node)
    return ast.Assign([name], after(cursor, "=", node.value))


def _return(cursor: Cursor, node: cst.Return) -> ast.stmt:
    cursor.take("return")
    return ast.Return(expression(cursor, node.value) if node.value else None)


def _raise(cursor: Cursor, node: Any) -> ast.stmt:
    cursor.take("raise")
    exception = node.exc and expression(cursor, node.exc)
    return ast.Raise(exception, node.cause and after(cursor, "from", node.cause.item))


def _assert(cursor: Cursor, node: cst.Assert) -> ast.stmt:
    return ast.Assert(after(cursor, "assert", node.test), after(cursor, ",", node.msg))


def _delete(cursor: Cursor, node: cst.Del) -> ast.stmt:
    start = cursor.take("del")
    deleted = target(cursor, node.target, DELETE)
    lowered = ast.Delete(deleted.elts if deleted in cursor.parsed.bare else [deleted])
    cursor.finish(lowered, start)
    cursor.parsed.parents.update(dict.fromkeys(lowered.targets, lowered))
    return cursor.reopen(lowered)


def _declaration(cursor: Cursor, node: cst.Global | cst.Nonlocal) -> ast.stmt:
    kind = ast.Global if isinstance(node, cst.Global) else ast.Nonlocal
    cursor.take(kind.__name__.lower())
    names = []
    for item in node.names:
        names.append(cursor.identifier(item.name))
        cursor.accept(",")
    return kind(names)


def _dotted_name(cursor: Cursor, node: Any) -> str:
    if type(node) is cst.Name:
        return cursor.identifier(node)
    package = _dotted_name(cursor, node.value)
    cursor.take(".")
    return f"{package}.{cursor.identifier(node.attr)}"


def _aliases(cursor: Cursor, node: Any) -> list[ast.alias]:
    cursor.take("import")
    if isinstance(node.names, cst.ImportStar):
        return [cursor.finish(ast.alias("*"), cursor.take("*"))]
    if is_parenthesized := bool(getattr(node, "lpar", None)):
        cursor.take("(")
    aliases = []
    for each in node.names:
        start = cursor.skip()
        name = _dotted_name(cursor, each.name)
        aliases.append(cursor.finish(ast.alias(name, _as_name(cursor, each.asname)), start))
        cursor.accept(",")
    if is_parenthesized:
        cursor.take(")")
    return aliases


def _import(cursor: Cursor, node: cst.Import | cst.LazyImport) -> ast.stmt:
    cursor.accept("lazy")
    return ast.Import(_aliases(cursor, node))


def _import_from(cursor: Cursor, node: cst.ImportFrom | cst.LazyImportFrom) -> ast.stmt:
    cursor.accept("lazy")
    cursor.take("from")
    for _ in node.relative:
        cursor.take(".")
    module = _dotted_name(cursor, node.module) if node.module else None
    return ast.ImportFrom(module, _aliases(cursor, node), len(node.relative))


def _keyword(kind: type[ast.stmt]) -> Callable[[Cursor, Any], ast.stmt]:
    def lower(cursor: Cursor, node: Any) -> ast.stmt:
        cursor.take(kind.__name__.lower())
        return kind()

    return lower


_LOWERINGS: dict[type, Callable[[Cursor, Any], ast.stmt]] = {
    cst.Expr: lambda cursor, node: ast.Expr(expression(cursor, node.value)),
    cst.Assign: _assign,
    cst.AugAssign: _augmented,
    cst.AnnAssign: _annotated,
    cst.TypeAlias: _type_alias,
    cst.Return: _return,
    cst.Raise: _raise,
    cst.Assert: _assert,
    cst.Del: _delete,
    cst.Global: _declaration,
    cst.Nonlocal: _declaration,
    cst.Import: _import,
    cst.LazyImport: _import,
    cst.ImportFrom: _import_from,
    cst.LazyImportFrom: _import_from,
    cst.Pass: _keyword(ast.Pass),
    cst.Break: _keyword(ast.Break),
    cst.Continue: _keyword(ast.Continue),
    cst.If: _if,
    cst.For: _for,
    cst.While: _while,
    cst.With: _with,
    cst.Try: _try,
    cst.TryStar: _try,
    cst.Match: _match,
}
