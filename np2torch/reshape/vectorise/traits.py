"""What decides the dtype of a term, and whether it is safe to compute where it is not needed."""

from dataclasses import dataclass, replace

from np2torch.reshape.vectorise.terms import (
    Access,
    Apply,
    Limit,
    Position,
    Reduce,
    Scalar,
    Stacked,
    Term,
    Variable,
    axes_of,
    children,
)

# Finite operands give a finite result and a finite gradient, overflow aside.
_TOTAL = frozenset(
    {"+", "-", "*", "neg", "pos", "not", "&", "|", "^", "~", "where", "fill", "counter"}
    | {f"numpy.{name}" for name in ("abs", "absolute", "sin", "cos", "tanh", "square", "where")}
    | {f"numpy.{name}" for name in ("maximum", "minimum", "clip", "conj", "floor", "ceil", "sign")}
)
_BOOLEAN_REDUCTIONS = ("any", "all")
_COUNTING_REDUCTIONS = ("argmin", "argmax", "count_nonzero", "first")
_FRACTIONAL_REDUCTIONS = ("mean", "std", "var", "median", "linalg.norm")


@dataclass(frozen=True)
class Traits:
    # The arrays and numbers, of unknown dtype, whose dtypes are promoted to give the term's.
    sources: frozenset[str] = frozenset()
    # All the arrays and numbers that it is computed from.
    inputs: frozenset[str] = frozenset()
    weak: bool = False  # may be a Python number in the original
    fractional: bool = False  # may be a float though every source is an integer
    boolean: bool = False
    # The original's dtype may differ between iterations, or from that of the whole array.
    loose: bool = False
    total: bool = True
    # It passes through a function such as `sqrt`, which makes narrow floats of narrow integers.
    narrows: bool = False


def is_total(term: Apply) -> bool:
    if term.function == "**":
        power = term.operands[1]
        return isinstance(power, Scalar) and power.code.removesuffix(".0").isdigit()
    if term.function in ("/", "//", "%"):
        divisor = term.operands[1]
        return isinstance(divisor, Scalar) and divisor.is_literal and bool(divisor.code.strip("0."))
    raises_on_infinity = term.weak and term.function in ("numpy.sin", "numpy.cos")
    return term.boolean or (term.function in _TOTAL and not raises_on_infinity)


def traits(term: Term) -> Traits:
    if isinstance(term, Scalar):
        inputs = frozenset(() if term.is_literal else {term.code})
        sources = frozenset() if term.python_number else inputs
        return Traits(sources, inputs, term.may_be_weak, term.fractional, term.boolean)
    if isinstance(term, Position | Limit):
        return Traits(weak=True, boolean=isinstance(term, Limit), loose=bool(term.value.axes))
    if isinstance(term, Access):
        if not isinstance(term.array, Variable):
            return Traits(frozenset({term.array}), frozenset({term.array}))
        term.array.traits = term.array.traits or traits(term.array.value)
        return term.array.traits
    if isinstance(term, Apply):
        return _applied(term)
    if isinstance(term, Reduce):
        return _reduced(term)
    joined = _joined([traits(child) for child in children(term)])
    fractional = joined.fractional or (isinstance(term, Stacked) and term.fractional)
    return Traits(joined.sources, joined.inputs, fractional=fractional, total=False, narrows=True)


def _joined(parts: list[Traits]) -> Traits:
    return Traits(
        frozenset().union(*(part.sources for part in parts)),
        frozenset().union(*(part.inputs for part in parts)),
        weak=all(part.weak for part in parts),
        fractional=any(part.fractional for part in parts),
        boolean=all(part.boolean for part in parts),
        total=all(part.total for part in parts),
        narrows=any(part.narrows for part in parts),
    )


def _applied(term: Apply) -> Traits:
    if term.function == "fill":
        return traits(term.operands[1])
    chooses = term.function in ("where", "numpy.where")
    parts = [traits(operand) for operand in term.operands[chooses:]]
    joined = _joined(parts)
    weak, mixed = joined.weak, False
    if term.function == "where":
        weak = any(part.weak for part in parts)
        mixed = len({(part.sources, part.fractional) for part in parts}) > 1
    weak = term.weak or (weak and term.weak_like_operands)
    whole = term.boolean or term.function == "int"
    return Traits(
        frozenset() if term.boolean or term.function in ("int", "float") else joined.sources,
        joined.inputs,
        weak,
        fractional=term.fractional or (joined.fractional and not whole),
        boolean=term.boolean or (joined.boolean and term.function in ("where", "&", "|", "^", "~")),
        loose=mixed or (weak and bool(axes_of(term))),
        narrows=not whole and (joined.narrows or (term.fractional and "." in term.function)),
        total=term.boolean or (joined.total and is_total(term)),
    )


def _reduced(term: Reduce) -> Traits:
    body = traits(term.body)
    if term.function in _BOOLEAN_REDUCTIONS + _COUNTING_REDUCTIONS:
        return Traits(inputs=body.inputs, boolean=term.function in _BOOLEAN_REDUCTIONS)
    weak = body.weak and term.origin == "loop"
    return replace(
        body,
        weak=weak,
        loose=weak,
        fractional=body.fractional or term.function in _FRACTIONAL_REDUCTIONS,
        boolean=body.boolean and term.function in ("max", "min"),
    )
