"""Do no harm: a loop that stays sequential, over entries or rows, runs on a NumPy view."""

import ast

from np2torch.analysis import values as vl
from np2torch.analysis.fusion import trip_count
from np2torch.analysis.liveness import LOOPS, names_bound, names_read, walk_all
from np2torch.reshape.decorators import out_argument
from np2torch.reshape.job import Subject, reserved
from np2torch.reshape.outline import interface_of, outline
from np2torch.reshape.portable import NAMESPACE, Portable
from np2torch.syntax.editor import Editor

_MANY_STEPS = 32


def move_to_host(
    loop: ast.For | ast.While, subject: Subject, is_inner: bool, gathers: bool = False
) -> bool:
    """`gathers`: it is moved for its masks, which only the CPU kernels of torch are slow at."""
    job = subject.job
    portable = Portable(job, loop)
    interface = interface_of([loop], subject) if portable.accepts([loop]) else None
    # Each call goes through the whole list, which a loop round this one keeps growing.
    if interface is None or (portable.appends and is_inner):
        return False
    owners = {source.partition(".")[0] for source in portable.handed.values() if "." in source}
    arguments = {name: name for name in interface.inputs if name not in owners} | portable.handed
    editor = Editor(job.parsed)
    portable.apply(editor)
    parts = [editor.statement_code([node]) for node in (*portable.callees, loop)]
    written = _written(loop, portable, subject)
    settings = [f'"{name}"' for name, source in arguments.items() if source in written]
    if _is_long(loop, subject):
        settings.append("long=True")
    if gathers:
        settings.append("cpu_only=True")
    settings += [f"{name}={helper}" for name, helper in sorted(portable.on_torch.items())]
    decorator = f"{reserved('on_host')}({', '.join(settings)})"
    defaults = [f"{NAMESPACE}={reserved('host_numpy')}"] if portable.on_torch else []
    body = "\n\n".join(part.strip("\n") for part in parts)
    name, call = outline(subject, "loop", decorator, body, arguments, interface.outputs, defaults)
    job.editor.replace_statement(loop, call)
    where = f"`{name}`, which runs on a NumPy view unless gradients are needed"
    how = "keeps selecting by masks" if gathers else "goes step by step over little data"
    job.note(loop, "slow-loop", f"this loop {how}, so it became {where}")
    for node, code in portable.reported:
        job.note(node, code, f"`{job.parsed.source(node)}` is kept as it is, in `{name}`")
    return True


def _is_long(loop: ast.For | ast.While, subject: Subject) -> bool:
    """Whether it may take many steps though no argument is large."""
    facts = subject.job.facts
    for inner in ast.walk(loop):
        if isinstance(inner, ast.While):
            parts = [facts.value(node) for node in ast.walk(inner.test)]
            if isinstance(inner.test, ast.Constant) or any(
                p.may_be(vl.FLOAT) and not p.may_be(vl.STR) for p in parts
            ):
                return True
        if isinstance(inner, LOOPS) and (trip_count(inner, facts) or 0) >= _MANY_STEPS:
            return True
    return False


def _written(loop: ast.stmt, portable: Portable, subject: Subject) -> set[str]:
    """The names and attributes through which the loop may write, or of which it writes a view."""
    facts = subject.job.facts
    nodes = list(walk_all([loop, *portable.callees]))
    targets: list[ast.expr] = [n.target for n in nodes if isinstance(n, ast.AugAssign)]
    targets += [n for n in nodes if isinstance(n, ast.Subscript) and isinstance(n.ctx, ast.Store)]
    targets += [n.value for n in nodes if isinstance(n, ast.Attribute) and n.attr == "append"]
    targets += [out for node in nodes if (out := out_argument(node, subject.job))]
    written = {_root(target) for target in targets if not _is_number(target, subject)}
    for _ in range(len(nodes)):
        before = len(written)
        for node in nodes:
            if isinstance(node, ast.Assign | ast.For):
                bound = names_bound(node.targets if isinstance(node, ast.Assign) else [node.target])
                if bound & written:
                    written |= _viewed(node.value if isinstance(node, ast.Assign) else node.iter)
            elif isinstance(node, ast.Call):
                for callee in facts.callees(node):
                    if written & {parameter.arg for parameter in callee.node.args.args}:
                        written |= _viewed(node)
        if len(written) == before:
            break
    return written


def _is_number(target: ast.expr, subject: Subject) -> bool:
    return isinstance(target, ast.Name) and subject.job.facts.value(target).only(vl.NUMBER)


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Subscript) or getattr(node, "attr", "") in ("T", "real"):
        node = node.value  # type: ignore[attr-defined]
    return ast.unparse(node)


def _viewed(node: ast.expr) -> set[str]:
    if isinstance(node, ast.BinOp | ast.UnaryOp | ast.Compare | ast.Constant):
        return set()
    if isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
        return {_root(node)} | (set() if _root(node).isidentifier() else names_read([node]))
    inner = [
        getattr(child, "value", child) if isinstance(child, ast.keyword) else child
        for child in ast.iter_child_nodes(node)
    ]
    return set().union(*(_viewed(child) for child in inner if isinstance(child, ast.expr)))
