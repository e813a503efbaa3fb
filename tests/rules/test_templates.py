"""Binding arguments, choosing a form and writing it out."""

import ast

import pytest

from np2torch.ruleset.rule import Rule
from np2torch.ruleset.templates import reference
from tests.rules.tables import Writer, bound, rule, written

STD = rule(
    "(a: inexact, axis: axis = None, out: out = None, ddof=0, *, keepdims=False, where=True)",
    torch=[
        {
            "when": "not given(axis) or is_int(axis)",
            "use": "torch.std(a, dim=axis, correction=ddof, keepdim=keepdims)",
            "method": "a.std(dim=axis, correction=ddof, keepdim=keepdims)",
        }
    ],
    helper="std",
)
SQRT = rule("(x: floating, /)", ufunc=True, torch="torch.sqrt(x)", returns={"dtype": "floating(x)"})


@pytest.mark.parametrize(
    "arguments, code",
    [
        ("vector", "torch.std(vector, correction=0)"),
        ("vector, None, keepdims=False", "torch.std(vector, correction=0)"),
        ("p, ddof=1, axis=-1", "torch.std(inexact(p), dim=-1, correction=1)"),
        ("p, axes", "std(p, axes)"),
        ("p, where=q", "std(p, where=q)"),
        ("p, axes, vector, 1", "write_into(vector, std(p, axes, ddof=1))"),
        ("", None),
        ("p, a=q", None),
        ("p, order='F'", None),
        ("p, 0, None, 0, True", None),
    ],
)
def test_arguments_bind_as_in_python(arguments, code):
    assert written(STD, arguments) == code


def test_a_method_call_stays_one():
    assert written(STD, "vector, 0", method=True) == "vector.std(dim=0, correction=0)"


@pytest.mark.parametrize(
    "template, arguments, code",
    [
        ("a * b", "p + q, p * q", "(p + q) * (p * q)"),
        ("a - b", "p - q, -p", "p - q - -p"),
        ("a ** b", "-1, -1", "(-1) ** -1"),
        ("a.sum(b)", "p if q else r, lambda: 0", "(p if q else r).sum(lambda: 0)"),
        ("a.real + b", "1.5, not q", "(1.5).real + (not q)"),
        ("f(a, b)", "(i for i in p), 1", "f((i for i in p), 1)"),
        ("f(a, b - 1, 'same')", "p, 3", 'f(p, 2, "same")'),
        ("(b - 5) ** a", "p, 3", "(-2) ** p"),
        ("f(a, b or float)", "p, None", "f(p, float)"),
    ],
)
def test_parentheses_and_literals(template, arguments, code):
    assert written(rule("(a, b)", torch=template), arguments) == code


def test_varargs_spread():
    spread = rule("(*arrays: array, **rest)", torch="f(*arrays, **rest)")
    assert written(spread, "vector, p, k=1") == "f(vector, as_tensor(p), k=1)"
    reshape = rule("(a, *shape: shape)", torch="f(a, shape)")
    assert written(reshape, "p, 2, 3") == written(reshape, "p, (2, 3)") == "f(p, (2, 3))"


def test_an_argument_is_never_dropped_unless_the_entry_says_so():
    assert written(rule("(a, fast=False)", torch="f(a)"), "p, True") is None
    assert written(rule("(a, fast=False)", torch="f(a)", ignores=["fast"]), "p, True") == "f(p)"


def test_only_plain_arguments_are_evaluated_twice():
    square = rule("(a)", torch="a * a")
    assert written(square, "p") == "p * p"
    assert written(square, "draw()") is None
    scaled = rule("(a, b)", torch="[item * b for item in a]")
    assert written(scaled, "draw(), p") == "[item * p for item in draw()]"
    assert written(scaled, "p, draw()") is None
    assert written(scaled, "p, item") is None


