"""Rewriting NumPy's functions, constants and methods by their rules."""

import ast

from np2torch.analysis import dtypes as dt
from np2torch.analysis import memory as mem
from np2torch.analysis import values as vl
from np2torch.analysis.arguments import arguments_of
from np2torch.analysis.facts import Route, Site
from np2torch.rewrite.casts import CastWriter, dtype_code
from np2torch.rewrite.port import Port, is_simple
from np2torch.ruleset.binding import Binding
from np2torch.ruleset.templates import reference, render
from np2torch.syntax import precedence as pr

_CONSUMERS = (ast.BinOp, ast.UnaryOp, ast.Compare)


def rewrite_reference(port: Port, node: ast.Name | ast.Attribute, site: Site) -> None:
    """A NumPy name that is not called on the spot, or an attribute of an array."""
    if site.route is Route.OUTPUT and isinstance(node, ast.Attribute):
        return port.wrap(node.value, "shown")
    assert site.rule
    if site.binding and site.binding.method:
        assert isinstance(node, ast.Attribute)
        return _member(port, node, node.value, site)
    writer = CastWriter(port)
    code: str | None
    if site.rule.indexable:
        code = port.helper(site.rule.helper or "")
    else:
        code = render(site.binding, writer, False) if site.binding else reference(site.rule, writer)
    if code is None:
        code = port.call("via_numpy", node)
        port.report(node, "no-rule", "warning", f"`{site.name}` has no torch form to pass around")
    elif code.startswith("lambda") and isinstance(port.parent(node), ast.Assign):
        code = _as_function(port, node, site, code)
    elif code.startswith("lambda") and _reads_names(port):
        code = f"{_renaming(port, site)}({code})"
    port.editor.replace(node, code)


def _reads_names(port: Port) -> bool:
    return "__name__" in port.facts.scopes.attributes


def _renaming(port: Port, site: Site) -> str:
    return f'{port.helper("with_name")}("{site.name.rpartition(".")[2]}")'


def _as_function(port: Port, node: ast.AST, site: Site, code: str) -> str:
    """A stored function gets a name, since a lambda cannot be pickled."""
    name = port.fresh_name("_" + site.name.rpartition(".")[2])
    function = ast.parse(code, mode="eval").body
    assert isinstance(function, ast.Lambda)
    entry = port.helper("numpy_compatible" if port.facts.faced else "accepts_arrays")
    signature, body = ast.unparse(function.args), ast.unparse(function.body)
    definition = f"@{entry}\ndef {name}({signature}):\n    return {body}"
    if _reads_names(port):
        definition = f"@{_renaming(port, site)}\n{definition}"
    port.editor.insert_before(port.top_statement(node), definition)
    return name


def rewrite_call(port: Port, node: ast.Call, site: Site) -> None:
    rule, binding = site.rule, site.binding
    assert rule
    if site.code:
        port.report(node, site.code, "note", f"`{site.name}` is rewritten to an exact equivalent")
    if binding.reads_on_host() if binding else rule.host:
        port.note_host_copy(node, f"`{site.name}` needs its values")
    if port.facts.origin(node.func) == "builtins.getattr":
        port.editor.replace(node, port.helper(rule.helper or ""))
    elif binding is None:  # starred arguments
        port.editor.replace(node.func, port.helper(rule.helper or ""))
    elif binding.method:
        assert isinstance(node.func, ast.Attribute)
        _member(port, node, node.func.value, site)
    else:
        _replace_call(
            port,
            node,
            render(binding, CastWriter(port), _is_unshared(port, node, binding), port.parent(node)),
        )


def _replace_call(port: Port, node: ast.Call, code: str) -> None:
    """Where just the name changes, the arguments keep their layout and their comments."""
    head, _, rest = code.partition("(")
    written = [*map(port.argument, node.args)]
    written += [f"{keyword.arg}={port.argument(keyword.value)}" for keyword in node.keywords]
    if rest == ", ".join(written) + ")" and head.replace(".", "_").isidentifier():
        port.editor.replace(node.func, head, pr.ATOM)
    else:
        port.editor.replace(node, code)


def _member(port: Port, node: ast.expr, receiver: ast.expr, site: Site) -> None:
    editor, binding = port.editor, site.binding
    assert binding
    writer, unshared = CastWriter(port, receiver), _is_unshared(port, node, binding)
    original, code = editor.code(node), render(binding, writer, unshared, port.parent(node))
    if _without_layout(code) == _without_layout(original):
        if isinstance(node, ast.Attribute) or not port.value(receiver).may_be(vl.NDARRAY):
            return
    if site.uncertain:
        return _if_tensor(port, node, receiver, original, code, site)
    if port.value(receiver).may_be(vl.NDARRAY):
        port.wrap(receiver, "to_torch")
        code = render(binding, writer, unshared, port.parent(node))
    editor.replace(node, code)


