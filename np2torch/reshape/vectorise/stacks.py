"""Functions of a whole vector or matrix that NumPy also applies to each one in a stack."""

from functools import reduce
from operator import mul
from typing import NamedTuple

from np2torch.analysis.affine import ZERO, Axis
from np2torch.reshape.vectorise.guessing import (
    with_dimensions,
)
from np2torch.reshape.vectorise.nest import Nest, Shaped
from np2torch.reshape.vectorise.terms import Refused, Stacked, arrays_in, axes_of
from np2torch.reshape.vectorise.traits import traits


class _Core(NamedTuple):
    ranks: tuple[int, ...]  # of each operand
    result: int
    fractional: bool = True
    keywords: str = ""


_ALONG = _Core((1,), 1, fractional=False, keywords="axis=-1")
CORES = {
    **dict.fromkeys(("fft.fft", "fft.ifft", "fft.rfft", "fft.irfft"), _Core((1,), 1)),
    **dict.fromkeys(("fft.fft2", "fft.ifft2", "linalg.inv", "linalg.cholesky"), _Core((2,), 2)),
    **dict.fromkeys(("sort", "cumsum", "cumprod", "diff", "flip"), _ALONG),
    # Of any rank.
    **dict.fromkeys(("ravel", "flatten"), _Core((0,), 1, fractional=False)),
    "cross": _Core((1, 1), 1, fractional=False),
    "linalg.det": _Core((2,), 0),
    "linalg.eigvalsh": _Core((2,), 1),
    "linalg.solve": _Core((2, 1), 1),
}


def stacked(nest: Nest, name: str, values: list[Shaped]) -> Shaped:
    core = CORES[name]
    # Some raise on a singular matrix, which a condition may have kept from them.
    if len(values) != len(core.ranks) or nest.conditions or any(a.limits for a in nest.loops):
        raise Refused
    for value, rank in zip(values, core.ranks):
        axes = with_dimensions(nest, value, rank or 1).axes
        if len(axes) != len(value.shape) or rank not in (0, len(axes)) or value.selection:
            raise Refused
        if any(axis.limits or axis.segments for axis in axes) or traits(value.term).loose:
            raise Refused
        if not axes_of(value.term) >= set(axes) or traits(value.term).boolean:
            raise Refused
    lengths = [axis.stop - axis.start for axis in values[0].axes]
    lengths = lengths[: core.result] if core.ranks[0] else [reduce(mul, lengths)]
    result = tuple(Axis(ZERO, length, opaque=True) for length in lengths)
    term = Stacked(
        name,
        tuple(value.term for value in values),
        tuple(tuple(value.axes) for value in values),
        result,
        core.fractional,
    )
    if name in ("ravel", "flip"):  # these are views
        nest.must_not_change |= arrays_in(term)
    # A temporary, since a later operation may want to give the result's axes other names.
    return nest.define(name.rpartition(".")[2] + "_result", Shaped(term, result))
