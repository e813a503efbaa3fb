import argparse
import ast
import dataclasses
import inspect
import statistics
import typing

import pytest

from np2torch.syntax import parser
from np2torch.syntax.errors import ParseError
from np2torch.syntax.parser import parse, parses

SAMPLES = [
    "",
    "# only a comment",
    "x = (yield)\r\ny = a if b else (c)\r\n",
    "a = 1\rb = 2\r",
    "\fif a:\n\tb; c;\nelif d: \\\n  e\nelse:\n\tpass",
    "del (a), [b, c], d.e, f[0],\ndel (a, b)",
    "a, *b = [c, *d] = e = 1, *f\ng: int\nh.i: list[int] = []\nj //= 2",
    "x[:, ::2, 1:, a:b:c, (d), ...], x[*a], x[a,], x[(a, b)], x[a:=1]",
    "f(a, *b, c=(1), *d, **e), f(i for i in j), f((i for i in j), k), ((1, 2)), ()",
    "a and b and c or (d and e) and f, a < b is not c not in d, -~+a ** -b, not a",
    "0x_f, 1_0.5e-3, 2j, 0o7, 00, u'a' 'b', b'\\0' rb'\\n', '''a\r\nb''', 'a\\\nb', '\\d'",
    "f'{a!r:>{w}.{p}} {{b}} {c = } {d=:.1f} {e:}\\N{BULLET}\\t\"' 'x' rf'\\n{f\"{g}\"}\\{h}', f''",
    "{a: b, **c}, {a, *b}, {a: b async for a in c if d if e for f in g}, [a for a, b in c]",
    "lambda: 0, lambda a, /, b=1, *c, d, e=2, **f: a, lambda *, a: a",
    "@a\n@(b)\nasync def f(a: int = 1, /, *b: *c, **d) -> (e):\n  await a\n  yield from b",
    "class A(B, *b, c=1, **d): pass\nclass E(): ...\nclass F: x = 1",
    "with (a as b, c): pass\nwith (a), (b) as (c, d): pass\nwith (a): pass\nwith (a, b) as c: pass",
    "try: a\nexcept (B, C) as d : raise e from f\nexcept: raise\nelse: g\nfinally: h",
    "try: a\nexcept* B as c: pass",
    "import a . b as c, d\nfrom ...e import (f as g, h,)\nfrom . import *",
    "for a in b: break\nelse: continue\nwhile a: global b, c\nelse: assert a, b",
    "match a, b:\n case (1) | -1 + 2j | (None) | c.d | 'e': pass\n case (f, *_), [*g] if h: pass\n"
    " case {'a': (b as c), **d} | A(1, e=_,) | () | ({}): pass\n case (_): pass",
    "ﬁ = 'é'\n",
]
MODULES = [inspect.getsource(each) for each in (argparse, dataclasses, statistics, typing)]


def assert_same(expected, found, parsed, with_position=True):
    assert type(expected) is type(found)
    if isinstance(expected, list):
        for left, right in zip(expected, found, strict=True):
            assert_same(left, right, parsed, with_position)
    elif isinstance(expected, ast.AST):
        for name in expected._attributes if with_position else ():
            if "col" not in name or parsed.text.isascii():  # `ast` counts bytes
                assert getattr(expected, name) == getattr(found, name), ast.dump(found)
        for child in ast.iter_child_nodes(found):
            assert not child._attributes or parsed.parent(child) is found
        # Before Python 3.12, `ast` has no true positions inside f-strings.
        with_position = with_position and not isinstance(expected, ast.JoinedStr)
        for name in expected._fields:
            assert_same(getattr(expected, name), getattr(found, name), parsed, with_position)
    else:
        assert expected == found


@pytest.mark.filterwarnings("ignore:.*invalid escape")
@pytest.mark.parametrize("text", SAMPLES + MODULES, ids=lambda text: text[:20])
def test_the_tree_is_that_of_ast(text):
    parsed = parse(text)
    assert_same(ast.parse(text), parsed.tree, parsed)


def test_a_long_text_is_not_cut_inside_a_string_or_after_a_decorator(monkeypatch):
    monkeypatch.setattr(parser, "_PART_CHARACTERS", 1)
    text = "a = '''\ndef b(): pass\n'''\n@c\n@d\ndef e(): pass\nf = (g\n@h)\nclass I: pass\n" * 3
    parsed = parse(text)
    assert_same(ast.parse(text), parsed.tree, parsed)
    with pytest.raises(ParseError) as error:
        parse(text + "def j(): 1 2\n")
    assert error.value.line == 28


def test_expressions_in_f_strings_have_true_positions():
    parsed = parse("é = ('a'\n  f'''{x}\n {x + 1:{w}}''')")
    places = {
        parsed.source(node): (node.lineno, node.col_offset)
        for node in ast.walk(parsed.tree)
        if isinstance(node, ast.BinOp) or getattr(node, "id", "") == "w"
    }
    assert places == {"x + 1": (3, 2), "w": (3, 9)}


@pytest.mark.parametrize(
    "text, equivalent",
    [
        ("def f[T: int, *U, **V](a: T): pass", "def f(a: T): pass"),
        ("class A[T = int, *U = *V](B): pass", "class A(B): pass"),
        ("type X[T] = list[T]", "X = list[T]"),
        ('f"{a["b"]}{f"{c}"}"', "f'''{a['b']}{f'{c}'}'''"),
        ('f"{a  # why\n}"', "f'{a}'"),
        ("t'a{b!r:>{c}}'", "f'a{b!r:>{c}}'"),
        ("try: a\nexcept B, C: d", "try: a\nexcept (B, C): d"),
        ("lazy import a\nlazy from b import c", "import a\nfrom b import c"),
        ("{**a for a in b}", "{...: a for a in b}"),
    ],
)
def test_newer_syntax_has_a_stand_in(text, equivalent):
    assert ast.dump(parse(text).tree) == ast.dump(ast.parse(equivalent))
    assert parses(text)


def test_comments_are_found_by_line():
    assert parse("# a\nx = ['#',  # b\n  1]\n#c").comments == {1: "# a", 2: "# b", 4: "#c"}


@pytest.mark.parametrize(
    "text, line",
    [("a\nb = (1 2)\n", 2), ("a\n\nb = 'c\n", 3), ("a\n\0", 2), ("a\nb = '\\N{nothing}'", 2)],
)
def test_an_error_names_its_line(text, line):
    with pytest.raises(ParseError) as error:
        parse(text)
    assert error.value.line == line and not parses(text)
