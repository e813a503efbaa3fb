"""The functions and classes of a module, and what their text alone says of them."""

import ast
import re
from typing import cast

from np2torch.analysis import libraries
from np2torch.analysis.facts import ClassFacts, Facts, FunctionFacts
from np2torch.analysis.names import HELPERS, Names, library
from np2torch.analysis.scopes import FunctionNode, Scope, Scopes, parameters
from np2torch.syntax.parser import Parsed

EITHER_ENTRY, TENSOR_ENTRY = f"{HELPERS}.numpy_or_torch", f"{HELPERS}.accepts_arrays"
FACED_ENTRIES = frozenset({f"{HELPERS}.numpy_compatible", EITHER_ENTRY})
VERBATIM = frozenset({f"{HELPERS}.stays_on_numpy", f"{HELPERS}.on_host"})
_SKIP = re.compile(r"#\s*np2torch:\s*skip\b")
# These hand calls through unchanged, so the function's call sites are still its own.
_TRANSPARENT = (f"{HELPERS}.", "torch.compile", "builtins.staticmethod", "builtins.classmethod")


def collect(parsed: Parsed, scopes: Scopes, names: Names, inlined: list[ast.stmt]) -> Facts:
    top = FunctionFacts(cast(FunctionNode, parsed.tree), scopes.module, "module")
    facts = Facts(scopes, names, top, {}, {})
    facts.skipped = {*_skipped_statements(parsed), *inlined}
    for node, scope in scopes.by_node.items():
        if isinstance(node, ast.ClassDef):
            facts.classes[node] = ClassFacts(node, scope, f"{scope.qualname}:{node.lineno}")
        elif isinstance(node, FunctionNode):
            facts.functions[node] = _function(node, scope, facts, parsed)
    _link_classes(facts)
    return facts


def _function(node: FunctionNode, scope: Scope, facts: Facts, parsed: Parsed) -> FunctionFacts:
    assert scope.parent
    function = FunctionFacts(node, scope, f"{scope.qualname}:{node.lineno}")
    function.outer = facts.functions.get(scope.parent.function().node)
    function.owner = facts.classes.get(scope.parent.node)
    function.decorators = [
        facts.origin(getattr(decorator, "func", decorator)) or ""
        for decorator in node.decorator_list
    ]
    unbound = {"builtins.staticmethod", "builtins.classmethod"} & set(function.decorators)
    takes_receiver = bool(node.args.posonlyargs or node.args.args) and node.name != "__new__"
    function.has_self = bool(function.owner and takes_receiver and not unbound)
    function.verbatim = bool(VERBATIM & set(function.decorators))
    function.left = _inside_any(node, facts.skipped, parsed) or any(
        libraries.compiles(library(name)) or name.startswith("torch.jit.")
        for name in function.decorators
    )
    # Dispatch goes by the class of an argument, before any conversion of it.
    function.left |= "functools.singledispatch" in function.decorators or any(
        getattr(getattr(decorator, "func", decorator), "attr", "") == "register"
        for decorator in node.decorator_list
    )
    if function.outer:
        function.outer.inner.append(function)
        function.left |= function.outer.left or function.outer.verbatim
    if function.owner:
        function.owner.methods.setdefault(node.name, []).append(function)
    return function


def _inside_any(node: ast.AST | None, statements: set[ast.AST], parsed: Parsed) -> bool:
    while node and statements and node not in statements:
        node = parsed.parent(node)
    return node in statements


def skips_file(parsed: Parsed) -> bool:
    """A skip comment above the first import or other code, and apart from any definition."""
    code = parsed.tree.body[1:] if ast.get_docstring(parsed.tree, False) else parsed.tree.body
    if not code:
        return False
    first = _first_line(code[0])
    attached = first - 1 if not isinstance(code[0], ast.Import | ast.ImportFrom) else None
    return any(line < first and line != attached for line in _skip_lines(parsed))


def _skip_lines(parsed: Parsed) -> list[int]:
    return [line for line, comment in parsed.comments.items() if _SKIP.search(comment)]


def _first_line(statement: ast.stmt) -> int:
    return min(node.lineno for node in [statement, *getattr(statement, "decorator_list", ())])


def _skipped_statements(parsed: Parsed) -> list[ast.stmt]:
    """A comment marks the statement on whose lines it stands, else the next one."""
    lines = _skip_lines(parsed)
    if not lines:
        return []
    statements = [node for node in ast.walk(parsed.tree) if isinstance(node, ast.stmt)]
    statements.sort(key=lambda node: (_first_line(node), node.col_offset))
    marked = []
    for line in lines:
        holders = [node for node in statements if _first_line(node) <= line <= _last_own_line(node)]
        marked += holders or [node for node in statements if _first_line(node) > line][:1]
    return marked


