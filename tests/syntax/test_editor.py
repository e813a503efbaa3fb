import ast

import pytest

from np2torch.model import BlackSettings
from np2torch.syntax import precedence
from np2torch.syntax.editor import Editor
from np2torch.syntax.indentation import indented
from np2torch.syntax.parser import parse

BLACK = BlackSettings()


def find(editor, source, kind=ast.expr):
    """The outermost node of a kind whose text starts with `source`; for expressions, is it."""
    for node in ast.walk(editor.parsed.tree):
        if isinstance(node, kind):
            text = editor.parsed.source(node)
            if text == source or (kind is ast.stmt and text.startswith(source)):
                return node
    raise LookupError(source)


def replaced(text, old, new, black=None):
    editor = Editor(parse(text))
    editor.replace(find(editor, old), new)
    return editor.render(black).text


def edited(text, method, source, *arguments, black=BLACK):
    editor = Editor(parse(text))
    getattr(editor, method)(find(editor, source, ast.stmt), *arguments)
    return editor.render(black).text


@pytest.mark.parametrize(
    "text, old, new, expected",
    [
        ("a * x", "x", "b + c", "a * (b + c)"),
        ("a - x", "x", "b - c", "a - (b - c)"),
        ("x - a", "x", "b - c", "b - c - a"),
        ("x ** 2", "x", "-b", "(-b) ** 2"),
        ("2 ** x", "x", "-b", "2 ** -b"),
        ("x.real", "x", "1", "(1).real"),
        ("a * (x)", "x", "b + c", "a * (b + c)"),
        ("(a + b) * c", "a + b", "add(a, b)", "add(a, b) * c"),
        ("f(x)", "x", "a, b", "f((a, b))"),
        ("a[x]", "x", "1:2, ::3", "a[1:2, ::3]"),
        ("{**x, 1: 2}", "x", "a or b", "{**(a or b), 1: 2}"),
        ("{**a, 1: x}", "x", "a or b", "{**a, 1: a or b}"),
        ("f(i for i in y)", "(i for i in y)", "g(y)", "f(g(y))"),
        ("f(i for i in y)", "(i for i in y)", "(j for j in y)", "f(j for j in y)"),
        ("not[1]", "[1]", "y", "not y"),
        ("[1]if a else b", "[1]", "y", "y if a else b"),
        ("y = 1 + \\\n  x", "x", "z", "y = 1 + \\\n  z"),
        ("\ufeffx", "x", "y", "\ufeffy"),
        ('f"{x}"', "x", 'g("a")', "f\"{g('a')}\""),
        ("f'{x:>{w}}'", "w", "g('a')", "f'{x:>{g(\"a\")}}'"),
        ('f"{x}"', "x", "lambda: 1", 'f"{(lambda: 1)}"'),
        ('f"{x}"', "x", "{1}", 'f"{ {1}}"'),
        ('f"a {x = }"', "x", "g(x)", 'f"a x = {g(x) !r}"'),
        ('f"{x=:.2f}"', "x", "g(x)", 'f"x={g(x):.2f}"'),
    ],
)
def test_an_expression_fits_its_place(text, old, new, expected):
    assert replaced(text, old, new) == expected


@pytest.mark.parametrize("literal", ['"a\\n"', '"it\'s"', "'a'", 'b"\\0"'])
def test_any_string_can_go_into_nested_f_strings(literal):
    text = replaced("""f"{f'{x}'}" """, "x", f"len({literal})")
    assert eval(text) == str(len(eval(literal)))


@pytest.mark.parametrize(
    "code",
    ["a", "1e-5", "-a", "a * -b", "a.b[1, 2](c + d)", "a is not b", "a not in b", "not a", "a, b"]
    + ["lambda a, b: a + b", "a if b else c", "a or b and c", "'a+b' 'c'", "a ** b", "a // b << c"],
)
def test_precedence_is_read_from_code(code):
    parsed = parse(code)
    assert precedence.of_code(code) == precedence.of_node(parsed.tree.body[0].value, parsed)


def test_edits_compose_bottom_up_and_roll_back():
    editor = Editor(parse("y = f(a + b, c)\nz = d\n"))
    total, call = find(editor, "a + b"), find(editor, "f(a + b, c)")
    editor.replace(find(editor, "a"), "p or q")
    editor.replace(total, f"{editor.operand(total)}.sum()")
    editor.replace(total, f"g({editor.code(total)})")
    editor.replace(find(editor, "d"), "e")
    assert editor.code(call) == "f(g(((p or q) + b).sum()), c)"
    assert editor.changed(call) and not editor.changed(find(editor, "c"))
    editor.rollback(total)
    assert not editor.changed(call)
    assert editor.render(BLACK).text == "y = f(a + b, c)\nz = e\n"


