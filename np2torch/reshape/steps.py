"""Compile the body of a loop, not the loop: each unbroken run of statements becomes a function."""

import ast
from collections.abc import Iterator, Sequence
from itertools import groupby

from np2torch.analysis import values as vl
from np2torch.analysis.grain import Grain, simple_parts
from np2torch.analysis.heat import SEVERAL
from np2torch.analysis.liveness import names_bound, names_read, walk_all
from np2torch.reshape.decorators import guarded_compile, may_write
from np2torch.reshape.fusable import Fuser
from np2torch.reshape.job import Subject
from np2torch.reshape.outline import interface_of, outline

_FEW_IN_PLACE = 2  # operations that pay where fusing also saves a pass to store the result
_MANY = 10


class Stepper:
    def __init__(self, subject: Subject, fuser: Fuser, always: bool) -> None:
        self._subject, self._fuser, self._always = subject, fuser, always
        self._fusion = fuser.fusion

    def compile_runs(self, block: list[ast.stmt], loop: ast.For | ast.While) -> set[ast.stmt]:
        """Give the statements of the block that were moved."""
        moved: set[ast.stmt] = set()
        for run in self._runs(block, loop):
            if self._pays(run, loop) and self._outline(run, loop):
                moved.update(run)
        return moved

    def _runs(self, block: list[ast.stmt], loop: ast.For | ast.While) -> Iterator[list[ast.stmt]]:
        varying = names_bound([loop])
        for traces, group in groupby(block, lambda statement: self._traces(statement, varying)):
            run = list(group) if traces else []
            # Counters and the like stay outside, where they cannot cause a recompilation.
            while run and not self._touches_arrays(run[-1]):
                run.pop()
            while run and not self._touches_arrays(run[0]):
                run.pop(0)
            if run:
                yield run

    def _touches_arrays(self, statement: ast.stmt) -> bool:
        return self._subject.grains.of(statement) is not Grain.NONE

    def _traces(self, statement: ast.stmt, varying: set[str]) -> bool:
        if self._is_clock(statement) or self._fusion.graph_break([statement], self._subject.node):
            return False
        return not any(
            varying & names_read(self._fixed_by_tracing(node)) for node in ast.walk(statement)
        )

    def _is_clock(self, statement: ast.stmt) -> bool:
        """As `t += dt`: a graph that returns a Python float holds for one value only."""
        if not isinstance(statement, ast.Assign | ast.AugAssign):
            return False
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        names = names_bound(targets)
        is_carried = isinstance(statement, ast.AugAssign) or names & names_read([statement.value])
        is_plain = not any(
            isinstance(node, ast.Subscript | ast.Call) for node in ast.walk(statement)
        )
        is_small = self._subject.grains.of(statement) <= Grain.UNSURE
        return bool(is_carried) and is_plain and is_small and self._starts_as_number(names)

    def _starts_as_number(self, names: set[str]) -> bool:
        facts = self._subject.job.facts
        return any(
            names & names_bound(node.targets) and facts.value(node.value).only(vl.NUMBER)
            for node in self._subject.node.body
            if isinstance(node, ast.Assign)
        )

    def _fixed_by_tracing(self, node: ast.AST) -> list[ast.expr]:
        """The parts of a node whose values, should they change, would need another graph."""
        facts = self._subject.job.facts
        match node:
            case ast.If(test=test) | ast.IfExp(test=test):
                return [test]
            case ast.Slice(lower, upper, step):
                return [bound for bound in (lower, upper, step) if bound]
            case ast.Call(func, args) if (facts.origin(func) or "").startswith("math."):
                return args
            case ast.Call(func, args) if rule := facts.rule(node):
                is_method = isinstance(func, ast.Attribute) and not facts.origin(func)
                pairs = zip(rule.positional[is_method:], args)
                sizes = [arg for p, arg in pairs if p.kind in ("shape", "int", "axis")]
                return [size for size in sizes if not _reads_a_shape(size)]
        return []

    def _pays(self, run: list[ast.stmt], loop: ast.For | ast.While) -> bool:
        """Moving code makes it harder to read, so the less sure the gain, the more must fuse."""
        grains = self._subject.grains
        parts = {grains.of(part) for part in simple_parts(run)}
        if parts <= {Grain.FINE, Grain.NONE} or all(map(self._only_calls_compiled, run)):
            return False
        subscripts = [node for node in walk_all(run) if isinstance(node, ast.Subscript)]
        takes_entries = any(grains.of(node) is Grain.FINE for node in subscripts)
        is_whole = self._fusion.operations(loop.body) == self._fusion.operations(run)
        is_sure = Grain.BULK in parts or self._fusion.shows_arrays(self._fuser.reached(run))
        if not is_sure or (takes_entries and not (is_whole and Grain.BULK in parts)):
            needed = _MANY
        elif run == loop.body and any(isinstance(node.ctx, ast.Store) for node in subscripts):
            needed = _FEW_IN_PLACE
        else:
            needed = SEVERAL
        return self._fusion.operations(run) >= needed + 2 * self._fusion.unfused_calls(run)

    def _only_calls_compiled(self, statement: ast.stmt) -> bool:
        job, call = self._subject.job, getattr(statement, "value", None)
        if not isinstance(call, ast.Call) or not all(isinstance(a, ast.Name) for a in call.args):
            return False
        return any(callee.qualname in job.compiled for callee in job.facts.callees(call))

    def _outline(self, run: Sequence[ast.stmt], loop: ast.For | ast.While) -> bool:
        subject, job = self._subject, self._subject.job
        interface = interface_of(run, subject)
        if interface is None or not interface.inputs or resized_names(loop) & set(interface.inputs):
            return False
        operations = self._fusion.operations(run)
        reached = self._fuser.reached(run)
        self._fuser.prepare(run, subject)
        options = {"step": True, "replay": not may_write(reached, job), "always": self._always}
        decorator = guarded_compile(reached, job, options)
        arguments = {name: name for name in interface.inputs}
        body = job.editor.statement_code(run)
        name, call = outline(subject, "step", decorator, body, arguments, interface.outputs)
        job.editor.replace_statements(run, "")  # with the last line's comment, which has moved
        job.editor.insert_before(run[0], call)
        job.compiled.add(subject.qualname)
        part = "the body of this loop" if run == loop.body else "part of this loop's body"
        reason = f"{operations} operations fuse, and the loop repeats them"
        job.note(run[0], "compiled", f"{part} became `{name}`, which is compiled: {reason}")
        return True


def _reads_a_shape(node: ast.expr) -> bool:
    return any(isinstance(part, ast.Attribute) and part.attr == "shape" for part in ast.walk(node))


def resized_names(loop: ast.For | ast.While) -> set[str]:
    """Names that the loop rebinds to a selection of their own entries."""
    return {
        name
        for node in ast.walk(loop)
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Subscript)
        for name in names_bound(node.targets) & names_read([node.value.value])
    }
