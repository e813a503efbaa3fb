"""What the parts of an index are, and what indexing gives."""

import ast
from enum import Enum, auto

from np2torch.analysis import dtypes as dt
from np2torch.analysis import memory as mem
from np2torch.analysis import ranks as rk
from np2torch.analysis import values as vl
from np2torch.analysis.facts import Facts
from np2torch.analysis.frame import Frame
from np2torch.analysis.members import indexable_name
from np2torch.analysis.values import Value
from np2torch.syntax.walking import index_nodes


class Part(Enum):
    INTEGER = auto()
    SLICE = auto()
    NEW_AXIS = auto()
    ELLIPSIS = auto()
    ARRAY = auto()  # a mask, or positions
    UNKNOWN = auto()


def part_of(node: ast.expr, facts: Facts) -> Part:
    if isinstance(node, ast.Slice):
        return Part.SLICE
    if isinstance(node, ast.Constant) and node.value is ...:
        return Part.ELLIPSIS
    value = facts.value(node)
    if value.only(vl.NONE):
        return Part.NEW_AXIS
    if isinstance(node, ast.Starred):
        return Part.UNKNOWN
    scalar = value.ranks == rk.SCALAR and value.dtypes != dt.BOOL
    if value.only(vl.INT | vl.FLOAT | vl.NONE | (vl.ARRAY if scalar else 0)):
        return Part.INTEGER
    dimensioned = vl.ARRAY if not value.ranks & rk.SCALAR else 0
    return Part.ARRAY if value.only(vl.LIST | dimensioned) else Part.UNKNOWN


def step_sign(node: ast.expr, facts: Facts) -> int:
    """1 or -1 where the direction of a slice is known, else 0."""
    if not isinstance(node, ast.Slice):
        value = facts.value(node)
        return int(vl.STEPPED_TARGET not in value.targets | (value.item or value).targets)
    if node.step is None:
        return 1
    step = facts.value(node.step).constant
    return 1 if step is None else (step > 0) - (step < 0) if isinstance(step, int) else 0


def may_reverse(node: ast.Subscript, facts: Facts) -> bool:
    return any(step_sign(part, facts) < 1 for part in index_nodes(node))


def selected_ranks(ranks: int, node: ast.Subscript, facts: Facts) -> int:
    nodes = index_nodes(node)
    parts = [part_of(index, facts) for index in nodes]
    kept = parts.count(Part.SLICE) + parts.count(Part.NEW_AXIS)
    if Part.UNKNOWN in parts or parts.count(Part.ARRAY) > 1:
        return rk.at_least(kept + (Part.ARRAY in parts))
    ranks &= rk.at_least(parts.count(Part.SLICE) + parts.count(Part.INTEGER))
    ranks = rk.shifted(ranks, parts.count(Part.NEW_AXIS) - parts.count(Part.INTEGER))
    if Part.ARRAY in parts:
        index = vl.as_array(facts.value(nodes[parts.index(Part.ARRAY)]))
        if index.rank is None or (index.dtypes & dt.BOOL and index.dtypes != dt.BOOL):
            return rk.at_least(kept + 1)
        ranks = rk.shifted(ranks, (index.rank - 1) * (-1 if index.dtypes == dt.BOOL else 1))
        ranks &= rk.DIMENSIONED
    return ranks or rk.at_least(kept)


def evaluate_operands(frame: Frame, node: ast.Subscript) -> Value:
    """Look at the base and the index, and return the base."""
    base = frame.evaluate(node.value)
    frame.evaluate(node.slice)
    variable = frame.facts.scopes.variable.get(node.value)
    if base.may_be(vl.ARRAY) and base.ranks & rk.SCALAR and variable in frame.environment:
        parts = [part_of(index, frame.facts) for index in index_nodes(node)]
        if variable and (Part.INTEGER in parts or Part.SLICE in parts):
            # Had it been a scalar, this would have raised.
            known = frame.environment[variable]
            frame.environment[variable] = known._replace(
                ranks=known.ranks & rk.DIMENSIONED or rk.DIMENSIONED,
                memory=known.memory if known.item else mem.without_element_marks(known.memory),
            )
    return base


def subscript(frame: Frame, node: ast.Subscript) -> Value:
    base = evaluate_operands(frame, node)
    if (indexed := indexable_name(frame, node)) is not None:
        return indexed
    return selected(frame, node, base)


def takes_tensor_index(node: ast.Subscript, base: Value, key: Value) -> bool:
    """Whether an ndarray is read at a tensor, so that it is best made a tensor first."""
    return base.only(vl.NDARRAY) and key.holds(vl.TENSOR) and isinstance(node.ctx, ast.Load)


def selected(frame: Frame, node: ast.Subscript, base: Value) -> Value:
    facts, key = frame.facts, frame.facts.value(node.slice)
    results = [Value(base.kinds & vl.STR)]
    by_name = key.only(vl.STR)
    if base.may_be(vl.CONTAINER):
        results.append(_entry(base, node, key))
    if base.may_be(vl.EXOTIC):
        if vl.exotic_code(base) != "foreign-array":
            frame.check_ordinary(node, base)
        results.append(vl.join(base, vl.OUTSIDE))
    if base.may_be(vl.ARRAY | vl.NATIVE) and not by_name:
        frame.check_ordinary(node, key)
        kinds = base.kinds & (vl.ARRAY | vl.NATIVE)
        if kinds & vl.NDARRAY and (kinds & vl.TENSOR or key.holds(vl.TENSOR)):
            kinds = vl.TENSOR if takes_tensor_index(node, base, key) else kinds | vl.TENSOR
        parts = [part_of(index, facts) for index in index_nodes(node)]
        memory = frozenset() if Part.ARRAY in parts else mem.without_element_marks(base.memory)
        ranks = selected_ranks(base.ranks, node, facts)
        found = Value(kinds, base.dtypes, base.usual, ranks, base.symbol, memory)
        if kinds & vl.TENSOR and Part.ARRAY not in parts:
            found = frame.run.views.marked(found, mem.ELEMENT, node)
            if may_reverse(node, facts) and isinstance(node.ctx, ast.Load):
                found = frame.run.views.marked(found, mem.STALE, node)
        results.append(found)
    elif base.may_be(vl.OBJECT | vl.FOREIGN | vl.CALLABLE) and not base.may_be(vl.CONTAINER):
        results.append(vl.UNKNOWN if base.may_be(vl.OBJECT) else vl.OUTSIDE)
    if by_name and base.may_be(vl.FOREIGN | vl.NDARRAY):
        results.append(vl.OUTSIDE)
    return vl.join_all(results)


def _entry(base: Value, node: ast.Subscript, key: Value) -> Value:
    if isinstance(node.slice, ast.Slice):
        kinds = base.kinds & (vl.SEQUENCE | vl.ITERATOR)
        item = base.item or base.unknown_item
        targets = base.targets & {vl.SHAPE_TARGET}
        return Value(kinds, memory=base.memory, item=item, targets=targets) if kinds else vl.NEVER
    if isinstance(node.slice, ast.Tuple) and base.may_be(vl.ARRAY):
        return vl.NEVER
    if (
        base.items
        and type(key.constant) is int
        and -len(base.items) <= key.constant < len(base.items)
    ):
        return base.items[key.constant]
    return base.item or vl.entry_of_argument(base)
