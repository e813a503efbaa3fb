"""Rewriting one module: each function as placement decided, and then its imports."""

import ast
from dataclasses import dataclass

from np2torch.analysis.facts import Facts, FunctionFacts
from np2torch.analysis.names import HELPERS, RESERVED
from np2torch.analysis.scopes import defaults
from np2torch.analysis.surroundings import Surroundings
from np2torch.model import FunctionOutcome, Options, Status, Unit
from np2torch.report.findings import Severity
from np2torch.rewrite import annotations, borders
from np2torch.rewrite.expressions import rewrite
from np2torch.rewrite.hoisting import hoist_casts
from np2torch.rewrite.imports import Imports
from np2torch.rewrite.port import Port
from np2torch.rewrite.retired import RetiredImports
from np2torch.rewrite.statements import rewrite_block
from np2torch.syntax.editor import Editor
from np2torch.syntax.walking import children, position_of


@dataclass
class FunctionFault(Exception):
    """An internal error while one function was rewritten."""

    function: FunctionFacts


class ModuleRewriter:
    def __init__(
        self,
        facts: Facts,
        editor: Editor,
        unit: Unit,
        surroundings: Surroundings,
        options: Options,
    ) -> None:
        self._facts, self._options = facts, options
        self._retired = RetiredImports(facts, editor, surroundings)
        freed = self._retired.certain()
        taken = facts.names - {alias.asname or alias.name for alias in freed}
        imports = Imports(editor.parsed, unit, taken, surroundings.standalone, freed)
        self.port = Port(facts, editor, imports, unit, surroundings)

    def run(self) -> frozenset[str]:
        """Make the edits. Returns the helpers that the module imports from its package."""
        port, facts = self.port, self._facts
        self._resolve_reserved_names()
        for function in reversed([facts.top, *facts.functions.values()]):
            try:
                self._function(function)
            except Exception as error:
                if self._options.traceback:
                    raise
                raise FunctionFault(function) from error
        converts = any(function.converts for function in facts.functions.values())
        if converts:
            self._declarations()
        changed = port.editor.changed(port.editor.parsed.tree)
        return port.imports.apply(port.editor, self._retired.unused() if changed else set())

    def _resolve_reserved_names(self) -> None:
        port = self.port
        for name in self._facts.scopes.unbound.get(RESERVED, ()):
            node = port.parent(name)
            assert isinstance(node, ast.Attribute)
            is_module = node.attr in ("numpy", "torch", "math")
            port.editor.replace(
                node, (port.imports.module if is_module else port.helper)(node.attr)
            )

    def _function(self, function: FunctionFacts) -> None:
        port = self.port
        port.function, port.always_guarded = function, False
        if function.left:
            return
        if function.stays:
            return self._stay(function)
        if function.is_module and function.verbatim and function.translates_numpy:
            first = min(
                self._facts.sites.keys() & self._own_nodes(function), key=position_of, default=None
            )
            if first is not None:
                port.report(first, "module-level", "note", "code outside functions stays on NumPy")
        if not function.converts and "numpy" in self._facts.libraries.get(function, ()):
            if not (function.native or function.verbatim) or function.is_module:
                self._report_sites(function, set(), "this value has no tensor form")
        if function.converts:
            port.always_guarded = borders.needs_constant_guard(port, function)
            if not function.is_module:
                for default in defaults(function.node.args).values():
                    rewrite(port, default)
                hoist_casts(port, function)
            rewrite_block(port, function.node.body)
            if not function.is_module and not function.native:
                is_unchanged = borders.runs_on_either(port, function)
                annotations.rewrite_signature(port, function.node)
                annotations.rewrite_docstring(port, function.node, function.faced)
                borders.decorate(port, function, is_unchanged)
        borders.update_decorators(port, function, self._options.boundary)

    def _own_nodes(self, function: FunctionFacts) -> set[ast.AST]:
        found, pending = set(), list[ast.AST](function.node.body)
        while pending:
            node = pending.pop()
            if node not in self._facts.functions and node not in self._facts.skipped:
                found.add(node)
                pending += children(node)
        return found

    def _stay(self, function: FunctionFacts) -> None:
        port = self.port
        name = "the code outside functions" if function.is_module else f"`{function.qualname}`"
        for node, code, message in (*function.obstacles, *function.imposed):
            if code == "internal-error":
                port.report(node, code, "error", f"np2torch failed in {name}: {message}")
            else:
                severity: Severity = "note" if code == "slower" else "warning"  # it was asked for
                port.report(node, code, severity, f"{message}, so {name} stays on NumPy")
        reported = {obstacle.node for obstacle in (*function.obstacles, *function.imposed)}
        self._report_sites(function, reported, f"this stays on NumPy, with all of {name}")
        is_outermost = function.outer is None and not function.is_module
        is_new = function.translates_numpy or not self._facts.was_converted
        if is_outermost and is_new and not function.verbatim and not function.native:
            borders.add(port, function, port.helper("stays_on_numpy"))

    def _report_sites(self, function: FunctionFacts, reported: set[ast.AST], message: str) -> None:
        """What has no torch form is reported even in code that is not rewritten."""
        for node in self._own_nodes(function) - reported:
            if (site := self._facts.sites.get(node)) and site.code:
                self.port.report(node, site.code, "warning", message)

    def _declarations(self) -> None:
        """Type aliases, and the stated types of attributes, follow the functions that use them."""
        port, facts = self.port, self._facts
        for alias in facts.type_aliases - facts.skipped:
            annotations.rewrite_annotation(port, alias)
        for cls in facts.classes.values():
            methods = [method for group in cls.methods.values() for method in group]
            if any(method.converts and not method.native for method in methods):
                annotations.rewrite_docstring(port, cls.node, facts.faced)

    def outcomes(self, compiled: set[str]) -> list[FunctionOutcome]:
        inlined = set(self.port.imports.inlined)
        return [
            FunctionOutcome(f.qualname, f.node.lineno, self._status(f), f.qualname in compiled)
            for f in self._facts.functions.values()
            if self.port.top_statement(f.node) not in inlined
        ]

    def _status(self, function: FunctionFacts) -> Status:
        if function.stays or function in self.port.bridged:
            return "bridged"
        on_host = f"{HELPERS}.on_host" in function.decorators
        return "converted" if function.converts or on_host else "left"
