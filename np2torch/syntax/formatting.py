"""Format single statements and headers with black, as it would at their indentation.

Black's own line ranges re-indent neighbouring lines and cost a pass over the whole file.
"""

import re
import warnings
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from np2torch.model import BlackSettings
from np2torch.syntax.indentation import FOUR_SPACES
from np2torch.syntax.lexing import NEWLINE, LogicalLine, logical_lines, outline, with_newlines
from np2torch.syntax.spelling import simple_spelling

# Black's time grows faster than a statement's length, and one this long was not written by hand.
MAX_FORMATTED_CHARACTERS = 5_000

_NARROWEST_LINE = 20
_KEYWORD = re.compile(r"@|\w*")
_BLOCK_KEYWORDS = frozenset(
    [
        "if",
        "elif",
        "else",
        "for",
        "while",
        "with",
        "try",
        "except",
        "finally",
        "def",
        "class",
        "async",
    ]
)
_STRING_STATEMENT = re.compile(r'\w*""')


class _Job(NamedTuple):
    """A logical line within the least code that makes it a module."""

    number: int  # of the statement
    module: str
    position: int  # of the line among the module's logical lines
    size: int  # how many logical lines the module has


def formatted(
    statements: Sequence[LogicalLine], unit: str, settings: BlackSettings
) -> list[LogicalLine]:
    """One that black cannot or should not format comes back as it is."""
    results = list(statements)
    batches: dict[int, list[_Job]] = defaultdict(list)  # by the width that is left of a line
    with warnings.catch_warnings(action="ignore"):
        for index, statement in enumerate(statements):
            code = with_newlines("".join(statement.lines)).strip()
            width = settings.line_length - len(statement.indent.expandtabs(4))
            job = _job(index, code, width, settings)
            if isinstance(job, str):
                results[index] = _placed(next(iter(logical_lines(f"{job}\n"))), statement, unit)
            elif job:
                is_nested = job.module.startswith("match _:")
                batches[max(width + 4 * is_nested, _NARROWEST_LINE)].append(job)
    for width, jobs in batches.items():
        for job, line in _run_black(jobs, width, settings):
            results[job.number] = _placed(line, statements[job.number], unit)
    return results


def _job(index: int, code: str, width: int, settings: BlackSettings) -> _Job | str | None:
    """Work for black, the formatted line if that is known without it, or None to leave it."""
    if len(code) > MAX_FORMATTED_CHARACTERS:
        return None
    shape = outline(code)
    keyword = _KEYWORD.findall(code)[0]
    is_header = shape.endswith(":")
    is_one_liner = ";" in shape or (
        not is_header and (keyword in _BLOCK_KEYWORDS or re.match(r"case\b[^=]*:", shape))
    )
    if is_one_liner or keyword in ("else", "try", "finally") or _STRING_STATEMENT.fullmatch(shape):
        return None
    above, below = [], ["    pass"] if is_header else []
    if keyword == "@":
        below = ["def _():", "    pass"]
    elif keyword == "elif":
        above = ["if _:", "    pass"]
    elif keyword == "except":
        above = ["try:", "    pass"]
    elif keyword == "match" and is_header:
        below = ["    case _:", "        pass"]
    elif keyword == "case" and is_header:
        return _Job(index, f"match _:\n    {code}\n        pass\n", 1, 3)
    if line := simple_spelling(code, above, below, width, settings):
        return None if line == code else line
    module = "\n".join([*above, code, *below, ""])
    return _Job(index, module, len(above), len(above) + 1 + len(below))


def _run_black(
    jobs: list[_Job], width: int, settings: BlackSettings
) -> list[tuple[_Job, LogicalLine]]:
    import black

    mode = black.Mode(
        target_versions={black.TargetVersion.PY311},  # or it would depend on the batch
        line_length=width,
        string_normalization=settings.string_normalization,
        magic_trailing_comma=settings.magic_trailing_comma,
        preview=settings.preview,
    )
    try:
        text = black.format_str("".join(job.module for job in jobs), mode=mode)
    except (black.InvalidInput, RecursionError):
        text = ""
    lines = [line for line in logical_lines(text) if line.lines[0].strip()]
    if len(lines) != sum(job.size for job in jobs):
        # Halve the batch until the statement that black cannot take is alone.
        halves = (jobs[: len(jobs) // 2], jobs[len(jobs) // 2 :]) if len(jobs) > 1 else ()
        return [result for half in halves for result in _run_black(half, width, settings)]
    results, start = [], 0
    for job in jobs:
        results.append((job, lines[start + job.position]))
        start += job.size
    return results


def _placed(line: LogicalLine, original: LogicalLine, unit: str) -> LogicalLine:
    """Black's output with the indentation and line ends of the file."""
    newline = NEWLINE.findall(original.lines[-1])[-1]
    texts = []
    for index, text in enumerate(line.lines):
        if index not in line.in_string and text.strip():
            levels = (len(text) - len(text.lstrip(" ")) - len(line.indent)) // len(FOUR_SPACES)
            text = original.indent + unit * levels + text.lstrip(" ")
        texts.append(with_newlines(text, newline))
    return LogicalLine(texts, line.in_string)
