"""The language of `returns`: what a call gives back, as a function of its arguments."""

import ast
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

from np2torch.analysis import dtypes as dt
from np2torch.analysis import promotion
from np2torch.analysis import ranks as rk
from np2torch.analysis import values as vl
from np2torch.analysis.values import VARIES, Value, as_array
from np2torch.ruleset.arguments import Call, entries, lengths
from np2torch.ruleset.conditions import Condition, Parameters, compile_condition, parameter_named
from np2torch.ruleset.errors import Invalid, unknown
from np2torch.ruleset.expressions import literal_of, names_in, parse_expression
from np2torch.ruleset.signature import TENSOR_KINDS, Parameter

ValueOf = Callable[[Call], Value]
RanksOf = Callable[[Call], int]

_KEYS = ("when", "kind", "dtype", "rank", "memory", "item", "items", "length")
_CONTAINERS = {"tuple": vl.TUPLE, "list": vl.LIST, "iterator": vl.ITERATOR, "shape": vl.TUPLE}
_PLAIN_KINDS = {
    "int": Value(vl.INT),
    "float": Value(vl.FLOAT),
    "complex": Value(vl.COMPLEX),
    "bool": Value(vl.BOOL),
    "none": vl.literal(None),
    "str": Value(vl.STR),
    "callable": Value(vl.CALLABLE),
    "object": Value(vl.OBJECT),
    "random": Value(vl.RANDOM),
    "exotic": Value(vl.EXOTIC),
    "unknown": vl.UNKNOWN,
}
_DTYPE_FUNCTIONS = {
    "floating": dt.floating,
    "inexact": dt.inexact,
    "summed": dt.summed,
    "real": dt.real_part,
    "complex": dt.as_complex,
}
_ANY_TENSOR = vl.tensor()


class Outcome(NamedTuple):
    """One alternative of `returns`."""

    when: Condition | None
    value: ValueOf
    view: tuple[str, Parameter] | None


def compile_returns(returns: Any, parameters: Parameters, ufunc: bool) -> tuple[Outcome, ...]:
    specs = returns if isinstance(returns, list) and returns else [returns]
    outcomes = tuple(_Compiler(parameters, ufunc).outcome(spec) for spec in specs)
    if outcomes[-1].when:
        raise Invalid("the last alternative of `returns` must have no `when`")
    return outcomes


