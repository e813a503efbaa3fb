"""How far apart two recordings of a call are."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from np2torch.verify.recorder.leaves import Leaf, unpacked
from np2torch.verify.recorder.snapshots import MAX_ITEMS, Snapshot
from np2torch.verify.running import Sample

Kind = Literal["value", "discrete", "shape", "dtype", "precision", "other"]

RAISED, DRAWS = "exception", "random state"
# By the bits of one real number: its unit of rounding, and the default relative tolerance.
_PRECISIONS = {16: (2**-10, 1e-2), 32: (2**-23, 2e-5), 64: (2**-52, 1e-9)}
_TORCH_STREAM = 2


@dataclass(frozen=True)
class Tolerance:
    rtol: float | None = None  # None: by dtype
    atol: float = 0.0


@dataclass(frozen=True)
class Gap:
    """How one leaf differs. Only a `value` or `discrete` gap has a size."""

    path: str
    kind: Kind
    original: Leaf
    other: Leaf
    absolute: float = math.inf
    relative: float = math.inf  # to the largest magnitude in the array
    tolerated: bool = False

    @property
    def unit(self) -> float:
        """The relative error of one rounding."""
        return _precision(self.original)[0]


@dataclass(eq=False)
class Pair:
    """The same call in the original run and in another. The gaps include tolerated ones."""

    original: Sample
    other: Sample
    tolerance: Tolerance
    input_gaps: list[Gap] = field(init=False)
    output_gaps: list[Gap] = field(init=False)

    def __post_init__(self) -> None:
        self.input_gaps = self._input_gaps()
        self.output_gaps = self._output_gaps()

    @property
    def same_inputs(self) -> bool:
        return all(gap.tolerated for gap in self.input_gaps)

    @property
    def faults(self) -> list[Gap]:
        return [gap for gap in self.output_gaps if not gap.tolerated]

    @property
    def draws_with_torch(self) -> bool:
        """As under `--random torch`, which asks for other numbers."""
        return _draws(self.other, _TORCH_STREAM) and not _draws(self.original, _TORCH_STREAM)

    def _input_gaps(self) -> list[Gap]:
        ours, theirs = self.original.inputs, self.other.inputs
        return _gaps(ours, theirs, ours, self.tolerance) + self._stream_gaps(0)

    def _output_gaps(self) -> list[Gap]:
        a, b = self.original, self.other
        if a.raised and b.raised:  # the class and text of an exception may differ
            return []
        if a.raised or b.raised:
            return [
                Gap(RAISED, "other", {"text": a.raised or "none"}, {"text": b.raised or "none"})
            ]
        paths = a.outputs | b.outputs
        gaps = _gaps(a.inputs | a.outputs, b.inputs | b.outputs, paths, self.tolerance)
        return gaps + self._stream_gaps(1)

    def _stream_gaps(self, moment: int) -> list[Gap]:
        """A global generator matters only to a call that draws from it."""
        pairs = enumerate(zip(self.original.streams, self.other.streams))
        states = [(a[moment], b[moment]) for n, (a, b) in pairs if _draws(self.original, n)]
        texts = [[{"text": f"{state & 0xFFFFFFFF:08x}"} for state in pair] for pair in states]
        return [Gap(DRAWS, "other", a, b) for a, b in texts if a != b][:1]


def _draws(sample: Sample, stream: int) -> bool:
    return bool(sample.streams) and sample.streams[stream][0] != sample.streams[stream][1]


def paired(originals: list[Sample], others: list[Sample], tolerance: Tolerance) -> list[Pair]:
    """Several processes may use one key, so that there is a choice."""
    by_key = defaultdict(list)
    for sample in others:
        by_key[sample.key].append(sample)
    pairs = []
    for sample in originals:
        options = [Pair(sample, other, tolerance) for other in by_key[sample.key][:16]]
        if options:
            pairs.append(min(options, key=lambda pair: (not pair.same_inputs, bool(pair.faults))))
            by_key[sample.key].remove(pairs[-1].other)
    return pairs


def _gaps(
    ours: Snapshot, theirs: Snapshot, paths: Iterable[str], tolerance: Tolerance
) -> list[Gap]:
    """A path that one side lacks shows as a gap in its container, or is past a limit."""
    found = (
        _gap(path, ours[path], theirs[path], tolerance)
        for path in paths
        if path in ours and path in theirs and ours[path] != theirs[path]
    )
    return [gap for gap in found if gap]


def _gap(path: str, a: Leaf, b: Leaf, tolerance: Tolerance) -> Gap | None:
    if "items" in a and a["items"] == b.get("items") and _is_itemised(a, b):
        return None
    if "text" in a or "text" in b:
        return None if a.get("text") == b.get("text") else Gap(path, "other", a, b)
    if a["shape"] != b["shape"]:
        return Gap(path, "shape", a, b)
    if a["dtype"] != b["dtype"] and (kind := _dtype_gap(a, b)):
        return Gap(path, kind, a, b)
    numbers = [unpacked(leaf["values"]) + unpacked(leaf.get("sums", "")) for leaf in (a, b)]
    absolute = max(map(distance, *numbers), default=0.0)
    scale = max(a["scale"], b["scale"])
    same_crc = a.get("crc") == b.get("crc") or _is_inexact(a) != _is_inexact(b)
    if not (_is_inexact(a) or _is_inexact(b)):
        same = absolute == 0 and same_crc
        return None if same else Gap(path, "discrete", a, b, absolute, absolute / (scale or 1))
    if not same_crc or absolute == math.inf:  # in where the NaNs and infinities are
        return Gap(path, "other", a, b)
    rtol = _precision(a)[1] if tolerance.rtol is None else tolerance.rtol
    tolerated = absolute <= tolerance.atol + rtol * scale
    return (
        Gap(path, "value", a, b, absolute, absolute / (scale or 1), tolerated) if absolute else None
    )


def _is_itemised(a: Leaf, b: Leaf) -> bool:
    """Whether two lists are compared item by item, and need not be as wholes."""
    return a["items"] <= MAX_ITEMS or "text" in a or "text" in b


def _dtype_gap(a: Leaf, b: Leaf) -> Kind | None:
    """A list of numbers has no dtype of its own, so only whether it is complex counts."""
    kinds = [leaf["dtype"].rstrip("0123456789") for leaf in (a, b)]
    if ("items" in a or "items" in b) and kinds.count("complex") != 1:
        return None
    return "precision" if kinds[0] == kinds[1] else "dtype"


def distance(a: float, b: float) -> float:
    if a == b or (math.isnan(a) and math.isnan(b)):
        return 0.0
    return abs(a - b) if math.isfinite(a) and math.isfinite(b) else math.inf


def _is_inexact(leaf: Leaf) -> bool:
    return "float" in leaf["dtype"] or "complex" in leaf["dtype"]


def _precision(leaf: Leaf) -> tuple[float, float]:
    digits = re.search(r"\d+", leaf["dtype"]) if _is_inexact(leaf) else None
    bits = int(digits[0]) // (1 + ("complex" in leaf["dtype"])) if digits else 64
    return _PRECISIONS[max(min(bits, 64), 16)]
