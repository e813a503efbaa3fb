"""Rewriting operators where torch would promote, divide or refuse otherwise than NumPy."""

import ast
from typing import NamedTuple

from np2torch.analysis import dtypes as dt
from np2torch.analysis import ranks as rk
from np2torch.analysis import values as vl
from np2torch.analysis.operators import BITWISE, is_numeric, numeric_part, stays_raw
from np2torch.analysis.promotion import promotes_alike, same_dtype
from np2torch.analysis.values import Value
from np2torch.rewrite.casts import dtype_code
from np2torch.rewrite.port import Port
from np2torch.syntax import precedence as pr

HELPERS: dict[type[ast.AST], str] = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "divide",
    ast.FloorDiv: "floor_divide",
    ast.Mod: "remainder",
    ast.Pow: "power",
    ast.MatMult: "matmul",
    ast.BitAnd: "bitwise_and",
    ast.BitOr: "bitwise_or",
    ast.BitXor: "bitwise_xor",
    ast.LShift: "left_shift",
    ast.RShift: "right_shift",
    ast.Eq: "equal",
    ast.NotEq: "not_equal",
    ast.Lt: "less",
    ast.LtE: "less_equal",
    ast.Gt: "greater",
    ast.GtE: "greater_equal",
}
_NARROW = dt.UINT8 | dt.INT8 | dt.INT16
_PLAIN = vl.ARRAY | vl.NUMBER | vl.NONE


class Plan(NamedTuple):
    """What an operator needs. Each side gets a helper's name, a `.method()`, or nothing."""

    adapters: tuple[str | None, str | None] = (None, None)
    widened: tuple[str | None, str | None] = (None, None)
    # Torch's operator differs for some of the dtypes that may meet here; the guard would do too.
    promotes: bool = False
    # An operand may be something that torch's operator cannot take at all.
    opaque: bool = False


def plan(operator: ast.AST, left: Value, right: Value) -> Plan:
    if not is_numeric(operator, left, right) or stays_raw(left, right):
        return Plan()
    if any(s.may_be(vl.FOREIGN | vl.EXOTIC) or vl.HUGE_TARGET in s.targets for s in (left, right)):
        return Plan(opaque=True)
    adapters = _adapter(left, right), _adapter(right, left)
    if "?" in adapters:
        return Plan(opaque=True)
    sides = [
        _adapted(side, other, adapter)
        for side, other, adapter in zip((left, right), (right, left), adapters)
    ]
    if agrees(operator, *sides):
        return Plan(adapters)
    for position, side in enumerate(sides):
        is_tensor = (left, right)[position].only(vl.ARRAY) or adapters[position] == "as_tensor"
        if is_tensor and _may_widen(operator, side, sides[1 - position]):
            wide = side._replace(dtypes=dt.inexact(side.dtypes), usual=dt.inexact(side.usual))
            pair = [wide._replace(symbol=None) if each is side else each for each in sides]
            if agrees(operator, *pair):
                cast = ".double()" if dt.within(side.dtypes, dt.EXACT | dt.FLOAT64) else "inexact"
                return Plan(adapters, (None, cast) if position else (cast, None))
    return Plan(adapters, promotes=True)


def _adapter(side: Value, other: Value) -> str | None:
    """What makes an operand fit for a torch operator; "?" where nothing simple does."""
    if side.only(vl.SEQUENCE | vl.ITERATOR):
        return "as_tensor" if other.only(vl.ARRAY) else "?"
    is_list = side.may_be(vl.SEQUENCE) and side.item is not None and not side.may_be(vl.OBJECT)
    if is_list and not side.may_be(vl.NDARRAY) and other.may_be(vl.TENSOR):
        return "operand" if other.only(vl.ARRAY) else "?"
    if side.may_be(vl.NDARRAY):
        is_float = side.ranks == rk.SCALAR and side.dtypes == dt.FLOAT64 and side.only(_PLAIN)
        if is_float and other.only(vl.TENSOR) and other.usual == dt.FLOAT64:
            return None  # NumPy's float64 is a Python float
        if side.only(_PLAIN) or not other.only(vl.ARRAY):
            return "to_torch"
        return "operand"
    if side.may_be(vl.SEQUENCE) and not side.may_be(vl.NUMBER) and side.symbol != other.symbol:
        if other.may_be(vl.SEQUENCE) and other.may_be(vl.TENSOR):
            return "?"
    is_kept_parameter = side.may_be(vl.SEQUENCE) and side.symbol and side.item is None
    if is_kept_parameter and other.only(vl.TENSOR | vl.FLOAT) and other.may_be(vl.TENSOR):
        return "operand" if other.ranks != rk.SCALAR else None
    is_array = other.may_be(vl.TENSOR) and not (other.may_be(vl.SEQUENCE) or side.may_be(vl.NUMBER))
    meets_array = (is_array or other.only(vl.ARRAY)) and other.ranks != rk.SCALAR
    return (
        "operand"
        if side.may_be(vl.SEQUENCE) and meets_array and side.ranks & rk.DIMENSIONED
        else None
    )


def _adapted(side: Value, other: Value, adapter: str | None) -> Value:
    if adapter == "as_tensor":
        return vl.as_array(side)
    part = numeric_part(side.narrowed(~vl.SEQUENCE), other)
    return part._replace(usual=part.usual | dt.INT64, symbol=None) if adapter == "operand" else part


