"""Reading the statements of a loop nest as steps."""

import ast
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from np2torch.analysis.affine import ZERO, Axis
from np2torch.reshape.vectorise.accumulating import accumulate, store, update_array
from np2torch.reshape.vectorise.expressions import either, read_condition, read_outside
from np2torch.reshape.vectorise.headers import read_header
from np2torch.reshape.vectorise.integers import as_affine, bounds, require_integer
from np2torch.reshape.vectorise.nest import Nest, Shaped, Total, assigned_names
from np2torch.reshape.vectorise.recurrences import scan
from np2torch.reshape.vectorise.rounds import read_rounds
from np2torch.reshape.vectorise.shapes import elementwise
from np2torch.reshape.vectorise.subscripts import unpacked
from np2torch.reshape.vectorise.terms import (
    OPERATORS,
    Access,
    Apply,
    Limit,
    Position,
    Refused,
    Scalar,
    Term,
    Variable,
    arrays_in,
    conjunction,
    conjuncts,
    is_call,
    negation,
    operator,
    walk,
)
from np2torch.reshape.vectorise.updates import Update, accumulated_names, as_update, recurrence_of


def read_loop(nest: Nest, loop: ast.For) -> None:
    axes, bindings = read_header(nest, loop)
    assigned, own_totals = assigned_names(loop), []
    accumulated = accumulated_names(loop, nest.context)
    for name in sorted(assigned):
        held = nest.names.get(name)
        if held and held.is_view and held.shape and name in accumulated:
            continue
        nest.names.pop(name, None)
        may_scan = nest.may_scan and len(axes) == 1
        statement = recurrence_of(name, loop, nest.context) if may_scan else None
        if statement and (held or not nest.loops):
            nest.recurrences[statement] = name, held or _from_outside(nest, statement, name)
        elif name in accumulated and (held or not nest.loops):
            nest.totals[name] = Total(held, len(nest.loops), len(nest.conditions))
            own_totals.append(name)
    nest.loops += axes
    for target, value in bindings:
        if isinstance(value.term, Position) and isinstance(target, ast.Name):
            nest.bind(target.id, value)
        else:
            _assign(nest, target, value)
    read_block(nest, loop.body, ends_iteration=True)
    nest.loops = nest.loops[: -len(axes)]
    for name in assigned:
        nest.names.pop(name, None)
    for name in own_totals:
        if total := nest.totals.pop(name).value:
            nest.bind(name, total)


def _from_outside(nest: Nest, statement: ast.stmt, name: str) -> Shaped:
    uses = [node for node in ast.walk(statement) if isinstance(node, ast.Name) and node.id == name]
    return read_outside(nest, uses[-1], name)


def _read_recurrence(nest: Nest, statement: ast.stmt) -> None:
    assert isinstance(statement, ast.Assign | ast.AugAssign)
    name, first = nest.recurrences.pop(statement)
    previous = replace(first, term=Apply("previous", (first.term,)), integer=None)
    nest.names[name], steps = previous, len(nest.steps)
    value = nest.read(statement.value)
    if isinstance(statement, ast.AugAssign):
        value = elementwise(
            nest, operator(OPERATORS.get(type(statement.op), "@")), [previous, value]
        )
    if value.shape or len(nest.steps) > steps:
        raise Refused
    result = scan(nest.needs, nest.loops[-1], value.term, previous.term, first.term)
    nest.bind(name, nest.define(name, Shaped(result)))


def read_block(nest: Nest, block: Sequence[ast.stmt], ends_iteration: bool) -> None:
    for place, statement in enumerate(block):
        nest.line = nest.line if nest.inlined else statement.lineno
        if statement in nest.recurrences:
            _read_recurrence(nest, statement)
            continue
        rest = block[place + 1 :]
        update = as_update(statement, nest.context)
        if update and _read_update(nest, update):
            continue
        if isinstance(statement, ast.If):
            if ends_iteration and isinstance(statement.body[-1], ast.Continue):
                _read_if(nest, statement.test, statement.body, [*statement.orelse, *rest], True)
                return
            is_last = ends_iteration and not rest
            _read_if(nest, statement.test, statement.body, statement.orelse, is_last)
        elif isinstance(statement, ast.For) and statement in nest.guesses.sequential:
            read_rounds(nest, statement, partial(read_block, nest, statement.body, True))
        elif isinstance(statement, ast.For):
            read_loop(nest, statement)
        elif isinstance(statement, ast.Assign):
            _read_assignment(nest, statement)
        elif isinstance(statement, ast.Continue) and ends_iteration:
            return
        elif not isinstance(statement, ast.Pass):
            raise Refused


def _read_assignment(nest: Nest, statement: ast.Assign) -> None:
    target, value = statement.targets[0], statement.value
    if len(statement.targets) > 1:
        shared = _kept(nest, "values", nest.read(value))
        nest.names[" "] = shared  # so that each use gets axes of its own
        pairs = [(target, nest.read(ast.Name(" "))) for target in statement.targets]
    elif isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        if len(target.elts) != len(value.elts):
            raise Refused
        names = [part.id if isinstance(part, ast.Name) else "value" for part in target.elts]
        values = [_kept(nest, name, nest.read(part)) for name, part in zip(names, value.elts)]
        pairs = list(zip(target.elts, values))
    else:
        pairs = [(target, _zeros(nest, target, value) or nest.read(value))]
    sources = value.elts if isinstance(value, ast.Tuple) else [value] * len(pairs)
    extremes = [_extreme(nest, source) for source in sources]
    for (target, result), extreme in zip(pairs, extremes):
        _assign(nest, target, replace(result, extreme=extreme))


