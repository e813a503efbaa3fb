"""Walking trees, faster than `ast` does: analysis asks about the same statements many times."""

import ast
from typing import Any

_NOT_NODES = ("ctx", "op", "ops", "id", "attr", "arg", "name", "kind", "type_comment")


class _ChildFields(dict[type, tuple[str, ...]]):
    def __missing__(self, kind: Any) -> tuple[str, ...]:
        fields = () if kind is ast.Constant else kind._fields
        self[kind] = tuple(name for name in fields if name not in _NOT_NODES)
        return self[kind]


_FIELDS = _ChildFields()


def children(node: ast.AST) -> list[ast.AST]:
    """As `ast.iter_child_nodes`, without operators and contexts."""
    found: list[ast.AST] = []
    for name in _FIELDS[type(node)]:
        child = getattr(node, name, None)
        if type(child) is list:
            found += [entry for entry in child if isinstance(entry, ast.AST)]
        elif isinstance(child, ast.AST):
            found.append(child)
    return found


def walk(node: ast.AST) -> list[ast.AST]:
    """As `ast.walk`, without operators and contexts. A parsed statement's is kept."""
    if (below := node.__dict__.get("descendants")) is not None:
        return [node, *below]
    found = [node]
    for part in found:
        if _FIELDS[type(part)]:
            found += children(part)
    if isinstance(node, ast.stmt) and hasattr(node, "span"):
        node.__dict__["descendants"] = found[1:]  # not itself, which would make a cycle
    return found


def position_of(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "lineno", 0), getattr(node, "col_offset", 0)


def index_nodes(node: ast.Subscript) -> list[ast.expr]:
    return node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
