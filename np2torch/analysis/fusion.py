"""What would break a compiled graph, and how many operations the compiler could fuse."""

import ast
from collections.abc import Callable, Collection, Iterable

from np2torch.analysis import ranks as rk
from np2torch.analysis import values as vl
from np2torch.analysis.facts import Facts, FunctionFacts, Route
from np2torch.analysis.liveness import walk_all
from np2torch.ruleset.rule import Rule
from np2torch.ruleset.signature import DATA_KINDS
from np2torch.syntax.walking import index_nodes, walk

SHORT_LOOP = 8  # iterations that cost nothing to unroll
_PLAIN_DECORATORS = ("builtins.staticmethod", "builtins.classmethod")
_SHAPE_BUILTINS = frozenset({"len", "isinstance", "tuple", "list", "slice"})
_NUMBER_BUILTINS = frozenset({"int", "float", "bool", "min", "max"})
_STRAIGHT_STATEMENTS = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Expr, ast.Return, ast.Pass)
_PLAIN_EXPRESSIONS = (
    *(ast.Name, ast.Constant, ast.BinOp, ast.UnaryOp, ast.Compare, ast.Slice, ast.Tuple, ast.List),
    *(ast.Subscript, ast.Attribute, ast.Call, ast.IfExp, ast.BoolOp, ast.keyword),
)
_UNTRACEABLE = vl.EXOTIC | vl.FOREIGN | vl.RANDOM


def is_array(value: vl.Value) -> bool:
    """Whether there is evidence of an array, rather than no knowledge at all."""
    return value.may_be(vl.ARRAY) and not value.may_be(vl.CALLABLE)


def is_undecorated(function: ast.FunctionDef, facts: Facts) -> bool:
    return all(facts.origin(each) in _PLAIN_DECORATORS for each in function.decorator_list)


def trip_count(loop: ast.stmt, facts: Facts) -> int | None:
    if not isinstance(loop, ast.For):
        return None
    source = loop.iter
    if isinstance(source, ast.Tuple | ast.List):
        return None if any(isinstance(e, ast.Starred) for e in source.elts) else len(source.elts)
    if isinstance(source, ast.Call) and facts.origin(source.func) == "builtins.range":
        bounds = [facts.value(argument).constant for argument in source.args]
        if bounds and all(type(bound) is int for bound in bounds) and 0 not in bounds[2:]:
            return len(range(*(max(-(2**60), min(bound, 2**60)) for bound in bounds[:3])))
        if len(bounds) > 1 and (bounds[2:] or [1])[0] in (1, -1):
            (first, start), (second, stop) = map(_with_offset, source.args[:2])
            if ast.dump(first) == ast.dump(second):
                return len(range(start, stop, *bounds[2:3]))
    return None


def _with_offset(node: ast.expr) -> tuple[ast.expr, int]:
    match node:
        case ast.BinOp(base, ast.Add() | ast.Sub() as sign, ast.Constant(int(offset))):
            return base, offset if isinstance(sign, ast.Add) else -offset
    return node, 0


def is_short(loop: ast.stmt, facts: Facts) -> bool:
    count = trip_count(loop, facts)
    return count is not None and count <= SHORT_LOOP


def _reads_data(rule: Rule) -> bool:
    return any(parameter.kind in DATA_KINDS for parameter in rule.parameters)


def _computes(rule: Rule) -> bool:
    """Views and conversions fuse too, but there is no work in them to save."""
    returns = rule.entry.get("returns", {})
    outcomes = returns if isinstance(returns, list) else [returns]
    made = all("memory" not in o and o.get("kind", "tensor") == "tensor" for o in outcomes)
    return rule.fuses and _reads_data(rule) and made


