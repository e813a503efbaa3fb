"""Guesses at ranks that inference does not know. A wrong one only fails the run-time check."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from np2torch.analysis.values import ARRAY
from np2torch.reshape.vectorise.terms import Access, Scalar, Span, Term, Variable, children, is_call
from np2torch.reshape.vectorise.traits import traits

if TYPE_CHECKING:
    from np2torch.reshape.vectorise.nest import Nest, Shaped


class Reread(Exception):
    """The nest must be read again, with what this reading has shown."""


def raised(nest: Nest, names: Iterable[str], by: int = 1) -> Reread:
    for name in names:
        nest.guesses.ranks[name] = nest.needs.operands[name].rank + by
    return Reread()


def _is_open(nest: Nest, name: object) -> bool:
    operand = nest.needs.operands.get(name) if isinstance(name, str) else None
    return operand is not None and operand.value.rank is None and operand.value.may_be(ARRAY)


def _parts(term: Term) -> Iterator[Term]:
    """The term and what it is computed from, through temporaries but not through indices."""
    pending, seen = [term], set()
    while pending:
        yield (part := pending.pop())
        if not isinstance(part, Access):
            pending += children(part)
        elif isinstance(part.array, Variable) and part.array not in seen:
            seen.add(part.array)
            pending.append(part.array.value)


def bare_name(nest: Nest, term: Term) -> str | None:
    """The operand of unknown rank that the term is, with no index."""
    if isinstance(term, Access) and all(
        isinstance(i, Span) and i.code == ":" for i in term.indices
    ):
        return str(term.array) if _is_open(nest, term.array) else None
    return term.code if isinstance(term, Scalar) and _is_open(nest, term.code) else None


def open_arrays(nest: Nest, term: Term) -> set[str]:
    arrays = (part.array for part in _parts(term) if isinstance(part, Access))
    return {str(array) for array in arrays if _is_open(nest, array)}


def with_dimensions(nest: Nest, value: Shaped, least: int = 1) -> Shaped:
    missing = least - len(value.shape)
    if missing <= 0:
        return value
    # In `centres - points[i]`, further axes belong to the array that is taken whole.
    sums = (part for part in _parts(value.term) if is_call(part, "+", "-"))
    whole = {name for part in sums for side in children(part) if (name := bare_name(nest, side))}
    if whole and value.shape:
        raise raised(nest, whole, missing)
    names = open_arrays(nest, value.term) or traits(value.term).sources
    raise raised(nest, names, 1 if whole else missing)


def as_matrix(nest: Nest, product: Term) -> Reread:
    """For a product of vectors that is multiplied again, as in `v @ m @ v`."""
    factors = children(children(product)[0])
    whole = {name for factor in factors if (name := bare_name(nest, factor))}
    return raised(nest, whole or open_arrays(nest, product))


def as_mask(nest: Nest, term: Term) -> Reread:
    """For a comparison of numbers that is used as an index."""
    tests = (part for part in _parts(term) if not isinstance(part, Access) and traits(part).boolean)
    return raised(nest, {n for t in tests for side in children(t) if (n := bare_name(nest, side))})


def pair(nest: Nest, symbol: str, value: Shaped, partner: Shaped) -> None:
    """A name that is added to a row, or that weights one in a sum, is likely an array too."""
    name = bare_name(nest, value.term)
    if not name or not partner.is_view or not (nest.in_reduction or symbol in "+-"):
        return
    windows = [axis for axis in partner.axes if not axis.opaque]
    rank = len(partner.shape) - partner.shape.index(windows[0]) if windows else len(partner.shape)
    if rank > len(value.shape) and (windows or not value.shape):
        raise raised(nest, [name], rank - len(value.shape))
