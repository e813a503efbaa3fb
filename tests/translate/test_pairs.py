"""Each module in fixtures/pairs/input converts to its namesake in fixtures/pairs/expected.

Set NP2TORCH_UPDATE_PAIRS=1 to rewrite the expected files.
"""

import os
from pathlib import Path

import pytest

from tests.translate.projects import Project

PAIRS = Path(__file__).parents[2] / "fixtures" / "pairs"
INPUTS = sorted((PAIRS / "input").glob("*.py"))


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    files = {f"lib/{path.name}": path.read_text() for path in INPUTS}
    return Project(tmp_path_factory.mktemp("pairs"), files, boundary="tensor")


@pytest.mark.parametrize("name", [path.name for path in INPUTS])
def test_pair(made, name):
    expected, text = PAIRS / "expected" / name, made.text(f"lib/{name}")
    if os.environ.get("NP2TORCH_UPDATE_PAIRS"):
        expected.write_text(text)
    assert text == expected.read_text()
