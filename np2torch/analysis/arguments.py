"""What the arguments of a call carry into code that inference does not follow."""

import ast

from np2torch.analysis import values as vl
from np2torch.analysis.assignments import absorb
from np2torch.analysis.frame import Frame
from np2torch.analysis.values import Value

_OURS = ("def:", "lambda:")


def arguments_of(node: ast.Call) -> list[ast.expr]:
    return [*node.args, *(keyword.value for keyword in node.keywords)]


def differs_in_torch(value: Value) -> bool:
    """Whether NumPy code would get something else than it did: a tensor, or a torch dtype."""
    if value.holds(vl.TENSOR) or value.targets & {vl.SHAPE_TARGET, vl.RECORD_TARGET}:
        return True
    is_dtype = value.may_be(vl.DTYPE) and value.only(vl.DTYPE | vl.STR | vl.NONE)
    inner = value.item is not None and differs_in_torch(value.item)
    return inner or (is_dtype and vl.UNKNOWN_TARGET not in value.targets)


def is_converted_callable(value: Value) -> bool:
    return any(target.startswith((*_OURS, "numpy.")) for target in value.targets)


def passes_tensors(frame: Frame, node: ast.Call) -> bool:
    for argument in arguments_of(node):
        value = frame.facts.value(argument)
        if value.only(vl.CALLABLE) and is_converted_callable(value):
            return True
        if value.holds(vl.TENSOR) or (value.may_be(vl.DTYPE) and differs_in_torch(value)):
            return True
    return False


def hand_over(frame: Frame, node: ast.Call, may_write: bool = False) -> None:
    """Allow for what unseen code may do to the arguments."""
    for argument in arguments_of(node):
        value = frame.facts.value(argument)
        frame.escaped |= value.memory
        keyword = getattr(frame.run.parsed.parent(argument), "arg", None)
        if may_write or keyword in ("out", "output"):
            frame.write(value)
        else:
            frame.suspect_write(value)
        if value.only(vl.LIST | vl.DICT) and value.item == vl.NEVER:
            absorb(frame, argument, vl.UNKNOWN)  # an empty one is passed in order to be filled
        for target in value.targets:
            if target.startswith("def:"):
                frame.function.callees[frame.run.by_key[target[4:]]] = True
