"""Which project a set of paths belongs to."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

STATE_FOLDER = ".np2torch"
_PLACES_FOR_EVERYTHING = {"site-packages", "dist-packages", "Desktop", "Downloads"}


def is_shared(folder: Path) -> bool:
    """Whether the folder holds unrelated things, so that it is not one project."""
    if (folder / "pyproject.toml").is_file():
        return False
    # Even under version control, as a home folder may be.
    places = [os.path.expanduser("~"), "/tmp", *map(os.environ.get, ("TMPDIR", "TEMP"))]
    if any(place and Path(place).resolve() == folder for place in places):
        return True
    catch_all = folder.name in _PLACES_FOR_EVERYTHING or folder == folder.parent
    return catch_all and not is_package(folder) and not is_marked(folder)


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
            if is_shared(parent):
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
