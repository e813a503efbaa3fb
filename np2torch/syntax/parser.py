"""Read Python with libcst, which knows newer syntax than the running interpreter may."""

import contextlib
import gc
import re
import symtable
import warnings
from collections.abc import Iterator
from typing import TYPE_CHECKING

from np2torch.syntax.errors import ParseError, TooLarge
from np2torch.syntax.limits import check_limits, with_deep_stack
from np2torch.syntax.parsed import Parsed
from np2torch.syntax.reuse import UnchangedBodies

if TYPE_CHECKING:
    import libcst

__all__ = ["Parsed", "parse", "parse_again", "parses"]

_PART_CHARACTERS = 50_000
_NEXT_DEFINITION = re.compile(r"\n(?=def |class |@)")
_ERROR_NOISE = re.compile(r"^parser error: | at byte range \S+$| on line \d+")


def parse(text: str) -> Parsed:
    """Raises ParseError or TooLarge."""
    check_limits(text)
    # Collections would only visit the growing trees again and again: they hold no garbage.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return with_deep_stack(_parse, text)
    finally:
        if collecting:
            gc.enable()


def parse_again(old: Parsed, text: str, origins: list[int]) -> Parsed:
    """As `parse`, for an edited text whose lines came from these lines of the old one."""
    from np2torch.syntax.statements import lower_module

    check_limits(text)
    parsed = Parsed(text)
    unchanged = UnchangedBodies(old, parsed, origins)
    # It fails where new lines continue the last block of a body that is otherwise unchanged.
    with contextlib.suppress(ParseError), warnings.catch_warnings(action="ignore"):
        with_deep_stack(lower_module, _trees(Parsed(unchanged.hollowed_text())), parsed, unchanged)
        if not unchanged.waiting:
            return parsed
    return parse(text)


def parses(text: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            # This parses as `ast` does, without the cost of making its nodes.
            with_deep_stack(symtable.symtable, text, "<text>", "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        try:
            parse(text)
        except (ParseError, TooLarge):
            return False
    return True


def _parse(text: str) -> Parsed:
    from np2torch.syntax.statements import lower_module

    parsed = Parsed(text)
    if unreadable := re.search("[\0\ud800-\udfff]", text):
        raise parsed.error(unreadable.start(), f"source code cannot contain {unreadable[0]!a}")
    with warnings.catch_warnings(action="ignore"):  # of invalid escapes in the user's strings
        lower_module(_trees(parsed), parsed)
    return parsed


def _trees(parsed: Parsed) -> Iterator["libcst.Module"]:
    """A long text is read in parts, since libcst's tree takes several times the memory of ours."""
    text, start, size = parsed.text, 0, _PART_CHARACTERS
    while cut := _NEXT_DEFINITION.search(text, start + size):
        try:
            yield _tree(parsed, start, cut.end())
            start, size = cut.end(), _PART_CHARACTERS
        except ParseError:  # the cut is in a string or after a decorator, or the text is wrong
            size = 2 * (cut.end() - start)
    yield _tree(parsed, start, len(text))


def _tree(parsed: Parsed, start: int, end: int) -> "libcst.Module":
    import libcst

    first_line = parsed.line_of(start)
    try:
        return libcst.parse_module(parsed.text[start:end])
    except libcst.ParserSyntaxError as error:
        message = _ERROR_NOISE.sub("", error.message)
        raise ParseError(first_line + error.raw_line - 1, error.raw_column + 1, message) from None
    except (libcst.CSTValidationError, libcst.CSTLogicError) as error:
        raise ParseError(first_line, 1, f"libcst cannot represent this file: {error}") from None
