"""Fewer steps for the same result: no unused temporaries, and one store for both branches."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from np2torch.analysis.affine import Affine
from np2torch.reshape.vectorise.terms import (
    Access,
    Refused,
    Span,
    Step,
    Term,
    Variable,
    accesses,
    conjunction,
    conjuncts,
    expanded,
    map_children,
    negation,
    select,
    substitute,
)


def inlined(term: Any, variables: set[Variable]) -> Any:
    if isinstance(term, Access) and term.array in variables:
        return inlined(expanded(term), variables)
    return map_children(term, lambda child: inlined(child, variables))


def _without_unused(steps: Sequence[Step], kept: set[Variable]) -> list[Step]:
    used: set[object] = set(kept)
    result = []
    for step in reversed(steps):
        if not step.variable or step.variable in used or step.variable.carried:
            used.update(access.array for access in step.reads())
            result.append(step)
    return result[::-1]


def _uses(step: Step, variable: Variable) -> list[Access]:
    """A temporary is computed whether or not its step's conditions hold."""
    user = replace(step, conditions=()) if step.variable else step
    return [access for access in user.reads() if access.array is variable]


def _inline_one(steps: list[Step], kept: set[Variable], written: set[str]) -> list[Step] | None:
    for place, step in enumerate(steps):
        variable = step.variable
        if not variable or not variable.incidental or variable in kept or variable.carried:
            continue
        uses = [(at, use) for at, user in enumerate(steps) for use in _uses(user, variable)]
        if len(uses) != 1 or not all(isinstance(index, Span) for index in uses[0][1].indices):
            continue
        at, read = uses[0][0], {access.array for access in accesses(step.value)}
        changing = {array for array in read if array in written or getattr(array, "carried", False)}
        between = {other.target.array for other in steps[place:at]}
        moves = steps[at].loops != step.loops
        if changing & between or (changing and moves) or steps[at].rounds != step.rounds:
            continue
        rest = [*steps[:place], *steps[place + 1 :]]
        return [other.mapped(lambda term, v=variable: inlined(term, {v})) for other in rest]  # type: ignore[misc]
    return None


def _merged(first: Step, second: Step) -> Step | None:
    """One step for stores to one place in the two branches of an `if`."""
    if first.variable or (first.operator, first.loops) != (second.operator, second.loops):
        return None
    if first.operator or first.rounds != second.rounds or first.target.array != second.target.array:
        return None
    spans = zip(second.target.indices, first.target.indices)
    renamed = {a.axis: Affine.of(b.axis) for a, b in spans if type(a) is type(b) is Span}
    shared = 0
    while first.conditions[shared : shared + 1] == second.conditions[shared : shared + 1] != ():
        shared += 1
    own, other = first.conditions[shared:], second.conditions[shared:]
    if not own or list(other) != conjuncts(negation(conjunction(own))):
        return None
    try:
        target, value = substitute(second.target, renamed), substitute(second.value, renamed)
    except Refused:
        return None
    if target != first.target:
        return None
    chosen: Term = select(conjunction(own), first.value, value)
    return replace(first, value=chosen, conditions=first.conditions[:shared], line=second.line)


def _merge_one(steps: list[Step]) -> list[Step] | None:
    stores = [place for place, step in enumerate(steps) if not step.variable]
    for first, second in reversed(list(pairwise(stores))):
        # Whatever lies between belongs to one of the branches, and the first has ended.
        between = steps[first + 1 : second]
        in_second = all(_starts_with(step.conditions, steps[second].conditions) for step in between)
        if in_second and (merged := _merged(steps[first], steps[second])):
            return [*steps[:first], *between, merged, *steps[second + 1 :]]
    return None


def _starts_with(conditions: tuple[Term, ...], start: tuple[Term, ...]) -> bool:
    return conditions[: len(start)] == start


def tidied(steps: Sequence[Step], kept: set[Variable], written: set[str]) -> list[Step]:
    """`kept` holds the temporaries that are needed after the loop."""
    result = _without_unused(steps, kept)
    while simpler := _merge_one(result) or _inline_one(result, kept, written):
        result = simpler
    return result
