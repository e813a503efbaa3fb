"""Points imports of the user's project at its scratch copy, and runs hooks after chosen imports."""

import contextlib
import importlib.util
import os
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from typing import Any

# Gives the context in which a module is run.
Hook = Callable[[], contextlib.AbstractContextManager]


class Redirector:
    """Sits before all other finders, and changes what they find. That covers editable installs."""

    def __init__(self, real: str, scratch: str, hooks: dict[str, Hook]) -> None:
        self._real, self._scratch, self._hooks = os.path.join(real, ""), scratch, hooks

    def install(self) -> None:
        sys.path[:] = [self._moved(entry) if entry else entry for entry in sys.path]
        sys.meta_path.insert(0, self)
        for name in [name for name in self._hooks if name in sys.modules]:
            with self._hooks.pop(name)():
                pass

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if self not in sys.meta_path:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                if name in self._hooks:
                    spec.loader = _HookedLoader(spec.loader, self._hooks[name])  # type: ignore[assignment]
                return self._redirected(spec)
        return None

    def _redirected(self, spec: ModuleSpec) -> ModuleSpec:
        if not (spec.has_location and spec.origin):
            return spec  # of a namespace package, whose modules come through here one by one
        origin = self._moved(spec.origin)
        if origin == spec.origin:
            return spec
        folders = spec.submodule_search_locations
        if folders is not None:
            folders = [os.path.dirname(origin), *map(self._moved, folders)]
        moved = importlib.util.spec_from_file_location(
            spec.name, origin, submodule_search_locations=folders and list(dict.fromkeys(folders))
        )
        return moved or spec

    def _moved(self, path: str) -> str:
        real = os.path.realpath(path)
        if not os.path.join(real, "").startswith(self._real):
            return path
        copy = os.path.normpath(os.path.join(self._scratch, real[len(self._real) :]))
        # An environment inside the project is linked, not copied.
        return copy if os.path.exists(copy) and os.path.realpath(copy) != real else path


class _HookedLoader:
    def __init__(self, loader: Any, hook: Hook) -> None:
        self._loader, self._hook = loader, hook

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        with self._hook():
            self._loader.exec_module(module)
