"""Results of earlier runs, as JSON in the user's cache folder.

An entry is a checksum of its inputs and its content, then the content. So an entry that is stale
and one that is damaged both fail the same test, and are computed again.
"""

import contextlib
import hashlib
import importlib.util
import json
import os
import sys
import time
from pathlib import Path
from typing import Any

from np2torch.model import Options

_UNUSED_SECONDS = 30 * 24 * 3600


def cache_folder() -> Path:
    folder = os.environ.get("NP2TORCH_CACHE_DIR")
    if not folder:
        import platformdirs

        folder = platformdirs.user_cache_dir("np2torch")
    return Path(folder) / "np2torch-projects"


def clear_cache() -> None:
    import shutil

    with contextlib.suppress(FileNotFoundError):
        shutil.rmtree(cache_folder())


def digest(*parts: str | bytes) -> str:
    checksum = hashlib.sha256()
    for part in parts:
        data = part.encode("utf-8", "surrogatepass") if isinstance(part, str) else part
        checksum.update(b"%d:" % len(data) + data)
    return checksum.hexdigest()


class Cache:
    """Holds the latest value under each name, so it does not grow with edits."""

    def __init__(self, root: Path, options: Options, enabled: bool) -> None:
        self._folder = cache_folder() / digest(str(root))[:24] if enabled else None
        rules = [Path(file).read_bytes() for file in options.rule_files]
        self._salt = digest(_code_identity(), repr(options), *rules) if enabled else ""

    def get(self, name: str, key: str) -> Any:
        if self._folder is None:
            return None
        try:
            checksum, _, content = (self._folder / digest(name)[:24]).read_bytes().partition(b"\n")
        except OSError:
            return None
        return json.loads(content) if checksum == self._checksum(key, content) else None

    def put(self, name: str, key: str, value: Any) -> None:
        if self._folder is None:
            return
        content = json.dumps(value, separators=(",", ":")).encode()
        with contextlib.suppress(OSError):  # a cache that cannot be written only costs time
            if not self._folder.is_dir():
                self._folder.mkdir(mode=0o700, parents=True)
                _forget_unused(self._folder.parent)
            entry = self._folder / digest(name)[:24]
            entry.write_bytes(self._checksum(key, content) + b"\n" + content)

    def _checksum(self, key: str, content: bytes) -> bytes:
        return digest(self._salt, key, content).encode()


def _code_identity() -> str:
    """Changes with np2torch's code and rules, and with the tools that parse and format."""
    package = Path(__file__).parent.parent
    rules = package / "rules" if (package / "rules").is_dir() else package.parent / "rules"
    files = [*package.glob("*.py"), *package.glob("*/*.py"), *package.glob("*/*/*.py")]
    parts: list[str | bytes] = [sys.version]
    parts += [file.read_bytes() for file in sorted([*files, *rules.rglob("*.yaml")], key=str)]
    for name in ("libcst", "black"):
        spec = importlib.util.find_spec(name)
        if spec and spec.origin:
            parts.append(f"{spec.origin} {os.stat(spec.origin).st_ctime_ns}")
    return digest(*parts)


def _forget_unused(folder: Path) -> None:
    import shutil

    for project in folder.iterdir():
        if project.stat().st_mtime < time.time() - _UNUSED_SECONDS:
            shutil.rmtree(project, ignore_errors=True)
