"""Recorded values and differences in words."""

import math

from np2torch.verify.comparing import DRAWS, RAISED, Gap, distance
from np2torch.verify.recorder.leaves import Leaf, sampled_positions, unpacked
from np2torch.verify.recorder.snapshots import Snapshot

_SHOWN_VALUES = 6


def described(leaf: Leaf, digits: int = 6) -> str:
    if "text" in leaf:
        return leaf["text"]
    values = [_number(value, leaf, digits) for value in _values(leaf)]
    if not leaf["shape"]:
        return values[0] if "python" in leaf else f"{leaf['dtype']} {values[0]}"
    is_short = math.prod(leaf["shape"]) <= _SHOWN_VALUES
    shown = values if is_short else [*values[:3], "...", *values[-2:]]
    kind = "list" if "items" in leaf else leaf["dtype"]
    return f"{kind} {tuple(leaf['shape'])} [{', '.join(shown)}]"


def described_inputs(inputs: Snapshot) -> dict[str, str]:
    """Without the items of lists that are shown whole, and objects that were not looked into."""
    tables = tuple(
        f"{path}[" for path, leaf in inputs.items() if {"items", "values"} <= leaf.keys()
    )
    return {path: described(leaf) for path, leaf in inputs.items() if not path.startswith(tables)}


def both_results(gap: Gap) -> tuple[str, str]:
    """With enough digits to show how they differ."""
    close = 0 < gap.relative < math.inf
    digits = min(max(6, 3 - math.floor(math.log10(gap.relative))), 17) if close else 6
    return described(gap.original, digits), described(gap.other, digits)


def what_differs(gap: Gap) -> str:
    a, b = gap.original, gap.other
    if gap.path == RAISED:
        return "only one side raises"
    if gap.path == DRAWS:
        return "the two sides drew different amounts of random numbers"
    if gap.kind == "shape":
        return f"shape {tuple(a['shape'])} became {tuple(b['shape'])}"
    if gap.kind in ("dtype", "precision"):
        return f"dtype {a['dtype']} became {b['dtype']}"
    if "text" in a or "text" in b:
        return "the values differ"
    size = f"by {gap.relative:.1e} of the largest" if 0 < gap.relative < math.inf else ""
    return ", ".join(filter(None, [f"the values differ {size}".strip(), _worst_entry(a, b)]))


def _worst_entry(a: Leaf, b: Leaf) -> str:
    ours, theirs = _values(a), _values(b)
    errors = [max(distance(x.real, y.real), distance(x.imag, y.imag)) for x, y in zip(ours, theirs)]
    if not (a["shape"] and any(errors)):
        return ""
    worst = errors.index(max(errors))
    position, index = sampled_positions(math.prod(a["shape"]))[worst], []
    for length in reversed(a["shape"]):
        position, along = divmod(position, length)
        index.append(along)
    return f"as at {index[::-1]}: {_number(ours[worst], a, 12)} and {_number(theirs[worst], b, 12)}"


def _values(leaf: Leaf) -> list[complex]:
    numbers = unpacked(leaf["values"])
    if "complex" in leaf["dtype"]:
        return list(map(complex, numbers[::2], numbers[1::2]))
    return list(numbers)


def _number(value: complex, leaf: Leaf, digits: int) -> str:
    if leaf["dtype"] == "bool":
        return str(bool(value))
    return str(int(value.real)) if "int" in leaf["dtype"] else f"{value:.{digits}g}"
