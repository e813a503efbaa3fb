"""Which project a set of paths belongs to."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

STATE_FOLDER = ".np2torch"
_SHARED_NAMES = {"site-packages", "dist-packages", "tmp", "Temp", "Desktop", "Downloads"}


def is_shared(folder: Path) -> bool:
    """Whether the folder holds unrelated things, so that it is not one project."""
    home = Path(os.path.expanduser("~")).resolve()
    return folder.name in _SHARED_NAMES or home.is_relative_to(folder) or folder == folder.parent


def is_package(folder: Path) -> bool:
    return folder.name.isidentifier() and (folder / "__init__.py").is_file()


def is_marked(folder: Path) -> bool:
    """Whether the folder says that it is the top of a project."""
    if (folder / "pyproject.toml").is_file() or (folder / ".git").exists():
        return True
    has_setup = (folder / "setup.py").is_file() or (folder / "setup.cfg").is_file()
    return has_setup and not is_package(folder)


def upwards(folder: Path) -> Iterator[Path]:
    """The folder and its parents, as far as they can belong to one project."""
    yield folder
    if not is_shared(folder):
        for parent in folder.parents:
            # A home folder under version control is still not the project.
            if is_shared(parent) and not (parent / "pyproject.toml").is_file():
                return
            yield parent


def above_packages(folder: Path) -> Path:
    while is_package(folder):
        folder = folder.parent
    return folder


def find_root(paths: Sequence[Path]) -> Path:
    """The top folder of the project that holds these resolved paths."""
    common = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in paths]))
    candidates = list(upwards(common))
    for folder in candidates:
        if is_marked(folder):
            return folder
    for folder in candidates:
        if (folder / STATE_FOLDER).is_dir() or folder == Path.cwd():
            return above_packages(folder)
    return above_packages(common)
