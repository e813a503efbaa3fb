"""How black spells a simple line, worked out far more cheaply than by asking it.

Outside a few doubtful constructs, black spells a line as `ast.unparse` does, whatever its spacing.
"""

import ast
import re

from np2torch.model import BlackSettings
from np2torch.syntax.walking import walk

# Where the two may disagree, apart from slices. Matched against a line with its strings emptied.
_DOUBTFUL = re.compile(
    r"""[#;{]|(?:\wf|[^\Wf])"|:=|\d(?:e\+| \.)|\b(?:lambda|yield|await)\b|\bdef .*:.*="""
    r"|(?:^|= |\b(?:in|if|del|for|with) )\(|, (?:=|in\b)"  # around a tuple
)
# Black takes the spaces out of a power of simple operands. These are the clear cases either way.
_SIMPLE_POWER = re.compile(r"((?:^return |[(\[]|[-+*/=<>,] )\w+) \*\* (?=\d)")
_OTHER_POWER = re.compile(r"(?<![)\]]) \*\* |\*\*[\d.]+ \*\*|[-+~][^ =].*\*\*")
_UNUSUAL_CHARACTER = re.compile(r"[^ -~\n]|\\")
_COMMENTED = re.compile(r"([^#\n]*)(# (?!.*type:).*\S)")
_STRING = re.compile(r'"[^"]*"')
_MISSING_ZERO = re.compile(r"(?<=\d\.)(?![\w.])|(?<![\w.])(?=\.\d)")


def simple_spelling(
    code: str, above: list[str], below: list[str], width: int, settings: BlackSettings
) -> str | None:
    """None unless it is sure and fits on a line. The lines around it make the code a module."""
    if _UNUSUAL_CHARACTER.search(code):
        return None
    comment = ""
    if commented := _COMMENTED.fullmatch(code):
        code, comment = commented[1], f"  {commented[2]}"
    if "'" in code and ('"' in code or not settings.string_normalization):
        return None
    requoted = code.replace("'", '"')
    tokens = _unspaced(_MISSING_ZERO.sub("0", requoted))
    if len(tokens) + len(comment) > width:
        return None
    try:
        tree = ast.parse("\n".join([*above, code, *below]))
    except SyntaxError:
        return None
    lines = ast.unparse(tree).replace("'", '"').split("\n")
    if len(lines) != len(above) + 1 + len(below):
        return None
    line = lines[len(above)]
    if len(line + comment) > width or _unspaced(line) != tokens:
        return None
    if 'f"' in line and not _has_same_fields(line, requoted):
        return None
    if "**" in line:
        line = _SIMPLE_POWER.sub(r"\1**", line)
        if '"' in line or _OTHER_POWER.search(line):
            return None
    if _DOUBTFUL.search(_STRING.sub('""', line)) or (":" in line[:-1] and _has_spaced_slice(tree)):
        return None
    return line + comment


def _unspaced(code: str) -> str:
    return "".join(code.split())


def _has_same_fields(line: str, code: str) -> bool:
    """Black leaves the fields of an f-string as they are, with any strings inside them."""
    strings = _STRING.findall(line)
    is_flat = all(string.count("{") == string.count("}") for string in strings)
    return is_flat and "{{" not in line and strings == _STRING.findall(code)


def _has_spaced_slice(tree: ast.AST) -> bool:
    return not all(
        _is_plain_bound(bound)
        for node in walk(tree)
        if isinstance(node, ast.Slice)
        for bound in (node.lower, node.upper, node.step)
    )


def _is_plain_bound(bound: ast.expr | None) -> bool:
    """Black puts spaces around the colons of a slice that has any other kind of bound."""
    if isinstance(bound, ast.UnaryOp) and not isinstance(bound.op, ast.Not):
        bound = bound.operand
    return bound is None or isinstance(bound, ast.Name | ast.Constant)
