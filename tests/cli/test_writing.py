"""Nothing is lost: odd files, failed writes and undo."""

import errno
import os
import signal
from pathlib import Path

import pytest

from np2torch import api

UNTOUCHED = "label = 'é'   # spacing   stays"
BODY = f"import numpy as np\n\n{UNTOUCHED}\n\n\ndef ramp():\n    return np.zeros(3) + 1\n"
SAVED_AS = {
    "bom": BODY.encode("utf-8-sig"),
    "latin-1": ("# coding: latin-1\n" + BODY).encode("latin-1"),
    "crlf": BODY.replace("\n", "\r\n").encode(),
    "tabs": BODY.replace("    return", "\treturn").encode(),
    "two spaces": BODY.replace("    return", "  return").encode(),
    "no final newline": BODY.rstrip().encode(),
    "form feed": BODY.replace("\n\n\n", "\n\f\n").encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_file_keeps_its_form_and_the_patch_gives_the_same(project, form):
    original, name = SAVED_AS[form], "pkg/données 1.py"
    project.write({"pkg/__init__.py": "", name: original, "pkg/b.py": project.INTERP})
    before = project.snapshot()
    patch = project.run("convert", ".", "--diff").stdout_bytes
    project.run("convert", ".")
    after = project.snapshot()
    data = after[name]
    assert b"torch.zeros" in data and compile(data, name, "exec")
    assert all(line in data for line in original.splitlines(True) if b"np" not in line)
    assert data.startswith(b"\xef\xbb\xbf") == (form == "bom")
    assert data.count(b"\r\n") == (data.count(b"\n") if form == "crlf" else 0)
    assert data.endswith(b"\n") == original.endswith(b"\n")
    project.run("undo")
    assert project.snapshot() == before
    project.git("apply", input=patch)
    assert project.snapshot() == after


def test_patch_applies_from_a_subfolder_with_awkward_names(project, monkeypatch):
    names = ['sub/a"b.py', "sub/tab\t.py", "sub/line\nbreak.py", "sub/back\\slash.py"]
    project.write(dict.fromkeys(names, project.PLAIN))
    project.git("init")
    monkeypatch.chdir("sub")
    project.git("apply", input=project.run("convert", ".", "--diff").stdout_bytes)
    assert all("torch" in project.read(name) for name in names)


def test_permissions_and_symlinks_survive(project):
    project.write({"real.py": project.PLAIN, "../elsewhere.py": project.PLAIN})
    Path("real.py").chmod(0o750)
    Path("link.py").symlink_to("real.py")
    Path("away.py").symlink_to("../elsewhere.py")
    assert "away.py:1:1: note[link-outside-project]" in project.run("convert", ".").stdout
    assert Path("link.py").is_symlink() and "torch" in project.read("link.py")
    assert Path("real.py").stat().st_mode & 0o777 == 0o750
    assert project.read("away.py") == project.PLAIN


@pytest.fixture
def before(project):
    project.write({"pkg/__init__.py": "", "pkg/a.py": project.INTERP, "pkg/z.py": project.PLAIN})
    return project.snapshot()


def test_read_only_file_stops_the_whole_run(project, before, monkeypatch):
    Path("pkg/z.py").chmod(0o444)
    # Root may write to any file, so the check is made to answer as it does for other users.
    monkeypatch.setattr(os, "access", lambda path, mode: bool(os.stat(path).st_mode & 0o200))
    assert "z.py is read-only" in project.run("convert", ".", status=2).stderr
    assert project.snapshot() == before


def on_call(monkeypatch, name, number, action):
    """Does the action just before that call of the `os` function. Returns the calls so far."""
    real, calls = getattr(os, name), []

    def wrapper(*arguments):
        calls.append(arguments)
        if len(calls) == number:
            action()
        return real(*arguments)

    monkeypatch.setattr(os, name, wrapper)
    return calls


def disk_full():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.mark.parametrize("call", ["fsync", "replace"])
@pytest.mark.parametrize(
    "fault",
    [disk_full, *(lambda s=s: signal.raise_signal(s) for s in (signal.SIGINT, signal.SIGTERM))],
    ids=["disk full", "ctrl-c", "terminate"],
)
def test_fault_at_any_step_writes_all_or_nothing(project, before, monkeypatch, call, fault):
    from click.testing import CliRunner

    from np2torch.cli import main

    project.run("convert", ".")
    after = project.snapshot()
    project.run("undo")
    for number in range(1, 100):
        with monkeypatch.context() as patches:
            calls = on_call(patches, call, number, fault)
            status = CliRunner().invoke(main, ["convert", "."]).exit_code
        assert project.snapshot() == (after if status == 0 else before)
        project.run("undo", status=0 if status == 0 else 2)
        if len(calls) < number:
            break
        assert status == 2 or fault is not disk_full
    assert number > 3


def test_file_edited_after_it_was_read_is_not_overwritten(project, before, monkeypatch):
    on_call(monkeypatch, "replace", 1, lambda: project.write({"pkg/z.py": "edited = 1\n"}))
    assert "changed after it was read" in project.run("convert", ".", status=2).stderr
    assert project.snapshot() == before | {"pkg/z.py": b"edited = 1\n"}


def test_runs_planned_at_once_share_the_helper_module(project, before):
    project.write({"pkg/b.py": project.POLYFIT})
    for plan in [api.plan("pkg/a.py"), api.plan("pkg/b.py"), api.plan("pkg/b.py")]:
        api.write(plan)
    assert "interp" in project.read("pkg/_np2torch.py")
    assert "polyfit" in project.read("pkg/_np2torch.py")


def test_two_processes_at_once(project, before):
    project.write({"pkg/b.py": project.POLYFIT})
    runs = [project.start("convert", path) for path in ("pkg/a.py", "pkg/b.py")]
    assert [(run.communicate()[1], run.returncode) for run in runs] == [(b"", 0), (b"", 0)]
    project.run("convert", "pkg/a.py", "pkg/b.py", "--check")


def test_undo_goes_back_run_by_run_after_the_cache_is_cleared(project, before, monkeypatch):
    project.git("init")
    project.run("convert", "pkg/a.py")
    between = project.snapshot()
    project.run("convert", ".")
    project.run("convert", ".")
    project.run("clean")
    assert b".np2torch" not in project.git("status", "--porcelain")
    monkeypatch.chdir("pkg")
    for expected in (between, before):
        project.run("undo")
        assert project.snapshot() == expected
    assert "no conversion to undo" in project.run("undo", status=2).stderr


def test_undo_refuses_to_discard_edits(project, before):
    project.run("convert", ".")
    project.write({"pkg/z.py": project.read("pkg/z.py") + "# mine\n"})
    edited = project.snapshot()
    assert "pkg/z.py (original: " in project.run("undo", status=2).stderr
    assert project.snapshot() == edited


def test_undo_mends_a_run_that_was_killed_halfway(project, before):
    project.run("convert", ".")
    project.write({"pkg/z.py": before["pkg/z.py"]})
    project.run("undo")
    assert project.snapshot() == before


@pytest.mark.parametrize(
    ("pattern", "old", "new", "message"),
    [
        ("runs/*.json", b'"version": 1', b'"version": 2', "format 2"),
        ("runs/*.json", b"pkg/z.py", b"../z.py", "damaged"),
        ("originals/*", b"numpy", b"numbers", "damaged"),
    ],
)
def test_undo_does_not_trust_a_damaged_history(project, before, pattern, old, new, message):
    project.run("convert", ".")
    after = project.snapshot()
    for file in Path(".np2torch").glob(pattern):
        file.write_bytes(file.read_bytes().replace(old, new))
    assert message in project.run("undo", status=2).stderr
    assert project.snapshot() == after


def test_first_original_outlives_later_runs(project):
    project.write({"a.py": project.PLAIN})
    project.run("convert", ".")
    project.write({"a.py": project.read("a.py") + project.PLAIN.replace("ramp", "more")})
    assert project.converted_by(".") == {"a.py"}
    assert api.saved_originals() == {project.root / "a.py": project.PLAIN.encode()}
