"""Writing masks and reductions. A sum of products becomes `@` or `einsum`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from string import ascii_letters

from np2torch.analysis.affine import ZERO, Affine, Axis
from np2torch.reshape.vectorise.code import (
    Code,
    applied,
    axis_argument,
    call,
    transposed,
    verbatim,
)
from np2torch.reshape.vectorise.requirements import PREFIX
from np2torch.reshape.vectorise.terms import (
    Limit,
    Reduce,
    Refused,
    Term,
    addends,
    axes_of,
    in_order,
    is_call,
    literal,
    operator,
)
from np2torch.reshape.vectorise.traits import traits
from np2torch.reshape.vectorise.writer import Writer

_INFINITY = f"{PREFIX}.numpy.inf"
_NEUTRAL = {"sum": "0", "mean": "0", "prod": "1"}
_NEUTRAL |= {
    "max": f"-{_INFINITY}",
    "min": _INFINITY,
    "nanmax": f"-{_INFINITY}",
    "nanmin": _INFINITY,
}


def _triangle(writer: Writer, condition: Term, code: Code) -> Code | None:
    """The array with zeros where the condition fails, if that is on one side of a diagonal."""
    if not isinstance(condition, Limit) or set(condition.value.axes) != set(code.axes[-2:]):
        return None
    strides = [condition.value.stride(axis).constant for axis in code.axes[-2:]]
    if strides not in ([1, -1], [-1, 1]):
        return None
    corner = {axis: writer.extent(Affine.of(axis))[0] for axis in code.axes[-2:]}
    offset = condition.value.substitute(corner) * (strides[0] or 0)
    function = "numpy.tril" if strides[0] == 1 else "numpy.triu"
    return writer.result(call(function, code, *[offset] * (offset != ZERO)), code.axes)


def masked(writer: Writer, conditions: Sequence[Term], term: Term, fill: str) -> Code:
    with writer.under(conditions):
        code = writer.write(term)
    others = []
    for condition in conditions:
        triangle = _triangle(writer, condition, code) if fill == "0" else None
        code = triangle or code
        others += [] if triangle else [condition]
    if not others:
        return code
    with writer.under(condition for condition in conditions if condition not in others):
        mask = writer.mask(others, code.axes)
    return writer.called("numpy.where", mask, code, Code(verbatim(fill)))


def _over(writer: Writer, function: str, code: Code, axes: Sequence[Axis]) -> Code:
    if not set(in_order(axes)) <= set(code.axes):
        raise Refused
    node = call(f"numpy.{function}", code, **axis_argument(code, axes))
    return writer.result(node, [axis for axis in code.axes if axis not in axes])


def _by_segment(writer: Writer, term: Reduce, code: Code, axis: Axis) -> Code:
    assert axis.segments
    if term.function != "sum" or axis not in code.axes or len(term.axes) > 1:
        raise Refused
    writer.needs.summable(traits(term.body).sources)
    rest = [other for other in code.axes if other is not axis]
    node = call("sum_by_segment", transposed(code, [axis, *rest]), axis.segments.pointers)
    return writer.result(node, (axis.segments.row, *rest))


def _segmented(term: Reduce) -> list[Axis]:
    return [axis for axis in term.axes if axis.segments]


def write_reduction(writer: Writer, term: Reduce) -> Code:
    if term.function == "first":
        found = _over(writer, "argmax", writer.write(term.body), term.axes)
        start = writer.extent(Affine.of(term.axes[0]))[0]
        return found if start == ZERO else writer.combined("+", found, writer.integer(start))
    segmented = _segmented(term)
    if term.function == "sum" and not segmented and (contracted := _sum_of_products(writer, term)):
        return contracted
    writer.irregular.update(axis for axis in term.axes if axis.limits)
    counts = term.function == "sum" and term.conditions and term.body == literal(1)
    if counts:
        code = writer.mask(term.conditions)
    else:
        code = masked(writer, term.conditions, term.body, _NEUTRAL.get(term.function, ""))
    for axis in segmented:
        if axis.segments and axis.segments.row not in term.axes:
            return _by_segment(writer, term, code, axis)
    if term.function == "mean" and term.conditions:
        writer.needs.wide(traits(term.body).sources)
        count = writer.write(replace(term, function="sum", body=literal(1)))
        return writer.combined("/", _over(writer, "sum", code, term.axes), count)
    return _over(writer, term.function, code, term.axes)


def _factors(term: Term, summed: set[Axis]) -> tuple[list[Term], list[Term]]:
    """What is multiplied, and the divisors that the sum does not change."""
    if is_call(term, "*"):
        (first, above), (second, below) = (_factors(part, summed) for part in term.operands)
        return first + second, above + below
    if is_call(term, "/") and not axes_of(term.operands[1]):
        factors, divisors = _factors(term.operands[0], summed)
        return factors, [*divisors, term.operands[1]]
    return [term], []


def _grouped(factors: list[Term]) -> list[Term]:
    """Multiply factors together wherever that makes no larger array, down to two."""
    groups = sorted(factors, key=lambda factor: len(axes_of(factor)))
    for factor in list(groups):
        others = (g for g in groups if g is not factor and axes_of(factor) <= axes_of(g))
        host = next(others, None)
        if len(groups) > 2 and host and any(factor is group for group in groups):
            groups = [
                operator("*", factor, group) if group is host else group
                for group in groups
                if group is not factor
            ]
    return groups if len(factors) > 2 else factors


class _Product:
    """One product under a sum, split into what is contracted and what scales the result."""

    def __init__(self, writer: Writer, total: Reduce, body: Term) -> None:
        self._writer, self._total = writer, total
        summed = set(total.axes)
        self._all, self._divisors = _factors(body, summed)
        varies = (lambda f: axes_of(f)) if total.conditions else (lambda f: axes_of(f) & summed)
        self._scales = [factor for factor in self._all if not varies(factor)]
        self._factors = _grouped([factor for factor in self._all if varies(factor)])
        self._masks: list[list[Term]] = [[] for _ in self._factors]
        self.contracts = self._is_worthwhile() and all(map(self._place, total.conditions))

    def _is_worthwhile(self) -> bool:
        shapes = [axes_of(factor) for factor in self._factors]
        if len(shapes) < 2 or not set().union(*shapes) >= set(self._total.axes):
            return False
        if sum(traits(factor).boolean for factor in self._factors) > 1:
            return False
        if all(shape == shapes[0] for shape in shapes):
            is_dot = len(shapes[0]) == 1 and self._total.origin != "call"
            return is_dot and not self._total.conditions
        return True

    def _place(self, condition: Term) -> bool:
        """Mask one factor. Zero times the others is zero only where they are finite."""
        axes = axes_of(condition)
        host = next((n for n, f in enumerate(self._factors) if axes <= axes_of(f)), None)
        if host is None:
            return False
        self._masks[host].append(condition)
        kinds = [traits(part) for part in self._unmasked_by(host)]
        return not self._divisors and all(
            kind.total and not kind.inputs & self._writer.stored for kind in kinds
        )

    def _unmasked_by(self, host: int) -> list[Term]:
        return [*self._scales, *self._factors[:host], *self._factors[host + 1 :]]

    def write(self) -> Code:
        writer, needs = self._writer, self._writer.needs
        sources = [traits(factor).sources for factor in self._all]
        for group in [frozenset().union(*sources)] if len(sources) == 2 else sources:
            needs.summable(group)
        for host, masks in enumerate(self._masks):
            for part in self._unmasked_by(host) if masks else ():
                if writer.blocked and traits(part).inputs & needs.written:
                    raise Refused  # an earlier block may have changed what the check saw
                needs.finite(traits(part).inputs)
        shapes = [axes_of(factor) for factor in self._factors]
        writer.reuses_entries |= set().union(*shapes) not in shapes
        writer.irregular.update(axis for axis in self._total.axes if axis.limits)
        with writer.under(self._total.conditions):
            codes = [masked(writer, m, f, "0") for m, f in zip(self._masks, self._factors)]
        result = _contracted(writer, codes, self._total)
        if self._scales:
            scale = writer.write(reduce(partial(operator, "*"), self._scales))
            result = writer.combined("*", scale, result)
        for divisor in self._divisors:
            result = writer.combined("/", result, writer.write(divisor))
        return result


def _sum_of_products(writer: Writer, total: Reduce) -> Code | None:
    inner = total.body
    if isinstance(inner, Reduce) and inner.function == "sum" and not _segmented(inner):
        axes, conditions = total.axes + inner.axes, total.conditions + inner.conditions
        origin = "call" if "call" in (total.origin, inner.origin) else "dot"
        return _sum_of_products(writer, Reduce("sum", axes, inner.body, conditions, origin))
    parts = addends(total.body) if total.origin == "loop" else [(1, total.body)]
    products = [(sign, _Product(writer, total, body)) for sign, body in parts]
    if not all(product.contracts for _, product in products):
        return None
    result = products[0][1].write()
    for sign, product in products[1:]:
        result = writer.combined("+" if sign > 0 else "-", result, product.write())
    return result


def _contracted(writer: Writer, codes: list[Code], total: Reduce) -> Code:
    every = {axis for code in codes for axis in code.axes}
    kept = sorted(every - set(total.axes), key=writer.sort_key)
    writer.made += [set(code.axes) for code in codes] + [every] * (len(codes) > 2)
    # Unlike `@`, einsum broadcasts a slice of length one, as `np.sum(a * b)` does.
    if len(codes) == 2 and len(total.axes) == 1 and total.origin != "call":
        (summed,), (left, right) = total.axes, codes
        if set(left.axes) & set(right.axes) == {summed} and max(len(c.axes) for c in codes) < 3:
            if len(kept) == 2 and kept[0] not in left.axes:
                left, right = right, left
            elif len(kept) == 1 and max(codes, key=lambda c: len(c.axes)).axes[-1] is summed:
                left, right = sorted(codes, key=lambda code: -len(code.axes))
            elif len(kept) == 1:
                left, right = sorted(codes, key=lambda code: len(code.axes))
            left, right = transposed(left, [*kept, summed]), transposed(right, [summed, *kept])
            return writer.result(applied("@", left.node, right.node), kept)
    letters = _letters(every)
    inputs = ",".join("".join(letters[axis] for axis in code.axes) for code in codes)
    subscripts = f'"{inputs}->{"".join(letters[axis] for axis in kept)}"'
    return writer.result(call("numpy.einsum", subscripts, *codes), kept)


def _letters(axes: set[Axis]) -> dict[Axis, str]:
    """The counters' own names where they are single letters."""
    letters: dict[Axis, str] = {}
    for axis in sorted(axes, key=lambda axis: (len(axis.name) != 1, axis.serial)):
        choices = (c for c in axis.name[:1] + "pqrstuvw" + ascii_letters if c in ascii_letters)
        letters[axis] = next(choice for choice in choices if choice not in letters.values())
    return letters
