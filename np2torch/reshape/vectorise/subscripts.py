"""Reading `a[...]`: each index becomes a position, a slice along a new axis or a gather."""

import ast
from dataclasses import replace

from np2torch.analysis.affine import ZERO, Affine, Axis
from np2torch.reshape.vectorise.guessing import (
    as_mask,
    with_dimensions,
)
from np2torch.reshape.vectorise.integers import (
    as_affine,
    bounds,
    counted,
    require_integer,
    segment,
)
from np2torch.reshape.vectorise.nest import Nest, Shape, Shaped
from np2torch.reshape.vectorise.shapes import broadcast
from np2torch.reshape.vectorise.terms import Access, Index, Refused, Span, arrays_in, axes_of
from np2torch.reshape.vectorise.traits import traits
from np2torch.syntax.walking import index_nodes

_EVERYTHING = ast.Slice(None, None, None)


def read_subscript(nest: Nest, node: ast.Subscript) -> Shaped:
    name = nest.outside_name(node.value)
    base = nest.whole(node.value, name) if name else nest.read(node.value)
    if base.selection:
        raise Refused
    if not name and isinstance(base.term, Access) and isinstance(base.term.array, str):
        nest.needs.may_be_nested_lists(base.term.array)
    parts = index_nodes(node)
    is_ellipsis = [isinstance(part, ast.Constant) and part.value is Ellipsis for part in parts]
    count = sum(not nest.context.is_new_axis(part) for part in parts) - sum(is_ellipsis)
    rest = [_EVERYTHING] * (len(with_dimensions(nest, base, count).shape) - count)
    place = is_ellipsis.index(True) if any(is_ellipsis) else len(parts)
    return _indexed(nest, base, [*parts[:place], *rest, *parts[place + 1 :]])


def unpacked(nest: Nest, row: Shaped, count: int) -> list[Shaped]:
    """The entries of a row of an array, which must have exactly that many."""
    axis, term = with_dimensions(nest, row).shape[0], row.term
    if not axis or not isinstance(term, Access) or not isinstance(term.array, str):
        raise Refused
    if Span(axis) not in term.indices or row.selection:
        raise Refused
    nest.needs.may_be_nested_lists(term.array)
    nest.needs.equal(nest.length(term.array, term.indices.index(Span(axis))), Affine.of(count))
    rest = [_EVERYTHING] * (len(row.shape) - 1)
    return [_indexed(nest, row, [ast.Constant(place), *rest]) for place in range(count)]


def _is_everything(part: ast.expr) -> bool:
    return isinstance(part, ast.Slice) and not (part.lower or part.upper or part.step)


def _indexed(nest: Nest, base: Shaped, parts: list[ast.expr]) -> Shaped:
    term, old_axes = base.term, iter(base.shape)
    pieces: list[Shape] = []
    single: list[int] = []  # the pieces that NumPy counts as advanced, once one is an array
    is_view = base.is_view
    for part in parts:
        if nest.context.is_new_axis(part):
            pieces.append((None,))
            continue
        axis = next(old_axes)
        if _is_everything(part):
            pieces.append((axis,))
            continue
        if not axis or not isinstance(term, Access) or Span(axis) not in term.indices:
            raise Refused
        dim = term.indices.index(Span(axis))
        index: Index
        if isinstance(part, ast.Slice):
            index, new = _sliced(nest, term, dim, part)
            pieces.append((new,))
        else:
            chosen = _chosen(nest, part)
            if chosen.integer is None and traits(chosen.term).boolean:
                return _selected(nest, base, chosen, parts)
            index = _position(nest, term, dim, chosen)
            single.append(len(pieces))
            pieces.append(chosen.shape)
            is_view &= not chosen.shape
        if not isinstance(term.array, str) and not (axis.opaque and _is_fixed(index)):
            raise Refused
        term = replace(term, indices=(*term.indices[:dim], index, *term.indices[dim + 1 :]))
    gathers = [place for place in single if pieces[place]]
    if len(gathers) > 1 or (gathers and single[-1] - single[0] >= len(single)):
        raise Refused
    return Shaped(term, tuple(axis for piece in pieces for axis in piece), is_view)


