"""The parameters of a rule."""

import ast
from dataclasses import dataclass
from typing import Literal

from np2torch.analysis import dtypes as dt
from np2torch.analysis import values as vl
from np2torch.analysis.values import VARIES, Value
from np2torch.ruleset.errors import Invalid, unknown
from np2torch.ruleset.expressions import literal_of, parse_expression

TENSOR_KINDS = frozenset({"array", "floating", "inexact"})  # always cast to one tensor
DATA_KINDS = TENSOR_KINDS | {"operand", "arrays"}
KINDS = DATA_KINDS | {"dtype", "axis", "shape", "int", "number", "callable", "out"}
PYTHON_DTYPES = {"bool": "bool", "int": "int64", "float": "float64", "complex": "complex128"}

Passing = Literal["position", "either", "keyword", "*", "**"]


@dataclass(frozen=True, eq=False)
class Parameter:
    name: str
    kind: str | None
    default: str | None  # as source text; None where the parameter has no default
    passing: Passing = "either"
    omitted: Value = vl.NEVER  # what the parameter is where no argument is given
    implied: bool = False  # added by `ufunc: true`

    @property
    def variadic(self) -> bool:
        return self.passing in ("*", "**")

    @property
    def required(self) -> bool:
        return self.default is None and not self.variadic


def dtype_named(name: str) -> int | None:
    name = name.rpartition(".")[2]
    return dt.BY_NAME.get(PYTHON_DTYPES.get(name, name))


def make_parameter(
    name: str, kind: str | None, default: str | None, passing: Passing, implied: bool = False
) -> Parameter:
    omitted = vl.sequence(vl.TUPLE, ()) if passing == "*" else vl.UNKNOWN
    if default is not None:
        constant = literal_of(parse_expression(default))
        if kind == "dtype" and (dtype := dtype_named(default.strip("'"))):
            default, omitted = f"torch.{dt.NAME_OF[dtype]}", Value(vl.DTYPE, dtype, dtype)
        elif isinstance(constant, tuple):
            omitted = vl.sequence(vl.TUPLE, map(vl.literal, constant))._replace(constant=constant)
        elif constant is not VARIES:
            omitted = vl.literal(constant)
        elif default.lstrip("-").startswith("math."):
            omitted = Value(vl.FLOAT)
    return Parameter(name, kind, default, passing, omitted, implied)


def parse_signature(source: str, ufunc: bool) -> tuple[Parameter, ...]:
    try:
        (function,) = ast.parse(f"def f{source.strip()}: pass").body
    except (SyntaxError, ValueError) as error:
        raise Invalid(f"signature `{source}` is not a Python parameter list") from error
    assert isinstance(function, ast.FunctionDef)
    declared = function.args
    leading = [*declared.posonlyargs, *declared.args]
    defaults = [None] * (len(leading) - len(declared.defaults)) + [*declared.defaults]
    parameters = [
        _declared(node, default, "position" if node in declared.posonlyargs else "either")
        for node, default in zip(leading, defaults)
    ]
    if declared.vararg:
        parameters.append(_declared(declared.vararg, None, "*"))
    for node, default in zip(declared.kwonlyargs, declared.kw_defaults):
        parameters.append(_declared(node, default, "keyword"))
    if declared.kwarg:
        parameters.append(_declared(declared.kwarg, None, "**"))
    names = {parameter.name for parameter in parameters}
    if len(names) < len(parameters):
        raise Invalid(f"signature `{source}` names a parameter twice")
    if ufunc:
        if "out" not in names:
            parameters.insert(len(leading), make_parameter("out", "out", "None", "either", True))
        for name, kind, text in (("where", None, "True"), ("dtype", "dtype", "None")):
            if name not in names:
                parameters.append(make_parameter(name, kind, text, "keyword", True))
    return tuple(parameters)


def _declared(node: ast.arg, default: ast.expr | None, passing: Passing) -> Parameter:
    kind = ast.unparse(node.annotation) if node.annotation else None
    if kind is not None and kind not in KINDS:
        raise unknown("parameter kind", kind, KINDS)
    return make_parameter(node.arg, kind, ast.unparse(default) if default else None, passing)
