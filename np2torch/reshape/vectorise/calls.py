"""Reading the calls that have a vectorised form: elementwise functions, products, reductions."""

import ast
from dataclasses import replace

from np2torch.analysis import dtypes as dt
from np2torch.reshape.vectorise.bins import binned
from np2torch.reshape.vectorise.context import integer_literal
from np2torch.reshape.vectorise.guessing import (
    with_dimensions,
)
from np2torch.reshape.vectorise.nest import Nest, Shaped
from np2torch.reshape.vectorise.shapes import elementwise, matrix_product, reduced
from np2torch.reshape.vectorise.stacks import CORES, stacked
from np2torch.reshape.vectorise.terms import SELECT, Apply, Refused, Scalar, operator
from np2torch.reshape.vectorise.traits import traits

# Those whose `axis` takes a tuple and means the same for one slice as for a stack of them.
_REDUCTIONS = frozenset(
    {"sum", "prod", "mean", "std", "var", "median", "max", "min", "any", "all", "argmax", "argmin"}
    | {"count_nonzero", "linalg.norm"}
)
_SYNONYMS = {"amax": "max", "amin": "min"}
# Elementwise functions that are not ufuncs, with their numbers of operands.
_ELEMENTWISE = {"where": 3, "clip": 3, "real": 1, "imag": 1, "angle": 1, "sinc": 1, "round": 1}
_NOT_ELEMENTWISE = frozenset({"matmul", "vecdot", "matvec", "vecmat", "divmod", "modf", "frexp"})
_METHODS = (_REDUCTIONS - {"median", "count_nonzero"}) | {"dot", "copy", "conj", "ravel", "flatten"}
_MATH = frozenset(
    {"sqrt", "exp", "expm1", "log", "log1p", "log2", "log10", "fabs", "hypot", "isnan", "isinf"}
    | {"sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "isfinite"}
)


def read_call(nest: Nest, node: ast.Call) -> Shaped:
    origin, arguments = nest.facts.origin(node.func), list(node.args)
    if origin is None and isinstance(node.func, ast.Attribute) and node.func.attr in _METHODS:
        origin, arguments = f"numpy.{node.func.attr}", [node.func.value, *arguments]
    library, _, name = (origin or "").partition(".")
    name = _SYNONYMS.get(name, name)
    if not arguments or library not in ("numpy", "math", "builtins"):
        raise Refused
    if library == "numpy" and name in _REDUCTIONS:
        return _reduction(nest, name, arguments, node.keywords)
    if node.keywords:
        raise Refused
    if library == "builtins" and name == "float" and isinstance(arguments[0], ast.Constant):
        return Shaped(Scalar(ast.unparse(node), True, python_number=True, fractional=True))
    values = [nest.read(argument) for argument in arguments]
    if library == "numpy":
        return _numpy(nest, node, name, values)
    if (library, name, len(values)) == ("builtins", "sum", 1):
        return _python_sum(nest, with_dimensions(nest, values[0]))
    if name != "abs" and any(value.shape for value in values):
        raise Refused
    return (_math if library == "math" else _builtin)(nest, name, values)


def _numpy(nest: Nest, node: ast.Call, name: str, values: list[Shaped]) -> Shaped:
    if name in ("dot", "matmul") and len(values) == 2:
        return matrix_product(nest, values[0], values[1], batches=name == "matmul")
    if name in CORES:
        return stacked(nest, name, values)
    if name == "outer" and len(values) == 2:
        column, row = (with_dimensions(nest, value) for value in values)
        if len(column.shape + row.shape) != 2:
            raise Refused
        return elementwise(nest, operator("*"), [replace(column, shape=(*column.shape, None)), row])
    if name == "copy" and len(values) == 1 and values[0].shape:
        return replace(values[0], is_view=False)
    rule = nest.facts.rule(node)
    if rule and rule.ufunc and name not in _NOT_ELEMENTWISE and "." not in name:
        count = len(rule.required)
    else:
        count = _ELEMENTWISE.get(name, 0)
    if len(values) != count:
        raise Refused
    dtypes = nest.facts.value(node).dtypes
    boolean = dtypes == dt.BOOL and name not in _ELEMENTWISE
    template = Apply(f"numpy.{name}", (), boolean, fractional=not dtypes & dt.EXACT)
    return elementwise(nest, template, values)


def _math(nest: Nest, name: str, values: list[Shaped]) -> Shaped:
    if name not in _MATH or len(values) != (2 if name in ("atan2", "hypot") else 1):
        raise Refused
    nest.needs.wide({source for value in values for source in traits(value.term).sources})
    boolean = name.startswith("is")
    return elementwise(nest, Apply(f"numpy.{name}", (), boolean, not boolean, weak=True), values)


def _builtin(nest: Nest, name: str, values: list[Shaped]) -> Shaped:
    if name == "abs" and len(values) == 1:
        return elementwise(nest, Apply("numpy.abs", (), weak_like_operands=True), values)
    if name in ("int", "float") and len(values) == 1:
        if name == "int":
            nest.needs.finite(traits(values[0].term).inputs)
        return elementwise(nest, Apply(name, (), fractional=name == "float", weak=True), values)
    if name == "pow" and len(values) == 2:
        return elementwise(nest, operator("**"), values)
    if name not in ("max", "min") or len(values) < 2:
        raise Refused
    best = values[0]
    for value in values[1:]:
        # Not np.maximum, which treats NaN otherwise.
        best, value = (_shared(nest, side) for side in (best, value))
        beats = elementwise(nest, operator(">" if name == "max" else "<"), [value, best])
        best = elementwise(nest, SELECT, [beats, value, best])
    return best


def _python_sum(nest: Nest, value: Shaped) -> Shaped:
    if value.selection:
        raise Refused
    nest.needs.summable(traits(value.term).sources)
    return reduced(nest, "sum", value, [0])


def _shared(nest: Nest, value: Shaped) -> Shaped:
    return nest.define("value", value, incidental=True) if isinstance(value.term, Apply) else value


def _reduction(
    nest: Nest, name: str, arguments: list[ast.expr], keywords: list[ast.keyword]
) -> Shaped:
    options = {keyword.arg: keyword.value for keyword in keywords}
    if len(arguments) == 2 and name != "linalg.norm":
        options["axis"] = arguments.pop()
    axis, keep = options.pop("axis", None), options.pop("keepdims", ast.Constant(False))
    if options or len(arguments) != 1 or not isinstance(keep, ast.Constant):
        raise Refused
    given = [integer_literal(part) for part in getattr(axis, "elts", [axis])] if axis else []
    dims = [dim for dim in given if dim is not None]
    if axis and (not dims or dims != given):
        raise Refused
    outer, nest.in_reduction = nest.in_reduction, True
    value = nest.read(arguments[0])
    nest.in_reduction = outer
    if value.selection:
        if keep.value or name not in ("sum", "mean") or (dims or [len(value.shape) - 1]) != [0]:
            raise Refused
        return binned(nest, name, value)
    if name == "linalg.norm" and len(dims or value.shape) > 2:
        raise Refused
    return reduced(nest, name, value, dims or None, bool(keep.value))
