"""Edit a module's text through its tree, so that whatever is not edited stays byte for byte."""

import ast
from bisect import bisect_right
from collections.abc import Sequence

from np2torch.model import BlackSettings
from np2torch.syntax.edits import BLOCK_FIELDS, UNEDITED, Edit, Kind, Patch
from np2torch.syntax.layout import Layout
from np2torch.syntax.lexing import joined, with_newlines
from np2torch.syntax.limits import with_deep_stack
from np2torch.syntax.parsed import Parsed
from np2torch.syntax.patching import Patcher
from np2torch.syntax.precedence import ATOM, parenthesized
from np2torch.syntax.rendering import Rendered, render

__all__ = ["Editor", "Rendered"]


class Editor:
    """Edits are made bottom-up: a replacement hides the edits inside its node.

    New code has "\\n" line ends and is indented by four spaces from column 0. `dirty_lines` are
    formatted as if they had been edited: they are the `changed_lines` of an earlier pass.
    """

    def __init__(self, parsed: Parsed, dirty_lines: frozenset[int] = frozenset()) -> None:
        self.parsed = parsed
        self.layout = Layout(parsed)
        self._dirty_lines = dirty_lines
        self._edits: dict[ast.AST, Edit] = {}
        self._patcher = Patcher(self.layout, self._edits)
        self._quoted: set[ast.stmt] = set()  # whose insertions `statement_code` has handed out

    def changed(self, node: ast.AST) -> bool:
        return node in self._edits

    def code(self, node: ast.AST) -> str:
        """The node's text with its edits. An expression's is valid outside brackets too."""
        edit = self._edits.get(node)
        if edit and edit.code is not None:
            return edit.code
        code = self._patcher.text_of(node) if edit else with_newlines(self.parsed.source(node))
        return joined(code) if isinstance(node, ast.expr | ast.keyword) else code

    def precedence(self, node: ast.AST) -> int:
        """How tightly `code(node)` binds."""
        return self._patcher.precedence_of(node)

    def operand(self, node: ast.AST, precedence: int = ATOM) -> str:
        """`code(node)`, in parentheses if it binds less tightly than `precedence`."""
        return parenthesized(self.code(node), self.precedence(node), precedence)

    def statement_code(self, statements: Sequence[ast.stmt]) -> str:
        """Consecutive statements as new code, with their edits, insertions and comments.

        Comments above the first statement are not part of it.
        """
        self._quoted.update(statements)
        return self._patcher.statement_code(statements)

    def replace(self, node: ast.AST, code: str, precedence: int | None = None) -> None:
        """Replace an expression, adding the parentheses that its place needs."""
        edit = self._edit(node)
        edit.code, edit.precedence = joined(code), precedence

    def replace_statement(self, statement: ast.stmt, code: str) -> None:
        self.replace_statements([statement], code)

    def replace_statements(self, statements: Sequence[ast.stmt], code: str) -> None:
        """Replace consecutive statements. What was inserted around them stays, once."""
        edits = [self._edit(statement) for statement in statements]
        before = self._not_carried_over(statements[0], edits[0].before, code)
        after = self._not_carried_over(statements[-1], edits[-1].after, code)
        for edit in edits:
            edit.code, edit.before, edit.after = "", [], []
        for edit in edits[1:]:
            edit.absorbed = True
        edits[0].code, edits[0].before, edits[-1].after = code.strip("\n"), before, after

    def remove(self, statement: ast.stmt) -> None:
        """A block that is left empty gets a `pass`."""
        self.replace_statement(statement, "")

    def insert_before(self, statement: ast.stmt, code: str) -> None:
        """Below earlier insertions; for a `def` or `class`, above its leading comments."""
        self._edit(statement).before.append(code.strip("\n"))

    def insert_after(self, statement: ast.stmt, code: str) -> None:
        """Below earlier insertions."""
        self._edit(statement).after.append(code.strip("\n"))

    def add_decorator(self, function: ast.stmt, code: str, innermost: bool = True) -> None:
        edit, decorator = self._edit(function), "@" + code.removeprefix("@")
        if innermost:
            edit.inner_decorators.append(decorator)
        else:
            edit.outer_decorators.insert(0, decorator)

    def replace_span(self, start: int, end: int, text: str) -> None:
        """Replace text by offsets, with no indenting or formatting."""
        owner = self.statement_around(start, end)
        self._edit(owner).spans.append(Patch(start, end, text, Kind.VERBATIM))

    def rollback(self, node: ast.AST) -> None:
        """Forget every edit on and inside a node, and what was inserted around it."""
        if node not in self._edits:
            return
        pending = [node]
        while pending:
            pending += self._edits.pop(pending.pop()).children
        while (parent := self.parsed.parent(node)) is not None:
            del self._edits[parent].children[node]
            if self._edits[parent] != UNEDITED:
                break
            del self._edits[parent]
            node = parent

    def patches(self) -> list[Patch]:
        """The edits so far as changes to the text, in order."""
        return with_deep_stack(self._patcher.patches_inside, self.parsed.tree)

    def render(self, black: BlackSettings | None) -> Rendered:
        return render(self.layout, self.patches(), self._dirty_lines, black)

    def _edit(self, node: ast.AST) -> Edit:
        edits = self._edits
        if node in edits:
            return edits[node]
        edit = edits[node] = Edit()
        while (parent := self.parsed.parent(node)) is not None:
            if parent in edits:
                edits[parent].children[node] = None
                break
            edits[parent] = Edit(children={node: None})
            node = parent
        return edit

    def _not_carried_over(self, statement: ast.stmt, inserted: list[str], code: str) -> list[str]:
        if not inserted or statement not in self._quoted:
            return inserted
        lines = {line.strip() for line in code.splitlines()}
        return [each for each in inserted if not lines >= set(map(str.strip, each.splitlines()))]

    def statement_around(self, start: int, end: int) -> ast.AST:
        """The innermost statement or clause that holds a span, or else the module."""
        node: ast.AST = self.parsed.tree
        while True:
            for name in (*BLOCK_FIELDS, "handlers", "cases"):
                block = getattr(node, name, [])
                index = bisect_right(block, start, key=self.parsed.start) - 1
                if index < 0:
                    continue
                inner_start, inner_end = self.parsed.span(block[index])
                if inner_start < end <= inner_end and start < inner_end:
                    node = block[index]
                    break
            else:
                return node
