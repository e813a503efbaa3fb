"""Masked assignments and reductions that keep their shape in place of gathering."""

import ast
from dataclasses import dataclass, field

from np2torch.analysis import dtypes as dt
from np2torch.analysis import values as vl
from np2torch.analysis.facts import Facts
from np2torch.analysis.fusion import is_array
from np2torch.analysis.liveness import walk_all
from np2torch.reshape.job import Job, reserved
from np2torch.reshape.outline import indented

_SYMBOLS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_PURE = (ast.Name, ast.Attribute, ast.Constant, ast.BinOp, ast.UnaryOp, ast.Compare)
_REDUCTIONS = ("sum", "mean")


def _is_pure(node: ast.expr, facts: Facts) -> bool:
    """Whether evaluating it once comes to the same as evaluating it several times."""
    for part in ast.walk(node):
        if isinstance(part, ast.Call):
            if not _is_pointwise_call(part, facts):
                return False
        elif isinstance(part, ast.expr) and not isinstance(part, _PURE):
            return False
    return True


def _is_pointwise_call(call: ast.Call, facts: Facts) -> bool:
    rule = facts.rule(call)
    if call.keywords or any(isinstance(argument, ast.Starred) for argument in call.args):
        return False
    if rule:
        return rule.ufunc and rule.fuses and len(call.args) == len(rule.required)
    return facts.origin(call.func) == "builtins.abs"


def _is_masked(node: ast.AST, facts: Facts) -> bool:
    if not isinstance(node, ast.Subscript):
        return False
    mask, array = facts.value(node.slice), facts.value(node.value)
    if not (is_array(mask) and mask.dtypes == dt.BOOL and array.only(vl.ARRAY | vl.NUMBER)):
        return False
    return _is_pure(node.slice, facts) and _is_pure(node.value, facts)


@dataclass
class Store:
    """`x[mask] = value`, where the value is pointwise in other arrays under the same mask."""

    statement: ast.Assign | ast.AugAssign
    target: ast.Subscript
    reads: list[ast.Subscript] = field(default_factory=list)
    scalars: list[ast.expr] = field(default_factory=list)  # of which it is not known

    @property
    def subscripts(self) -> list[ast.Subscript]:
        return [self.target, *self.reads]

    def takes(self, node: ast.expr, facts: Facts) -> bool:
        if _is_masked(node, facts):
            assert isinstance(node, ast.Subscript)
            self.reads.append(node)
            return ast.dump(node.slice) == ast.dump(self.target.slice)
        if facts.value(node).only(vl.NUMBER):
            return _is_pure(node, facts)
        match node:
            case ast.Name() | ast.Attribute() if _is_pure(node, facts):
                self.scalars.append(node)
                return True
            case ast.BinOp(op=ast.MatMult()):
                return False
            case ast.BinOp(op=ast.Pow() | ast.FloorDiv() | ast.Mod()):
                # The entries that are masked out must not make an integer operation raise.
                before = len(self.reads)
                fixed = self.takes(node.right, facts) and len(self.reads) == before
                return fixed and self.takes(node.left, facts)
            case ast.BinOp(left=left, right=right) | ast.Compare(left, _, [right]):
                return self.takes(left, facts) and self.takes(right, facts)
            case ast.UnaryOp(op=op, operand=operand):
                return not isinstance(op, ast.Not) and self.takes(operand, facts)
            case ast.Call(args=args) if _is_pointwise_call(node, facts):
                return all(self.takes(argument, facts) for argument in args)
        return False

    def apply(self, job: Job) -> None:
        editor, statement = job.editor, self.statement
        original, lines = editor.statement_code([statement]), []
        mask, array = editor.code(self.target.slice), editor.code(self.target.value)
        condition = self._condition(job)
        if not isinstance(self.target.slice, ast.Name):
            lines.append(f"{(name := job.fresh_name('mask'))} = {mask}")
            mask = name
        for read in self.reads:
            editor.replace(read, f"{reserved('keep_where')}({editor.code(read.value)}, {mask})")
        value = editor.code(statement.value)
        if isinstance(statement, ast.AugAssign):
            current = f"{reserved('keep_where')}({array}, {mask})"
            value = f"{current} {_SYMBOLS[type(statement.op)]} {editor.operand(statement.value)}"
        lines.append(f"{reserved('assign_where')}({array}, {mask}, {value})")
        code = "\n".join(lines)
        if condition:
            code = f"if {condition}:\n{indented(code)}\nelse:\n{indented(original)}"
        editor.replace_statement(statement, code)
        job.note(statement, "reshaped", "masked assignment became `where`, with no gathering")

    def _condition(self, job: Job) -> str | None:
        arrays = {job.editor.code(node.value): node.value for node in self.subscripts}
        ranks = {job.facts.value(array).rank for array in arrays.values()}
        if not self.scalars and (len(arrays) == 1 or (len(ranks) == 1 and None not in ranks)):
            return None
        groups = [list(arrays), list(dict.fromkeys(map(job.editor.code, self.scalars)))]
        lists = [f"[{', '.join(group)}]" for group in groups if group]
        return f"{reserved('is_elementwise')}({', '.join(lists)})"


