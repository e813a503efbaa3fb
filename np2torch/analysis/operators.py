"""What Python's operators give."""

import ast

from np2torch.analysis import dtypes as dt
from np2torch.analysis import ranks as rk
from np2torch.analysis import values as vl
from np2torch.analysis.frame import Frame
from np2torch.analysis.promotion import combined
from np2torch.analysis.values import VARIES, Value

ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
BITWISE = (ast.BitAnd, ast.BitOr, ast.BitXor, ast.LShift, ast.RShift)
_NUMERIC = vl.ARRAY | vl.NUMBER
_UNFOLLOWED = vl.OBJECT | vl.FOREIGN


def repeats(operator: ast.AST, sequence: Value, count: Value) -> bool:
    """Whether this is `[0] * n` rather than a product of arrays."""
    several = (
        len(sequence.items or (0, 0)) > 1 and sequence.only(vl.SEQUENCE) and count.may_be(vl.TENSOR)
    )
    scalar = (count.may_be(vl.INT) and not several) or count.ranks == rk.SCALAR
    return isinstance(operator, ast.Mult) and sequence.only(vl.SEQUENCE | vl.STR) and scalar


def joins(operator: ast.AST, sequence: Value, other: Value) -> bool:
    """Whether this is `[0] + rest` rather than a sum of arrays."""
    numbers = len(sequence.items or ()) > 1 and sequence.item and sequence.item.only(vl.NUMBER)
    listed = sequence.only(vl.SEQUENCE) and other.may_be(vl.SEQUENCE)
    listed &= not (numbers and other.may_be(vl.TENSOR))
    return isinstance(operator, ast.Add) and (listed or sequence.only(vl.STR))


def is_numeric(operator: ast.AST, left: Value, right: Value) -> bool:
    """Whether the operator may work on an array."""
    if not (left.kinds | right.kinds) & vl.ARRAY:
        return False
    if isinstance(operator, ast.Mod) and left.only(vl.STR):
        return False
    for one, other in ((left, right), (right, left)):
        if repeats(operator, one, other) or joins(operator, one, other):
            return False
        if not one.may_be(_NUMERIC | vl.SEQUENCE | vl.NATIVE | vl.FOREIGN | vl.ITERATOR):
            return False
    return True


def stays_raw(left: Value, right: Value) -> bool:
    """Whether no tensor takes part, and nothing shows that an array does."""
    sides = (left, right)
    if any(side.may_be(vl.TENSOR | vl.NATIVE) for side in sides):
        return False
    return not any(side.may_be(vl.NDARRAY) and side.only(_NUMERIC | vl.NONE) for side in sides)


def numeric_part(value: Value, other: Value) -> Value:
    """An operand as arithmetic sees it: a list that meets an array is an array."""
    kinds = _NUMERIC | vl.NATIVE | (vl.SEQUENCE if other.may_be(vl.ARRAY) else 0)
    part = vl.adopted(value.narrowed(kinds))
    if part.may_be(vl.SEQUENCE) and part.may_be(vl.TENSOR) and part.item is None:
        return part.narrowed(~vl.SEQUENCE)  # the tensor covers what the list would give
    return part


def binary_result(operator: ast.AST, left: Value, right: Value, exponent: object = VARIES) -> Value:
    if not left.kinds or not right.kinds:
        return vl.NEVER
    if (left.kinds | right.kinds) & vl.EXOTIC:
        return vl.join(vl.join(left, right), vl.UNKNOWN)
    results = [_on_containers(operator, left, right)]
    if is_numeric(operator, left, right):
        found = _on_numbers(
            operator, numeric_part(left, right), numeric_part(right, left), exponent
        )
        results.append(vl.released(found) if stays_raw(left, right) else found)
    elif left.may_be(vl.NUMBER) and right.may_be(vl.NUMBER):
        numbers = left.narrowed(vl.NUMBER), right.narrowed(vl.NUMBER)
        results.append(_on_numbers(operator, *numbers, exponent))
    for side, other in ((left, right), (right, left)):
        if side.may_be(vl.NATIVE) and not other.only(vl.TENSOR):
            results.append(Value(vl.NATIVE, dt.ANY, dt.ANY, rk.ANY))
        if side.may_be(_UNFOLLOWED) and not side.may_be(_NUMERIC):
            results.append(vl.UNKNOWN)
    return vl.join_all(results)


def _on_containers(operator: ast.AST, left: Value, right: Value) -> Value:
    if isinstance(operator, ast.Mod):
        return Value(left.kinds & vl.STR)
    if isinstance(operator, ast.Mult):
        sides = [(left, right), (right, left)]
        parts = [
            one for one, count in sides if count.may_be(vl.INT) or repeats(operator, one, count)
        ]
        kinds = vl.SEQUENCE | vl.STR
    else:
        parts = [left, right]
        kinds = vl.SEQUENCE | vl.STR if isinstance(operator, ast.Add) else vl.SET | vl.DICT
        kinds &= (
            left.kinds & right.kinds if isinstance(operator, (ast.Add, ast.Sub, *BITWISE)) else 0
        )
    parts = [part.narrowed(kinds) for part in parts if part.may_be(kinds)]
    if isinstance(operator, ast.Add) and kinds and left.items and right.items:
        return vl.sequence(kinds, left.items + right.items)._replace(
            targets=vl.join_all(parts).targets
        )
    result = vl.join_all(parts)
    if result.may_be(vl.CONTAINER) and result.item is None:
        result = result._replace(item=vl.join_all(map(vl.iterated, parts)))
    return Value(result.kinds, memory=result.memory, item=result.item, targets=result.targets)


