"""The statement by which a module of a package imports helpers from its `_np2torch.py`."""

import ast
from collections.abc import Callable, Mapping

from np2torch.model import Unit
from np2torch.rewrite.linker import MODULE_NAME
from np2torch.syntax.editor import Editor
from np2torch.syntax.import_placement import from_import
from np2torch.syntax.indentation import FOUR_SPACES, indented, reindented


def _imports_helpers(statement: ast.AST) -> bool:
    is_from = isinstance(statement, ast.ImportFrom)
    return is_from and (getattr(statement, "module", "") or "").rpartition(".")[2] == MODULE_NAME


class HelperImport:
    """The statements that an earlier conversion wrote, which may be none."""

    def __init__(self, tree: ast.Module, unit: Unit) -> None:
        self._tree, self._width = tree, unit.black.line_length
        self._level = unit.module.count(".") + unit.is_package
        self.module = "." * self._level + MODULE_NAME
        self.statements: list[ast.stmt] = []
        self._imports: list[ast.ImportFrom] = []
        for statement in tree.body:
            parts = [statement]
            if isinstance(statement, ast.If) and getattr(statement.test, "id", "") == "__package__":
                parts = statement.body + statement.orelse
            found = [p for p in parts if isinstance(p, ast.ImportFrom) and _imports_helpers(p)]
            if found:
                self.statements.append(statement)
                self._imports += found
        self.helpers = {
            alias.asname or alias.name: alias.name
            for statement in self._imports
            for alias in statement.names
        }

    def update(self, editor: Editor, helpers: Mapping[str, str]) -> None:
        """Make the first of the statements import exactly these, and remove any others."""
        if helpers == self.helpers:
            return
        first, *others = self.statements
        for statement in others if helpers else self.statements:
            editor.remove(statement)
        for statement in self._imports if helpers else ():
            if first in (statement, editor.parsed.parent(statement)):
                module = "." * statement.level + (statement.module or "")
                code = from_import(module, helpers, self._width - statement.col_offset)
                editor.replace_statement(statement, code)

    def is_in_script(self) -> bool:
        """Whether the file looks as if it is run by its path, where relative imports fail."""
        body = self._tree.body
        if any(isinstance(statement, ast.ImportFrom) and statement.level for statement in body):
            return False
        return any(map(_does_work, body))

    def for_script(
        self, helpers: Mapping[str, str], module: Callable[[str], str], unit: str
    ) -> str:
        width = self._width - len(FOUR_SPACES)
        folder = f"{module('pathlib')}.Path(__file__).resolve().parents[{self._level - 1}]"
        lines = [
            "if __package__:",
            indented(from_import(self.module, helpers, width)),
            "else:  # run as a script",
            indented(f"{module('sys')}.path.append(str({folder}))"),
            indented(from_import(MODULE_NAME, helpers, width)),
        ]
        return reindented("\n".join(lines), unit=unit) + "\n"


def _does_work(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(test=test) if "__main__" in ast.dump(test):
            return True
        case ast.If() | ast.Try():
            return any(map(_does_work, statement.body + statement.orelse))
        case ast.Expr(value=ast.Call()) | ast.For() | ast.While() | ast.With() | ast.Assert():
            return True
    return False