def agrees(operator: ast.AST, left: Value, right: Value) -> bool:
    """Whether torch's operator gives NumPy's result, in a call with the usual dtypes."""
    if not left.kinds or not right.kinds:
        return True
    if isinstance(operator, BITWISE):  # a float would raise in both
        left, right = left.narrowed(~vl.FLOAT), right.narrowed(~vl.FLOAT)
    if isinstance(operator, ast.MatMult):
        left, right = left.narrowed(~vl.NUMBER), right.narrowed(~vl.NUMBER)
        return not (left.kinds and right.kinds) or (
            same_dtype(left, right) and not _has(left, dt.BOOL)
        )
    if not promotes_alike(left, right):
        return False
    whole = (_has(left, dt.EXACT) and _is_whole(right)) or (
        _has(right, dt.EXACT) and _is_whole(left)
    )
    if whole and isinstance(operator, ast.Div):
        return False
    constant = right.constant if isinstance(right.constant, int) else None
    if whole and isinstance(operator, ast.Pow) and (constant is None or constant < 0):
        return False
    if whole and isinstance(operator, ast.FloorDiv | ast.Mod):
        if constant == 0 or _has(right, dt.EXACT):
            return False
    refuses_masks = isinstance(operator, ast.Sub | ast.Pow | ast.FloorDiv | ast.Mod | ast.LShift)
    if refuses_masks and any(_has(side, dt.BOOL) or _is_flag(side) for side in (left, right)):
        return False
    return not (_may_not_fit(left, right) or _may_not_fit(right, left))


def _has(side: Value, dtypes: int) -> bool:
    return side.may_be(vl.TENSOR | vl.NATIVE) and bool(side.usual & dtypes)


def _is_flag(side: Value) -> bool:
    return side.may_be(vl.BOOL) and not side.may_be(vl.COMPLEX | vl.OBJECT)


def _is_whole(side: Value) -> bool:
    return _has(side, dt.EXACT) or side.may_be(vl.INT | vl.BOOL)


def _may_not_fit(array: Value, number: Value) -> bool:
    small = isinstance(number.constant, int) and 0 <= number.constant <= (
        255 if array.usual == dt.UINT8 else 127
    )
    return _has(array, _NARROW) and number.may_be(vl.INT) and not small


def _may_widen(operator: ast.AST, side: Value, other: Value) -> bool:
    """Whether making this operand's integers float64 leaves NumPy's result as it is."""
    if not side.only(vl.TENSOR) or not side.usual & dt.EXACT or isinstance(operator, BITWISE):
        return False
    finish = dt.inexact if isinstance(operator, ast.Div) else int
    for exact in dt.members(side.dtypes & dt.EXACT):
        for dtype in dt.members(other.dtypes if other.may_be(vl.TENSOR | vl.NATIVE) else 0):
            if finish(dt.promote(exact, dtype)) != dt.promote(dt.FLOAT64, dtype):
                return False
        for number in dt.members(other.number_dtypes):
            if finish(dt.promote_weak(exact, number)) != dt.promote_weak(dt.FLOAT64, number):
                return False
    return True


def adapt(port: Port, node: ast.expr, cast: str | None) -> None:
    if cast and cast.startswith("."):
        port.method(node, cast[1:])
    elif cast:
        port.wrap(node, cast)


def prepare(port: Port, operator: ast.AST, left: ast.expr, right: ast.expr) -> str | None:
    """Cast the operands. Returns a helper to call in the operator's place, if it needs one."""
    found = plan(operator, port.value(left), port.value(right))
    if found.opaque or (found.promotes and not port.always_guarded):
        return HELPERS[type(operator)]
    for node, adapter, widened in zip((left, right), found.adapters, found.widened):
        adapt(port, node, adapter)
        adapt(port, node, widened)
    return None


def binary(port: Port, node: ast.BinOp) -> None:
    if helper := prepare(port, node.op, node.left, node.right):
        port.editor.replace(node, port.call(helper, node.left, node.right), pr.ATOM)


def comparison(port: Port, node: ast.Compare) -> None:
    sides = [node.left, *node.comparators]
    for operator, left, right in zip(node.ops, sides, sides[1:]):
        if _compare_dtypes(port, left, right) or _compare_dtypes(port, right, left):
            continue
        if isinstance(operator, ast.In | ast.NotIn):
            if port.value(right).may_be(vl.DICT | vl.SET):
                port.make_hashable(left)
        elif type(operator) in HELPERS and len(node.ops) == 1:
            if helper := prepare(port, operator, left, right):
                port.editor.replace(node, port.call(helper, left, right), pr.ATOM)


def _compare_dtypes(port: Port, dtype: ast.expr, other: ast.expr) -> bool:
    """NumPy's dtypes equal their names and Python's types; torch's equal only themselves."""
    value = port.value(dtype)
    if not value.only(vl.DTYPE) or vl.UNKNOWN_TARGET in value.targets:
        return False
    for entry in getattr(other, "elts", [other]):
        named = port.value(entry)
        if named.only(vl.DTYPE | vl.NONE) and vl.UNKNOWN_TARGET not in named.targets:
            continue
        code = dtype_code(port, entry)
        if code.endswith(")"):  # not known to have a torch form, so NumPy compares
            port.wrap(dtype, "shown")
            for each in getattr(other, "elts", [other]):
                port.show(each)
            break
        port.editor.replace(entry, code)
    return True
