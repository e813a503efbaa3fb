"""IPython's additions to Python, hidden from the translator and put back afterwards."""

import ast
import io
import re
import tokenize

from np2torch.project.errors import Refusal

_CELLS_OF_PYTHON = re.compile(r"\s*%%(time|timeit|capture|prun|memit)\b")
_MAGIC = re.compile(
    r"(?P<indent>[ \t]*)(?:"
    r"(?P<target>[\w.]+(?:\s*,\s*[\w.]+)*\s*=\s*)?[%!].*"
    r"|\?.*|[\w.*]+\?\??\s*"
    r"|(?:pip|conda|cd|ls|cat|mkdir|run|env|load_ext|matplotlib)[ ]+(?!(?:if|in|is|and|or|not)\b)"
    r"(?:[\w~$\"']|-+[a-zA-Z]|\.*/|\.\.).*"
    r")",
    re.DOTALL,
)
# A magic whose argument is a statement, which has to be converted with the rest.
_TIMED = re.compile(
    r"(?P<indent>[ \t]*)(?P<prefix>(?:\w+\s*=\s*)?%(?:timeit|time|prun|memit)"
    r"(?:\s+-[nrpsl]\s*\w+|\s+-[a-zA-Z]\b)*\s+)(?P<code>.+)"
)
_MASKED = re.compile(r"^.*\bnp2torch_magic_(\d+)\b.*$", re.MULTILINE)
_MASKED_TIMED = re.compile(
    r"^([ \t]*)# np2torch_timed_(\d+)\n(.*?)\n[ \t]*# np2torch_timed_end$", re.MULTILINE | re.DOTALL
)


class Magics:
    """The magics of one notebook."""

    def __init__(self) -> None:
        self._hidden: list[str] = []

    def mask(self, source: str) -> list[tuple[int, str]] | None:
        """Lines of Python, each with its index in the cell. None if the cell is not Python."""
        if source.lstrip().startswith("%%") and not _CELLS_OF_PYTHON.match(source):
            return None
        masked: list[tuple[int, str]] = []
        lines = enumerate(source.split("\n"))
        settled = 0
        for index, line in lines:
            magic = _MAGIC.fullmatch(line)
            if not magic or _is_unfinished([text for _, text in masked[settled:]]):
                masked.append((index, line))
                continue
            while line.endswith("\\") and (following := next(lines, None)):
                line += "\n" + following[1]
            masked += [(index, text) for text in self._stand_in(line, magic)]
            settled = len(masked)
        return masked

    def are_intact(self, text: str) -> bool:
        """Whether the converted text still has a stand-in for every magic."""
        numbers = {*_MASKED.findall(text), *(found[1] for found in _MASKED_TIMED.findall(text))}
        return len(numbers) == len(self._hidden)

    def restore(self, text: str) -> str:
        text = _MASKED_TIMED.sub(self._restore_timed, text)
        return _MASKED.sub(lambda match: self._hidden[int(match[1])], text)

    def _stand_in(self, line: str, magic: re.Match[str]) -> list[str]:
        number, indent = len(self._hidden), magic["indent"]
        self._hidden.append(line)
        timed = _TIMED.fullmatch(line)
        if timed and _one_line(timed["code"]):
            lines = [f"# np2torch_timed_{number}", timed["code"], "# np2torch_timed_end"]
            return [indent + text for text in lines]
        # Naming NumPy keeps its import for the magic.
        names = ", ".join(sorted(set(re.findall(r"\b(np|numpy)\b(?=[.?])", line))))
        if not (indent or names or magic["target"]):
            # Not a statement, so new imports go below a leading `%pip install`, not above it.
            return [f"# np2torch_magic_{number}"]
        return [f"{indent}{magic['target'] or ''}np2torch_magic_{number}({names})"]

    def _restore_timed(self, match: re.Match[str]) -> str:
        timed = _TIMED.fullmatch(self._hidden[int(match[2])])
        assert timed is not None
        code = _one_line(re.sub(f"(?m)^{match[1]}", "", match[3]).strip())
        if code is None:
            raise Refusal("internal-error", f"`{timed[0].strip()}` no longer fits on one line.")
        return timed["indent"] + timed["prefix"] + code


def _one_line(code: str) -> str | None:
    """Simple statements on a single line, or None if the code is anything else."""
    try:
        statements = ast.parse(code).body
    except (SyntaxError, ValueError, RecursionError):
        return None
    if not statements or any(hasattr(statement, "body") for statement in statements):
        return None
    return "; ".join(map(ast.unparse, statements)) if "\n" in code else code


def _is_unfinished(lines: list[str]) -> bool:
    """Whether the next line continues a bracket, a string or a backslash."""
    text = "".join(line.lstrip() + "\n" for line in lines)
    try:
        for _ in tokenize.generate_tokens(io.StringIO(text).readline):
            pass
    except (tokenize.TokenError, SyntaxError):
        return True
    return False
