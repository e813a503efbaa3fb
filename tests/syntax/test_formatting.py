import argparse
import inspect
import statistics

import black
import pytest

from np2torch.model import BlackSettings
from np2torch.syntax.editor import Editor
from np2torch.syntax.lexing import logical_lines
from np2torch.syntax.parser import parse
from np2torch.syntax.spelling import simple_spelling

MESSY = """\
@deco( 1 )
async def f(first_parameter,second_parameter = 'a' ) ->int :
    if(a+b) :
        result=function(first_parameter,second_parameter)[ 1+n:]**2 #why
    elif a==b :
        try:
            return(yield)
        except(A,B)as c :
            one,=two
    match( a ):
        case [ first_parameter,second_parameter,third ]if b :
            s = g( '''
  text''' )
"""


def reformatted(text, lines=None, **settings):
    dirty = frozenset(lines or range(1, text.count("\n") + 2))
    return Editor(parse(text), dirty).render(BlackSettings(**settings)).text


@pytest.mark.parametrize("width", [40, 60, 88])
def test_statements_and_headers_come_out_as_black_has_them(width):
    mode = black.Mode(line_length=width, target_versions={black.TargetVersion.PY311})
    assert reformatted(MESSY, line_length=width) == black.format_str(MESSY, mode=mode)


def test_only_changed_statements_and_headers_are_formatted():
    text = "if a==b :\n  c=( 1,\n    2 )\n  d=3\n"
    assert reformatted(text, [1]) == "if a == b:\n  c=( 1,\n    2 )\n  d=3\n"
    assert reformatted(text, [3]) == "if a==b :\n  c = (1, 2)\n  d=3\n"


def test_settings_and_the_layout_of_the_file_are_followed():
    text = "if a:\r\n\tf('b',c,)"
    assert reformatted(text) == 'if a:\r\n\tf(\r\n\t\t"b",\r\n\t\tc,\r\n\t)'
    plain = reformatted(text, string_normalization=False, magic_trailing_comma=False)
    assert plain == "if a:\r\n\tf('b', c)"


def test_pragmas_and_one_liners_are_respected():
    kept = "a=1  # fmt: skip\n# fmt: off\nb=2\n# fmt: on\nc=3;d=4\nif e:f=5\n"
    kept += "if g:\n    # fmt: off\n    h=6\n"
    assert reformatted(kept + "i=7\n") == kept + "i = 7\n"


def test_a_statement_that_black_cannot_take_does_not_hold_up_the_others():
    text = "a=1\nb={**c for c in d}if e else f\ng=2\n"
    lines = reformatted(text).splitlines()
    assert (lines[0], lines[2]) == ("a = 1", "g = 2")


def test_black_is_skipped_only_where_its_answer_is_known():
    text = inspect.getsource(argparse) + inspect.getsource(statistics)
    text += "a, = b\na[b + 1:]\na[b.c:]\na[-b:, ::-1]\na ** b\n1e+20\ndel (a, b)\n1 .real\n"
    text += "a = b ** 2 + f(c)**2\n-b ** 2\na.b ** 2\nf(a) if b ** 2 else c\nf(** a)\na ** 2 ** 3\n"
    text += "f( 2.,.5, '1.' )   # why\nf(a,\n  b)\nf(a,\n)\nf('#') #so\nf(\"it's\")\nf(b'a')\n"
    text += "g(f'{a}' )\ng(f'{a+1}')\ng(F'{a}')\n"
    codes = {"".join(line.lines).strip() for line in logical_lines(text) if line.is_code}
    spelled = {code: simple_spelling(code, [], [], 88, BlackSettings()) for code in sorted(codes)}
    known = {code: line for code, line in spelled.items() if line and code[0] not in "'\""}
    assert len(known) > 300
    output = black.format_str("\n".join(known), mode=black.Mode())
    assert [line for line in output.splitlines() if line] == list(known.values())


@pytest.mark.parametrize("header", ["def f(a: int = 1):", "while (a := b):", "if(a,b)==c :"])
def test_headers_are_spelled_as_black_does(header):
    text = f"{header}\n    pass\n"
    assert reformatted(text) == black.format_str(text, mode=black.Mode())
