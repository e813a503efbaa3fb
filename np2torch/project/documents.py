"""A file's bytes as the text of one module, and back."""

import io
import re
import tokenize
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

from np2torch.project.errors import Refusal

MEGABYTE = 1_000_000
MAX_MODULE_BYTES = 20 * MEGABYTE
MAX_NOTEBOOK_BYTES = 200 * MEGABYTE


class Position(NamedTuple):
    """Where a line of the module's text is in the file."""

    line: int
    source: str
    label: str = ""  # such as "cell 2, line 1"


class Document(Protocol):
    data: bytes
    text: str

    def encode(self, text: str) -> bytes: ...

    def locate(self, line: int) -> Position: ...


class Module:
    def __init__(self, data: bytes) -> None:
        self.data = data
        try:
            self._encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
            self.text = data.decode(self._encoding)
        except (SyntaxError, LookupError, UnicodeError) as error:
            line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            message = f"The file is neither UTF-8 nor in an encoding that it declares: {error}"
            raise Refusal("unreadable-file", message, line) from error

    def encode(self, text: str) -> bytes:
        try:
            if self.text.encode(self._encoding) == self.data:
                return text.encode(self._encoding)
        except UnicodeError:
            pass
        message = f"The converted file cannot be saved exactly as {self._encoding}. Use UTF-8."
        raise Refusal("unreadable-file", message)

    def locate(self, line: int) -> Position:
        return Position(line, self._lines[line - 1] if 0 < line <= len(self._lines) else "")

    @cached_property
    def _lines(self) -> list[str]:
        return re.split(r"\r\n|\r|\n", self.text)


def read_document(file: Path) -> Document:
    limit = MAX_NOTEBOOK_BYTES if file.suffix == ".ipynb" else MAX_MODULE_BYTES
    try:
        if file.stat().st_size > limit:
            raise Refusal("too-large", f"The file is over the limit of {limit // MEGABYTE} MB.")
        return as_document(file, file.read_bytes())
    except OSError as error:
        raise Refusal("unreadable-file", f"The file cannot be read: {error.strerror}.") from error


def as_document(file: Path, data: bytes) -> Document:
    if file.suffix != ".ipynb":
        return Module(data)
    from np2torch.project.notebooks import Notebook

    return Notebook(data)
