"""Extending an array beyond its edges."""

from typing import Any

import torch

from np2torch.runtime.casts import as_tensor, inexact
from np2torch.runtime.parameters import _int_tuple, _is_single

_PAD_KEYWORDS = {
    "constant": "constant_values",
    "linear_ramp": "end_values",
    "reflect": "reflect_type",
    "symmetric": "reflect_type",
    "maximum": "stat_length",
    "minimum": "stat_length",
    "mean": "stat_length",
    "median": "stat_length",
    "edge": None,
    "wrap": None,
    "empty": None,
}


def _side_pairs(setting: Any, ndim: int) -> list[tuple[Any, Any]]:
    """A setting for the two sides of every axis, broadcast from a shorter spelling."""
    if isinstance(setting, dict):
        by_axis = {range(ndim)[axis]: sides for axis, sides in setting.items()}
        return [_side_pairs(by_axis.get(axis, 0), 1)[0] for axis in range(ndim)]
    if _is_single(setting):
        return [(setting, setting)] * ndim
    rows = [setting] if all(_is_single(side) for side in setting) else list(setting)
    if len(rows) not in (1, ndim) or any(len(row) not in (1, 2) for row in rows):
        raise ValueError(f"cannot broadcast {setting} to a pair for each of {ndim} axes")
    return [(row[0], row[-1]) for row in rows] * (ndim if len(rows) == 1 else 1)


def _pad_by_lookup(a: torch.Tensor, before: int, after: int, mode: str, odd: bool) -> torch.Tensor:
    """The entries that go before the last axis, followed by those that go after it."""
    length = a.shape[-1]
    places = torch.arange(-before, after, device=a.device)
    places = torch.where(places < 0, places, places + length)
    if mode == "wrap":
        return a[..., places % length]
    if mode == "edge" or length == 1:
        return a[..., places.clamp(0, length - 1)]
    period = 2 * length - (2 if mode == "reflect" else 0)
    phase = places % period
    mirrored = phase >= length
    values = a[..., torch.where(mirrored, period - phase - (mode == "symmetric") * 1, phase)]
    if not odd:
        return values
    first, last = a[..., :1], a[..., -1:]
    rise = (places // period).to(a.dtype) * (2 * (last - first))
    return (torch.where(mirrored, 2 * last - values, values) + rise).to(a.dtype)


def _pad_margin(inward: torch.Tensor, width: int, mode: str, setting: Any) -> torch.Tensor:
    """A ramp or statistic to go before the last axis of `inward`."""
    whole = not (inward.is_floating_point() or inward.is_complex())
    if mode == "linear_ramp":
        end, steps = 0 if setting is None else setting, torch.arange(width, device=inward.device)
        ramp = end + steps * ((inexact(inward[..., :1]) - end) / width)
        return (ramp.floor() if whole else ramp).to(inward.dtype)
    sample = inward[..., : None if setting is None else round(float(setting))]
    if mode in ("maximum", "minimum"):
        value = sample.amax(-1) if mode == "maximum" else sample.amin(-1)
    else:
        value = inexact(sample).mean(-1) if mode == "mean" else inexact(sample).quantile(0.5, -1)
        value = value.round() if whole else value
    return value.to(inward.dtype)[..., None].expand(*value.shape, width)


def pad(array: Any, pad_width: Any, mode: Any = "constant", **options: Any) -> torch.Tensor:
    """`np.pad`."""
    a = as_tensor(array)
    widths = [_int_tuple(sides) for sides in _side_pairs(pad_width, a.ndim)]
    if any(min(sides) < 0 for sides in widths):
        raise ValueError("index can't contain negative values")
    if callable(mode):
        a = pad(a, widths)
        for axis, sides in enumerate(widths):
            lines = a.movedim(axis, -1)
            for index in lines.new_ones(lines.shape[:-1]).nonzero().tolist():
                mode(lines[tuple(index)], sides, axis, options)
        return a
    if mode not in _PAD_KEYWORDS or any(name != _PAD_KEYWORDS[mode] for name in options):
        raise ValueError(f"mode {mode!r} is not supported with the keywords {sorted(options)}")
    setting = next(iter(options.values()), None)
    from_last_axis = [width for sides in widths[::-1] for width in sides]
    if mode == "constant" and setting is None:
        return torch.nn.functional.pad(a, from_last_axis)
    if mode == "edge" and a.is_floating_point() and a.ndim in (2, 3) and 0 not in a.shape:
        return torch.nn.functional.pad(a[None], from_last_axis, "replicate")[0]
    for axis, (sides, settings) in enumerate(zip(widths, _side_pairs(setting, a.ndim))):
        if not any(sides):
            continue
        if mode in ("constant", "empty"):
            values = [as_tensor(0 if v is None else v).to(a.device, a.dtype) for v in settings]
            shapes = [(*a.shape[:axis], width, *a.shape[axis + 1 :]) for width in sides]
            a = torch.cat([values[0].expand(shapes[0]), a, values[1].expand(shapes[1])], axis)
            continue
        if a.shape[axis] == 0:
            raise ValueError(f"can't extend empty axis {axis} in mode {mode!r}")
        lines = a.movedim(axis, -1)
        if mode in ("edge", "wrap", "reflect", "symmetric"):
            margins = _pad_by_lookup(lines, sides[0], sides[1], mode, setting == "odd")
            before, after = margins.tensor_split([sides[0]], -1)
        else:
            before = _pad_margin(lines, sides[0], mode, settings[0])
            after = _pad_margin(lines.flip(-1), sides[1], mode, settings[1]).flip(-1)
        a = torch.cat([before.movedim(-1, axis), a, after.movedim(-1, axis)], axis)
    return a if any(any(sides) for sides in widths) else a.clone()
