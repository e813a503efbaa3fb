"""The statements that replace a loop nest, in blocks where all of it at once would be large."""

import ast
import textwrap
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from np2torch.analysis.affine import Axis
from np2torch.reshape.vectorise.code import Code, method, transposed
from np2torch.reshape.vectorise.context import dotted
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
    in_order,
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
# To mask or gather a longer slice costs more than the call that it saves.
_LONGEST_IRREGULAR = 1000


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
    private -= {axis.name for step in nest.steps for axis in step.rounds}
    return Writer(nest.needs, nest.context.visible_names - private, write_term)


def _indented(lines: list[str]) -> str:
    return textwrap.indent("\n".join(lines), "    ")


def _header(axis: Axis) -> str:
    if axis.descending:
        return f"for {axis.name} in range({axis.stop - 1}, {axis.start - 1}, -1):"
    return f"for {axis.name} in range({f'{axis.start}, '.removeprefix('0, ')}{axis.stop}):"


def _write_steps(nest: Nest, writer: Writer, steps: list[Step], kept: set[Variable]) -> None:
    last_use = {a.array: place for place, step in enumerate(steps) for a in step.reads()}
    lines = range(nest.loop.lineno, (nest.loop.end_lineno or 0) + 1)
    comments = [(n, text) for n in lines if (text := nest.context.parsed.comments.get(n))]
    # A later round may read a temporary again, so then no name is ever free.
    reuses_names = not any(step.rounds for step in steps)

    def write(numbered: Iterable[tuple[int, Step]], depth: int) -> None:
        for rounds, group in groupby(numbered, lambda item: item[1].rounds[depth : depth + 1]):
            if rounds:
                first = len(writer.lines)
                write(group, depth + 1)
                writer.lines[first:] = [_header(rounds[0]), _indented(writer.lines[first:])]
                continue
            for place, step in group:
                while comments and comments[0][0] <= step.line:
                    writer.lines.append(comments.pop(0)[1])
                unused = (v for v in writer.temporaries if last_use.get(v, 0) <= place)
                write_step(writer, step, [v for v in unused if reuses_names and v not in kept])

    write(enumerate(steps), 0)
    writer.lines += (text for _, text in comments)


def _require_short(nest: Nest, slices: set[Axis]) -> None:
    for axis in in_order(slices):
        if not axis.opaque and not axis.segments:
            nest.needs.non_negative(axis.start - axis.stop + _LONGEST_IRREGULAR)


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
    if not trial.reuses_entries:
        _require_short(nest, trial.irregular - {axis for step in steps for axis in step.loops})
    size = _iteration_size(trial, outer, steps)
    if size is None:
        _write_steps(nest, writer, steps, kept)
    else:
        start, stop = writer.run_in_blocks(outer)
        _write_steps(nest, writer, steps, kept)
        blocks = f"{PREFIX}.split_range({outer.start}, {outer.stop}, item_size={size or 1})"
        source = f"reversed({blocks})" if outer.descending else blocks
        writer.lines = [f"for {start}, {stop} in {source}:", _indented(writer.lines)]
    for name, term in finals.items():
        order = [index.axis for index in getattr(term, "indices", ()) if isinstance(index, Span)]
        value = transposed(writer.write(term), order)
        if name != str(value):
            writer.lines.append(f"{name} = {Code(method(value.node, 'copy')) if order else value}")
    code = "\n".join(writer.lines)
    _note_broadcasts(nest, writer, code)
    return Rendered(code, size is not None)


def _note_broadcasts(nest: Nest, writer: Writer, code: str) -> None:
    """A name that was guessed to be an array may be a number, if the code is the same for both."""
    mentions = Counter(dotted(node) for node in ast.walk(ast.parse(code)))
    lengths = " ".join(map(str, [*nest.needs.inequalities, *nest.needs.equalities]))
    for name, operand in nest.needs.operands.items():
        is_guess = name in nest.guesses.ranks and not (operand.written or operand.needed)
        is_measured = any(str(length) in lengths for length in operand.lengths)
        if is_guess and not is_measured and 0 < mentions[name] == writer.broadcasts[name]:
            operand.is_broadcast = True
