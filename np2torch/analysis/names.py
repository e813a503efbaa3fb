"""The dotted name that an expression stands for, through every style of import."""

import ast
import builtins
from collections.abc import Mapping

from np2torch.analysis.scopes import Scopes, Variable
from np2torch.rewrite.imports import Imports
from np2torch.ruleset.loader import RuleSet
from np2torch.syntax.parser import Parsed

# What reshaped code writes in front of the names that the translator must import for it.
RESERVED = "__np2torch__"
HELPERS = "np2torch"
_BUILTINS = frozenset(vars(builtins))


class Names:
    def __init__(
        self,
        parsed: Parsed,
        scopes: Scopes,
        rules: RuleSet,
        imports: Imports,
        aliases: Mapping[str, str],
    ) -> None:
        """`aliases` says where names that pass through the project's other modules lead."""
        self._scopes, self._rules, self._imports, self._aliases = scopes, rules, imports, aliases
        self._parent = parsed.parent
        self._origins: dict[ast.AST, str | None] = {}
        self._variables: dict[Variable, str | None] = {}

    def origin(self, node: ast.AST) -> str | None:
        """Such as `numpy.linalg.inv`, `builtins.len` or `np2torch.floating`."""
        if node not in self._origins:
            found = self._spelled(node)
            self._origins[node] = found and self._aliases.get(found, found)
        return self._origins[node]

    def _spelled(self, node: ast.AST) -> str | None:
        if isinstance(node, ast.Attribute):
            base = self.origin(node.value)
            if base == HELPERS and node.attr in ("numpy", "torch", "math"):
                return node.attr
            return base and f"{base}.{node.attr}"
        if not isinstance(node, ast.Name):
            return None
        variable = self._scopes.variable.get(node)
        if variable is None:
            return self._unbound(node.id)
        if variable not in self._variables:
            self._variables[variable] = self._imported(variable)
        return self._variables[variable]

    def _imported(self, variable: Variable) -> str | None:
        if variable.is_global and (helper := self._imports.origin(variable.name)):
            return f"{HELPERS}.{helper}"
        if variable.origin is None:
            return self._imported_by_pytest(variable)
        return variable.origin if all(map(self._is_import, variable.bindings)) else None

    def _imported_by_pytest(self, variable: Variable) -> str | None:
        match self._parent(variable.bindings[0]) if len(variable.bindings) == 1 else None:
            case ast.Assign(
                value=ast.Call(ast.Attribute(attr="importorskip"), [ast.Constant(name)])
            ):
                return str(name)
        return None

    def _is_import(self, binding: ast.AST) -> bool:
        """An import, or the `np = None` that stands in for a failed one."""
        if isinstance(binding, ast.alias):
            return True
        assigned = getattr(self._parent(binding), "value", None)
        return isinstance(assigned, ast.Constant) and assigned.value is None

    def _unbound(self, name: str) -> str | None:
        if name == RESERVED:
            return HELPERS
        stars = list(reversed(self._scopes.stars))
        for module in stars:
            if f"{module}.{name}" in self._aliases or self._exports(module, name):
                return f"{module}.{name}"
        if name in _BUILTINS:
            return f"builtins.{name}"
        return f"{stars[0]}.{name}" if stars and not name.startswith("_") else None

    def _exports(self, module: str, name: str) -> bool:
        dotted = f"{module}.{name}"
        known = self._rules.get(dotted) is not None or self._rules.is_namespace(dotted)
        wildcard = self._rules.get(f"{module}.*") and name in _BUILTINS
        return known and not wildcard and not name.startswith("_")


def library(origin: str | None) -> str:
    return origin.partition(".")[0] if origin else ""
