"""Reads a profile, from `verify` or from cProfile, as measurements of each module's functions."""

import ast
import json
import marshal
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from np2torch.model import Measurement, Unit
from np2torch.project.errors import ProjectError
from np2torch.project.root import STATE_FOLDER
from np2torch.project.settings import Settings
from np2torch.report.findings import Finding, Severity
from np2torch.syntax.errors import ParseError, TooLarge
from np2torch.syntax.limits import with_deep_stack
from np2torch.syntax.parser import parse
from np2torch.verify.functions import code_digest, definitions, first_line
from np2torch.verify.speed import is_hot, is_slower, is_worth_trying, seconds_after

FORMAT, FORMAT_VERSION = "np2torch-profile", 1
DEFAULT_PROFILE = f"{STATE_FOLDER}/profile.json"
TOTALS = ("calls", "seconds", "own_seconds", "compile_seconds")

_STALE = "This file has changed since the profile was taken, so the profile is not used for it."


@dataclass
class Reading:
    """What a profile says of one module."""

    path: str
    measurements: dict[str, Measurement] | None = None  # None: it does not cover the module
    findings: list[Finding] = field(default_factory=list)

    def report(self, line: int, code: str, severity: Severity, message: str) -> "Reading":
        self.findings.append(Finding(self.path, line, 1, code, severity, message))
        return self


def profile_reader(root: Path, settings: Settings) -> Callable[[Unit], Reading]:
    file = Path(settings.profile) if settings.profile else root / DEFAULT_PROFILE
    if not file.is_file():
        problem = f"There is no profile at {file}. `np2torch verify` saves one."
        raise ProjectError(problem if settings.profile else f"--only-faster needs times. {problem}")
    data = file.read_bytes()
    try:
        profile = _Verified(data, settings) if data.lstrip()[:1] == b"{" else _Stats(file, root)
    except (ValueError, TypeError, KeyError, AttributeError, EOFError) as error:
        raise ProjectError(
            f"{file} is neither a profile from `np2torch verify` nor one from cProfile."
        ) from error
    if settings.only_faster and isinstance(profile, _Stats):
        raise ProjectError(
            "--only-faster needs a profile from `np2torch verify`: cProfile has not timed torch."
        )

    def read(unit: Unit) -> Reading:
        try:
            return Reading(unit.path) if unit.notebook else with_deep_stack(profile.read, unit)
        except (ParseError, TooLarge):  # the conversion reports it
            return Reading(unit.path)

    return read


class _Verified:
    def __init__(self, data: bytes, settings: Settings) -> None:
        content = json.loads(data)
        if content["format"] != FORMAT:
            raise ValueError(content["format"])
        if content["version"] != FORMAT_VERSION:
            raise ProjectError(
                f"The profile is in format {content['version']}, and this np2torch reads format "
                f"{FORMAT_VERSION}. Run `np2torch verify` again."
            )
        self._names_slower = not settings.only_faster  # which names them as it leaves them
        self._modules = {
            path: (
                module["original"],
                module["converted"],
                list(map(_checked, module["functions"])),
            )
            for path, module in content["modules"].items()
        }

    def read(self, unit: Unit) -> Reading:
        reading = Reading(unit.path)
        if unit.path not in self._modules:
            return reading
        original, converted, functions = self._modules[unit.path]
        tree = parse(unit.text).tree
        digest, nodes = code_digest(tree), definitions(tree)
        is_converted = digest == converted or "_np2torch" in unit.text or "by np2torch" in unit.text
        if digest != original and not is_converted:
            return reading.report(1, "stale-profile", "warning", _STALE)
        reading.measurements = {}
        for name, before, after, arrays in functions if digest == original else ():
            measured = Measurement(is_hot(before, after), is_slower(before, after), arrays)
            reading.measurements[name] = measured
            if measured.slower and self._names_slower and (name, 0) in nodes:
                times = f"{seconds_after(before, after):.3g} s against {before['seconds']:.3g} s"
                message = f"`{name}` was slower in torch: {times}"
                reading.report(nodes[name, 0].lineno, "slower-in-torch", "note", message)
        return reading


def _checked(entry: dict[str, Any]) -> tuple[str, dict[str, float], dict[str, float], frozenset]:
    before, after = ({name: float(entry[s][name]) for name in TOTALS} for s in ("before", "after"))
    return str(entry["name"]), before, after, frozenset(map(str, entry["array_parameters"]))


class _Stats:
    """A file from `python -m cProfile -o`: times by file, first line and name of each function."""

    def __init__(self, file: Path, root: Path) -> None:
        self._root, self._taken = root, file.stat().st_mtime
        stats = marshal.loads(file.read_bytes())
        self._files: dict[str, dict[tuple[int, str], int]] = defaultdict(dict)  # to calls
        self._seconds: dict[tuple[str, int, str], float] = {}
        self._callees: dict[tuple[str, int, str], list[tuple[str, str, float]]] = defaultdict(list)
        for (path, line, name), (_, calls, own, _, callers) in stats.items():
            self._files[str(path)][int(line), str(name)] = int(calls)
            self._seconds[path, line, name] = float(own)
            for caller, (_, _, _, seconds) in callers.items():
                self._callees[caller].append((path, name, float(seconds)))
        self._own_files = {p: name for p in self._files if (name := self._name_in_project(p))}
        if not self._own_files:
            raise ProjectError(f"The profile {file} has no function of the project in {root}.")

    def _name_in_project(self, path: str) -> str | None:
        """The profile may come from another checkout, so the longest end of the path counts."""
        parts = PurePosixPath(path.replace("\\", "/")).parts
        if Path(path).is_relative_to(self._root) and "site-packages" not in parts:
            return Path(path).relative_to(self._root).as_posix()
        in_library = any(part == "site-packages" or part.startswith("python3") for part in parts)
        first = parts.index("site-packages") + 1 if "site-packages" in parts else 0
        starts = ([first] if first else []) if in_library else range(len(parts))
        ends = ["/".join(parts[start:]) for start in starts if parts[start] not in ("/", "..")]
        names = (name for end in ends for name in (end, f"src/{end}") if name.endswith(".py"))
        return next((name for name in names if (self._root / name).is_file()), None)

    def read(self, unit: Unit) -> Reading:
        reading = Reading(unit.path, {})
        paths = [path for path, name in self._own_files.items() if name == unit.path]
        if not paths:  # it never ran, so nothing in it is hot
            return reading
        tree, measurements = parse(unit.text).tree, {}
        named = {(first_line(n), n.name): label[0] for label, n in definitions(tree).items()}
        others = ast.ClassDef | ast.AsyncFunctionDef
        known = {(first_line(n), n.name) for n in ast.walk(tree) if isinstance(n, others)}
        for path in paths:
            for place, calls in self._files[path].items():
                if place in named:
                    hot = is_worth_trying(self._own_seconds((path, *place)), calls)
                    measurements[named[place]] = Measurement(hot=hot)
                elif place not in known and place[1].isidentifier() and place[1] != "__annotate__":
                    return Reading(unit.path).report(1, "stale-profile", "warning", _STALE)
        reading.measurements = measurements
        file = self._root / unit.path
        if file.is_file() and file.stat().st_mtime > self._taken:
            message = (
                "This file is newer than the profile, which is used since its lines still fit."
            )
            reading.report(1, "stale-profile", "warning", message)
        return reading

    def _own_seconds(self, function: tuple[str, int, str]) -> float:
        """With the time in NumPy and in its comprehensions, but not in the project's functions."""
        return self._seconds[function] + sum(
            seconds
            for path, name, seconds in self._callees[function]
            if path not in self._own_files or name.startswith("<")
        )
