"""Keep edited f-strings valid on Python 3.11, and printing what they printed."""

import ast
from collections.abc import Iterator

from np2torch.syntax.edits import Patch
from np2torch.syntax.lexing import joined, landmarks, quote_at
from np2torch.syntax.parsed import Parsed

_QUOTES = ("'", '"', "'''", '"""')


def fit_for_field(code: str, original: str, enclosing: tuple[str, ...]) -> str:
    """An expression that can stand inside f-strings with the `enclosing` quotes."""
    code = joined(code, inside_brackets=True)
    pieces, position = [], 0
    for first, start, end in landmarks(code):
        literal = code[start:end]
        if first in "\"'" and not _fits(literal, enclosing) and literal not in original:
            prefix_start = start
            while (
                prefix_start and start - prefix_start < 2 and code[prefix_start - 1] in "bfruBFRU"
            ):
                prefix_start -= 1
            respelled = _respelled(code[prefix_start:start], literal, enclosing)
            pieces += [code[position:prefix_start], respelled]
            position = end
    return "".join([*pieces, code[position:]])


def _fits(literal: str, enclosing: tuple[str, ...]) -> bool:
    return not any(text in literal for text in (*enclosing, "\\", "\n"))


def _respelled(prefix: str, literal: str, enclosing: tuple[str, ...]) -> str:
    size = len(quote_at(literal, 0))
    body = literal[size:-size]
    for quote in _QUOTES:
        if quote[0] not in body and _fits(quote + body + quote, enclosing):
            return prefix + quote + body + quote
    if "f" in prefix.lower():
        return prefix + literal
    value = ast.literal_eval(prefix + literal)
    if isinstance(value, bytes):
        return f"bytes({list(value)})"
    return f"bytes({list(value.encode())}).decode()"


def spelled_out_label(field: ast.AST, parsed: Parsed) -> Iterator[Patch]:
    """`{x=}` prints its own source, so before `x` is edited it must become `x={x!r}`."""
    quote, equal_sign, implies_repr = parsed.fields[field]
    if equal_sign is None:
        return
    start = parsed.span(field)[0]
    label = parsed.text[start + 1 : equal_sign[1]]
    for character in "\\\r\n" + quote if len(quote) == 1 else "\\":
        label = label.replace(character, "\\" + {"\r": "r", "\n": "n"}.get(character, character))
    yield Patch(start, start, label.replace("{", "{{").replace("}", "}}"))
    yield Patch(*equal_sign, "!r" if implies_repr else "")