class _Compiler:
    def __init__(self, parameters: Parameters, ufunc: bool) -> None:
        self.parameters, self.ufunc = parameters, ufunc
        self.view: tuple[str, Parameter] | None = None

    def outcome(self, spec: Any) -> Outcome:
        value = self.value(spec, outermost=True)
        when = compile_condition(spec["when"], self.parameters) if "when" in spec else None
        return Outcome(when, value, self.view)

    def value(self, spec: Any, outermost: bool = False) -> ValueOf:
        if not isinstance(spec, dict):
            raise Invalid(f"`returns` takes a mapping such as {{dtype: a}}, not `{spec}`")
        for key in spec:
            if key not in _KEYS:
                raise unknown("key of `returns`", key, _KEYS)
        return self.kind(parse_expression(spec.get("kind", "tensor")), spec, outermost)

    def kind(self, node: ast.expr, spec: dict[str, Any], outermost: bool) -> ValueOf:
        match node:
            case ast.Call(ast.Name("either"), choices, []):
                parts = [self.kind(choice, spec, outermost) for choice in choices]
                return lambda call: vl.join_all(part(call) for part in parts)
            case ast.Name("tensor"):
                return self.tensor(spec, outermost)
            case ast.Name("dtype"):
                dtype = self.dtype(parse_expression(spec.get("dtype", "any")))
                return lambda call: _as_dtype_value(as_array(dtype(call)))
            case ast.Name(name) if name in _CONTAINERS:
                return self.container(name, spec)
            case ast.Name(name) if name in _PLAIN_KINDS:
                return lambda call: _PLAIN_KINDS[name]
            case ast.Name(name) if name in self.parameters:
                parameter = self.parameters[name]
                self.view = self.view or ("view", parameter)
                return lambda call: call.value(parameter)._replace(constant=VARIES)
        known = [*_CONTAINERS, *_PLAIN_KINDS, "tensor", "dtype"]
        raise unknown("kind", ast.unparse(node), known)

    def tensor(self, spec: dict[str, Any], outermost: bool) -> ValueOf:
        node = parse_expression(spec.get("dtype", "any"))
        chosen = self.parameters.get("dtype")
        if outermost and chosen and not chosen.implied and not names_in(node) & {"dtype", "any"}:
            node = ast.BoolOp(ast.Or(), [ast.Name("dtype"), node])
        dtype, memory = self.dtype(node), self.memory(spec)
        ranks = self.ranks(parse_expression(spec.get("rank", "any")))

        def value(call: Call) -> Value:
            like = as_array(dtype(call))
            return Value(vl.TENSOR, like.dtypes, like.usual, ranks(call), like.symbol, memory(call))

        return value

    def container(self, name: str, spec: dict[str, Any]) -> ValueOf:
        kind = _CONTAINERS[name]
        inherited = {"memory": spec["memory"]} if "memory" in spec else {}

        def entry(inner: Any) -> ValueOf:
            return self.value(inherited | inner if isinstance(inner, dict) else inner)

        memory = self.memory(spec)
        if "items" in spec:
            if not isinstance(spec["items"], list):
                raise Invalid("`items` takes a list")
            items = [entry(inner) for inner in spec["items"]]
            return lambda call: vl.sequence(kind, [item(call) for item in items])
        if name != "shape" and "item" not in spec:
            return lambda call: Value(kind, memory=memory(call))
        item = entry(spec.get("item", {"kind": "int"}))
        size = spec.get("length", spec.get("rank", "any") if name == "shape" else "any")
        length = self.ranks(parse_expression(size))

        targets = frozenset({vl.SHAPE_TARGET} if name == "shape" else ())

        def value(call: Call) -> Value:
            count = rk.single(length(call))
            if count and kind != vl.ITERATOR:
                return vl.sequence(kind, [item(call)] * count)._replace(targets=targets)
            return vl.container(kind, item(call))._replace(targets=targets)

        return value

    def memory(self, spec: dict[str, Any]) -> Callable[[Call], frozenset[str]]:
        match parse_expression(spec.get("memory", "new")):
            case ast.Name("new"):
                return lambda call: frozenset()
            case ast.Call(ast.Name("stale" | "readonly" as sharing), [node], []):
                parameter = parameter_named(node, self.parameters)
                self.view = sharing, parameter
            case node:
                parameter = parameter_named(node, self.parameters)
                self.view = self.view or ("view", parameter)
        return lambda call: frozenset().union(*(part.memory for part in call.parts(parameter)))

    def dtype(self, node: ast.expr) -> ValueOf:
        """A value of the right dtype. It may be a Python number, which promotion treats as weak."""
        match node:
            case ast.Name(name) | ast.Call(ast.Name("item"), [ast.Name(name)], []) if (
                name in self.parameters
            ):
                return self.operand(self.parameters[name], items=isinstance(node, ast.Call))
            case ast.Name(name) if name == "any" or name in dt.BY_NAME:
                fixed = vl.tensor(dt.BY_NAME.get(name, dt.ANY))
                return lambda call: fixed
            case ast.BoolOp(ast.Or(), [first, *others]):
                rest = others[0] if len(others) == 1 else ast.BoolOp(ast.Or(), others)
                return self.fallback(first, self.dtype(rest))
            case ast.Call(ast.Name("promote"), [_, *_] as operands, []):
                parts = [self.dtype(operand) for operand in operands]
                return lambda call: _promoted([part(call) for part in parts])
            case ast.Call(ast.Name("either"), [_, *_] as operands, []):
                parts = [self.dtype(operand) for operand in operands]
                return lambda call: vl.join_all(as_array(part(call)) for part in parts)
            case ast.Call(ast.Name(name), [operand], []) if name in _DTYPE_FUNCTIONS:
                inner, convert = self.dtype(operand), _DTYPE_FUNCTIONS[name]
                return lambda call: _converted(as_array(inner(call)), convert)
        known = [*self.parameters, *dt.NAMES, *_DTYPE_FUNCTIONS, "promote", "either", "any"]
        raise unknown("dtype", ast.unparse(getattr(node, "func", node)), known)

    def operand(self, parameter: Parameter, items: bool) -> ValueOf:
        if items or parameter.kind == "arrays" or parameter.passing == "*":
            return lambda call: _promoted([_weak_or_not(v) for v in entries(call.value(parameter))])
        if parameter.kind == "dtype":
            return lambda call: call.parts(parameter)[0]
        may_be_strong = parameter.kind in TENSOR_KINDS and not self.ufunc

        def value(call: Call) -> Value:
            found = call.value(parameter).narrowed(~vl.NONE)  # None takes no part in promotion
            return _weak_or_not(found) if may_be_strong else found

        return value

    def fallback(self, first: ast.expr, otherwise: ValueOf) -> ValueOf:
        named = [self.parameters[name] for name in names_in(first) if name in self.parameters]
        if len(named) != 1:
            raise Invalid(f"`{ast.unparse(first)} or ...` must name one parameter on its left")
        preferred = self.dtype(first)

        def value(call: Call) -> Value:
            given = call.value(named[0])
            if given.kinds == vl.NONE:
                return otherwise(call)
            if given.kinds & vl.NONE:
                return vl.join(as_array(preferred(call)), as_array(otherwise(call)))
            return preferred(call)

        return value

    def ranks(self, node: ast.expr) -> RanksOf:
        match node:
            case ast.Constant(int(rank)):
                return lambda call: rk.exactly(rank)
            case ast.Name(name) if name in self.parameters:
                parameter = self.parameters[name]
                return lambda call: _highest_rank(call.parts(parameter))
            case ast.Name("any"):
                return lambda call: rk.ANY
            case ast.BinOp(left, ast.Add() | ast.Sub() as op, right):
                first, second = self.ranks(left), self.ranks(right)
                sign = 1 if isinstance(op, ast.Add) else -1
                return lambda call: _summed_ranks(first(call), second(call), sign)
            case ast.Call(ast.Name("item"), [operand], []):
                parameter = parameter_named(operand, self.parameters)
                return lambda call: _highest_rank(entries(call.value(parameter)))
            case ast.Call(ast.Name("length"), [operand], []):
                parameter = parameter_named(operand, self.parameters)
                return lambda call: lengths(call.value(parameter))
            case ast.Call(ast.Name("broadcast" | "at_least" | "either" as name), [_, *_], []):
                parts = [self.ranks(operand) for operand in node.args]
                combine = int.__or__ if name == "either" else rk.broadcast
                return lambda call: reduce(combine, [part(call) for part in parts])
            case ast.Call(ast.Name("reduced"), [array, axis, *flag], []) if len(flag) < 2:
                whole, axes = self.ranks(array), self.setting(axis)
                keep = self.setting(flag[0] if flag else ast.Constant(False))
                return lambda call: _reduced(whole(call), axes(call), keep(call))
        known = [*self.parameters, "any", "broadcast", "reduced", "length", "at_least", "either"]
        raise unknown("rank", ast.unparse(getattr(node, "func", node)), known)

    def setting(self, node: ast.expr) -> ValueOf:
        constant = literal_of(node)
        if constant is VARIES:
            parameter = parameter_named(node, self.parameters)
            return lambda call: call.value(parameter)
        if isinstance(constant, tuple):
            return lambda call: vl.sequence(vl.TUPLE, map(vl.literal, constant))
        return lambda call: vl.literal(constant)


