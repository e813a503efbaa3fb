"""Any value as leaves by path, such as `self.history[0]`. What is not numeric is a `text` leaf."""

import collections
import contextlib
import dataclasses
import functools
import itertools
import numbers
import sys
import types
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from .leaves import Leaf, array_leaf, is_python_number, number_leaf

Snapshot = dict[str, Leaf]
Children = Iterable[tuple[str, Any]]

_MAX_LEAVES = 300
_MAX_DEPTH = 6
MAX_ITEMS = 32  # of one container
_MAX_TABLE = 20_000  # numbers in a list that is read as one array
_MAX_TEXT = 200
_OPAQUE = {"text": "an object"}
_FUNCTIONS = (type, functools.partial)  # the helper that stands for a ufunc is a partial


class Walker:
    def __init__(self, project: str) -> None:
        self._project = project
        self._is_record: dict[type, bool] = {}

    def snapshot(self, named: Children) -> Snapshot:
        with undisturbed():
            return {path: leaf for path, _, leaf in self.walk(named)}

    def walk(self, named: Children) -> Iterator[tuple[str, Any, Leaf]]:
        """Breadth first, so that the limits cut off what is furthest away."""
        queue = collections.deque((path, value, 0) for path, value in named)
        opened: dict[int, Any] = {}
        for _ in range(_MAX_LEAVES):
            if not queue:
                return
            path, value, depth = queue.popleft()
            try:
                leaf, children = self._read(value)
                if children and depth < _MAX_DEPTH and id(value) not in opened:
                    opened[id(value)] = value
                    queue += [(path + step, child, depth + 1) for step, child in children]
            except Exception:  # such as a tensor without data; the program must not notice
                leaf = _OPAQUE
            yield path, value, leaf

    def _read(self, value: Any) -> tuple[Leaf, Children]:
        kind, numpy = type(value), sys.modules.get("numpy")
        if is_python_number(value):
            return number_leaf(value), ()
        if _is_tensor(value):
            return array_leaf(value), ()
        if issubclass(kind, str):
            return _text(repr(str(value))), ()
        if numpy and issubclass(kind, (numpy.ndarray, numpy.generic)):
            return _read_ndarray(value)
        if value is None or issubclass(kind, (bytes, numbers.Number)):
            return _text(repr(value)), ()
        if issubclass(kind, (list, tuple, collections.deque, range)):
            return _read_sequence(value)
        if issubclass(kind, dict):
            keys = list(itertools.islice(value, MAX_ITEMS))
            names = [f"[{_key(key)}]" for key in keys]
            return _text(f"a dict of {len(value)}: {''.join(names)}"), [
                (name, value[key]) for name, key in zip(names, keys)
            ]
        if issubclass(kind, (set, frozenset)) and len(value) <= _MAX_TABLE:
            return _text("{" + ", ".join(sorted(map(_key, value))) + "}"), ()
        return self._read_object(value)

    def _read_object(self, value: Any) -> tuple[Leaf, Children]:
        kind = type(value)
        if self._holds_attributes(kind):
            attributes = sorted(_attributes(value).items())
            return _text(f"a {kind.__name__}"), [(f".{name}", held) for name, held in attributes]
        if kind is types.MethodType:
            return _OPAQUE, [(".__self__", value.__self__)]
        if kind.__module__.startswith("numpy.random") and kind.__name__ in _GENERATOR_STATES:
            return _text(f"a generator in state {generator_state(value):08x}"), ()
        if kind.__module__.startswith("pandas") and kind.__name__ in ("DataFrame", "Series"):
            return _text(f"a {kind.__name__}"), [(".values", value.values)]
        if kind.__module__.startswith("scipy.sparse") and hasattr(value, "indices"):
            return _text(f"a sparse {value.shape}"), [(".data", value.data)]
        return _OPAQUE, ()

    def _holds_attributes(self, kind: type) -> bool:
        """Only the project's own objects are opened: others hold clocks, caches and handles."""
        if kind not in self._is_record:
            file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
            own = file.startswith(self._project) and "site-packages" not in file
            plain = kind is types.SimpleNamespace or dataclasses.is_dataclass(kind)
            self._is_record[kind] = (own or plain) and not issubclass(kind, _FUNCTIONS)
        return self._is_record[kind]


_GENERATOR_STATES = {
    "Generator": lambda generator: generator.bit_generator.state,
    "RandomState": lambda generator: generator.get_state(legacy=False),
}


