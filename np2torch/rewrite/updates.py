"""Rewriting augmented assignments, which rebind NumPy's scalars but write into a 0-d tensor."""

import ast

from np2torch.analysis import dtypes as dt
from np2torch.analysis import ranks as rk
from np2torch.analysis import values as vl
from np2torch.analysis.definitions import is_receiver
from np2torch.analysis.operators import is_numeric, stays_raw
from np2torch.analysis.values import Value
from np2torch.rewrite import indexing, operators
from np2torch.rewrite.bridges import store_for_caller
from np2torch.rewrite.port import Port, is_simple
from np2torch.syntax import precedence as pr

_IN_PLACE: dict[type[ast.AST], str] = {
    ast.Add: "iadd",
    ast.Sub: "isub",
    ast.Mult: "imul",
    ast.Div: "idiv",
    ast.FloorDiv: "ifloordiv",
    ast.Mod: "imod",
    ast.Pow: "ipow",
    ast.MatMult: "imatmul",
    ast.BitAnd: "iand",
    ast.BitOr: "ior",
    ast.BitXor: "ixor",
    ast.LShift: "ilshift",
    ast.RShift: "irshift",
}


def augmented(port: Port, node: ast.AugAssign) -> None:
    target = node.target
    old, operand = port.value(target), port.value(node.value)
    if isinstance(target, ast.Subscript):
        indexing.subscript(port, target)
    if old.only(vl.LIST) and isinstance(node.op, ast.Add):
        if isinstance(target, ast.Attribute):
            store_for_caller(port, node.value)
        return
    if old.only(vl.STR) and isinstance(node.op, ast.Mod):
        return port.show(node.value)
    if not is_numeric(node.op, old, operand) or stays_raw(old, operand):
        return
    in_array = isinstance(target, ast.Subscript) and port.value(target.value).may_be(vl.TENSOR)
    is_array = old.only(vl.TENSOR | vl.NONE) and not old.ranks & rk.SCALAR
    never_array = not (old.may_be(vl.ARRAY) and old.ranks & rk.DIMENSIONED)
    never_array &= not old.may_be(vl.CONTAINER | vl.OBJECT)
    if (in_array or is_array) and not old.may_be(vl.NDARRAY) and _stays_in_place(port, node, old):
        return
    if not old.may_be(vl.ARRAY) and operators.plan(node.op, old, operand) == operators.Plan():
        return  # a Python number is rebound in any case
    _spell_out(port, node, rebinds=never_array or _is_accumulator(port, node, old, operand))


def _is_accumulator(port: Port, node: ast.AugAssign, old: Value, operand: Value) -> bool:
    """Whether nothing can tell `x += v` from `x = x + v`: not an alias, and not the dtype."""
    if node not in port.facts.sole_owners or not old.only(vl.TENSOR | vl.NUMBER):
        return False
    keeps_dtype = (
        operand.only(vl.INT) and not isinstance(node.op, ast.Div) and old.dtypes != dt.BOOL
    )
    # What starts as a number takes its dtype from what is added, if that is in one place.
    variable = port.facts.scopes.variable[node.target]
    others = [binding for binding in variable.bindings if binding is not node.target]
    return keeps_dtype or all(port.value(binding).only(vl.NUMBER) for binding in others)


def _stays_in_place(port: Port, node: ast.AugAssign, old: Value) -> bool:
    """Adapt the right side for torch's own in-place operator, if that is enough."""
    operand = port.value(node.value)
    target = old.narrowed(vl.TENSOR)
    found = operators.plan(node.op, target, operand)
    # The result takes the target's dtype, so promotion matters only among whole numbers.
    differs = (found.promotes or any(found.widened)) and bool(target.usual & dt.EXACT)
    differs |= found.promotes and operand.only(vl.BOOL)
    if found.opaque or isinstance(node.op, ast.MatMult) or (differs and not port.always_guarded):
        return False
    # An entry is computed apart and then stored, so its dtype may be narrower than the result's.
    is_fraction = (
        operand.may_be(vl.FLOAT) or operand.usual & dt.INEXACT or isinstance(node.op, ast.Div)
    )
    if (
        old.ranks & rk.SCALAR
        and target.usual & dt.EXACT
        and is_fraction
        and not port.always_guarded
    ):
        return False
    if old.may_be(vl.NUMBER) and not operators.agrees(node.op, old.narrowed(vl.NUMBER), operand):
        return False
    overlaps = indexing.reads_what_it_writes(port, node.target, node.value, operand)
    if overlaps and not operand.only(vl.TENSOR):
        return False
    operators.adapt(port, node.value, found.adapters[1])
    if overlaps:
        port.method(node.value, "clone()")
    return True


def _spell_out(port: Port, node: ast.AugAssign, rebinds: bool) -> None:
    editor, target = port.editor, node.target
    setup = _hoisted(port, target)
    place = editor.code(target)
    helper = (
        operators.prepare(port, node.op, target, node.value)
        if rebinds
        else _IN_PLACE[type(node.op)]
    )
    if helper:
        result = port.call(helper, target, node.value)
    else:
        symbol, level = pr.BINARY[type(node.op)]
        sides = editor.operand(target, pr.AWAIT), editor.operand(node.value, level + 1)
        result = f" {symbol} ".join(sides)
    outward = isinstance(target, ast.Attribute) and not is_receiver(target.value, port.facts)
    outward = outward and not port.value(getattr(target, "value", target)).only(
        vl.TENSOR | vl.NUMBER
    )
    if (outward and port.facts.faced) or _is_numpy_global(port, target):
        result = f"{port.helper('for_caller' if outward else 'to_numpy')}({result})"
    editor.replace_statement(node, f"{setup}{place} = {result}")


def _is_numpy_global(port: Port, target: ast.expr) -> bool:
    variable = port.facts.scopes.variable.get(target)
    return bool(variable and variable.is_global and port.facts.top.verbatim)


def _hoisted(port: Port, target: ast.expr) -> str:
    """Statements that evaluate, once, the parts of a target that have effects."""
    parts = [getattr(target, "value", None)]
    if isinstance(target, ast.Subscript):
        for index in getattr(target.slice, "elts", [target.slice]):
            parts += (
                [index.lower, index.upper, index.step] if isinstance(index, ast.Slice) else [index]
            )
    lines = ""
    for part in parts:
        if part is not None and not is_simple(part):
            name = port.fresh_name("index" if part is not parts[0] else "target")
            lines += f"{name} = {port.argument(part)}\n"
            port.editor.replace(part, name)
    return lines
