"""What the uses of a parameter or attribute show about its values."""

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from np2torch.analysis import libraries
from np2torch.analysis import values as vl
from np2torch.analysis.names import Names, library
from np2torch.ruleset.loader import RuleSet
from np2torch.ruleset.rule import Rule
from np2torch.ruleset.signature import Parameter
from np2torch.syntax.parser import Parsed
from np2torch.syntax.walking import index_nodes, walk

ARRAY_LIKE = 1  # given to NumPy as an array
REDUCED = 1 << 1  # ... and not just elementwise
ARRAY_SYNTAX = 1 << 2  # x.shape, x[i, j], x @ y
ARITHMETIC = 1 << 3
ITEM_ARITHMETIC = 1 << 4  # its entries or slices take part in arithmetic, or are assigned
NO_LIST = 1 << 5  # a list would raise here
NO_NUMBER = 1 << 6  # a number would raise here, on every path
AS_SEQUENCE = 1 << 7  # indexed, iterated or measured, as a list or an array can be
AS_ITSELF = 1 << 8  # a list or number would act otherwise than the array made from it
TYPE_TESTED = 1 << 9
NONE_TESTED = 1 << 10
INTEGER = 1 << 11  # a bound of a range or slice
NOT_ARRAY = 1 << 12
TORCH = 1 << 13
AS_DTYPE = 1 << 14
INDEX = 1 << 15
KEPT_AS_GIVEN = 1 << 17  # returned or written to, so that the caller sees what it became
UNWRAPPED = 1 << 20  # made an array, as a DataFrame can be
REPEATED = 1 << 19  # multiplied by an int, which a list of numbers that is no array may be
REFUSES_LIST = 1 << 18  # whatever the other operand is
TORCH_INPUT = 1 << 16  # given to torch.from_numpy

ARRAY_KINDS = frozenset({"array", "floating", "inexact", "operand", "arrays"})
_SEQUENCE_BUILTINS = frozenset(
    {"len", "enumerate", "zip", "sum", "min", "max", "sorted", "reversed", "iter", "any", "all"}
)
_TYPE_TESTS = frozenset({"isinstance", "type", "hasattr", "callable", "getattr"})
_BRANCHES = (ast.If, ast.IfExp, ast.Try, ast.BoolOp, ast.Match)


@dataclass
class Usage:
    flags: int = 0
    rank: int = 0  # at least

    def has(self, flags: int) -> bool:
        return bool(self.flags & flags)

    def add(self, other: "Usage") -> None:
        self.flags |= other.flags
        self.rank = max(self.rank, other.rank)

    @property
    def shows_array(self) -> bool:
        return self.has(ARRAY_LIKE | ARRAY_SYNTAX) and not self.rules_out_array

    @property
    def is_only_unwrapped(self) -> bool:
        """Whether all that is done with it is `np.asarray`, which takes a DataFrame too."""
        return self.flags & ~(NONE_TESTED | ARRAY_LIKE) == UNWRAPPED

    @property
    def rules_out_array(self) -> bool:
        return self.has(NOT_ARRAY) and not self.has(TYPE_TESTED | ARRAY_LIKE | ARITHMETIC)

    def applied_to(self, value: vl.Value) -> vl.Value:
        """A value of unknown origin that is used as an array is one, or stands for one."""
        if not self.has(ARRAY_SYNTAX) or self.has(NOT_ARRAY | TYPE_TESTED):
            return value
        if not value.may_be(vl.TENSOR) or value.may_be(vl.FOREIGN):
            return value
        listed = vl.SEQUENCE if value.item is not None else 0
        return value.narrowed(vl.ARRAY | vl.EXOTIC | vl.NATIVE | vl.NUMBER | vl.NONE | listed)

    @property
    def takes_list_as_array(self) -> bool:
        """Whether a list can be turned into a tensor on entry with no change of meaning."""
        if self.has(TYPE_TESTED | NOT_ARRAY):
            return False
        if self.has(REPEATED) and not self.has(ARRAY_LIKE | NO_LIST):
            return False
        if self.has(NO_LIST):
            return self.has(ARRAY_SYNTAX | INTEGER | REFUSES_LIST) or not self.has(KEPT_AS_GIVEN)
        return not self.has(AS_ITSELF) and (self.has(ARRAY_LIKE) or not self.has(AS_SEQUENCE))


