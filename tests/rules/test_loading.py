"""Tables are validated, cached, extended by users, and shown by `np2torch rules`."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from np2torch.ruleset import __main__ as checker
from np2torch.ruleset.command import rules
from np2torch.ruleset.coverage import coverage_page
from np2torch.ruleset.errors import RuleError
from np2torch.ruleset.loader import load_rules, load_table
from np2torch.ruleset.signature import KINDS
from np2torch.ruleset.validation import _KEY_TYPES

DOCS = Path(__file__).parents[2] / "docs"
SOUND = "numpy.mine:\n  signature: (a)\n  torch: torch.neg(a)\n"


@pytest.fixture(scope="module", autouse=True)
def cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NP2TORCH_CACHE_DIR", str(folder))
        yield folder


@pytest.fixture
def table(tmp_path):
    def write(text):
        path = tmp_path / "mine.yaml"
        path.write_text(text)
        return path

    return write


@pytest.mark.parametrize(
    "text, message",
    [
        (SOUND + "  retruns: {}", "unknown key `retruns`; did you mean `returns`?"),
        (SOUND + "  fuses: yes please", "`fuses` takes a bool"),
        (SOUND + "  helper: no_such_thing", "unknown helper"),
        (SOUND + "  writes: b", "unknown parameter `b`"),
        (SOUND + "  stays: exotic", "needs a `code`"),
        (SOUND + "  also: [numpy.mine]", "already defined"),
        (SOUND + "  torch: a", "`torch` is repeated on line 4"),
        (SOUND + "  returns: {rank: broadcast(a, a)}", "quote a value that holds a comma"),
        (SOUND + "  returns: {dtype: flaot64}", "did you mean `float64`?"),
        (SOUND + "  returns: [{when: given(a)}]", "must have no `when`"),
        (SOUND + "  examples: ['np.mine(']", "is not Python"),
        (SOUND + "  finding: {code: other}", "unknown finding code"),
        (SOUND + SOUND, "is repeated"),
        (SOUND.replace("(a)\n", "(a b)\n", 1), "not a Python parameter list"),
        (SOUND.replace("(a)\n", "'(a: aray)'\n", 1), "did you mean `array`?"),
        (SOUND.replace("torch.neg(a)", "torch.neg(b)"), "unknown name `b`"),
        (SOUND.replace("torch.neg(a)", "[{when: is_itn(a), use: a}]"), "did you mean `is_int`?"),
        (SOUND.replace("torch.neg(a)", "[{when: is_int(b), use: a}]"), "unknown parameter `b`"),
        ("numpy.mine: 3", "an entry is a mapping"),
    ],
)
def test_a_fault_names_the_file_and_the_entry(table, text, message):
    path = table(text)
    with pytest.raises(RuleError) as raised:
        load_table(path)
    assert str(raised.value).startswith(f"{path}: numpy.mine: ")
    assert message in str(raised.value)


@pytest.mark.parametrize("text", ["a: [", "- numpy.sum", "a: !!python/name:os.getcwd"])
def test_what_is_not_a_table_is_refused(table, text):
    with pytest.raises(RuleError, match="mine.yaml"):
        load_table(table(text))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(RuleError, match="absent.yaml: cannot be read"):
        load_rules((str(tmp_path / "absent.yaml"),))


def test_the_cache_follows_edits_and_survives_damage(table, cache):
    assert "numpy.mine" in load_table(table(SOUND))
    assert "numpy.yours" in load_table(table(SOUND.replace("mine", "yours")))
    for file in cache.glob("*/rules/*"):
        file.write_bytes(file.read_bytes().replace(b"torch.neg", b"torch.abs"))
    assert load_table(table(SOUND))["numpy.mine"]["torch"] == "torch.neg(a)"


def test_loading_works_where_no_cache_can_be_written(table, monkeypatch):
    monkeypatch.setenv("NP2TORCH_CACHE_DIR", str(table(SOUND)))
    assert "numpy.mine" in load_table(table(SOUND))


def test_a_warm_load_imports_nothing_heavy():
    code = "import sys, np2torch.ruleset.loader as l; l.load_rules(); print(*sys.modules)"
    for _ in range(2):
        run = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert not {b"yaml", b"torch", b"numpy", b"libcst"} & set(run.stdout.split())


def test_a_users_table_adds_and_overrides(table):
    text = SOUND + "  also: [numpy.std, ndarray.mine]\nnumpy.extra.*: {stays: keep}"
    extended = load_rules((str(table(text)),))
    assert extended.get("numpy.std").entry is extended.get("numpy.mine").entry
    assert extended.get("ndarray.std").file == load_rules().get("numpy.std").file
    assert extended.get("numpy.extra.deep.name").stays == "keep"
    assert "mine" in extended.methods - extended.attributes
    assert extended.is_namespace("numpy.extra") and not extended.is_namespace("numpy.mine")
    assert load_rules().get("numpy.mine") is None


def test_the_checker_lists_every_fault_and_clash(table, capsys):
    assert checker.main([str(table(SOUND))]) == 0
    assert checker.main([str(table("numpy.std: {stays: keep}\nnumpy.mine: {}"))]) == 1
    assert len(capsys.readouterr().err.splitlines()) == 2


@pytest.mark.parametrize("name", ["np.std", "std", "numpy.std", ".std", "np.ndarray.std"])
def test_the_command_shows_a_name(name):
    shown = CliRunner().invoke(rules, [name])
    assert shown.exit_code == 0 and "torch.std(" in shown.output


def test_the_command_lists_and_suggests(table):
    assert "numpy.std " in CliRunner().invoke(rules).output
    listed = CliRunner().invoke(rules, ["np.linalg"]).output.splitlines()
    assert listed and all(line.startswith("numpy.linalg.") for line in listed)
    missing = CliRunner().invoke(rules, ["np.meen"])
    assert missing.exit_code == 2 and "numpy.mean" in missing.output
    faulty = CliRunner().invoke(rules, ["--rules", str(table("numpy.mine: 3"))])
    assert faulty.exit_code == 2 and "mine.yaml: numpy.mine" in faulty.output


def test_the_coverage_page_is_current():
    current = (DOCS / "coverage.md").read_text("utf-8") == coverage_page(load_rules())
    assert current, "run `python -m np2torch.ruleset.coverage > docs/coverage.md`"


def test_the_manual_covers_the_format_and_its_sample_loads(table):
    manual = (DOCS / "rules.md").read_text("utf-8")
    assert [word for word in (*_KEY_TYPES, *KINDS) if f"`{word}`" not in manual] == []
    sample = table(re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1])
    shown = CliRunner().invoke(rules, ["np.hypot", "--rules", str(sample)])
    assert "torch.sqrt(x1**2 + x2**2)" in shown.output
