import json
import sys
from textwrap import dedent

import pytest
from click.testing import CliRunner

from np2torch import api
from np2torch.cli import main
from np2torch.project.settings import Settings


class Workload:
    """A scratch project, which is also the current folder."""

    def __init__(self, root):
        self.root = root
        self.write({"pyproject.toml": ""})

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(dedent(text).encode())

    def port(self, original, edits, script="", name="lib.py"):
        """Stands in for a conversion. These ports stay on NumPy, since torch is slow to import."""
        original = converted = "import numpy as np\n" + dedent(original)
        for old, new in edits.items():
            assert old in converted
            converted = converted.replace(old, new)
        header = "import numpy as np\nfrom lib import *\n"
        self.write({name: "", "run.py": header + dedent(script)})
        self.replace(name, original.encode(), f"{converted}# torch\n".encode())

    def replace(self, name, original, converted):
        (self.root / name).write_bytes(original)
        change = api.Change(self.root / name, original, converted)
        api.write(api.Plan(self.root, Settings(), [change]))

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        (self.root / name).write_text(text.replace(old, new))

    def snapshot(self):
        files = (file for file in self.root.rglob("*") if ".np2torch" not in file.parts)
        return {file: file.is_file() and file.read_bytes() for file in files}

    def run(self, *arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def verify(self, *options, status=0, command=(sys.executable, "run.py"), path="."):
        arguments = "verify", path, "--format=json", *options, "--", *command
        report = json.loads(self.run(*arguments, status=status).stdout)
        report["rows"] = {row["function"]: row for row in report["functions"]}
        report["statuses"] = {name: row["status"] for name, row in report["rows"].items()}
        report["culprits"] = [difference["function"] for difference in report["differences"]]
        return report


@pytest.fixture
def workload(tmp_path, monkeypatch):
    root = tmp_path.resolve() / "my project"
    root.mkdir()
    monkeypatch.chdir(root)
    monkeypatch.setenv("NP2TORCH_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    return Workload(root)
