"""Writing a term as one NumPy expression for all iterations."""

import ast

from np2torch.analysis.affine import Affine
from np2torch.reshape.vectorise.code import (
    Code,
    applied,
    arranged,
    call,
    method,
    parsed,
    transposed,
    verbatim,
)
from np2torch.reshape.vectorise.raising import DIVISIONS, may_raise, python_if
from np2torch.reshape.vectorise.requirements import PREFIX
from np2torch.reshape.vectorise.stacks import CORES
from np2torch.reshape.vectorise.terms import (
    Access,
    Apply,
    Binned,
    Limit,
    Position,
    Reduce,
    Refused,
    Scalar,
    Scan,
    Solve,
    Stacked,
    Term,
    axes_of,
    conjuncts,
    in_order,
    literal,
    negation,
)
from np2torch.reshape.vectorise.write_access import write_access
from np2torch.reshape.vectorise.write_sums import masked, write_reduction
from np2torch.reshape.vectorise.writer import Writer

_OPPOSITES = {"==": "!=", "!=": "=="}


def write_term(writer: Writer, term: Term) -> Code:
    if isinstance(term, Scalar):
        return Code(verbatim(term.code))
    if isinstance(term, Position):
        return writer.integer(term.value)
    if isinstance(term, Limit):
        return _comparison(writer, term.value)
    if isinstance(term, Access):
        return write_access(writer, term)
    if isinstance(term, Reduce):
        return write_reduction(writer, term)
    if isinstance(term, Binned):
        return _bins(writer, term)
    if isinstance(term, Solve):
        return _solve(writer, term)
    if isinstance(term, Stacked):
        return _stacked(writer, term)
    if isinstance(term, Scan):
        return _scan(writer, term)
    return _applied(writer, term)


def _comparison(writer: Writer, value: Affine) -> Code:
    strict = value.terms.get((), 0) < 0
    larger, smaller = (value + strict).sides()
    symbol = (">" if strict else ">=") if larger.axes else ("<" if strict else "<=")
    sides = (larger, smaller) if larger.axes else (smaller, larger)
    return writer.combined(symbol, *map(writer.integer, sides))


def _under(writer: Writer, condition: Term, term: Term) -> Code:
    with writer.under([condition]):
        return writer.write(term)


def _applied(writer: Writer, term: Apply) -> Code:
    function, (first, *others) = term.function, term.operands
    if function == "fill":
        return masked(writer, conjuncts(first), others[0], str(writer.write(others[1])))
    if function == "where":
        test = writer.write(first)
        branches = _under(writer, first, others[0]), _under(writer, negation(first), others[1])
        return writer.called("numpy.where", test, *branches)
    if function in ("and", "or"):
        test = writer.write(first)
        second = _under(writer, first if function == "and" else negation(first), others[0])
        return writer.combined("&" if function == "and" else "|", test, second)
    if function == "not" and isinstance(first, Apply) and first.function in _OPPOSITES:
        return writer.combined(_OPPOSITES[first.function], *map(writer.write, first.operands))
    codes = [writer.write(operand) for operand in term.operands]
    if term.checked and function not in DIVISIONS:
        name = function.removeprefix("numpy.")
        return writer.result(call("checked_math", f'"{name}"', codes[0]), codes[0].axes)
    if term.checked and may_raise(term, writer.needs.known):
        codes[1] = Code(call("checked_divisor", codes[1], *python_if(term) or ()), codes[1].axes)
    if function == "counter":
        return codes[0]
    if function == "not":
        # `~` would turn a Python bool into an integer.
        return writer.combined("~", *codes) if axes_of(first) else Code(parsed(f"not ({codes[0]})"))
    if function in ("int", "float"):
        if not codes[0].axes:
            return Code(verbatim(f"{function}({codes[0]})"))
        dtype = f"{PREFIX}.numpy.{function}64"
        return writer.result(method(codes[0].node, "astype", dtype), codes[0].axes)
    if function == "numpy.abs" and term.weak_like_operands:
        return writer.result(verbatim(f"abs({codes[0]})"), codes[0].axes)
    return (writer.called if "." in function else writer.combined)(function, *codes)


def _scan(writer: Writer, scan: Scan) -> Code:
    if scan.axis is writer.blocked:
        raise Refused
    if scan.term == literal(0):
        factors = writer.write(scan.factor)
        products = call("numpy.cumprod", factors, axis=factors.axes.index(scan.axis))
        return writer.combined("*", writer.write(scan.first), Code(products, factors.axes))
    terms = writer.write(scan.term)
    dim = terms.axes.index(scan.axis)
    first, factor = (arranged(writer.write(part), terms.axes) for part in (scan.first, scan.factor))
    if scan.factor == literal(1) and not scan.axis.descending:
        sums = call("numpy.cumsum", terms, **({"axis": dim} if len(terms.axes) > 1 else {}))
        is_zero = str(first) in ("0", "0.0")
        return writer.result(sums if is_zero else applied("+", first.node, sums), terms.axes)
    options = ({"dim": dim} if dim else {}) | ({"reverse": True} if scan.axis.descending else {})
    return writer.result(call("linear_recurrence", first, factor, terms, **options), terms.axes)


def _stacked(writer: Writer, term: Stacked) -> Code:
    batch = in_order(axes_of(term) - set(term.result))
    codes = [writer.write(operand) for operand in term.operands]
    writer.made += [set(code.axes) for code in codes]
    operands = [str(arranged(code, batch + core)) for code, core in zip(codes, term.cores)]
    function, keywords = f"numpy.{term.function}", CORES[term.function].keywords
    if not CORES[term.function].ranks[0]:
        lengths = (stop - start for start, stop in map(writer.extent, map(Affine.of, batch)))
        node = method(parsed(operands[0]), "reshape", *lengths, -1)
    elif term.function != "linalg.solve":
        node = call(function, *operands, *[keywords] * bool(keywords))
    else:  # only a column can be one of a stack of right-hand sides
        column = ast.Subscript(parsed(operands[1]), verbatim("..., None"))
        node = ast.Subscript(call(function, operands[0], Code(column)), verbatim("..., 0"))
    return writer.result(node, batch + term.result)


def _bins(writer: Writer, term: Binned) -> Code:
    values = writer.write(term.values)
    rest = [axis for axis in values.axes if axis is not term.over]
    arguments = [transposed(values, [term.over, *rest])]
    arguments += map(writer.write, (term.keys, term.lows, term.highs))
    options = {"closed": f'"{term.closed}"'} | ({"mean": "True"} if term.function == "mean" else {})
    return writer.result(call("sum_by_interval", *arguments, **options), (term.axis, *rest))


def _solve(writer: Writer, term: Solve) -> Code:
    if term.axis is writer.blocked:
        raise Refused
    matrix = transposed(writer.write(term.matrix), (term.axis, term.column))
    options = {"upper": term.axis.descending} | (
        {"unit_diagonal": True} if term.unit_diagonal else {}
    )
    node = call("solve_by_substitution", matrix, writer.write(term.right), **options)
    return writer.result(node, (term.axis,))
