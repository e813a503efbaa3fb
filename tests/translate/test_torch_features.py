"""What people port for: gradients, transforms, devices and compilation."""

import pytest
import torch

from tests.translate.inputs import ARRAYS
from tests.translate.projects import Project, program_files, public_functions

OTHERS = """
    import numpy as np
    from numpy.typing import NDArray
    from scipy import ndimage

    def nearest(X: NDArray[np.float64], means: NDArray[np.float64]):
        return np.argmin(np.linalg.norm(X - means[:, None], axis=2), axis=0)

    def smooth(x):
        return ndimage.uniform_filter(np.abs(x), 2)

    def into(x, out):
        return np.multiply(x, 2, out=out)

    def noise(n):
        return np.random.rand(n)
"""
MIXED = """
    import numpy as np
    import torch

    def trip(t: torch.Tensor):
        return torch.from_numpy(np.tanh(t.detach().numpy()))
"""


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    files = program_files("differentiable") | {"lib/others.py": OTHERS, "lib/mixed.py": MIXED}
    return Project(tmp_path_factory.mktemp("features"), files, boundary="tensor", random="torch")


def vector(**options):
    return torch.tensor(ARRAYS["v"], **options)


@pytest.mark.parametrize("name", public_functions("differentiable"))
def test_gradcheck(made, name):
    function = getattr(made.converted("lib.differentiable"), name)
    assert torch.autograd.gradcheck(function, vector(requires_grad=True))


def test_grad_under_vmap(made):
    module = made.converted("lib.differentiable")
    batch = torch.stack([vector(), vector() / 2])
    slopes = torch.vmap(torch.func.grad(module.module_constant))(batch)
    torch.testing.assert_close(slopes, module.WEIGHTS / torch.cosh(batch) ** 2)


def test_constants_follow_the_device_of_the_arguments(made):
    assert made.converted("lib.differentiable").module_constant(vector(device="meta")).is_meta


def test_constants_follow_the_default_device(made):
    function = made.converted("lib.differentiable").module_constant
    with torch.device("meta"):
        assert function(ARRAYS["v"]).is_meta


def test_subclasses_and_out(made):
    class Tagged(torch.Tensor):
        pass

    tagged, out = vector().as_subclass(Tagged), vector()
    assert type(made.converted("lib.differentiable").module_constant(tagged)) is Tagged
    assert made.converted("lib.others").into(vector(), out) is out


def test_a_bridge_names_its_place_when_gradients_are_needed(made):
    with pytest.raises(RuntimeError, match=r"others\.py"):
        made.converted("lib.others").smooth(vector(requires_grad=True))


def test_round_trips_go_and_detach_stays(made):
    text = made.definition("lib/mixed.py", "trip")
    assert "numpy" not in text and ".detach()" in text
    result = made.converted("lib.mixed").trip(vector(requires_grad=True))
    assert torch.equal(result, vector().tanh()) and not result.requires_grad


def test_random_torch_follows_torchs_seed(made):
    noise = made.converted("lib.others").noise
    torch.manual_seed(1)
    first = noise(3)
    torch.manual_seed(1)
    assert torch.equal(first, noise(3)) and first.dtype == torch.float64


def test_nearest_is_one_graph(made):
    points = torch.tensor(ARRAYS["points"])
    nearest = torch.compile(made.converted("lib.others").nearest, backend="eager", fullgraph=True)
    with made.importing(made.after):
        assert nearest(points, points[:2].clone()).tolist() == [0, 1, 0, 0]


def test_a_users_rule_replaces_ours(project, tmp_path):
    rules = tmp_path / "rules.yaml"
    rules.write_text(
        'numpy.sinh:\n  signature: "(x: floating)"\n  torch: (x.exp() - x.neg().exp()) / 2\n'
        '  examples: ["np.sinh(x)"]\n'
    )
    text = "import numpy as np\ndef f(x):\n    x = np.abs(x) / 2\n    return np.sinh(x)\n"
    made = project({"lib/a.py": text}, rules=[rules], boundary="tensor")
    assert ".neg().exp()" in made.text("lib/a.py")
    torch.testing.assert_close(made.converted("lib.a").f(vector()), (vector().abs() / 2).sinh())
