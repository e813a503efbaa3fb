"""Rewriting subscripts where torch would select or store otherwise than NumPy."""

import ast

from np2torch.analysis import dtypes as dt
from np2torch.analysis import memory as mem
from np2torch.analysis import ranks as rk
from np2torch.analysis import values as vl
from np2torch.analysis.promotion import same_dtype
from np2torch.analysis.subscripts import (
    Part,
    may_reverse,
    part_of,
    step_sign,
    takes_tensor_index,
)
from np2torch.analysis.values import Value
from np2torch.rewrite.port import Port
from np2torch.syntax import precedence as pr
from np2torch.syntax.walking import index_nodes

_SAFE_INDEX = dt.BOOL | dt.INT32 | dt.INT64 | dt.INEXACT  # the guard sees to an argument's


def subscript(port: Port, node: ast.Subscript) -> bool:
    """Returns whether the subscript now goes through `indexed`."""
    base, key = port.value(node.value), port.value(node.slice)
    if base.may_be(vl.FOREIGN | vl.EXOTIC) and not base.may_be(vl.TENSOR):
        if not any(isinstance(part, ast.Slice) for part in index_nodes(node)):
            port.show(node.slice)
            return False
    # With no sign of what either one is, they are taken for an array and its index.
    opaque = base.may_be(vl.TENSOR) and key.may_be(vl.OBJECT) and isinstance(node.ctx, ast.Load)
    if takes_tensor_index(node, base, key):
        port.wrap(node.value, "to_torch")
        base = vl.adopted(base)
    if (
        base.may_be(vl.DICT)
        and not (opaque or _has_text_keys(port, node.value))
        and not any(isinstance(p, ast.Slice) for p in index_nodes(node))
    ):
        port.make_hashable(node.slice)
    if not base.may_be(vl.ARRAY) or key.only(vl.STR) or isinstance(node.ctx, ast.Del):
        return False
    if base.may_be(vl.TENSOR) and may_reverse(node, port.facts):
        if any(step_sign(part, port.facts) < 0 for part in index_nodes(node)):
            if base.only(vl.ARRAY) or not base.may_be(vl.STR):
                port.report(node, "negative-stride", "note", "this reversed view is rewritten")
        if isinstance(node.ctx, ast.Load) and base.only(vl.TENSOR) and _flip(port, node):
            return False
    elif not _selects_otherwise(port, node, base):
        return False
    port.wrap(node.value, "indexed")
    return True


def _has_text_keys(port: Port, table: ast.expr) -> bool:
    variable = port.facts.scopes.variable.get(table)
    if variable is None or len(variable.bindings) != 1:
        return False
    keys = getattr(getattr(port.parent(variable.bindings[0]), "value", None), "keys", None)
    stores = (
        isinstance(getattr(port.parent(load), "ctx", None), ast.Store) for load in variable.loads
    )
    return (
        bool(keys)
        and all(key and port.value(key).only(vl.STR) for key in keys or ())
        and not any(stores)
    )


def _flip(port: Port, node: ast.Subscript) -> bool:
    """Whole axes reversed, as in `x[:, ::-1]`."""
    parts, axes = index_nodes(node), []
    ellipses = [at for at, p in enumerate(parts) if part_of(p, port.facts) is Part.ELLIPSIS]
    for position, part in enumerate(parts):
        if position in ellipses:
            continue
        if not isinstance(part, ast.Slice) or part.lower or part.upper:
            return False
        if part.step and port.value(part.step).constant != -1:
            return False
        if part.step:
            axes.append(position - len(parts) if ellipses and position > ellipses[0] else position)
    code = f"{port.editor.operand(node.value)}.flip({', '.join(map(str, axes))})"
    port.editor.replace(node, code, pr.ATOM)
    return True


def _advanced(port: Port, node: ast.expr) -> bool:
    """Whether a part may be an array or a list in a call that leaves the guard off."""
    part, value = part_of(node, port.facts), port.value(node)
    if part is Part.UNKNOWN and not isinstance(node, ast.Starred):
        array = value.may_be(vl.ARRAY) and bool(value.usual & dt.EXACT)
        return array or (value.may_be(vl.CONTAINER) and value.item is not None)
    return part in (Part.ARRAY, Part.UNKNOWN)


