"""Writes to arrays and totals. The loops that a target does not follow become a reduction."""

import ast
from collections.abc import Sequence
from dataclasses import replace

from np2torch.analysis.affine import Affine, Axis
from np2torch.reshape.vectorise.guessing import (
    open_arrays,
    raised,
    with_dimensions,
)
from np2torch.reshape.vectorise.nest import Nest, Shaped, Total
from np2torch.reshape.vectorise.shapes import broadcast, elementwise
from np2torch.reshape.vectorise.terms import (
    REBIND,
    SELECT,
    Access,
    Apply,
    Reduce,
    Refused,
    Scalar,
    Span,
    Step,
    Term,
    axes_of,
    conjunction,
    in_order,
    limits_of,
    operator,
)
from np2torch.reshape.vectorise.traits import traits
from np2torch.reshape.vectorise.updates import FAMILIES, Update


def is_scatter(target: Access) -> bool:
    """Whether two points on the target's axes may name one element."""
    return any(
        len(index.axes) > 1 if isinstance(index, Affine) else bool(axes_of(index))
        for index in target.indices
        if not isinstance(index, Span)
    )


def _unfollowed(nest: Nest, target: Access) -> tuple[Axis, ...]:
    followed = axes_of(target)
    followed |= {axis.segments.row for axis in followed if axis.segments}
    return tuple(axis for axis in nest.loops if axis not in followed)


def _fitted(nest: Nest, target: Shaped, value: Shaped) -> tuple[Access, Shaped]:
    """The target and the value, along the same axes."""
    if not isinstance(target.term, Access) or not isinstance(target.term.array, str):
        raise Refused
    if not target.is_view or None in target.shape:
        raise Refused
    if len(value.shape) > len(target.shape):
        raise raised(nest, [target.term.array], len(value.shape) - len(target.shape))
    nest.needs.operands[target.term.array].written = True
    (target, value), _ = broadcast(nest, [target, value])
    assert isinstance(target.term, Access)
    return target.term, value


def store(nest: Nest, target: Shaped, symbol: str, value: Shaped) -> None:
    access, value = _fitted(nest, target, value)
    term = value.term
    if symbol:
        _check_absorbs(nest, {str(access.array)}, term, symbol)
    if symbol not in ("", "+", "-", "*"):
        term = nest.made_safe(term, value.shape, 1)
    nest.add_step(access, symbol, term)


def _check_absorbs(nest: Nest, targets: set[str] | frozenset[str], term: Term, symbol: str) -> None:
    kind = traits(term)
    if kind.loose:
        nest.needs.wide(kind.sources | targets)
    for target in sorted(targets):
        nest.needs.update(target, kind.sources, kind.fractional or symbol == "/")


def _folded(
    nest: Nest, symbol: str, term: Term, axes: tuple[Axis, ...], conditions: Sequence[Term]
) -> Reduce:
    function, kind = FAMILIES.get(symbol), traits(term)
    inner = (*conditions, *limits_of(axes))
    varying = axes_of(term).union(*map(axes_of, inner))
    varying |= {axis.segments.row for axis in varying if axis.segments}
    # A step that ignores a counter, as in a time loop, has no array to be reduced.
    if function is None or not varying >= set(axes):
        raise Refused
    if kind.narrows or function != "sum":
        for source in kind.sources:
            nest.needs.summable([source])
    if function != "sum":
        if any(axis.segments for axis in axes) or (kind.weak and not kind.fractional):
            raise Refused
        if function != "prod" and inner and not kind.fractional:
            nest.needs.summable(kind.sources, floats=True)  # to hold an infinity
    return Reduce(function, axes, term, inner, "loop")


def update_array(nest: Nest, target: Shaped, update: Update) -> bool:
    if not isinstance(target.term, Access):
        raise Refused
    axes = _unfollowed(nest, target.term)
    if not axes and not is_scatter(target.term):
        if update.in_place:
            store(nest, target, update.operator, nest.read(update.value))
        return update.in_place
    access, value = _fitted(nest, target, nest.read(update.value))
    if is_scatter(access) and update.operator not in ("+", "-"):
        raise Refused
    if update.operator in ("max", "min") and target.shape:
        raise Refused
    _check_absorbs(nest, {str(access.array)}, value.term, update.operator)
    term, outer = value.term, nest.conditions
    if axes:
        masks = [
            *nest.conditions,
            *limits_of(a for a in in_order(axes_of(access)) if a not in axes),
        ]
        inner = [mask for mask in masks if axes_of(mask) & set(axes)]
        term = _folded(nest, update.operator, term, axes, inner)
    nest.steps.append(Step(access, update.operator, term, nest.loops, outer, nest.line))
    return True


