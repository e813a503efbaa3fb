"""Run a function's loops, and their vectorised forms, under NumPy and compare the two."""

import ast
import copy
import functools
import math
import textwrap
import types

import numpy as np
import torch

from np2torch.analysis.inference import infer_text
from np2torch.model import Options
from np2torch.reshape.vectorise import vectorise
from np2torch.runtime import loop_checks, loop_forms
from np2torch.translate import translate_text

HEADER = "import math\nimport numpy as np\n"


def _tensors(value):
    if isinstance(value, np.ndarray | np.generic):
        return torch.from_numpy(np.asarray(value))
    return type(value)(map(_tensors, value)) if type(value) in (list, tuple) else value


def _on_arrays(helper):
    def call(*args, **kwargs):
        result = helper(*_tensors(args), **{key: _tensors(v) for key, v in kwargs.items()})
        return result.numpy() if isinstance(result, torch.Tensor) else result

    return call


_HELPERS = vars(loop_checks) | vars(loop_forms)
_PREFIX = types.SimpleNamespace(
    numpy=np, **{name: _on_arrays(f) for name, f in _HELPERS.items() if callable(f)}
)


class Program:
    """A module whose last function is under test."""

    def __init__(self, source):
        self.source = HEADER + textwrap.dedent(source)
        parsed, facts = infer_text(self.source)
        function = parsed.tree.body[-1]
        self.name, self.results, self.fast_runs = function.name, {}, 0
        self._offer(
            function.body,
            functools.partial(
                vectorise, function=facts.functions[function], parsed=parsed, facts=facts
            ),
        )
        self.outermost = any(loop in function.body for loop in self.results)
        self.code = "\n".join(result.code for result in self.results.values())
        self.reshaped = self._replaced()

    def _offer(self, block, attempt):
        for statement in block:
            if isinstance(statement, ast.For) and (result := attempt(statement)):
                self.results[statement] = result
            else:
                inner = [*getattr(statement, "body", []), *getattr(statement, "orelse", [])]
                self._offer(inner, attempt)

    def _replaced(self):
        lines = self.source.splitlines()
        for loop, result in reversed(self.results.items()):
            span = slice(loop.lineno - 1, loop.end_lineno)
            bodies = (f"_ran()\n{result.code}", textwrap.dedent("\n".join(lines[span])))
            fast, slow = (textwrap.indent(body, "    ") for body in bodies)
            text = f"if {result.condition or True}:\n{fast}\nelse:\n{slow}"
            lines[span] = [textwrap.indent(text, " " * loop.col_offset)]
        return "\n".join(lines)

    def _ran(self):
        self.fast_runs += 1

    def _call(self, text, make_arguments):
        namespace, arguments = {"__np2torch__": _PREFIX, "_ran": self._ran}, make_arguments()
        exec(text, namespace)
        with np.errstate(all="ignore"):
            return namespace[self.name](*arguments), arguments

    def check_conversion(self, function, make):
        arguments = make()
        assert_same((function(*arguments), arguments), self._call(self.source, make), self.reshaped)

    def check(self, *arguments, make=None):
        """Compare results and arguments afterwards. Tells whether a vectorised form ran."""
        make, self.fast_runs = make or (lambda: copy.deepcopy(arguments)), 0
        assert_same(self._call(self.reshaped, make), self._call(self.source, make), self.reshaped)
        return self.fast_runs > 0

    def raises(self, make):
        try:
            self._call(self.source, make)
        except (ArithmeticError, IndexError, NameError, TypeError, ValueError):
            return True
        return False


def converted(source):
    """The last function of the source, after the whole conversion."""
    text = HEADER + textwrap.dedent(source)
    settings = Options(compile="never", traceback=True)
    namespace = {}
    exec(translate_text(text, settings).text, namespace)
    return namespace[ast.parse(text).body[-1].name]


def assert_same(actual, expected, code):
    actual = actual.numpy(force=True)[()] if isinstance(actual, torch.Tensor) else actual
    if isinstance(expected, tuple | list):
        assert len(actual) == len(expected), code
        for pair in zip(actual, expected):
            assert_same(*pair, code)
    elif isinstance(expected, np.ndarray | np.generic):
        assert isinstance(actual, np.ndarray | np.generic), code
        assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), code
        exact = not np.issubdtype(expected.dtype, np.inexact)
        tolerance = 0 if exact else 1e-4 if np.finfo(expected.dtype).bits < 64 else 1e-8
        np.testing.assert_allclose(actual * 1, expected * 1, tolerance, tolerance, err_msg=code)
    elif isinstance(expected, float):
        assert isinstance(actual, float), code
        assert math.isclose(actual, expected, abs_tol=1e-9) or math.isnan(actual + expected), code
    else:
        assert type(actual) is type(expected) and actual == expected, code
