"""Writing a rule's arguments, with just the casts that inference cannot rule out."""

import ast
import builtins

from np2torch.analysis import dtypes as dt
from np2torch.analysis import ranks as rk
from np2torch.analysis import values as vl
from np2torch.analysis.numpy_calls import as_dtype_value
from np2torch.analysis.values import Value
from np2torch.rewrite.port import Port
from np2torch.ruleset.binding import Argument
from np2torch.syntax import precedence as pr

_TENSORS = vl.TENSOR | vl.NATIVE


def dtype_code(port: Port, node: ast.expr) -> str:
    """A torch dtype for whatever the expression names."""
    value, code = port.value(node), port.argument(node)
    named = as_dtype_value(value)
    spelled_out = isinstance(node, ast.Constant) or (port.facts.origin(node) or "").startswith(
        "builtins."
    )
    if spelled_out and named.only(vl.DTYPE) and named.dtypes in dt.NAME_OF:
        return port.torch(dt.NAME_OF[named.dtypes])
    if value.only(vl.DTYPE | vl.NONE) and vl.UNKNOWN_TARGET not in value.targets:
        return code
    return f"{port.helper('torch_dtype')}({code})"


class CastWriter:
    """The writer that rule templates are filled in with."""

    def __init__(self, port: Port, receiver: ast.expr | None = None) -> None:
        self._port, self._receiver = port, receiver

    def code(self, argument: Argument) -> str:
        return self._port.editor.code(argument.node)

    def precedence(self, argument: Argument) -> int:
        return self._port.editor.precedence(argument.node)

    def name(self, name: str) -> str:
        imports = self._port.imports
        if name in ("torch", "math"):
            return imports.module(name)
        return imports.builtin(name) if hasattr(builtins, name) else imports.helper(name)

    def cast(self, argument: Argument, kind: str) -> tuple[str, int]:
        port, node = self._port, argument.node
        value = argument.value if node is self._receiver else port.value(node)
        if kind == "dtype":
            return dtype_code(port, node), pr.ATOM
        if kind == "arrays":
            return self._each_as_tensor(node, value)
        if node not in port.cast_already and (
            helper := needed_cast(value.narrowed(~vl.NONE), kind)
        ):
            if helper.startswith("."):
                return port.editor.operand(node) + helper, pr.ATOM
            return f"{self.name(helper)}({port.argument(node)})", pr.ATOM
        return self.code(argument), self.precedence(argument)

    def _each_as_tensor(self, node: ast.expr, value: Value) -> tuple[str, int]:
        port = self._port
        if value.only(vl.SEQUENCE) and value.item and value.item.only(_TENSORS):
            return port.editor.code(node), port.editor.precedence(node)
        entries = getattr(node, "elts", None)
        if entries is None or any(isinstance(entry, ast.Starred) for entry in entries):
            source, cast = port.editor.operand(node, pr.OR), port.helper("as_tensor")
            return f"[{cast}(item) for item in {source}]", pr.ATOM
        parts = [self.cast(Argument(entry, port.value(entry)), "array") for entry in entries]
        return f"[{', '.join(pr.parenthesized(*part, pr.LAMBDA) for part in parts)}]", pr.ATOM


def needed_cast(value: Value, kind: str) -> str | None:
    """The name of a function, or a method call that starts with a dot."""
    if not value.kinds:
        return None
    is_tensor = value.only(_TENSORS)
    if kind == "array":
        return None if is_tensor else "as_tensor"
    if kind in ("floating", "inexact"):
        widen = dt.floating if kind == "floating" else dt.inexact
        if is_tensor and dt.within(value.dtypes, dt.INEXACT):
            return None
        return ".double()" if is_tensor and widen(value.dtypes) == dt.FLOAT64 else kind
    if kind == "operand":
        return "operand" if value.may_be(vl.NDARRAY | vl.CONTAINER) else None
    if kind in ("int", "number") and value.only(vl.ARRAY):
        return "int" if kind == "int" else ".item()"
    if kind in ("shape", "axis") and value.only(vl.ARRAY):
        return "int" if value.ranks == rk.SCALAR else ".tolist()"
    return None
