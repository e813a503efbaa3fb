"""Single values on their way between converted code and the rest of the program."""

import copy
import dataclasses
import functools
import sys
from typing import Any

import numpy as np
import torch

from np2torch.runtime.casts import _can_share, _from_ndarray, _has_tensor_form
from np2torch.runtime.containers import _attributes, _mapped, _set_attribute, _Survey
from np2torch.runtime.session import _SESSION, _numpy_description
from np2torch.runtime.tensor_memory import _numpy_form, _refuse_gradient


def _tensor_of(value: Any) -> Any:
    if not _has_tensor_form(value):
        return value
    if isinstance(value, np.ndarray) and not torch.compiler.is_compiling():
        # A copy is left with the running call, which carries writes to it back.
        copied = value.flags.writeable and not _can_share(value)
        if id(value) in _SESSION.pairs or (copied and _SESSION.state.numpy_caller is not None):
            return _SESSION.state.tensor(value)
    return _from_ndarray(value)


def to_torch(value: Any) -> Any:
    """`value` with its ndarrays and NumPy scalars as tensors, also inside containers."""
    return value if isinstance(value, torch.Tensor) else _mapped(value, _tensor_of, keys=False)


def _as_numpy(value: Any, frame: Any) -> Any:
    def leaf(item: Any) -> Any:
        if not isinstance(item, torch.Tensor):
            return _numpy_description(item)
        _refuse_gradient(item, frame)
        return _numpy_form(item)

    return _mapped(value, leaf)


def to_numpy(value: Any) -> Any:
    """`value` with its tensors as ndarrays and NumPy scalars; refuses to lose a gradient."""
    return _as_numpy(value, sys._getframe(1))


def _shown_leaf(value: Any, path: tuple[int, ...] = ()) -> Any:
    if isinstance(value, torch.Tensor):
        return _numpy_form(value)
    if isinstance(value, (type({}.values()), type({}.items()))):
        as_dict = _mapped(dict(value.mapping), _shown_leaf)
        return as_dict.values() if isinstance(value, type({}.values())) else as_dict.items()
    if not dataclasses.is_dataclass(type(value)) or id(value) in path:
        return _numpy_description(value)
    fields = _attributes(value)
    changed = _mapped(fields, functools.partial(_shown_leaf, path=(*path, id(value))))
    if changed is not fields:
        value = copy.copy(value)
        for name, field in changed.items():
            _set_attribute(value, name, field)
    return value


def shown(value: Any) -> Any:
    """`value` as NumPy would have held it, detached, for text, plots and files."""
    return _mapped(value, _shown_leaf)


def hashable(value: Any) -> Any:
    """`value` with 0-d tensors, which hash by identity, as NumPy's scalars."""
    if isinstance(value, torch.Tensor):
        if value.ndim or value.dtype == torch.bool:  # torch takes no `np.bool` for an index
            return value if value.ndim else value.item()
        return _numpy_description(value.dtype).type(value.item())
    if type(value) is tuple:
        return tuple(map(hashable, value))
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make(map(hashable, value))
    return value


def for_caller(value: Any) -> Any:
    """`value` in NumPy's form if the caller gave no tensors, to store where the caller looks."""
    if torch.compiler.is_compiling() or not _SESSION.state.numpy_caller:
        return value
    state = _SESSION.state
    change = functools.partial(state.array, remember=False)
    running = set(map(id, state.owners))
    return _mapped(value, lambda leaf: _Survey().replace(leaf, change, running, grown=True))
