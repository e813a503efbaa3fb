"""Grows a NumPy function statement by statement, keeping those that run on its inputs."""

import ast
import contextlib
import dataclasses
import random
import re
from typing import NamedTuple

import numpy as np

from tests.properties import grammar
from tests.properties.running import leaves, run

DTYPES = (
    *("float64", "float32", "float16", "complex128", "complex64", "bool", "int64", "int64"),
    *("int32", "int16", "int8", "uint8", "uint8", "uint16", "uint32", "uint64"),
)
HEADER = (
    "import collections, dataclasses, math\nimport numpy as np\nfrom numpy.typing import NDArray\n"
)
_HOLE = re.compile(r"\$(\w)")
_LARGEST = 1e4  # so that float32 sums of quarters are exact, in whatever order


class Program(NamedTuple):
    seed: int
    text: str  # defines `subject`
    calls: list[str]  # expressions, each giving a tuple of arguments
    boundary: str
    optimize: bool


class _NoVariable(Exception):
    pass


def _is_scalar(value):
    return isinstance(value, np.number | np.bool | int | float | complex)


def _rank(value):
    return value.ndim if isinstance(value, np.ndarray) else -1


_VARIABLE_TESTS = {
    "a": lambda value: _rank(value) > 0,
    "v": lambda value: _rank(value) == 1,
    "m": lambda value: _rank(value) == 2,
    "s": _is_scalar,
    "x": lambda value: _rank(value) > 0 or _is_scalar(value),
    "l": lambda value: isinstance(value, list) and value and all(map(_is_scalar, value)),
}


def _numbers(rng, dtype, count):
    kind = np.dtype(dtype).kind
    if kind == "b":
        return [rng.random() < 0.6 for _ in range(count)]
    if kind in "iu":
        return [rng.choice([0, 1, 2, 3, 5, 100, 7 if kind == "u" else -3]) for _ in range(count)]
    reals = [rng.randint(-12, 16) / 4 for _ in range(count)]
    return [complex(real, rng.randint(-2, 2)) for real in reals] if kind == "c" else reals


def _argument(rng, name, dtype):
    """The source of a value for the parameter, whose first letter says what it holds."""
    if name[0] == "s":
        number = repr(_numbers(rng, dtype, 1)[0])
        return number if name == "s" else f"np.{dtype}({number})"
    if name == "items":
        return repr(_numbers(rng, dtype, 4))
    if name == "m":
        layout = rng.choice(["", "", "", ".T"])
        return f"np.array({_numbers(rng, dtype, 16)}, '{dtype}').reshape(4, 4){layout}"
    return f"np.array({_numbers(rng, dtype, 4)}, '{dtype}'){rng.choice([''] * 7 + ['[::-1]'])}"


def _annotation(name, dtype):
    python = type(np.zeros((), dtype).item()).__name__
    named = {"s": python, "scalar": f"np.{dtype}", "items": f"list[{python}]"}
    return named.get(name, f"NDArray[np.{dtype}]")


def _laid_out(template):
    lines = template.split(";;")
    return "\n".join(re.sub("^>+", lambda marks: "    " * len(marks[0]), line) for line in lines)


