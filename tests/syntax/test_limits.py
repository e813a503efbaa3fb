import ast
import sys

import pytest

from np2torch.model import BlackSettings
from np2torch.syntax import limits
from np2torch.syntax.editor import Editor
from np2torch.syntax.errors import TooLarge
from np2torch.syntax.parser import parse, parses

GENERATED = {
    "sum": "x = " + " + ".join(["old"] * 20_000) + "\n",
    "branches": "if old:\n    x\n" + "elif old:\n    x\n" * 500,
    "literal": "x = [" + "1, " * 100_000 + "old]\n",
    "template": 'x = f"""' + "{old:{w}} {{ ( " * 300 + '"""\n',
}
PAST_A_LIMIT = {
    "characters": "#" * (limits.MAX_CHARACTERS + 1),
    "tokens": "x = [" + "1," * limits.MAX_TOKENS + "]",
    "brackets": "x = " + "(" * 100_000,
    "nested brackets": 'f"{' + "(" * 100_000 + '}"',
    "operators": "x = (" + "-\n" * 200_000 + "1)",
    "operators in one": "x = " + "lambda a, b: " * 20_000 + "1",
    "blocks": "".join(" " * depth + "if x:\n" for depth in range(200)),
    "branches": "if x:\n    y\n" + "elif x:\n    y\n" * 6_000,
}


@pytest.mark.parametrize("name", GENERATED)
def test_generated_code_is_parsed_and_edited(name):
    editor = Editor(parse(GENERATED[name]))
    for node in ast.walk(editor.parsed.tree):
        if getattr(node, "id", None) == "old":
            editor.replace(node, "new")
    text = editor.render(BlackSettings()).text
    assert text == GENERATED[name].replace("old", "new") and parses(text)


@pytest.mark.parametrize("reason", PAST_A_LIMIT)
def test_a_text_past_a_limit_is_refused(reason):
    with pytest.raises(TooLarge, match=reason):
        parse(PAST_A_LIMIT[reason])


def test_a_deep_stack_passes_on_results_and_errors_and_restores_the_limit():
    def depth(n):
        return n and 1 + depth(n - 1)

    before = sys.getrecursionlimit()
    assert limits.with_deep_stack(limits.with_deep_stack, depth, 50_000) == 50_000
    with pytest.raises(ZeroDivisionError):
        limits.with_deep_stack(divmod, 1, 0)
    assert sys.getrecursionlimit() == before