# Gives the usage at the place to which a value is handed on: a call's parameter, an attribute.
Follow = Callable[[ast.AST, ast.AST], Usage | None]


class UsageFinder:
    def __init__(self, parsed: Parsed, names: Names, rules: RuleSet, follow: Follow) -> None:
        self._parent, self._names, self._rules, self._follow = parsed.parent, names, rules, follow
        self._statement = parsed.statement
        self._conditional: dict[ast.AST, bool] = {}
        self._no_list: dict[ast.AST, bool] = {}

    def of(self, loads: Iterable[ast.expr], rebound: tuple[int, int] | None = None) -> Usage:
        """Past the place where it is `rebound`, a name may no longer have its first value."""
        usage = Usage()
        for load in loads:
            found = self._at(load)
            is_late = rebound is not None and (load.lineno, load.col_offset) > rebound
            if found.has(NO_NUMBER) and (is_late or self._is_conditional(load)):
                found = Usage(found.flags & ~NO_NUMBER)
            if is_late:
                found.flags &= ~REDUCED
            probes = found.has(AS_SEQUENCE) or isinstance(self._parent(load), ast.Attribute)
            if probes and self._is_probe(self._statement(load)):
                found.flags |= TYPE_TESTED
            usage.add(found)
        return usage

    def _is_probe(self, node: ast.AST) -> bool:
        """Whether a handler stands ready for a value of another type, as in `try: len(x)`."""
        while (parent := self._parent(node)) and not isinstance(parent, ast.FunctionDef):
            if isinstance(parent, ast.Try) and node in parent.body:
                caught = " ".join(
                    ast.unparse(h.type) if h.type else "Exception" for h in parent.handlers
                )
                return any(name in caught for name in ("TypeError", "AttributeError", "Exception"))
            node = parent
        return False

    def _is_conditional(self, node: ast.AST) -> bool:
        if node not in self._conditional:
            parent = self._parent(node)
            if parent is None or isinstance(parent, ast.FunctionDef):
                return False
            is_branch = isinstance(parent, _BRANCHES) and node is not getattr(parent, "test", None)
            self._conditional[node] = is_branch or self._is_conditional(parent)
        return self._conditional[node]

    def _at(self, node: ast.AST) -> Usage:
        parent = self._parent(node)
        match parent:
            case ast.Attribute():
                return self._attribute(parent)
            case ast.Subscript() if node is parent.value:
                return self._subscripted(parent)
            case ast.Subscript():
                return Usage(INDEX | AS_ITSELF)
            case ast.Slice():
                return Usage(INTEGER | NO_LIST)
            case ast.BinOp() if isinstance(parent.op, ast.Add | ast.Mult) and self._is_no_list(
                parent
            ):
                return Usage(ARITHMETIC | NO_LIST)
            case ast.BinOp(op=ast.Add() | ast.Mult()) if self._may_be_of_lists(parent):
                return Usage(ARITHMETIC | REPEATED)
            case ast.BinOp():
                return self._operand(
                    parent.op, parent.right if node is parent.left else parent.left
                )
            case ast.AugAssign() if node is parent.value:
                return Usage(ARITHMETIC | (AS_ITSELF if _may_extend(parent) else 0))
            case ast.AugAssign():
                found = self._operand(parent.op, parent.value)
                return Usage(found.flags | (REFUSES_LIST if found.has(NO_LIST) else 0), found.rank)
            case ast.UnaryOp() if not isinstance(parent.op, ast.Not):
                return Usage(ARITHMETIC | NO_LIST)
            case ast.Compare():
                return _compared(node, parent)
            case ast.Call():
                return Usage(NOT_ARRAY) if node is parent.func else self._argument(node, parent)
            case ast.keyword() if parent.arg is None:
                return Usage(NOT_ARRAY)
            case ast.keyword():
                return self._argument(node, self._parent(parent), parent.arg)
            case ast.Tuple() | ast.List():
                return self._entry(parent)
            case ast.For() | ast.comprehension() if node is parent.iter:
                return Usage(AS_SEQUENCE | NO_NUMBER | self._iterated(parent), 1)
            case ast.Assign(targets=[ast.Tuple() | ast.List()]):
                return Usage(AS_SEQUENCE | NO_NUMBER, 1)
            case ast.Assign(targets=[ast.Subscript(slice=ast.Slice() | ast.Tuple())]):
                return Usage(ARITHMETIC | (NO_LIST if _is_sum_of_parts(node) else 0))
            case ast.Assign(targets=[target]):
                return self._follow(node, target) or Usage(AS_ITSELF)
            case ast.Return():
                return Usage(AS_ITSELF | KEPT_AS_GIVEN)
            case ast.withitem() | ast.Raise():
                return Usage(NOT_ARRAY)
        return Usage(AS_ITSELF)

    def _is_no_list(self, result: ast.BinOp) -> bool:
        """Whether what is done with a sum or product shows that it is not one of lists."""
        if result not in self._no_list:
            self._no_list[result] = self._at(result).has(NO_LIST)
        return self._no_list[result]

    def _may_be_of_lists(self, result: ast.BinOp) -> bool:
        """As `v + v` and `len(v * n)`, which say nothing for an array."""
        names = {getattr(side, "id", None) for side in (result.left, result.right)}
        user = self._parent(result)
        is_measured = isinstance(user, ast.Call) and self._names.origin(user.func) == "builtins.len"
        is_doubled = len(names) == 1 and isinstance(result.op, ast.Add)
        return None not in names and (is_measured or is_doubled)

    def _attribute(self, node: ast.Attribute) -> Usage:
        name = node.attr
        if name in libraries.TORCH_METHODS:
            return Usage(TORCH | NOT_ARRAY)
        if name not in self._rules.methods and name not in self._rules.attributes:
            return Usage(NOT_ARRAY | (AS_ITSELF if name in libraries.CONTAINER_METHODS else 0))
        if name in libraries.SHARED_ATTRIBUTES:
            return Usage(AS_ITSELF | (KEPT_AS_GIVEN if name == "sort" else 0))
        call = self._parent(node)
        called = isinstance(call, ast.Call) and call.func is node
        if called and name not in self._rules.methods:
            return Usage(NOT_ARRAY | TORCH)
        if isinstance(call, ast.Call) and any(k.arg in ("dim", "keepdim") for k in call.keywords):
            return Usage(NOT_ARRAY | TORCH)
        indexed = name == "shape" and isinstance(call, ast.Subscript)
        return Usage(ARRAY_SYNTAX | NO_LIST | NO_NUMBER, int(indexed))

    def _subscripted(self, node: ast.Subscript) -> Usage:
        parts = index_nodes(node)
        constants = [part.value for part in parts if isinstance(part, ast.Constant)]
        if any(isinstance(constant, str) for constant in constants):
            return Usage(NOT_ARRAY)
        placeholders = sum(constant in (None, ...) for constant in constants)
        # A name in an index may stand for np.newaxis, through an attribute.
        rank = len(parts) - placeholders - sum(isinstance(p, ast.Attribute) for p in parts)
        if len(parts) > 1 or placeholders or isinstance(node.slice, ast.Compare):
            return Usage(ARRAY_SYNTAX | NO_LIST | NO_NUMBER, rank)
        flags = AS_SEQUENCE | NO_NUMBER
        if not isinstance(node.ctx, ast.Load):
            return Usage(flags | AS_ITSELF | ITEM_ARITHMETIC | KEPT_AS_GIVEN, rank)
        inner = self._at(node)
        if inner.has(ARITHMETIC | ITEM_ARITHMETIC | ARRAY_LIKE | ARRAY_SYNTAX):
            flags |= ITEM_ARITHMETIC
        if isinstance(node.slice, ast.Slice):
            flags |= inner.flags & (ARRAY_LIKE | ARRAY_SYNTAX | NO_LIST | AS_ITSELF)
            if inner.has(NO_LIST) and inner.has(ARITHMETIC):  # no list's slice does arithmetic
                flags |= ARRAY_SYNTAX
        return Usage(flags, rank)

    def _iterated(self, loop: ast.For | ast.comprehension) -> int:
        if not isinstance(loop, ast.For) or not isinstance(loop.target, ast.Name):
            return 0
        name = loop.target.id
        used = any(
            isinstance(side, ast.Name) and side.id == name
            for node in walk(loop)
            if isinstance(node, ast.BinOp)
            for side in (node.left, node.right)
        )
        return ITEM_ARITHMETIC if used else 0

    def _operand(self, operator: ast.operator, other: ast.expr) -> Usage:
        if isinstance(operator, ast.MatMult):
            return Usage(ARITHMETIC | ARRAY_SYNTAX | NO_LIST | NO_NUMBER, 1)
        if _is_text(other):
            return Usage(AS_ITSELF if isinstance(operator, ast.Mod | ast.Mult) else NOT_ARRAY)
        certain = REFUSES_LIST if isinstance(other, ast.Constant) else 0
        if not isinstance(operator, ast.Add | ast.Mult):
            return Usage(ARITHMETIC | NO_LIST | certain)
        if isinstance(other, ast.Constant):
            repeats = isinstance(operator, ast.Mult) and isinstance(other.value, int)
            return Usage(ARITHMETIC | (REPEATED if repeats else NO_LIST | certain))
        if isinstance(other, ast.List | ast.Tuple | ast.ListComp):
            return Usage(AS_ITSELF if isinstance(operator, ast.Add) else NO_LIST)
        called = isinstance(other, ast.Call) and self._names.origin(other.func)
        listy = called in ("builtins.list", "builtins.tuple", "builtins.len")
        sliced = isinstance(getattr(other, "slice", None), ast.Slice)
        listy |= sliced and isinstance(operator, ast.Add)
        return Usage(ARITHMETIC | (AS_ITSELF if listy else 0))

    def _entry(self, display: ast.Tuple | ast.List) -> Usage:
        if isinstance(self._parent(display), ast.Subscript):
            return Usage(INDEX)
        outer = self._at(display)
        if outer.has(ARRAY_LIKE):
            return Usage(ARITHMETIC)
        kept = AS_ITSELF | outer.flags & KEPT_AS_GIVEN
        return Usage(INTEGER | NO_LIST) if outer.has(INDEX) else Usage(kept)

    def _argument(self, node: ast.AST, call: ast.AST | None, keyword: str | None = None) -> Usage:
        if not isinstance(call, ast.Call):
            return Usage(AS_ITSELF)
        origin = self._names.origin(call.func) or ""
        position = call.args.index(node) if isinstance(node, ast.expr) and not keyword else -1
        if origin.startswith("builtins."):
            return _given_to_builtin(origin.removeprefix("builtins."), position, len(call.args))
        if rule := self._rules.get(origin):
            return _given_to_rule(rule, position, keyword)
        if library(origin) == "torch":
            adopts = origin in ("torch.from_numpy", "torch.as_tensor", "torch.tensor")
            return Usage(AS_ITSELF | (TORCH_INPUT if adopts else TORCH))
        if library(origin) == "math":
            return Usage(NO_LIST)
        if library(origin) in ("os", "pathlib", "re", "shutil"):
            return Usage(NOT_ARRAY)
        if followed := self._follow(node, call):
            return followed
        method = getattr(call.func, "attr", "")
        if not origin and method not in libraries.SHARED_ATTRIBUTES:
            rule = self._rules.get(f"ndarray.{method}")
            if rule:
                return _given_to_rule(rule, position + (position >= 0), keyword)
        return Usage(AS_ITSELF)


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.JoinedStr) or (
        isinstance(node, ast.Constant) and isinstance(node.value, str | bytes)
    )


