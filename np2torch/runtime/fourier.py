"""Fourier transforms of any array-like, with the keywords that `numpy.fft` gives them."""

from collections.abc import Callable
from typing import Any

import torch

from np2torch.runtime.casts import as_tensor, inexact
from np2torch.runtime.naming import with_name
from np2torch.runtime.parameters import _int_tuple, _stored


def _signal(a: Any) -> torch.Tensor:
    a = inexact(a)
    return a.float() if a.dtype == torch.float16 else a


def _along_one_axis(transform: Callable[..., torch.Tensor]) -> Callable[..., torch.Tensor]:
    def transformed(
        a: Any, n: Any = None, axis: int = -1, norm: Any = None, out: Any = None
    ) -> torch.Tensor:
        return _stored(transform(_signal(a), n, axis, norm).resolve_conj(), out)

    return transformed


def _over_axes(
    transform: Callable[..., torch.Tensor], default_axes: tuple[int, ...] | None = None
) -> Callable[..., torch.Tensor]:
    def transformed(
        a: Any, s: Any = None, axes: Any = default_axes, norm: Any = None, out: Any = None
    ) -> torch.Tensor:
        s, axes = [None if given is None else _int_tuple(given) for given in (s, axes)]
        return _stored(transform(_signal(a), s, axes, norm).resolve_conj(), out)

    return transformed


fft = with_name("fft")(_along_one_axis(torch.fft.fft))
ifft = with_name("ifft")(_along_one_axis(torch.fft.ifft))
rfft = with_name("rfft")(_along_one_axis(torch.fft.rfft))
irfft = with_name("irfft")(_along_one_axis(torch.fft.irfft))
hfft = with_name("hfft")(_along_one_axis(torch.fft.hfft))
ihfft = with_name("ihfft")(_along_one_axis(torch.fft.ihfft))
fft2 = with_name("fft2")(_over_axes(torch.fft.fftn, (-2, -1)))
ifft2 = with_name("ifft2")(_over_axes(torch.fft.ifftn, (-2, -1)))
rfft2 = with_name("rfft2")(_over_axes(torch.fft.rfftn, (-2, -1)))
irfft2 = with_name("irfft2")(_over_axes(torch.fft.irfftn, (-2, -1)))
fftn = with_name("fftn")(_over_axes(torch.fft.fftn))
ifftn = with_name("ifftn")(_over_axes(torch.fft.ifftn))
rfftn = with_name("rfftn")(_over_axes(torch.fft.rfftn))
irfftn = with_name("irfftn")(_over_axes(torch.fft.irfftn))


def _frequency_step(n: int, d: Any) -> torch.Tensor:
    return 1.0 / (n * as_tensor(d, torch.float64))


def fftfreq(n: int, d: Any = 1.0) -> torch.Tensor:
    """`np.fft.fftfreq`, where the spacing may be a tensor."""
    step = _frequency_step(n, d)
    return torch.fft.ifftshift(torch.arange(n, device=step.device) - n // 2) * step


def rfftfreq(n: int, d: Any = 1.0) -> torch.Tensor:
    """`np.fft.rfftfreq`, where the spacing may be a tensor."""
    step = _frequency_step(n, d)
    return torch.arange(n // 2 + 1, device=step.device) * step
