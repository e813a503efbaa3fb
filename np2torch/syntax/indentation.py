"""Move blocks of code between the file's indentation and four spaces from column 0."""

from bisect import bisect_right

from np2torch.syntax.lexing import LogicalLine, logical_lines

FOUR_SPACES = "    "


def reindented(code: str, base: str = "", unit: str = FOUR_SPACES) -> str:
    """The code with its outermost level at `base`. Multi-line strings keep their text."""
    lines = list(logical_lines(code))
    widths = [next((len(line.indent) for line in lines if line.is_code), 0)]
    result = []
    for line in lines:
        width = len(line.indent)
        if line.is_code:
            while len(widths) > 1 and width < widths[-1]:
                widths.pop()
            if width > widths[-1]:
                widths.append(width)
        level = len(widths) if width > widths[-1] else max(bisect_right(widths, width) - 1, 0)
        result += _moved(line, base + unit * level)
    return "".join(result)


def indented(code: str) -> str:
    """The code as the body of a block; `textwrap.indent` would change multi-line strings."""
    return reindented(code, FOUR_SPACES)


def _moved(line: LogicalLine, indent: str) -> list[str]:
    old = line.indent
    moved = []
    for index, text in enumerate(line.lines):
        if index in line.in_string or not text.startswith(old):
            moved.append(text)
        else:
            moved.append(indent + text[len(old) :] if text.strip() else text.lstrip(" \t"))
    return moved
