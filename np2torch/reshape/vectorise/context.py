"""What the function round a loop says about its names: ranks, lengths and later uses."""

import ast
import builtins
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, TypeGuard

from np2torch.analysis import ranks as rk
from np2torch.analysis.facts import Facts
from np2torch.analysis.liveness import Liveness
from np2torch.analysis.values import ARRAY, INT, NUMBER
from np2torch.syntax.parsed import Parsed
from np2torch.syntax.walking import index_nodes, walk

_ALLOCATORS = frozenset(f"numpy.{name}" for name in ("zeros", "ones", "empty", "full"))
_LOOK_ALIKES = frozenset({"numpy.copy", *(f"{name}_like" for name in _ALLOCATORS)})
_RESIZING = frozenset({"resize", "append", "extend", "insert", "pop", "remove", "clear"})

# A length, as the expression that gave it or as a dimension of another array.
Length = ast.expr | tuple[str, int]


def dotted(node: ast.AST) -> str | None:
    if isinstance(node, ast.Attribute):
        base = dotted(node.value)
        return base and f"{base}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else None


def integer_literal(node: ast.AST | None) -> int | None:
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        value = integer_literal(node.operand)
        return None if value is None else -value
    return node.value if isinstance(node, ast.Constant) and type(node.value) is int else None


def shape_owner(node: ast.AST) -> ast.expr | None:
    return node.value if isinstance(node, ast.Attribute) and node.attr == "shape" else None


