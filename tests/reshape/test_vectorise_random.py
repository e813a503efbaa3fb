"""Random loop nests give the same results with and without vectorising."""

import pytest

from np2torch.runtime import loop_forms
from tests.reshape.vectorise_generator import Generator, argument_maker
from tests.reshape.vectorise_support import Program

NESTS, CALLS = 100, 5


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("first_seed", range(0, 5 * NESTS, NESTS))
def test_random_nests(first_seed, monkeypatch):
    monkeypatch.setattr(loop_forms, "_BLOCK_ELEMENTS", 12)
    vectorised_calls = 0
    for seed in range(first_seed, first_seed + NESTS):
        program = Program(Generator(seed).source())
        makers = [argument_maker(10 * seed + call) for call in range(CALLS) if program.results]
        vectorised_calls += sum(program.check(make=m) for m in makers if not program.raises(m))
    assert vectorised_calls > NESTS
