"""The examples that are checked on the CPU give NumPy's results on CUDA tensors too."""

import copy

import numpy as np
import pytest
import torch

from tests.reshape.vectorise_cases import CASES as LOOPS
from tests.reshape.vectorise_support import Program, converted
from tests.rules.example import Example
from tests.rules.harness import faults
from tests.rules.test_examples import ENTRIES, written_examples
from tests.translate.comparing import assert_same_outcome, leaves, observe
from tests.translate.inputs import arguments
from tests.translate.projects import Project, program_files
from tests.translate.test_same_results import CASES, MODULES


def on_gpu(values):
    return [torch.tensor(x, device="cuda") if isinstance(x, np.ndarray) else x for x in values]


@pytest.mark.parametrize("rule", ENTRIES.values(), ids=ENTRIES)
def test_rule(rule):
    with torch.device("cuda"):
        found = [faults(rule, Example(spec))[:1] for spec in written_examples(rule)]
    if any(found):
        pytest.fail("\n".join(sum(found, [])), pytrace=False)


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("programs"), program_files(*MODULES), boundary="tensor")


@pytest.mark.parametrize(("module", "name"), CASES)
def test_program(programs, module, name):
    original = getattr(programs.original(f"lib.{module}"), name)
    given = on_gpu(arguments(original))
    actual = observe(getattr(programs.converted(f"lib.{module}"), name), given)
    assert_same_outcome(actual, observe(original, arguments(original)))
    if any(map(torch.is_tensor, given)):
        assert all(x.is_cuda for x in leaves(actual.result) if torch.is_tensor(x) and x.ndim)


@pytest.mark.parametrize("name", LOOPS)
def test_vectorised_loop(name):
    source, given, _ = LOOPS[name]
    function = converted(source)

    def through_the_gpu(*values):
        tensors = on_gpu(values)
        result = function(*tensors)
        for array, tensor in zip(values, tensors):
            if isinstance(array, np.ndarray):
                array[...] = tensor.numpy(force=True)
        return result

    Program(source).check_conversion(through_the_gpu, lambda: copy.deepcopy(given))
