"""What has no torch form is reported where it stands, and still gives NumPy's result."""

import numpy as np
import pytest

from np2torch.rewrite import borders
from tests.translate.comparing import assert_same
from tests.translate.projects import Project

CASES = [
    ("ufunc-method", "note", "np.add.reduce(m)"),
    ("negative-stride", "note", "m[::-1, 0] * 2"),
    ("fortran-order", "note", "np.ravel(m, order='F') * 2"),
    ("structured-dtype", "warning", "np.zeros(2, dtype=[('a', 'f8')])['a']"),
    ("string-dtype", "warning", "np.array(['a', 'bc']) == 'a'"),
    ("object-dtype", "warning", "np.array([1, None], dtype=object).size"),
    ("datetime-dtype", "warning", "np.datetime64('2020-01-02').astype(int)"),
    ("masked-array", "warning", "np.ma.masked_less(m, 2).mean()"),
    ("matrix", "warning", "np.matrix(m).I.tolist()"),
    ("poly1d", "warning", "np.poly1d(m[0])(2.0)"),
    ("long-double", "warning", "np.zeros(2, dtype=np.longdouble).size"),
    ("complex-ordering", "warning", "np.sort(np.array([2j, 1j]))"),
    ("as-strided", "warning", "np.lib.stride_tricks.as_strided(m, (2,), (8,)) * 1"),
    ("wide-unsigned", "warning", "np.arange(3, dtype=np.uint32) >> 1"),
    ("ctypes", "warning", "m.ctypes.data > 0"),
    ("memory-layout", "warning", "np.lib.array_utils.byte_bounds(m)[0] > 0"),
]
IMPORTS = [
    ("import numpy", "numpy.linalg.inv"),
    ("import numpy.linalg as la", "la.inv"),
    ("from numpy import *", "linalg.inv"),
    ("from numpy.linalg import inv as i", "i"),
]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    files = {
        f"lib/{code.replace('-', '_')}.py": f"import numpy as np\ndef f(m):\n    return {body}\n"
        for code, _, body in CASES
    }
    for index, (line, name) in enumerate(IMPORTS):
        files[f"lib/style{index}.py"] = f"{line}\ndef f(m):\n    return {name}(m)\n"
    return Project(tmp_path_factory.mktemp("findings"), files, boundary="tensor")


def assert_runs_alike(made, module):
    m = np.array([[4.0, 1.0], [2.0, 3.0]])
    assert_same(made.converted(f"lib.{module}").f(m), made.original(f"lib.{module}").f(m))


@pytest.mark.parametrize(("code", "severity"), [case[:2] for case in CASES])
@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_finding(made, code, severity):
    module = code.replace("-", "_")
    found = [f for f in made.plan.findings if f.path == f"lib/{module}.py" and f.code == code]
    assert [(f.line, f.column, f.severity) for f in found] == [(3, 12, severity)]
    assert_runs_alike(made, module)


@pytest.mark.parametrize("index", range(len(IMPORTS)))
def test_import_style(made, index):
    assert "numpy" not in made.text(f"lib/style{index}.py")
    assert_runs_alike(made, f"style{index}")


def test_skipped_statement(project):
    line = "    y = np.cumsum(m).copy()  # np2torch: skip\n"
    text = f"import numpy as np\ndef f(m):\n    m = np.abs(m)\n{line}    return y.std()\n"
    made = project({"lib/a.py": text})
    assert line in made.text("lib/a.py")
    assert_runs_alike(made, "a")


def test_an_internal_error_spares_the_other_functions(project, monkeypatch):
    decorate = borders.decorate

    def failing(port, function, *rest):
        return 1 / 0 if function.qualname == "g" else decorate(port, function, *rest)

    monkeypatch.setattr(borders, "decorate", failing)
    text = "import numpy as np\ndef g(m):\n    return np.std(m)\n"
    made = project({"lib/a.py": text + "def f(m):\n    return np.sin(g(m))\n"}, traceback=False)
    assert [f.line for f in made.plan.findings if f.code == "internal-error"] == [2]
    assert "np.std" in made.text("lib/a.py") and "np.sin" not in made.text("lib/a.py")
    assert_runs_alike(made, "a")


def test_a_name_without_a_rule_is_reported(project):
    made = project({"lib/a.py": "import numpy as np\ndef f(m):\n    return np.unheard_of(m)\n"})
    assert [(f.line, f.column, f.code) for f in made.plan.findings] == [(3, 12, "no-rule")]
