"""What unconverted code sees of a converted package."""

import doctest
import pickle
import subprocess
import sys

import numpy as np
import pytest
import torch

from tests.translate.comparing import assert_same
from tests.translate.projects import Project

FILES = {
    "lib/__init__.py": "from .core import Meter, ramp\n",
    "lib/core.py": '''
        import numpy as np

        LEVELS = np.arange(3)

        def ramp(n):
            """
            >>> ramp(2)
            array([0. , 0.5])
            """
            return np.arange(n) / n

        def centre(x):
            x -= x.mean()
            return x * LEVELS[2]

        def apply(function, x):
            return np.sum(function(np.abs(x)))

        class Meter:
            def __init__(self):
                self.state = np.zeros(2)

            def step(self):
                self.state = self.shaped(self.state + np.arange(2))
                return self.state.std()

            def shaped(self, x):
                return x
    ''',
    "lib/plain.py": """
        from lib import ramp

        def count(n):
            return ramp(n).size, ramp(n).std()
    """,
    "lib/script.py": """
        import numpy as np

        if __name__ == "__main__":
            print(np.sqrt(np.arange(3)) / 7)
    """,
    "client.py": "import lib.core, lib.plain\n",
}


@pytest.fixture(scope="module", params=["auto", "numpy"])
def faced(request, tmp_path_factory):
    return Project(tmp_path_factory.mktemp("faced"), FILES, boundary=request.param)


def test_results_follow_the_arguments(faced):
    centre = faced.converted("lib.core").centre
    assert type(centre(np.ones(2))) is np.ndarray
    assert type(centre(torch.ones(2))) is torch.Tensor


@pytest.mark.parametrize("x", [np.arange(3.0)[::-1], np.arange(3.0).astype(">f8")])
def test_arguments_that_must_be_copied_are_written_back(faced, x):
    x[:] = [1, 2, 6]
    faced.converted("lib.core").centre(x)
    assert x.tolist() == [-2, -1, 3]


@pytest.mark.parametrize("x", [np.ma.array([1.0]), np.array([None])])
def test_what_a_tensor_would_misread_is_refused_by_name(faced, x):
    with pytest.raises(TypeError, match=r"\bx\b"):
        faced.converted("lib.core").centre(x)


def test_attributes_subclasses_and_callbacks(faced):
    def use(core):
        class Doubling(core.Meter):
            def shaped(self, x):
                return x.copy() * 2

        meter = Doubling()
        meter.state = np.array([1.0, 5.0])
        meter.state[0] = 2
        spread = meter.step()
        return spread, meter.state.copy(), core.apply(lambda x: x.astype(int), [1.5, -2.5])

    assert repr(use(faced.converted("lib.core"))) == repr(use(faced.original("lib.core")))


def test_module_state_and_doctests(faced):
    core = faced.converted("lib.core")
    assert type(core.LEVELS) is np.ndarray
    with faced.importing(faced.after):
        assert tuple(doctest.testmod(core, verbose=False)) == (0, 1)


def test_pickling(faced):
    lib = faced.converted("lib")
    with faced.importing(faced.after):
        meter, ramp = pickle.loads(pickle.dumps((lib.Meter(), lib.ramp)))
    assert ramp is lib.ramp
    assert meter.step() == 0.5


def test_a_later_tensor_boundary_reaches_every_module(project):
    made = project(FILES, boundary="numpy")
    made.convert(boundary="tensor")
    assert torch.is_tensor(made.converted("lib").ramp(2))
    assert_same(made.converted("lib.plain").count(4), made.original("lib.plain").count(4))


def test_reexports_modules_without_numpy_and_scripts(project):
    made = project(FILES, boundary="tensor")
    assert_same(made.converted("lib.plain").count(4), made.original("lib.plain").count(4))
    command = [sys.executable, made.after / "lib/script.py"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert printed == f"{np.sqrt(np.arange(3)) / 7}\n"


def test_a_call_added_later_is_converted(project):
    made = project({"lib/a.py": "import numpy as np\ndef f(x):\n    return np.sin(x)\n"})
    added = "import numpy as np\ndef g(x):\n    return np.std(x)\n"
    (made.after / "lib/a.py").write_text(made.text("lib/a.py") + added)
    made.convert()
    assert "np." not in made.definition("lib/a.py", "g")
    assert made.converted("lib.a").g([1, 3]) == 1