def test_code_that_spans_lines_is_valid_outside_its_brackets():
    editor = Editor(parse("y = f(a  # first\n      .b() +\n      c)\n"))
    call = editor.parsed.tree.body[0].value
    editor.replace(call, editor.code(call.args[0]))
    assert editor.render(None).text == "# first\ny = a.b() + c\n"


@pytest.mark.parametrize(
    "text, method, source, code, expected",
    [
        ("if a: b  # c\n", "insert_before", "b", "n", "if a:\n    n\n    b  # c\n"),
        ("if a: b  # c\n", "replace_statement", "b", "n", "if a: n  # c\n"),
        ("if a: \\\n  b\n", "insert_after", "b", "n", "if a:\n    b\n    n\n"),
        ("a; b; c\n", "insert_after", "b", "n", "a\nb\nn\nc\n"),
        ("a; b;\n", "replace_statement", "a", "if n:\n    m", "if n:\n    m\nb\n"),
        ("a", "insert_after", "a", "n", "a\nn"),
        ("a  # c\n", "replace_statement", "a", "n\nm", "n\nm  # c\n"),
        (
            "if a:\r\n\tb\r\n",
            "insert_after",
            "b",
            "if n:\n    m = '''\n x'''",
            'if a:\r\n\tb\r\n\tif n:\r\n\t\tm = """\r\n x"""\r\n',
        ),
        (
            "if a:\n  b\nelif c:\n  d\nelse:\n  e\n",
            "insert_before",
            "elif",
            "n",
            "if a:\n  b\nelse:\n  n\n  if c:\n    d\n  else:\n    e\n",
        ),
        (
            "if a:\n  b\nelif c:\n  d\n",
            "replace_statement",
            "elif",
            "if n:\n    m",
            "if a:\n  b\nelif n:\n  m\n",
        ),
        (
            "for a in b:\n    c\n    # end\nd\n",
            "insert_after",
            "for",
            "n",
            "for a in b:\n    c\n    # end\nn\nd\n",
        ),
        (
            "a\n\n# about f\n@d\ndef f():\n    pass\n",
            "insert_before",
            "def f",
            "def g():\n    pass",
            "a\n\n\ndef g():\n    pass\n\n\n# about f\n@d\ndef f():\n    pass\n",
        ),
        (
            "class A:\n  @d\n  def f( x ): pass\n",
            "add_decorator",
            "def f",
            "n( 1 )",
            "class A:\n  @d\n  @n(1)\n  def f( x ): pass\n",
        ),
    ],
)
def test_statement_edits_follow_the_layout(text, method, source, code, expected):
    assert edited(text, method, source, code) == expected


@pytest.mark.parametrize(
    "text, expected",
    [
        ("a\nb\nc\n", "a\nc\n"),
        ("b\n", ""),
        ("if a:\n    b  # why\n", "if a:\n    # why\n    pass\n"),
        ("if a: b\n", "if a:\n    pass\n"),
        ("a; b\n", "a\n"),
        ("a\nb", "a"),
    ],
)
def test_remove(text, expected):
    assert edited(text, "remove", "b") == expected


def test_statements_move_with_their_comments_edits_and_strings():
    text = "def f():\n  a = x  # one\n\n  # two\n  if a:\n    s = '''\n  k'''  # three\n  b\n"
    editor = Editor(parse(text))
    moved = editor.parsed.tree.body[0].body[:2]
    editor.replace(find(editor, "x"), "y")
    editor.insert_before(moved[0], "n")
    code = editor.statement_code(moved)
    assert code == "n\na = y  # one\n\n# two\nif a:\n    s = '''\n  k'''  # three"
    editor.replace_statements(moved, "with c:\n" + indented(code))
    assert editor.render(None).text == (
        "def f():\n  with c:\n    n\n    a = y  # one\n\n    # two\n"
        "    if a:\n      s = '''\n  k'''  # three\n  b\n"
    )


def test_a_replaced_loop_keeps_its_comments_above():
    text = "for i in r:  # rows\n    # add\n    s += i  # up\n"
    assert edited(text, "replace_statement", "for", "s = t") == "# rows\n# add\n# up\ns = t\n"


def test_a_span_is_not_formatted_and_belongs_to_its_function():
    text = "def f():\n    '''An array.'''\n"
    editor = Editor(parse(text))
    editor.replace_span(text.index("An array"), text.index("."), "A tensor")
    assert editor.render(BLACK).text == "def f():\n    '''A tensor.'''\n"
    editor.rollback(editor.parsed.tree.body[0])
    assert editor.render(BLACK).text == text


def test_origins_and_changed_lines_carry_over_to_a_second_pass():
    editor = Editor(parse("a=1\nb=2\nc=3\n"))
    editor.replace_statement(editor.parsed.tree.body[1], "p=1\nq=2")
    first = editor.render(None)
    assert first.origins == [1, 2, 2, 3] and first.changed_lines == {2, 3}
    second = Editor(parse(first.text), first.changed_lines).render(BLACK)
    assert second.text == "a=1\np = 1\nq = 2\nc=3\n"
