"""Top-level definitions as pieces of text that can be copied between modules, and renamed."""

import ast
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from np2torch.syntax.bindings import bound_name, global_names
from np2torch.syntax.editor import Editor
from np2torch.syntax.layout import DEFINITIONS
from np2torch.syntax.lexing import split_lines
from np2torch.syntax.parser import parse


class Import(NamedTuple):
    """One imported thing: `import module` or `from module import attribute`."""

    module: str
    attribute: str | None = None

    @classmethod
    def of(cls, statement: ast.AST | None, alias: ast.alias) -> "Import":
        if isinstance(statement, ast.ImportFrom):
            return cls("." * statement.level + (statement.module or ""), alias.name)
        return cls(alias.name if alias.asname else alias.name.partition(".")[0])

    def spelled(self, local: str) -> str:
        """What follows the keyword `import`."""
        name = self.attribute or self.module
        return name if local == name else f"{name} as {local}"


@dataclass(frozen=True)
class Definition:
    """A top-level statement, with the comments above it."""

    names: tuple[str, ...]
    code: str

    @cached_property
    def tree(self) -> ast.Module:
        return ast.parse(self.code)

    @cached_property
    def references(self) -> frozenset[str]:
        """The globals and builtins that it uses."""
        return frozenset(name.id for name in global_names(self.tree)).difference(self.names)

    def renamed(self, names: Mapping[str, str]) -> "Definition":
        """With other names for globals; attributes, keywords and locals stay."""
        if names.keys().isdisjoint([*self.names, *self.references]):
            return self
        editor = Editor(parse(self.code))
        parsed = editor.parsed
        for name in global_names(parsed.tree):
            if name.id in names:
                editor.replace(name, names[name.id])
        for node in parsed.parents:
            start = parsed.span(node)[0]
            if isinstance(node, ast.Global):
                declared = ", ".join(names.get(name, name) for name in node.names)
                editor.replace_statement(node, f"global {declared}")
            elif isinstance(node, DEFINITIONS) and node in parsed.tree.body and node.name in names:
                start += len(re.split(rf"\b{node.name}\b", self.code[start:])[0])
                editor.replace_span(start, start + len(node.name), names[node.name])
        return Definition(tuple(names.get(n, n) for n in self.names), editor.render(None).text)


def definitions_in(statements: Iterable[ast.stmt], text: str) -> list[Definition]:
    """The given top-level statements of a text, apart from imports and docstrings."""
    lines, definitions = split_lines(text), []
    for statement in statements:
        if isinstance(statement, ast.Import | ast.ImportFrom) or is_docstring(statement):
            continue
        first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
        while first > 1 and lines[first - 2].startswith("#") and "fmt:" not in lines[first - 2]:
            first -= 1
        code = "\n".join(line.rstrip("\r\n") for line in lines[first - 1 : statement.end_lineno])
        bound = [statement] if isinstance(statement, DEFINITIONS) else global_names(statement)
        definitions.append(Definition(tuple(sorted(filter(None, map(bound_name, bound)))), code))
    return definitions


def imports_in(statements: Iterable[ast.stmt]) -> dict[str, Import]:
    """By the name that each binds."""
    return {
        bound_name(alias) or "": Import.of(statement, alias)
        for statement in statements
        if isinstance(statement, ast.Import | ast.ImportFrom)
        for alias in statement.names
    }


def is_docstring(statement: ast.AST) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def closure(
    roots: Iterable[Definition], lookup: Callable[[str], Definition | None]
) -> set[Definition]:
    """The roots and all that they use, directly or not."""
    found, pending = set(), list(roots)
    while pending:
        if (definition := pending.pop()) not in found:
            found.add(definition)
            pending += filter(None, map(lookup, definition.references))
    return found


def by_name(definitions: Iterable[Definition]) -> dict[str, Definition]:
    return {name: definition for definition in definitions for name in definition.names}


def module_body(definitions: Iterable[Definition], gap: int = 2) -> str:
    """The definitions with `gap` blank lines around each function and class."""
    pieces: list[str] = []
    follows_block = False
    for definition in definitions:
        is_block = bool(re.search(r"^(?:def|class|async)\b", definition.code, re.MULTILINE))
        if pieces and (is_block or follows_block):
            pieces += [""] * gap
        pieces.append(definition.code)
        follows_block = is_block
    return "\n".join(pieces) + "\n"


def unused_name(name: str, is_free: Callable[[str], bool]) -> str:
    """The name or, as PEP 8 advises for a clash, the name with trailing underscores."""
    while not is_free(name):
        name += "_"
    return name
