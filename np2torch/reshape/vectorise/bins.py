"""A mask per iteration that picks out one interval or one label: a single pass over the data."""

from np2torch.reshape.vectorise.nest import Nest, Shaped
from np2torch.reshape.vectorise.terms import (
    Access,
    Apply,
    Binned,
    Refused,
    Term,
    Variable,
    axes_of,
    expanded,
)
from np2torch.reshape.vectorise.traits import traits

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "=="}
_CLOSED = {(">=", "<"): "left", (">", "<="): "right", (">=", "<="): "both", (">", "<"): "neither"}


def _comparisons(mask: Term) -> list[Apply]:
    if isinstance(mask, Access) and isinstance(mask.array, Variable):
        return _comparisons(expanded(mask))
    if isinstance(mask, Apply) and mask.function in ("&", "numpy.logical_and"):
        return [part for operand in mask.operands for part in _comparisons(operand)]
    if isinstance(mask, Apply) and mask.function in _MIRRORED:
        return [mask]
    raise Refused


def binned(nest: Nest, function: str, value: Shaped) -> Shaped:
    over, mask = value.shape[0], value.selection
    assert over and mask
    others = axes_of(mask) - {over}
    if len(others) != 1 or not others <= set(nest.loops) or others & axes_of(value.term):
        raise Refused
    (axis,) = others
    keys, ends = set(), {}
    for comparison in _comparisons(mask):
        symbol, (key, end) = comparison.function, comparison.operands
        if over not in axes_of(key):
            symbol, key, end = _MIRRORED[symbol], end, key
        if axes_of(key) != {over} or axes_of(end) != {axis} or symbol in ends:
            raise Refused
        keys.add(key)
        ends[symbol] = end
    if list(ends) == ["=="]:
        ends = {">=": ends["=="], "<=": ends["=="]}
    signs = tuple(sorted(ends, reverse=True))
    if len(keys) != 1 or signs not in _CLOSED or axis.limits or not over.opaque:
        raise Refused
    nest.needs.summable(traits(value.term).sources)
    low, high = signs
    term = Binned(
        function, axis, over, value.term, keys.pop(), ends[low], ends[high], _CLOSED[low, high]
    )
    return Shaped(term, value.shape[1:])
