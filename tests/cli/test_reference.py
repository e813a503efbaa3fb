"""CLI.md and the configuration page say what the code does."""

import re
import tomllib
from pathlib import Path

import click
import pytest

from np2torch import api
from np2torch.cli import main
from np2torch.project.settings import DEFAULTS

REPOSITORY = Path(__file__).parents[2]
REFERENCE = (REPOSITORY / "CLI.md").read_text(encoding="utf-8")
CONFIGURATION = (REPOSITORY / "docs/configuration.md").read_text(encoding="utf-8")
SECTIONS = dict(re.findall(r"(?ms)^## `np2torch (\w+)(.*?)(?=^## |\Z)", REFERENCE))


def test_every_command_has_a_section():
    assert sorted(SECTIONS) == main.list_commands(click.Context(main))


@pytest.mark.parametrize("name", SECTIONS)
def test_every_option_has_a_row_with_its_choices(name):
    command = main.get_command(click.Context(main), name)
    options = [option for option in command.params if isinstance(option, click.Option)]
    cells = " ".join(re.findall(r"(?m)^\| (`-.*?`) \|", SECTIONS[name]))
    spellings = {flag for option in options for flag in option.opts + option.secondary_opts}
    assert set(re.findall(r"`(-[\w-]+)", cells)) == spellings
    for option in options:
        if isinstance(option.type, click.Choice):
            assert f"{option.opts[-1]} " + "\\|".join(option.type.choices) in cells


def test_json_summary_is_described(project):
    project.write({"a.py": ""})
    assert [key for key in project.report(".")["summary"] if f"`{key}`" not in REFERENCE] == []


def test_documented_defaults_are_the_real_ones():
    table = tomllib.loads(re.search(r"(?s)```toml\n(.*?)```", CONFIGURATION)[1])["tool"]["np2torch"]
    assert {key: () if value == [] else value for key, value in table.items()} == DEFAULTS


def test_documented_api_example_runs(project):
    project.write({"src/a.py": project.PLAIN})
    exec(re.search(r"(?s)```python\n(.*?)```", CONFIGURATION)[1], {})
    assert "torch" in project.read("src/a.py")
    assert [
        name for name in api.__all__ if name.islower() and f"`{name}(" not in CONFIGURATION
    ] == []