def _is_sum_of_parts(node: ast.AST) -> bool:
    """A sum or product in which no list is written out."""
    if not isinstance(node, ast.BinOp):
        return False
    sides = (getattr(side, "value", side) for side in (node.left, node.right))
    return not any(isinstance(side, ast.List | ast.Tuple | ast.ListComp) for side in sides)


def _may_extend(statement: ast.AugAssign) -> bool:
    return isinstance(statement.op, ast.Add) and not isinstance(statement.target, ast.Subscript)


def _compared(node: ast.AST, comparison: ast.Compare) -> Usage:
    operator, sides = comparison.ops[0], [comparison.left, *comparison.comparators]
    others = [side for side in sides if side is not node]
    if isinstance(operator, ast.Is | ast.IsNot):
        with_none = isinstance(others[0], ast.Constant) and others[0].value is None
        return Usage(NONE_TESTED if with_none else AS_ITSELF)
    texts = [item for other in others for item in getattr(other, "elts", [other])]
    if any(map(_is_text, texts)):
        return Usage(NOT_ARRAY)
    if isinstance(operator, ast.Eq | ast.NotEq) and isinstance(others[0], ast.Constant):
        return Usage()
    if isinstance(operator, ast.Eq | ast.NotEq | ast.In | ast.NotIn):
        return Usage(AS_ITSELF)
    return Usage(ARITHMETIC | (NO_LIST if isinstance(others[0], ast.Constant) else 0))


