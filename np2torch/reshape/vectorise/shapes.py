"""Broadcasting, products and reductions within one iteration, as operations on named axes."""

from collections.abc import Sequence
from dataclasses import replace

from np2torch.analysis.affine import Affine, Axis
from np2torch.reshape.vectorise.guessing import (
    as_matrix,
    open_arrays,
    raised,
    with_dimensions,
)
from np2torch.reshape.vectorise.nest import Nest, Shape, Shaped
from np2torch.reshape.vectorise.raising import may_raise
from np2torch.reshape.vectorise.terms import (
    Apply,
    Reduce,
    Refused,
    Scalar,
    Term,
    axes_of,
    limits_of,
    operator,
)
from np2torch.reshape.vectorise.traits import is_total, traits


def _first(axis: Axis) -> Affine:
    return axis.lowers[0] if axis.lowers else axis.start


def _count(axis: Axis) -> Affine:
    return (axis.uppers[0] if axis.uppers else axis.stop) - _first(axis)


def _least_count(axis: Axis) -> Affine:
    if len(axis.lowers) > 1 or len(axis.uppers) > 1:
        raise Refused
    return _count(axis).lowest()


def matched(nest: Nest, kept: Axis, other: Axis) -> Affine:
    """`other` in terms of `kept`, where an operation pairs their positions."""
    if other.opaque:
        if kept.limits or kept.segments:
            raise Refused
        return Affine.of(kept)
    if kept.segments != other.segments:
        raise Refused
    if any(len(ends) > 1 for axis in (kept, other) for ends in (axis.lowers, axis.uppers)):
        if any(getattr(kept, end) != getattr(other, end) for end in _ENDS):
            raise Refused
        return Affine.of(kept)
    nest.needs.equal(_count(kept), _count(other))
    return Affine.of(kept) - _first(kept) + _first(other)


_ENDS = ("start", "stop", "lowers", "uppers")


def _representative(axes: Sequence[Axis]) -> Axis:
    return next((axis for axis in axes if not axis.opaque), axes[0])


def broadcast(nest: Nest, values: Sequence[Shaped]) -> tuple[list[Shaped], Shape]:
    if any(value.selection for value in values):
        raise Refused
    rank = max(len(value.shape) for value in values)
    padded = [(None,) * (rank - len(value.shape)) + value.shape for value in values]
    columns = [[axis for axis in column if axis] for column in zip(*padded)]
    shape = tuple(_representative(column) if column else None for column in columns)
    moved = [
        value.along({a: matched(nest, b, a) for a, b in zip(own, shape) if a and b and a is not b})
        for value, own in zip(values, padded)
    ]
    return moved, shape


def elementwise(nest: Nest, template: Apply, values: Sequence[Shaped]) -> Shaped:
    """The template's function of the values."""
    moved, shape = broadcast(nest, values)
    term = replace(template, operands=tuple(value.term for value in moved))
    _check_promotion(nest, term)
    if not is_total(term) or (term.function == "*" and nest.conditions and nest.screens_values):
        if nest.conditions and not axes_of(term) and traits(term).weak:
            raise Refused  # Python's own arithmetic may raise, where the original avoids it
        # A zero gradient times an infinite one is NaN, so unused operands must be harmless.
        first = int(term.function in ("/", "//", "%"))
        checked = may_raise(term, nest.needs.known)
        if checked and any(axis.segments for axis in {*nest.loops} - axes_of(term.operands[-1])):
            raise Refused  # the original does not compute it for an empty segment
        safe = (nest.made_safe(operand, shape, 1, checked) for operand in term.operands[first:])
        term = replace(term, operands=(*term.operands[:first], *safe), checked=checked)
    return Shaped(term, shape)


def _check_promotion(nest: Nest, term: Apply) -> None:
    """Counters are Python integers in the original, but int64 arrays here."""
    chooses = term.function in ("where", "numpy.where")
    parts = [traits(operand) for operand in term.operands[chooses:]]
    loose = [part for part in parts if part.loose]
    logical = term.function in ("&", "|", "^", "where") or term.boolean
    if loose and not logical and all(part.boolean for part in parts):
        raise Refused
    if term.function in ("**", "<<") and loose and all(part.weak for part in parts):
        power = term.operands[1]
        small = isinstance(power, Scalar) and power.code in ("2", "2.0", "3")
        if term.function == "<<" or not (small or _is_positive_float(term.operands[0])):
            raise Refused  # Python's integers do not overflow, and its powers may be complex
    exact = term.boolean and not any(part.fractional or part.sources for part in loose)
    if loose and not exact:
        nest.needs.wide({name for part in parts for name in part.sources})


def _is_positive_float(term: Term) -> bool:
    return isinstance(term, Scalar) and term.is_literal and term.fractional and term.code[0] != "-"


def matrix_product(nest: Nest, left: Shaped, right: Shaped, batches: bool = True) -> Shaped:
    for side in (left, right):
        if not side.shape and isinstance(side.term, Reduce) and side.term.origin == "dot":
            raise as_matrix(nest, side.term)
    if not left.shape and not right.shape:
        with_dimensions(nest, Shaped(operator("*", left.term, right.term)))
    left, right = with_dimensions(nest, left), with_dimensions(nest, right)
    if None in left.shape + right.shape or (not batches and len(right.shape) > 2):
        raise Refused
    if len(left.shape) == 1 and left.axes[0].limits and right.axes[0].opaque:
        raise raised(nest, open_arrays(nest, left.term))  # as in `keys[:i] @ query`
    rows = left.shape[-2:-1]
    columns = right.shape[-1:] if len(right.shape) > 1 else ()
    inner = right.shape[-2:][:1]
    spread = (
        replace(left, shape=left.shape + (None,) * len(columns)),
        replace(right, shape=right.shape[:-2] + (None,) * len(rows) + inner + columns),
    )
    (left, right), shape = broadcast(nest, spread)
    product = elementwise(nest, operator("*"), [Shaped(left.term), Shaped(right.term)]).term
    nest.needs.summable(traits(product).sources)
    if traits(left.term).boolean and traits(right.term).boolean:
        raise Refused
    return reduced(nest, "sum", Shaped(product, shape), [-1 - len(columns)], origin="dot")


def reduced(
    nest: Nest,
    function: str,
    value: Shaped,
    dims: Sequence[int] | None,
    keep: bool = False,
    origin: str = "call",
) -> Shaped:
    least = max((max(dim + 1, -dim) for dim in dims or ()), default=1)
    shape = with_dimensions(nest, value, least).shape
    chosen = range(len(shape)) if dims is None else [dim % len(shape) for dim in dims]
    axes = tuple(axis for dim in sorted(chosen) if (axis := shape[dim]))
    if len(axes) != len(chosen) or not axes or not axes_of(value.term) >= set(axes):
        raise Refused
    limits = tuple(limits_of(axes))
    if limits and function in ("max", "min"):
        for axis in axes:
            nest.needs.non_negative(_least_count(axis) - 1)
        nest.needs.summable(traits(value.term).sources, floats=True)  # to hold an infinity
    elif (limits or any(axis.segments for axis in axes)) and function not in ("sum", "mean"):
        raise Refused
    if function in ("argmin", "argmax") and len(axes) > 1:
        raise Refused
    if traits(value.term).loose:
        nest.needs.wide(traits(value.term).sources)
    kept = [None if dim in chosen else axis for dim, axis in enumerate(shape)]
    left = tuple(axis for dim, axis in enumerate(kept) if keep or dim not in chosen)
    return Shaped(Reduce(function, axes, value.term, limits, origin), left)
