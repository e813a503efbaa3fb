"""Finding the imports that a conversion leaves unused."""

import ast
import re
from bisect import bisect_right
from collections import Counter

from np2torch.analysis.facts import Facts, Route
from np2torch.analysis.names import library
from np2torch.analysis.scopes import Variable
from np2torch.analysis.surroundings import Surroundings
from np2torch.rewrite.linker import MODULE_NAME
from np2torch.syntax.editor import Editor

_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*")
_DOCTEST = re.compile(r"^[ \t]*(?:>>>|\.\.\.) (.*)", re.MULTILINE)


class RetiredImports:
    def __init__(self, facts: Facts, editor: Editor, surroundings: Surroundings) -> None:
        self._facts, self._editor = facts, editor
        self._freed: set[ast.alias] = set()
        # Doctests run in the module's globals, `__all__` and annotations may quote a name.
        text = editor.parsed.text
        hidden = " ".join(_DOCTEST.findall(text) + re.findall(r"""["']([\w.\[\], |]+)["']""", text))
        self._pinned = set(_NAME.findall(hidden)) | surroundings.mentioned

    def _candidates(self) -> list[Variable]:
        return [
            variable
            for variable in self._facts.scopes.all_variables()
            if variable.origin
            and MODULE_NAME not in variable.origin.split(".")
            and not (variable.is_global and variable.name in self._pinned)
            and all(isinstance(binding, ast.alias) for binding in variable.bindings)
            and not any(self._is_guarded(binding) for binding in variable.bindings)
        ]

    def _is_guarded(self, alias: ast.AST) -> bool:
        parent = self._editor.parsed.parent
        statement = parent(alias)
        return statement in self._facts.skipped or isinstance(parent(statement), ast.Try)  # type: ignore[arg-type]

    def certain(self) -> set[ast.alias]:
        """Names imported from NumPy whose every use will be rewritten, and so free for helpers."""
        uses = Counter(variable.name for variable in self._facts.scopes.all_variables())
        for variable in self._candidates():
            if variable.is_global and library(variable.origin) == "numpy" and variable.loads:
                if uses[variable.name] == 1 and all(map(self._is_rewritten, variable.loads)):
                    self._freed |= {b for b in variable.bindings if isinstance(b, ast.alias)}
        return self._freed

    def _is_rewritten(self, load: ast.Name) -> bool:
        facts, parent = self._facts, self._editor.parsed.parent
        call = parent(load)
        site = facts.sites.get(call) if isinstance(call, ast.Call) and call.func is load else None
        if site is None or site.route is not Route.RULE:
            return False
        node: ast.AST | None = self._editor.parsed.statement(load)
        while node is not None and node not in facts.functions:
            if node in facts.skipped:
                return False
            node = parent(node)
        return (facts.functions[node] if node else facts.top).converts

    def unused(self) -> set[ast.alias]:
        patches = self._editor.patches()
        written = {name for patch in patches for name in _NAME.findall(_code_of(patch.text))}

        def survives(load: ast.AST) -> bool:
            start = self._editor.parsed.span(load)[0]
            index = bisect_right(patches, start, key=lambda patch: patch.start)
            return not index or patches[index - 1].end <= start

        unused = set(self._freed)
        for variable in self._candidates():
            orphaned = variable.loads or variable.origin == "numpy"
            if orphaned and variable.name not in written and not any(map(survives, variable.loads)):
                unused |= {b for b in variable.bindings if isinstance(b, ast.alias)}
        for module, alias in self._facts.scopes.stars.items():
            if library(module) == "numpy" and not self._pinned & {"*"}:
                loads = [
                    load
                    for nodes in self._facts.scopes.unbound.values()
                    for load in nodes
                    if library(self._facts.origin(load)) == "numpy" and not load.id.startswith("__")
                ]
                if not any(survives(load) or load.id in written for load in loads):
                    unused.add(alias)
        return unused


def _code_of(text: str) -> str:
    return re.sub(r"(?m)^[ \t]*#.*", "", text)
