"""Reading what a `for` statement iterates over."""

import ast

from np2torch.analysis.affine import ZERO, Affine, Axis
from np2torch.reshape.vectorise.context import dotted, shape_owner
from np2torch.reshape.vectorise.guessing import (
    with_dimensions,
)
from np2torch.reshape.vectorise.integers import as_affine, bounds, counted, segment, strided
from np2torch.reshape.vectorise.nest import Nest, Shaped
from np2torch.reshape.vectorise.terms import Access, Position, Refused, axes_of

Bindings = list[tuple[ast.expr, Shaped]]


def read_header(nest: Nest, loop: ast.For) -> tuple[tuple[Axis, ...], Bindings]:
    """The loop's axes, and the value of each of its targets."""
    # The check evaluates the bounds, which a flag may have kept the original from doing.
    if loop.orelse or any(not axes_of(condition) for condition in nest.conditions):
        raise Refused
    origin = nest.facts.origin(loop.iter.func) if isinstance(loop.iter, ast.Call) else None
    if origin not in ("itertools.product", "numpy.ndindex"):
        axis, bindings = _single(nest, loop.target, loop.iter)
        return (axis,), bindings
    assert isinstance(loop.iter, ast.Call)
    if not isinstance(loop.target, ast.Tuple) or loop.iter.keywords or not loop.iter.args:
        raise Refused
    targets, given = loop.target.elts, loop.iter.args
    if origin == "numpy.ndindex":
        stops = _shape(nest, given, len(targets))
        ranges = [counted(nest, [ZERO], [n], dotted(t) or "") for t, n in zip(targets, stops)]
        parts = [_counter(target, *counts) for target, counts in zip(targets, ranges)]
    elif len(given) == len(targets) and all(nest.context.builtin(g) == "range" for g in given):
        parts = [_single(nest, *pair) for pair in zip(targets, given)]
    else:
        raise Refused
    return tuple(axis for axis, _ in parts), [pair for _, bindings in parts for pair in bindings]


def _shape(nest: Nest, given: list[ast.expr], rank: int) -> list[Affine]:
    whole = given[0].value if isinstance(given[0], ast.Starred) else given[0]
    if len(given) == 1 and (array := shape_owner(whole)) and (name := nest.outside_name(array)):
        with_dimensions(nest, nest.whole(array, name), rank)
        stops: list[Affine | None] = [*nest.operand(array, name).lengths]
    else:
        stops = [as_affine(nest, node) for node in getattr(whole, "elts", given)]
    if len(stops) != rank or None in stops:
        raise Refused
    return [stop for stop in stops if stop is not None]


def _counter(target: ast.expr, axis: Axis, value: Affine) -> tuple[Axis, Bindings]:
    return axis, [(target, Shaped(Position(value), integer=value))]


def _single(nest: Nest, target: ast.expr, source: ast.expr) -> tuple[Axis, Bindings]:
    backwards = False
    if isinstance(source, ast.Call) and nest.context.builtin(source) == "reversed":
        source, backwards = _arguments(source, 1)[0], True
    if isinstance(source, ast.Call) and nest.context.builtin(source) == "range":
        name = dotted(target) or ""
        return _counter(target, *_range(nest, _arguments(source, 3), name, backwards))
    if backwards:
        raise Refused
    return _elements(nest, target, source)


def _arguments(call: ast.Call, most: int) -> list[ast.expr]:
    if call.keywords or not 1 <= len(call.args) <= most:
        raise Refused
    return call.args


def _range(nest: Nest, given: list[ast.expr], name: str, backwards: bool) -> tuple[Axis, Affine]:
    if len(given) == 2 and not backwards and (axis := segment(nest, given[0], given[1], name)):
        return axis, Affine.of(axis)
    if len(given) < 3:
        lowers = bounds(nest, given[0], "max") if len(given) == 2 else [ZERO]
        uppers = bounds(nest, given[-1], "min")
        _note_integers(nest, lowers, uppers)
        return counted(nest, lowers, uppers, name, backwards)
    start, stop, step = (as_affine(nest, node) for node in given)
    if start is None or stop is None or step is None:
        raise Refused
    _note_integers(nest, [start], [stop], [step])
    if step.constant == 1:
        return counted(nest, [start], [stop], name, backwards)
    if step.constant == -1:
        return counted(nest, [stop + 1], [start + 1], name, not backwards)
    if backwards:
        raise Refused
    return strided(nest, start, stop, step)


def _note_integers(nest: Nest, *arguments: list[Affine]) -> None:
    """`range` raises on anything else."""
    for argument in arguments:
        if len(argument) == 1:
            nest.proved_integers.update(argument[0].symbols)


def _sources(
    nest: Nest, target: ast.expr, source: ast.expr
) -> list[tuple[ast.expr, ast.expr | None]]:
    """Each target with the array that it walks through, or with None for a count."""
    function = nest.context.builtin(source)
    if function not in ("enumerate", "zip") or not isinstance(source, ast.Call):
        return [(target, source)]
    targets = target.elts if isinstance(target, ast.Tuple) else []
    if function == "enumerate" and len(targets) == 2:
        return [(targets[0], None), *_sources(nest, targets[1], _arguments(source, 1)[0])]
    if function != "zip" or len(targets) != len(_arguments(source, len(targets))):
        raise Refused
    return [pair for each in zip(targets, source.args) for pair in _sources(nest, *each)]


def _elements(nest: Nest, target: ast.expr, source: ast.expr) -> tuple[Axis, Bindings]:
    pairs = _sources(nest, target, source)
    wholes = {}
    for _, array in pairs:
        if array is not None:
            name = nest.outside_name(array)
            if name is None:
                raise Refused
            wholes[array] = with_dimensions(nest, nest.whole(array, name))
            nest.needs.may_be_iterator(name)
    counter = next((dotted(part) for part, array in pairs if array is None), None)
    length = next(iter(wholes.values())).axes[0].stop
    axis, position = counted(nest, [ZERO], [length], counter or "")
    bindings = []
    for part, array in pairs:
        if array is None:
            bindings.append((part, Shaped(Position(position), integer=position)))
            continue
        whole = wholes[array]
        assert isinstance(whole.term, Access)
        row = Access(whole.term.array, (position, *whole.term.indices[1:]))
        bindings.append((part, Shaped(row, whole.shape[1:], is_view=True)))
    return axis, bindings
