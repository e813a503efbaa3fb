"""A fresh copy of the project for each run, always at the same path."""

import os
import re
import shutil
import stat
from collections.abc import Mapping
from pathlib import Path

from np2torch.project.root import STATE_FOLDER

_LEFT_OUT = {STATE_FOLDER, ".git", ".hg", "__pycache__", ".pytest_cache", ".mypy_cache"}
_LINKED = {"node_modules", "__pypackages__"}


class Scratch:
    def __init__(self, root: Path, temporary: Path) -> None:
        self.root = root
        self.folder = temporary / "project" / root.name
        self._temporary = temporary
        self._mention = re.compile(rf"(?<![\w./-]){re.escape(str(root))}(?![\w.-])[^\s:;'\"]*")

    def fill(self, replacements: Mapping[Path, bytes | None]) -> None:
        remove_tree(self.folder.parent)
        self._copy(self.root, self.folder, ())
        for path, data in replacements.items():
            copy = self.place(path)
            mode = copy.stat().st_mode if copy.exists() else 0o644
            copy.unlink(missing_ok=True)
            if data is not None:
                copy.write_bytes(data)
                copy.chmod(mode)

    def place(self, path: Path) -> Path:
        return self.folder / path.relative_to(self.root)

    def working_folder(self) -> Path:
        here = Path.cwd().resolve()
        return self.place(here) if here.is_relative_to(self.root) else self.folder

    def argument(self, text: str) -> str:
        """A word of the command, which must name the same thing from inside the copy."""
        here = Path.cwd().resolve()
        leaves_project = not here.is_relative_to(self.root) or text.startswith("..")
        if leaves_project and os.path.lexists(text):
            text = os.path.abspath(text)
        return self.moved(text)

    def moved(self, text: str) -> str:
        """The text, with paths into the project leading into the copy."""
        return self._mention.sub(lambda match: self._moved_path(match[0]), text)

    def restored(self, text: str) -> str:
        return text.replace(str(self.folder), str(self.root))

    def _moved_path(self, text: str) -> str:
        path = Path(text)
        inside = [part for part in (path, *path.parents) if part.is_relative_to(self.root)]
        if any(_is_environment(part) for part in inside if part != self.root):
            return text
        return str(self.folder) + text.removeprefix(str(self.root))

    def _copy(self, folder: Path, copy: Path, above: tuple[Path, ...]) -> None:
        above += (folder,)
        copy.mkdir(parents=True)
        for source in folder.iterdir():
            target = copy / source.name
            if source.name in _LEFT_OUT or source == self._temporary:
                continue
            if source.is_symlink():
                self._copy_link(Path(os.path.realpath(source)), target, above)
            elif source.is_file():
                shutil.copy2(source, target)
            elif _is_environment(source):
                target.symlink_to(source, target_is_directory=True)
            elif source.is_dir():
                self._copy(source, target, above)

    def _copy_link(self, end: Path, target: Path, above: tuple[Path, ...]) -> None:
        """What a link leads to is copied too, since the command may write through it."""
        if end.is_relative_to(self.root):
            target.symlink_to(self.place(end), end.is_dir())
        elif end.is_file():
            shutil.copy2(end, target)
        elif _is_environment(end):
            target.symlink_to(end, target_is_directory=True)
        elif end.is_dir() and not any(folder.is_relative_to(end) for folder in above):  # a cycle
            self._copy(end, target, above)


def _is_environment(folder: Path) -> bool:
    marks = ("pyvenv.cfg", "conda-meta")
    return folder.name in _LINKED or any(os.path.exists(folder / mark) for mark in marks)


def remove_tree(folder: Path) -> None:
    """Also where the command has left folders that cannot be written to."""
    for parent, names, _ in os.walk(folder):
        for path in (Path(parent, name) for name in names):
            if not path.is_symlink():
                path.chmod(stat.S_IRWXU)
    if folder.exists():
        shutil.rmtree(folder)
