"""Put `torch.compile` on the functions that are hot."""

import ast

from np2torch.analysis.fusion import is_short, is_undecorated
from np2torch.analysis.heat import SEVERAL, Heat
from np2torch.analysis.liveness import LOOPS, walk_all
from np2torch.reshape.decorators import PLAIN_COMPILE, guarded_compile, may_write
from np2torch.reshape.fusable import Fuser
from np2torch.reshape.job import Subject


def compile_if_hot(subject: Subject, heat: Heat, fuser: Fuser) -> bool:
    job, node = subject.job, subject.node
    function = job.facts.functions[node]
    if reason := heat.known_reason(function):
        return _compile_known(subject, fuser, reason)
    always = job.options.compile == "always"
    guesses = always or (job.options.optimize and heat.may_guess)
    if not guesses or not is_undecorated(node, job.facts) or _is_nested(subject):
        return False
    reason = "`--compile always` asks for it" if always else heat.likely_reason(function)
    if not reason or fuser.fusion.function_break(node):
        return False
    operations = fuser.fusion.operations(node.body)
    if operations < SEVERAL or not (always or _suits_large_arrays(subject, fuser)):
        return False
    when = "" if always else " for large arrays"
    # Guarded even then, so that what the compiler fails on runs eagerly.
    options = {"step": heat.is_loop_body(function), "always": always}
    _decorate(subject, fuser, options, False, f"{when}: {operations} operations fuse, and {reason}")
    return True


def _suits_large_arrays(subject: Subject, fuser: Fuser) -> bool:
    body, fusion = subject.node.body, fuser.fusion
    mostly_fuses = fusion.operations(body) >= SEVERAL * (1 + fusion.unfused_calls(body))
    is_formula = not fusion.shows_arrays(fuser.reached(body))
    return mostly_fuses and not is_formula and not subject.has_tiny_arrays


def _is_nested(subject: Subject) -> bool:
    """Each call of the function round it would compile it anew."""
    return "<locals>" in subject.qualname


def _compile_known(subject: Subject, fuser: Fuser, reason: str) -> bool:
    job = subject.job
    for part in walk_all(subject.node.body):
        unrolls = isinstance(part, LOOPS) and not is_short(part, job.facts)
        if unrolls or isinstance(part, ast.Yield | ast.YieldFrom):
            why = "the compiler would unroll this loop" if unrolls else "it is a generator"
            job.note(part, "not-compiled", f"`{subject.qualname}` is not compiled whole: {why}")  # type: ignore[arg-type]
            return False
    _decorate(subject, fuser, {"always": True}, True, f": {reason}")
    return True


def _decorate(
    subject: Subject, fuser: Fuser, options: dict[str, bool], plain: bool, reason: str
) -> None:
    job, node = subject.job, subject.node
    reached = fuser.reached(node.body)
    fuser.prepare(node.body, subject)
    # Unguarded, a graph that writes goes wrong on overlapping arguments, and may on copies.
    copies = any(getattr(part, "attr", "") in ("copy", "array") for part in walk_all(reached))
    if plain and not (may_write(reached, job) and (copies or len(node.args.args) > 1)):
        decorator = PLAIN_COMPILE
    else:
        decorator = guarded_compile(reached, job, options, node)
    job.editor.add_decorator(node, decorator)
    job.compiled.add(subject.qualname)
    job.note(node, "compiled", f"`{subject.qualname}` is compiled{reason}")
