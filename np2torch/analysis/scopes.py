"""Which variable each name stands for, found in one walk over a module."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from np2torch.syntax.walking import children

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(eq=False)
class Variable:
    name: str
    scope: Scope
    loads: list[ast.Name] = field(default_factory=list)
    # Name, arg, alias, def and class nodes, among others.
    bindings: list[ast.AST] = field(default_factory=list)
    # The dotted name that an import binds it to.
    origin: str | None = None
    # Whether code that runs at another time than its scope's uses it.
    captured: bool = False

    @property
    def is_global(self) -> bool:
        return self.scope.parent is None


@dataclass(eq=False)
class Scope:
    node: ast.AST
    parent: Scope | None
    qualname: str
    variables: dict[str, Variable] = field(default_factory=dict)
    declared_global: set[str] = field(default_factory=set)
    declared_nonlocal: set[str] = field(default_factory=set)

    @property
    def is_class(self) -> bool:
        return isinstance(self.node, ast.ClassDef)

    @property
    def runs_later(self) -> bool:
        return isinstance(self.node, FunctionNode | ast.Lambda)

    def function(self) -> Scope:
        """The innermost `def` round this scope, or the module."""
        scope = self
        while scope.parent and not isinstance(scope.node, FunctionNode):
            scope = scope.parent
        return scope


class Scopes:
    def __init__(self, tree: ast.Module, package: str) -> None:
        """`package` is what a relative import starts from."""
        self.module = Scope(tree, None, "")
        self.by_node: dict[ast.AST, Scope] = {tree: self.module}
        self.variable: dict[ast.AST, Variable] = {}
        self.unbound: dict[str, list[ast.Name]] = {}
        self.scope_of: dict[ast.AST, Scope] = {}  # for names and attributes
        self.attributes: dict[str, list[ast.Attribute]] = {}
        self.imports: dict[ast.alias, str] = {}  # the dotted name that each one asks for
        self.stars: dict[str, ast.alias] = {}
        self._package = package
        self._scope = self.module
        self._uses: list[tuple[ast.AST, str, Scope, bool]] = []
        self._origins: dict[ast.AST, str] = {}
        self._visit_all(tree.body)
        self._resolve()

    def all_variables(self) -> Iterable[Variable]:
        return (v for scope in self.by_node.values() for v in scope.variables.values())

    def _visit_all(self, nodes: Iterable[Any]) -> None:
        for node in nodes:
            if isinstance(node, ast.AST):
                _VISITORS.get(type(node), Scopes._children)(self, node)

    def _children(self, node: ast.AST) -> None:
        for child in children(node):
            _VISITORS.get(type(child), Scopes._children)(self, child)

    def _bind(self, node: ast.AST, name: str, scope: Scope | None = None) -> None:
        self._uses.append((node, name, scope or self._scope, True))

    def _name(self, node: ast.Name) -> None:
        self.scope_of[node] = self._scope
        self._uses.append((node, node.id, self._scope, not isinstance(node.ctx, ast.Load)))

    def _attribute(self, node: ast.Attribute) -> None:
        self.scope_of[node] = self._scope
        self.attributes.setdefault(node.attr, []).append(node)
        self._visit_all((node.value,))

    def _inside(self, node: ast.AST, name: str, bound: list[ast.arg], body: Iterable[Any]) -> None:
        outer = self._scope
        prefix = outer.qualname + ("." if outer.is_class else ".<locals>.") if outer.parent else ""
        self._scope = self.by_node[node] = Scope(node, outer, prefix + name)
        for parameter in bound:
            self._bind(parameter, parameter.arg)
        self._visit_all(body)
        self._scope = outer

    def _function(self, node: FunctionNode) -> None:
        self._bind(node, node.name)
        self._visit_all([*node.decorator_list, *node.args.defaults, *node.args.kw_defaults])
        self._visit_all([*(p.annotation for p in parameters(node.args)), node.returns])
        self._inside(node, node.name, parameters(node.args), node.body)

    def _lambda(self, node: ast.Lambda) -> None:
        self._visit_all([*node.args.defaults, *node.args.kw_defaults])
        self._inside(node, "<lambda>", parameters(node.args), (node.body,))

    def _class(self, node: ast.ClassDef) -> None:
        self._bind(node, node.name)
        self._visit_all([*node.decorator_list, *node.bases, *node.keywords])
        self._inside(node, node.name, [], node.body)

    def _comprehension(self, node: Any) -> None:
        first, *others = node.generators
        self._visit_all((first.iter,))
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        self._inside(node, "<genexpr>", [], [first.target, *first.ifs, *others, *results])

    def _walrus(self, node: ast.NamedExpr) -> None:
        scope = self._scope
        while scope.parent and hasattr(scope.node, "generators"):
            scope = scope.parent
        self.scope_of[node.target] = scope
        self._bind(node.target, node.target.id, scope)
        self._visit_all((node.value,))

    def _import(self, node: ast.Import) -> None:
        for alias in node.names:
            top = alias.name.partition(".")[0]
            self.imports[alias] = alias.name
            self._origins[alias] = alias.name if alias.asname else top
            self._bind(alias, alias.asname or top)

    def _import_from(self, node: ast.ImportFrom) -> None:
        package = self._package.split(".") if self._package else []
        start = package[: len(package) - node.level + 1] if node.level else []
        module = [*start, node.module] if node.module else start
        for alias in node.names:
            if alias.name == "*":
                self.imports[alias] = ".".join(module)
                self.stars[".".join(module)] = alias
            else:
                self.imports[alias] = self._origins[alias] = ".".join([*module, alias.name])
                self._bind(alias, alias.asname or alias.name)

    def _binds_a_name(self, node: Any) -> None:
        if name := getattr(node, "name", None) or getattr(node, "rest", None):
            self._bind(node, name)
        self._children(node)

    def _resolve(self) -> None:
        for node, name, scope, binds in self._uses:
            if binds and name not in scope.declared_nonlocal:
                home = self.module if name in scope.declared_global else scope
                if name not in home.variables:
                    home.variables[name] = Variable(name, home)
                home.variables[name].origin = home.variables[name].origin or self._origins.get(node)
        for node, name, scope, binds in self._uses:
            variable = self._look_up(name, scope)
            if variable is None:
                if isinstance(node, ast.Name):
                    self.unbound.setdefault(name, []).append(node)
                continue
            self.variable[node] = variable
            if binds:
                variable.bindings.append(node)
            elif isinstance(node, ast.Name):
                variable.loads.append(node)

    def _look_up(self, name: str, start: Scope) -> Variable | None:
        scope: Scope | None = start
        later = False
        while scope:
            if name in scope.declared_global and scope.parent:
                scope, later = self.module, True
            variable = scope.variables.get(name) if scope is start or not scope.is_class else None
            if variable:
                variable.captured |= later
                return variable
            later |= scope.runs_later
            scope = scope.parent
        return None


def parameters(arguments: ast.arguments) -> list[ast.arg]:
    a = arguments
    return [p for p in (*a.posonlyargs, *a.args, a.vararg, *a.kwonlyargs, a.kwarg) if p]


def defaults(arguments: ast.arguments) -> dict[str, ast.expr]:
    positional = [*arguments.posonlyargs, *arguments.args]
    pairs = [
        *zip(reversed(positional), reversed(arguments.defaults)),
        *zip(arguments.kwonlyargs, arguments.kw_defaults),
    ]
    return {parameter.arg: default for parameter, default in pairs if default}


_VISITORS: dict[type, Callable[[Scopes, Any], None]] = {
    ast.Name: Scopes._name,
    ast.Constant: lambda scopes, node: None,
    ast.Attribute: Scopes._attribute,
    ast.Lambda: Scopes._lambda,
    ast.ClassDef: Scopes._class,
    ast.NamedExpr: Scopes._walrus,
    ast.Import: Scopes._import,
    ast.ImportFrom: Scopes._import_from,
    ast.Global: lambda scopes, node: scopes._scope.declared_global.update(node.names),
    ast.Nonlocal: lambda scopes, node: scopes._scope.declared_nonlocal.update(node.names),
    **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef), Scopes._function),
    **dict.fromkeys(
        (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp), Scopes._comprehension
    ),
    **dict.fromkeys(
        (ast.ExceptHandler, ast.MatchAs, ast.MatchStar, ast.MatchMapping), Scopes._binds_a_name
    ),
}
