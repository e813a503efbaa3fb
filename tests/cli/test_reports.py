import contextlib
import json
import os
import random
from pathlib import Path
from urllib.parse import unquote

import pytest

from np2torch.project.plan import Change
from np2torch.report import terminal
from np2torch.report.diff import patch

AWKWARD_NAME = "a,b: 100% <i>|`x`\n::error::.py"


def test_text_leads_with_what_needs_a_person(project):
    project.write({"a.py": project.PLAIN, "z.py": project.WARNS})
    lines = project.run("convert", ".").stdout.splitlines()
    assert lines[0].startswith("z.py:5:12: warning[as-strided] ")
    assert lines[1:3] == ["    " + project.WARNS.splitlines()[4].strip(), " " * 11 + "^"]
    assert lines[3].startswith("    Why: ") and lines[4].startswith("    What to do: ")
    assert lines[-2] == "Functions: 1 converted, 1 bridged to NumPy, 0 left alone; 0 compiled."
    assert "needs torch" in lines[-1]


@pytest.mark.parametrize(
    ("files", "reminded"),
    [
        ({"pyproject.toml": '[project]\ndependencies = ["torch>=2.11"]\n'}, False),
        ({"requirements.txt": "numpy\ntorch==2.13\n"}, False),
        ({"requirements.txt": "np2torch\n# torch\n"}, True),
        ({"pyproject.toml": '[tool.np2torch]\nrandom = "torch"\n'}, True),
    ],
)
def test_reminder_to_depend_on_torch(project, files, reminded):
    project.write({"a.py": project.PLAIN, **files})
    assert project.report(".")["summary"]["needs_torch_dependency"] is reminded


def test_quiet_and_verbose(project):
    project.write({"a.py": project.PLAIN, "b.py": "", "c.py": "", "z.py": project.WARNS})
    assert project.run("convert", ".", "--check", "-q", status=1).output == ""
    listing = project.run("convert", ".", "-v", "--exclude=c.py").stdout
    assert "Converted a.py\n    ramp: converted\nUnchanged b.py\nExcluded c.py\n" in listing


@pytest.mark.parametrize(
    ("statement", "codes"),
    [
        ("return CALL", ["as-strided"]),
        ("return CALL  # np2torch: ignore[as-strided]", []),
        ("return CALL  # noqa  # np2torch: ignore[matrix, as-strided]", []),
        ("return CALL  # np2torch: ignore", []),
        ("# np2torch: ignore[as-strided]\n    return CALL", []),
        ("return (\n        CALL\n    )  # np2torch: ignore[as-strided]", []),
        ("return CALL  # np2torch: ignore[matrix]", ["as-strided"]),
        ("n = 1  # np2torch: ignore[as-strided]\n    return CALL", ["as-strided"]),
        ("return CALL, '# np2torch: ignore'", ["as-strided"]),
        ("return CALL  # np2torch: ignore[as-stride]", ["as-strided", "unknown-code"]),
    ],
)
def test_ignore_comments_and_strict(project, statement, codes):
    head, call = project.WARNS.strip().split("return ")
    project.write({"a.py": head + statement.replace("CALL", call) + "\n"})
    findings = project.report(".", "--strict", status=1 if codes else 0)["findings"]
    assert sorted(finding["code"] for finding in findings) == codes


def test_ignore_setting_does_not_hide_errors(project):
    project.write({"a.py": project.WARNS, "b.py": "def (\n"})
    report = project.report(".", "--ignore=as-strided", "--ignore=parse-error", status=2)
    assert [finding["code"] for finding in report["findings"]] == ["parse-error"]


@pytest.fixture
def awkward(project):
    """The report, in a given format, on a file whose name and text look like markup."""
    source = project.WARNS.rstrip() + "  # \x1b[2J ``` | <b>\n"
    project.write({AWKWARD_NAME: source, "b.py": project.PLAIN + '"""\n```\n"""\n'})
    return lambda form: project.run("convert", ".", "--diff", "--format", form).stderr


