"""The `math` module for values that may be tensors."""

import functools
import math
from collections.abc import Callable
from typing import Any

import torch

from np2torch.runtime.casts import _common_device, as_tensor
from np2torch.runtime.tensor_memory import _has_values, _needs_gradient


def _signed_gamma(x: torch.Tensor) -> torch.Tensor:
    return torch.where((x < 0) & (x.floor() % 2 == 1), -1, 1) * x.lgamma().exp()


# Where torch's function of the same name is missing or is another one.
_MATH_IN_TORCH: dict[str, Callable[..., Any]] = {
    "cbrt": lambda x: x.sign() * x.abs() ** (1 / 3),
    "ceil": lambda x: x.ceil().long(),
    "degrees": torch.rad2deg,
    "dist": lambda p, q: torch.linalg.vector_norm(p - q),
    "fabs": torch.abs,
    "floor": lambda x: x.floor().long(),
    "fsum": torch.sum,
    "gamma": _signed_gamma,
    "hypot": lambda *xs: functools.reduce(torch.hypot, xs[1:], xs[0].abs()),
    "ldexp": lambda x, n: x * 2**n,
    "log": lambda x, base=None: x.log() if base is None else x.log() / base.log(),
    "modf": lambda x: (x.frac(), x.trunc()),
    "radians": torch.deg2rad,
    "remainder": lambda x, y: x - (x / y).round() * y,
    "sumprod": torch.dot,
    "trunc": lambda x: x.trunc().long(),
}
# These give ints or bools, so there is no gradient to keep.
_MATH_WITHOUT_GRADIENT = (
    "ceil floor trunc isnan isinf isfinite isclose factorial comb perm gcd lcm isqrt"
)


def _apply_math(name: str, /, *args: Any, **kwargs: Any) -> Any:
    plain = getattr(math, name)
    if name == "prod":  # which multiplies whatever it is given
        return functools.reduce(
            lambda total, factor: total * factor, args[0], kwargs.get("start", 1)
        )
    items = list(args)
    if name in ("fsum", "dist", "sumprod"):
        args = tuple([x if isinstance(x, torch.Tensor) else list(x) for x in args])
        items = [item for x in args for item in (x if isinstance(x, list) else [x])]
    tensors = [x for x in items if isinstance(x, torch.Tensor)]
    if not tensors:
        return plain(*args, **kwargs)
    on_host = all(_has_values(x) for x in tensors)
    if name not in _MATH_WITHOUT_GRADIENT.split():
        on_host = on_host and all(x.is_cpu and not _needs_gradient(x) for x in tensors)
    if on_host:
        return plain(*[x.tolist() if isinstance(x, torch.Tensor) else x for x in args], **kwargs)
    values = [as_tensor(x, torch.float64).to(_common_device(tensors)) for x in args]
    if name == "isclose":
        bound = kwargs.get("rel_tol", 1e-9) * torch.maximum(values[0].abs(), values[1].abs())
        near = (values[0] - values[1]).abs() <= bound.clamp(min=kwargs.get("abs_tol", 0.0))
        return (values[0] == values[1]) | (near & bound.isfinite())
    return (_MATH_IN_TORCH[name] if name in _MATH_IN_TORCH else getattr(torch, name))(*values)


class _TensorMath:
    """`math`, except that a result is a float64 tensor where a float would lose something."""

    def __getattr__(self, name: str) -> Any:
        value = getattr(math, name)
        return functools.partial(_apply_math, name) if callable(value) else value


tensor_math = _TensorMath()
