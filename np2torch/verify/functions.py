"""The functions of a module, and which of them a conversion has touched."""

import ast
import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from np2torch.syntax.parsed import Parsed

MODULE = "<module>"
_CLOCKS = {"time", "perf_counter", "monotonic", "process_time", "default_timer", "now"}

# A qualified name, and how many functions of that name come before: a property may have two.
Label = tuple[str, int]


@dataclass(frozen=True)
class Function:
    """A function, or a module's top level, as the recorder and the report know it."""

    path: str
    name: str
    line: int  # in the file as it is on disk
    parameters: tuple[str, ...] = ()
    # The variables of the module that it may use. For a top level, those that hold the time.
    globals: tuple[str, ...] = ()


def definitions(tree: ast.Module) -> dict[Label, ast.FunctionDef]:
    found, seen = {}, Counter[str]()
    for name, node in _named(tree, ""):
        found[name, seen[name]] = node
        seen[name] += 1
    return found


def _named(node: ast.AST, prefix: str) -> Iterator[tuple[str, ast.FunctionDef]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef):
            yield prefix + child.name, child
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
            yield from _named(child, f"{prefix}{child.name}.<locals>.")
        elif isinstance(child, ast.ClassDef):
            yield from _named(child, f"{prefix}{child.name}.")
        elif not isinstance(child, ast.expr):
            yield from _named(child, prefix)


def first_line(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> int:
    return min(part.lineno for part in (node, *node.decorator_list))


def code_digest(tree: ast.AST) -> str:
    """Of the code alone: comments and layout do not count."""
    return hashlib.sha256(ast.unparse(tree).encode(errors="backslashreplace")).hexdigest()


def touched(before: Parsed, after: Parsed) -> list[Label]:
    """The functions whose code changed, and the plain ones to which those may now pass tensors."""
    old, new = definitions(before.tree), definitions(after.tree)
    both = [label for label in old if label in new]
    changed = {label for label in both if ast.dump(old[label]) != ast.dump(new[label])}
    called = {name for label in changed for name in _called_names(old[label])}
    # One that is also used as a value may go to a compiler, such as Numba, which needs it bare.
    uses = Counter(_last_name(node) for node in ast.walk(before.tree))
    only_called = {
        name for name, n in Counter(_called_names(before.tree)).items() if n == uses[name]
    }
    return [
        label
        for label in both
        if label in changed
        or (old[label].name in called & only_called and _is_plain(label, old, changed))
    ]


def _is_plain(label: Label, nodes: dict[Label, ast.FunctionDef], changed: set[Label]) -> bool:
    outer, nested, _ = label[0].rpartition(".<locals>.")
    return not nodes[label].decorator_list and (not nested or (outer, 0) in changed)


def _last_name(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name):
        return node.id
    return node.attr if isinstance(node, ast.Attribute) else None


def _called_names(node: ast.AST) -> list[str | None]:
    return [_last_name(part.func) for part in ast.walk(node) if isinstance(part, ast.Call)]


def top_level(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes that run in the same scope as the body of `node`."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield child
            yield from top_level(child)


def clock_variables(tree: ast.Module) -> tuple[str, ...]:
    """Such as `start` in `start = time.time()`, which no two runs agree on."""
    names = []
    for node in top_level(tree):
        if isinstance(node, ast.Assign) and _CLOCKS.intersection(_called_names(node.value)):
            names += [target.id for target in node.targets if isinstance(target, ast.Name)]
    return tuple(names)


class SharedVariables:
    """Which variables of a module each function can reach, itself or through what it calls."""

    def __init__(self, tree: ast.Module) -> None:
        self._variables = {
            node.id
            for node in top_level(tree)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        }
        self._mentions: dict[str, set[str]] = {}
        for node in definitions(tree).values():
            self._mentions.setdefault(node.name, set()).update(self._mentioned(node))

    def _mentioned(self, function: ast.FunctionDef) -> set[str]:
        """Its global names, and its attributes with a leading dot."""
        names, local, declared = set[str](), set[str](), set[str]()
        for node in ast.walk(function):
            if isinstance(node, ast.Name):
                (names if isinstance(node.ctx, ast.Load) else local).add(node.id)
            elif isinstance(node, ast.Attribute):
                names.add(f".{node.attr}")
            elif isinstance(node, ast.arg):
                local.add(node.arg)
            elif isinstance(node, ast.Global):
                declared.update(node.names)
        self._variables |= declared
        return (names - local) | declared

    def of(self, function: ast.FunctionDef) -> tuple[str, ...]:
        reached: set[str] = set()
        pending = list(self._mentions[function.name])
        while pending:
            if (name := pending.pop()) not in reached:
                reached.add(name)
                pending += self._mentions.get(name.removeprefix("."), ())
        return tuple(sorted(reached & self._variables))
