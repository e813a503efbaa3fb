import ast
import inspect
import textwrap

import libcst
import pytest

from np2torch.syntax.parser import parse, parse_again

ODD = """\
def first(a): b = (a); return b, a;  # one line
class Holder:
    def method(self, a):
        # above
        @wrap  # beside
        def inner(*b: int, c=(1)): yield (d for d in b)
        with a as e:
            return f"{a = }{(e)!r:>{a}}"  # last
"""


def details(parsed):
    def place(node):
        return type(node), parsed.span(node)

    return (
        ast.dump(parsed.tree, include_attributes=True),
        [(place(node), place(parent)) for node, parent in parsed.parents.items()],
        [
            {place(node): value for node, value in table.items()}
            for table in (parsed.groups, parsed.fields, parsed.decorator_starts)
        ],
        set(map(place, parsed.bare)),
        list(parsed.comments.items()),
        parsed.comment_starts,
    )


def origins_after(text, added):
    return [1] * added + list(range(1, text.count("\n") + 1))


@pytest.mark.parametrize("text", [ODD, inspect.getsource(textwrap)], ids=["odd", "textwrap"])
def test_unchanged_bodies_are_not_parsed_and_give_the_same_tree(text, monkeypatch):
    old, expected = parse(text), details(parse("new = 1\n" + text))
    seen, parse_module = [], libcst.parse_module
    monkeypatch.setattr(libcst, "parse_module", lambda t: seen.append(t) or parse_module(t))
    assert details(parse_again(old, "new = 1\n" + text, origins_after(text, 1))) == expected
    assert seen and "return " not in "".join(seen).partition("def ")[2]


@pytest.mark.parametrize("more", ["    c = 2\n", "        c = 2\n", "    else:\n        c = 2\n"])
def test_a_body_may_grow_at_its_end(more):
    text = "def f(a):\n    if a:\n        b = 1\n"
    again = parse_again(parse(text), text + more, [1, 2, 3] + [3] * more.count("\n"))
    assert details(again) == details(parse(text + more))
