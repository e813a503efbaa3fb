import ast
import subprocess
import sys

import black
import pytest

from np2torch.model import BlackSettings, Unit
from np2torch.rewrite import helper_block, linker
from np2torch.rewrite.imports import Imports
from np2torch.syntax.editor import Editor
from np2torch.syntax.parser import parse

RUNTIME = '''"""A small runtime that needs no torch."""

import math
from typing import Any

_SCALE = 2


def _scaled(x: Any) -> Any:
    return _SCALE * x


def double(x: Any) -> Any:
    total = sum([_scaled(x)])  # a local, not the helper
    return math.floor(total)


def total(*xs: Any) -> Any:
    return sum(xs)
'''


@pytest.fixture(autouse=True)
def use_runtime(tmp_path_factory, monkeypatch):
    def use(text):
        folder = tmp_path_factory.mktemp("runtime")
        (folder / "small.py").write_text(text)
        monkeypatch.setattr(linker, "_RUNTIME_FOLDER", folder)
        linker.runtime.cache_clear()
        linker.helper_names.cache_clear()

    use(RUNTIME)
    yield use
    linker.runtime.cache_clear()
    linker.helper_names.cache_clear()


def convert(text, module="subject", standalone=False, **unit):
    """Replace each MODULE_x, HELPER_x and BUILTIN_x by its name, and drop imports."""
    parsed = parse(text)
    package = module.partition(".")[0] if "." in module or unit.get("is_package") else None
    imports = Imports(
        parsed, Unit("m.py", text, module, package=package, **unit), set(), standalone
    )
    editor, dropped = Editor(parsed), set()
    for node in ast.walk(parsed.tree):
        kind, _, name = getattr(node, "id", "").partition("_")
        if kind in ("MODULE", "HELPER", "BUILTIN"):
            editor.replace(node, getattr(imports, kind.lower())(name))
        elif isinstance(node, ast.alias) and node.name == "numpy":
            dropped.add(node)
    imports.module("cmath")  # asked for, but never used
    helpers = imports.apply(editor, dropped)
    return editor.render(BlackSettings()).text, helpers


def run(text):
    namespace = {}
    exec(text, namespace)
    return namespace


@pytest.mark.parametrize(
    "before, after",
    [
        ("import numpy as np\n\n", "import torch\n\n"),
        ("import os, numpy\n", "import os\n\nimport torch\n"),
        ("import numpy as np\nimport torch\n", "import torch\n"),
        ("import os\n\nimport numpy\n\nimport torch\n", "import os\n\nimport torch\n"),
        (
            "import numpy as np\nimport yaml\nfrom scipy import fft\n",
            "import torch\nimport yaml\nfrom scipy import fft\n",
        ),
        ('"""Doc."""\n\n', '"""Doc."""\n\nimport torch\n\n'),
        ("#!/bin/python\n", "#!/bin/python\nimport torch\n\n"),
        (
            "from __future__ import annotations\n",
            "from __future__ import annotations\n\nimport torch\n",
        ),
        (
            "import os\nos.nice(1)\nimport numpy\n",
            "import os\nos.nice(1)\nimport torch\n",
        ),
        ("import os\r\nimport numpy\r\n", "import os\r\nimport torch\r\n"),
        (
            "def f():\n    import numpy\n    return 1\n",
            "import torch\n\n\ndef f():\n    return 1\n",
        ),
        ("if a:\n    import torch\n", "import torch\n\nif a:\n    import torch\n"),
    ],
)
def test_torch_is_imported_in_a_sorted_place(before, after):
    assert convert(before + "x = MODULE_torch")[0] == after + "x = torch"


def test_standard_modules_get_their_own_section():
    text, _ = convert("import numpy as np\n\nx = MODULE_math, MODULE_numpy\n")
    assert text == "import math\n\nimport numpy as np\n\nx = math, np\n"


def test_an_import_comes_before_its_first_use():
    assert run(convert("x = MODULE_math.pi\nimport math\nimport numpy\n")[0])["x"] > 3


@pytest.mark.parametrize(
    "body",
    [
        "def f(math=1):\n    return MODULE_math.floor(2.5)",
        "def f():\n    y = MODULE_math.floor(2.5)\n    import math\n    return y",
        "def f(len=1):\n    return BUILTIN_len('ab')",
        "def f(double=1):\n    return HELPER_double(double)",
        "sum = math = _SCALE = Any = None\ndef f():\n    return HELPER_double(1)",
        "def _scaled(): pass\ndef double(): return 1\ndef f():\n    return HELPER_double(double())",
    ],
)
def test_shadowed_names_are_avoided(body):
    assert run(convert(body)[0])["f"]() == 2


def test_only_the_helpers_in_use_are_inlined_and_the_result_is_black():
    text, helpers = convert("import numpy as np\n\n\ndef f():\n    return HELPER_double(1)\n")
    assert not helpers and "def total" not in text and text.startswith(helper_block._BEGIN)
    assert black.format_str(text, mode=black.Mode(line_length=40)) == text
    assert convert(text)[0] == text


def test_a_later_run_extends_the_block():
    first, _ = convert("double = 5\nx = HELPER_double(double)\n")
    imports = Imports(parse(first), Unit("m.py", first, "m"), set())
    assert imports.origin("double_") == "double" and imports.origin("double") is None
    assert len(imports.inlined) == 5  # two of them imports
    second, _ = convert(first + "y = HELPER_total(1, 2)\ndef f(double_): return HELPER_double(4)\n")
    namespace = run(second)
    assert (namespace["x"], namespace["y"], namespace["f"](0)) == (10, 3, 8)
    assert second.count(helper_block._END) == second.count("import math") == 1


