"""Finding and replacing the arrays inside containers and objects."""

import collections
import contextlib
import copy
import itertools
import operator
import types
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

_ATOMS = frozenset({int, float, bool, complex, str, bytes, type(None)})
_MUTABLE_CONTAINERS = (list, dict, collections.deque)
_HOLDS_DATA = (torch.Tensor, np.ndarray, np.generic, tuple, *_MUTABLE_CONTAINERS)
# Longer containers are only looked at near their ends, so that a history can grow at no cost.
_SHORT = 16


def _is_record(value: Any, package: str) -> bool:
    """Whether `value` is an object on which converted code may leave tensors."""
    kind = type(value)
    ours = str(kind.__module__).partition(".")[0] == package
    plain = kind is types.SimpleNamespace or hasattr(kind, "__dataclass_fields__")
    return (ours or plain) and not isinstance(value, torch.nn.Module)


def _rebuilt(value: Any, items: list[Any]) -> Any:
    """A container like `value` that holds `items` (pairs, for a dict)."""
    kind = type(value)
    if kind in (list, tuple, dict, set, frozenset) or hasattr(kind, "n_fields"):
        return kind(items)
    if not isinstance(value, _MUTABLE_CONTAINERS):
        return value._make(items) if hasattr(value, "_make") else value
    return _refilled(copy.copy(value), items)


def _refilled(container: Any, items: list[Any]) -> Any:
    container.clear()
    if isinstance(container, dict):
        for key, item in items:
            container[key] = item
    else:
        container.extend(items)
    return container


def _items(container: Any) -> list[Any]:
    return list(container.items() if isinstance(container, dict) else container)


def _mapped(value: Any, change: Callable[[Any], Any], keys: bool = True, path: Any = ()) -> Any:
    """`value` with `change` applied to its leaves; only containers that change are rebuilt."""
    if type(value) in _ATOMS or id(value) in path:
        return value
    walked = isinstance(value, (tuple, *_MUTABLE_CONTAINERS)) and type(value) is not torch.Size
    if not (walked or (keys and isinstance(value, (set, frozenset)))):
        return change(value)
    by_key = isinstance(value, dict) and not keys
    old = list(value.values()) if by_key else _items(value)
    if _ATOMS.issuperset(map(type, old)):
        return value
    new = [_mapped(item, change, keys, (*path, id(value))) for item in old]
    if all(map(operator.is_, old, new)):
        return value
    return _rebuilt(value, list(zip(value, new)) if by_key else new)


def _instance_dict(owner: Any) -> dict[str, Any]:
    try:
        found = object.__getattribute__(owner, "__dict__")
    except AttributeError:
        return {}
    return found if type(found) is dict else {}


def _attributes(owner: Any) -> dict[str, Any]:
    """What `owner` stores, in its dict and in slots, without running any code of its class."""
    found = _instance_dict(owner)
    if hasattr(type(owner), "__slots__"):
        found = dict(found)
        for kind in type(owner).__mro__:
            for name, slot in vars(kind).items() if "__slots__" in vars(kind) else ():
                if isinstance(slot, types.MemberDescriptorType):
                    with contextlib.suppress(AttributeError):  # not set yet
                        found[name] = slot.__get__(owner)
    return found


def _set_attribute(owner: Any, name: str, value: Any) -> None:
    stored = _instance_dict(owner)
    if name in stored:
        stored[name] = value
    else:
        object.__setattr__(owner, name, value)


def _near_ends(container: Any, tail: int) -> list[Any]:
    """The positions or keys of the first entry and of the last `tail` ones; all, if few."""
    places = container if isinstance(container, dict) else range(len(container))
    if len(container) <= max(_SHORT, tail):
        return list(places)
    return [next(iter(places)), *itertools.islice(reversed(places), tail)]


class _Survey:
    """The arrays near the surface of what a call is given, and what was there before it ran."""

    def __init__(self, package: str = "") -> None:
        self.package = package
        self.arrays: list[Any] = []
        # By id: the value, and a container's length, or None where it was not looked into.
        self.known: dict[int, tuple[Any, int | None]] = {}

    def look(self, value: Any, depth: int = 3) -> None:
        if type(value) in _ATOMS or type(value) is types.ModuleType:
            return
        if isinstance(value, (torch.Tensor, np.ndarray, np.generic)):
            self.arrays.append(value)
        elif id(value) not in self.known:
            walked = depth > 0 and isinstance(value, (tuple, *_MUTABLE_CONTAINERS))
            walked = walked and not hasattr(value, "toarray")  # one sparse matrix is a dict
            self.known[id(value)] = value, len(value) if walked else None
            if walked:
                for place in _near_ends(value, 2):
                    self.look(value[place], depth - 1)
            elif (depth == 3 and not callable(value)) or (
                depth > 1 and _is_record(value, self.package)
            ):
                self.look_inside(value, depth - 1)

    def look_inside(self, owner: Any, depth: int) -> None:
        self.known[id(owner)] = owner, None
        for value in _attributes(owner).values():
            if type(value) not in _ATOMS:
                self.look(value, depth)

    # Only with: methods numpy-face
    def replace(self, value: Any, change: Any, seen: set[int], grown: bool, depth: int = 0) -> Any:
        """Apply `change` in place; if `grown`, also to whatever the call has added."""
        if type(value) in _ATOMS or id(value) in seen or depth > 100:
            return value
        if isinstance(value, (torch.Tensor, np.ndarray, np.generic, torch.Size, torch.dtype)):
            return change(value)
        length = self.known.get(id(value), (None, 0 if grown else None))[1]
        if length is None or (length > _SHORT and not grown):
            return value
        if isinstance(value, tuple):
            if length > _SHORT:
                return value
            new = [self.replace(item, change, seen, grown, depth + 1) for item in value]
            return value if all(map(operator.is_, value, new)) else _rebuilt(value, new)
        seen.add(id(value))
        if isinstance(value, _MUTABLE_CONTAINERS):
            tail = len(value) if length <= _SHORT else max(len(value) - length, 0) + 4
            for place in _near_ends(value, tail):
                old = value[place]
                item = self.replace(old, change, seen, grown, depth + 1)
                if item is not old:
                    value[place] = item
        elif _is_record(value, self.package):
            self.replace_inside(value, change, seen, grown, depth + 1)
        return value

    # Only with: methods numpy-face
    def replace_inside(
        self, owner: Any, change: Any, seen: set[int], grown: bool, depth: int = 0
    ) -> None:
        for name, old in list(_attributes(owner).items()):
            if type(old) not in _ATOMS:
                is_array = type(old) is torch.Tensor or type(old) is np.ndarray
                new = change(old) if is_array else self.replace(old, change, seen, grown, depth)
                if new is not old:
                    _set_attribute(owner, name, new)