class Fusion:
    def __init__(self, facts: Facts, dense: Callable[[ast.FunctionDef], Collection[ast.AST]]):
        """`dense` gives the masked subscripts of a function that need not gather."""
        self._facts, self._dense = facts, dense
        self._breaks: dict[ast.AST, ast.AST | None] = {}
        self._counts: dict[ast.AST, int] = {}

    def function_break(self, function: ast.FunctionDef) -> ast.AST | None:
        if function not in self._breaks:
            self._breaks[function] = function  # stands while looking, to stop recursion
            self._breaks[function] = self.graph_break(function.body, function)
        return self._breaks[function]

    def graph_break(self, nodes: Iterable[ast.AST], function: ast.FunctionDef) -> ast.AST | None:
        """The first node that the compiler could not take, or would have to unroll at length."""
        pending = list(nodes)[::-1]
        while pending:
            node = pending.pop()
            if not self._traces(node, function):
                return node
            if isinstance(node, ast.For):
                pending += node.body
            elif isinstance(node, ast.Assert):
                pending.append(node.test)
            elif not isinstance(node, ast.Raise):
                inner = (c for c in ast.iter_child_nodes(node) if hasattr(c, "lineno"))
                pending += [c for c in inner if c is not getattr(node, "annotation", None)]
        return None

    def _traces(self, node: ast.AST, function: ast.FunctionDef) -> bool:
        facts = self._facts
        if node in facts.skipped:
            return False
        match node:
            case ast.If(test=test) | ast.IfExp(test=test) | ast.Assert(test=test):
                return not is_array(facts.value(test))
            case ast.BoolOp(values=values):
                return not any(is_array(facts.value(value)) for value in values)
            case ast.For():
                return is_short(node, facts) and not node.orelse
            case ast.Call():
                return self._call_traces(node)
            case ast.Subscript():
                return self._index_traces(node) or node in self._dense(function)
            case ast.Attribute() if site := facts.sites.get(node):
                bridged = site.route in (Route.BRIDGE, Route.RAW_BRIDGE)
                return not (bridged or site.rule and (site.rule.host or site.rule.stays))
            case ast.Name() | ast.Attribute():
                return not facts.value(node).only(_UNTRACEABLE)
        return isinstance(node, (ast.Raise, *_STRAIGHT_STATEMENTS, *_PLAIN_EXPRESSIONS))

    def _index_traces(self, node: ast.Subscript) -> bool:
        """A mask's result has no fixed shape, and a compiled gather out of range aborts."""
        facts = self._facts
        parts = index_nodes(node)
        bounds = [b for p in parts if isinstance(p, ast.Slice) for b in (p.lower, p.upper, p.step)]
        keys = [facts.value(part) for part in (*parts, *bounds) if part]
        return not any(is_array(key) or key.only(vl.LIST) for key in keys)

    def _call_traces(self, call: ast.Call) -> bool:
        facts = self._facts
        site, origin = facts.sites.get(call), facts.origin(call.func) or ""
        if site and site.route is Route.RULE and site.rule:
            rule = site.rule
            return not (rule.host or rule.stays) and (rule.fuses or "torch" in rule.entry)
        if site and site.route is Route.CAST:
            return True
        module, _, name = origin.partition(".")
        if module == "builtins" and name in (*_SHAPE_BUILTINS, "abs"):
            return True
        if module == "math" or (module == "builtins" and name in _NUMBER_BUILTINS):
            return not any(is_array(facts.value(argument)) for argument in call.args)
        callees = facts.callees(call)
        return len(callees) == 1 and self._inlines(callees[0])

    def _inlines(self, callee: FunctionFacts) -> bool:
        node = callee.node
        if callee.left or callee.verbatim or callee.stays or not isinstance(node, ast.FunctionDef):
            return False
        return is_undecorated(node, self._facts) and self.function_break(node) is None

    def operations(self, nodes: Iterable[ast.AST]) -> int:
        """The pointwise operations and reductions on arrays, those of callees included."""
        return sum(self._weight(part) for node in nodes for part in walk(node))

    def unfused_calls(self, nodes: Iterable[ast.AST]) -> int:
        """Calls such as `dot` and `inv`, which are no faster for being in a graph."""
        rules = (self._facts.rule(node) for node in walk_all(nodes) if isinstance(node, ast.Call))
        return sum(not rule.fuses and _reads_data(rule) for rule in rules if rule)

    def shows_arrays(self, nodes: Iterable[ast.AST]) -> bool:
        """Whether it is written for arrays, unlike a formula that would merely accept them."""
        return any(
            isinstance(node, ast.Slice | ast.MatMult)
            or (self._weight(node) and self._facts.value(node).only(vl.ARRAY))
            for node in walk_all(nodes)
        )

    def _weight(self, node: ast.AST) -> int:
        facts = self._facts
        match node:
            case ast.BinOp(op=ast.MatMult()):
                return 0
            case ast.BinOp() | ast.UnaryOp() | ast.Compare():
                return self._has_axes(node)
            case ast.AugAssign(target=target, value=value):
                return self._has_axes(target) or self._has_axes(value)
            case ast.Call(func=func, args=args):
                rule = facts.rule(node)
                if (rule and _computes(rule)) or facts.origin(func) == "builtins.abs":
                    receiver = [func.value] if isinstance(func, ast.Attribute) else []
                    return any(map(self._has_axes, [*args, *receiver]))
                return sum(self._function_operations(c.node) for c in facts.callees(node)[:1])
        return 0

    def _function_operations(self, function: ast.FunctionDef | ast.AsyncFunctionDef) -> int:
        if function not in self._counts:
            self._counts[function] = 0
            self._counts[function] = self.operations(function.body)
        return self._counts[function]

    def _has_axes(self, node: ast.AST) -> bool:
        value = self._facts.values.get(node, vl.NEVER)
        return is_array(value) and bool(value.ranks & rk.DIMENSIONED)
