"""Rewriting builtins, `math` and container methods where a tensor would act otherwise."""

import ast

from np2torch.analysis import dtypes as dt
from np2torch.analysis import memory as mem
from np2torch.analysis import ranks as rk
from np2torch.analysis import values as vl
from np2torch.analysis.arguments import arguments_of, differs_in_torch
from np2torch.analysis.facts import Site
from np2torch.analysis.names import library
from np2torch.analysis.narrowing import PLAIN_CLASSES
from np2torch.analysis.python_calls import may_carry_gradients
from np2torch.rewrite.bridges import store_for_caller
from np2torch.rewrite.port import Port, may_hash_by_identity

_SHOWING = frozenset(
    {"print", "str", "repr", "format", "ascii", "bytes", "bytearray", "memoryview"}
)
_INSPECTING = frozenset({"type", "hasattr", "dir"})
_HASHING_ENTRIES = frozenset({"set", "frozenset", "collections.Counter", "dict.fromkeys"})
_REPLACED = {"round": "rounded", "divmod": "quotient_and_remainder", "copy.copy": "shallow_copy"}
_KEYED = frozenset({"get", "pop", "setdefault", "add", "discard", "remove"})
_SET_ALGEBRA = frozenset(
    {"update", "union", "intersection", "difference", "issubset", "issuperset"}
)
# Attributes that tensors and NumPy's values of any rank both have.
_COMMON_ATTRIBUTES = ("shape", "ndim", "dtype", "__array__")


def builtin(port: Port, node: ast.Call, site: Site) -> None:
    name, arguments = site.name, node.args
    if name in _SHOWING:
        for argument in arguments:
            port.show(argument)
    if not arguments or isinstance(arguments[0], ast.Starred):
        return
    first, value = arguments[0], port.value(arguments[0])
    if name == "isinstance" and len(arguments) == 2:
        _isinstance(port, node)
    elif name == "issubclass" and any(map(port.editor.changed, arguments)):
        port.editor.replace(node.func, port.helper("issubdtype"))
    elif name in _INSPECTING and (value.may_be(vl.TENSOR) or vl.SHAPE_TARGET in value.targets):
        if port.value(arguments[-1]).constant not in _COMMON_ATTRIBUTES:
            port.wrap(first, "shown")
    elif name in _HASHING_ENTRIES:
        _hash_entries(port, first)
    elif name == "dict" and not value.only(vl.DICT):
        if may_hash_by_identity(_first_of(vl.iterated(value))):
            port.wrap(first, "hashable_keys")
    elif name == "sum" and not _adds_alike(port, node):
        port.editor.replace(node.func, port.helper("total_of"))
    elif name == "hash":
        port.make_hashable(first)
    elif name == "map" and _makes_text(port, first):
        port.show(arguments[-1])
    elif any(port.value(argument).may_be(vl.TENSOR) for argument in arguments):
        _on_tensor(port, node, name)


def _on_tensor(port: Port, node: ast.Call, name: str) -> None:
    value = port.value(node.args[0])
    if name == "float" and may_carry_gradients(value):
        port.editor.replace(node.func, port.helper("as_float"))
    elif name in ("int", "float", "complex") and value.only(vl.TENSOR):
        port.note_host_copy(node, f"`{name}` needs it")
    elif name in ("copy.copy", "copy.deepcopy") and value.only(vl.TENSOR):
        port.editor.replace(node, f"{port.editor.operand(node.args[0])}.clone()")
    elif name == "abs" and value.usual == dt.BOOL:
        port.editor.replace(node, port.call("shallow_copy", node.args[0]))
    elif name == "pow" and len(node.args) == 2:
        port.editor.replace(node.func, port.helper("power"))
    elif name in _REPLACED:
        port.editor.replace(node.func, port.helper(_REPLACED[name]))


def _makes_text(port: Port, function: ast.expr) -> bool:
    name = (port.facts.origin(function) or "").removeprefix("builtins.")
    return name in _SHOWING or getattr(function, "attr", "") == "format"


