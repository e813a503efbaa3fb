"""Writing each step as a statement."""

import ast

from np2torch.analysis import dtypes as dt
from np2torch.analysis.affine import Affine
from np2torch.reshape.vectorise.accumulating import is_scatter
from np2torch.reshape.vectorise.code import (
    Code,
    applied,
    arranged,
    call,
    method,
    parsed,
    transposed,
)
from np2torch.reshape.vectorise.terms import (
    REBIND,
    Reduce,
    Refused,
    Step,
    Term,
    Variable,
    axes_of,
    conjunction,
    in_order,
    limits_of,
)
from np2torch.reshape.vectorise.traits import traits
from np2torch.reshape.vectorise.write_access import scatter_key, write_access
from np2torch.reshape.vectorise.write_sums import masked
from np2torch.reshape.vectorise.writer import Writer

_NEUTRAL = {"+": "0", "-": "0", "*": "1", "/": "1"}


def write_step(writer: Writer, step: Step, expired: list[Variable]) -> None:
    """`expired` holds the temporaries that no later step reads, whose names are free again."""
    own_limits = limits_of(in_order(axes_of(step.target)))
    writer.order = tuple(axis for index in step.target.indices for axis in in_order(axes_of(index)))
    bounds = [*limits_of(step.loops), *own_limits]
    with writer.under([*bounds, *step.conditions]):
        if step.variable and step.variable.carried:
            _carry(writer, step, step.variable)
        elif step.variable:
            _define(writer, step, step.variable, expired)
        elif step.operator == REBIND:
            _rebind(writer, step)
        elif not step.target.indices:
            _accumulate(writer, step, bounds)
        else:
            inner = step.value.conditions if _is_folded(step) else ()  # type: ignore[union-attr]
            _store(writer, step, [c for c in (*own_limits, *step.conditions) if c not in inner])
            writer.stored.add(str(step.target.array))


def _is_folded(step: Step) -> bool:
    return bool(step.operator) and isinstance(step.value, Reduce) and step.value.origin == "loop"


def _held(writer: Writer, value: Term) -> Code:
    """The value, which later writes to arrays do not change."""
    code = writer.write(value)
    is_view = code.axes and getattr(value, "array", None) in writer.needs.written
    return Code(method(code.node, "copy"), code.axes) if is_view else code


def _carry(writer: Writer, step: Step, variable: Variable) -> None:
    """Its axes must be the same in every round, though the first value is often one number."""
    code, axes = _held(writer, step.value), variable.axes
    if set(code.axes) != set(axes):
        if any(axis.opaque for axis in axes):
            raise Refused
        ends = map(writer.extent, map(Affine.of, axes))
        shape = ast.unparse(ast.Tuple([parsed(stop - start) for start, stop in ends]))
        code = writer.result(call("numpy.full", shape, arranged(code, axes)), axes)
    if step.operator:
        held = writer.temporaries[variable]
        writer.lines.append(f"{held} = {transposed(code, held.axes)}")
    else:
        writer.temporaries[variable] = writer.named(variable.name, code)


def _define(writer: Writer, step: Step, variable: Variable, expired: list[Variable]) -> None:
    code = _held(writer, step.value)
    if set(code.axes) != set(variable.axes):
        raise Refused
    for old in expired:
        if old.name == variable.name:
            writer.release(str(writer.temporaries.pop(old)))
    writer.temporaries[variable] = writer.named(variable.name, code)


def _store(writer: Writer, step: Step, masks: list[Term]) -> None:
    symbol = step.operator
    if symbol in ("+", "-") and is_scatter(step.target):
        key, axes = scatter_key(writer, step.target)
        values = _fitted(writer, masked(writer, masks, step.value, "0"), axes)
        values = Code(applied("neg", values.node)) if symbol == "-" else values
        writer.lines.append(str(Code(call("scatter_add", step.target.array, key, values))))
        return
    several = any(isinstance(i, Affine) and len(i.axes) > 1 for i in step.target.indices)
    if masks and several:
        raise Refused  # what is masked out may name the same element as what is not
    place = write_access(writer, step.target, to_store=True)
    target = f"{place}[:]" if str(place) == step.target.array else str(place)
    if symbol and symbol not in ("max", "min") and "." not in symbol:
        if masks and symbol not in _NEUTRAL:
            raise Refused
        value = masked(writer, masks, step.value, _NEUTRAL.get(symbol, ""))
        writer.lines.append(f"{target} {symbol}= {_fitted(writer, value, place.axes)}")
        return
    value = writer.write(step.value)
    # NumPy overwrites what it has yet to read where two slices of a vector differ in stride.
    if not masks and value.axes and getattr(step.value, "array", None) == step.target.array:
        value = Code(method(value.node, "copy"), value.axes)
    if symbol in ("max", "min"):
        value = writer.named(f"{symbol}imum", value)
        beats = writer.combined(">" if symbol == "max" else "<", value, place)
        value = writer.called("numpy.where", beats, value, place)
    elif symbol:
        value = writer.called(symbol, place, value)
    if masks:
        mask = writer.mask(masks, place.axes)
        if place.view and not value.axes and set(mask.axes) == set(place.axes[: len(mask.axes)]):
            writer.lines.append(f"{place}[{transposed(mask, place.axes)}] = {value}")
            return
        value = writer.called("numpy.where", mask, _as_stored(writer, step, value), place)
    writer.lines.append(f"{target} = {_fitted(writer, value, place.axes)}")


def _as_stored(writer: Writer, step: Step, value: Code) -> Code:
    """The entries that stay must not pass through another dtype, as large integers lose digits."""
    array, kind = str(step.target.array), traits(step.value)
    target = writer.needs.operands[array].value
    keeps_dtype = kind.sources <= {array} and not kind.fractional and not kind.loose
    if keeps_dtype or dt.within(target.dtypes, dt.INEXACT):
        return value
    return Code(call("numpy.asarray", value, dtype=f"{array}.dtype"), value.axes)


def _fitted(writer: Writer, value: Code, axes: tuple) -> Code:
    value = writer.along_segments(value, axes)
    if not set(value.axes) <= set(axes):
        raise Refused
    return arranged(value, axes)


def _rebind(writer: Writer, step: Step) -> None:
    test, value = writer.write(conjunction(step.conditions)), str(writer.write(step.value))
    line = f"    {step.target.array} = {f'int({value})' if traits(step.value).weak else value}"
    if writer.lines[-1].startswith(f"if {test}:"):
        writer.lines[-1] += f"\n{line}"
    else:
        writer.lines.append(f"if {test}:\n{line}")


def _accumulate(writer: Writer, step: Step, bounds: list[Term]) -> None:
    name, symbol, kind = step.target.array, step.operator, traits(step.value)
    value = str(writer.write(step.value))
    if kind.weak and all(writer.needs.is_python_number(source) for source in kind.inputs):
        value = f"{'float' if kind.fractional else 'int'}({value})"
    if symbol in ("max", "min"):
        line = f"{name} = {symbol}({name}, {value})"
    elif "." in symbol:
        line = f"{name} = {Code(call(symbol, name, value))}"
    elif symbol.startswith("="):
        line = f"{name} = {Code(applied(symbol[1:], parsed(name), parsed(value)))}"
    else:
        line = f"{name} {symbol}= {value}"
    # A total that nothing is added to keeps its type.
    if step.conditions and (kind.fractional or not kind.weak):
        mask = writer.mask([*step.conditions, *bounds])
        line = f"if {Code(call('numpy.any', mask))}:\n    {line}"
    writer.lines.append(line)