def _as_dtype_value(like: Value) -> Value:
    return Value(vl.DTYPE, like.dtypes, like.usual, symbol=like.symbol)


def _weak_or_not(value: Value) -> Value:
    """Outside ufuncs, some functions make an array of a Python number and some leave it weak."""
    return vl.join(value, as_array(value)) if value.kinds & vl.NUMBER else value


def _promoted(operands: list[Value]) -> Value:
    present = [operand for operand in operands if operand.kinds]
    if len(present) == 1:
        return present[0]
    return promotion.promoted(*present) if present else _ANY_TENSOR


def _converted(array: Value, convert: Callable[[int], int]) -> Value:
    if all(convert(dtype) == dtype for dtype in dt.members(array.dtypes)):
        return array
    return Value(vl.TENSOR, convert(array.dtypes), convert(array.usual), rk.ANY)


def _highest_rank(parts: tuple[Value, ...]) -> int:
    ranks = rk.SCALAR
    for part in parts:
        if part.kinds != vl.NONE:
            ranks = rk.broadcast(ranks, as_array(part).ranks)
    return ranks


def _summed_ranks(first: int, second: int, sign: int) -> int:
    if sign < 0 and second >> rk.TOP and first >> rk.TOP:
        return rk.ANY
    ranks = 0
    for rank in rk.members(second):
        # What would be negative is an error, or NumPy's leniency towards a 0-d array.
        ranks |= rk.shifted(first, sign * rank) | bool(sign < 0 and first & (1 << rank) - 1)
    return ranks


def _reduced(ranks: int, axis: Value, keepdims: Value) -> int:
    kept = ranks if keepdims.constant is VARIES or keepdims.constant else 0
    if keepdims.constant is not VARIES and keepdims.constant:
        return kept
    everything = rk.SCALAR if axis.kinds & vl.NONE else 0
    return kept | everything | _summed_ranks(ranks, lengths(axis.narrowed(~vl.NONE)), -1)
