"""Running sums and first-order linear recurrences, which a scan computes in a few passes."""

from dataclasses import replace

from np2torch.analysis.affine import Affine, Axis
from np2torch.reshape.vectorise.requirements import Requirements
from np2torch.reshape.vectorise.terms import (
    Refused,
    Scan,
    Span,
    Step,
    Term,
    axes_of,
    is_call,
    literal,
    operator,
    substitute,
    walk,
)
from np2torch.reshape.vectorise.traits import traits

_ONE = literal(1)


def _times(factor: Term, other: Term) -> Term:
    return other if factor == _ONE else operator("*", factor, other)


def _linear_form(term: Term, previous: Term) -> tuple[Term, Term | None]:
    """The `a` and `b` of `a * previous + b`, where the term names `previous` once."""
    if term == previous:
        return _ONE, None
    if not is_call(term, "+", "-", "*", "/"):
        raise Refused
    symbol, on_right = term.function, previous in walk(term.operands[1])
    other = term.operands[not on_right]
    factor, rest = _linear_form(term.operands[on_right], previous)
    if symbol == "*":
        return _times(factor, other), rest and operator("*", rest, other)
    if symbol == "/":
        if on_right:
            raise Refused
        return operator("/", factor, other), rest and operator("/", rest, other)
    if symbol == "-" and on_right:
        return operator("neg", factor), operator("-", other, rest) if rest else other
    if rest:
        return factor, operator(symbol, rest, other)
    return factor, other if symbol == "+" else operator("neg", other)


def scan(needs: Requirements, axis: Axis, value: Term, previous: Term, first: Term) -> Scan:
    """The values of `value` along the axis, where `previous` is the one before, or `first`."""
    if axis.limits or axis.segments or sum(part == previous for part in walk(value)) != 1:
        raise Refused
    factor, rest = _linear_form(value, previous)
    series = rest or factor
    if axis not in axes_of(series) or traits(series).weak or (axis.descending and not rest):
        raise Refused
    if not axes_of(first) | axes_of(factor) <= axes_of(series):
        raise Refused
    whole = traits(value)
    needs.wide(whole.sources | traits(first).sources)
    if factor != _ONE or traits(first).fractional:
        needs.summable(traits(series).sources, floats=not traits(series).fractional)
    return Scan(axis, first, factor, rest or literal(0))


def as_scan(step: Step, needs: Requirements) -> Step:
    """The step as a scan, if it reads the element that the iteration before it wrote."""
    target, axis = step.target, step.loops[-1] if step.loops else None
    if not axis or step.variable or step.conditions or step.operator not in ("", "+", "-"):
        return step
    # A recurrence between whole rows has enough to do in each iteration already.
    if any(isinstance(index, Span) for index in target.indices):
        return step
    if axes_of(target) != set(step.loops) or any(loop.limits for loop in step.loops):
        return step
    back = 1 if axis.descending else -1
    previous = substitute(target, {axis: Affine.of(axis) + back})
    if previous not in walk(step.value):
        return step
    value = operator(step.operator, target, step.value) if step.operator else step.value
    first = substitute(target, {axis: axis.stop if axis.descending else axis.start - 1})
    kind = traits(value)
    needs.update(str(target.array), kind.sources, kind.fractional)
    return replace(step, operator="", value=scan(needs, axis, value, previous, first))
