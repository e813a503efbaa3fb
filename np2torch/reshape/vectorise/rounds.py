"""An inner loop that must stay sequential, run once for all iterations of the loops round it."""

import ast
from collections.abc import Callable
from dataclasses import replace

from np2torch.analysis.affine import Affine, Axis
from np2torch.reshape.vectorise.guessing import Reread
from np2torch.reshape.vectorise.headers import read_header
from np2torch.reshape.vectorise.nest import Nest, Shaped, assigned_names
from np2torch.reshape.vectorise.shapes import broadcast
from np2torch.reshape.vectorise.terms import CARRY, Access, Position, Refused, Scalar, Variable
from np2torch.reshape.vectorise.traits import Traits, traits
from np2torch.reshape.vectorise.updates import accumulated_names


def _counter(nest: Nest, loop: ast.For) -> Axis:
    if nest.conditions or any(axis.limits or axis.segments for axis in nest.loops):
        raise Refused
    axes, bindings = read_header(nest, loop)
    axis = axes[0]
    is_plain = [value.term for _, value in bindings] == [Position(Affine.of(axis))]
    if not is_plain or not axis.name or axis.limits or axis.segments:
        raise Refused
    return replace(axis, sequential=True)


def _carried(nest: Nest, loop: ast.For, name: str, first: Shaped) -> Variable:
    """The array that holds a name's value from one round to the next."""
    if first.is_view or first.selection or (first.shape and isinstance(first.term, Scalar)):
        raise Refused
    variable = Variable(name, (*nest.loops, *first.axes), first.term, carried=True)
    known = nest.guesses.carried.setdefault((loop, name), replace(traits(first.term), total=False))
    for operand in sorted(known.inputs):
        nest.operand(nest.guesses.operands[operand], operand)
    variable.traits = replace(known, loose=known.loose or known.weak)
    nest.add_step(variable.read(), "", first.term)
    return variable


def _widened(old: Traits, new: Traits) -> Traits:
    if old.boolean != new.boolean:
        raise Refused
    return replace(
        old,
        sources=old.sources | new.sources,
        inputs=old.inputs | new.inputs,
        weak=old.weak or new.weak,
        fractional=old.fractional or new.fractional,
        narrows=old.narrows or new.narrows,
    )


def _only_counts(name: str, loop: ast.For, nest: Nest) -> bool:
    updates = (node for node in ast.walk(loop) if isinstance(node, ast.AugAssign | ast.Assign))
    return name in accumulated_names(loop, nest.context) and all(
        isinstance(node, ast.AugAssign)
        and isinstance(node.op, ast.Add | ast.Sub)
        and isinstance(node.value, ast.Constant)
        for node in updates
        if name in assigned_names(node)
    )


def _carry(nest: Nest, loop: ast.For, held: Shaped, variable: Variable) -> None:
    name, last = variable.name, nest.names.get(variable.name)
    if last is None or last.is_view or len(last.shape) != len(held.shape):
        raise Refused
    old, new = nest.guesses.carried[loop, name], traits(last.term)
    if _widened(old, new) != old:
        nest.guesses.carried[loop, name] = _widened(old, new)
        raise Reread
    if new.weak and not new.fractional and not _only_counts(name, loop, nest):
        raise Refused  # Python's integers do not overflow
    nest.needs.wide(old.sources)
    if isinstance(last.term, Access) and isinstance(last.term.array, Variable):
        last.term.array.incidental = True
    (_, last), shape = broadcast(nest, [held, last])
    if shape != held.shape:
        raise Refused
    nest.add_step(variable.read(), CARRY, last.term)


def read_rounds(nest: Nest, loop: ast.For, read_body: Callable[[], None]) -> None:
    axis, assigned = _counter(nest, loop), assigned_names(loop)
    if any(nest.totals[name].value for name in assigned & set(nest.totals)):
        raise Refused
    before = {
        name: nest.names[name] for name in sorted(assigned - {axis.name}) if name in nest.names
    }
    variables = {name: _carried(nest, loop, name, value) for name, value in before.items()}
    held = {name: Shaped(variables[name].read(), value.shape) for name, value in before.items()}
    nest.names |= held | {axis.name: Shaped(Position(Affine.of(axis)), integer=Affine.of(axis))}
    first_step = len(nest.steps)
    read_body()
    for name, variable in variables.items():
        _carry(nest, loop, held[name], variable)
    inner = nest.steps[first_step:]
    nest.steps[first_step:] = (replace(step, rounds=(axis, *step.rounds)) for step in inner)
    for name in assigned - set(nest.totals):
        nest.names.pop(name, None)
        nest.finals[name] = None
    for name, value in held.items():
        nest.bind(name, value)
