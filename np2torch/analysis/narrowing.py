"""What a test shows about the variables in it."""

import ast

from np2torch.analysis import ranks as rk
from np2torch.analysis import values as vl
from np2torch.analysis.frame import Environment, Frame
from np2torch.analysis.values import Value

# Classes of which no tensor, and no NumPy scalar, is an instance.
PLAIN_CLASSES = {
    "builtins.str": vl.STR,
    "builtins.list": vl.LIST,
    "builtins.tuple": vl.TUPLE,
    "builtins.dict": vl.DICT,
    "builtins.set": vl.SET,
}


def narrowed(frame: Frame, test: ast.expr, truth: bool) -> Environment:
    """A copy of the variables, on the path where the test comes out this way."""
    environment = dict(frame.environment)
    _narrow(frame, environment, test, truth)
    return environment


def _narrow(frame: Frame, environment: Environment, test: ast.expr, truth: bool) -> None:
    match test:
        case ast.UnaryOp(op=ast.Not()):
            _narrow(frame, environment, test.operand, not truth)
        case ast.BoolOp() if isinstance(test.op, ast.And) == truth:
            for operand in test.values:
                _narrow(frame, environment, operand, truth)
        case ast.Compare(left=subject, ops=[ast.Is() | ast.IsNot()], comparators=[other]):
            if isinstance(other, ast.Constant) and other.value is None:
                is_none = isinstance(test.ops[0], ast.Is) == truth
                _restrict(frame, environment, subject, vl.NONE if is_none else ~vl.NONE)
        case ast.Call() if truth and frame.facts.origin(test.func) == _LOOP_CHECK:
            listed = [k.value for k in test.keywords if k.arg in ("reads", "writes")]
            for entry in (e for group in listed for e in getattr(group, "elts", ())):
                _apply_loop_check(frame, environment, entry)
        case ast.Call(args=[subject, classes]) if frame.facts.origin(test.func) == _ISINSTANCE:
            origins = [frame.facts.origin(c) or "" for c in getattr(classes, "elts", [classes])]
            if origins == ["numpy.ndarray"] and truth:
                _restrict(frame, environment, subject, vl.ARRAY | vl.EXOTIC, rk.DIMENSIONED)
            elif all(origin in PLAIN_CLASSES for origin in origins):
                kinds = sum({PLAIN_CLASSES[origin] for origin in origins})
                _restrict(frame, environment, subject, kinds if truth else ~kinds)


_ISINSTANCE = "builtins.isinstance"
_LOOP_CHECK = "np2torch.vectorisable"


def _apply_loop_check(frame: Frame, environment: Environment, entry: ast.expr) -> None:
    """A bare name is a scalar, and `(array, least lengths...)` gives the array's rank."""
    if not isinstance(entry, ast.Tuple):
        return _restrict(frame, environment, entry, vl.TENSOR | vl.NUMBER, rk.SCALAR)
    array, *lengths = entry.elts
    if lengths and getattr(lengths[0], "value", None) is not ...:
        _restrict(frame, environment, array, vl.TENSOR, rk.exactly(len(lengths)))


def _restrict(
    frame: Frame, environment: Environment, subject: ast.expr, kinds: int, ranks: int = rk.ANY
) -> None:
    variable = frame.facts.scopes.variable.get(subject)
    value = environment.get(variable) if variable else None
    if variable and value and value.kinds & kinds:
        if value.may_be(vl.CONTAINER) and value.item is None and not kinds & vl.ARRAY:
            value = value._replace(item=value.unknown_item)
        value = value.narrowed(kinds)._replace(ranks=value.ranks & ranks or value.ranks)
        environment[variable] = Value(vl.NONE, constant=None) if kinds == vl.NONE else value
