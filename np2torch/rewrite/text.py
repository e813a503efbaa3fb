"""Keeping formatted text as NumPy's values would have made it."""

import ast
import re

from np2torch.analysis import values as vl
from np2torch.analysis.arguments import differs_in_torch
from np2torch.rewrite.port import Port
from np2torch.rewrite.python_calls import formats_alike

_TEXTUAL_FIELD = re.compile(r"%[-+ #\d.*]*[sra]|%\(")


def field(port: Port, node: ast.FormattedValue) -> None:
    value = port.value(node.value)
    numeric_format = node.format_spec and re.search(
        r"[a-gA-G%]$", ast.unparse(node.format_spec)[:-1]
    )
    as_it_is = node.conversion == -1 and (numeric_format or formats_alike(value))
    if not as_it_is and not _is_incidental(port, node, value):
        port.show(node.value)


def percent(port: Port, node: ast.BinOp) -> None:
    template = port.value(node.left).constant
    if isinstance(template, str) and not _TEXTUAL_FIELD.search(template.replace("%%", "")):
        return
    if not _is_incidental(port, node, port.value(node.right)):
        port.show(node.right)


def _is_incidental(port: Port, node: ast.AST, value: vl.Value) -> bool:
    """An error message that shows a value with no sign of being an array."""
    if not differs_in_torch(value) or not value.holds(vl.STR):
        return False
    return isinstance(port.editor.parsed.statement(node), ast.Raise | ast.Assert)
