"""A module gets the parts of the helpers that its code can reach, and no others."""

import ast
import asyncio
import builtins
import itertools
import re

import numpy as np
import pytest

from np2torch.model import Unit
from np2torch.rewrite.imports import Imports
from np2torch.rewrite.linker import helper_module, helper_names, runtime
from np2torch.rewrite.optional_parts import pruned
from np2torch.rewrite.vocabulary import words_in
from np2torch.syntax.definitions import Definition
from np2torch.syntax.editor import Editor
from np2torch.syntax.parser import parse

CONSTRUCTS = ["methods", "closures", "positional-only", "updates", "generators", "async generators"]


def inlined(text):
    """The text with a block for the helpers that it names."""
    parsed = parse(text)
    editor, imports = Editor(parsed), Imports(parsed, Unit("m.py", text, "m"), set())
    for node in ast.walk(parsed.tree):
        if getattr(node, "id", "").startswith("HELPER_"):
            editor.replace(node, imports.helper(node.id.removeprefix("HELPER_")))
    imports.apply(editor, set())
    return editor.render(None).text


def run(text):
    namespace = {"__name__": "m"}
    exec(inlined(text), namespace)
    return namespace


def test_a_marked_statement_goes_with_all_its_clauses():
    code = (
        "def f(x):\n    # Only with: a b\n    if x:\n        # Only with: c\n        x += 1\n"
        "        x += 2\n    else:\n        x = 0\n    return x"
    )
    forms = [pruned(Definition(("f",), code), words).code for words in ({"c"}, {"b"}, None)]
    assert forms[0] == "def f(x):\n    return x"
    assert "x += 1" not in forms[1] and "else" in forms[1]
    assert forms[2] == re.sub(r" +#.*\n", "", code)


@pytest.mark.parametrize(
    "code, has, lacks",
    [
        ("a / b", "__truediv__", "__mul__"),
        ("x[i] += 1", "__iadd__ updates __getitem__ __setitem__", "__isub__"),
        ("x[0, 1:], x.shape[i] * 2", "shape", "__getitem__ __mul__"),
        ("x[::k]", "__getitem__", "__setitem__"),
        ("sum(x for x in xs)", "__add__", "generators"),
        ("f(x for x in xs)", "generators", "yield"),
        ("sorted(xs)", "__lt__ __gt__", "__add__"),
        ("x.max(), name == 'a'", "max", "__lt__ __eq__"),
        ("x in xs", "__eq__", "__lt__"),
        ("from operator import floordiv", "__floordiv__", "methods"),
        ("torch.linalg.solve(a, b)", "linalg_solve", "where"),
        ("def f(self, x: int | None): return lambda: x", "methods closures", "__or__"),
    ],
)
def test_words(code, has, lacks):
    words = words_in(ast.parse(code).body)
    assert words.issuperset(has.split()) and words.isdisjoint(lacks.split())


def own_members(classes):
    nodes = [node for each in classes for node in ast.walk(each.tree)]
    stored = {n.attr for n in nodes if isinstance(n, ast.Attribute) and type(n.ctx) is ast.Store}
    methods = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    fields = [s for node in nodes if isinstance(node, ast.ClassDef) for s in node.body]
    assigned = [s for s in fields if isinstance(s, ast.Assign | ast.AnnAssign)]
    names = {n.id for s in assigned for n in ast.walk(s) if isinstance(n, ast.Name)}
    return stored | methods | names


@pytest.mark.parametrize(
    "helper", ["accepts_arrays", "numpy_compatible", "via_numpy", "for_caller", "callback"]
)
def test_no_choice_of_parts_leaves_a_loose_end(helper):
    members = own_members(runtime().linked([helper]))
    for chosen in itertools.combinations(["", "", *CONSTRUCTS], 2):
        linked = runtime().linked([helper], set(" ".join(chosen).split()))
        known = {name for each in linked for name in each.names}
        known |= runtime().imports.keys() | vars(builtins).keys()
        assert all(each.references <= known for each in linked)
        code = "\n".join(each.code for each in linked)
        used = set(re.findall(r"\b(?:self|state|call|entry|survey)\.(\w+)", code))
        assert used & members <= own_members(linked), chosen


def test_plain_functions_pay_for_no_more_than_they_use():
    text = inlined("@HELPER_accepts_arrays\ndef f(x):\n    return x / 2\n")
    absent = ["def drive", "def restore", "def replace", "_torch_key", "_floored", "_guard_where"]
    assert "def _quotient" in text and not any(name in text for name in absent)
    assert text.count("\n") < 900 and "Only with" not in text


def test_a_shared_helper_module_has_every_part():
    text = helper_module({"accepts_arrays"})
    assert "def drive" in text and "_floored" in text and "Only with" not in text


def test_each_operator_helper_brings_its_row():
    for name in helper_names():
        if re.search(r'return _(operate|update)\("', runtime().by_name[name].code):
            namespace = {}
            imports = "import contextlib, itertools, math, operator, numpy as np, torch"
            code = [each.code for each in runtime().linked([name], set())]
            exec("\n".join(["from __future__ import annotations", imports, *code]), namespace)
            x = np.eye(1, dtype=float if "div" in name else int)
            assert namespace[name](x, [[1]]).shape == (1, 1)


@pytest.mark.parametrize(
    "body",
    [
        "return x / 3",
        "return 1.5 * x - x // 0",
        "return x[x]",
        "x[::-1] = x; return x",
        "x[1:] += x[:-1]; return x",
        "return x == 257",
        "return x.sum()",
        "return sum([x, 0.1])",
    ],
)
def test_a_pruned_guard_gives_numpys_results(body):
    source, plain = f"def f(x):\n    {body}\n", {}
    exec(source, plain)
    x = np.array([2, 0, 1], np.uint8)
    with np.errstate(all="ignore"):
        expected = plain["f"](x.copy())
    actual = run("@HELPER_accepts_arrays\n" + source)["f"](x)
    np.testing.assert_array_equal(actual.numpy(), expected, strict=True)


def test_a_lambda_of_another_converted_module_is_guarded():
    apply = run("@HELPER_accepts_arrays\ndef f(g, x):\n    return HELPER_callback(g)(x)\n")["f"]
    other = run("HELPER_accepts_arrays\ng = lambda x: x[x] / 3\n")["g"]
    assert apply(other, np.array([1, 1], np.uint8)).tolist() == [1 / 3, 1 / 3]


def test_each_construct_brings_its_part():
    module = run(
        "class A:\n    @HELPER_accepts_arrays\n    def f(self):\n        return self.x / 3\n"
    )
    instance = module["A"]()
    instance.x = np.ones(1, np.int64)
    assert instance.f().item() == 1 / 3
    for head, body, result in [
        ("def f(x)", "yield x / 3", next),
        ("def f(x)", "return (v / 3 for v in x)", next),
        ("async def f(x)", "return x / 3", asyncio.run),
        ("def f(x, y=(3,), /)", "return x / y", lambda value: value),
        ("def f(x)", "return HELPER_accepts_arrays(lambda: x / 3)", lambda inner: inner()),
    ]:
        function = run(f"@HELPER_accepts_arrays\n{head}:\n    {body}\n")["f"]
        assert result(function(np.ones(1, np.int64))).item() == 1 / 3
