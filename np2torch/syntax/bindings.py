"""Which names a piece of code binds, and which it takes from the module around it."""

import ast
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator

from np2torch.syntax.parsed import Parsed
from np2torch.syntax.walking import children

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_SCOPES = (*_FUNCTIONS, ast.ClassDef, *_COMPREHENSIONS)
_NAME_FIELDS: dict[type, str] = {
    ast.FunctionDef: "name",
    ast.AsyncFunctionDef: "name",
    ast.ClassDef: "name",
    ast.ExceptHandler: "name",
    ast.MatchAs: "name",
    ast.MatchStar: "name",
    ast.MatchMapping: "rest",
    ast.arg: "arg",
}


def bound_name(node: ast.AST) -> str | None:
    if type(node) is ast.Name:
        return None if type(node.ctx) is ast.Load else node.id
    if type(node) is ast.alias:
        return node.asname or node.name.partition(".")[0]
    field = _NAME_FIELDS.get(type(node))
    return field and getattr(node, field)


class ModuleNames:
    """Every binding and use of a name in a module, outside the span that is `ignored`."""

    def __init__(self, parsed: Parsed, ignored: Container[int] = ()) -> None:
        self._parsed = parsed
        self.bindings: dict[str, list[ast.AST]] = defaultdict(list)
        self.uses: dict[str, list[ast.AST]] = defaultdict(list)
        self._declared_global: set[str] = set()
        for node in parsed.parents:
            if type(node) is ast.Global:
                self._declared_global.update(node.names)
            elif name := bound_name(node):
                if parsed.span(node)[0] not in ignored:
                    self.bindings[name].append(node)
            elif type(node) is ast.Name and parsed.span(node)[0] not in ignored:
                self.uses[node.id].append(node)

    def scope(self, node: ast.AST) -> ast.AST:
        is_walrus = isinstance(self._parsed.parent(node), ast.NamedExpr)
        scopes = (*_FUNCTIONS, ast.ClassDef) if is_walrus else _SCOPES
        while not isinstance(node := self._parsed.parents[node], (*scopes, ast.Module)):
            pass
        return node

    def global_bindings(self, name: str) -> list[ast.AST]:
        bindings = self.bindings.get(name, [])
        if name in self._declared_global:
            return bindings
        return [node for node in bindings if isinstance(self.scope(node), ast.Module)]


def global_names(node: ast.AST) -> Iterator[ast.Name]:
    """The names in a top-level statement that belong to the module, or are builtins."""
    return _global_names([node], frozenset(), frozenset())


def _global_names(
    nodes: Iterable[ast.AST], local: frozenset[str], inherited: frozenset[str]
) -> Iterator[ast.Name]:
    """`inherited` is `local` without the names of a class body, which nested scopes do not see."""
    for node in _in_scope(nodes):
        if isinstance(node, ast.Name) and node.id not in local:
            yield node
        elif isinstance(node, _SCOPES):
            body = _parts(node)[1]
            own = list(_in_scope(body))
            if isinstance(node, _FUNCTIONS):
                own += [each for each in ast.iter_child_nodes(node.args) if type(each) is ast.arg]
            declared = {name for each in own if type(each) is ast.Global for name in each.names}
            inner = inherited.union(filter(None, map(bound_name, own))) - declared
            is_class = isinstance(node, ast.ClassDef)
            yield from _global_names(body, inner, inherited if is_class else inner)


def _in_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """These nodes and those under them that are evaluated in the same scope."""
    pending = list(nodes)
    while pending:
        node = pending.pop()
        if type(node) is not ast.arg:
            yield node
        pending += _parts(node)[0] if isinstance(node, _SCOPES) else children(node)


def _parts(scope: ast.AST) -> tuple[list[ast.AST], list[ast.AST]]:
    """The children that are evaluated outside a scope, and those evaluated in it."""
    parts = children(scope)
    if isinstance(scope, _COMPREHENSIONS):
        first = scope.generators[0]
        others = [child for child in parts if child is not first]
        return [first.iter], [first.target, *first.ifs, *others]
    body = [scope.body] if isinstance(scope, ast.Lambda) else getattr(scope, "body", [])
    return [child for child in parts if child not in body], list(body)
