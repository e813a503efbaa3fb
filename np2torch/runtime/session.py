"""What the converted calls running on a thread share: their caller, and the arrays they borrow."""

import itertools
import threading
from typing import Any

import numpy as np
import torch

from np2torch.runtime.casts import _can_share, _from_ndarray, _has_tensor_form
from np2torch.runtime.numpy_errors import _raise_for_numpy


class _Pair:
    """An ndarray and the tensor that stands for it."""

    def __init__(self, array: np.ndarray, tensor: torch.Tensor, shared: bool) -> None:
        self.array, self.tensor, self.shared = array, tensor, shared
        self.version = 0 if shared or tensor.is_inference() else tensor._version

    def write_back(self) -> None:
        """Carry a write to a copy over to the ndarray."""
        if not (self.shared or self.tensor.is_inference() or self.tensor._version == self.version):
            self.version = self.tensor._version
            self.array[...] = self.tensor.numpy(force=True)

    def refresh(self) -> None:
        """Bring a copy up to date with writes to either side."""
        self.write_back()
        if not (self.shared or self.tensor.is_meta):
            now = _from_ndarray(self.array, "cpu")
            if now.numpy().tobytes() != self.tensor.numpy(force=True).tobytes():
                self.tensor.copy_(now)
                self.version = 0 if self.tensor.is_inference() else self.tensor._version


def _holds_ndarrays(entries: Any, depth: int) -> bool:
    for entry in entries:
        if isinstance(entry, (np.ndarray, np.inexact)):
            return True
        if depth > 1 and isinstance(entry, (list, tuple, dict)):
            inner = itertools.islice(entry.values() if isinstance(entry, dict) else entry, 16)
            if _holds_ndarrays(inner, depth - 1):
                return True
    return False


class _State:
    """What holds during one call. It starts as that of the enclosing call, without its pairs."""

    numpy_caller: bool | None = None  # None while no converted code runs
    guard: Any = None
    device: torch.device | None = None  # None: the CPU
    saves_copies = False
    owners: tuple[Any, ...] = ()  # the objects whose methods are running

    def __init__(self, outer: Any = None) -> None:
        if outer is not None:
            self.__dict__ = outer.__dict__.copy()
        self.outer = outer
        self.pairs: list[_Pair] = []
        self.loans: list[tuple[Any, dict[int, tuple[Any, Any]]]] = []

    def __enter__(self) -> "_State":
        _SESSION.state = self
        return self

    def __exit__(self, kind: Any, error: Any, trace: Any) -> None:
        _SESSION.state = self.outer
        if self.pairs or self.loans:
            self.close()
        if error is not None:
            _raise_for_numpy(error)

    def add(self, pair: _Pair) -> None:
        self.pairs.append(pair)
        _SESSION.pairs[id(pair.array)] = _SESSION.pairs[id(pair.tensor)] = pair

    def tensor(self, value: Any) -> Any:
        """The tensor for an ndarray or NumPy scalar; any other value as it is."""
        if not _has_tensor_form(value):
            return value
        if isinstance(value, np.generic):
            return _from_ndarray(value, self.device)
        if pair := _SESSION.pairs.get(id(value)):
            pair.refresh()
            return pair.tensor
        if self.device is None and _can_share(value):
            same = value.view(np.uint64) if value.dtype.char == "Q" else value
            pair = _Pair(value, torch.from_numpy(same), shared=True)
        else:
            with torch.inference_mode(False):  # so that writes to the copy are counted
                pair = _Pair(value, _from_ndarray(value, self.device or "cpu"), shared=False)
        self.add(pair)
        return pair.tensor

    # Only with: numpy-face
    def array(self, value: Any, remember: bool = True) -> Any:
        """The NumPy form of a tensor, shape or dtype; any other value as it is."""
        if not isinstance(value, torch.Tensor):
            return _numpy_description(value)
        if value.requires_grad:
            return value
        if pair := _SESSION.pairs.get(id(value)):
            pair.write_back()
            return pair.array
        array = value.numpy(force=True)
        if not array.ndim:
            return array[()]
        if remember:
            self.add(_Pair(array, value, value.is_cpu and not (value.is_conj() or value.is_neg())))
        return array

    def lend_inside(self, value: Any, depth: int = 3) -> Any:
        """Put tensors in a list or dict in place of its ndarrays, until `end_loans`."""
        if not isinstance(value, (list, tuple, dict)) or hasattr(value, "toarray"):
            return self.tensor(value) if isinstance(value, (np.ndarray, np.inexact)) else value
        entries = value.values() if isinstance(value, dict) else value
        # The ends of a long container stand for the rest, so that passing it on costs nothing.
        sample = entries if len(value) <= 16 else (next(iter(entries)), next(reversed(entries)))
        if not depth or not _holds_ndarrays(sample, depth):
            return value
        if isinstance(value, tuple):
            lent = [self.lend_inside(entry, depth - 1) for entry in value]
            return getattr(value, "_make", tuple)(lent)
        swapped: dict[int, tuple[Any, Any]] = {}
        self.loans.append((value, swapped))
        for place in value if isinstance(value, dict) else range(len(value)):
            old, new = value[place], self.lend_inside(value[place], depth - 1)
            if new is not old:
                value[place], swapped[id(new)] = new, (new, old)
        return value

    def end_loans(self) -> None:
        while self.loans:
            container, swapped = self.loans.pop()
            for place in container if isinstance(container, dict) else range(len(container)):
                if id(container[place]) in swapped:
                    container[place] = swapped[id(container[place])][1]

    def close(self) -> None:
        self.end_loans()
        known, pairs, self.pairs = _SESSION.pairs, self.pairs, []
        for pair in pairs:
            known.pop(id(pair.array), None)
            known.pop(id(pair.tensor), None)
        for pair in pairs:
            pair.write_back()


class _Session(threading.local):
    def __init__(self) -> None:
        self.state = _State()
        self.pairs: dict[int, _Pair] = {}  # by the id of either side


_SESSION = _Session()


def _numpy_description(value: Any) -> Any:
    """A shape as a tuple and a dtype as NumPy's; any other value as it is."""
    if isinstance(value, torch.dtype):
        return np.dtype(str(value).removeprefix("torch."))
    return tuple(value) if isinstance(value, torch.Size) else value
