"""Between real values and what inference would say of them."""

import numpy as np
import torch

from np2torch.analysis import dtypes as dt
from np2torch.analysis import ranks as rk
from np2torch.analysis import values as vl
from np2torch.analysis.values import VARIES, Value
from np2torch.runtime.random_streams import TorchRandom

_DTYPE_BITS = {
    **{np.dtype(name): bit for name, bit in dt.BY_NAME.items()},
    **{getattr(torch, name): bit for name, bit in dt.BY_NAME.items()},
}


def is_array(value):
    return isinstance(value, np.ndarray | np.generic | torch.Tensor)


def dtype_bit(dtype):
    return _DTYPE_BITS.get(dtype, 0)


def leaves(value):
    if isinstance(value, list | tuple):
        return [leaf for item in value for leaf in leaves(item)]
    return [value] if is_array(value) else []


def describe(value):
    """Exact facts about a value, short of its contents."""
    if is_array(value):
        bit = dtype_bit(value.dtype)
        return vl.tensor(bit, rk.exactly(value.ndim)) if bit else Value(vl.EXOTIC)
    if isinstance(value, list | tuple):
        return vl.sequence(vl.LIST if isinstance(value, list) else vl.TUPLE, map(describe, value))
    if isinstance(value, type) and issubclass(value, np.generic | int | float | complex):
        concrete = value in np.sctypeDict.values() or not issubclass(value, np.generic)
        value = np.dtype(value) if concrete else object()
    if isinstance(value, np.dtype | torch.dtype):
        return Value(vl.DTYPE, dtype_bit(value), dtype_bit(value))
    if isinstance(value, np.random.Generator | np.random.RandomState | TorchRandom):
        return Value(vl.RANDOM)
    if isinstance(value, range):
        return vl.container(vl.ITERATOR, Value(vl.INT))
    if isinstance(value, bytes):
        return Value(vl.STR)
    if hasattr(value, "__next__"):
        return Value(vl.ITERATOR)
    if callable(value):
        return Value(vl.CALLABLE)
    return vl.literal(value)._replace(constant=VARIES)


def unannotated(exact, in_float64, symbol=None):
    """What is left of exact facts in a function with no annotations."""
    if exact.items is not None:
        usual = in_float64.items if in_float64 and in_float64.items else ()
        usual = usual if len(usual) == len(exact.items) else [None] * len(exact.items)
        return vl.sequence(exact.kinds, map(unannotated, exact.items, usual))
    if not exact.kinds & (vl.TENSOR | vl.DTYPE):
        return exact
    usual = in_float64.dtypes if in_float64 else 0
    return Value(exact.kinds, dt.ANY, usual or dt.ANY, rk.ANY if exact.ranks else 0, symbol)


def untruth(declared, value, usual, symbols):
    """How a declared result is wrong about a real one, if it is."""
    if declared == vl.UNKNOWN:
        return None
    found = describe(value)
    if not found.kinds & declared.kinds:
        if declared.may_be(vl.OBJECT | vl.EXOTIC) and not found.may_be(vl.TENSOR | vl.NUMBER):
            return None
        if declared.may_be(vl.ITERATOR) and hasattr(value, "__iter__") and not is_array(value):
            return None
        return f"the kind is {type(value).__name__}"
    if found.may_be(vl.TENSOR | vl.DTYPE):
        allowed = declared.usual if usual else declared.dtypes
        allowed &= symbols.get(declared.symbol, dt.ANY)
        if not found.dtypes & allowed:
            names = [dt.NAME_OF[bit] for bit in dt.members(allowed)]
            return f"the dtype is {dt.NAME_OF.get(found.dtypes)}, not one of {names}"
    if found.ranks and not found.ranks & declared.ranks:
        return f"the rank is {value.ndim}, not one of {rk.members(declared.ranks)}"
    if found.may_be(vl.SEQUENCE) and declared.item:
        items = declared.items or [declared.item] * len(value)
        if len(items) != len(value):
            return f"there are {len(value)} items, not {len(items)}"
        faults = (untruth(*pair, usual, symbols) for pair in zip(items, value))
        return next(filter(None, faults), None)
    return None
