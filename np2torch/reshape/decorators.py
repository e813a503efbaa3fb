"""The decorator under which code is compiled."""

import ast

from np2torch.analysis import dtypes as dt
from np2torch.analysis import values as vl
from np2torch.analysis.heat import is_pairwise
from np2torch.analysis.liveness import walk_all
from np2torch.analysis.scopes import defaults
from np2torch.reshape.job import Job, reserved

PLAIN_COMPILE = reserved("torch.compile")


def may_write(nodes: list[ast.AST], job: Job) -> bool:
    for node in walk_all(nodes):
        if isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store):
            return True
        if isinstance(node, ast.AugAssign | ast.Expr) and not isinstance(node.value, ast.Constant):
            return True
        if isinstance(node, ast.AugAssign) or out_argument(node, job):
            return True
    return False


def out_argument(node: ast.AST, job: Job) -> ast.expr | None:
    if not isinstance(node, ast.Call) or not (rule := job.facts.rule(node)):
        return None
    is_method = isinstance(node.func, ast.Attribute) and not job.facts.origin(node.func)
    given = [arg for p, arg in zip(rule.positional[is_method:], node.args) if p is rule.out]
    return next(iter(given + [k.value for k in node.keywords if k.arg == "out"]), None)


def is_complex(node: ast.AST, job: Job) -> bool:
    value = job.facts.values.get(node, vl.NEVER)
    return value.only(vl.ARRAY) and bool(value.usual) and dt.within(value.usual, dt.COMPLEX)


def _stores_repeatedly(nodes: list[ast.AST], job: Job) -> bool:
    stored = [
        job.facts.scopes.variable.get(node.value) or ast.dump(node.value)
        for node in walk_all(nodes)
        if isinstance(node, ast.Subscript)
        and isinstance(node.ctx, ast.Store)
        and job.facts.value(node.slice).dtypes != dt.BOOL
    ]
    return len(set(stored)) < len(stored)


def is_self_contained(nodes: list[ast.AST], job: Job) -> bool:
    """Whether all that the code reads from its module is functions, numbers and arrays."""
    facts = job.facts
    parts = list(walk_all(nodes))
    called = {node.func for node in parts if facts.callees(node) and isinstance(node, ast.Call)}
    for node in parts:
        if isinstance(node, ast.FunctionDef):
            nested = facts.functions[node].outer
            if nested or not all(map(_is_literal, defaults(node.args).values())):
                return False
        variable = facts.scopes.variable.get(node)
        if isinstance(node, ast.Name) and variable and variable.is_global and node not in called:
            is_library = (facts.origin(node) or "").partition(".")[0] in ("numpy", "math")
            if not (is_library or facts.value(node).only(vl.NUMBER | vl.ARRAY)):
                return False
    return True


def _is_literal(node: ast.expr) -> bool:
    return isinstance(node.operand if isinstance(node, ast.UnaryOp) else node, ast.Constant)


def guarded_compile(
    nodes: list[ast.AST], job: Job, options: dict[str, bool], whole: ast.FunctionDef | None = None
) -> str:
    """`nodes` are the statements to be compiled, of `whole` if given, and the functions called."""
    arguments = [PLAIN_COMPILE]
    if job.options.optimize and _stores_repeatedly(nodes, job):
        arguments.append(reserved("InPlaceStores"))
    if job.options.optimize and any(is_complex(node, job) for node in walk_all(nodes)):
        arguments.append(reserved("ComplexParts"))
    options = {**options, "pairwise": is_pairwise(nodes, job.facts)}
    if options.get("step"):
        options["self_contained"] = is_self_contained([*nodes, whole] if whole else nodes, job)
    arguments += [f"{name}=True" for name, chosen in options.items() if chosen]
    return f"{reserved('when_large')}({', '.join(arguments)})"