def _adds_alike(port: Port, node: ast.Call) -> bool:
    """Whether torch's `+` gives NumPy's result between any two terms of a `sum`."""
    values = [port.value(argument) for argument in node.args]
    term = vl.join_all([vl.iterated(values[0]), *values[1:]])
    if port.always_guarded or (values[0].only(vl.TENSOR) and len(values) == 1):
        return True
    return (
        not term.may_be(vl.TENSOR)
        or not term.usual & dt.EXACT
        or term.usual in dt.NAME_OF
        and term.only(vl.TENSOR | vl.INT)
    )


def _first_of(pair: vl.Value) -> vl.Value:
    return pair.items[0] if pair.items else vl.iterated(pair)


def _hash_entries(port: Port, node: ast.expr) -> None:
    value = port.value(node)
    if not value.only(vl.DICT | vl.SET) and may_hash_by_identity(vl.iterated(value)):
        port.wrap(node, "hashables")


def _isinstance(port: Port, node: ast.Call) -> None:
    subject, classes = node.args
    value, listed = port.value(subject), getattr(classes, "elts", [classes])
    origins = [port.facts.origin(entry) or "" for entry in listed]
    if origins == ["numpy.ndarray"] and value.may_be(vl.TENSOR):
        if value.may_be(vl.NDARRAY | vl.EXOTIC) or value.ranks & rk.SCALAR:
            port.editor.replace(node, port.call("is_array", subject))
        else:
            port.editor.replace(classes, port.torch("Tensor"))
        return
    unrelated = all(
        origin in PLAIN_CLASSES
        or library(origin) == "torch"
        or port.is_project_class(origin)
        or all(target.startswith("class:") for target in port.value(entry).targets or "?")
        for origin, entry in zip(origins, listed)
    )
    differs = value.may_be(vl.TENSOR) or (value.may_be(vl.DTYPE) and differs_in_torch(value))
    if port.editor.changed(classes) or (differs and not unrelated):
        port.editor.replace(node.func, port.helper("instance_of"))


def math_function(port: Port, node: ast.Call, site: Site) -> None:
    """`math` would silently drop a gradient, and some of it refuses tensors."""
    values = [port.value(argument) for argument in arguments_of(node)]
    refuses = site.name in ("trunc", "floor", "ceil") and any(
        value.only(vl.TENSOR) or site.name == "trunc" for value in values if value.may_be(vl.TENSOR)
    )
    differentiable = port.value(node).may_be(vl.TENSOR) and any(map(may_carry_gradients, values))
    if refuses or differentiable:
        port.editor.replace(node.func, f"{port.helper('tensor_math')}.{site.name}")


def container_method(port: Port, node: ast.Call, site: Site) -> None:
    assert isinstance(node.func, ast.Attribute)
    name, base = site.name, port.value(node.func.value)
    if name in ("format", "format_map"):
        for argument in arguments_of(node):
            port.show(argument)
    if not node.args:
        return
    keyed = base.may_be(vl.DICT | vl.SET) and not base.only(vl.LIST)
    if name in _KEYED and keyed:
        port.make_hashable(node.args[0])
    elif name in _SET_ALGEBRA and base.only(vl.SET):
        _hash_entries(port, node.args[0])
    elif name == "update" and not (pairs := port.value(node.args[0])).may_be(vl.DICT):
        if may_hash_by_identity(_first_of(vl.iterated(pairs))):
            port.wrap(node.args[0], "hashable_keys")
    if name in ("append", "appendleft", "insert", "extend", "setdefault") and is_kept(base):
        store_for_caller(port, node.args[-1])


def is_kept(container: vl.Value) -> bool:
    """Whether a container outlives the call, in an attribute or a global."""
    return any(label.startswith((mem.ATTRIBUTE, mem.GLOBAL)) for label in container.memory)


def formats_alike(value: vl.Value) -> bool:
    """Whether an f-string shows the tensor as it showed NumPy's scalar."""
    plain = dt.within(value.dtypes, dt.EXACT | dt.FLOAT64) and value.ranks == rk.SCALAR
    return plain and value.only(vl.ARRAY | vl.NUMBER | vl.STR | vl.NONE)