@dataclass
class Reduction:
    """The sum or mean of `x[mask]`, which a temporary may hold until the next statement."""

    call: ast.Call
    name: str
    selection: ast.Subscript
    temporary: ast.stmt | None

    @property
    def subscripts(self) -> list[ast.Subscript]:
        return [self.selection]

    def apply(self, job: Job) -> None:
        editor = job.editor
        operands = f"{editor.code(self.selection.value)}, {editor.code(self.selection.slice)}"
        if self.name == "mean":
            editor.replace(self.call, f"{reserved('mean_where')}({operands})")
        else:
            kept = f"{reserved('keep_where')}({operands}, 0)"
            editor.replace(self.call, f"{reserved('numpy.sum')}({kept})")
        if self.temporary:
            editor.remove(self.temporary)
        job.note(self.call, "reshaped", f"the masked {self.name} is taken with no gathering")


def _store(statement: ast.AST, facts: Facts) -> Store | None:
    match statement:
        case ast.Assign(targets=[ast.Subscript() as target]):
            updates = False
        case ast.AugAssign(target=ast.Subscript() as target, op=op) if type(op) in _SYMBOLS:
            # Into any other dtype, NumPy may refuse to cast the result.
            updates = True
            if not dt.within(facts.value(target.value).usual, dt.INEXACT):
                return None
        case _:
            return None
    store = Store(statement, target)
    applies = _is_masked(target, facts) and store.takes(statement.value, facts)
    return store if applies and (store.reads or updates) else None


def _reduction(call: ast.AST, job: Job) -> Reduction | None:
    facts = job.facts
    if not isinstance(call, ast.Call) or call.keywords or not (rule := facts.rule(call)):
        return None
    library, _, name = rule.name.rpartition(".")
    is_method = isinstance(call.func, ast.Attribute) and not facts.origin(call.func)
    operands = [call.func.value, *call.args] if is_method else call.args  # type: ignore[attr-defined]
    if name not in _REDUCTIONS or library not in ("numpy", "ndarray") or len(operands) != 1:
        return None
    selection, temporary = operands[0], None
    if temporary := _sole_definition(selection, call, job):
        selection = temporary.value
    if not (isinstance(selection, ast.Subscript) and _is_masked(selection, facts)):
        return None
    return Reduction(call, name, selection, temporary)


def _sole_definition(name: ast.expr, call: ast.Call, job: Job) -> ast.Assign | None:
    """The assignment just above `target = call`, if the call is all that reads it."""
    variable, user = job.facts.scopes.variable.get(name), job.parsed.parent(call)
    if (
        not variable
        or variable.is_global
        or variable.loads != [name]
        or len(variable.bindings) != 1
    ):
        return None
    definition = job.parsed.parent(variable.bindings[0])
    if not (isinstance(user, ast.Assign | ast.Return) and isinstance(definition, ast.Assign)):
        return None
    block = getattr(job.parsed.parent(user), "body", [])
    adjacent = (definition, user) in zip(block, block[1:])
    return definition if adjacent and definition.targets == variable.bindings else None


def dense_forms(function: ast.FunctionDef, job: Job) -> list[Store | Reduction]:
    found = (_store(node, job.facts) or _reduction(node, job) for node in walk_all(function.body))
    return [form for form in found if form]
