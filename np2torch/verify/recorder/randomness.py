"""Makes unseeded random numbers the same in every run, and tells when a call drew some."""

import contextlib
import importlib
import random
import sys
import zlib
from collections.abc import Callable, Iterator

from .snapshots import generator_state

STREAMS = ("numpy.random", "random", "torch")


@contextlib.contextmanager
def seeding_numpy(next_seed: Callable[[], int]) -> Iterator[None]:
    """For the import of `numpy.random`, whose unseeded generators all call `randbits`."""
    yield
    source = sys.modules["numpy.random.bit_generator"]
    source.randbits = lambda bits: random.Random(next_seed()).getrandbits(bits)  # type: ignore[attr-defined]
    sys.modules["numpy.random"].seed(0)


def stream_states() -> list[int]:
    """A checksum of each global generator, in the order of `STREAMS`."""
    numpy_state = torch_state = 0
    if hasattr(sys.modules.get("numpy"), "errstate"):
        numpy_state = generator_state(importlib.import_module("numpy.random").mtrand._rand)
        if hasattr(sys.modules.get("torch"), "default_generator"):
            torch = sys.modules["torch"]
            states = [torch.get_rng_state()]
            states += torch.cuda.get_rng_state_all() if torch.cuda.is_initialized() else []
            with contextlib.suppress(RuntimeError):  # inside torch.func, tensors have no data
                torch_state = zlib.crc32(b"".join(state.numpy().tobytes() for state in states))
    return [numpy_state, hash(random.getstate()[1]), torch_state]