def test_calls_keep_their_order():
    swapped = rule("(a, b)", torch="f(b, a)", helper="g")
    assert written(swapped, "draw(), len(p)") == "f(len(p), draw())"
    assert written(swapped, "draw(), draw(2)") == "g(draw(), draw(2))"
    assert written(swapped, "b=draw(), a=draw(2)") == "f(draw(), draw(2))"
    assert written(SQRT, "a(), out=b()") == "write_into(value=torch.sqrt(floating(a())), out=b())"


def test_an_optional_array_that_may_be_none_goes_to_the_helper():
    weighted = rule("(weights: array = None)", torch="f(weights=weights)", helper="g")
    assert written(weighted, "vector") == "f(weights=vector)"
    assert written(weighted, "p") == "g(p)"


@pytest.mark.parametrize(
    "statement, expected",
    [
        ("r", "unused(p)"),
        ("q @ r", "factor(p)"),
        ("np.dot(r, q)", "factor(p)"),
        ("q + r", "any(p)"),
    ],
)
def test_a_form_may_depend_on_what_takes_the_result(statement, expected):
    forms = [
        {"when": "discarded()", "use": "unused(a)"},
        {"when": "multiplied()", "use": "factor(a)"},
    ]
    whole = ast.parse(statement).body[0]
    consumer = whole if statement == "r" else whole.value
    assert written(rule("(a)", torch=[*forms, "any(a)"]), "p", consumer=consumer) == expected


def test_a_count_is_known_by_its_spelling():
    count = rule("(n)", torch=[{"when": "not_negative(n)", "use": "plain(n)"}, "checked(n)"])
    for code in ("0", "len(p) + 1", "p.shape[0] * p.size"):
        assert written(count, code) == f"plain({code})"
    for code in ("-1", "p", "len(p) - 1"):
        assert written(count, code) == f"checked({code})"


def test_a_view_is_used_only_where_nothing_is_written():
    flatten = rule("(a)", torch=[{"when": "unshared()", "use": "view(a)"}, "copy(a)"])
    assert written(flatten, "p") == "copy(p)"
    assert written(flatten, "p", unshared=True) == "view(p)"


def test_ufunc_keywords():
    assert written(SQRT, "ints, single, where=r") == "write_into(single, torch.sqrt(ints), where=r)"
    optional = "torch.sqrt(vector) if q is None else write_into(q, torch.sqrt(vector))"
    assert written(SQRT, "vector, out=q") == optional
    assert written(SQRT, "p, dtype=float32") == "torch.sqrt(as_tensor(p, float32))"
    assert written(SQRT, "p, where=r") is None
    assert written(SQRT, "p, dtype=unknown") is None


def test_a_dtype_that_is_not_that_of_the_inputs_does_not_cast_them():
    isnan = rule("(x: array)", ufunc=True, torch="f(x)", returns={"dtype": "bool"})
    assert written(isnan, "vector, dtype=float32") is None
    absolute = rule("(x: array)", ufunc=True, torch="f(x)", returns={"dtype": "real(x)"})
    assert written(absolute, "given, dtype=float32") is None
    assert written(absolute, "vector, dtype=float32") == "f(as_tensor(vector, float32))"


def test_references():
    assert reference(STD, Writer()) == "std"
    assert reference(SQRT, Writer()) == "lambda x: torch.sqrt(floating(x))"
    assert reference(Rule("numpy.pi", {"torch": "math.pi"}), Writer()) == "math.pi"
    keyed = rule("(a, out: out = None, k=0)", torch="f(a, k)")
    assert reference(keyed, Writer()) == "lambda a, *, k=0: f(a, k)"
    assert reference(rule("(a)", torch=[{"when": "is_int(a)", "use": "a"}]), Writer()) is None


def test_findings():
    ordered = rule("(order='C')", finding={"code": "fortran-order", "when": "order == 'F'"})
    assert bound(ordered, "'F'").finding_code() == "fortran-order"
    assert bound(ordered, "").finding_code() is None
