"""Choose a treatment for each loop: vectorise it, move it to the host, or compile its body."""

import ast
from collections.abc import Iterator

from np2torch.analysis import dtypes as dt
from np2torch.analysis.fusion import is_array, is_short
from np2torch.analysis.grain import Grain, simple_parts
from np2torch.analysis.liveness import LOOPS, names_bound
from np2torch.reshape.host import move_to_host
from np2torch.reshape.job import Subject
from np2torch.reshape.outline import indented
from np2torch.reshape.steps import Stepper, resized_names
from np2torch.reshape.vectorise import Vectorised, vectorise
from np2torch.syntax.walking import walk

Loop = ast.For | ast.While
_MANY_SELECTIONS = 3


def _blocks(statement: ast.stmt) -> Iterator[list[ast.stmt]]:
    if not isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        for holder in (statement, *getattr(statement, "handlers", ())):
            yield from (getattr(holder, field, []) for field in ("body", "orelse", "finalbody"))


def outermost_loops(block: list[ast.stmt]) -> Iterator[Loop]:
    for statement in block:
        if isinstance(statement, LOOPS):
            yield statement
        else:
            for inner in _blocks(statement):
                yield from outermost_loops(inner)


class Loops:
    def __init__(self, subject: Subject, stepper: Stepper | None) -> None:
        self._subject, self._job, self._stepper = subject, subject.job, stepper
        self._vectorised: dict[Loop, Vectorised | None] = {}

    def treat(self, loop: Loop, is_inner: bool = False) -> None:
        facts = self._job.facts
        if loop in facts.skipped:
            return
        # Over entries, a body of whole-array work gains as much compiled, and reads better.
        is_bulky = isinstance(getattr(loop, "iter", None), ast.Name) and self._uses_whole_arrays(
            loop
        )
        if not (is_bulky and self._stepper) and (result := self._vector_form(loop)):
            return self._replace(loop, result)
        inner_loops = list(outermost_loops(loop.body))
        is_brief = is_short(loop, facts) and not inner_loops
        if not is_brief and self._is_sequential(loop) and self._is_numerical(loop):
            if move_to_host(loop, self._subject, is_inner):
                return
            if not inner_loops and self._fills_an_array(loop):
                message = "this loop goes step by step over little data, which is slow in torch"
                self._job.note(loop, "slow-loop", message)
        if self._keeps_gathering(loop) and move_to_host(
            loop, self._subject, is_inner, gathers=True
        ):
            return
        moved: set[ast.stmt] = set()
        if self._stepper and (is_inner or not is_short(loop, facts)):
            moved = self._compile_blocks(loop.body, loop, self._stepper)
        for inner in outermost_loops([s for s in loop.body if s not in moved]):
            if inner not in moved:
                self.treat(inner, is_inner=True)

    def _compile_blocks(self, block: list[ast.stmt], loop: Loop, stepper: Stepper) -> set[ast.stmt]:
        """Give all the statements that were moved, at any depth."""
        moved = {
            node
            for statement in stepper.compile_runs(block, loop)
            for node in walk(statement)
            if isinstance(node, ast.stmt)
        }
        for statement in block:
            if isinstance(statement, ast.If) and statement not in {
                *moved,
                *self._job.facts.skipped,
            }:
                moved |= self._compile_blocks(statement.body, loop, stepper)
                if not any(map(self._job.parsed.is_elif, statement.orelse)):
                    moved |= self._compile_blocks(statement.orelse, loop, stepper)
        return moved

    def _vector_form(self, loop: Loop) -> Vectorised | None:
        if loop not in self._vectorised:
            job = self._job
            allowed = isinstance(loop, ast.For) and job.facts.skipped.isdisjoint(walk(loop))
            function = job.facts.functions[self._subject.node]
            found = vectorise(loop, function, job.parsed, job.facts) if allowed else None  # type: ignore[arg-type]
            self._vectorised[loop] = found
        return self._vectorised[loop]

    def _replace(self, loop: Loop, result: Vectorised) -> None:
        editor, code = self._job.editor, result.code
        if result.condition:
            if self._stepper and self._uses_whole_arrays(loop):  # then the check may well fail
                self._compile_blocks(loop.body, loop, self._stepper)
            original = editor.statement_code([loop])
            code = f"if {result.condition}:\n{indented(code)}\nelse:\n{indented(original)}"
        editor.replace_statement(loop, code)
        self._job.note(loop, "reshaped", f"this loop was vectorised as {result.description}")

    def _uses_whole_arrays(self, loop: Loop) -> bool:
        operations = (node for node in walk(loop) if isinstance(node, ast.BinOp))
        names = [n for o in operations for n in (o.left, o.right) if isinstance(n, ast.Name)]
        outside = [name for name in names if name.id not in names_bound([loop])]
        return any(self._subject.grains.of(name) is Grain.BULK for name in outside)

    def _is_sequential(self, loop: Loop) -> bool:
        """Whether most of its steps stay small, even with its inner loops vectorised."""
        return self._subject.grains.of_loop(loop) is Grain.FINE and not self._gains(loop, 1)

    def _keeps_gathering(self, loop: Loop) -> bool:
        """Whether it shrinks arrays by masks, so that nothing in it can be compiled."""
        facts = self._job.facts
        selections = [
            node
            for node in walk(loop)
            if isinstance(node, ast.Subscript) and facts.value(node.slice).dtypes == dt.BOOL
        ]
        return len(selections) >= _MANY_SELECTIONS and bool(resized_names(loop))

    def _fills_an_array(self, loop: Loop) -> bool:
        facts = self._job.facts
        stores = (
            n for n in walk(loop) if isinstance(n, ast.Subscript) and type(n.ctx) is ast.Store
        )
        return any(is_array(facts.value(store.value)) for store in stores)

    def _meets_arrays(self, loop: Loop) -> bool:
        return any(is_array(self._job.facts.value(node)) for node in walk(loop))

    def _is_numerical(self, loop: Loop) -> bool:
        """Where nothing shows an array, arithmetic in a nest, or stored by index, suggests one."""
        is_nest = any(outermost_loops(loop.body))
        return self._meets_arrays(loop) or any(
            isinstance(getattr(part, "value", None), ast.BinOp)
            and (is_nest or isinstance(getattr(part, "targets", [0])[0], ast.Subscript))
            for part in simple_parts(loop.body)
        )

    def _gains(self, loop: Loop, depth: int) -> bool:
        inner_loops = list(outermost_loops(loop.body))
        if any(map(self._vector_form, inner_loops)):
            own = set(simple_parts(loop.body)) - set(simple_parts(inner_loops))
            return depth == 1 or sum(self._subject.grains.of(p) is Grain.FINE for p in own) < 2
        return any(self._gains(inner, depth + 1) for inner in inner_loops)
