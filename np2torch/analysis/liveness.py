"""Which local names a run of statements needs, and which of those it binds are read later."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from np2torch.analysis.scopes import parameters
from np2torch.syntax.parsed import Parsed
from np2torch.syntax.walking import walk

LOOPS = (ast.For, ast.While)
_LATER_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef, ast.GeneratorExp)
# With these, a name can be read or unbound in ways that the walk below does not follow.
_OPAQUE = (ast.Global, ast.Nonlocal, ast.Delete)
_INTROSPECTION = frozenset({"locals", "vars", "eval", "exec"})


class Flow(NamedTuple):
    needs: set[str]  # read before it is certainly bound
    binds: set[str]  # bound on every path that reaches the end


class Interface(NamedTuple):
    """What statements would take and return as a function, in order of appearance."""

    inputs: list[str]
    outputs: list[str]


def walk_all(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    return chain.from_iterable(map(walk, nodes))


def names_read(nodes: Iterable[ast.AST]) -> set[str]:
    return {n.id for n in walk_all(nodes) if type(n) is ast.Name and type(n.ctx) is ast.Load}


def names_bound(nodes: Iterable[ast.AST]) -> set[str]:
    found = set()
    for node in walk_all(nodes):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            found.add(node.id)
        elif isinstance(node, ast.alias):
            found.add(node.asname or node.name.partition(".")[0])
        elif isinstance(name := getattr(node, "name", None) or getattr(node, "rest", None), str):
            found.add(name)
    return found


def _flow_of(statement: ast.stmt) -> Flow:
    match statement:
        case ast.Assign(targets=targets):
            return Flow(names_read([statement]), names_bound(targets))
        case ast.AnnAssign(target=target, value=ast.expr()):
            return Flow(names_read([statement]), names_bound([target]))
        case ast.If(test=test, body=body, orelse=orelse):
            first, second = flow(body), flow(orelse)
            return Flow(names_read([test]) | first.needs | second.needs, first.binds & second.binds)
        case ast.For(target=target, iter=source, body=body, orelse=orelse):
            inside = flow(body).needs - names_bound([target])
            return Flow(names_read([source, target]) | inside | flow(orelse).needs, set())
        case ast.While(test=test, body=body, orelse=orelse):
            return Flow(names_read([test]) | flow(body).needs | flow(orelse).needs, set())
    updated = [n.target for n in walk(statement) if isinstance(n, ast.AugAssign)]
    return Flow(names_read([statement]) | names_bound(updated), set())


def _may_jump(statement: ast.stmt) -> bool:
    if isinstance(statement, LOOPS):
        return any(map(_may_jump, statement.orelse))
    inner = (n for n in ast.iter_child_nodes(statement) if not isinstance(n, ast.expr))
    return isinstance(statement, ast.Break | ast.Continue) or any(map(_may_jump, inner))  # type: ignore[arg-type]


def flow(statements: Sequence[ast.stmt]) -> Flow:
    """After a `break` or `continue` that may be taken, nothing more is certainly bound."""
    needs: set[str] = set()
    bound: set[str] = set()
    certain = None
    for statement in statements:
        step = _flow_of(statement)
        needs |= step.needs - bound
        if certain is None and _may_jump(statement):
            certain = set(bound)
        bound |= step.binds
    return Flow(needs, bound if certain is None else certain)


class Liveness:
    def __init__(self, function: ast.FunctionDef, parsed: Parsed) -> None:
        self._function, self._parsed = function, parsed
        nodes = list(walk_all(function.body))
        self._opaque = any(isinstance(node, _OPAQUE) for node in nodes) or bool(
            _INTROSPECTION & names_read(function.body)
        )
        self._captured = names_read(node for node in nodes if isinstance(node, _LATER_SCOPES))
        self._parameters = {parameter.arg for parameter in parameters(function.args)}
        self._own = self._parameters | names_bound(function.body)
        self._enclosing: set[str] = set()
        for outer in self._ancestors(function):
            if isinstance(outer, ast.FunctionDef | ast.AsyncFunctionDef):
                self._enclosing |= {p.arg for p in parameters(outer.args)} | names_bound(outer.body)

    def is_local(self, name: str) -> bool:
        return name in self._own or name in self._enclosing

    def _ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while (parent := self._parsed.parent(node)) is not None:
            yield (node := parent)

    def _surroundings(
        self, statement: ast.AST
    ) -> Iterator[tuple[ast.AST, list[ast.stmt], list[ast.stmt]]]:
        """Each enclosing statement, with what comes before and after in its block."""
        for parent in self._ancestors(statement):
            for field in ("body", "orelse", "finalbody"):
                block = getattr(parent, field, [])
                if statement in block:
                    position = block.index(statement)
                    yield parent, block[:position], block[position + 1 :]
            if parent is self._function:
                return
            statement = parent

    def live_after(self, statement: ast.stmt) -> set[str] | None:
        """None where that cannot be told, as inside `try`, whose handlers may run at any point."""
        live: set[str] = set()
        for parent, _, after in reversed(list(self._surroundings(statement))):
            if self._opaque or not isinstance(parent, (ast.FunctionDef, ast.If, *LOOPS)):
                return None
            if isinstance(parent, LOOPS):
                live |= _flow_of(parent).needs
                # A `break` or `continue` further in may skip what is bound further out.
                floor = set(live) if any(map(_may_jump, parent.body)) else set()
            elif isinstance(parent, ast.FunctionDef):
                floor = set()
            rest = flow(after)
            live = rest.needs | (live - rest.binds) | floor
        return live | self._captured

    def _bound_before(self, statement: ast.stmt) -> set[str]:
        bound = self._parameters | (self._enclosing - self._own)
        for parent, before, _ in self._surroundings(statement):
            bound = bound.union(*(_flow_of(earlier).binds for earlier in before))
            if isinstance(parent, ast.For) and statement in walk_all(parent.body):
                bound |= names_bound([parent.target])
        return bound

    def interface(self, statements: Sequence[ast.stmt]) -> Interface | None:
        """None where a name that would be handed over may not be bound yet."""
        live = self.live_after(statements[-1])
        if live is None:
            return None
        needs, binds = flow(statements)
        outputs = names_bound(statements) & live
        inputs = set(filter(self.is_local, needs)) | (outputs - binds)
        if not inputs <= self._bound_before(statements[0]):
            return None
        spelled = [node for node in walk_all(statements) if isinstance(node, ast.Name)]
        order = [parameter.arg for parameter in parameters(self._function.args)]
        order += [node.id for node in sorted(spelled, key=self._parsed.span)]
        order += sorted(inputs | outputs)
        return Interface(sorted(inputs, key=order.index), sorted(outputs, key=order.index))
