"""Turning a loop nest into operations on whole arrays.

The nest is read into index notation (`terms`), checked for dependences (`ordering`) and written
back as NumPy source (`rendering`). What that takes for granted becomes a run-time check.
"""

import ast
import math
import textwrap
from contextlib import suppress
from dataclasses import dataclass

from np2torch.analysis.facts import Facts, FunctionFacts
from np2torch.analysis.memory import is_local
from np2torch.reshape.vectorise.context import context_of
from np2torch.reshape.vectorise.nest import Nest
from np2torch.reshape.vectorise.ordering import are_independent, scheduled
from np2torch.reshape.vectorise.reading import read_nest
from np2torch.reshape.vectorise.recurrences import as_scan
from np2torch.reshape.vectorise.rendering import final_term, render
from np2torch.reshape.vectorise.requirements import inequality
from np2torch.reshape.vectorise.scratch import with_scratch_expanded
from np2torch.reshape.vectorise.substitution import as_triangular_solve
from np2torch.reshape.vectorise.terms import Refused, Step, Variable, variables_in
from np2torch.reshape.vectorise.tidying import tidied
from np2torch.syntax.parsed import Parsed

_MOST_NODES = 1500
_FEW_ITERATIONS = 4
_MOST_CHOICES = 3
# The builtins that new code calls by their own names.
_BUILTINS = ("len", "max", "int", "float", "reversed")
_FORMS = {
    "solve_by_substitution(": "a triangular solve",
    "cumprod(": "a running product",
    "cumsum(": "a running sum",
    "linear_recurrence(": "a parallel scan",
    "sum_by_segment(": "sums over segments",
    "sum_by_interval(": "one pass that bins the data",
    "unfold_windows(": "sliding windows",
    "scatter_add(": "a scatter-add",
    " @ ": "a matrix product",
    "einsum(": "an einsum",
}


@dataclass(frozen=True)
class Vectorised:
    code: str
    # Where it is false, the original loop must run instead.
    condition: str | None
    description: str


def vectorise(
    loop: ast.For, function: FunctionFacts, parsed: Parsed, facts: Facts
) -> Vectorised | None:
    if not isinstance(function.node, ast.FunctionDef):
        return None
    if sum(1 for _ in ast.walk(loop)) > _MOST_NODES:
        return None
    context = context_of(function.node, parsed, facts)
    live = context.liveness.live_after(loop)
    if live is None:
        return None
    for sequential in _choices_of_sequential(loop):
        with suppress(Refused, RecursionError):
            return _vectorised(read_nest(loop, context, sequential), live)
    return None


def _choices_of_sequential(loop: ast.For) -> list[frozenset[ast.For]]:
    """No inner loop stays a loop if that can be; else one does; else all do."""
    inner = [node for node in ast.walk(loop) if isinstance(node, ast.For) and node is not loop]
    singles = [frozenset({node}) for node in inner[:_MOST_CHOICES]]
    return list(dict.fromkeys([frozenset(), *singles, frozenset(inner)]))


def _is_worthwhile(nest: Nest) -> bool:
    """Not for a handful of iterations, nor for arithmetic on Python numbers alone."""
    axes = {axis for step in nest.steps for axis in step.loops}
    counts = [(axis.stop - axis.start).constant or math.inf for axis in axes]
    has_arrays = any(operand.rank for operand in nest.needs.operands.values())
    return has_arrays and math.prod(counts) > _FEW_ITERATIONS


def _ordered(nest: Nest, steps: list[Step], kept: set[Variable]) -> list[Step]:
    needs = nest.needs
    if nest.guesses.sequential:
        if not are_independent(steps, needs):
            raise Refused
        return steps
    steps = with_scratch_expanded(steps, needs)
    if order := scheduled(steps, needs):
        return order
    scans = [as_scan(step, needs) for step in steps] if nest.may_scan else steps
    if scans != steps and (order := scheduled(scans, needs)):
        return order
    if kept or scans != steps:
        raise Refused
    return [as_triangular_solve(steps, needs)]


def _vectorised(nest: Nest, live: set[str]) -> Vectorised:
    needs = nest.needs
    if nest.must_not_change & needs.written or not _is_worthwhile(nest):
        raise Refused
    outer = nest.steps[0].loops[0]
    totals = {step.target.array for step in nest.steps}
    finals = {
        name: final_term(nest.finals.get(name)) for name in sorted(live & nest.assigned - totals)
    }
    kept = {variable for term in finals.values() for variable in variables_in(term)}
    steps = tidied(nest.steps, kept, needs.written)
    if not steps:
        raise Refused
    rendered = render(nest, outer, _ordered(nest, steps, kept), finals)
    fresh = {name for name, operand in needs.operands.items() if _is_fresh(operand.value.memory)}
    code, clauses = rendered.code, needs.clauses(fresh)
    if any(f"{name}(" in " ".join([code, *clauses]) for name in nest.context.shadowed(_BUILTINS)):
        raise Refused
    if clauses == [inequality(outer.stop - outer.start - 1)]:  # else the loop does nothing
        code, clauses = f"if {clauses[0]}:\n{textwrap.indent(code, '    ')}", []
    forms = [form for sign, form in _FORMS.items() if sign in code] or ["whole-array operations"]
    forms[-1] += " inside the loop that must stay sequential" * bool(nest.guesses.sequential)
    blocks = ", in blocks that bound its memory" * rendered.in_blocks
    return Vectorised(code, " and ".join(clauses) or None, " and ".join(forms) + blocks)


def _is_fresh(memory: frozenset[str]) -> bool:
    return bool(memory) and is_local(memory)