def test_the_imports_of_helpers_are_in_their_block():
    text, _ = convert("import os\n\nx = HELPER_double(1)\n")
    above, _, block = text.partition(helper_block._BEGIN)
    assert above == "import os\n\n" and "import math\n" in block


@pytest.mark.parametrize("source", ["import math\n", "import os\n\ny = MODULE_math\n"])
def test_a_module_that_both_use_is_imported_once(source):
    text, _ = convert(source + "x = HELPER_double(1)\n")
    assert text.count("import math") == 1 and text.index("import math") < text.index("# ---")


def test_a_later_import_joins_those_of_the_module():
    first, _ = convert("import os\n\nx = HELPER_double(1)\n")
    second, _ = convert(first + "y = MODULE_math.pi, MODULE_sys\n")
    assert second.startswith("import math\nimport os\nimport sys\n\n# ---")
    assert second.count("import math") == 1 and run(second)["x"] == 2


def test_an_import_of_the_block_stays_while_the_module_uses_it():
    first, _ = convert("import os\n\nx = HELPER_double(1)\n")
    second, _ = convert(first.replace("x = double(1)", "x = HELPER_total(math.pi)"))
    assert run(second)["x"] > 3 and "def double" not in second


def test_a_block_moves_above_a_use_that_was_added_before_it():
    first, _ = convert("x = HELPER_double(1)\n")
    assert run(convert("y = HELPER_total(1, 2)\n" + first)[0])["y"] == 3


def test_an_unused_block_goes():
    first, _ = convert("import os\n\nx = HELPER_total(1)\n")
    second, _ = convert(first.replace("x = total(1)", "x = MODULE_os"))
    assert "np2torch" not in second and run(second)["x"].__name__ == "os"


NEXT_RUNTIME = RUNTIME.replace("_SCALE = 2", "_SCALE = 3").replace("double", "triple")


def test_inlined_helpers_of_an_older_release_keep_working(use_runtime):
    first, _ = convert("x = HELPER_double(1)\n")
    use_runtime(NEXT_RUNTIME)
    namespace = run(convert(first + "y = HELPER_triple(1)\n")[0])
    assert (namespace["x"], namespace["y"]) == (2, 3)


def test_a_helper_module_of_an_older_release_keeps_working(use_runtime):
    old = linker.helper_module({"double", "total"}, None)
    use_runtime(NEXT_RUNTIME)
    new = linker.helper_module({"triple"}, old)
    namespace = run(new)
    assert [namespace[name](1) for name in ("double", "triple", "total")] == [2, 3, 1]
    assert linker.helper_module({"triple"}, new) == new


def test_a_helper_module_does_not_depend_on_its_history():
    extended = linker.helper_module({"double"}, linker.helper_module({"total"}, None))
    assert extended == linker.helper_module({"total", "double"}, None)


def test_helpers_of_a_newer_format_are_refused():
    newer = linker.helper_module({"total"}, None).replace("format 1", "format 99")
    with pytest.raises(linker.NewerFormat, match="upgrade"):
        linker.helper_module({"double"}, newer)


def test_a_package_imports_helpers_relatively_and_extends_the_import():
    source = "import numpy\n\nfrom .a import b\n\nx = HELPER_total\n"
    text, helpers = convert(source, "pkg.sub.mod")
    assert text == "from .._np2torch import total\nfrom .a import b\n\nx = total\n"
    assert helpers == {"total"} == convert(text, "pkg.sub.mod")[1]
    text, helpers = convert(text + "y = HELPER_double\n", "pkg.sub.mod")
    assert text.startswith("from .._np2torch import double, total\n") and len(helpers) == 2
    assert convert("x = HELPER_total", "pkg", is_package=True)[0].startswith("from ._np2torch ")


def test_helpers_are_imported_after_a_star():
    text, _ = convert("from .z import *\n\nx = HELPER_total\n", "pkg.mod")
    assert text.startswith("from .z import *\nfrom ._np2torch import total\n")


@pytest.mark.parametrize("command", [["pkg/sub/mod.py"], ["-m", "pkg.sub.mod"]])
def test_a_script_in_a_package_finds_its_helpers(tmp_path, command):
    text, _ = convert('if __name__ == "__main__":\n    print(HELPER_double(2))\n', "pkg.sub.mod")
    text, helpers = convert(text + "print(HELPER_total(1))\n", "pkg.sub.mod")
    assert black.format_str(text, mode=black.Mode()) == text
    (tmp_path / "pkg/sub").mkdir(parents=True)
    (tmp_path / "pkg/sub/mod.py").write_text(text)
    (tmp_path / "pkg/_np2torch.py").write_text(linker.helper_module(helpers, None))
    assert subprocess.check_output([sys.executable, *command], cwd=tmp_path).split() == [b"4", b"1"]


def test_a_module_that_a_script_imports_by_its_bare_name_finds_its_helpers(tmp_path):
    text, helpers = convert("def f():\n    return HELPER_double(2)\n", "pkg.util", standalone=True)
    (tmp_path / "util.py").write_text(text)
    (tmp_path / "_np2torch.py").write_text(linker.helper_module(helpers, None))
    command = [sys.executable, "-c", "import util; print(util.f())"]
    assert subprocess.check_output(command, cwd=tmp_path).strip() == b"4"
