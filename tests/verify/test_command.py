"""Exit codes, errors and the forms of the report."""

import sys

import pytest

DOUBLE = "def double(x, label=''):\n    return x * 2\n\ndef idle(x):\n    return x * 2\n"
RUN = ("--", sys.executable, "run.py")


def test_text_report(workload):
    workload.port(DOUBLE, {"x * 2": "x * 3"}, "double(np.array([1.0, 2.0]))")
    lines = workload.run("verify", "lib.py", *RUN, status=1).stdout.splitlines()
    assert lines[:7] == [
        "lib.py:2: double got the same inputs and gave different outputs",
        "  call 1",
        "  inputs:",
        "    x = float64 (2,) [1, 2]",
        "  return: the values differ by 3.3e-01 of the largest, as at [1]: 4 and 6",
        "    original:  float64 (2,) [2, 4]",
        "    converted: float64 (2,) [3, 6]",
    ]
    assert lines[9].split()[:6] == ["double", "lib.py:2", "1", "1", "different", "3e-01"]
    assert "Unchecked, never ran: lib.py: idle" in lines


def test_markdown_keeps_the_users_text_as_text(workload):
    workload.port(DOUBLE, {"x * 2": "x * 3"}, "double(1.0, '<b>`|\\x1b')")
    result = workload.run("verify", ".", "--format=markdown", "--report=r.md", *RUN, status=1)
    markdown = (workload.root / "r.md").read_text()
    assert "  - `` label = '<b>`\\|\\x1b' ``" in markdown
    assert "| ` double ` | ` lib.py:2 ` | 1 | 1 | different |" in markdown
    assert result.stdout.startswith("lib.py:2: double")


def test_command_that_fails_on_the_original(workload):
    workload.port(DOUBLE, {"x * 2": "x + x"}, "double(None)")
    error = workload.run("verify", ".", *RUN, status=2).stderr
    assert "fails on the original code" in error
    assert f'"{workload.root}/lib.py"' in error and "TypeError" in error


def test_command_that_fails_on_the_converted_code_only(workload):
    workload.port(DOUBLE, {"def idle": "import missing\ndef idle", "x * 2": "x + x"}, "double(1)")
    summary = workload.verify(status=1)["summary"]
    assert "No module named 'missing'" in summary["converted_output"]
    assert summary["profile"] is None


def test_command_that_runs_nothing_converted_is_no_proof(workload):
    workload.port(DOUBLE, {"x * 2": "x + x"})
    assert "Nothing was checked" in workload.run("verify", ".", *RUN, status=2).stdout


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["."], "then a command"),
        ([".", "--"], "then a command"),
        (["--", "true"], "Give paths"),
        (["absent", "--", "true"], "does not exist"),
        ([".", "--", "no-such-program"], "`no-such-program` cannot be run"),
        ([".", "--rtol=nan", "--", "true"], "0 or more"),
        ([".", "--save-profile=lib.py", "--", "true"], "source file"),
        ([".", "--compile=never", "--", "true"], "already converted"),
        (["run.py", "--exclude=run.py", "--", "true"], "nothing to verify"),
    ],
)
def test_bad_usage(workload, arguments, message):
    workload.port(DOUBLE, {"x * 2": "x + x"})
    assert message in workload.run("verify", *arguments, status=2).stderr


def test_hand_edit_that_does_not_parse(workload):
    workload.port(DOUBLE, {"def idle": "def def idle"})
    assert "lib.py:5" in workload.run("verify", ".", *RUN, status=2).stderr


def test_help_warns_of_repeated_runs(workload):
    assert "COMMAND runs more than once" in workload.run("verify", "--help").stdout
