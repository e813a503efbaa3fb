"""The decorators that stand between converted functions and their callers."""

import ast
import json

from np2torch.analysis import dtypes as dt
from np2torch.analysis import values as vl
from np2torch.analysis.definitions import EITHER_ENTRY, FACED_ENTRIES, TENSOR_ENTRY, is_cached
from np2torch.analysis.facts import FunctionFacts
from np2torch.analysis.names import HELPERS
from np2torch.analysis.scopes import FunctionNode, parameters
from np2torch.rewrite import operators
from np2torch.rewrite.port import Port
from np2torch.syntax.walking import children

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
        elif isinstance(node, ast.Compare):
            sides = [port.value(side) for side in (node.left, *node.comparators)]
            for operator, left, right in zip(node.ops, sides, sides[1:]):
                is_search = isinstance(operator, ast.In | ast.NotIn) and right.only(vl.TENSOR)
                if is_search or type(operator) in operators.HELPERS:
                    found = operators.plan(operator, left, right)
                    if (is_search or len(node.ops) > 1) and (found.promotes or any(found.widened)):
                        return True  # there is no place for a cast or a helper
                    count += found.promotes
        pending += children(node)
    return count > _MOST_OPERATOR_HELPERS


def runs_on_either(port: Port, function: FunctionFacts) -> bool:
    """Whether the rewritten body is still NumPy code too. Tiny arrays are far faster there."""
    is_compiled = any(name.startswith((f"{HELPERS}.", "torch.")) for name in function.decorators)
    needs_tensors = any(callee.internal or callee.verbatim for callee in function.callees)
    if (
        is_compiled
        or needs_tensors
        or function.is_generator
        or function.outer
        or is_cached(function)
    ):
        return False
    if not port.facts.faced:
        return False
    return isinstance(function.node, ast.FunctionDef) and not port.editor.changed(function.node)


def decorate(port: Port, function: FunctionFacts, is_unchanged: bool) -> None:
    options = []
    if function.has_border:
        options = [json.dumps(name, ensure_ascii=False) for name in function.always_tensors]
        if keep := _kept(function):
            options.append(f"keep={keep}")
    if port.always_guarded:
        options.append("promote=True")
    if function.has_border or port.always_guarded:
        faced = function.faced and function.has_border
        name = "numpy_compatible" if faced else "accepts_arrays"
        name = port.helper("numpy_or_torch" if faced and is_unchanged else name)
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


def update_decorators(port: Port, function: FunctionFacts, boundary: str) -> None:
    """Bring those of an earlier run in line with an explicit `--boundary`, and with new edits."""
    for decorator, name in zip(getattr(function.node, "decorator_list", ()), function.decorators):
        new = None
        if name in FACED_ENTRIES and boundary == "tensor" and not function.faced:
            new = "accepts_arrays"
        elif (
            name == TENSOR_ENTRY
            and boundary == "numpy"
            or name == EITHER_ENTRY
            and any(map(port.editor.changed, function.node.body))
        ):
            new = "numpy_compatible"
        if new:
            port.editor.replace(getattr(decorator, "func", decorator), port.helper(new))