def accumulate(nest: Nest, target: ast.Name, update: Update) -> None:
    total = nest.totals[target.id]
    family = FAMILIES.get(update.operator)
    if family is None or total.operator not in ("", family):
        raise Refused
    if update.witness and (total.operator or nest.guesses.sequential):
        raise Refused
    total.operator = "witnessed" if update.witness else family
    if total.value is None:
        _accumulate_outside(nest, target, update)
        return
    value = nest.read(update.value)
    if isinstance(total.value.term, Scalar):
        with_dimensions(nest, value, len(total.value.shape))
    (held, value), shape = broadcast(nest, [total.value, value])
    if total.value.shape:
        nest.change_in_place(total.value, value)
    if shape and update.operator in ("max", "min"):
        raise Refused
    axes, conditions = nest.loops[total.depth :], nest.conditions[total.conditions :]
    folded = _folded(nest, update.operator, value.term, axes, conditions)
    start, kind = traits(held.term), traits(value.term)
    _check_absorbs(nest, start.sources, value.term, update.operator)
    if not (start.fractional and start.weak and not start.sources):
        for source in kind.sources:
            nest.needs.summable([source])
    # Adding to `0.0` is what makes a float of a sum of integers.
    is_float = kind.fractional or len(kind.sources) > 1
    is_plain = update.operator == "+" and _is_zero(held.term) and not kind.weak and kind.sources
    if is_plain and (is_float or shape or not start.fractional):
        if start.fractional and not kind.fractional:
            nest.needs.summable(kind.sources, floats=True)
        result: Term = folded
    elif update.operator in ("max", "min"):
        best, beats = _contest(nest, update, folded, held.term, total)
        result = elementwise(nest, SELECT, [beats, best, held]).term
    else:
        is_call = "." in update.operator
        template = Apply(update.operator, ()) if is_call else operator(update.operator)
        result = elementwise(nest, template, [Shaped(held.term), Shaped(folded)]).term
    total.value = nest.define(target.id, Shaped(result, shape))


def _is_zero(term: Term) -> bool:
    return isinstance(term, Scalar) and term.code in ("0", "0.", "0.0")


def _contest(
    nest: Nest, update: Update, folded: Reduce, held: Term, total: Total
) -> tuple[Shaped, Shaped]:
    """The best value that the loop finds, and whether it beats the one held before."""
    body = folded.body
    if update.witness:
        body = nest.define("candidates", Shaped(body), incidental=True).term
    best = nest.define(f"{update.operator}imum", Shaped(replace(folded, body=body)), True)
    symbol = ">" if update.operator == "max" else "<"
    beats = elementwise(nest, operator(symbol), [best, Shaped(held)])
    if update.witness:
        beats = nest.define("improved", beats, incidental=True)
        is_best = conjunction([*folded.conditions, operator("==", body, best.term)])
        _note_position(nest, update.witness, is_best, beats, total)
    return best, beats


def _note_position(
    nest: Nest, witness: ast.Assign, is_best: Term, improved: Shaped, best: Total
) -> None:
    """Where a running best was found: at the first iteration that gave it."""
    name = ast.unparse(witness.targets[0])
    total, axes = nest.totals.get(name), nest.loops[best.depth :]
    position = nest.read(witness.value).integer
    if not total or total.operator or total.depth != best.depth or len(axes) != 1:
        raise Refused
    if position != Affine.of(axes[0]) or axes[0].descending or axes[0].segments:
        raise Refused
    total.operator, first = "witnessed", Reduce("first", axes, is_best)
    if total.value is None:
        _rebind_if(nest, improved.term, name, Apply("counter", (first,), weak=True))
        return
    if total.value.shape:
        raise Refused
    counter = Shaped(Apply("counter", (first,), weak=True))
    total.value = nest.define(name, elementwise(nest, SELECT, [improved, counter, total.value]))


def _rebind_if(nest: Nest, condition: Term, name: str, value: Term) -> None:
    nest.steps.append(Step(Access(name, ()), REBIND, value, nest.loops, (condition,), nest.line))


def _accumulate_outside(nest: Nest, target: ast.Name, update: Update) -> None:
    whole = nest.whole(target, target.id)
    if whole.shape and not update.in_place:
        raise Refused
    value = nest.read(update.value)
    if whole.shape and not value.shape and open_arrays(nest, value.term):
        raise raised(nest, open_arrays(nest, value.term), len(whole.shape))
    if update.witness:
        if value.shape or traits(value.term).weak:
            raise Refused
        folded = _folded(nest, update.operator, value.term, nest.loops, nest.conditions)
        best, improved = _contest(nest, update, folded, Scalar(target.id), nest.totals[target.id])
        _rebind_if(nest, improved.term, target.id, best.term)
        return
    access, value = _fitted(nest, whole, value)
    kind = traits(value.term)
    if kind.weak and kind.sources and not kind.fractional:
        raise Refused  # a Python integer, or not, by the type of a parameter
    # Where only some terms are floats, the data decides whether the total is one.
    for source in kind.sources if kind.loose and kind.fractional else ():
        nest.needs.summable([source], floats=True)
    _check_absorbs(nest, {target.id}, value.term, update.operator)
    folded = _folded(nest, update.operator, value.term, nest.loops, nest.conditions)
    symbol = (
        update.operator if update.in_place or len(update.operator) > 1 else f"={update.operator}"
    )
    nest.steps.append(Step(access, symbol, folded, nest.loops, nest.conditions, nest.line))