def test_text_shows_control_characters(awkward):
    text = awkward("text")
    assert "\\n::error::.py:5:12" in text and "\\x1b[2J" in text


def test_json(awkward):
    finding = json.loads(awkward("json"))["findings"][0]
    assert list(finding) == ["path", "line", "column", "code", "severity", "message"]
    assert list(finding.values())[:5] == [AWKWARD_NAME, 5, 12, "as-strided", "warning"]


def test_github(awkward):
    lines = awkward("github").splitlines()
    name = "a%2Cb%3A 100%25 <i>|`x`%0A%3A%3Aerror%3A%3A.py"
    assert lines[0].startswith(f"::warning file={name},line=5,col=12,title=np2torch (as-strided)::")
    assert any(line.startswith("::notice file=b.py,") for line in lines)
    assert not any(line.startswith("::error") for line in lines)


def test_sarif(awkward):
    log = json.loads(awkward("sarif"))
    [run] = log["runs"]
    result = run["results"][0]
    location = result["locations"][0]["physicalLocation"]
    uri = location["artifactLocation"]["uri"]
    assert log["version"] == "2.1.0" and result["level"] == "warning"
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
    assert unquote(uri) == AWKWARD_NAME and not set(uri) & set(" :<\n")
    assert location["region"] == {"startLine": 5, "startColumn": 12}


def test_markdown(awkward):
    text = awkward("markdown")
    assert "| `` a,b: 100% <i>\\|`x`\\n::error::.py:5:12 `` | warning `as-strided` |" in text
    assert "\\x1b[2J ``` \\| <b> ```` |" in text
    assert "\n````diff\n--- " in text and text.endswith("\n````\n")


def test_report_file_gets_the_format_and_the_terminal_gets_text(project):
    project.write({"a.py": project.WARNS})
    result = project.run("convert", ".", "--format=json", "--report=out.json")
    assert json.loads(project.read("out.json"))["summary"]["warnings"] == 1
    assert "warning[as-strided]" in result.stdout


@pytest.mark.parametrize("no_color", ["", "1"])
def test_colour_on_a_terminal(project, no_color):
    project.write({"a.py": project.PLAIN})
    assert "\x1b" not in project.run("convert", ".", "--diff").output
    ours, theirs = os.openpty()
    environment = os.environ | {"NO_COLOR": no_color, "TERM": "xterm"}
    run = project.start("convert", ".", "--diff", stdout=theirs, stderr=theirs, env=environment)
    os.close(theirs)
    screen = b""
    with contextlib.suppress(OSError):
        while chunk := os.read(ours, 4096):
            screen += chunk
    os.close(ours)
    assert run.wait() == 0 and b"+import torch" in screen
    assert (b"\x1b[" in screen) == (not no_color)


def test_progress_bar_only_on_a_terminal(project, monkeypatch):
    monkeypatch.setattr(terminal, "_PROGRESS_DELAY_SECONDS", 0)
    project.write({"a.py": project.PLAIN, "b.py": project.PLAIN})
    assert project.run("convert", ".", "--check", "--no-cache", status=1).stderr == ""
    monkeypatch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda _: True)
    drawn = project.run("convert", ".").stderr
    assert "Converting [" in drawn and "] 2/2" in drawn and drawn.endswith(" \r")


def test_git_applies_patches_of_random_edits(project):
    generator = random.Random(0)

    def lines(count):
        return [b"%d\n" % generator.randrange(40) for _ in range(count)]

    changes = []
    for number in range(100):
        old = lines(generator.randrange(1, 60))
        new = [
            line for kept in old for line in (lines(2), [], [kept], [kept])[generator.randrange(4)]
        ]
        after = b"".join(new) + generator.choice([b"end", b"end\n"])
        changes.append(Change(project.root / f"{number}.txt", b"".join(old), after))
        Path(f"{number}.txt").write_bytes(b"".join(old))
    project.git("apply", input=patch(changes, project.root))
    assert [change.path.read_bytes() for change in changes] == [c.after for c in changes]