class _Grower:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        names = ["v", "m", "s", *rng.sample(["w", "scalar", "items"], rng.randint(0, 2))]
        usual = rng.random() < 0.35
        dtypes = {name: "float64" if usual else rng.choice(DTYPES) for name in names}
        self.calls = [self._call(dtypes)]
        style = rng.choice(["bare", "bare", "arrays", "dtypes"])
        if style == "dtypes":
            names = [f"{name}: {_annotation(name, dtype)}" for name, dtype in dtypes.items()]
        else:
            self.calls.append(self._call({name: rng.choice(DTYPES) for name in names}))
            self.calls.append(self._call(dict.fromkeys(names, rng.choice(DTYPES[:2] + ("int64",)))))
        if style == "arrays":
            names = [f"{name}: np.ndarray" if name in "vwm" else name for name in names]
        self.signature = f"def subject({', '.join(names)}):"
        self.variables, self.count, self.body = {}, 0, []
        self.definitions = {
            name: _laid_out(self._filled(rng.choice(forms), 0, {}))
            for name, forms in grammar.DEFINITIONS.items()
        }
        self._try("pass")
        self.body.clear()

    def _call(self, dtypes):
        return f"({', '.join(_argument(self.rng, *pair) for pair in dtypes.items())})"

    def _filled(self, template, depth, chosen):
        return _HOLE.sub(lambda hole: self._hole(hole[1], depth, chosen), template)

    def _hole(self, letter, depth, chosen):
        rng = self.rng
        if letter in grammar.WORDS:
            return rng.choice(grammar.WORDS[letter])
        if letter == "W":
            return self._filled(rng.choice(grammar.SIMPLE), depth + 1, {})
        if letter in "npqr":
            self.count += 1
            name = f"{letter}{self.count}"
            return name if letter == "n" else chosen.setdefault(letter, name)
        if letter in _VARIABLE_TESTS:
            fitting = [n for n, value in self.variables.items() if _VARIABLE_TESTS[letter](value)]
            if not fitting or depth > 8:
                raise _NoVariable
            # Mostly the same one again, which is what makes writes overlap.
            if letter not in chosen or rng.random() < 0.25:
                chosen[letter] = rng.choice(fitting)
            return chosen[letter]
        if letter in grammar.LEAVES and rng.random() < depth * 0.45:
            return self._filled(grammar.LEAVES[letter], depth, {})
        return self._filled(rng.choice(grammar.EXPRESSIONS[letter]), depth + 1, {})

    def text(self, *last):
        body = "\n".join([*self.body, *last]).replace("\n", "\n    ")
        used = [code for name, code in self.definitions.items() if name in body]
        return "\n\n".join([HEADER, *used, f"{self.signature}\n    {body}\n"])

    def _try(self, statement):
        outcome = run(self.text(statement, "return locals()"), self.calls[0], strict=True)
        if outcome.error or not all(map(_is_moderate, leaves(outcome.result))):
            return False
        self.body.append(statement)
        self.variables = outcome.result
        return True

    def add(self, template):
        for _ in range(6):
            try:
                if self._try(_laid_out(self._filled(template, 0, {}))):
                    return
            except _NoVariable:
                continue

    def finished(self):
        if self.rng.random() < 0.06:
            with contextlib.suppress(_NoVariable):
                self.body.append(self._filled("$n = $E", 0, {}))
        names = [name for name in self.variables if name[0] != "r"]
        # A variable that is not returned may be unshared, which allows other forms.
        kept = [name for name in names if self.rng.random() < (0.85 if name[-1].isdigit() else 0.3)]
        return ast.unparse(ast.parse(self.text(f"return [{', '.join(kept)}]"))) + "\n"


def _is_moderate(value):
    if dataclasses.is_dataclass(value):
        return all(map(_is_moderate, vars(value).values()))
    if not (_is_scalar(value) or isinstance(value, np.ndarray)):
        return True
    array = np.asarray(value)
    if array.dtype.kind in "fc":
        return array.size <= 256 and bool(np.all(np.abs(array.astype(complex)) < _LARGEST))
    return array.size <= 256 and array.dtype.kind in "biu"


def generate(seed):
    grower = _Grower(seed)
    rng = grower.rng
    for _ in range(rng.randint(2, 6)):
        grower.add(rng.choice(grammar.COMPOUND if rng.random() < 0.3 else grammar.SIMPLE))
    # Last, so that nothing branches on a last digit.
    if rng.random() < 0.4:
        grower.add("$n = $R")
    boundary, optimize = rng.choice(["numpy", "tensor"]), rng.random() < 0.5
    return Program(seed, grower.finished(), grower.calls, boundary, optimize)
