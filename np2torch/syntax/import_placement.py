"""Write import statements, and put them where an import sorter would."""

import ast
import sys
from collections import defaultdict
from collections.abc import Container, Mapping
from itertools import groupby
from typing import NamedTuple

from np2torch.syntax.definitions import Import, is_docstring
from np2torch.syntax.editor import Editor
from np2torch.syntax.layout import DEFINITIONS

ImportStatement = ast.Import | ast.ImportFrom

_FUTURE, _STANDARD, _THIRD_PARTY, _OWN, _RELATIVE = range(5)


class SortKey(NamedTuple):
    section: int
    is_from: bool
    nearness: int  # `..a` sorts before `.a`
    module: str


def _sort_key(imported: Import, package: str | None = None) -> SortKey:
    module = imported.module.lstrip(".")
    top, dots = module.partition(".")[0], len(imported.module) - len(module)
    if dots:
        section = _RELATIVE
    elif top in sys.stdlib_module_names:
        section = _FUTURE if top == "__future__" else _STANDARD
    else:
        section = _OWN if top == package else _THIRD_PARTY
    return SortKey(section, imported.attribute is not None, -dots, module.lower())


def from_import(module: str, names: Mapping[str, str], width: int) -> str:
    """`names` gives the attribute for each local name."""

    def order(local: str) -> tuple[int, str, str]:  # constants, classes, then the rest
        name = names[local]
        return (0 if name.isupper() else 1 if name[0].isupper() else 2), name.lower(), local

    items = [Import(module, names[local]).spelled(local) for local in sorted(names, key=order)]
    line = f"from {module} import {', '.join(items)}"
    if len(line) <= width:
        return line
    return "\n".join([f"from {module} import (", *(f"    {item}," for item in items), ")"])


def import_statements(imports: Mapping[str, Import], width: int) -> list[tuple[SortKey, str]]:
    """Sorted statements that bind these local names."""
    statements = []
    attributes: dict[str, dict[str, str]] = defaultdict(dict)
    for local, imported in imports.items():
        if imported.attribute:
            attributes[imported.module][local] = imported.attribute
        else:
            statements.append((_sort_key(imported), f"import {imported.spelled(local)}"))
    for module, names in attributes.items():
        statements.append((_sort_key(Import(module, "*")), from_import(module, names, width)))
    return sorted(statements)


def import_block(statements: list[tuple[SortKey, str]]) -> str:
    """With a blank line between sections."""
    sections = groupby(statements, key=lambda statement: statement[0].section)
    return "\n".join("".join(f"{code}\n" for _, code in section) for _, section in sections)


def remove_aliases(editor: Editor, aliases: set[ast.alias]) -> set[ast.AST]:
    """Returns the statements that are gone altogether."""
    removed: set[ast.AST] = set()
    for statement in {editor.parsed.parent(alias) for alias in aliases}:
        assert isinstance(statement, ImportStatement)
        kept = [editor.code(alias) for alias in statement.names if alias not in aliases]
        if not kept:
            editor.remove(statement)
            removed.add(statement)
            continue
        start, end = editor.parsed.span(statement)[0], editor.parsed.span(statement.names[0])[0]
        head = editor.parsed.text[start:end].partition("(")[0].rstrip(" \t\\\r\n")
        editor.replace_statement(statement, f"{head} {', '.join(kept)}")
    return removed


