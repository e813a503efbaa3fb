"""Writes a set of files completely or not at all."""

import contextlib
import os
import signal
import stat
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from np2torch.project.errors import ProjectError
from np2torch.project.plan import Change


def current_bytes(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except FileNotFoundError:
        return None


def write_durably(file: Path, data: bytes, mode: int = 0o666) -> None:
    with open(file, "wb", opener=lambda path, flags: os.open(path, flags, mode)) as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())


def write_all(
    changes: Sequence[Change],
    bookkeeping: Callable[[], contextlib.AbstractContextManager] = contextlib.nullcontext,
    copies: Mapping[Path, Path] | None = None,
) -> None:
    """Applies the changes, and copies files to the new paths that are the keys of `copies`.

    All that needs space on the disk is written beside its target first. Then only renames are
    left, and they happen inside `bookkeeping`, with interruptions held back.
    """
    staging = _Staging()
    try:
        with _signals_handled(signal.default_int_handler):
            for change in changes:
                staging.add(change)
            for target, source in (copies or {}).items():
                staging.add_copy(target, source)
        with _signals_handled(signal.SIG_IGN), bookkeeping():
            staging.swap()
    except OSError as error:
        reason = f"{error.filename or staging.current}: {error.strerror or error}"
        raise ProjectError(f"Nothing was written. {reason}.") from error
    finally:
        with _signals_handled(signal.SIG_IGN):
            staging.discard()


@contextlib.contextmanager
def _signals_handled(handler: Callable | signal.Handlers) -> Iterator[None]:
    previous = {}
    with contextlib.suppress(ValueError):  # only the main thread gets signals
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) not in (None, signal.SIG_IGN):
                previous[number] = signal.signal(number, handler)
    try:
        yield
    finally:
        for number, original in previous.items():
            signal.signal(number, original)


class _Staging:
    def __init__(self) -> None:
        self.current: Path | None = None
        # For each target: its change, its new content, and its old content for rolling back.
        self._steps: list[tuple[Path, Change, Path | None, Path | None]] = []
        self._temporary: list[Path] = []
        self._new_folders: list[Path] = []

    def add(self, change: Change) -> None:
        self.current = target = change.path.resolve()  # a symlink stays one
        _check_unchanged(change)
        status = None if change.before is None else target.stat()
        if status and not os.access(target, os.W_OK):
            raise ProjectError(f"Nothing was written. {change.path} is read-only.")
        new, old = (self._stage(target, data, status) for data in (change.after, change.before))
        self._steps.append((target, change, new, old))

    def add_copy(self, target: Path, source: Path) -> None:
        import shutil

        self.current = target
        copy = self._beside(target)
        shutil.copy(source, copy)
        self._steps.append((target, Change(target, None, b""), copy, None))

    def swap(self) -> None:
        done: list[tuple[Path, Path | None]] = []
        try:
            for target, change, new, old in self._steps:
                _check_unchanged(change)
                _put(new, target)
                done.append((target, old))
        except BaseException:
            for target, old in reversed(done):
                _put(old, target)
            raise
        self._new_folders.clear()

    def discard(self) -> None:
        for file in self._temporary:
            with contextlib.suppress(OSError):
                file.unlink()
        for folder in reversed(self._new_folders):
            with contextlib.suppress(OSError):
                folder.rmdir()

    def _stage(self, target: Path, data: bytes | None, like: os.stat_result | None) -> Path | None:
        if data is None:
            return None
        file = self._beside(target)
        write_durably(file, data, 0o600 if like else 0o666)
        if like:
            if hasattr(os, "chown"):
                with contextlib.suppress(OSError):  # only root may give a file away
                    os.chown(file, -1, like.st_gid)
                    os.chown(file, like.st_uid, -1)
            file.chmod(stat.S_IMODE(like.st_mode))
        return file

    def _beside(self, target: Path) -> Path:
        for folder in reversed([parent for parent in target.parents if not parent.exists()]):
            folder.mkdir()
            self._new_folders.append(folder)
        self._temporary.append(target.with_name(f".np2torch-{os.urandom(8).hex()}.tmp"))
        return self._temporary[-1]


def _put(content: Path | None, target: Path) -> None:
    if content is None:
        target.unlink()
    else:
        os.replace(content, target)


def _check_unchanged(change: Change) -> None:
    if current_bytes(change.path) != change.before:
        raise ProjectError(f"Nothing was written. {change.path} changed after it was read.")