def _is_fixed(index: Index) -> bool:
    return isinstance(index, Affine) and not index.axes


def _chosen(nest: Nest, part: ast.expr) -> Shaped:
    position = as_affine(nest, part)
    return nest.read(part) if position is None else Shaped(Access("", ()), integer=position)


def _position(nest: Nest, access: Access, dim: int, chosen: Shaped) -> Index:
    if chosen.integer is not None:
        return require_integer(nest, chosen.integer)
    kind = traits(chosen.term)
    if kind.boolean or kind.fractional or chosen.selection or not isinstance(access.array, str):
        raise Refused
    if None in chosen.shape or (nest.conditions and not axes_of(chosen.term)):
        raise Refused
    nest.needs.indices(kind.sources)
    safe = nest.made_safe(chosen.term, chosen.shape, 0)
    if safe is not chosen.term:
        nest.needs.length(access.array, dim, Affine.of(1))
    return safe


def _selected(nest: Nest, base: Shaped, mask: Shaped, parts: list[ast.expr]) -> Shaped:
    """The rows of `base` that a boolean vector picks, which only a reduction can use."""
    if not mask.shape:
        raise as_mask(nest, mask.term)
    if len(mask.shape) != 1 or not all(map(_is_everything, parts[1:])):
        raise Refused
    column = replace(mask, shape=mask.shape + (None,) * (len(base.shape) - 1))
    (base, mask), shape = broadcast(nest, [base, column])
    nest.must_not_change |= arrays_in(base.term) | traits(mask.term).inputs
    return Shaped(base.term, shape, selection=mask.term)


def _from_end(bound: Affine, length: Affine) -> Affine:
    return length + bound if (bound.constant or 0) < 0 else bound


def _sliced(nest: Nest, access: Access, dim: int, part: ast.Slice) -> tuple[Index, Axis]:
    if not isinstance(access.array, str):
        raise Refused
    length = nest.length(access.array, dim)
    if (
        part.lower
        and part.upper
        and not part.step
        and (axis := segment(nest, part.lower, part.upper))
    ):
        return Affine.of(axis), axis
    lowers = bounds(nest, part.lower, "max") if part.lower else [ZERO]
    uppers = bounds(nest, part.upper, "min") if part.upper else [length]
    if not any(bound.axes for bound in lowers + uppers):
        return _span(nest, part, lowers[0], uppers[0], length)
    if part.step:
        raise Refused
    if len(lowers) == 1:
        lowers = [_from_end(lowers[0], length)]
        nest.needs.non_negative(require_integer(nest, lowers[0]).lowest())
    elif not any(low.constant is not None and low.constant >= 0 for low in lowers):
        raise Refused
    if len(uppers) == 1:
        uppers = [_from_end(uppers[0], length)]
    for high in uppers:
        nest.needs.non_negative(require_integer(nest, high).lowest())
    end = next((high for high in uppers if not high.axes), uppers[0].highest())
    if _runs_past(end, length):
        uppers.append(length)
    else:
        nest.needs.length(access.array, dim, end)
    axis, position = counted(nest, lowers, uppers)
    return position, axis


def _runs_past(end: Affine, length: Affine) -> bool:
    """Whether the code seems to count on a slice being cut short at the end of its array."""
    excess = end - length
    symbolic = [factor for monomial, factor in excess.terms.items() if monomial]
    return min(symbolic) > 0 if symbolic else (excess.constant or 0) > 0


def _span(
    nest: Nest, part: ast.Slice, lower: Affine, upper: Affine, length: Affine
) -> tuple[Span, Axis]:
    axis = Axis(ZERO, length, opaque=True)
    code = f"{lower if part.lower else ''}:{upper if part.upper else ''}"
    if not part.step:
        ends = (end if node else None for end, node in ((lower, part.lower), (upper, part.upper)))
        return Span(axis, code, *ends), axis
    step = as_affine(nest, part.step)
    if step is None or step.axes:
        raise Refused
    return Span(axis, f"{code}:{step}"), axis
