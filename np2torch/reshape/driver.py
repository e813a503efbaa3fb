"""Reshape NumPy source, before it is translated, so that the port runs fast."""

import ast
from dataclasses import dataclass, field

from np2torch.analysis.facts import Facts, FunctionFacts
from np2torch.analysis.heat import Heat
from np2torch.analysis.names import HELPERS
from np2torch.model import Options, Unit
from np2torch.report.findings import Finding
from np2torch.reshape.fusable import Fuser
from np2torch.reshape.hot import compile_if_hot
from np2torch.reshape.job import Job, Subject
from np2torch.reshape.loops import Loops, outermost_loops
from np2torch.reshape.steps import Stepper
from np2torch.syntax.editor import Editor
from np2torch.syntax.parsed import Parsed


@dataclass
class Reshaped:
    findings: list[Finding] = field(default_factory=list)
    compiled: set[str] = field(default_factory=set)  # by qualified name


def reshape(parsed: Parsed, facts: Facts, editor: Editor, unit: Unit, options: Options) -> Reshaped:
    job = Job(parsed, facts, editor, unit, options)
    heat, fuser = Heat(parsed, facts, unit), Fuser(job)
    for node, function in facts.functions.items():
        if isinstance(node, ast.FunctionDef) and _is_open_to_change(function):
            _reshape_function(job.subject(node), heat, fuser)
    return Reshaped(job.findings, job.compiled)


def _is_open_to_change(function: FunctionFacts) -> bool:
    """Torch code is left alone, whether a person wrote it or an earlier conversion."""
    marks = (f"{HELPERS}.", "torch.")
    was_converted = any(name.startswith(marks) for name in function.outermost.decorators)
    return function.converts and function.may_reshape and not function.native and not was_converted


def _reshape_function(subject: Subject, heat: Heat, fuser: Fuser) -> None:
    job, node = subject.job, subject.node
    compiles = job.options.compile != "never"
    if (compiles and compile_if_hot(subject, heat, fuser)) or not job.options.optimize:
        return
    loops = list(outermost_loops(node.body))
    if not loops:
        return _note_tiny_arrays(subject)
    always = job.options.compile == "always"
    is_hot = always or heat.may_guess or heat.known_reason(job.facts.functions[node])
    treatment = Loops(subject, Stepper(subject, fuser, always) if compiles and is_hot else None)
    for loop in loops:
        treatment.treat(loop)
    if subject.qualname in job.compiled:
        for statement in node.body:
            fuser.remove_dead_copy(statement, subject)


def _note_tiny_arrays(subject: Subject) -> None:
    if subject.has_tiny_arrays:
        message = f"`{subject.qualname}` works on tiny arrays, where torch is slower than NumPy"
        subject.job.note(subject.node, "tiny-arrays", message)
