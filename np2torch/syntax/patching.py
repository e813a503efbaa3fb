"""Turn the edits on a tree's nodes into patches on its text."""

import ast
import re
from collections.abc import Iterator, Sequence

from np2torch.syntax import precedence
from np2torch.syntax.edits import BLOCK_FIELDS, UNEDITED, Edit, Kind, Patch, in_order, spliced
from np2torch.syntax.fstrings import fit_for_field, spelled_out_label
from np2torch.syntax.indentation import indented, reindented
from np2torch.syntax.layout import DEFINITIONS, Layout, is_compound
from np2torch.syntax.lexing import comments_in, logical_lines, outline, with_newlines

_OPENS_A_BLOCK = re.compile(r"@|(?:if|for|while|with|try|def|class|async)\b")


class Patcher:
    def __init__(self, layout: Layout, edits: dict[ast.AST, Edit]) -> None:
        self.layout = layout
        self.parsed = layout.parsed
        self.edits = edits

    def _edit(self, node: ast.AST) -> Edit:
        return self.edits.get(node, UNEDITED)

    def precedence_of(self, node: ast.AST) -> int:
        edit = self._edit(node)
        if edit.code is None:
            return precedence.of_node(node, self.parsed)
        if edit.precedence is None:
            edit.precedence = precedence.of_code(edit.code)
        return edit.precedence

    def patches_inside(self, node: ast.AST) -> list[Patch]:
        """In order, for a node that is not itself replaced."""
        patches: list[Patch] = []
        self._collect(node, patches)
        return in_order(patches)

    def text_of(self, node: ast.AST) -> str:
        """The span of a node that is not itself replaced, with the edits inside it."""
        text = spliced(self.layout.text, *self.parsed.span(node), self.patches_inside(node))
        return with_newlines(text)

    def _collect(self, root: ast.AST, patches: list[Patch]) -> None:
        # Expressions are walked with a stack, since a long sum nests as deep as it has terms.
        pending: list[tuple[ast.AST, tuple[str, ...]]] = [(root, ())]
        while pending:
            node, quotes = pending.pop()
            edit = self._edit(node)
            patches += edit.spans
            if edit.outer_decorators or edit.inner_decorators:
                patches += self._decorators(node, edit)
            if isinstance(node, ast.FormattedValue):
                quotes = (*quotes, self.parsed.fields[node].quote)
                if node.value in edit.children:
                    patches += spelled_out_label(node, self.parsed)
            has_edited_block = False
            for child in edit.children:
                if isinstance(child, ast.stmt):
                    has_edited_block = True
                elif self.edits[child].code is None:
                    pending.append((child, quotes))
                else:
                    patches.append(self._replacement(child, quotes))
            if has_edited_block:
                for name in BLOCK_FIELDS:
                    self._collect_block(getattr(node, name, []), patches)

    def _replacement(self, node: ast.AST, quotes: tuple[str, ...] = ()) -> Patch:
        parsed, text = self.parsed, self.layout.text
        code = self.edits[node].code or ""
        start, end = parsed.span(node)
        if node in parsed.groups:
            was_an_operation = precedence.of_node(node) < precedence.ATOM
            if was_an_operation and self.precedence_of(node) == precedence.ATOM:
                start, end = parsed.groups[node]  # the parentheses have nothing left to group
        elif isinstance(node, ast.expr):
            code = self._in_parentheses_if_needed(node, code)
        if quotes:
            code = fit_for_field(code, parsed.source(node), quotes)
            if text[start - 1] == code[0] == "{":
                code = " " + code
        # As in `not(x)` or `[1]if x else y`, a bracket may be all that parted two words.
        if _would_merge(text[start - 1 : start], code[:1]):
            code = " " + code
        if _would_merge(code[-1:], text[end : end + 1]):
            code += " "
        return Patch(start, end, code)

    def _in_parentheses_if_needed(self, node: ast.expr, code: str) -> str:
        binding = self.precedence_of(node)
        if isinstance(node, ast.GeneratorExp) and node in self.parsed.bare:
            # Its span holds the parentheses of the call that it is the only argument of.
            code = precedence.parenthesized(code, binding, precedence.NAMED)
            return code if _is_one_generator(code) else f"({code})"
        parent = self.parsed.parent(node)
        if binding == precedence.TUPLE and isinstance(node, ast.Starred | ast.Slice):
            return code  # several items in the place of one
        return precedence.parenthesized(code, binding, precedence.required(node, parent))

    def _decorators(self, function: ast.AST, edit: Edit) -> Iterator[Patch]:
        indent = self.layout.indent(function)
        own_line = self.parsed.line_start(self.parsed.line_of(self.parsed.span(function)[0]))
        for offset, decorators in (
            (self.layout.line_start(function), edit.outer_decorators),
            (own_line, edit.inner_decorators),
        ):
            for decorator in decorators:
                yield Patch(offset, offset, reindented(decorator, indent) + "\n")

    def _collect_block(self, block: Sequence[ast.stmt], patches: list[Patch]) -> None:
        if not any(statement in self.edits for statement in block):
            return
        if not isinstance(self.parsed.parent(block[0]), ast.Module) and self._is_emptied(block):
            patches += self._rewritten(block, "" if self.parsed.is_elif(block[0]) else "pass")
            return
        run: list[ast.stmt] = []  # statements that share lines, or one replacement
        for index, statement in enumerate(block, 1):
            run.append(statement)
            is_continued = index < len(block) and self._edit(block[index]).absorbed
            if self.layout.ends_its_line(statement) and not is_continued:
                self._collect_run(run, patches)
                run = []

    def _is_emptied(self, block: Sequence[ast.stmt]) -> bool:
        for edit in map(self._edit, block):
            if edit.code is None or any(map(_has_code, [*edit.before, edit.code, *edit.after])):
                return False
        return True

    def _collect_run(self, run: list[ast.stmt], patches: list[Patch]) -> None:
        edited = [(each, self.edits[each]) for each in run if each in self.edits]
        if not edited:
            return
        layout, first = self.layout, run[0]
        fits_in_place = all(
            edit.code is None or not is_compound(statement) and _is_one_simple_line(edit.code)
            for statement, edit in edited
        )
        has_insertions = any(edit.before or edit.after for _, edit in edited)
        is_hemmed_in = self.parsed.is_elif(first) or layout.header_end(first) is not None
        if is_hemmed_in or len(run) > 1:
            if has_insertions or not fits_in_place:
                patches += self._rewritten(run, self.statement_code(run))
                return
        elif has_insertions:
            is_definition = isinstance(first, DEFINITIONS)
            offset = layout.above_comments(first) if is_definition else layout.line_start(first)
            patches += [self._lines(offset, offset, code, first) for code in edited[0][1].before]
        if not fits_in_place:
            patches += self._rewritten(run, self._own_code(first, first))
        else:
            for statement, edit in edited:
                if edit.code is None:
                    self._collect(statement, patches)
                else:
                    patches.append(self._replacement(statement))
        if has_insertions:
            offset = layout.below_comments(first)
            patches += [self._lines(offset, offset, code, first) for code in edited[0][1].after]

    def _rewritten(self, run: Sequence[ast.stmt], code: str) -> list[Patch]:
        layout, first = self.layout, run[0]
        end = layout.line_end(run[-1])
        if (header_end := layout.header_end(first)) is not None:
            line_break = Patch(header_end, header_end, "\n", Kind.VERBATIM)
            indent = layout.indent(self.parsed.parents[first]) + layout.unit
            lines = reindented(code, indent, layout.unit) + "\n"
            return [line_break, Patch(header_end, end, lines, Kind.STATEMENTS)]
        if self.parsed.is_elif(first) and code:
            code = "el" + code if _is_one_if(code) else "else:\n" + indented(code)
        return [self._lines(layout.line_start(first), end, code, first)]

    def _lines(self, start: int, end: int, code: str, neighbour: ast.stmt) -> Patch:
        text = code and reindented(code, self.layout.indent(neighbour), self.layout.unit) + "\n"
        return Patch(start, end, text, Kind.STATEMENTS)

    def statement_code(self, statements: Sequence[ast.stmt]) -> str:
        """Consecutive statements from column 0, with what is inserted and commented among them."""
        runs: list[list[ast.stmt]] = []
        for statement in statements:
            if runs and self._edit(statement).absorbed:
                runs[-1].append(statement)
            else:
                runs.append([statement])
        lines: list[str] = []
        for index, run in enumerate(runs):
            if index:
                gap_start = self.parsed.line_of(self.parsed.span(runs[index - 1][-1])[1]) + 1
                gap = range(gap_start, self.layout.first_line(run[0]))
                lines += [self.parsed.line(line).strip(" \t\f\\;") for line in gap]
            own = self._own_code(run[0], run[-1])
            lines += filter(None, [*self._edit(run[0]).before, own, *self._edit(run[-1]).after])
        return "\n".join(lines)

    def _own_code(self, first: ast.stmt, last: ast.stmt) -> str:
        """The code that now stands for the statements from `first` to `last`."""
        layout = self.layout
        code = self._edit(first).code
        if code is None and is_compound(first):
            start, end = layout.line_start(first), layout.line_end(first)
            code = with_newlines(spliced(layout.text, start, end, self.patches_inside(first)))
            code = reindented(code).rstrip("\n")
            return code[2:] if self.parsed.is_elif(first) else code
        if code is None:
            code = reindented(layout.indent(first) + self.text_of(first))
        comment = None if is_compound(last) else layout.trailing_comment(last)
        if not code or not comment or comment.rstrip() in comments_in(code):
            return code
        if "#" in code.rpartition("\n")[2]:
            return f"{comment}\n{code}"
        return f"{code}  {comment}"


def _would_merge(left: str, right: str) -> bool:
    return (left.isalnum() or left == "_") and (right.isalnum() or right in ("_", '"', "'"))


def _has_code(code: str) -> bool:
    return any(line.is_code for line in logical_lines(code))


def _is_one_simple_line(code: str) -> bool:
    if not code or _OPENS_A_BLOCK.match(code) or comments_in(code):
        return False
    return "\n" not in code or len(list(logical_lines(code))) == 1


def _is_one_if(code: str) -> bool:
    heads = [line.lines[0] for line in logical_lines(code) if line.is_code and not line.indent]
    return bool(re.match(r"if\b", code)) and all(re.match(r"el(if|se)\b", h) for h in heads[1:])


def _is_one_generator(code: str) -> bool:
    return outline(code) == "()" and precedence.of_code(code[1:-1]) == precedence.YIELD