def _on_numbers(operator: ast.AST, left: Value, right: Value, exponent: object) -> Value:
    result = combined(left, right)
    numbers = result.kinds & vl.NUMBER
    if isinstance(operator, BITWISE):
        # A float would raise, so the guard is on in any call that gets here with one of ours.
        numbers = numbers and (vl.INT | (left.kinds & right.kinds & vl.BOOL))
        result = result._replace(dtypes=result.dtypes & dt.EXACT or result.dtypes)
    elif numbers & vl.BOOL:
        numbers = numbers & ~vl.BOOL | vl.INT
    if isinstance(operator, ast.Div):
        numbers = numbers and numbers & vl.COMPLEX | vl.FLOAT
        symbol = None if result.dtypes & dt.EXACT else result.symbol
        dtypes, usual = dt.inexact(result.dtypes), dt.inexact(result.usual)
        result = result._replace(dtypes=dtypes, usual=usual, symbol=symbol)
    elif isinstance(operator, ast.Pow) and numbers & vl.INT:
        numbers |= 0 if isinstance(exponent, int) and exponent >= 0 else vl.FLOAT
    elif isinstance(operator, ast.MatMult):
        numbers, result = 0, result._replace(ranks=_product_ranks(left, right))
    if result.dtypes & dt.BOOL and isinstance(operator, (ast.FloorDiv, ast.Mod, ast.Pow)):
        result = result._replace(dtypes=result.dtypes | dt.INT8, symbol=None)
    if numbers & vl.INT and _may_be_huge(operator, left, right):
        result = result._replace(targets=frozenset({vl.HUGE_TARGET}))
    return result._replace(kinds=result.kinds & ~vl.NUMBER | numbers)


def _may_be_huge(operator: ast.AST, left: Value, right: Value) -> bool:
    if isinstance(operator, ast.Pow) and type(left.constant) is type(right.constant) is int:
        return left.constant.bit_length() * right.constant >= 63
    return vl.HUGE_TARGET in left.targets | right.targets and not isinstance(operator, ast.Mod)


def _product_ranks(left: Value, right: Value) -> int:
    found = 0
    for a in rk.members(vl.as_array(left).ranks & rk.DIMENSIONED):
        for b in rk.members(vl.as_array(right).ranks & rk.DIMENSIONED):
            found |= rk.exactly(a + b - 2 if min(a, b) == 1 else max(a, b))
    return found or rk.ANY


def check_operands(frame: Frame, node: ast.AST, operator: ast.AST, *sides: Value) -> None:
    if any(side.may_be(vl.EXOTIC) for side in sides) and not sides[0].only(vl.STR):
        own_rules = any(vl.exotic_code(side) == "foreign-array" for side in sides)
        if not own_rules or any(side.may_be(vl.TENSOR) for side in sides):
            frame.check_ordinary(node, *sides)
    for side in sides:
        if side.only(vl.TENSOR) and side.dtypes and dt.within(side.dtypes, dt.WIDE_UNSIGNED):
            name = dt.NAME_OF.get(side.dtypes, "wide unsigned integers")
            frame.stay(node, "wide-unsigned", f"torch has no arithmetic on {name}")
        if isinstance(operator, ORDERINGS) and is_complex(side):
            frame.stay(node, "complex-ordering", "torch does not order complex numbers")


def is_complex(value: Value) -> bool:
    return value.only(vl.TENSOR) and bool(value.dtypes) and dt.within(value.dtypes, dt.COMPLEX)


def binary(frame: Frame, node: ast.BinOp) -> Value:
    left, right = frame.evaluate(node.left), frame.evaluate(node.right)
    if left.only(vl.NUMBER) and right.only(vl.NUMBER):
        return _on_numbers(node.op, left, right, right.constant)
    check_operands(frame, node, node.op, left, right)
    return binary_result(node.op, left, right, right.constant)


def unary(frame: Frame, node: ast.UnaryOp) -> Value:
    value = frame.evaluate(node.operand)
    if isinstance(node.op, ast.Not):
        return Value(vl.BOOL)
    if isinstance(node.op, ast.USub) and isinstance(value.constant, int | float | complex):
        return vl.literal(-value.constant)
    check_operands(frame, node, node.op, value)
    kinds = value.kinds & (_NUMERIC | vl.NATIVE | vl.EXOTIC | _UNFOLLOWED)
    kinds = kinds & ~vl.BOOL | vl.INT if kinds & vl.BOOL else kinds
    return value._replace(kinds=kinds, memory=frozenset(), constant=VARIES, item=None, items=None)


def comparison(frame: Frame, node: ast.Compare) -> Value:
    sides = [frame.evaluate(side) for side in (node.left, *node.comparators)]
    result = vl.NEVER
    for operator, left, right in zip(node.ops, sides, sides[1:]):
        if isinstance(operator, ast.Is | ast.IsNot | ast.In | ast.NotIn):
            result = vl.join(result, Value(vl.BOOL))
            continue
        check_operands(frame, node, operator, left, right)
        if not (left.only(vl.ARRAY) or right.only(vl.ARRAY)) or not is_numeric(
            operator, left, right
        ):
            result = vl.join(result, Value(vl.BOOL))
        if (left.kinds | right.kinds) & (vl.NATIVE | vl.EXOTIC):
            result = vl.join(result, vl.join(left, right).narrowed(vl.NATIVE | vl.EXOTIC))
        if is_numeric(operator, left, right):
            ranks = combined(numeric_part(left, right), numeric_part(right, left)).ranks
            mask = vl.tensor(dt.BOOL, ranks or rk.ANY)
            result = vl.join(result, vl.released(mask) if stays_raw(left, right) else mask)
    return result
