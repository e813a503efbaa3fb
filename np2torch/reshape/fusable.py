"""Rewrites that leave the compiler more to fuse, made only in code that is to be compiled."""

import ast
from collections.abc import Sequence

from np2torch.analysis import dtypes as dt
from np2torch.analysis import ranks as rk
from np2torch.analysis import values as vl
from np2torch.analysis.fusion import Fusion, is_array
from np2torch.analysis.liveness import walk_all
from np2torch.reshape.decorators import is_complex
from np2torch.reshape.job import Job, Subject, reserved
from np2torch.reshape.masks import Reduction, Store, dense_forms
from np2torch.syntax.walking import walk

_ALLOCATIONS = ("copy", "empty_like", "zeros_like", "ones_like")


class Fuser:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._forms: dict[ast.FunctionDef, list[Store | Reduction]] = {}
        self._done: set[ast.AST] = set()
        self.fusion = Fusion(job.facts, self._dense_subscripts)

    def _dense_forms(self, function: ast.FunctionDef) -> list[Store | Reduction]:
        if function not in self._forms:
            allowed = self._job.options.optimize
            self._forms[function] = dense_forms(function, self._job) if allowed else []
        return self._forms[function]

    def _dense_subscripts(self, function: ast.FunctionDef) -> set[ast.AST]:
        """Filling in a number under a mask needs no rewrite."""
        facts = self._job.facts
        found: set[ast.AST] = {s for form in self._dense_forms(function) for s in form.subscripts}
        for node in walk_all(function.body):
            match node:
                case ast.Assign(targets=[ast.Subscript() as target], value=value):
                    stored = facts.value(value)
                    is_number = not is_array(stored) or stored.ranks == rk.SCALAR
                    if is_number and facts.value(target.slice).dtypes == dt.BOOL:
                        found.add(target)
        return found

    def reached(self, statements: Sequence[ast.stmt]) -> list[ast.AST]:
        """The statements, and the functions that they call, directly or not."""
        found: list[ast.AST] = list(statements)
        for node in found:
            calls = (part for part in walk(node) if isinstance(part, ast.Call))
            callees = {c.node: None for call in calls for c in self._job.facts.callees(call)}
            found += [callee for callee in callees if callee not in found]
        return found

    def prepare(self, statements: Sequence[ast.stmt], subject: Subject) -> None:
        """Rewrite the statements and their callees, each at most once."""
        if not self._job.options.optimize:
            return
        self._rewrite(statements, subject)
        for callee in self.reached(statements)[len(statements) :]:
            if isinstance(callee, ast.FunctionDef) and self._job.facts.functions[callee].converts:
                self._rewrite(callee.body, self._job.subject(callee))

    def _rewrite(self, statements: Sequence[ast.stmt], subject: Subject) -> None:
        nodes = [node for node in walk_all(statements) if node not in self._done]
        self._done.update(nodes)
        fresh = set(nodes)
        for form in self._dense_forms(subject.node):
            if fresh.issuperset([*form.subscripts, getattr(form, "call", form.subscripts[0])]):
                form.apply(self._job)
        for node in reversed(nodes):
            self._move_factor(node)
            self._spell_complex_abs(node)
            self.remove_dead_copy(node, subject)

    def _spell_complex_abs(self, node: ast.AST) -> None:
        """The tracer does not show the builtin to `ComplexParts`."""
        job = self._job
        if (
            isinstance(node, ast.Call)
            and node.args
            and job.facts.origin(node.func) == "builtins.abs"
            and is_complex(node.args[0], job)
        ):
            job.editor.replace(node.func, reserved("numpy.abs"))

    def _move_factor(self, node: ast.AST) -> None:
        job = self._job
        match node:
            case ast.BinOp(ast.BinOp(first, ast.Mult(), second), ast.MatMult(), right):
                values = [job.facts.value(operand) for operand in (first, second)]
            case _:
                return
        if not is_array(job.facts.value(node)):
            return
        if any(value.only(vl.NUMBER) or value.ranks & rk.SCALAR for value in values):
            operands = ", ".join(map(job.editor.code, (first, second, right)))
            job.editor.replace(node, f"{reserved('scaled_matmul')}({operands})")
            job.note(node, "reshaped", "a scalar factor scales the product, not the matrix")

    def remove_dead_copy(self, node: ast.AST, subject: Subject) -> None:
        """`x = y.copy()`, or a new array like `y`, where nothing reads `x` afterwards."""
        job = self._job
        match node:
            case ast.Assign([ast.Name(id=name)], ast.Call(func, args, []) as call):
                rule = job.facts.rule(call)
            case _:
                return
        if not rule or rule.name.rpartition(".")[2] not in _ALLOCATIONS or job.editor.changed(node):
            return
        source = args[0] if args else getattr(func, "value", None)
        commented = node.lineno in job.parsed.comments or node in job.facts.skipped
        if len(args) > 1 or not isinstance(source, ast.Name) or commented:
            return
        live = subject.liveness.live_after(node)
        if live is not None and name not in live:
            job.editor.remove(node)
            job.note(node, "reshaped", f"removed the array `{name}`, which was never read")