def _zeros(nest: Nest, target: ast.expr, node: ast.expr) -> Shaped | None:
    """`np.zeros(k)`, which can be the start of a total."""
    if not isinstance(node, ast.Call) or nest.facts.origin(node.func) != "numpy.zeros":
        return None
    length = as_affine(nest, node.args[0]) if len(node.args) == 1 and not node.keywords else None
    if length is None or length.varies or not isinstance(target, ast.Name):
        raise Refused
    axis = Axis(ZERO, require_integer(nest, length), opaque=True)
    return Shaped(Scalar("0.0", is_literal=True, python_number=True, fractional=True), (axis,))


def _extreme(nest: Nest, node: ast.expr) -> tuple[str, tuple] | None:
    function = nest.context.builtin(node)
    if function in ("max", "min"):
        with suppress(Refused):
            return function, tuple(bounds(nest, node, function))
    return None


def _kept(nest: Nest, name: str, value: Shaped) -> Shaped:
    """The value as it is now, whatever is assigned next."""
    if (value.is_view and value.shape) or value.selection:
        raise Refused
    return nest.define(name, value, incidental=True)


def _assign(nest: Nest, target: ast.expr, value: Shaped) -> None:
    if isinstance(target, ast.Subscript):
        store(nest, nest.read(target), "", value)
    elif isinstance(target, ast.Tuple):
        entries = unpacked(nest, value, len(target.elts))
        if not all(isinstance(part, ast.Name) for part in target.elts):
            raise Refused
        for part, entry in zip(target.elts, entries):
            _assign(nest, part, entry)
    elif not isinstance(target, ast.Name):
        raise Refused
    elif value.selection or (value.is_view and value.shape):
        for index in getattr(value.term, "indices", ()):
            nest.must_not_change |= arrays_in(index)
        nest.bind(target.id, value)
        nest.finals[target.id] = None
    elif value.shape and isinstance(getattr(value.term, "array", None), Variable):
        raise Refused  # a second name for a temporary array, which may be changed through either
    else:
        nest.bind(target.id, replace(nest.define(target.id, value), extreme=value.extreme))


def _read_update(nest: Nest, update: Update) -> bool:
    """False where the statement is better read as the plain assignment that it is."""
    target = update.target
    if isinstance(target, ast.Subscript):
        return update_array(nest, nest.read(target), update)
    if not isinstance(target, ast.Name):
        raise Refused
    if target.id in nest.totals:
        accumulate(nest, target, update)
        return True
    held = nest.read(target)
    if not update.in_place:
        if held.shape and nest.names[target.id].is_view:
            raise Refused  # an inner loop may have taken it for an update in place
        return False
    if held.shape and held.is_view:
        return update_array(nest, held, update)
    value = nest.read(update.value)
    if held.shape:
        nest.change_in_place(held, value)
    result = elementwise(nest, operator(update.operator), [held, value])
    nest.bind(target.id, nest.define(target.id, result))
    return True


def _joins_limits(condition: Term) -> bool:
    return all(isinstance(p, Limit) or is_call(p, "and", "or", "not") for p in walk(condition))


def read_guards(nest: Nest, test: ast.expr) -> list[Term]:
    """The parts of a test. Those that read data are computed once, before either branch runs."""
    parts = conjuncts(read_condition(nest, test))
    on_data = [part for part in parts if not _joins_limits(part)]
    guards = [part for part in parts if part not in on_data]
    if on_data:
        with nest.under([guard for guard in guards if isinstance(guard, Limit)]):
            guards.append(nest.define("mask", Shaped(conjunction(on_data)), incidental=True).term)
    return guards


def _read_if(
    nest: Nest, test: ast.expr, body: list[ast.stmt], orelse: list[ast.stmt], ends_iteration: bool
) -> None:
    guards, before = read_guards(nest, test), nest.names
    holds, first_step = conjunction(guards), len(nest.steps)
    branches = []
    for block, conditions in ((body, guards), (orelse, conjuncts(negation(holds)))):
        nest.names = dict(before)
        with nest.under(conditions):
            read_block(nest, block, ends_iteration)
        branches.append(nest.names)
    taken, skipped = branches
    nest.names = {name: value for name, value in taken.items() if skipped.get(name) is value}
    made = {step.variable for step in nest.steps[first_step:]}
    for name in taken:
        if name in nest.names or name not in skipped or taken[name].shape or skipped[name].shape:
            continue
        for term in (taken[name].term, skipped[name].term):
            if isinstance(term, Access) and isinstance(term.array, Variable) and term.array in made:
                term.array.incidental = True
        nest.bind(name, nest.define(name, either(nest, holds, taken[name], skipped[name])))
