"""Making annotations, and the types that docstrings state, follow the code."""

import ast
import re

from np2torch.analysis.annotations import ARRAY_TYPES
from np2torch.analysis.scopes import FunctionNode, parameters
from np2torch.rewrite.port import Port

_QUOTED_ARRAY = re.compile(r"\b(?:(?:np|numpy)\.ndarray|(?:\w+\.)*NDArray)\b(?:\[[^][]*\])?")
_STATED_ARRAY = re.compile(r"\b(?:(?:np|numpy)\.(?:nd)?array|ndarray|NDArray)\b(?![(.\[\w])")
# Where a docstring states a type: numpydoc, Google and Sphinx styles, and a bare return type.
_TYPE_PLACES = re.compile(
    r"^[ \t]*(?:\*{0,2}\w+(?:, *\w+)* +: (?P<numpydoc>.+)|\w+ \((?P<google>[^)\n]+)\):"
    r"|:(?:r?type)[^:\n]*:(?P<sphinx>.+)|(?P<bare>(?:\w+\.)?ndarray)(?::.*)?\r?$)",
    re.MULTILINE,
)


def rewrite_signature(port: Port, node: FunctionNode) -> None:
    for annotation in (*(p.annotation for p in parameters(node.args)), node.returns):
        if annotation:
            rewrite_annotation(port, annotation)


def rewrite_annotation(port: Port, node: ast.expr) -> None:
    head = node.value if isinstance(node, ast.Subscript) else node
    origin = port.facts.origin(head)
    if origin in ARRAY_TYPES:
        port.editor.replace(node, port.torch("Tensor"))
    elif origin == "numpy.dtype":
        port.editor.replace(node, port.torch("dtype"))
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        source = port.editor.code(node)
        if _QUOTED_ARRAY.search(source):
            port.editor.replace(node, _QUOTED_ARRAY.sub(port.torch("Tensor"), source))
    elif not (origin or "").endswith(".Literal"):
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                rewrite_annotation(port, child)


def rewrite_docstring(port: Port, node: FunctionNode | ast.ClassDef, faced: bool) -> None:
    if ast.get_docstring(node, clean=False) is None:
        return
    start, end = port.editor.parsed.span(node.body[0])
    text = port.editor.parsed.text[start:end]
    for place in _TYPE_PLACES.finditer(text):
        group = place.lastgroup or ""
        if "Tensor" in place[group]:
            continue
        for match in _STATED_ARRAY.finditer(text, *place.span(group)):
            stated = f"{match[0]} or Tensor" if faced else "torch.Tensor"
            port.editor.replace_span(start + match.start(), start + match.end(), stated)
