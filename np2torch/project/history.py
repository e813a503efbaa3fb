"""The `.np2torch/` folder: what each run replaced.

`runs/N.json` lists the files of run N with the SHA-256 of each before and after it, and
`originals/SHA-256` holds the bytes from before. No original is ever deleted.
"""

import contextlib
import hashlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from np2torch.project.errors import ProjectError
from np2torch.project.plan import Change
from np2torch.project.root import STATE_FOLDER
from np2torch.project.transaction import current_bytes, write_all, write_durably

FORMAT_VERSION = 1


@dataclass(frozen=True)
class _Record:
    path: str
    before: str | None
    after: str | None


class History:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._folder = root / STATE_FOLDER

    @classmethod
    def nearest(cls, path: Path) -> "History":
        """The history of the closest folder, at or above the path, that has any runs."""
        path = path.resolve()
        histories = (cls(folder) for folder in (path, *path.parents))
        return next((history for history in histories if history._runs()), cls(path))

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps other runs from writing to the project."""
        from filelock import FileLock

        self._folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self._folder / "lock"):
            if current_bytes(self._folder / ".gitignore") != b"*\n":
                write_durably(self._folder / ".gitignore", b"*\n")
            yield

    @contextlib.contextmanager
    def recording(self, changes: Sequence[Change]) -> Iterator[None]:
        """Saves the run before its files are replaced, so that even a killed run can be undone."""
        records = []
        for change in changes:
            before = _checksum(change.before)
            if change.before is not None:
                self._save(self._folder / "originals" / str(before), change.before)
            name = change.path.relative_to(self.root).as_posix()
            records.append(asdict(_Record(name, before, _checksum(change.after))))
        number = max((int(run.stem) for run in self._runs()), default=0) + 1
        run = self._folder / "runs" / f"{number:06}.json"
        self._save(
            run, json.dumps({"version": FORMAT_VERSION, "files": records}, indent=1).encode()
        )
        try:
            yield
        except BaseException:
            run.unlink()
            raise

    def undo(self) -> list[Change]:
        """Takes back the last run."""
        if not self._runs():
            raise ProjectError(f"There is no conversion to undo in {self.root}.")
        with self.locked():
            run = self._runs()[-1]
            changes, edited = [], []
            for record in self._read(run):
                file = self.root / record.path
                now = current_bytes(file)
                if _checksum(now) == record.after:
                    changes.append(Change(file, now, self._original(record)))
                elif _checksum(now) != record.before:
                    saved = f" (original: {self._saved(record)})" if record.before else ""
                    edited.append(f"\n  {record.path}{saved}")
            if edited:
                raise ProjectError(
                    "Nothing was undone, since that would discard the edits made to these files "
                    f"after the conversion:{''.join(edited)}"
                )
            write_all(changes)
            run.unlink()
        return changes

    def originals(self) -> dict[str, bytes | None]:
        """Each written file as it was before np2torch converted it; None if np2torch made it."""
        found: dict[str, bytes | None] = {}
        for run in self._runs():
            for record in self._read(run):
                original = self._original(record)
                # A file with no torch in it was put back, and perhaps edited, between two runs.
                if record.path not in found or b"torch" not in (original or b""):
                    found[record.path] = original
        return found

    def _runs(self) -> list[Path]:
        runs = [run for run in self._folder.glob("runs/*.json") if run.stem.isdecimal()]
        return sorted(runs, key=lambda run: int(run.stem))

    def _read(self, run: Path) -> list[_Record]:
        try:
            content = json.loads(run.read_bytes())
            if content["version"] != FORMAT_VERSION:
                raise ProjectError(
                    f"{run} is in format {content['version']}, and this np2torch reads format "
                    f"{FORMAT_VERSION}. Use the version that wrote it."
                )
            records = [_Record(**record) for record in content["files"]]
            for record in records:
                inside = (self.root / record.path).resolve().is_relative_to(self.root)
                if not inside or not re.fullmatch("[0-9a-f]*", record.before or ""):
                    raise ValueError(f"bad entry for {record.path}")
        except (ValueError, KeyError, TypeError) as error:
            raise ProjectError(f"{run} is damaged: {error}") from error
        return records

    def _saved(self, record: _Record) -> Path:
        return self._folder / "originals" / str(record.before)

    def _original(self, record: _Record) -> bytes | None:
        data = current_bytes(self._saved(record)) if record.before else None
        if _checksum(data) != record.before:
            raise ProjectError(f"The saved original of {record.path} is missing or damaged.")
        return data

    def _save(self, file: Path, data: bytes) -> None:
        file.parent.mkdir(exist_ok=True)
        partial = file.with_name("partial")
        write_durably(partial, data, 0o600)  # the source may have been private
        os.replace(partial, file)


def _checksum(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()