def _selects_otherwise(port: Port, node: ast.Subscript, base: Value) -> bool:
    nodes = index_nodes(node)
    if base.may_be(vl.NDARRAY):  # NumPy would take a tensor of one entry for an integer
        for part, value in zip(nodes, map(port.value, nodes)):
            is_array = value.ranks & rk.DIMENSIONED and not value.may_be(vl.INT)
            if value.holds(vl.TENSOR) and (is_array or _advanced(port, part)):
                return True
    if not base.may_be(vl.TENSOR) or port.always_guarded:
        return False
    if not all(_is_plain_index(port.value(n), len(nodes) == 1) for n in nodes):
        return True
    parts = [part_of(n, port.facts) for n in nodes]
    picking = [at for at, p in enumerate(parts) if p in (Part.INTEGER, Part.ARRAY, Part.UNKNOWN)]
    # NumPy counts an integer among the arrays when it decides where their axis goes.
    apart = bool(picking) and picking[-1] - picking[0] >= len(picking)
    return (
        apart and any(_advanced(port, n) for n in nodes) and parts.count(Part.ARRAY) < len(picking)
    )


def _is_plain_index(value: Value, alone: bool) -> bool:
    if value.may_be(vl.ARRAY) and value.only(vl.ARRAY) and not dt.within(value.usual, _SAFE_INDEX):
        return False
    if value.only(vl.ITERATOR):
        return False
    if value.may_be(vl.LIST) and value.item is not None:
        return value.item.only(vl.INT | vl.BOOL)
    return True


def store(port: Port, target: ast.Subscript, source: ast.expr | None, value: Value) -> None:
    """`target = source`. Without a source, the value is one of several that are unpacked."""
    base = port.value(target.value)
    if base.may_be(vl.FOREIGN | vl.EXOTIC) and not base.may_be(vl.TENSOR):
        subscript(port, target)
        if source and value.holds(vl.TENSOR):
            port.wrap(source, "to_numpy")
        return
    if (
        subscript(port, target)
        or not base.may_be(vl.ARRAY)
        or port.value(target.slice).only(vl.STR)
    ):
        return
    if _stores_otherwise(port, target, base, value):
        port.wrap(target.value, "indexed")
    elif not base.may_be(vl.TENSOR):
        return
    elif value.may_be(vl.NDARRAY) or (value.may_be(vl.CONTAINER) and _is_sequence(value)):
        if source and base.only(vl.TENSOR):
            port.wrap(source, "operand" if value.may_be(vl.NUMBER | vl.ARRAY) else "as_tensor")
        else:
            port.wrap(target.value, "indexed")
    elif reads_what_it_writes(port, target, source, value):
        # In a tuple, an earlier store may yet change what the view shows.
        if source and value.only(vl.TENSOR) and not isinstance(port.parent(source), ast.Tuple):
            port.method(source, "clone()")
        else:
            port.wrap(target.value, "indexed")


def _is_sequence(value: Value) -> bool:
    return not value.may_be(vl.TENSOR) or bool(value.ranks & rk.DIMENSIONED)


def _stores_otherwise(port: Port, target: ast.Subscript, base: Value, value: Value) -> bool:
    if base.may_be(vl.NDARRAY) and value.holds(vl.TENSOR):
        return True
    if port.always_guarded or not base.may_be(vl.TENSOR):
        return False
    narrow = base.usual & (dt.UINT8 | dt.INT8 | dt.INT16 | dt.WIDE_UNSIGNED)
    small = isinstance(value.constant, int) and 0 <= value.constant <= 127
    if narrow and value.may_be(vl.INT) and not small:
        return True
    advanced = [n for n in index_nodes(target) if _advanced(port, n)]
    if not advanced or value.only(vl.NUMBER):
        return False
    # Torch wants one dtype here, and does not say which of two writes to a place wins.
    repeats = any(vl.as_array(port.value(n)).usual != dt.BOOL for n in advanced)
    many = bool(vl.as_array(value).ranks & rk.DIMENSIONED)
    return (repeats and many) or not same_dtype(base.narrowed(vl.ARRAY), value.narrowed(~vl.NUMBER))


def reads_what_it_writes(
    port: Port, target: ast.expr, source: ast.expr | None, value: Value
) -> bool:
    """Whether the source may be a view that the write changes before all of it is read."""
    written = port.value(target.value if isinstance(target, ast.Subscript) else target)
    if not value.may_be(vl.TENSOR) or not mem.overlap(written, value):
        return False
    if source is not None and ast.dump(source) == ast.dump(target).replace("Store()", "Load()"):
        return False
    return not (isinstance(source, ast.Subscript) and _are_parallel(port, target, source))


def _are_parallel(port: Port, target: ast.expr, source: ast.Subscript) -> bool:
    """Two subscripts of one array that differ just in integers are the same or are apart."""
    if not isinstance(target, ast.Subscript) or ast.dump(target.value) != ast.dump(source.value):
        return False
    if port.value(target.value).only(vl.CONTAINER):
        return False
    first, second = index_nodes(target), index_nodes(source)
    return len(first) == len(second) and all(
        ast.dump(a) == ast.dump(b)
        or (part_of(a, port.facts) is Part.INTEGER and part_of(b, port.facts) is Part.INTEGER)
        for a, b in zip(first, second)
    )
