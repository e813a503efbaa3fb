"""The examples in NumPy's docstrings, each sequence made into a function."""

import ast
import doctest
import functools
import inspect
import re

import numpy as np

from np2torch.ruleset.loader import load_rules
from tests.properties.running import run

HEADER = "import numpy as np"
_WITH_EFFECTS = ("plt", "matplotlib", "open", "os", "tempfile", "timeit", "ctypes", "sys", "help")


def documented():
    """Docstrings by name, for the names that a rule rewrites; an alias is left out."""
    rules, found = load_rules(), {}
    for name in rules.names():
        rule, path = rules.get(name), name.removeprefix("numpy.").split(".")
        if name.startswith(("numpy.", "ndarray.")) and not rule.stays:
            target = functools.reduce(lambda owner, part: getattr(owner, part, None), path, np)
            text = inspect.getdoc(target) if target is not None else None
            if text and ">>>" in text and text not in found.values():
                found[name] = text
    return found


def _statements(docstring):
    for example in doctest.DocTestParser().get_examples(docstring):
        try:
            yield from ast.parse(example.source).body
        except SyntaxError:
            continue


def _has_effects(statement):
    names = {getattr(node, "id", None) for node in ast.walk(statement)}
    modules = {alias.name.partition(".")[0] for alias in getattr(statement, "names", ())}
    return bool((names | modules) & {*_WITH_EFFECTS})


class _Seeded(ast.NodeTransformer):
    def visit_Call(self, node):
        if ast.unparse(node).endswith("default_rng()"):
            node.args = [ast.Constant(0)]
        return self.generic_visit(node)


def _module(imports, body):
    lines = "\n".join(body or ["pass"]).replace("\n", "\n    ")
    return "\n".join([HEADER, *imports, f"\ndef subject():\n    {lines}\n"])


def source_of(line):
    """The statement of the docstring that a line of its module was made from."""
    yields = line.strip().startswith("yield ")
    return ast.parse(line.strip()).body[0].value.value.elts[0].value if yields else line.strip()


def as_module(docstring, left_out=()):
    """A module whose `subject` yields each expression, with its source.

    Statements that NumPy rejects, and those that plot or use files, are left out.
    """
    imports, body = [], []
    for statement in _statements(docstring):
        code = ast.unparse(_Seeded().visit(statement))
        if _has_effects(statement) or code == HEADER or any(re.search(p, code) for p in left_out):
            continue
        if isinstance(statement, ast.Import | ast.ImportFrom):
            imports += [] if run(_module([code], [])).error else [code]
            continue
        if isinstance(statement, ast.Expr):
            code = f"yield {code!r}, ({code})"
        body.append(code)
    if not run(_module(imports, body)).error:
        return _module(imports, body)
    running = []
    for code in body:
        running += [] if run(_module(imports, [*running, code])).error else [code]
    return _module(imports, running)
