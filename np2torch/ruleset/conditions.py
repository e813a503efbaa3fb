"""The language of `when`. Every test means "provably", so `not` means "not provably"."""

import ast
import operator
from collections.abc import Callable, Mapping
from itertools import combinations
from typing import Any

from np2torch.analysis import dtypes as dt
from np2torch.analysis import promotion
from np2torch.analysis import ranks as rk
from np2torch.analysis import values as vl
from np2torch.analysis.values import VARIES, Value, as_array
from np2torch.ruleset.arguments import Call, lengths
from np2torch.ruleset.errors import Invalid, unknown
from np2torch.ruleset.expressions import literal_of, parse_expression
from np2torch.ruleset.signature import TENSOR_KINDS, Parameter, dtype_named

Condition = Callable[[Call], bool]
Parameters = Mapping[str, Parameter]

_KIND_TESTS = {
    "is_none": vl.NONE,
    "is_int": vl.INT,
    "is_number": vl.NUMBER,
    "is_sequence": vl.SEQUENCE,
}
_DTYPE_TESTS = {
    "real": dt.ANY & ~dt.COMPLEX,
    "is_float": dt.FLOAT,
    "is_complex": dt.COMPLEX,
    "is_inexact": dt.INEXACT,
    "is_integer": dt.INTEGER,
    "is_bool": dt.BOOL,
    "signed": dt.SIGNED | dt.INEXACT,
}
_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, choices: item in choices,
    ast.NotIn: lambda item, choices: item not in choices,
}


def compile_condition(source: object, parameters: Parameters) -> Condition:
    return _compiled(parse_expression(source), parameters, usually=False)


def parameter_named(node: ast.expr, parameters: Parameters) -> Parameter:
    if isinstance(node, ast.Name) and node.id in parameters:
        return parameters[node.id]
    raise unknown("parameter", ast.unparse(node), parameters)


def _compiled(node: ast.expr, parameters: Parameters, usually: bool) -> Condition:
    match node:
        case ast.BoolOp(op, operands):
            parts = [_compiled(operand, parameters, usually) for operand in operands]
            combine = all if isinstance(op, ast.And) else any
            return lambda call: combine(part(call) for part in parts)
        case ast.UnaryOp(ast.Not(), operand):
            inner = _compiled(operand, parameters, usually)
            return lambda call: not inner(call)
        case ast.Compare(left, [op], [right]) if type(op) in _COMPARISONS:
            return _comparison(left, _COMPARISONS[type(op)], right, parameters)
        case ast.Call(ast.Name("usually"), [inner_node], []):
            return _compiled(inner_node, parameters, usually=True)
        case ast.Call(ast.Name(name), [], []) if name in _RESULT_TESTS:
            return _RESULT_TESTS[name]
        case ast.Call(ast.Name(name), [_, *_] as operands, []):
            return _test(name, [parameter_named(p, parameters) for p in operands], usually)
    raise Invalid(f"`{ast.unparse(node)}` is not a condition")


def _test(name: str, tested: list[Parameter], usually: bool) -> Condition:
    if name in _JOINT_TESTS:
        joint = _JOINT_TESTS[name]
        return lambda call: joint(call, tested)
    if name in _KIND_TESTS:
        kinds = _KIND_TESTS[name]
        return lambda call: all(call.value(p).only(kinds) for p in tested)
    if name in _DTYPE_TESTS:
        allowed = _DTYPE_TESTS[name]
        return lambda call: all(_has_dtype(v, allowed, usually) for v in _parts(call, tested))
    if name in _SINGLE_TESTS:
        single = _SINGLE_TESTS[name]
        return lambda call: all(single(call, p) for p in tested)
    known = [*_JOINT_TESTS, *_KIND_TESTS, *_DTYPE_TESTS, *_SINGLE_TESTS, *_RESULT_TESTS, "usually"]
    raise unknown("test", name, known)


def _parts(call: Call, tested: list[Parameter]) -> list[Value]:
    return [part for parameter in tested for part in call.parts(parameter)]


def _has_dtype(value: Value, allowed: int, usually: bool) -> bool:
    array = as_array(value)
    dtypes = array.usual if usually else array.dtypes
    return bool(dtypes) and dt.within(dtypes, allowed)


def _positive(call: Call, parameter: Parameter) -> bool:
    constant, value = call.constant(parameter), call.value(parameter)
    if constant is VARIES and value.items and value.only(vl.SEQUENCE):
        constant = [item.constant for item in value.items]
    numbers = constant if isinstance(constant, tuple | list) else [constant]
    return all(isinstance(number, int | float) and number > 0 for number in numbers)


def _is_count(node: ast.expr) -> bool:
    """Whether the spelling alone shows that a number is not negative."""
    match node:
        case ast.Constant(int()) | ast.Call(ast.Name("len")) | ast.Attribute(_, "size" | "ndim"):
            return True
        case ast.Subscript(ast.Attribute(_, "shape")):
            return True
        case ast.BinOp(left, ast.Add() | ast.Mult() | ast.FloorDiv() | ast.Pow(), right):
            return _is_count(left) and _is_count(right)
    return False