class Context:
    def __init__(self, function: ast.FunctionDef, parsed: Parsed, facts: Facts) -> None:
        self.function, self.parsed, self.facts = function, parsed, facts
        self.scope = facts.scopes.by_node[function]
        self.liveness = Liveness(function, parsed)
        self.least_ranks: dict[str, int] = {}
        self._resizes = False
        self._look_alikes: list[tuple[str | None, str | None]] = []
        for node in walk(function):
            self._note_rank(node)
        for both in self._look_alikes:
            names = [name for name in both if name]
            rank = max((self.least_ranks.get(name, 1) for name in names), default=1)
            self.least_ranks.update(dict.fromkeys(names, rank))

    @cached_property
    def visible_names(self) -> set[str]:
        """The names that new code in the function would hide by binding them."""
        used = {node.id for node in walk(self.function) if isinstance(node, ast.Name)}
        return {*used, *self.scope.variables, *self.facts.scopes.module.variables, *vars(builtins)}

    def shadowed(self, names: Iterable[str]) -> list[str]:
        scopes = self.facts.scopes
        bound = set(scopes.module.variables) | ({"max"} if scopes.stars else set())
        return [name for name in names if name in bound or self.liveness.is_local(name)]

    def builtin(self, node: ast.AST) -> str | None:
        """The builtin that a call calls."""
        origin = self.facts.origin(node.func) if isinstance(node, ast.Call) else None
        return origin[9:] if origin and origin.startswith("builtins.") else None

    def is_new_axis(self, node: ast.expr) -> bool:
        is_none = isinstance(node, ast.Constant) and node.value is None
        return is_none or self.facts.origin(node) == "numpy.newaxis"

    def _note_rank(self, node: ast.AST) -> None:
        array, rank = None, 0
        if isinstance(node, ast.Subscript) and (array := shape_owner(node.value)):
            position = integer_literal(node.slice) or 0
            rank = max(position + 1, -position)
        elif isinstance(node, ast.Subscript):
            array = node.value
            parts = [part for part in index_nodes(node) if not self.is_new_axis(part)]
            rank = sum(getattr(part, "value", None) is not Ellipsis for part in parts)
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Tuple):
            array, rank = shape_owner(node.value), len(node.targets[0].elts)
        elif isinstance(node, ast.Call) and node.args and self.builtin(node) == "len":
            array, rank = node.args[0], 1
        elif isinstance(node, ast.Assign) and self._is_look_alike(node.value):
            self._look_alikes.append((dotted(node.targets[0]), dotted(node.value.args[0])))
        elif isinstance(node, ast.Attribute):
            self._resizes |= node.attr in _RESIZING or (
                node.attr == "shape" and isinstance(node.ctx, ast.Store)
            )
        if array and (name := dotted(array)):
            self.least_ranks[name] = max(rank, self.least_ranks.get(name, 0))

    def _is_look_alike(self, node: ast.expr) -> TypeGuard[ast.Call]:
        is_call = isinstance(node, ast.Call) and bool(node.args)
        return is_call and self.facts.origin(getattr(node, "func", node)) in _LOOK_ALIKES

    def _is_fixed(self, name: str) -> bool:
        variable = self.scope.variables.get(name)
        return variable is not None and len(variable.bindings) == 1 and not variable.captured

    def _definitions(self, loop: ast.For) -> list[tuple[str, ast.expr, int | None]]:
        """Names set once, before the loop, from names set once; with a position if unpacked."""
        found: list[tuple[str, ast.expr, int | None]] = []
        for statement in () if self._resizes else self.function.body:
            if statement.lineno >= loop.lineno:
                break
            if not isinstance(statement, ast.Assign) or not all(
                self._is_fixed(node.id) or self.facts.origin(node)
                for node in ast.walk(statement)
                if isinstance(node, ast.Name)
            ):
                continue
            target, value = statement.targets[0], statement.value
            if isinstance(target, ast.Name):
                found.append((target.id, value, None))
            elif isinstance(target, ast.Tuple):
                names = [part.id for part in target.elts if isinstance(part, ast.Name)]
                for position, name in enumerate(names if len(names) == len(target.elts) else ()):
                    paired = isinstance(value, ast.Tuple) and len(value.elts) == len(names)
                    part = value.elts[position] if paired else value  # type: ignore[attr-defined]
                    found.append((name, part, None if paired else position))
        return found

    def measured(self, node: ast.expr) -> tuple[ast.expr, int] | None:
        """The array and the dimension of `len(a)` or `a.shape[k]`."""
        if isinstance(node, ast.Call) and len(node.args) == 1 and self.builtin(node) == "len":
            return node.args[0], 0
        if isinstance(node, ast.Subscript) and (array := shape_owner(node.value)):
            position = integer_literal(node.slice)
            return None if position is None else (array, position)
        return None

    def lengths(self, loop: ast.For) -> dict[tuple[str, int], Length]:
        """Other ways to write the lengths of arrays, such as `n` after `n = len(x)`."""
        known: dict[tuple[str, int], Length] = {}
        for name, value, position in self._definitions(loop):
            owner = shape_owner(value)
            measured = self.measured(value) if position is None else (owner, position)
            if measured and isinstance(measured[0], ast.Name):
                binding: Any = self.scope.variables[name].bindings[0]
                known.setdefault((measured[0].id, measured[1]), binding)
            elif position is None and isinstance(value, ast.Call):
                known |= {(name, dim): size for dim, size in enumerate(self._new_shape(value))}
        return known

    def _new_shape(self, call: ast.Call) -> Sequence[Length]:
        origin, model = self.facts.origin(call.func), None
        if isinstance(call.func, ast.Attribute) and call.func.attr == "copy" and not origin:
            model = call.func.value
        elif not call.args or any(keyword.arg != "dtype" for keyword in call.keywords):
            return []
        elif origin in _LOOK_ALIKES:
            model = call.args[0]
        elif origin in _ALLOCATORS and not (model := shape_owner(call.args[0])):
            shape = call.args[0]
            sizes = shape.elts if isinstance(shape, ast.Tuple | ast.List) else [shape]
            return sizes if all(map(self._is_lasting, sizes)) else []
        if not isinstance(model, ast.Name) or not self._is_array(model):
            return []
        has_shape = self.facts.value(model).only(ARRAY | NUMBER)
        return [(model.id, dim) for dim in range(rk.TOP if has_shape else 1)]

    def _is_array(self, node: ast.expr | None) -> bool:
        return isinstance(node, ast.Name) and not self.facts.origin(node)

    def _is_lasting(self, size: ast.expr) -> bool:
        """Whether it is an integer that no write to an array or attribute can change."""
        if isinstance(size, ast.BinOp):
            return self._is_lasting(size.left) and self._is_lasting(size.right)
        if measured := self.measured(size):
            return self._is_array(measured[0])
        return isinstance(size, ast.Name | ast.Constant) and self.facts.value(size).only(INT)

    def is_in_loop(self, node: ast.AST) -> bool:
        parent = self.parsed.parent(node)
        if parent is None or parent is self.function:
            return False
        return isinstance(parent, ast.For | ast.While) or self.is_in_loop(parent)

    def is_surely_bound(self, name: str, loop: ast.For) -> bool:
        """Whether the check can name it, though the loop might never come to do so."""
        return not self.liveness.is_local(name) or name in self.liveness._bound_before(loop)


_latest: list[Context] = []


def context_of(function: ast.FunctionDef, parsed: Parsed, facts: Facts) -> Context:
    """A function's loops are offered one after another, and share its context."""
    if not _latest or _latest[0].function is not function or _latest[0].facts is not facts:
        _latest[:] = [Context(function, parsed, facts)]
    return _latest[0]
