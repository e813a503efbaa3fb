"""The decorator under which code is compiled."""

import ast

from np2torch.analysis import dtypes as dt
from np2torch.analysis import values as vl
from np2torch.analysis.heat import is_pairwise
from np2torch.analysis.liveness import walk_all
from np2torch.reshape.job import Job, reserved

PLAIN_COMPILE = reserved("torch.compile")


def may_write(nodes: list[ast.AST], job: Job) -> bool:
    for node in walk_all(nodes):
        if isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store):
            return True
        if isinstance(node, ast.AugAssign | ast.Expr) and not isinstance(node.value, ast.Constant):
            return True
        if isinstance(node, ast.AugAssign) or has_out_argument(node, job):
            return True
    return False


def has_out_argument(node: ast.AST, job: Job) -> bool:
    if not isinstance(node, ast.Call) or not (rule := job.facts.rule(node)):
        return False
    by_position = rule.out in rule.positional[: len(node.args)]
    return by_position or any(keyword.arg == "out" for keyword in node.keywords)


def _is_complex(node: ast.AST, job: Job) -> bool:
    value = job.facts.values.get(node, vl.NEVER)
    return value.only(vl.ARRAY) and bool(value.usual) and dt.within(value.usual, dt.COMPLEX)


def guarded_compile(nodes: list[ast.AST], job: Job, options: dict[str, bool]) -> str:
    """`nodes` are the statements to be compiled and the functions that they call."""
    arguments = [PLAIN_COMPILE]
    if job.options.optimize and any(_is_complex(node, job) for node in walk_all(nodes)):
        arguments.append(reserved("ComplexParts"))
    options = {**options, "pairwise": is_pairwise(nodes, job.facts)}
    arguments += [f"{name}=True" for name, chosen in options.items() if chosen]
    return f"{reserved('when_large')}({', '.join(arguments)})"
