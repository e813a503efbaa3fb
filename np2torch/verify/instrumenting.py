"""Writes the recorder's decorators into the text of the scratch copies."""

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from np2torch.project.documents import Module
from np2torch.project.errors import ProjectError, Refusal
from np2torch.project.plan import Change
from np2torch.syntax.errors import ParseError, TooLarge
from np2torch.syntax.parser import Parsed, parse
from np2torch.verify.functions import (
    MODULE,
    Function,
    Label,
    SharedVariables,
    clock_variables,
    code_digest,
    definitions,
    touched,
)
from np2torch.verify.versions import Versions

# `probed` is the original, with its arithmetic open to disturbance.
Side = Literal["original", "converted", "probed"]
Edit = tuple[int, int, str]

RECORDER_PACKAGE = "np2torch_recorder"
LOADER_FILE = "load_recorder.py"
_RECORDER, _FRAME = "__np2torch_recorder__", "__np2torch_frame__"
_ROUNDS = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow, ast.MatMult)
_UNEVALUATED = ("annotation", "returns", "decorator_list", "type_params", "pattern")


class Instrumenter:
    def __init__(self, versions: Versions) -> None:
        self.functions: list[Function] = []
        self._modules = {
            change.path: _WatchedModule(change, versions, self.functions)
            for change in versions.watched
        }
        self._changes = versions.changes

    def digests(self) -> dict[str, tuple[str, str]]:
        """Of each module's original and converted code."""
        return {
            module.name: (code_digest(module.before.tree), code_digest(module.after.tree))
            for module in self._modules.values()
        }

    def files(self, side: Side, tools: Path) -> dict[Path, bytes | None]:
        """What to put in place of the project's files. The recorder is in `tools`."""
        files = {c.path: c.after if side == "converted" else c.before for c in self._changes}
        return files | {path: module.text(side, tools) for path, module in self._modules.items()}


class _WatchedModule:
    def __init__(self, change: Change, versions: Versions, functions: list[Function]) -> None:
        """Adds its functions to `functions`, where their positions become their numbers."""
        self.name = change.path.relative_to(versions.root).as_posix()
        self._old, self.before = self._read(change.before)
        self._new, self.after = self._read(change.after)
        self._old_nodes, self._new_nodes = definitions(self.before.tree), definitions(
            self.after.tree
        )
        self._number = len(functions)
        functions.append(Function(self.name, MODULE, 1, (), clock_variables(self.before.tree)))
        self._numbers: dict[Label, int] = {}
        shared = SharedVariables(self.before.tree)
        for label in touched(self.before, self.after):
            node = self._old_nodes[label]
            line = (self._new_nodes[label] if versions.from_saved else node).lineno
            names = tuple(arg.arg for arg in (*node.args.posonlyargs, *node.args.args))
            self._numbers[label] = len(functions)
            functions.append(Function(self.name, label[0], line, names, shared.of(node)))

    def _read(self, data: bytes | None) -> tuple[Module, Parsed]:
        try:
            document = Module(data or b"")
            return document, parse(document.text)
        except (ParseError, Refusal) as error:
            raise ProjectError(f"{self.name}:{error.line}: {error.message}") from error
        except TooLarge as error:
            raise ProjectError(f"{self.name}: {error.message}") from error

    def text(self, side: Side, tools: Path) -> bytes:
        is_new = side == "converted"
        parsed, nodes = (self.after, self._new_nodes) if is_new else (self.before, self._old_nodes)
        edits = [_prologue(parsed, self._number, tools)]
        for label, number in self._numbers.items():
            edits.append(_decorator(parsed, nodes[label], self._old_nodes[label], number))
        if side == "probed":
            edits += _jitters(parsed, parsed.tree, {nodes[label] for label in self._numbers})
        text = f"{_applied(parsed.text, edits)}\n{_RECORDER}.end({_FRAME})\n"
        return (self._new if is_new else self._old).encode(text)


def _prologue(parsed: Parsed, number: int, tools: Path) -> Edit:
    """The loader is named by its path, for a process that has dropped PYTHONPATH."""
    loader = f"__import__('runpy').run_path({ascii(str(tools / LOADER_FILE))})['recorder']"
    code = f"{_RECORDER} = {loader}; {_FRAME} = {_RECORDER}.enter({number}, globals())"
    body = parsed.tree.body
    preamble = body[: ast.get_docstring(parsed.tree) is not None]
    preamble += [each for each in body if getattr(each, "module", None) == "__future__"]
    if preamble:
        offset, code = parsed.span(preamble[-1])[1], f"; {code}"
    elif body and not hasattr(body[0], "body") and not isinstance(body[0], ast.Match):
        offset, code = parsed.start(body[0]), f"{code}; "
    else:  # below a shebang or a coding line
        last_comment = max([n for n in (1, 2) if parsed.line(n).startswith("#")], default=0)
        above = min(last_comment + 1, body[0].lineno) if body else last_comment + 1
        offset, code = parsed.line_start(above), f"{code}\n"
    return offset, offset, code


def _decorator(parsed: Parsed, node: ast.FunctionDef, old: ast.FunctionDef, number: int) -> Edit:
    """Goes below the user's own decorators, and above those that the conversion added."""
    added = node.decorator_list[len(old.decorator_list) :]
    line = added[0].lineno if added else node.lineno
    text = parsed.line(line)
    indent = text[: len(text) - len(text.lstrip())]
    decorator = f"{indent}@{_RECORDER}.watch({number})\n"
    # In place of a blank line where possible, so that tracebacks keep their line numbers.
    fills_blank = line > 1 and not parsed.line(line - 1).strip()
    start = parsed.line_start(line - fills_blank)
    return start, parsed.line_start(line), decorator


def _jitters(parsed: Parsed, node: ast.AST, watched: set[ast.FunctionDef]) -> Iterator[Edit]:
    """Passes each result of arithmetic or of a call through the recorder, outermost first."""
    if isinstance(node, ast.JoinedStr) or (
        isinstance(node, ast.FunctionDef) and node not in watched
    ):
        return
    how = None
    if isinstance(node, ast.BinOp) and isinstance(node.op, _ROUNDS):
        how = "rounded"
    elif isinstance(node, ast.Call):
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
        how = "uninitialised" if name in ("empty", "empty_like") else "returned"
    if how:
        yield parsed.span(node)[0], parsed.span(node)[0], f"{_RECORDER}.jitter({how!r}, "
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and field not in _UNEVALUATED:
                yield from _jitters(parsed, child, watched)
    if how:
        yield parsed.span(node)[1], parsed.span(node)[1], ")"


def _applied(text: str, edits: list[Edit]) -> str:
    """Edits at one offset keep their order."""
    pieces, done = [], 0
    for start, end, new in sorted(edits, key=lambda edit: edit[0]):
        pieces += [text[done:start], new]
        done = end
    return "".join([*pieces, text[done:]])
