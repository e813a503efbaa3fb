"""A Jupyter notebook as one module. Only the `source` of changed cells is ever rewritten."""

import codecs
import json
import re
from dataclasses import dataclass

from np2torch.project.documents import Position
from np2torch.project.errors import Refusal
from np2torch.project.magics import Magics

_CELL_BREAK = "# np2torch_cell_break"
_SEPARATORS = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class _Cell:
    index: int  # among all cells
    source: str  # with "\n" line ends
    newline: str
    masked: list[tuple[int, str]]

    @property
    def text(self) -> str:
        return "\n".join(line for _, line in self.masked)


class Notebook:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self._magics = Magics()
        try:
            self._json = data.decode("utf-8-sig")
            self._cells = self._python_cells(json.loads(self._json))
        except json.JSONDecodeError as error:
            message = f"The notebook is not valid JSON: {error.msg}."
            raise Refusal("parse-error", message, error.lineno, error.colno) from error
        except (UnicodeError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise Refusal("parse-error", "This is not a notebook in format 4.") from error
        self.text = f"\n{_CELL_BREAK}\n\n".join(f"{cell.text}\n" for cell in self._cells)
        self._spans: list[tuple[int, int]] = []

    def encode(self, text: str) -> bytes:
        parts = re.split(rf"(?m)^[ \t]*{_CELL_BREAK}$", text)
        if len(parts) != len(self._cells) or not self._magics.are_intact(text):
            raise Refusal("internal-error", "The converted code cannot be put back into the cells.")
        pieces, position = [], 0
        for cell, part in zip(self._cells, parts):
            if part.strip("\n") != cell.text.strip("\n"):
                start, end = self._source_span(cell)
                source = self._restored(cell, part)
                pieces += [self._json[position:start], self._dump(source, self._json[start:end])]
                position = end
        mark = codecs.BOM_UTF8 if self.data.startswith(codecs.BOM_UTF8) else b""
        return mark + "".join([*pieces, self._json[position:]]).encode("utf-8", "backslashreplace")

    def locate(self, line: int) -> Position:
        offset = line - 1
        for cell in self._cells:
            if offset < len(cell.masked) or cell is self._cells[-1]:
                index = cell.masked[min(max(offset, 0), len(cell.masked) - 1)][0]
                start, _ = self._source_span(cell)
                if self._json[start] == "[":
                    items = _children(self._json, start)
                    start = items[min(index, len(items) - 1)][0]
                label = f"cell {cell.index + 1}, line {index + 1}"
                source = cell.source.split("\n")[index]
                return Position(self._json.count("\n", 0, start) + 1, source, label)
            offset -= len(cell.masked) + 3  # a break takes three lines
        return Position(1, "")

    def _python_cells(self, notebook: dict) -> list[_Cell]:
        metadata = notebook.get("metadata", {})
        language = metadata.get("kernelspec", {}).get("language")
        language = language or metadata.get("language_info", {}).get("name") or "python"
        cells = []
        for index, cell in enumerate(notebook["cells"]):
            if cell["cell_type"] == "code" and language.lower().startswith("python"):
                raw = "".join(cell["source"])
                source = raw.replace("\r\n", "\n")
                if source.strip() and (masked := self._magics.mask(source)):
                    cells.append(_Cell(index, source, "\n" if raw == source else "\r\n", masked))
        return cells

    def _restored(self, cell: _Cell, part: str) -> str:
        code = self._magics.restore(part).strip("\n")
        original = cell.source.strip("\n")
        if original.startswith("%%"):
            # A cell magic works only on the first line, where a new import may have gone.
            header = original.split("\n")[0]
            code = "\n".join([header, *(line for line in code.split("\n") if line != header)])
        # A final semicolon hides the cell's value, and formatting drops it.
        if original.endswith(";") and code and not code.endswith(";"):
            code += ";"
        return cell.source.replace(original, code).replace("\n", cell.newline)

    def _source_span(self, cell: _Cell) -> tuple[int, int]:
        if not self._spans:
            cells, _ = _member(self._json, self._json.index("{"), "cells")
            self._spans = _children(self._json, cells)
        return _member(self._json, self._spans[cell.index][0], "source")

    def _dump(self, source: str, old: str) -> str:
        """The source as JSON, laid out like the value that it replaces."""
        escaped = self._json.isascii() and re.search(r"\\u(?!00[0-7])", self._json) is not None
        layout = re.fullmatch(r"\[(\s*).*?(\s*)\]", old, re.DOTALL)
        if layout is None:
            return json.dumps(source, ensure_ascii=escaped)
        lines = [json.dumps(line, ensure_ascii=escaped) for line in re.findall(r".*\n|.+", source)]
        before, after = layout.groups()
        return f"[{before}{(',' + (before or ' ')).join(lines)}{after}]" if lines else "[]"


def _children(text: str, start: int) -> list[tuple[int, int]]:
    """Spans of the items of the JSON array at `start`, or of an object's keys and values."""
    spans: list[tuple[int, int]] = []
    position = start + 1
    while True:
        gap = _SEPARATORS.match(text, position)
        assert gap is not None
        if text[gap.end()] in "]}":
            return spans
        _, position = _DECODER.raw_decode(text, gap.end())
        spans.append((gap.end(), position))


def _member(text: str, start: int, name: str) -> tuple[int, int]:
    spans = _children(text, start)
    return {json.loads(text[a:b]): value for (a, b), value in zip(spans[::2], spans[1::2])}[name]