class ImportPlace:
    """The run of top-level imports that new ones join, or else the place for a first one."""

    def __init__(
        self, editor: Editor, first_use: int, package: str | None, ignored: Container[ast.stmt] = ()
    ) -> None:
        self._editor, self._package, self._ignored = editor, package, ignored
        self._parsed, self._layout = editor.parsed, editor.layout
        body = self._parsed.tree.body
        runs = [
            list(run) for is_import, run in groupby(body, self._is_own_line_import) if is_import
        ]
        runs = [run for run in runs if self._parsed.span(run[-1])[1] <= first_use]
        # Beside NumPy if possible: what comes before it may set up paths or thread counts.
        with_numpy = [run for run in runs if any(map(self._imports_numpy, run))]
        self._run = (with_numpy or runs or [[]])[0]
        self._preamble = [
            statement
            for statement in body
            if (statement is body[0] and is_docstring(statement))
            or getattr(statement, "module", None) == "__future__"
        ]
        if self._run and self._preamble and self._run[-1].lineno < self._preamble[-1].lineno:
            self._run = []

    @property
    def end(self) -> int:
        """Imports that end by this offset come before what `add` puts below them."""
        return self._parsed.span(self._run[-1])[1] if self._run else 0

    def _is_own_line_import(self, statement: ast.stmt) -> bool:
        is_import = isinstance(statement, ImportStatement) and statement.col_offset == 0
        return (
            is_import and statement not in self._ignored and self._layout.ends_its_line(statement)
        )

    def _key(self, statement: ast.stmt) -> SortKey:
        assert isinstance(statement, ImportStatement)
        return _sort_key(Import.of(statement, statement.names[0]), self._package)

    def _imports_numpy(self, statement: ast.stmt) -> bool:
        assert isinstance(statement, ImportStatement)
        modules = [Import.of(statement, alias).module for alias in statement.names]
        return any(module.partition(".")[0] == "numpy" for module in modules)

    def add(
        self, imports: Mapping[str, Import], below: str, removed: set[ast.AST], width: int
    ) -> None:
        """Add imports, and after all imports the lines `below`."""
        statements = import_statements(imports, width)
        if not self._run:
            self._add_first(
                import_block(statements) + (below if statements else below.lstrip("\n"))
            )
            return
        # By the index of the statement that they go above; the last is the end of the run.
        slots: dict[int, list[tuple[SortKey, str]]] = defaultdict(list)
        keys = [self._key(statement) for statement in self._run]
        for key, code in statements:
            slots[self._slot(key, keys)].append((key, code))
        for index, added in slots.items():
            self._add_at(index, added, keys)
        if below:
            is_alone = not statements and removed.issuperset(self._run)
            end = self._layout.line_end(self._run[-1])
            self._insert_spaced(end, below.lstrip("\n") if is_alone else below)
        sections = {key.section for key, _ in statements}
        for statement, key in zip(self._run, keys):
            is_followed = below and statement is self._run[-1]
            if statement in removed and key.section not in sections and not is_followed:
                self._close_gap(statement)

    def _slot(self, key: SortKey, keys: list[SortKey]) -> int:
        peers = [index for index, other in enumerate(keys) if other.section == key.section]
        earlier = [index for index in peers or range(len(keys)) if keys[index] <= key]
        slot = earlier[-1] + 1 if earlier else peers[0] if peers else 0
        if key.is_from:  # a star import that came later could rebind the names
            for index, statement in enumerate(self._run, 1):
                if isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*":
                    slot = max(slot, index)
        return slot

    def _add_at(self, index: int, added: list[tuple[SortKey, str]], keys: list[SortKey]) -> None:
        layout, run = self._layout, self._run
        following = keys[index].section if index < len(run) else None
        preceding = keys[index - 1].section if index else None
        joins_next = [each for each in added if each[0].section == following != preceding]
        others = [each for each in added if each not in joins_next]
        if others:
            offset = layout.line_end(run[index - 1]) if index else layout.line_start(run[0])
            text = import_block(others)
            if preceding not in (None, others[0][0].section):
                text = "\n" + text
            if following not in (None, others[-1][0].section) and not self._blank_lines(offset):
                text += "\n"
            self._editor.replace_span(offset, offset, text)
        if joins_next:
            offset = layout.line_start(run[index])
            self._editor.replace_span(offset, offset, import_block(joins_next))

    def _add_first(self, text: str) -> None:
        body, layout = self._parsed.tree.body, self._layout
        if not text:
            return
        if not self._preamble:
            offset = layout.above_comments(body[0])
            # Comments that open a file are about the file.
            self._insert_spaced(layout.line_start(body[0]) if offset <= 1 else offset, text)
        elif layout.ends_its_line(self._preamble[-1]):
            self._insert_spaced(layout.line_end(self._preamble[-1]), "\n" + text)
        else:
            self._editor.insert_after(self._preamble[-1], text)

    def _insert_spaced(self, offset: int, text: str) -> None:
        """Insert lines, with the blank lines that the next statement wants above it."""
        following = (each for each in self._parsed.tree.body if self._parsed.start(each) >= offset)
        statement = next(following, None)
        wanted = 0 if statement is None else 2 if isinstance(statement, DEFINITIONS) else 1
        blank_lines = "\n" * (wanted - self._blank_lines(offset))
        self._editor.replace_span(offset, offset, text + blank_lines)

    def _blank_lines(self, offset: int) -> int:
        """How many start at an offset."""
        if offset >= len(self._parsed.text):
            return 0
        first = line = self._parsed.line_of(offset)
        while line < len(self._parsed.line_starts) and not self._parsed.line(line).strip():
            line += 1
        return line - first

    def _close_gap(self, statement: ast.stmt) -> None:
        """An import that stood alone takes the blank lines on one side of it along."""
        end = self._layout.line_end(statement)
        line, below = statement.lineno, self._blank_lines(end)
        if not below or self._layout.trailing_comment(statement):
            return
        if line == 1:
            after = self._layout.offset_of(self._parsed.line_of(end) + below)
            self._editor.replace_span(end, after, "")
        elif not self._parsed.line(line - 1).strip():
            above = self._layout.offset_of(line - 1)
            self._editor.replace_span(above, self._layout.offset_of(line), "")
