"""Helpers that a program holds as values answer to the names of NumPy's functions."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

_UFUNCS: dict[str, Any] = {}


def with_name(name: str) -> Callable[[Any], Any]:
    """Decorator that sets `__name__`, which programs print and use as a key."""

    def rename(function: Any) -> Any:
        function.__name__ = name
        return function

    return rename


def _ufunc_called(name: str) -> Any:
    return _UFUNCS[name]


class _Ufunc(functools.partial):
    """Computes in torch. It prints and copies as NumPy's ufunc does, and has that one's methods."""

    __name__: str

    def __new__(cls, name: str, /, *parts: Any) -> Any:
        self = _UFUNCS[name] = super().__new__(cls, *parts)
        self.__name__ = name
        return self

    def __repr__(self) -> str:
        return f"<ufunc '{self.__name__}'>"

    def __reduce__(self) -> Any:
        return _ufunc_called, (self.__name__,)

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        return getattr(getattr(np, self.__name__), attribute)


def _ufunc(name: str) -> Callable[[Any], Any]:
    return functools.partial(_Ufunc, name)
