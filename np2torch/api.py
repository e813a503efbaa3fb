"""What the command does, for Python programs. Keywords are the settings of `[tool.np2torch]`."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

from np2torch.project.errors import ProjectError
from np2torch.project.history import History
from np2torch.project.plan import Change, Plan
from np2torch.project.planner import plan_conversion
from np2torch.project.settings import Overrides
from np2torch.project.writer import write_copy, write_in_place
from np2torch.report.findings import Finding

__all__ = [
    "Change",
    "Finding",
    "Plan",
    "ProjectError",
    "convert",
    "convert_source",
    "plan",
    "saved_originals",
    "undo",
    "write",
]

StrPath = str | os.PathLike[str]


def plan(paths: StrPath | Iterable[StrPath], **settings: Unpack[Overrides]) -> Plan:
    """Works out the conversion of files and folders, and writes nothing in the project."""
    return plan_conversion(_as_paths(paths), settings)


def write(planned: Plan, output: StrPath | None = None) -> None:
    """Writes all of a plan or none of it: in place, or as a copy under `output`."""
    if output is None:
        write_in_place(planned)
    else:
        write_copy(planned, Path(output))


def convert(
    paths: StrPath | Iterable[StrPath], output: StrPath | None = None, **settings: Unpack[Overrides]
) -> Plan:
    """Plans a conversion and writes it. Files that fail are in the plan's `failed`."""
    folder = None if output is None else Path(output)
    planned = plan_conversion(_as_paths(paths), settings, output=folder)
    write(planned, folder)
    return planned


def convert_source(
    source: str, filename: StrPath = "stdin.py", **settings: Unpack[Overrides]
) -> tuple[str, list[Finding]]:
    """Converts text as if it were the named file of its project, with its helpers inlined."""
    planned = plan_conversion([Path(filename)], settings, content=source.encode())
    converted = planned.changes[0].after if planned.changes else None
    return source if converted is None else converted.decode(), planned.findings


def undo(path: StrPath = ".") -> list[Change]:
    """Takes back the last conversion of the project at or above the path."""
    return History.nearest(Path(path)).undo()


def saved_originals(path: StrPath = ".") -> dict[Path, bytes | None]:
    """Each file that conversions wrote in that project, as it was before; None if it is new."""
    history = History.nearest(Path(path))
    return {history.root / name: data for name, data in history.originals().items()}


def _as_paths(paths: StrPath | Iterable[StrPath]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(p) for p in paths]