def generator_state(generator: Any) -> int:
    def flattened(state: Any) -> bytes:
        if isinstance(state, dict):
            return b"".join(map(flattened, state.values()))
        return state.tobytes() if hasattr(state, "tobytes") else repr(state).encode()

    return zlib.crc32(flattened(_GENERATOR_STATES[type(generator).__name__](generator)))


@contextlib.contextmanager
def undisturbed() -> Iterator[None]:
    """Keeps the program's error settings and torch function modes out of the reading."""
    with contextlib.ExitStack() as stack:
        if hasattr(sys.modules.get("numpy"), "errstate"):
            stack.enter_context(sys.modules["numpy"].errstate(all="ignore"))
        if hasattr(sys.modules.get("torch"), "_C"):
            stack.enter_context(sys.modules["torch"]._C.DisableTorchFunction())
        yield


def _is_tensor(value: Any) -> bool:
    return issubclass(type(value), getattr(sys.modules.get("torch"), "Tensor", ()))


def _text(text: str) -> Leaf:
    if len(text) > _MAX_TEXT:
        text = f"{text[:_MAX_TEXT]}... ({zlib.crc32(text.encode(errors='replace')):08x})"
    return {"text": text}


def _key(key: Any) -> str:
    if isinstance(key, tuple):
        return f"({', '.join(map(_key, key))})"
    if getattr(key, "shape", None) == ():
        key = key.item()
    if isinstance(key, float):
        return f"{key:.9g}"
    return repr(key) if key is None or isinstance(key, (str, bytes, int)) else type(key).__name__


def _attributes(owner: Any) -> dict[str, Any]:
    """What an object stores, found without running any code of its class."""
    found: dict[str, Any] = {}
    with contextlib.suppress(AttributeError):
        found |= object.__getattribute__(owner, "__dict__")
    for kind in type(owner).__mro__:
        for name, slot in vars(kind).items() if "__slots__" in vars(kind) else ():
            if isinstance(slot, types.MemberDescriptorType):
                with contextlib.suppress(AttributeError):
                    found[name] = slot.__get__(owner)
    return found


def _read_ndarray(value: Any) -> tuple[Leaf, Children]:
    array = sys.modules["numpy"].asarray(value)
    if type(value).__name__ == "MaskedArray":
        return _text("a masked array"), [(".filled()", value.filled(0)), (".mask", value.mask)]
    if array.dtype.kind in "biufc":
        return array_leaf(array), ()
    leaf = _text(f"an array of {array.dtype} {array.shape}")
    if array.dtype.names:
        return leaf, [(f"[{name!r}]", array[name]) for name in array.dtype.names]
    items = array.flat[:MAX_ITEMS].astype(object if array.dtype.kind == "O" else str)
    return leaf, [(f".flat[{index}]", item) for index, item in enumerate(items)]


def _read_sequence(value: Any) -> tuple[Leaf, Children]:
    """Converted code may hold a tensor where the original has a list, so a table is both."""
    length = len(value)
    ends = range(length) if length <= MAX_ITEMS else [*range(4), *range(length - 4, length)]
    children = [(f"[{index}]", value[index]) for index in ends]
    rows = _rows(value, [_MAX_TABLE]) if "numpy" in sys.modules else None
    if rows is not None:
        with contextlib.suppress(ValueError):  # ragged
            table = sys.modules["numpy"].array(rows)
            if table.dtype.kind in "biufc":
                return array_leaf(table) | {"items": length}, children
    return {"text": f"a sequence of {length}", "items": length}, children


def _rows(value: Any, room: list[int], depth: int = 0) -> Any:
    """Nested lists of numbers and ndarrays; None if there is anything else, or too much."""
    if isinstance(value, (list, tuple, collections.deque, range)):
        if len(value) > room[0] or depth > _MAX_DEPTH:
            return None
        rows = []
        for item in value:
            rows.append(_rows(item, room, depth + 1))
            if rows[-1] is None:
                return None
        return rows
    numpy, is_tensor = sys.modules["numpy"], _is_tensor(value)
    if not (is_tensor or isinstance(value, (int, float, complex, numpy.ndarray, numpy.generic))):
        return None
    room[0] -= value.numel() if is_tensor else getattr(value, "size", 1)
    if room[0] < 0:
        return None
    return value.numpy(force=True) if is_tensor else value
