"""What the rewrites of one module share: its facts, its editor, and its findings."""

import ast

from np2torch.analysis import ranks as rk
from np2torch.analysis import values as vl
from np2torch.analysis.arguments import differs_in_torch
from np2torch.analysis.facts import Facts, FunctionFacts
from np2torch.analysis.surroundings import Surroundings
from np2torch.analysis.values import Value
from np2torch.model import Unit
from np2torch.report.findings import Finding, Severity
from np2torch.rewrite.imports import Imports
from np2torch.syntax import precedence as pr
from np2torch.syntax.editor import Editor


class Port:
    def __init__(
        self, facts: Facts, editor: Editor, imports: Imports, unit: Unit, surroundings: Surroundings
    ) -> None:
        self.facts, self.editor, self.imports, self.unit = facts, editor, imports, unit
        self.parent = editor.parsed.parent
        self._exports = surroundings.exports
        self.findings: list[Finding] = []
        self.function: FunctionFacts = facts.top
        # Whether the dtype guard is on wherever the current code runs.
        self.always_guarded = False
        self._names = facts.names
        self.parents = editor.parsed.parents
        self.cast_already: set[ast.AST] = set()
        self.bridged: set[FunctionFacts] = set()

    def value(self, node: ast.AST) -> Value:
        return self.facts.value(node)

    def is_project_class(self, origin: str) -> bool:
        export = self._exports.get(origin)
        return export is not None and export.kind == "class"

    def top_statement(self, node: ast.AST) -> ast.stmt:
        while not isinstance(parent := self.parent(node), ast.Module) and parent is not None:
            node = parent
        assert isinstance(node, ast.stmt)
        return node

    def fresh_name(self, stem: str) -> str:
        while stem in self._names:
            stem += "_"
        self._names.add(stem)
        return stem

    def helper(self, name: str) -> str:
        return self.imports.helper(name)

    def torch(self, name: str) -> str:
        return f"{self.imports.module('torch')}.{name}"

    def argument(self, node: ast.AST) -> str:
        """The node's code, fit to stand among the arguments of a call."""
        return self.editor.operand(node, pr.LAMBDA)

    def call(self, helper: str, *nodes: ast.AST) -> str:
        return f"{self.helper(helper)}({', '.join(map(self.argument, nodes))})"

    def wrap(self, node: ast.AST, helper: str) -> None:
        if isinstance(node, ast.Starred):
            node = node.value
        self.editor.replace(node, self.call(helper, node), pr.ATOM)

    def method(self, node: ast.AST, call: str) -> None:
        self.editor.replace(node, f"{self.editor.operand(node)}.{call}", pr.ATOM)

    def show(self, node: ast.expr) -> None:
        """Hand a value to code that prints, plots or saves it."""
        inner = node.value if isinstance(node, ast.Starred) else node
        value = self.value(inner)
        if differs_in_torch(value):
            self.wrap(inner, "shown")
            if value.only(vl.ARRAY):
                self.note_host_copy(node, "it leaves the program")

    def make_hashable(self, node: ast.expr) -> None:
        if may_hash_by_identity(self.value(node)):
            self.wrap(node, "hashable")

    def report(self, node: ast.AST, code: str, severity: Severity, message: str) -> None:
        line, column = getattr(node, "lineno", 1), getattr(node, "col_offset", 0) + 1
        self.findings.append(Finding(self.unit.path, line, column, code, severity, message))

    def note_host_copy(self, node: ast.AST, why: str) -> None:
        self.report(node, "host-copy", "note", f"on a GPU this value goes to the host: {why}")


def may_hash_by_identity(value: Value) -> bool:
    if value.may_be(vl.TENSOR) and value.ranks & rk.SCALAR:
        return True
    return value.may_be(vl.TUPLE) and value.item is not None and may_hash_by_identity(value.item)


def is_simple(node: ast.AST) -> bool:
    """Whether evaluating it twice is cheap and changes nothing."""
    if isinstance(node, ast.Call):
        return isinstance(node.func, ast.Name) and node.func.id == "len"
    effects = (ast.NamedExpr, ast.Await, ast.Yield, ast.YieldFrom)
    return not isinstance(node, effects) and all(map(is_simple, ast.iter_child_nodes(node)))
