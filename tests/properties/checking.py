"""Holds one generated program to the first promise, and shrinks it if it fails."""

import ast
import copy
import re
import traceback
from typing import NamedTuple

from tests.properties.comparing import difference, text_difference, tolerance_for
from tests.properties.running import convert, run

# torch refuses to order complex numbers. That is loud, and documented.
_COMPLEX_ORDER = re.compile(r"not (implemented|supported) .*complex|support complex", re.I)
_BROKEN_BY_SHRINKING = NameError | SyntaxError | AttributeError | TypeError


class Fault(NamedTuple):
    message: str
    call: str = ""
    caller: str = ""
    converted: str = ""

    @property
    def kind(self):
        head, _, rest = self.message.partition(": ")
        return (
            f"{head}: {re.sub(r'[0-9]+', '#', rest)[:45]}" if head in ("raises", "crash") else head
        )


def _run_difference(expected, actual, tolerance, numpy_face):
    if expected.error:
        return None if actual.error else f"silent: NumPy raises {expected.error!r}"
    if actual.error:
        message = f"raises: {type(actual.error).__name__} {actual.error}"
        return None if _COMPLEX_ORDER.search(message) else message
    changed = difference(expected.arguments, actual.arguments, tolerance)
    return (
        difference(expected.result, actual.result, tolerance, numpy_face)
        or (changed and f"argument {changed}")
        or text_difference(expected.printed, actual.printed, tolerance)
    )


def find_fault(program, twice=True):
    options = {"boundary": program.boundary, "optimize": program.optimize}
    try:
        converted = convert(program.text, **options).text
        again = convert(converted, **options).text if twice else converted
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        return Fault(f"crash: {place.name} {error!r} at {place.filename}:{place.lineno}")
    takes_tensors = re.search(r"^@(?!stays_on_numpy).*\ndef subject", converted, re.M)
    for call in program.calls:
        expected = run(program.text, call, strict=True)
        if isinstance(expected.error, Warning | _BROKEN_BY_SHRINKING):
            continue
        # Other dtypes than it was grown for may make the program meaningless.
        if expected.error and call != program.calls[0]:
            continue
        tolerance = tolerance_for(program.text + call)
        for caller in ("ndarray", "tensor") if takes_tensors else ("ndarray",):
            actual = run(converted, call, tensors=caller == "tensor")
            numpy_face = program.boundary == "numpy" and caller == "ndarray"
            if message := _run_difference(expected, actual, tolerance, numpy_face):
                return Fault(message, call, caller, converted)
    if again != converted:
        return Fault(f"second conversion: gives\n{again}", converted=converted)
    return None


def _simpler(node):
    """Lists of nodes that could stand in its place."""
    if isinstance(node, ast.stmt):
        if not isinstance(node, ast.Return | ast.Import | ast.ImportFrom):
            yield []
        if isinstance(node, ast.If | ast.For | ast.While | ast.Try):
            yield node.body
    elif isinstance(
        node, ast.Call | ast.BinOp | ast.Subscript | ast.IfExp | ast.UnaryOp | ast.Compare
    ):
        inner = [part for part in ast.walk(node) if isinstance(part, ast.expr)][1:]
        parts = [part for part in inner if not isinstance(part, ast.Attribute | ast.Slice)]
        yield from ([part] for part in parts[:3] if ast.unparse(part) not in ("np", "math"))


def _smaller_texts(text):
    tree = ast.parse(text)
    loops = [node for node in ast.walk(tree) if isinstance(node, ast.While)]
    in_loops = {node for loop in loops for node in ast.walk(loop)}
    for parent in ast.walk(tree):
        for field, held in ast.iter_fields(parent):
            if field in ("annotation", "targets", "target"):
                continue
            if parent in in_loops:  # a `while` must still end
                continue
            for index, node in reversed(list(enumerate(held if type(held) is list else [held]))):
                returned = isinstance(parent, ast.List) and parent.col_offset == len("    return ")
                for nodes in [[]] if returned and field == "elts" else _simpler(node):
                    edited = copy.copy(held)
                    if type(held) is list:
                        edited[index : index + 1] = nodes
                    setattr(parent, field, edited if type(held) is list else nodes[0])
                    yield ast.unparse(tree) + "\n"
                    setattr(parent, field, held)


def shrink(program, fault):
    """The smallest program found that fails in the same way, and its fault."""
    program = program._replace(calls=[fault.call] if fault.call else program.calls[:1])
    twice, tried, progress = not fault.call, set(), True
    raises = fault.message.startswith("silent")
    while progress:
        progress = False
        for text in sorted(set(_smaller_texts(program.text)) - tried, key=lambda t: (len(t), t)):
            tried.add(text)
            if fault.call and bool(run(text, fault.call, strict=True).error) != raises:
                continue
            if not fault.call and run(text, program.calls[0]).error:
                continue
            found = find_fault(program._replace(text=text), twice)
            if found and found.kind == fault.kind:
                program, fault, progress = program._replace(text=text), found, True
                break
    return program, fault


def _without_imports(text):
    text = re.sub(r"(?m)^(from \S+ import \([^)]*\)|(from|import) .*)\n", "", text)
    return re.sub(r"\n\n+", "\n", text).strip()


def describe(program, fault):
    return (
        f"seed {program.seed}, boundary={program.boundary}, optimize={program.optimize}, "
        f"{fault.caller} caller\n{_without_imports(program.text)}\narguments: {fault.call}\n"
        f"{_without_imports(fault.converted)}\n=> {fault.message}"
    )
