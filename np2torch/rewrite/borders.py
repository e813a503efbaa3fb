"""The decorators that stand between converted functions and their callers."""

import ast
import json

from np2torch.analysis import dtypes as dt
from np2torch.analysis import values as vl
from np2torch.analysis.definitions import FACED_ENTRY, TENSOR_ENTRY, is_cached
from np2torch.analysis.facts import FunctionFacts
from np2torch.analysis.names import HELPERS
from np2torch.analysis.scopes import FunctionNode, parameters
from np2torch.rewrite import operators
from np2torch.rewrite.port import Port

# With more operators than this to spell out as helper calls, the guard is kept on instead.
_MOST_OPERATOR_HELPERS = 2


def needs_constant_guard(port: Port, function: FunctionFacts) -> bool:
    if function.native or function.is_module or function.is_generator:
        return False
    if isinstance(function.node, ast.AsyncFunctionDef):
        return False
    count, pending = 0, list[ast.AST](function.node.body)
    while pending and count <= _MOST_OPERATOR_HELPERS:
        node = pending.pop()
        if isinstance(node, FunctionNode | ast.Lambda) or node in port.facts.skipped:
            continue
        value = port.facts.values.get(node)
        if (
            value
            and value.only(vl.TENSOR)
            and value.usual
            and dt.within(value.usual, dt.WIDE_UNSIGNED)
        ):
            return True  # torch has few kernels for it
        if isinstance(node, ast.BinOp):
            count += operators.plan(node.op, port.value(node.left), port.value(node.right)).promotes
        elif isinstance(node, ast.Compare) and type(node.ops[0]) in operators.HELPERS:
            sides = port.value(node.left), port.value(node.comparators[0])
            count += operators.plan(node.ops[0], *sides).promotes
        pending += ast.iter_child_nodes(node)
    return count > _MOST_OPERATOR_HELPERS


def decorate(port: Port, function: FunctionFacts) -> None:
    options = []
    if function.has_border:
        options = [json.dumps(name, ensure_ascii=False) for name in function.always_tensors]
        if keep := _kept(function):
            options.append(f"keep={keep}")
    if port.always_guarded:
        options.append("promote=True")
    if function.has_border or port.always_guarded:
        faced = function.faced and function.has_border
        name = port.helper("numpy_compatible" if faced else "accepts_arrays")
        if not function.has_border:
            name, options = port.helper("numpy_promotion"), []
        add(port, function, f"{name}({', '.join(options)})" if options else name)


def _kept(function: FunctionFacts) -> str | None:
    if is_cached(function):  # its arguments must stay hashable
        return "True"
    kept = function.keeps_lists
    others = [
        p.arg for p in parameters(function.node.args)[function.has_self :] if p.arg not in kept
    ]
    if len(kept) > 1 and not any(name in function.takes_lists for name in others):
        return "True"
    return json.dumps(kept, ensure_ascii=False) if kept else None


def add(port: Port, function: FunctionFacts, decorator: str) -> None:
    """Inside the user's decorators, but outside those that compile or cache the function."""
    node, listed = function.node, list(zip(function.node.decorator_list, function.decorators))
    inner = [
        d
        for d, name in listed
        if name.startswith((f"{HELPERS}.", "torch.", "functools.lru_cache", "functools.cache"))
        and not name.endswith("property")
    ]
    if not inner:
        port.editor.add_decorator(node, decorator)
    elif inner[0] is listed[0][0]:
        port.editor.add_decorator(node, decorator, innermost=False)
    else:
        parsed = port.editor.parsed
        start = parsed.line_start(inner[0].lineno)
        indent = parsed.text[start : parsed.text.index("@", start)]
        ending = "\r\n" if parsed.text[:start].endswith("\r\n") else "\n"
        port.editor.replace_span(start, start, f"{indent}@{decorator}{ending}")


def change_boundary(port: Port, function: FunctionFacts, boundary: str) -> None:
    """An explicit `--boundary` also applies to what an earlier run converted."""
    old, new = (
        (FACED_ENTRY, "accepts_arrays")
        if boundary == "tensor"
        else (TENSOR_ENTRY, "numpy_compatible")
    )
    if function.is_module or boundary == "auto" or (boundary == "tensor" and function.faced):
        return
    for decorator, name in zip(function.node.decorator_list, function.decorators):
        if name == old:
            port.editor.replace(getattr(decorator, "func", decorator), port.helper(new))
