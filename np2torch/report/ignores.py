"""`# np2torch: ignore[CODE]` comments."""

import contextlib
import io
import re
import tokenize
from collections.abc import Iterator

from np2torch.project.errors import suggestion
from np2torch.report.findings import Finding

_IGNORE = re.compile(r"#\s*np2torch:\s*ignore\b(?:\s*\[([^\]]*)\])?")
_EVERY_CODE = "*"
_LAYOUT = (tokenize.NL, tokenize.INDENT, tokenize.DEDENT)


def without_ignored(path: str, text: str, findings: list[Finding]) -> list[Finding]:
    """The findings that no comment silences, and one more for each code that does not exist."""
    if not _IGNORE.search(text):
        return findings
    from np2torch.report.codes import CODES

    ignored: dict[int, set[str]] = {}
    mistakes = []
    for comment, lines in _comments(text):
        if match := _IGNORE.search(comment.string):
            codes = {_EVERY_CODE} if match[1] is None else set(re.findall(r"[^\s,]+", match[1]))
            for line in lines:
                ignored.setdefault(line, set()).update(codes)
            for code in codes - CODES.keys() - {_EVERY_CODE}:
                line, column = comment.start
                message = f"`{code}` is not a finding code.{suggestion(code, CODES)}"
                mistakes.append(Finding(path, line, column + 1, "unknown-code", "warning", message))
    return mistakes + [
        finding
        for finding in findings
        if finding.severity == "error"
        or not ignored.get(finding.line, set()) & {finding.code, _EVERY_CODE}
    ]


def _comments(text: str) -> Iterator[tuple[tokenize.TokenInfo, range]]:
    """Each comment, with the lines of the statement that it is in or, failing that, above."""
    pending: list[tokenize.TokenInfo] = []
    first = None
    # The running Python may not know the file's newer syntax; comments up to there still count.
    with contextlib.suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(text, newline=None).readline):
            if token.type == tokenize.COMMENT:
                pending.append(token)
            elif token.type == tokenize.NEWLINE and first is not None:
                yield from ((comment, range(first, token.start[0] + 1)) for comment in pending)
                pending, first = [], None
            elif first is None and token.type not in _LAYOUT:
                first = token.start[0]