def _without_layout(code: str) -> str:
    return "".join(code.split())


def _if_tensor(
    port: Port, node: ast.expr, receiver: ast.expr, original: str, code: str, site: Site
) -> None:
    """A form that is right for a tensor and for whatever else the receiver may be."""
    editor = port.editor
    if isinstance(node, ast.Attribute) and node.attr in ("size", "imag"):
        helper = port.helper("array_attribute")
        return editor.replace(node, f'{helper}({port.argument(receiver)}, "{node.attr}")')
    if isinstance(node, ast.Call) and ".clone(" in code and not arguments_of(node):
        return editor.replace(node, port.call("copy_of", receiver), pr.ATOM)
    if is_simple(receiver):
        test = f"{port.torch('is_tensor')}({port.argument(receiver)})"
        code = pr.parenthesized(code, pr.of_code(code), pr.OR)
        return editor.replace(node, f"{code} if {test} else {original}", pr.TERNARY)
    assert site.binding
    source = port.argument(receiver)
    editor.replace(receiver, "value_")
    original, code = editor.code(node), render(site.binding, CastWriter(port, receiver), False)
    test = f"{port.torch('is_tensor')}(value_)"
    editor.replace(node, f"(lambda value_: {code} if {test} else {original})({source})", pr.ATOM)


def _is_unshared(port: Port, node: ast.expr, binding: Binding) -> bool:
    """Whether it cannot matter if the result is a copy or a view."""
    parent = port.parent(node)
    if isinstance(parent, _CONSUMERS) or _is_copy_of_any_layout(port, binding):
        return True
    site = port.facts.sites.get(parent) if parent else None
    if site and site.binding and not site.binding.view() and not site.binding.rule.writes:
        return True
    # With no writes anywhere, only a caller could tell, and only of what is not made here.
    function = port.function
    fresh = all(not argument.value.memory for _, argument in binding.given)
    local = all(mem.is_local(argument.value.memory) for _, argument in binding.given)
    private = local and not function.written and not function.is_module and not function.escaped
    return fresh or (private and not function.returns.memory)


def _is_copy_of_any_layout(port: Port, binding: Binding) -> bool:
    """A copy's layout shows only in whether reshaping it gives a view that is then written."""
    if port.facts.writes_through_views or len(binding.given) != 1:
        return False
    template, source = binding.template(unshared=True), binding.given[0][1].node
    # Transposing and copying is how people ask for a new layout.
    plain = isinstance(source, ast.Subscript) or source not in port.facts.sites
    return plain and template is not None and ast.unparse(template.tree).endswith(".clone()")


def rewrite_cast(port: Port, node: ast.Call) -> None:
    """`np.float32(x)`, and calls of a variable that holds a dtype."""
    (source,) = arguments_of(node)
    value, dtype = port.value(source), dtype_code(port, node.func)
    if value.only(vl.TENSOR):
        code = f"{port.editor.operand(source)}.to({dtype})"
    elif value.only(vl.NUMBER) and dt.within(port.value(node).dtypes, dt.INEXACT):
        code = f"{port.torch('tensor')}({port.argument(source)}, dtype={dtype})"
    else:
        code = f"{port.helper('as_tensor')}({port.argument(source)}, {dtype})"
    port.editor.replace(node, code, pr.ATOM)


def rewrite_round_trip(port: Port, node: ast.Call, site: Site) -> None:
    editor = port.editor
    if isinstance(node.func, ast.Attribute) and site.name == "numpy":
        source = node.func.value
        moved = isinstance(source, ast.Call) and getattr(source.func, "attr", "") == "cpu"
        kept = source.func.value if moved else source  # type: ignore[attr-defined]
        code = editor.operand(kept)
        forced = any(keyword.arg == "force" for keyword in node.keywords)
        editor.replace(node, code + ".detach()" * forced, pr.ATOM)
    elif site.name == "torch.from_numpy" and port.value(node.args[0]).only(vl.TENSOR):
        editor.replace(node, editor.code(node.args[0]), editor.precedence(node.args[0]))
    elif site.name == "torch.from_numpy":
        editor.replace(node.func, port.torch("as_tensor"))
    elif port.value(node.args[0]).only(vl.TENSOR) and len(node.args) == 1:
        if all(keyword.arg in ("dtype", "device") for keyword in node.keywords):
            options = [f"{k.arg}={port.argument(k.value)}" for k in node.keywords]
            copy = f"to({', '.join(options)}, copy=True)" if options else "clone()"
            editor.replace(node, f"{editor.operand(node.args[0])}.{copy}", pr.ATOM)
