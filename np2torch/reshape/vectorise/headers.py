"""Reading what a `for` statement iterates over."""

import ast

from np2torch.analysis.affine import ZERO, Affine, Axis
from np2torch.analysis.values import ARRAY, NUMBER, SEQUENCE
from np2torch.reshape.vectorise.context import dotted
from np2torch.reshape.vectorise.integers import as_affine, bounds, counted, segment, strided
from np2torch.reshape.vectorise.nest import Nest, Shaped
from np2torch.reshape.vectorise.terms import Access, Position, Refused, axes_of

Bindings = list[tuple[ast.expr, Shaped]]


def read_header(nest: Nest, loop: ast.For) -> tuple[Axis, Bindings]:
    """The loop's axis, and the value of each of its targets."""
    # The check evaluates the bounds, which a flag may have kept the original from doing.
    if loop.orelse or any(not axes_of(condition) for condition in nest.conditions):
        raise Refused
    source, backwards = loop.iter, False
    if isinstance(source, ast.Call) and nest.context.builtin(source) == "reversed":
        source, backwards = _arguments(source, 1)[0], True
    if isinstance(source, ast.Call) and nest.context.builtin(source) == "range":
        axis, counter = _range(nest, _arguments(source, 3), dotted(loop.target) or "", backwards)
        return axis, [(loop.target, Shaped(Position(counter), integer=counter))]
    if backwards:
        raise Refused
    return _elements(nest, loop.target, source)


def _arguments(call: ast.Call, most: int) -> list[ast.expr]:
    if call.keywords or not 1 <= len(call.args) <= most:
        raise Refused
    return call.args


def _range(nest: Nest, given: list[ast.expr], name: str, backwards: bool) -> tuple[Axis, Affine]:
    if len(given) == 2 and not backwards and (axis := segment(nest, *given, name)):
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
            # The check takes its length, which an iterator does not have.
            if name is None or not nest.facts.value(array).only(ARRAY | SEQUENCE | NUMBER):
                raise Refused
            wholes[array] = nest.with_dimensions(nest.whole(array, name))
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