def _last_own_line(statement: ast.stmt) -> int:
    if not hasattr(statement, "body") and not isinstance(statement, ast.Match):
        return statement.end_lineno or statement.lineno
    header = [
        node
        for child in ast.iter_child_nodes(statement)
        if not isinstance(child, ast.stmt | ast.ExceptHandler | ast.match_case)
        for node in ast.walk(child)
    ]
    last = max((getattr(node, "end_lineno", 0) for node in header), default=0)
    # A header that spans lines may close on a line of its own.
    return max(statement.lineno, last + (last > statement.lineno))


def _link_classes(facts: Facts) -> None:
    for derived in facts.classes.values():
        for base in derived.node.bases:
            variable = facts.scopes.variable.get(base)
            found = [facts.classes.get(node) for node in variable.bindings] if variable else []
            local = [cls for cls in found if cls and cls.node.lineno < derived.node.lineno]
            derived.bases += local
            for cls in local:
                cls.subclasses.append(derived)
            if not local:
                derived.outside_bases.append(facts.origin(base) or "")
    for cls in facts.classes.values():
        pending = [cls]
        while pending:
            member = pending.pop()
            if not member.family:
                member.family = cls.key
                pending += member.bases + member.subclasses


def ancestry(cls: ClassFacts) -> list[ClassFacts]:
    return [cls, *(ancestor for base in cls.bases for ancestor in ancestry(base))]


def descendants(cls: ClassFacts) -> list[ClassFacts]:
    return [found for child in cls.subclasses for found in (child, *descendants(child))]


def methods_named(cls: ClassFacts, name: str) -> list[FunctionFacts]:
    """Each method that the name may mean on an instance of the class or of a subclass."""
    inherited = next((c.methods[name] for c in ancestry(cls) if name in c.methods), [])
    return [*inherited, *(m for c in descendants(cls) for m in c.methods.get(name, ()))]


def is_property(function: FunctionFacts) -> bool:
    return any(
        name.endswith("property") or getattr(node, "attr", "") in ("setter", "deleter")
        for name, node in zip(function.decorators, function.node.decorator_list)
    )


def is_cached(function: FunctionFacts) -> bool:
    return "functools.lru_cache" in function.decorators or "functools.cache" in function.decorators


def is_abstract(function: FunctionFacts) -> bool:
    body = [s for s in function.node.body if not isinstance(getattr(s, "value", s), ast.Constant)]
    return all(isinstance(statement, ast.Pass | ast.Raise) for statement in body)


def receiver_name(function: FunctionFacts) -> str | None:
    return parameters(function.node.args)[0].arg if function.has_self else None


def is_only_called_here(
    function: FunctionFacts, facts: Facts, parsed: Parsed, mentioned: frozenset[str]
) -> bool:
    """Whether it is private, and each mention of it is a call whose arguments can be matched."""
    name = function.node.name
    private = name.startswith("_") and not name.endswith("__") and name not in mentioned
    if not (private or (function.outer and not function.owner)):
        return False
    if not all(decorator.startswith(_TRANSPARENT) for decorator in function.decorators):
        return False
    mentions: list[ast.expr] = list(facts.scopes.variable[function.node].loads)
    if function.owner:
        attributes = facts.scopes.attributes.get(name, [])
        if mentions or not all(is_receiver(node.value, facts) for node in attributes):
            return False
        mentions = list(attributes)
    elif len(facts.scopes.variable[function.node].bindings) > 1:
        return False
    return bool(mentions) and all(_is_plain_call(parsed.parent(node), node) for node in mentions)


def is_receiver(node: ast.AST, facts: Facts) -> bool:
    """Whether the expression is a method's `self`."""
    return class_of_receiver(node, facts) is not None


def class_of_receiver(node: ast.AST, facts: Facts) -> ClassFacts | None:
    variable = facts.scopes.variable.get(node)
    function = variable and facts.functions.get(variable.scope.node)
    if variable and function and receiver_name(function) == variable.name:
        return function.owner
    return None


def _is_plain_call(call: ast.AST | None, callee: ast.AST) -> bool:
    return isinstance(call, ast.Call) and call.func is callee and not has_stars(call)


def has_stars(call: ast.Call) -> bool:
    starred = any(isinstance(argument, ast.Starred) for argument in call.args)
    return starred or any(keyword.arg is None for keyword in call.keywords)


def matched_arguments(call: ast.Call, function: FunctionFacts, bound: bool) -> dict[str, ast.expr]:
    """The arguments by parameter name, as far as they can be matched."""
    declared = function.node.args
    positional = [p.arg for p in (*declared.posonlyargs, *declared.args)][bound:]
    matched = {}
    for name, argument in zip(positional, call.args):
        if isinstance(argument, ast.Starred):
            break
        matched[name] = argument
    named = {*positional, *(parameter.arg for parameter in declared.kwonlyargs)}
    return matched | {k.arg: k.value for k in call.keywords if k.arg and k.arg in named}
