"""Printing, with colour and a progress bar where the stream is a terminal."""

import os
import sys
import time

import click

_PROGRESS_DELAY_SECONDS = 1.0
_BAR_WIDTH = 30


def wants_colour(err: bool = False) -> bool:
    stream = sys.stderr if err else sys.stdout
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def show(text: str, err: bool = False) -> None:
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    text = text.encode(encoding, "backslashreplace").decode(encoding)
    click.echo(text, nl=False, err=err, color=wants_colour(err))


class ProgressBar:
    """Appears on standard error once a run has proved long, and leaves nothing behind."""

    def __init__(self, enabled: bool) -> None:
        self._enabled = enabled and sys.stderr.isatty()
        self._started = time.monotonic()
        self._width = 0

    def __call__(self, stage: str, done: int, total: int) -> None:
        if self._enabled and time.monotonic() - self._started >= _PROGRESS_DELAY_SECONDS:
            bar = "#" * (_BAR_WIDTH * done // total)
            line = f"{stage} [{bar:<{_BAR_WIDTH}}] {done}/{total}"
            self._width = max(self._width, len(line))
            show(f"\r{line:<{self._width}}", err=True)

    def close(self) -> None:
        if self._width:
            show(f"\r{'':<{self._width}}\r", err=True)
