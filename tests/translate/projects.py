"""Converting a project in a scratch folder, and importing it before and after."""

import ast
import contextlib
import importlib
import sys
import textwrap
from pathlib import Path

from np2torch import api

PROGRAMS = Path(__file__).parent / "programs"


def program_files(*names):
    """Modules of programs/, as the files of a package."""
    return {f"lib/{name}.py": (PROGRAMS / f"{name}.py").read_text() for name in names}


def public_functions(name):
    body = ast.parse((PROGRAMS / f"{name}.py").read_text()).body
    return [node.name for node in body if isinstance(node, ast.FunctionDef) and node.name[0] != "_"]


class Project:
    """The package `lib` with whatever lies round it, in `before/` and converted in `after/`."""

    def __init__(self, folder, files, only="lib", **settings):
        self.before, self.after = folder / "before", folder / "after"
        self._loaded = {self.before: {}, self.after: {}}
        files = {"pyproject.toml": "", "lib/__init__.py": ""} | files
        for root in (self.before, self.after):
            for name, text in files.items():
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_text(textwrap.dedent(text).lstrip("\n"))
        self.plan = self.convert(only, **settings)

    def convert(self, only="lib", **settings):
        self._loaded[self.after] = {}
        defaults = {"jobs": 1, "cache": False, "compile": "never", "traceback": True}
        plan = api.convert(self.after / only, **(defaults | settings))
        assert not plan.failed, plan.findings
        return plan

    def text(self, name):
        return (self.after / name).read_text()

    def definition(self, name, function):
        """The converted text of a top-level function, without its decorators."""
        text = self.text(name)
        (node,) = [n for n in ast.parse(text).body if getattr(n, "name", None) == function]
        return ast.get_source_segment(text, node)

    def status(self, name, function):
        return next(found.status for found in self.plan.functions[name] if found.name == function)

    def original(self, module):
        with self.importing(self.before):
            return importlib.import_module(module)

    def converted(self, module):
        with self.importing(self.after):
            return importlib.import_module(module)

    @contextlib.contextmanager
    def importing(self, root):
        """Both versions have the same names, so just one is in `sys.modules` at a time."""
        tops = {path.stem for path in root.iterdir()}
        loaded, cached = self._loaded[root], sys.dont_write_bytecode
        sys.modules.update(loaded)
        sys.path.insert(0, str(root))
        sys.dont_write_bytecode = True
        importlib.invalidate_caches()
        try:
            yield
        finally:
            sys.dont_write_bytecode = cached
            sys.path.remove(str(root))
            for name in [name for name in sys.modules if name.partition(".")[0] in tops]:
                loaded[name] = sys.modules.pop(name)
