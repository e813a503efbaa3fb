"""The real runtime keeps the conventions that let it be copied definition by definition."""

import ast
import builtins
import subprocess
import sys
from collections import Counter
from pathlib import Path

import np2torch
from np2torch.model import Unit
from np2torch.rewrite.imports import Imports
from np2torch.rewrite.linker import helper_module, helper_names, runtime
from np2torch.syntax.definitions import Definition, definitions_in, imports_in
from np2torch.syntax.editor import Editor
from np2torch.syntax.parser import parse

FILES = sorted((Path(np2torch.__file__).parent / "runtime").glob("*.py"))
TEXTS = [file.read_text(encoding="utf-8") for file in FILES]
BODIES = [ast.parse(text).body for text in TEXTS]


def test_the_quick_reading_agrees_with_the_parser():
    parsed = [each for body, text in zip(BODIES, TEXTS) for each in definitions_in(body, text)]
    assert {each.code for each in parsed} == {each.code for each in runtime().definitions}


def test_a_name_means_one_thing_in_the_whole_runtime():
    counts = Counter(name for each in runtime().definitions for name in each.names)
    assert [name for name, count in counts.items() if count > 1] == []
    assert counts.keys() & (vars(builtins).keys() | runtime().imports.keys()) == set()
    for body in BODIES:
        for local, imported in imports_in(body).items():
            if imported.module.startswith("np2torch"):
                assert local == imported.attribute
            else:
                assert runtime().imports[local] == imported


def test_every_closure_links_and_compiles():
    known = runtime().by_name.keys() | runtime().imports.keys() | vars(builtins).keys()
    for definition in runtime().definitions:
        assert definition.references <= known, definition.names
        compile(definition.code, definition.names[0], "exec")
    for name in helper_names():
        linked = runtime().linked([name])
        defined = {each for definition in linked for each in definition.names}
        used = {each for definition in linked for each in definition.references}
        assert name in defined and used & runtime().by_name.keys() <= defined


def test_no_definition_counts_on_being_run_for_its_side_effects():
    reached = {each.names for each in runtime().linked(helper_names())}
    assert [each.names for each in runtime().definitions if each.names not in reached] == []


def test_the_whole_runtime_runs_as_one_module_without_np2torch():
    text = helper_module(helper_names(), None)
    imported = [
        getattr(node, "module", None) or node.names[0].name
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Import | ast.ImportFrom)
    ]
    assert "torch" in imported and not any(name.startswith("np2torch") for name in imported)
    namespace = {"__name__": __name__}
    exec(text, namespace)
    assert helper_names() <= namespace.keys()
    assert helper_module({"as_tensor"}, text) == text


def test_linking_imports_nothing_heavy():
    code = (
        "import sys; from np2torch.rewrite.linker import helper_module;"
        "helper_module({'as_tensor'}, helper_module({'floating'}, None));"
        "print(*{'torch', 'numpy', 'libcst', 'black'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""


def test_renaming_touches_only_globals():
    code = "def f(a, g=g):\n    global n\n    n = [h for h in h]\n    return a.f(f=f'{f}', k=g)"
    renamed = Definition(("f",), code).renamed({name: name + "_" for name in "afghn"})
    assert renamed.code == (
        "def f_(a, g=g_):\n    global n_\n    n_ = [h for h in h_]\n    return a.f(f=f'{f_}', k=g)"
    )


def test_the_whole_runtime_can_be_inlined_where_every_name_is_taken():
    taken = sorted({*runtime().by_name, *runtime().imports, "len", "isinstance", "tuple", "int"})
    text = " = ".join([*taken, "None"]) + "\nhelpers = ...\n"
    parsed = parse(text)
    editor, imports = Editor(parsed), Imports(parsed, Unit("m.py", text, "m"), set(taken))
    items = ", ".join(f"{name!r}: {imports.helper(name)}" for name in helper_names())
    editor.replace(parsed.tree.body[-1].value, f"{{{items}}}")
    imports.apply(editor, set())
    namespace = {"__name__": __name__}
    exec(editor.render(None).text, namespace)
    assert namespace["helpers"]["floating"]([[1, 2]]).tolist() == [[1.0, 2.0]]
    assert all(namespace[name] is None for name in taken)
