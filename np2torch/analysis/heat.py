"""Which functions are hot, and why."""

import ast
import re
from functools import cached_property

from np2torch.analysis.facts import Facts, FunctionFacts
from np2torch.analysis.fusion import is_short
from np2torch.analysis.liveness import LOOPS, names_read, walk_all
from np2torch.model import Unit
from np2torch.syntax.parsed import Parsed

SEVERAL = 3  # operations, from which fusing them pays
_HOT_COMMENT = re.compile(r"#\s*np2torch:\s*hot\b")
_REPEATING = (*LOOPS, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Heat:
    def __init__(self, parsed: Parsed, facts: Facts, unit: Unit) -> None:
        self._parsed, self._facts, self._profile = parsed, facts, unit.profile

    def known_reason(self, function: FunctionFacts) -> str | None:
        """Why it is hot for certain."""
        node = function.node
        first = min(part.lineno for part in (node, *node.decorator_list))
        above = (
            first - 1 if self._parsed.line(max(first - 1, 1)).lstrip().startswith("#") else first
        )
        lines = range(above, max(node.body[0].lineno, node.lineno + 1))
        if any(_HOT_COMMENT.search(self._parsed.comments.get(line, "")) for line in lines):
            return "it is marked hot"
        measured = (self._profile or {}).get(function.qualname)
        return "the profile shows that compiling it pays" if measured and measured.hot else None

    @property
    def may_guess(self) -> bool:
        return self._profile is None

    def likely_reason(self, function: FunctionFacts) -> str | None:
        """Why it may run often or on large arrays."""
        if function in self._repeated:
            return "it is called from a loop"
        name = function.node.name
        is_public = name == "__call__" or not name.startswith("_")
        return "it is public, so its arrays may be large" if is_public else None

    def is_loop_body(self, function: FunctionFacts) -> bool:
        """Whether a loop has a call of it as a statement, as in `u = advance(u, dt)`."""
        return function in self._loop_bodies

    @cached_property
    def _loop_bodies(self) -> set[FunctionFacts]:
        found: set[FunctionFacts] = set()
        for node, site in self._facts.sites.items():
            if site.callees and isinstance(statement := self._parsed.parent(node), ast.stmt):
                loop = self._parsed.parent(statement)
                if isinstance(loop, LOOPS) and not is_short(loop, self._facts):
                    found.update(site.callees)
        return found

    @cached_property
    def _repeated(self) -> set[FunctionFacts]:
        """The functions that a loop calls, directly or not."""
        found: set[FunctionFacts] = set()
        for node, site in self._facts.sites.items():
            if site.callees and self._in_loop(node):
                found.update(site.callees)
        pending = list(found)
        while pending:
            new = pending.pop().callees.keys() - found
            found |= new
            pending += new
        return found

    def _in_loop(self, node: ast.AST) -> bool:
        parent = self._parsed.parent(node)
        while parent and not isinstance(parent, (ast.FunctionDef, *_REPEATING)):
            parent = self._parsed.parent(parent)
        return isinstance(parent, _REPEATING)


def is_pairwise(nodes: list[ast.AST], facts: Facts) -> bool:
    """Whether an operation pairs each entry with every other, so that small inputs mean work."""

    def spreads(operand: ast.expr, other: ast.expr) -> bool:
        if isinstance(operand, ast.Attribute) and operand.attr == "T":
            return ast.dump(operand.value) == ast.dump(other)
        if not (isinstance(operand, ast.Subscript) and isinstance(operand.slice, ast.Tuple)):
            return False
        adds_axis = any(
            facts.origin(k) == "numpy.newaxis" or _is_none(k) for k in operand.slice.elts
        )
        return adds_axis and names_read([operand.value]) <= names_read([other])

    return any(
        spreads(node.left, node.right) or spreads(node.right, node.left)
        for node in walk_all(nodes)
        if isinstance(node, ast.BinOp) and not isinstance(node.op, ast.MatMult | ast.Div)
    )


def _is_none(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value is None
