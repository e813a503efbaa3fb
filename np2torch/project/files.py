"""Which files a run converts, and which others it reads to know the project."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from np2torch.project.errors import ProjectError
from np2torch.project.root import is_marked, is_package, is_shared, upwards
from np2torch.project.settings import project_settings

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

HELPER_MODULE = "_np2torch.py"
_SOURCE_SUFFIXES = (".py", ".pyw", ".ipynb")
_FOREIGN_FOLDERS = {"__pycache__", "__pypackages__", "node_modules", "site-packages"}
_BUILD_FOLDERS = {"build", "_build", "dist"}
# A folder that nothing marks as a project, with more files than this, is taken not to be one.
MAX_UNMARKED_FILES = 20_000


@dataclass(frozen=True)
class Patterns:
    """Lines in `.gitignore` syntax, relative to a folder."""

    prefix: str
    spec: "GitIgnoreSpec"

    @classmethod
    def of(cls, folder: Path, lines: Iterable[str]) -> "Patterns":
        from pathspec import GitIgnoreSpec

        try:
            return cls(os.path.join(folder, ""), GitIgnoreSpec.from_lines(lines))
        except ValueError as error:
            raise ProjectError(f"A pattern of files to skip in {folder}: {error}") from error

    def verdict(self, path: str, is_folder: bool = False) -> bool | None:
        """True if the path is matched, False if a `!` line takes it back, else None."""
        relative = path.removeprefix(self.prefix)
        return self.spec.check_file(relative + "/" if is_folder else relative).include


@dataclass
class Selection:
    """Resolved paths, all inside the project's root."""

    selected: set[Path] = field(default_factory=set)
    excluded: set[Path] = field(default_factory=set)
    # Every file under the paths that were given, Python or not.
    given: set[Path] = field(default_factory=set)
    links_outside: set[Path] = field(default_factory=set)


def select(
    root: Path, paths: Sequence[Path], exclude: Sequence[str], skip: Path | None
) -> Selection:
    selection = Selection()
    sources = set()
    for path in paths:
        if not path.is_dir():
            selection.given.add(path)
            sources.add(path)
            continue
        for file in _walk(path, _inherited(path), skip):
            selection.given.add(file)
            if _is_source(file):
                target = file.resolve() if file.is_symlink() else file
                if target.is_relative_to(root):
                    sources.add(target)
                else:
                    selection.links_outside.add(file)
    excludes = _Excludes(root, exclude)
    for file in sources:
        if file.name != HELPER_MODULE:
            (selection.excluded if excludes.match(file) else selection.selected).add(file)
    return selection


def project_sources(root: Path, near: Iterable[Path], skip: Path | None) -> tuple[set[Path], bool]:
    """The sources that may call the files in `near`, and whether the search had to be cut short."""
    marked = is_marked(root)
    shared = is_shared(root)
    limit = None if marked else MAX_UNMARKED_FILES
    files = [] if shared else list(islice(_walk(root, _inherited(root), skip), limit))
    too_many = len(files) == limit
    if shared or too_many:
        files = list(_neighbours(root, near, skip))
    return {file for file in files if _is_source(file) and not file.is_symlink()}, too_many


def _neighbours(root: Path, near: Iterable[Path], skip: Path | None) -> Iterator[Path]:
    """The whole package of each file or, for a file outside any, the files beside it."""
    tops = set()
    for folder in {file.parent for file in near}:
        while folder != root and folder.parent != root and is_package(folder.parent):
            folder = folder.parent
        tops.add(folder)
    for top in tops:
        yield from _walk(top, _inherited(top), skip, deep=is_package(top))


def _is_source(file: Path) -> bool:
    return file.name.endswith(_SOURCE_SUFFIXES) and file.name != HELPER_MODULE


def _walk(
    folder: Path, ignores: list[Patterns], skip: Path | None, deep: bool = True
) -> Iterator[Path]:
    try:
        with os.scandir(folder) as listing:
            entries = list(listing)
    except OSError:
        return
    if any(entry.name in (".gitignore", ".git") for entry in entries):
        ignores = ignores + _ignore_files(folder)
    for entry in entries:
        is_folder = entry.is_dir(follow_symlinks=False)
        if entry.name.startswith(".") or _ignored(ignores, entry.path, is_folder):
            continue
        path = folder / entry.name
        if not is_folder:
            if entry.is_file():
                yield path
        elif deep and path != skip and not _is_foreign(path):
            yield from _walk(path, ignores, skip)


def _is_foreign(folder: Path) -> bool:
    """Whether the folder is an environment or a build's output, and so not the user's code."""
    if folder.name in _BUILD_FOLDERS:
        return not is_package(folder) and not is_package(folder.parent)
    is_environment = any(os.path.exists(folder / name) for name in ("pyvenv.cfg", "conda-meta"))
    return is_environment or folder.name in _FOREIGN_FOLDERS


def _ignored(ignores: list[Patterns], path: str, is_folder: bool) -> bool:
    for patterns in reversed(ignores):
        if (verdict := patterns.verdict(path, is_folder)) is not None:
            return verdict
    return False


def _ignore_files(folder: Path) -> list[Patterns]:
    found = []
    for file in (folder / ".git/info/exclude", folder / ".gitignore"):
        if file.is_file():
            lines = file.read_text(encoding="utf-8-sig", errors="surrogateescape").splitlines()
            found.append(Patterns.of(folder, lines))
    return found


def _inherited(folder: Path) -> list[Patterns]:
    """The ignore files above a folder, but for those that ignore it: it was asked for by name."""
    ignores: list[Patterns] = []
    for parent in upwards(folder):
        if parent != folder:
            ignores = _ignore_files(parent) + ignores
        if (parent / ".git").exists():
            break
    return [patterns for patterns in ignores if not patterns.verdict(str(folder), True)]


class _Excludes:
    """The `exclude` setting of the root, and of each project nested in it."""

    def __init__(self, root: Path, exclude: Sequence[str]) -> None:
        self._by_folder = {root: [Patterns.of(root, exclude)] if exclude else []}

    def match(self, file: Path) -> bool:
        return _ignored(self._in_force(file.parent), str(file), False)

    def _in_force(self, folder: Path) -> list[Patterns]:
        if folder not in self._by_folder:
            own = project_settings(folder).get("exclude")
            inherited = self._in_force(folder.parent)
            self._by_folder[folder] = [*inherited, Patterns.of(folder, own)] if own else inherited
        return self._by_folder[folder]
