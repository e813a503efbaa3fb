"""The arguments of one call, as conditions and `returns` see them."""

import ast
from typing import Any, NamedTuple

from np2torch.analysis import dtypes as dt
from np2torch.analysis import ranks as rk
from np2torch.analysis import values as vl
from np2torch.analysis.values import VARIES, Value
from np2torch.ruleset.expressions import literal_of
from np2torch.ruleset.signature import Parameter, dtype_named


class Argument(NamedTuple):
    node: ast.expr
    value: Value

    @property
    def constant(self) -> Any:
        known = self.value.constant
        return literal_of(self.node) if known is VARIES else known


class Call(NamedTuple):
    # By parameter. An argument that only spells out the default is left out.
    arguments: dict[str, Argument]
    unshared: bool = False
    consumer: ast.AST | None = None  # the node that takes the result, where that is known

    def value(self, parameter: Parameter) -> Value:
        argument = self.arguments.get(parameter.name)
        if argument is None:
            return parameter.omitted
        return self.whole(parameter) or argument.value

    def whole(self, parameter: Parameter) -> Value | None:
        """The one argument that holds all of a `*shape`, as in `reshape((2, 3))`."""
        if parameter.passing != "*" or parameter.kind not in ("shape", "axis"):
            return None
        argument = self.arguments.get(parameter.name)
        items = argument.value.items if argument else None
        return items[0] if items and len(items) == 1 and not items[0].only(vl.INT) else None

    def constant(self, parameter: Parameter) -> Any:
        argument = self.arguments.get(parameter.name)
        return parameter.omitted.constant if argument is None else argument.constant

    def parts(self, parameter: Parameter) -> tuple[Value, ...]:
        """The operands that a parameter stands for: its items, if it is a sequence of arrays."""
        value = self.value(parameter)
        if parameter.kind == "arrays" or parameter.passing == "*":
            return entries(value)
        return (as_dtype(value) if parameter.kind == "dtype" else value,)


def entries(value: Value) -> tuple[Value, ...]:
    """The items of a sequence. Two stand for them all where their number is not known."""
    if value.items is not None and value.only(vl.SEQUENCE):
        return value.items
    item = vl.NEVER
    if value.kinds & vl.CONTAINER:
        item = value.item or vl.UNKNOWN
    if value.kinds & vl.ARRAY:
        rows = value.narrowed(vl.ARRAY)._replace(item=None, items=None)
        item = vl.join(item, rows._replace(ranks=rk.shifted(value.ranks, -1)))
    if value.kinds & ~(vl.CONTAINER | vl.ARRAY | vl.NONE):
        item = vl.UNKNOWN
    return item, item


def as_dtype(value: Value) -> Value:
    """A tensor of the dtype that a `dtype=` argument names."""
    if value.kinds & ~vl.NONE == vl.DTYPE and value.dtypes:
        return Value(vl.TENSOR, value.dtypes, value.usual or value.dtypes, rk.ANY, value.symbol)
    if isinstance(value.constant, str):
        return vl.tensor(dtype_named(value.constant) or dt.ANY)
    return vl.tensor() if value.kinds else vl.NEVER


def lengths(value: Value) -> int:
    """How many axes a shape or an axis argument names, as a set of ranks."""
    found = rk.SCALAR if value.kinds & vl.NONE else 0
    if value.kinds & vl.NUMBER:
        found |= rk.exactly(1)
    if value.kinds & vl.SEQUENCE:
        found |= rk.ANY if value.items is None else rk.exactly(len(value.items))
    if value.kinds & vl.ARRAY:
        found |= rk.exactly(1) if value.ranks == rk.SCALAR else rk.ANY
    return rk.ANY if value.kinds & ~(vl.NONE | vl.NUMBER | vl.SEQUENCE | vl.ARRAY) else found
