"""What the transformations of one module share."""

import ast
from functools import cached_property
from itertools import count

from np2torch.analysis.facts import Facts
from np2torch.analysis.grain import Grains, literal_size
from np2torch.analysis.liveness import Liveness
from np2torch.analysis.names import RESERVED
from np2torch.model import Options, Unit
from np2torch.report.findings import Finding
from np2torch.syntax.editor import Editor
from np2torch.syntax.parsed import Parsed
from np2torch.syntax.walking import walk


def reserved(name: str) -> str:
    """A runtime helper, or a name in `numpy`, `torch` or `math`, for the translator to import."""
    return f"{RESERVED}.{name}"


class Job:
    def __init__(self, parsed: Parsed, facts: Facts, editor: Editor, unit: Unit, options: Options):
        self.parsed, self.facts, self.editor = parsed, facts, editor
        self.unit, self.options = unit, options
        self.findings: list[Finding] = []
        self.compiled: set[str] = set()
        self._subjects: dict[ast.FunctionDef, Subject] = {}

    def subject(self, function: ast.FunctionDef) -> "Subject":
        if function not in self._subjects:
            self._subjects[function] = Subject(function, self)
        return self._subjects[function]

    def note(self, node: ast.stmt | ast.expr, code: str, message: str) -> None:
        position = node.lineno, node.col_offset + 1
        self.findings.append(Finding(self.unit.path, *position, code, "note", message))

    @cached_property
    def _taken(self) -> set[str]:
        return set(self.facts.names)

    def fresh_name(self, wanted: str) -> str:
        candidates = (wanted if number == 1 else f"{wanted}_{number}" for number in count(1))
        name = next(name for name in candidates if name not in self._taken)
        self._taken.add(name)
        return name


class Subject:
    """One function, with the analyses of it that have been needed so far."""

    def __init__(self, node: ast.FunctionDef, job: Job) -> None:
        self.node, self.job = node, job
        self.qualname = job.facts.functions[node].qualname

    @cached_property
    def liveness(self) -> Liveness:
        return Liveness(self.node, self.job.parsed)

    @cached_property
    def grains(self) -> Grains:
        return Grains(self.node, self.job.facts)

    @cached_property
    def has_tiny_arrays(self) -> bool:
        facts = self.job.facts
        calls = (node for node in walk(self.node) if isinstance(node, ast.Call))
        makes_one = any(literal_size(call, facts) is not None for call in calls)
        return makes_one and self.grains.only_tiny_arrays()
