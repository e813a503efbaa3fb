"""Lower string literals. A t-string stands as the f-string that has the same fields."""

import ast
import re
from collections.abc import Callable, Sequence
from typing import Any

import libcst as cst

from np2torch.syntax.cursor import Cursor
from np2torch.syntax.lexing import with_newlines
from np2torch.syntax.parsed import Field

Lowering = Callable[[Cursor, Any], ast.expr]

_TEXT_PARTS = (cst.FormattedStringText, cst.TemplatedStringText)


def lower_string(cursor: Cursor, node: Any, expression: Lowering) -> ast.expr:
    literals: list[Any] = []
    while type(node) is cst.ConcatenatedString:
        literals.append(node.left)
        node = node.right
    literals.append(node)
    if all(type(literal) is cst.SimpleString for literal in literals):
        values = [_plain_value(cursor, literal) for literal in literals]
        return ast.Constant(
            values[0][:0].join(values), "u" if literals[0].value[0] == "u" else None
        )
    joined = _JoinedString(cursor, expression)
    for literal in literals:
        if type(literal) is cst.SimpleString:
            joined.add_text(cursor.skip(), _plain_value(cursor, literal))
        else:
            cursor.take(literal.start)
            joined.add_parts(literal.parts, literal.end, "r" in literal.start.lower())
            cursor.position = cursor.end = cursor.position + len(literal.end)
    return ast.JoinedStr(joined.values)


def _plain_value(cursor: Cursor, literal: cst.SimpleString) -> Any:
    source = literal.value
    start = cursor.take(source)
    if source[0] in "\"'" and "\\" not in source and "\r" not in source:
        quote_length = 3 if source.startswith(source[0] * 3) else 1
        return source[quote_length:-quote_length]
    return _evaluated(cursor, source, start)


def _evaluated(cursor: Cursor, literal: str, start: int) -> Any:
    try:
        return ast.literal_eval(literal)
    except SyntaxError as error:
        raise cursor.parsed.error(start, error.msg) from None


class _JoinedString:
    def __init__(self, cursor: Cursor, expression: Lowering) -> None:
        self.cursor = cursor
        self.expression = expression
        self.values: list[Any] = []

    def add_text(self, start: int, text: str) -> None:
        if self.values and type(self.values[-1]) is ast.Constant:
            last: Any = self.values[-1]
            last.value += text
            self.cursor.finish(self.cursor.reopen(last), self.cursor.parsed.span(last)[0])
        elif text:
            self.values.append(self.cursor.finish(ast.Constant(text), start))

    def add_parts(self, parts: Sequence[Any], quote: str, is_raw: bool) -> None:
        cursor = self.cursor
        for part in parts:
            start = cursor.position
            if not isinstance(part, _TEXT_PARTS):
                self._add_field(part, quote, is_raw)
                continue
            cursor.position = cursor.end = start + len(part.value)
            text = with_newlines(part.value)
            text = re.sub(r"(\\N\{.*?\})|([{}])\2", r"\1\2", text)
            if "\\" in text and not is_raw:
                escaped = re.sub(r'(\\.)|(["\\])', lambda m: m[1] or "\\" + m[2], text, flags=re.S)
                text = _evaluated(cursor, f'"""{escaped}"""', start)
            self.add_text(start, text)

    def _add_field(self, part: Any, quote: str, is_raw: bool) -> None:
        cursor = self.cursor
        start = cursor.take("{")
        label = None
        if part.equal:  # `{x=}` first prints its own text, known only once `x` has been passed
            if not self.values or type(self.values[-1]) is not ast.Constant:
                cursor.end = start
                self.values.append(cursor.finish(ast.Constant(""), start))
            label = self.values[-1]
        value = self.expression(cursor, part.expression)
        equal_sign = None
        if label:
            equal_sign = (cursor.take("="), cursor.skip())
            label.value += with_newlines(cursor.text[start + 1 : cursor.position])
        if part.conversion:
            cursor.take("!")
            cursor.take(part.conversion)
        specification = None
        if cursor.accept(":"):
            nested, nested_start = _JoinedString(cursor, self.expression), cursor.position
            nested.add_parts(part.format_spec or (), quote, is_raw)
            specification = cursor.finish(ast.JoinedStr(nested.values), nested_start)
        cursor.take("}")
        implies_repr = bool(label) and not part.conversion and not specification
        conversion = "r" if implies_repr else part.conversion
        field = ast.FormattedValue(value, ord(conversion) if conversion else -1, specification)
        self.values.append(cursor.finish(field, start, children_start=start + 1))
        cursor.parsed.fields[field] = Field(quote, equal_sign, implies_repr)
