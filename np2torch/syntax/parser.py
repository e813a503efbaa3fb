"""Read Python with libcst, which knows newer syntax than the running interpreter may."""

import ast
import gc
import re
import warnings

from np2torch.syntax.errors import ParseError, TooLarge
from np2torch.syntax.limits import check_limits, with_deep_stack
from np2torch.syntax.parsed import Parsed

__all__ = ["Parsed", "parse", "parses"]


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


def parses(text: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            with_deep_stack(ast.parse, text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        try:
            parse(text)
        except (ParseError, TooLarge):
            return False
    return True


def _parse(text: str) -> Parsed:
    import libcst

    from np2torch.syntax.statements import lower_module

    parsed = Parsed(text)
    if unreadable := re.search("[\0\ud800-\udfff]", text):
        message = f"source code cannot contain {unreadable[0]!a}"
        raise parsed.error(unreadable.start(), message)
    try:
        module = libcst.parse_module(text)
    except libcst.ParserSyntaxError as error:
        message = re.sub(r"^parser error: | at byte range \S+$", "", error.message)
        raise ParseError(error.raw_line, error.raw_column + 1, message) from None
    except (libcst.CSTValidationError, libcst.CSTLogicError) as error:
        raise ParseError(1, 1, f"libcst cannot represent this file: {error}") from None
    with warnings.catch_warnings(action="ignore"):  # of invalid escapes in the user's strings
        lower_module(module, parsed)
    return parsed
