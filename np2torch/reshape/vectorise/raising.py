"""Where Python's arithmetic raises and that of arrays does not, the new code must check."""

from collections.abc import Sequence

from np2torch.analysis.affine import Affine, implies
from np2torch.reshape.vectorise.terms import (
    Access,
    Apply,
    Position,
    Scalar,
    Term,
    Variable,
    axes_of,
)
from np2torch.reshape.vectorise.traits import is_total

DIVISIONS = ("/", "//", "%")
_NEVER_RAISE = frozenset({"fabs", "hypot", "atan", "atan2", "tanh", "isnan", "isinf", "isfinite"})


def python_if(term: Term) -> list[str] | None:
    """The variables that must be Python numbers for the term to be one; None if it never is."""
    if isinstance(term, Scalar):
        return [] if term.python_number else [term.code] if term.may_be_weak else None
    if isinstance(term, Access) and isinstance(term.array, Variable):
        return None if term.array.carried else python_if(term.array.value)
    if isinstance(term, Position) or (isinstance(term, Apply) and term.weak):
        return []
    if not isinstance(term, Apply):
        return None
    if term.function == "fill":
        return python_if(term.operands[1])
    parts = [python_if(operand) for operand in term.operands[term.function == "where" :]]
    if None in parts or not (term.weak_like_operands or term.function == "counter"):
        return None
    return list(dict.fromkeys(name for part in parts for name in part or ()))


def may_raise(term: Apply, known: Sequence[Affine]) -> bool:
    """`known` holds values that are not negative."""
    if term.function not in DIVISIONS:
        library, _, name = term.function.partition(".")
        return term.weak and library == "numpy" and name not in _NEVER_RAISE
    if is_total(term) or not axes_of(term) or python_if(term) is None:
        return False
    divisor = term.operands[1]
    if isinstance(divisor, Scalar) and not divisor.is_literal:
        divisor = Position(Affine.of(divisor.code))
    return not (isinstance(divisor, Position) and implies(known, divisor.value.lowest() - 1))