def _not_negative(call: Call, parameter: Parameter) -> bool:
    constant, argument = call.constant(parameter), call.arguments.get(parameter.name)
    if isinstance(constant, int | float):
        return constant >= 0
    return argument is not None and _is_count(argument.node)


def _is_multiplied(call: Call) -> bool:
    match call.consumer:
        case ast.BinOp(_, ast.MatMult()) | ast.Attribute(_, "dot"):
            return True
        case ast.Call(ast.Attribute(_, "dot" | "matmul") | ast.Name("dot" | "matmul")):
            return True
    return False


def _after_casts(call: Call, tested: list[Parameter]) -> list[Value]:
    return [
        as_array(part) if parameter.kind in TENSOR_KINDS or parameter.kind == "arrays" else part
        for parameter in tested
        for part in call.parts(parameter)
    ]


def _casts_keep_dtype(call: Call, tested: list[Parameter]) -> bool:
    """A Python number is weak, but the tensor that a cast makes of it is not."""
    before = _parts(call, tested)
    if not any(part.kinds & vl.NUMBER for part in before):
        return True
    weak, strong = promotion.promoted(*before), promotion.promoted(*_after_casts(call, tested))
    return (weak.dtypes, weak.usual) == (strong.dtypes, strong.usual)


def _promotes(call: Call, tested: list[Parameter]) -> bool:
    pairs = combinations(_after_casts(call, tested), 2)
    alike = all(promotion.promotes_alike(first, second) for first, second in pairs)
    return alike and _casts_keep_dtype(call, tested)


def _same_dtype(call: Call, tested: list[Parameter]) -> bool:
    return promotion.same_dtype(*_parts(call, tested)) and _casts_keep_dtype(call, tested)


def _always_same_dtype(call: Call, tested: list[Parameter]) -> bool:
    arrays = [as_array(part) for part in _parts(call, tested)]
    return promotion.same_dtype(*(array._replace(usual=array.dtypes) for array in arrays))


_JOINT_TESTS = {
    "promotes": _promotes,
    "same_dtype": _same_dtype,
    "always_same_dtype": _always_same_dtype,
}
_SINGLE_TESTS: dict[str, Callable[[Call, Parameter], bool]] = {
    "given": lambda call, p: p.name in call.arguments,
    "literal": lambda call, p: call.constant(p) is not VARIES,
    "is_tensor": lambda call, p: all(v.only(vl.TENSOR | vl.NATIVE) for v in call.parts(p)),
    "positive": _positive,
    "not_negative": _not_negative,
}
_RESULT_TESTS: dict[str, Condition] = {
    "unshared": lambda call: call.unshared,
    "discarded": lambda call: isinstance(call.consumer, ast.Expr),
    "multiplied": _is_multiplied,
}


def _comparison(
    left: ast.expr, compare: Callable[[Any, Any], bool], right: ast.expr, parameters: Parameters
) -> Condition:
    if isinstance(left, ast.Name) and parameter_named(left, parameters).kind == "dtype":
        names = right.elts if isinstance(right, ast.Tuple) else [right]
        named = [dtype_named(ast.unparse(name).strip("'")) for name in names]
        if all(named):
            dtypes = named if isinstance(right, ast.Tuple) else named[0]
            return _dtype_comparison(parameters[left.id], compare, dtypes)
    expected = literal_of(right)
    if expected is VARIES:
        raise Invalid(f"`{ast.unparse(right)}` is not a literal")
    if isinstance(left, ast.Name):
        return _constant_comparison(parameter_named(left, parameters), compare, expected)
    match left:
        case ast.Call(ast.Name("rank" | "length" as measure), [operand], []):
            parameter = parameter_named(operand, parameters)
        case _:
            raise Invalid(f"`{ast.unparse(left)}` is not a parameter, its rank or its length")
    try:
        # The top rank stands for every higher one.
        allowed = sum(1 << rank for rank in range(rk.TOP) if compare(rank, expected))
        allowed |= (compare(rk.TOP, expected) and compare(64, expected)) << rk.TOP
    except TypeError as error:
        raise Invalid(f"a {measure} cannot be compared with `{expected!r}`") from error

    def holds(call: Call) -> bool:
        if measure == "length":
            found = [lengths(call.value(parameter))]
        else:
            found = [as_array(part).ranks for part in call.parts(parameter)]
        return all(ranks and not ranks & ~allowed for ranks in found)

    return holds


def _dtype_comparison(
    parameter: Parameter, compare: Callable[[Any, Any], bool], expected: object
) -> Condition:
    def holds(call: Call) -> bool:
        (named,) = call.parts(parameter)
        if call.value(parameter).may_be(vl.NONE) or not named.dtypes:
            return False
        return all(compare(dtype, expected) for dtype in dt.members(named.dtypes))

    return holds


def _constant_comparison(
    parameter: Parameter, compare: Callable[[Any, Any], bool], expected: object
) -> Condition:
    def holds(call: Call) -> bool:
        constant = call.constant(parameter)
        if constant is VARIES:
            never_none = not call.value(parameter).may_be(vl.NONE)
            return expected is None and compare is operator.ne and never_none
        try:
            return compare(constant, expected)
        except TypeError:
            return False

    return holds
