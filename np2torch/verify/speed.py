"""What measured times say about a function. Totals are by the names that a profile uses."""

from collections.abc import Mapping

Totals = Mapping[str, float]

# A first compilation takes longer, but torch keeps the result on disk for later runs.
COMPILE_SECONDS = 1.0
_SHORTEST_COMPILED_CALL = 100e-6  # below this, entering the compiled code costs what it gains
_SLOWER_RATIO = 1.2
_NOISE_SECONDS = 0.002


def seconds_after(before: Totals, after: Totals) -> float | None:
    """The converted function's time for the original's calls; None if too few were timed."""
    if not before["calls"] or after["calls"] < before["calls"] / 2:
        return None
    return after["seconds"] * before["calls"] / after["calls"]


def is_slower(before: Totals, after: Totals) -> bool:
    seconds = seconds_after(before, after)
    return seconds is not None and seconds > _SLOWER_RATIO * before["seconds"] + _NOISE_SECONDS


def is_hot(before: Totals, after: Totals) -> bool:
    """Whether compiling has paid for itself or, where that was not tried, is likely to."""
    seconds = seconds_after(before, after)
    if seconds is None:  # compiled into its caller, or vectorised away
        return is_worth_trying(before["own_seconds"], before["calls"])
    if after["compile_seconds"]:
        return before["seconds"] - seconds > min(after["compile_seconds"], COMPILE_SECONDS)
    return is_worth_trying(after["own_seconds"], after["calls"])


def is_worth_trying(own_seconds: float, calls: float) -> bool:
    return own_seconds > COMPILE_SECONDS and own_seconds > _SHORTEST_COMPILED_CALL * calls
