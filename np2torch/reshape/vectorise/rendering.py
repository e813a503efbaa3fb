"""The statements that replace a loop nest, in blocks where all of it at once would be large."""

import textwrap
from dataclasses import dataclass

from np2torch.analysis.affine import Axis
from np2torch.reshape.vectorise.code import Code, method, transposed
from np2torch.reshape.vectorise.nest import Nest, Shaped
from np2torch.reshape.vectorise.requirements import PREFIX
from np2torch.reshape.vectorise.terms import (
    Access,
    Position,
    Refused,
    Scalar,
    Span,
    Step,
    Term,
    Variable,
    substitute,
)
from np2torch.reshape.vectorise.traits import traits
from np2torch.reshape.vectorise.write_steps import write_step
from np2torch.reshape.vectorise.write_terms import write_term
from np2torch.reshape.vectorise.writer import Writer

# An axis no longer than this, such as a coordinate, only multiplies memory by a small number.
_SHORT = 4
# More temporaries than this, each as large as an operand, are too many to hold at once.
_MOST_TEMPORARIES = 4


@dataclass(frozen=True)
class Rendered:
    code: str
    in_blocks: bool


def final_term(value: Shaped | None) -> Term:
    """What a name holds after the last iteration."""
    if value is None:
        raise Refused
    term = value.term
    if isinstance(term, Position):
        last = {a: a.start if a.descending else a.stop - 1 for a in term.value.axes}
        return substitute(term, last)
    if isinstance(term, Scalar) and not value.shape:
        return term
    if not isinstance(term, Access) or not isinstance(term.array, Variable) or traits(term).loose:
        raise Refused
    if any(axis.limits or axis.segments for axis in value.axes):
        raise Refused
    return term.array.read_last([axis for axis in term.array.axes if axis not in value.axes])


def _new_writer(nest: Nest) -> Writer:
    private = nest.assigned - set(nest.needs.operands) - {step.target.array for step in nest.steps}
    return Writer(nest.needs, nest.context.visible_names - private, write_term)


def _write_steps(nest: Nest, writer: Writer, steps: list[Step], kept: set[Variable]) -> None:
    last_use = {a.array: place for place, step in enumerate(steps) for a in step.reads()}
    lines = range(nest.loop.lineno, (nest.loop.end_lineno or 0) + 1)
    comments = [(n, text) for n in lines if (text := nest.context.parsed.comments.get(n))]
    for place, step in enumerate(steps):
        while comments and comments[0][0] <= step.line:
            writer.lines.append(comments.pop(0)[1])
        expired = [v for v in writer.temporaries if last_use.get(v, 0) <= place and v not in kept]
        write_step(writer, step, expired)
    writer.lines += (text for _, text in comments)


def _long(axes: set[Axis]) -> set[Axis]:
    lengths = {axis: (axis.stop - axis.start).constant for axis in axes}
    return {axis for axis, length in lengths.items() if length is None or length > _SHORT}


def _iteration_size(writer: Writer, outer: Axis, steps: list[Step]) -> str | None:
    """The elements made per outer iteration, where making them all at once may take too much."""
    large = [
        axes
        for axes in writer.made
        if not any(_long(axes) <= existing for existing in [set(), *writer.existing])
    ]
    temporaries = [set(step.variable.axes) for step in steps if step.variable]
    arrays = [axes for axes in temporaries if outer in axes and len(axes) > 1]
    if len(arrays) > _MOST_TEMPORARIES and not any(a.segments for axes in arrays for a in axes):
        large += arrays
    if not large:
        return None
    if any(axis.segments for axes in writer.made + writer.existing for axis in axes):
        raise Refused
    if not any(outer in axes for axes in large):
        # Blocks would not help, but no more dimensions than an operand has is no great risk.
        if max(map(len, large)) > max(map(len, writer.existing), default=0):
            raise Refused
        return None
    return _as_product(max((axes for axes in large if outer in axes), key=len) - {outer})


def _as_product(axes: set[Axis]) -> str:
    lengths = [axis.stop - axis.start for axis in sorted(axes, key=lambda axis: axis.serial)]
    texts = [str(n) if len(n.terms) == 1 and "/" not in str(n) else f"({n})" for n in lengths]
    return " * ".join(texts) if len(lengths) != 1 else str(lengths[0])


def render(nest: Nest, outer: Axis, steps: list[Step], finals: dict[str, Term]) -> Rendered:
    kept = {a for term in finals.values() if isinstance(a := getattr(term, "array", 0), Variable)}
    # A first pass shows how large the arrays get, and which masks are needed more than once.
    trial, writer = _new_writer(nest), _new_writer(nest)
    _write_steps(nest, trial, steps, kept)
    writer.shared_masks = {mask for mask, uses in trial.mask_uses.items() if uses > 1}
    size = _iteration_size(trial, outer, steps)
    if size is None:
        _write_steps(nest, writer, steps, kept)
    else:
        start, stop = writer.run_in_blocks(outer)
        _write_steps(nest, writer, steps, kept)
        blocks = f"{PREFIX}.split_range({outer.start}, {outer.stop}, item_size={size or 1})"
        source = f"reversed({blocks})" if outer.descending else blocks
        body = textwrap.indent("\n".join(writer.lines), "    ")
        writer.lines = [f"for {start}, {stop} in {source}:", body]
    for name, term in finals.items():
        order = [index.axis for index in getattr(term, "indices", ()) if isinstance(index, Span)]
        value = transposed(writer.write(term), order)
        if name != str(value):
            writer.lines.append(f"{name} = {Code(method(value.node, 'copy')) if order else value}")
    return Rendered("\n".join(writer.lines), size is not None)
