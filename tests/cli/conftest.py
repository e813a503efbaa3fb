import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from np2torch.cli import main


class Project:
    """A scratch project, which is also the current folder."""

    PLAIN = "import numpy as np\n\n\ndef ramp():\n    return np.zeros(3) + 1\n"
    # Each needs a helper of its own.
    INTERP = "import numpy as np\n\n\ndef fill(x, xs, ys):\n    return np.interp(x, xs, ys)\n"
    POLYFIT = "import numpy as np\n\n\ndef fit(x, y):\n    return np.polyfit(x, y, 2)\n"
    WARNS = (
        "import numpy as np\n\n\ndef pairs(x):\n"
        "    return np.lib.stride_tricks.as_strided(x, (2, 2), (8, 8))\n"
    )

    def __init__(self, root):
        self.root = root

    def write(self, files):
        for name, content in files.items():
            file = self.root / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def snapshot(self):
        return {
            file.relative_to(self.root).as_posix(): file.read_bytes()
            for file in self.root.rglob("*")
            if file.is_file() and not {".git", ".np2torch"} & set(file.parts)
        }

    def run(self, *arguments, status=0, stdin=None):
        result = CliRunner().invoke(main, arguments, input=stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def report(self, *arguments, status=0):
        return json.loads(self.run("convert", *arguments, "--format=json", status=status).stdout)

    def converted_by(self, *arguments):
        before = self.snapshot()
        self.run("convert", *arguments)
        return {name for name, data in self.snapshot().items() if before.get(name, data) != data}

    def start(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen([sys.executable, "-m", "np2torch", *arguments], **options)

    def git(self, *arguments, **options):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        command = ["git", *identity, *arguments]
        return subprocess.run(command, check=True, capture_output=True, **options).stdout


@pytest.fixture
def project(tmp_path, monkeypatch):
    root = tmp_path.resolve() / "project"
    root.mkdir()
    monkeypatch.chdir(root)
    monkeypatch.setenv("NP2TORCH_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for name in ("NO_COLOR", "GIT_DIR", "GIT_INDEX_FILE"):
        monkeypatch.delenv(name, raising=False)
    return Project(root)


@pytest.fixture
def translated(monkeypatch):
    """The units that reach the translator in this process."""
    import np2torch.translate

    units, real = [], np2torch.translate.translate

    def spy(unit, *arguments):
        units.append(unit)
        return real(unit, *arguments)

    monkeypatch.setattr(np2torch.translate, "translate", spy)
    return units