def _given_to_builtin(name: str, position: int, count: int) -> Usage:
    if name in _TYPE_TESTS:
        return Usage(TYPE_TESTED if position == 0 else NOT_ARRAY)
    if name == "range":
        return Usage(INTEGER | NO_LIST)
    if name in ("min", "max") and count > 1:
        return Usage(ARITHMETIC)
    if name in _SEQUENCE_BUILTINS and position >= 0:
        return Usage(AS_SEQUENCE | NO_NUMBER, 1)
    if name in ("abs", "float", "int", "round", "divmod", "pow"):
        return Usage(NO_LIST)
    return Usage(NOT_ARRAY if name == "open" else AS_ITSELF)


def takes_array(rule: Rule, parameter: Parameter) -> bool:
    """The first parameter of a function such as `asarray` has no kind, as it does its own cast."""
    if parameter.kind or rule.stays or parameter is not rule.parameters[0]:
        return parameter.kind in ARRAY_KINDS
    if any(other.kind in ARRAY_KINDS for other in rule.parameters):
        return False
    returns = rule.entry.get("returns", {})
    return "kind" not in (returns[-1] if isinstance(returns, list) else returns)


def _given_to_rule(rule: Rule, position: int, keyword: str | None) -> Usage:
    declared = list(rule.parameters)
    matches = [p for p in declared if p.name == keyword] if keyword else declared[position:][:1]
    kind = matches[0].kind if matches else None
    if matches and takes_array(rule, matches[0]):
        if kind is None and not keyword:
            return Usage(ARRAY_LIKE | UNWRAPPED)
        reduces = kind not in (None, "operand", "arrays") and any(
            p.name == "axis" for p in declared
        )
        listed = AS_ITSELF if kind == "arrays" else 0
        return Usage(ARRAY_LIKE | listed | (REDUCED if reduces and position == 0 else 0))
    if rule.entry.get("returns") == {"kind": "bool"}:
        return Usage(TYPE_TESTED)
    flags = {
        "int": INTEGER | NO_LIST,
        "number": NO_LIST,
        "axis": INDEX | AS_ITSELF,
        "shape": INDEX | AS_ITSELF,
        "dtype": AS_DTYPE | NOT_ARRAY,
        "callable": NOT_ARRAY,
        "out": ARRAY_SYNTAX | NO_LIST,
    }
    return Usage(flags.get(kind or "", AS_ITSELF))
