"""How much data one statement handles: whole arrays, or only entries, rows and tiny arrays."""

import ast
import math
from collections.abc import Iterable, Iterator
from enum import IntEnum

from np2torch.analysis import dtypes as dt
from np2torch.analysis import ranks as rk
from np2torch.analysis import values as vl
from np2torch.analysis.facts import Facts
from np2torch.analysis.fusion import is_array
from np2torch.analysis.liveness import LOOPS, names_bound, names_read, walk_all
from np2torch.analysis.scopes import parameters
from np2torch.syntax.walking import index_nodes

TINY = 64  # elements
_SQUARE = ("numpy.eye", "numpy.identity")


class Grain(IntEnum):
    """Of two operands, the later in this order decides."""

    NONE = 0  # no array in sight
    UNSURE = 1  # an array, perhaps of one number
    FINE = 2
    BULK = 3


def simple_parts(statements: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The simple statements and the tests of the compound ones, at any depth."""
    for statement in statements:
        if isinstance(statement, (ast.If, *LOOPS)):
            if not isinstance(statement, ast.For):
                yield statement.test
            yield from simple_parts([*statement.body, *statement.orelse])
        else:
            yield statement


class Grains:
    """An estimate, which decides where code runs but never what it computes."""

    def __init__(self, function: ast.FunctionDef, facts: Facts) -> None:
        self._function, self._facts = function, facts
        self._nodes = nodes = list(walk_all(function.body))
        loops = [node for node in nodes if isinstance(node, LOOPS)]
        self._varying = names_bound(loops)
        self._with_axes = {
            ast.dump(found) for node in nodes if (found := _shown_to_have_axes(node))
        }
        self._names = dict.fromkeys(names_bound(function.body), Grain.NONE)
        for parameter in parameters(function.args):
            self._names.pop(parameter.arg, None)
        self._rebound: dict[str, Grain] = {}
        for _ in range(3):
            for node in nodes:
                self._bind(node)

    def _bind(self, node: ast.AST) -> None:
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
                for target, value in zip(targets, values):
                    self._bind(ast.Assign([target], value))
                return
            case ast.Assign(targets=targets, value=value):
                grain = self.of(value)
                if self._facts.value(value).ranks == rk.SCALAR:
                    grain = min(grain, Grain.UNSURE)
            case ast.AugAssign(target=target, value=value) | ast.AnnAssign(
                target, _, value
            ) if value:
                targets, grain = [target], self.of(value)
            case ast.For(target=target, iter=source):
                over_array = any(self.of(part) for part in ast.walk(source))
                counts = isinstance(source, ast.Call) and not self.of(source)
                targets, grain = [target], Grain.FINE if over_array and not counts else Grain.NONE
            case _:
                return
        for name in names_bound(targets):
            known = self._names if name in self._names else self._rebound
            known[name] = max(known.get(name, Grain.NONE), grain)

    def of(self, node: ast.AST) -> Grain:
        facts = self._facts
        value = facts.values.get(node, vl.NEVER)
        is_stored = isinstance(getattr(node, "ctx", None), ast.Store)
        if value.only(vl.NUMBER | vl.STR | vl.NONE) and not (is_stored or type(node) is ast.Call):
            return Grain.NONE
        match node:
            case ast.Name(id=name) if name in self._names:
                return self._names[name]
            case ast.Name(id=name):
                return max(self._given(node), self._rebound.get(name, Grain.NONE))
            case ast.Attribute() if node in facts.sites:
                return self.of(node.value) if is_array(value) else Grain.NONE
            case ast.Attribute(attr=attr):
                return Grain.NONE if attr == "shape" else self._given(node)
            case ast.Subscript():
                return self._subscript(node)
            case ast.Call():
                return self._call(node)
        return max(map(self.of, ast.iter_child_nodes(node)), default=Grain.NONE)

    def _given(self, node: ast.AST) -> Grain:
        value = self._facts.value(node)
        if not value.may_be(vl.ARRAY):
            return Grain.NONE
        if ast.dump(node) in self._with_axes or not value.ranks & rk.SCALAR:
            return Grain.BULK
        return Grain.UNSURE if is_array(value) else Grain.NONE

    def _subscript(self, node: ast.Subscript) -> Grain:
        base = self.of(node.value)
        if base in (Grain.NONE, Grain.FINE):
            return base
        parts = index_nodes(node)
        slices = [part for part in parts if isinstance(part, ast.Slice)]
        windows = [s for s in slices if self._varies(s.lower) and self._varies(s.upper)]
        keys = [p for p in parts if p not in slices and not self._adds_or_skips_axes(p)]
        if any(self.of(key) is Grain.BULK or self._is_mask(key) for key in keys):
            return Grain.BULK
        whole = len(slices) - len(windows)
        rank = self._facts.value(node).rank
        if whole > 1 or (rank is not None and rank - len(windows) > 1):
            return Grain.BULK
        if any(map(self._varies, parts)) or (keys and len(keys) == len(parts)):
            return Grain.FINE
        return Grain.UNSURE if keys else base

    def _is_mask(self, key: ast.expr) -> bool:
        value = self._facts.value(key)
        return is_array(value) and value.dtypes == dt.BOOL

    def _adds_or_skips_axes(self, key: ast.expr) -> bool:
        ellipsis = isinstance(key, ast.Constant) and key.value is ...
        return ellipsis or self._facts.value(key).only(vl.NONE)

    def _varies(self, node: ast.AST | None) -> bool:
        return node is not None and not self._varying.isdisjoint(names_read([node]))

    def _call(self, call: ast.Call) -> Grain:
        facts = self._facts
        if facts.origin(call.func) in ("builtins.len", "builtins.range"):
            return Grain.NONE
        operands = [*call.args, *(keyword.value for keyword in call.keywords)]
        if isinstance(call.func, ast.Attribute) and not facts.origin(call.func):
            operands.append(call.func.value)
        grain = max(map(self.of, operands), default=Grain.NONE)
        if (size := literal_size(call, facts)) is not None:
            return max(grain, Grain.FINE) if size <= TINY else Grain.BULK
        value = facts.value(call)
        if grain or not is_array(value):
            return grain
        rule = facts.rule(call)
        takes_shape = rule and any(parameter.kind == "shape" for parameter in rule.positional[:1])
        return Grain.UNSURE if value.ranks & rk.SCALAR and not takes_shape else Grain.BULK

    def of_loop(self, loop: ast.For | ast.While) -> Grain:
        """FINE where nothing in it handles a whole array, and something handles less."""
        parts = list(simple_parts([loop]))
        stores = [
            self.of(node)
            for node in walk_all(parts)
            if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
        ]
        reads = max((self.of(_read_by(part)) for part in parts), default=Grain.NONE)
        if reads is Grain.UNSURE:
            reads = Grain.FINE if self._are_scalars(parts) else Grain.BULK
        return max([reads, *stores])

    def _are_scalars(self, parts: list[ast.AST]) -> bool:
        """Whether the ranks say so, or a variable is recorded as one entry of a vector."""
        for part in parts:
            match part:
                case ast.Assign([ast.Subscript(ast.Name() as record)], ast.Name() as name):
                    may_be_vector = self._facts.value(record).ranks & rk.exactly(1)
                    if may_be_vector and record.id in self._names and self.of(name) is Grain.UNSURE:
                        return True
        values = map(self._facts.value, walk_all(parts))
        return not any(is_array(value) and value.ranks & rk.DIMENSIONED for value in values)

    def only_tiny_arrays(self) -> bool:
        """Whether nothing shows that it meets an array that is not tiny."""
        calls = [node for node in self._nodes if isinstance(node, ast.Call)]
        entries = {
            node.value
            for node in self._nodes
            if isinstance(node, ast.Subscript)
            and type(self._facts.value(node.slice).constant) is int
        }
        in_displays = set(walk_all(c for c in calls if literal_size(c, self._facts) is not None))
        given = {parameter.arg for parameter in parameters(self._function.args)}
        for node in self._nodes:
            if node in entries or not isinstance(node, ast.Name | ast.Attribute | ast.Call):
                continue
            grain = self.of(node)
            unsure = grain is Grain.UNSURE and getattr(node, "id", None) in given
            if grain is Grain.BULK or (unsure and node not in in_displays):
                return False
        return True


def literal_size(call: ast.Call, facts: Facts) -> int | None:
    """The size of an array made from a display, or from a shape that is a constant."""
    rule = facts.rule(call)
    if not (rule and rule.positional and call.args and is_array(facts.value(call))):
        return None
    first, kind = call.args[0], rule.positional[0].kind
    if isinstance(call.func, ast.Attribute) and not facts.origin(call.func):
        return None
    if kind in ("shape", "int") or rule.name in _SQUARE:
        extents = first.elts if isinstance(first, ast.Tuple | ast.List) else [first]
        constants = [facts.value(extent).constant for extent in extents]
        sides = constants * 2 if rule.name in _SQUARE else constants
        return math.prod(sides) if all(type(side) is int for side in sides) else None
    if isinstance(first, ast.List | ast.Tuple) and kind != "arrays" and not rule.ufunc:
        return _display_size(first)
    return None


def _shown_to_have_axes(node: ast.AST) -> ast.expr | None:
    match node:
        case ast.Subscript(value=value) | ast.Attribute(value=value, attr="shape" | "T"):
            return value
        case ast.For(iter=value) | ast.Call(func=ast.Name(id="len"), args=[value]):
            return value
    return None


def _display_size(node: ast.expr) -> int:
    if isinstance(node, ast.List | ast.Tuple):
        return sum(map(_display_size, node.elts))
    return TINY + 1 if isinstance(node, ast.Starred) else 1


def _read_by(part: ast.AST) -> ast.AST:
    return part.value if isinstance(part, ast.Assign) else part
