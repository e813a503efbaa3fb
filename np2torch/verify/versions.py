"""The original and the converted text of each file, whether or not the conversion is written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from np2torch.project.errors import ProjectError
from np2torch.project.files import HELPER_MODULE
from np2torch.project.history import History
from np2torch.project.plan import Change
from np2torch.project.planner import plan_conversion
from np2torch.project.root import find_root, is_shared
from np2torch.project.transaction import current_bytes


@dataclass(frozen=True)
class Versions:
    root: Path
    changes: list[Change]  # everything that differs between the two sides
    watched: list[Change]  # the modules among those that are under the given paths
    from_saved: bool  # the converted side is what is on disk


def find_versions(paths: Sequence[Path], overrides: Mapping[str, Any]) -> Versions:
    resolved = [path.resolve() for path in paths]
    root = find_root(resolved)
    if is_shared(root):
        raise ProjectError(
            f"verify copies the whole project, and {root} is not one. Move the code into a "
            "folder of its own, or put a pyproject.toml at its top."
        )
    written = _written_changes(root)
    if watched := _modules_under(written, resolved):
        if overrides:
            raise ProjectError(
                "These files are already converted, and are checked as they are. Leave out the "
                "options that say how to convert, or run `np2torch undo` first."
            )
        return Versions(root, written, watched, from_saved=True)
    plan = plan_conversion(paths, overrides)
    for finding in plan.findings:
        if finding.severity == "error" and finding.path in plan.failed:
            raise ProjectError(f"{finding.path}:{finding.line}: {finding.message}")
    if not (watched := _modules_under(plan.changes, resolved)):
        raise ProjectError(
            "There is nothing to verify: converting would change no module under these paths, "
            "and none has a saved original."
        )
    return Versions(root, plan.changes, watched, from_saved=False)


def _written_changes(root: Path) -> list[Change]:
    history = History.nearest(root)
    changes = []
    for name, original in history.originals().items():
        file = history.root / name
        now = current_bytes(file)
        # A file with no torch in it has been put back. A helper module does the original no harm.
        is_converted = now is not None and now != original and b"torch" in now
        if is_converted and original is not None and file.is_relative_to(root):
            changes.append(Change(file, original, now))
    return changes


def _modules_under(changes: list[Change], paths: list[Path]) -> list[Change]:
    return [
        change
        for change in changes
        if change.before is not None
        and change.path.suffix != ".ipynb"
        and change.path.name != HELPER_MODULE
        and any(map(change.path.is_relative_to, paths))
    ]
