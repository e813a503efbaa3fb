"""NumPy's random interface on torch's generators. The distributions agree; the numbers do not."""

import math
from typing import Any

import numpy as np
import torch

from np2torch.runtime.casts import as_tensor, inexact, torch_dtype
from np2torch.runtime.creation import _size_of
from np2torch.runtime.naming import with_name


def _drawn(values: torch.Tensor, size: Any) -> Any:
    """A single draw is a Python number, as in NumPy."""
    single = size is None and values.ndim == 0 and not values.requires_grad
    return values.item() if single else values


def _draw_parameters(size: Any, *parameters: Any) -> tuple[torch.Tensor, ...]:
    values = torch.broadcast_tensors(*(as_tensor(x, torch.float64) for x in parameters))
    return tuple(values if size is None else (x.expand(_size_of(size)) for x in values))


class TorchRandom:
    """A `Generator` or `RandomState`. It draws from torch's global stream until it is seeded."""

    def __init__(self, seed: Any = None) -> None:
        self.generator: torch.Generator | None = None
        if seed is not None:
            self.seed(seed)

    def seed(self, seed: Any = None) -> None:
        self.generator = torch.Generator(torch.get_default_device())
        if seed is None:
            self.generator.seed()
        else:
            words = [seed] if isinstance(seed, int) else as_tensor(seed).reshape(-1).tolist()
            self.generator.manual_seed(hash(tuple(words)))

    def _sample(self, function: Any, *args: Any, like: Any = None, **options: Any) -> torch.Tensor:
        """Draw on the generator's device, and move the result to where it is wanted."""
        wanted = torch.get_default_device() if like is None else like.device
        device = self.generator.device if self.generator else wanted
        with torch.device(device):
            args = tuple(x.to(device) if isinstance(x, torch.Tensor) else x for x in args)
            return function(*args, generator=self.generator, **options).to(wanted)

    def _noise(self, function: Any, like: torch.Tensor) -> torch.Tensor:
        return self._sample(function, like.shape, like=like, dtype=torch.float64)

    def random(self, size: Any = None, dtype: Any = float) -> Any:
        shape = _size_of(() if size is None else size)
        return _drawn(self._sample(torch.rand, shape, dtype=torch_dtype(dtype)), size)

    def standard_normal(self, size: Any = None, dtype: Any = float) -> Any:
        shape = _size_of(() if size is None else size)
        return _drawn(self._sample(torch.randn, shape, dtype=torch_dtype(dtype)), size)

    random_sample = random

    def rand(self, *shape: Any) -> Any:
        return self.random(shape or None)

    def randn(self, *shape: Any) -> Any:
        return self.standard_normal(shape or None)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        low, high = _draw_parameters(size, low, high)
        return _drawn(low + (high - low) * self._noise(torch.rand, low), size)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        loc, scale = _draw_parameters(size, loc, scale)
        return _drawn(loc + scale * self._noise(torch.randn, loc), size)

    def lognormal(self, mean: Any = 0.0, sigma: Any = 1.0, size: Any = None) -> Any:
        return _drawn(as_tensor(self.normal(mean, sigma, size)).exp(), size)

    def exponential(self, scale: Any = 1.0, size: Any = None) -> Any:
        (scale,) = _draw_parameters(size, scale)
        return _drawn(-scale * torch.log1p(-self._noise(torch.rand, scale)), size)

    def poisson(self, lam: Any = 1.0, size: Any = None) -> Any:
        (lam,) = _draw_parameters(size, lam)
        return _drawn(self._sample(torch.poisson, lam, like=lam).long(), size)

    def binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        n, p = _draw_parameters(size, n, p)
        return _drawn(self._sample(torch.binomial, n, p, like=p).long(), size)

    def integers(
        self, low: Any, high: Any = None, size: Any = None, dtype: Any = int, endpoint: bool = False
    ) -> torch.Tensor:
        low, high = (as_tensor(x, torch.int64) for x in ((0, low) if high is None else (low, high)))
        span = high - low + endpoint
        if (span <= 0).any():
            raise ValueError("low >= high")
        shape = span.shape if size is None else _size_of(size)
        bits = self._sample(torch.randint, 2**63 - 1, shape, like=span)
        return (low + bits % span).to(torch_dtype(dtype))

    def randint(self, low: Any, high: Any = None, size: Any = None, dtype: Any = int) -> Any:
        values = self.integers(low, high, size, dtype)
        return _drawn(values, size) if dtype is int else values

    def multivariate_normal(self, mean: Any, cov: Any, size: Any = None) -> torch.Tensor:
        mean = as_tensor(mean, torch.float64)
        variances, axes = torch.linalg.eigh(as_tensor(cov, torch.float64))
        centers = mean.expand(*_size_of(() if size is None else size), len(mean))
        return centers + self._noise(torch.randn, centers) * variances.clamp(min=0).sqrt() @ axes.T

    def choice(self, a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:
        counted = isinstance(a, int) or getattr(a, "ndim", None) == 0
        total, shape = int(a) if counted else len(a), _size_of(() if size is None else size)
        count = int(math.prod(shape))
        if count > total and not replace:
            raise ValueError("Cannot take a larger sample than population when replace is False")
        if p is not None and count:
            weights = inexact(p).reshape(total)
            picks = self._sample(torch.multinomial, weights, count, replace, like=weights)
        else:
            picks = self.integers(total, size=count) if replace else self.permutation(total)[:count]
        picks = picks.reshape(shape)
        if counted:
            return _drawn(picks, size)
        return (
            a[int(picks)] if size is None and isinstance(a, (list, tuple)) else as_tensor(a)[picks]
        )

    def permutation(self, x: Any) -> torch.Tensor:
        x = as_tensor(x)
        order = self._sample(torch.randperm, len(x) if x.ndim else int(x), like=x)
        return x[order] if x.ndim else order

    def shuffle(self, x: Any) -> None:
        order = self.permutation(len(x)).tolist()
        x[:] = [x[i] for i in order] if isinstance(x, list) else x[order]

    def __getattr__(self, name: str) -> Any:
        """Other distributions come from a NumPy generator that this stream seeds."""
        if name.startswith("_") or not hasattr(np.random.Generator, name):
            raise AttributeError(name)
        return getattr(np.random.default_rng(self.randint(2**62)), name)


_GLOBAL_STREAM = TorchRandom()
random_sample = _GLOBAL_STREAM.random
random_rand = _GLOBAL_STREAM.rand
random_randn = _GLOBAL_STREAM.randn
random_standard_normal = _GLOBAL_STREAM.standard_normal
random_uniform = _GLOBAL_STREAM.uniform
random_normal = _GLOBAL_STREAM.normal
random_lognormal = _GLOBAL_STREAM.lognormal
random_exponential = _GLOBAL_STREAM.exponential
random_poisson = _GLOBAL_STREAM.poisson
random_binomial = _GLOBAL_STREAM.binomial
random_randint = _GLOBAL_STREAM.randint
random_multivariate_normal = _GLOBAL_STREAM.multivariate_normal
random_choice = _GLOBAL_STREAM.choice
random_permutation = _GLOBAL_STREAM.permutation
random_shuffle = _GLOBAL_STREAM.shuffle


@with_name("seed")
def random_seed(seed: Any = None) -> None:
    """`np.random.seed`, for torch's global stream and for the draws that stay on NumPy."""
    np.random.seed(seed.tolist() if isinstance(seed, torch.Tensor) else seed)
    torch.manual_seed(np.random.randint(2**31))


def default_rng(seed: Any = None) -> TorchRandom:
    """`np.random.default_rng`, which passes a generator through."""
    return seed if isinstance(seed, TorchRandom) else TorchRandom(seed)
