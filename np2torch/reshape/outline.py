"""Move statements into a private function at the top level of the module."""

import ast
import textwrap
from collections.abc import Sequence

from np2torch.analysis.liveness import Interface, walk_all
from np2torch.reshape.job import Subject


def interface_of(statements: Sequence[ast.stmt], subject: Subject) -> Interface | None:
    """None where the statements would mean something else in another function."""
    for node in walk_all(statements):
        name = node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")
        if name == "__class__" or (name.startswith("__") and not name.endswith("__")):
            return None
        if isinstance(node, ast.Constant) and node.lineno != node.end_lineno:
            return None  # indenting would change the string
        if isinstance(node, ast.Return) or node in subject.job.facts.skipped:
            return None
    return subject.liveness.interface(statements)


def indented(code: str) -> str:
    return textwrap.indent(code.strip("\n"), "    ")


def outline(
    subject: Subject,
    role: str,
    decorator: str,
    body: str,
    arguments: dict[str, str],
    outputs: Sequence[str],
    defaults: Sequence[str] = (),
) -> tuple[str, str]:
    """Define the function, and give its name and the statement that calls it.

    `arguments` maps each parameter to what the call passes for it.
    """
    job = subject.job
    owner = subject.qualname.split(".")[-2:][0] if subject.node.name[:2] == "__" else ""
    stem = (owner or subject.node.name).strip("_<>").lower()
    name = job.fresh_name(f"_{stem}_{role}" if stem != role else f"_{role}")
    results = ", ".join(outputs)
    lines = [f"@{decorator}", f"def {name}({', '.join([*arguments, *defaults])}):", indented(body)]
    if outputs:
        lines.append(f"    return {results}")
    anchor: ast.AST = subject.node
    while (parent := job.parsed.parent(anchor)) is not job.parsed.tree:
        assert parent is not None
        anchor = parent
    assert isinstance(anchor, ast.stmt)
    job.editor.insert_before(anchor, "\n".join(lines))
    call = f"{name}({', '.join(arguments.values())})"
    return name, f"{results} = {call}" if outputs else call
