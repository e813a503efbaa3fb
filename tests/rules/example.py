"""One example of a rule, and its run under NumPy."""

import ast
import math
import os
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy

from np2torch.analysis import values as vl
from np2torch.ruleset.expressions import literal_of, names_in
from np2torch.ruleset.loader import load_rules
from tests.rules import inputs
from tests.rules.facts import describe

# Tables that are not in rules/, such as a user's own, are tested by naming them here.
RULES = load_rules(tuple(filter(None, os.environ.get("NP2TORCH_TEST_RULES", "").split(os.pathsep))))
MODULES = {"np": np, "numpy": np, "scipy": scipy, "math": math}
RESULT = "_result"


def entries():
    """One rule per entry of the tables, by test id."""
    found = {}
    for name in RULES.names():
        rule = RULES.get(name)
        if name not in rule.entry.get("also", ()):
            found[f"{Path(rule.file).stem}::{name}"] = rule
    return found


def program(tree, filename="example"):
    """Statements whose last expression is left in RESULT."""
    *setup, last = tree.body
    if isinstance(last, ast.Expr):
        last = ast.Assign([ast.Name(RESULT, ast.Store())], last.value)
    module = ast.fix_missing_locations(ast.Module([*setup, last], []))
    return compile(module, filename, "exec")


def position(node):
    return node.lineno, node.col_offset, node.end_lineno, node.end_col_offset


class _Recorder(ast.NodeTransformer):
    def visit(self, node):
        wanted = isinstance(node, ast.expr) and literal_of(node) is vl.VARIES
        wanted &= isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        wanted &= not isinstance(node, ast.Starred | ast.Slice | ast.FormattedValue)
        self.generic_visit(node)
        if not wanted:
            return node
        return ast.Call(ast.Name("_seen", ast.Load()), [ast.Constant(position(node)), node], [])


class NumPyRun(NamedTuple):
    result: object
    inputs: dict  # as the example left them
    values: dict  # the last value of each expression, by position
    facts: dict  # exact facts about each expression, by position


class Example:
    def __init__(self, spec):
        spec = spec if isinstance(spec, dict) else {"code": spec}
        self.code = spec["code"]
        self.tree = ast.parse(self.code)
        self.names = frozenset(names_in(self.tree) & inputs.NAMES)
        self.dtypes = sorted(spec.get("dtypes", inputs.DTYPES), key=lambda name: name != "float64")
        self.ranks = spec.get("ranks", [0, 1, 2, 3]) if self.names & {"x", "y", "mask"} else [1]
        self.last_error = None
        self._program = program(_Recorder().visit(ast.parse(self.code)))
        self._runs = {}

    def cases(self):
        """The cases in which NumPy does not raise."""
        ranks = [
            rank
            for rank in self.ranks
            if any(self.under_numpy(inputs.Case(dtype, dtype, rank)) for dtype in self.dtypes)
        ]
        found = inputs.cases(self.names, self.dtypes, ranks) if ranks else []
        return [case for case in found if self.under_numpy(case)]

    def under_numpy(self, case):
        if case not in self._runs:
            self._runs[case] = self._run(case)
        return self._runs[case]

    def _run(self, case):
        values, facts = {}, {}

        def seen(place, value):
            values[place] = value
            facts[place] = vl.join(facts.get(place, vl.NEVER), describe(value))
            return value

        given = inputs.numpy_inputs(self.names, case)
        scope = {**MODULES, **given, "_seen": seen}
        if "random" in self.code:
            np.random.seed(0)
        try:
            with warnings.catch_warnings(action="ignore"):
                exec(self._program, scope)
        except Exception as error:
            self.last_error = error
            return None
        return NumPyRun(scope.get(RESULT), given, values, facts)
