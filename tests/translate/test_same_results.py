"""Each public function in these programs is a case: it must act as it did, for any caller."""

import numpy as np
import pytest
import torch

from tests.translate.comparing import assert_same_outcome, leaves, observe
from tests.translate.inputs import arguments
from tests.translate.projects import Project, program_files, public_functions

MODULES = ("promotion", "scalars", "aliasing", "indexing", "text", "errors", "flow", "objects")
CASES = [(module, name) for module in MODULES for name in public_functions(module)]


@pytest.fixture(scope="module", params=["tensor", "numpy"])
def programs(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")
    return Project(folder, program_files(*MODULES), boundary=request.param)


@pytest.mark.parametrize(("module", "name"), CASES)
def test_acts_as_the_original(programs, module, name):
    original = getattr(programs.original(f"lib.{module}"), name)
    converted = getattr(programs.converted(f"lib.{module}"), name)
    faced = programs.plan.settings.boundary == "numpy"
    expected = observe(original, arguments(original))
    assert bool(expected.error) == name.startswith("refuses_"), expected.error

    actual = observe(converted, arguments(original))
    assert_same_outcome(actual, expected)
    assert not (faced and any(map(torch.is_tensor, leaves(actual.result))))

    actual = observe(converted, arguments(original, "tensors"))
    assert_same_outcome(actual, expected)
    if arguments(original) and not {"s", "n"}.issuperset(original.__code__.co_varnames[:1]):
        assert not any(isinstance(leaf, np.ndarray) for leaf in leaves(actual.result))

    expected = observe(original, arguments(original, "lists"))
    if not expected.error:
        assert_same_outcome(observe(converted, arguments(original, "lists")), expected)


def test_nothing_stays_on_numpy_but_what_must(programs):
    outcomes = [found for file in programs.plan.functions.values() for found in file]
    bridged = {found.name for found in outcomes if found.status == "bridged"}
    assert {name for name in bridged if not name.endswith("_on_numpy")} == set()


def test_converting_again_changes_nothing(programs):
    assert programs.convert(boundary=programs.plan.settings.boundary).changes == []
