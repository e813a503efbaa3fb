"""Carries out a plan, in place or in another folder."""

from pathlib import Path

from np2torch.project.errors import ProjectError
from np2torch.project.helpers import helper_change
from np2torch.project.history import History
from np2torch.project.plan import Change, Plan
from np2torch.project.transaction import current_bytes, write_all


def write_in_place(plan: Plan) -> None:
    if not plan.changes:
        return
    history = History(plan.root)
    with history.locked():
        # Another run may have written since this one was planned. Its helpers must stay, and a
        # file that it converted in the same way needs nothing more.
        changes = [_refreshed(plan, change) for change in plan.changes]
        pending = [c for c in changes if c and current_bytes(c.path) != c.after]
        pending.sort(key=lambda change: change.path not in plan.helpers)  # before their importers
        if pending:
            write_all(pending, lambda: history.recording(pending))


def _refreshed(plan: Plan, change: Change) -> Change | None:
    if change.path in plan.helpers and current_bytes(change.path) != change.before:
        return helper_change(change.path, plan.helpers[change.path])
    return change


def write_copy(plan: Plan, output: Path) -> None:
    """Mirrors the given files under `output`. What it replaces there can be undone from there."""
    import filecmp
    import shutil

    output = output.resolve()
    if output == plan.root:
        raise ProjectError(
            "The output folder is the project itself. Leave it out to convert in place."
        )
    converted = {change.path: change.after for change in plan.changes}
    changes, copies, fresh = [], {}, {}
    for source in sorted({*plan.given, *converted, *filter(Path.is_file, plan.helpers)}):
        target = output / source.relative_to(plan.root)
        if (after := converted.get(source.resolve())) is not None:
            if (before := current_bytes(target)) != after:
                changes.append(Change(target, before, after))
                if before is None and source.exists():
                    fresh[target] = source
        elif not target.exists():
            copies[target] = source
        elif not filecmp.cmp(source, target, shallow=False):
            changes.append(Change(target, target.read_bytes(), source.read_bytes()))
    if any(change.before is not None for change in changes):
        history = History(output)
        with history.locked():
            write_all(changes, lambda: history.recording(changes), copies)
    else:
        write_all(changes, copies=copies)
    for target, source in fresh.items():
        shutil.copymode(source, target)
