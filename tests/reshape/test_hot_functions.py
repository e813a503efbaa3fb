"""Which functions get torch.compile, and in which form."""

import pytest
import torch

from np2torch.analysis.surroundings import Surroundings
from np2torch.model import Measurement, Options, Unit
from np2torch.translate import translate
from tests.reshape.reshaping import Port, sample

NEAREST = """
def f(X, means):
    return np.argmin(np.linalg.norm(X - means[:, None], axis=2), axis=0)
"""
PRIVATE = """
def _bump(x):
    return np.exp(-x * x) / 2
"""


def test_a_public_function_is_compiled_behind_the_guard_as_one_graph():
    port = Port(NEAREST)
    assert "@when_large(torch.compile)\ndef f(" in port.text
    assert port.has_note("compiled", "operations fuse, and it is public")
    port.check(sample(9, 2), sample(3, 2))
    points, means = torch.from_numpy(sample(9, 2)), torch.from_numpy(sample(3, 2))
    whole = torch.compile(port.load(), backend="eager", fullgraph=True)
    assert torch.equal(whole(points, means), port.load()(points, means))


def test_a_private_function_is_hot_only_when_a_loop_calls_it():
    once = PRIVATE + "def f(x):\n    print(_bump(np.asarray(x)))\n"
    repeated = PRIVATE + "def f(xs):\n    print([_bump(np.asarray(x)) for x in xs])\n"
    assert not Port(once).notes("compiled")
    assert Port(repeated).has_note("compiled", "called from a loop")


@pytest.mark.parametrize(
    "body",
    [
        "return np.sqrt(x)",
        "print(x); return np.exp(-x * x) / 2",
        "return np.exp(-x * x) / 2 if np.sum(x) > 0 else x",
        "return np.exp(-x * x)[x > 0] / 2",
        "return np.exp(-x * x)[np.argsort(x)] / 2",
        "return np.unique(np.exp(-x * x) / 2)",
        "return float(np.sum(np.exp(-x * x) / 2))",
        "return np.exp(-x * x) / np.random.rand()",
        "return np.exp(-x * x) / g(x)",
    ],
)
def test_too_little_to_fuse_or_a_graph_break(body):
    assert not Port(f"def f(x, g):\n    {body}\n").notes("compiled")


@pytest.mark.parametrize(
    "head",
    ["def f(x):  # np2torch: hot", "# np2torch: hot\ndef f(x):", "def f(x):\n    # np2torch: hot"],
)
def test_a_marked_function_gets_a_plain_compile(head):
    source = f"{head}\n    return np.sqrt(x)\n"
    assert "@torch.compile\ndef f(" in Port(source).text
    assert "@torch.compile\ndef f(" in Port(source, optimize=False).text
    assert not Port(source, compile="never").notes("compiled")


def test_a_marked_function_has_its_loops_body_compiled_instead():
    port = Port("""
        def f(x, n):  # np2torch: hot
            for _ in range(n):
                x = np.sin(x) * x + 1
            return x
        """)
    assert port.has_note("not-compiled", "unroll")
    assert port.has_note("compiled", "`_f_step`")


def test_options():
    assert "(torch.compile, always=True)\ndef _bump(" in Port(PRIVATE, compile="always").text
    assert not Port(NEAREST, compile="never").notes("compiled")
    assert not Port(NEAREST, optimize=False).notes("compiled")


def test_with_a_profile_only_what_was_measured_is_compiled():
    text = "import numpy as np\n" + NEAREST + PRIVATE
    unit = Unit("subject.py", text, "subject", profile={"_bump": Measurement(hot=True)})
    translation = translate(unit, Surroundings(), Options())
    assert [function.name for function in translation.functions if function.compiled] == ["_bump"]
    assert "@torch.compile\ndef _bump(" in translation.text


def test_tiny_arrays_are_noted_and_not_compiled():
    tiny = "def f(a, b):\n    return np.exp(-np.array([[a, b], [b, a]]) * 2) + np.eye(2)\n"
    assert Port(tiny).notes("tiny-arrays")
    assert not Port(tiny).notes("compiled")
    assert not Port("def f(p):\n    return p[:, :3] @ np.eye(3)\n").notes("tiny-arrays")
