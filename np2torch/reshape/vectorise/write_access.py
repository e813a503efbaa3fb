"""Writing a reference to an array as slices where possible, else as windows or a gather."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from np2torch.analysis.affine import ZERO, Affine, Axis, implies
from np2torch.reshape.vectorise.code import Code, Part, call, subscripted, verbatim
from np2torch.reshape.vectorise.terms import Access, Index, Refused, Span, Variable, axes_of
from np2torch.reshape.vectorise.writer import Writer


@dataclass(frozen=True)
class _Clipped:
    """An index that is out of bounds in some of the iterations that do not use it."""

    value: Affine
    lowest: Affine
    highest: Affine


def _bounded(
    writer: Writer, array: str, dim: int, index: Affine, may_clip: bool
) -> tuple[Affine | _Clipped, bool]:
    """Require the index to be in bounds. Also tells whether it counts from the end."""
    needs, lowest, highest = writer.needs, index.lowest(), index.highest()
    if not index.axes:
        if writer.is_conditional or array in needs.written:
            needs.length(array, dim, -index if (index.constant or 0) < 0 else index + 1)
        return index, False
    limits, known = writer.limits if may_clip else (), needs.known
    for limit in () if implies(known, lowest) else limits:
        if not (low := index - limit).axes and not implies(known, lowest - low):
            lowest = low
    for limit in () if implies(known, needs.operands[array].lengths[dim] - highest - 1) else limits:
        if not (high := index + limit).axes and not implies(known, high - highest):
            highest = high
    clipped = (lowest, highest) != (index.lowest(), index.highest())
    wraps = bool(lowest.terms) and max(lowest.terms.values()) < 0
    if wraps and array not in needs.written:
        needs.length(array, dim, -lowest)
    else:
        needs.non_negative(lowest)
    needs.length(array, dim, highest + 1)
    if clipped:
        needs.non_negative(highest - lowest)
    return (_Clipped(index, lowest, highest) if clipped else index), wraps


def _is_counter(index: Affine) -> bool:
    return [index] == [Affine.of(axis) for axis in index.axes]


def _window_axes(index: Affine) -> tuple[Axis, Axis] | None:
    """The axis that moves the window and the one within it."""
    if len(index.axes) != 2 or not all(map(index.rises_with, index.axes)):
        return None
    pairs = (index.axes, index.axes[::-1])
    return next(((a, b) for a, b in pairs if index.stride(b).constant == 1), None)


def _slice(writer: Writer, array: str, dim: int, index: Affine) -> str:
    start, stop = writer.extent(index)
    from_end = (stop - writer.needs.operands[array].lengths[dim]).constant
    end = stop if from_end is None or stop.constant is not None else from_end or ""
    text = f"{'' if start == ZERO else start}:{end}"
    stride = index.stride(index.axes[0])
    return text if len(index.axes) > 1 or stride.constant == 1 else f"{text}:{stride}"


def _index_array(writer: Writer, index: Index | _Clipped) -> Code:
    if isinstance(index, _Clipped):
        values = writer.integer(index.value)
        return Code(call("numpy.clip", values, index.lowest, index.highest), values.axes)
    if isinstance(index, Span):
        raise Refused
    return writer.integer(index) if isinstance(index, Affine) else writer.write(index)


def _note_existing(writer: Writer, indices: Sequence[Index]) -> None:
    """No array is larger than the one indexed if it takes one axis from each dimension."""
    own = [index.axes if isinstance(index, Affine) else axes_of(index) for index in indices]
    choices = [a for a, index in zip(own, indices) if a and isinstance(index, Affine | Span)]
    writer.existing += map(set, product(*choices))


def _temporary(writer: Writer, variable: Variable, indices: Sequence[Index]) -> Code:
    held = writer.temporaries[variable]
    indices = [indices[variable.axes.index(axis)] for axis in held.axes]
    parts = tuple((":", True) if isinstance(i, Span) else (str(i), False) for i in indices)
    axes = tuple(index.axis for index in indices if isinstance(index, Span))
    return Code(subscripted(held.node, parts), axes, (held.node, parts))


def _resolved(
    writer: Writer, access: Access, may_clip: bool = True
) -> tuple[list[Index | _Clipped], set[int]]:
    """The indices, and the dimensions that no slice can express."""
    array, indices, gathered = str(access.array), [], set()
    uses = Counter(axis for index in access.indices for axis in axes_of(index))
    uses.update(axis.segments.row for axis in list(uses) if axis.segments)
    for dim, index in enumerate(access.indices):
        resolved: Index | _Clipped = index
        regular = all(uses[axis] == 1 for axis in axes_of(index))
        if isinstance(index, Affine):
            resolved, wraps = _bounded(
                writer, array, dim, index, may_clip and not _is_counter(index)
            )
            rising = len(index.axes) == 1 and index.rises_with(index.axes[0])
            regular &= resolved is index and not wraps and (rising or bool(_window_axes(index)))
        if axes_of(index) and not (regular and isinstance(index, Affine | Span)):
            gathered.add(dim)
            writer.irregular.update(index.axes if isinstance(index, Affine) else ())
        indices.append(resolved)
    _note_existing(writer, access.indices)
    return indices, gathered


def write_access(writer: Writer, access: Access, to_store: bool = False) -> Code:
    if isinstance(access.array, Variable):
        return _temporary(writer, access.array, access.indices)
    indices, gathered = _resolved(writer, access, may_clip=not to_store)
    windows = {d: i for d, i in enumerate(indices) if isinstance(i, Affine) and len(i.axes) > 1}
    if to_store:
        gathered.update(windows)
    arrays = {dim: _index_array(writer, indices[dim]) for dim in sorted(gathered)}
    keys, gathered_axes = writer.aligned(list(arrays.values())) if arrays else ([], ())
    parts: list[Part] = []
    sliced: dict[int, Axis] = {}
    for dim, index in enumerate(indices):
        if dim in gathered:
            parts.append((str(keys.pop(0)), False))
        elif isinstance(index, Span):
            parts.append((index.code, True))
            sliced[dim] = index.axis
        elif isinstance(index, Affine) and index.axes:
            parts.append((_slice(writer, access.array, dim, index), True))
            sliced[dim] = (_window_axes(index) or index.axes)[0]
        else:
            parts.append((str(_index_array(writer, index)), False))
    base = verbatim(access.array)
    if gathered:
        code = writer.result(subscripted(base, parts), _layout(sliced, gathered_axes, len(parts)))
    else:
        code = Code(subscripted(base, parts), tuple(sliced.values()), (base, tuple(parts)))
    for dim, index in windows.items():
        if dim not in gathered:
            code = _unfolded(writer, code, index)
    return code


def _layout(sliced: dict[int, Axis], gathered: Sequence[Axis], rank: int) -> list[Axis]:
    """NumPy puts gathered axes in place of their indices if those are adjacent, else first."""
    advanced = [dim for dim in range(rank) if dim not in sliced]
    place = advanced[0] if advanced[-1] - advanced[0] < len(advanced) else 0
    axes = list(sliced.values())
    return [*axes[:place], *gathered, *axes[place:]]


def _unfolded(writer: Writer, code: Code, index: Affine) -> Code:
    pair = _window_axes(index)
    assert pair
    moving, within = pair
    start, stop = writer.extent(Affine.of(within))
    node = call("unfold_windows", code, code.axes.index(moving), stop - start, index.stride(moving))
    return Code(node, (*code.axes, within))


def scatter_key(writer: Writer, access: Access) -> tuple[str, tuple[Axis, ...]]:
    """An index array for each leading dimension, and the axes of the values that go there."""
    indices, _ = _resolved(writer, access)
    rows: list[Axis] = []
    while isinstance(last := indices[-1], Span) and last.code == ":":
        rows.insert(0, last.axis)
        indices.pop()
    keys, axes = writer.aligned([_index_array(writer, index) for index in indices])
    return f"({', '.join(map(str, keys))}{',' * (len(keys) == 1)})", (*axes, *rows)
