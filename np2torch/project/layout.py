"""A file's place in its project: module name, package, and whether others can install it."""

import re
from dataclasses import dataclass
from pathlib import Path

from np2torch.model import BlackSettings, Unit
from np2torch.project.files import HELPER_MODULE
from np2torch.project.root import above_packages, is_marked, is_package
from np2torch.project.settings import black_settings, read_pyproject

_NOT_SHIPPED = {
    *("test", "tests", "doc", "docs", "example", "examples", "benchmarks", "scripts"),
    *("setup", "conftest", "noxfile"),
}
_REQUIREMENT_FILES = ("setup.py", "setup.cfg", "Pipfile", "environment.y*ml", "*requirements*.*")


@dataclass(frozen=True)
class _Place:
    """What the files of one folder have in common."""

    parents: tuple[str, ...]  # the leading parts of their module names
    package: Path | None
    project: Path
    black: BlackSettings


class Layout:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._places: dict[Path, _Place] = {}
        self._projects: dict[Path, tuple[BlackSettings, str | None]] = {}

    def unit(self, file: Path, text: str) -> Unit:
        place = self._place(file.parent)
        is_init = file.name == "__init__.py" and bool(place.parents)
        parts = place.parents if is_init else (*place.parents, file.stem)
        notebook = file.suffix == ".ipynb"
        importable = file.suffix == ".py"
        return Unit(
            path=file.relative_to(self.root).as_posix(),
            text=text,
            module=".".join(parts),
            is_package=is_init,
            package=place.package.name if place.package and importable else None,
            installable=importable and self._is_shipped(file, place),
            notebook=notebook,
            black=place.black,
        )

    def helper_file(self, file: Path) -> Path | None:
        package = self._place(file.parent).package
        return package / HELPER_MODULE if package else None

    def _place(self, folder: Path) -> _Place:
        if folder not in self._places:
            chain = [f for f in (folder, *folder.parents) if f.is_relative_to(self.root)]
            project = next((f for f in chain if is_marked(f)), self.root)
            packages = [f for f in chain if f.is_relative_to(project) and is_package(f)]
            if folder.is_relative_to(project / "src") and not is_package(project / "src"):
                base = project / "src"
            else:
                base = packages[-1].parent if packages else folder
            parents = folder.relative_to(base).parts
            # Across a folder with no `__init__.py` there is no telling how a file is imported,
            # so it gets no package, and carries its helpers itself.
            unbroken = bool(parents) and above_packages(folder) == base
            package = base / parents[0] if unbroken else None
            self._places[folder] = _Place(parents, package, project, self._project(project)[0])
        return self._places[folder]

    def _project(self, folder: Path) -> tuple[BlackSettings, str | None]:
        if folder not in self._projects:
            nested = folder != self.root and not (folder / "pyproject.toml").is_file()
            black = black_settings(self.root if nested else folder)
            self._projects[folder] = black, _packaging_metadata(folder)
        return self._projects[folder]

    def _is_shipped(self, file: Path, place: _Place) -> bool:
        top = place.parents[0] if place.parents else file.stem
        metadata = self._project(place.project)[1]
        if metadata is None or top in _NOT_SHIPPED or top.startswith("test_"):
            return False
        if place.parents or file.parent == place.project / "src":
            return True
        # A lone module ships if the metadata names it, or the folder that it is in.
        name = top if file.parent == place.project else file.relative_to(place.project).parts[0]
        spelling = re.escape(name).replace("_", "[-_.]")
        named = re.search(rf"(?<!\w){spelling}(?!\w)", metadata, re.IGNORECASE)
        return name not in _NOT_SHIPPED and named is not None


def _packaging_metadata(folder: Path) -> str | None:
    """The text that says what the folder installs, or None if it is not installable."""
    pyproject = read_pyproject(folder)
    tools = pyproject.get("tool", {})
    backends = {name: tools[name] for name in ("setuptools", "hatch", "flit") if name in tools}
    texts = [_text(folder / "setup.py")] if (folder / "setup.py").is_file() else []
    if "[metadata]" in (config := _text(folder / "setup.cfg")):
        texts.append(config)
    if "project" in pyproject or "build-system" in pyproject or "poetry" in tools:
        texts.append(repr([pyproject.get("project"), tools.get("poetry"), backends]))
    texts += [path.name for path in folder.glob("*.*-info")]
    return "\n".join(texts) if texts else None


def depends_on_torch(root: Path) -> bool:
    pyproject = read_pyproject(root)
    pyproject.get("tool", {}).pop("np2torch", None)
    files = [
        file for pattern in (*_REQUIREMENT_FILES, "requirements/*") for file in root.glob(pattern)
    ]
    texts = [repr(pyproject), *map(_text, files)]
    return any(re.search(r"(?m)^[^#\n]*(?<![\w-])(py)?torch(?![\w-])", text) for text in texts)


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""
