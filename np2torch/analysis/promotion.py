"""The result of combining values elementwise, and whether torch combines them as NumPy does."""

from functools import reduce

from np2torch.analysis import dtypes as dt
from np2torch.analysis import ranks as rk
from np2torch.analysis.values import NUMBER, TENSOR, Value, as_array, join_all, tensor


def _array_part(value: Value) -> Value | None:
    return as_array(value.narrowed(~NUMBER)) if value.kinds & ~NUMBER else None


def _pair(first: Value, second: Value) -> Value:
    """The array that two operands give, leaving out the case where both are Python numbers."""
    left, right = _array_part(first), _array_part(second)
    results = []
    if left and right:
        same = left.symbol is not None and left.symbol == right.symbol
        results.append(
            Value(
                TENSOR,
                left.dtypes if same else dt.promote(left.dtypes, right.dtypes),
                left.usual if same else dt.promote(left.usual, right.usual),
                rk.broadcast(left.ranks, right.ranks),
                left.symbol if same else None,
            )
        )
    for array, numbers in ((left, second.number_dtypes), (right, first.number_dtypes)):
        if array and numbers:
            kept = all(dt.promote_weak(bit, numbers) == bit for bit in dt.members(array.dtypes))
            dtypes, usual = (dt.promote_weak(d, numbers) for d in (array.dtypes, array.usual))
            results.append(
                Value(TENSOR, dtypes, usual, array.ranks, array.symbol if kept else None)
            )
    return join_all(results)


def combined(first: Value, second: Value) -> Value:
    """What an arithmetic operator gives: a Python number where both operands are."""
    result = _pair(first, second)
    left, right = first.kinds & NUMBER, second.kinds & NUMBER
    if not (left and right):
        return result
    lowest = max(left & -left, right & -right)
    return result._replace(kinds=result.kinds | ((left | right) & ~(lowest - 1)))


def promoted(*values: Value) -> Value:
    """The array that a ufunc makes of these operands. Python numbers are weak."""
    return as_array(reduce(combined, values))._replace(memory=frozenset())


def promotes_alike(first: Value, second: Value) -> bool:
    """Whether torch gives the pair NumPy's dtype, in a call with the usual dtypes."""
    left, right = _array_part(first), _array_part(second)
    if left and not dt.torch_agrees_weak(left.usual, second.number_dtypes):
        return False
    if right and not dt.torch_agrees_weak(right.usual, first.number_dtypes):
        return False
    if not (left and right) or (left.symbol is not None and left.symbol == right.symbol):
        return True
    left_gives_way = bool(left.ranks & rk.SCALAR and right.ranks & rk.DIMENSIONED)
    right_gives_way = bool(right.ranks & rk.SCALAR and left.ranks & rk.DIMENSIONED)
    return dt.torch_agrees(left.usual, right.usual, left_gives_way, right_gives_way)


def same_dtype(*values: Value) -> bool:
    """Whether the values, as arrays, have one dtype in a call with the usual dtypes."""
    arrays = [as_array(value) for value in values] or [tensor()]
    if arrays[0].symbol is not None and all(a.symbol == arrays[0].symbol for a in arrays):
        return True
    return arrays[0].usual.bit_count() == 1 and all(a.usual == arrays[0].usual for a in arrays)
