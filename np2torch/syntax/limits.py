"""How large and how deeply nested a module may be, and a stack that is enough for that."""

import re
import sys
import threading
from collections.abc import Callable
from itertools import accumulate
from typing import Any, TypeVar

from np2torch.syntax.errors import TooLarge
from np2torch.syntax.lexing import COMMENT, STRING, has_fields

MAX_CHARACTERS = 20_000_000
MAX_TOKENS = 1_000_000
MAX_BRACKET_DEPTH = 200  # Python's own limit
MAX_BLOCK_DEPTH = 100  # likewise
MAX_CHAIN = 100_000  # operators, calls and subscripts that nest in one expression
MAX_BRANCHES = 5_000  # of one `if` statement

_STACK_BYTES = 512 * 2**20  # address space: only the pages that are used take memory
_RECURSION_LIMIT = 1_000_000
_HARMLESS_STRING_LENGTH = 1_000
_LAMBDA_WEIGHT = 10  # in operators, by the memory that libcst takes for it

_STRING_OR_COMMENT = re.compile(f"{STRING}|{COMMENT}", re.DOTALL)
_BRACKET = re.compile(r"[][(){}]")
_TOKEN = re.compile(r"\d[\w.]*|\w+|[\r\n][ \t]*|\S")
_STEP = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_CHAINING = frozenset([*"+-*/%@&|^~<>.", "and", "or", "not", "if", "for", "await"])

_T = TypeVar("_T")
_thread = threading.local()
_settings_lock = threading.Lock()
_recursion_limits: list[int] = []  # what each running deep thread found


def with_deep_stack(function: Callable[..., _T], *args: Any) -> _T:
    """Call `function` where it can recurse over any tree that is within the limits."""
    if getattr(_thread, "is_deep", False):
        return function(*args)
    results: list[_T] = []
    errors: list[BaseException] = []

    def run() -> None:
        _thread.is_deep = True
        with _settings_lock:
            _recursion_limits.append(sys.getrecursionlimit())
            sys.setrecursionlimit(_RECURSION_LIMIT)
        try:
            results.append(function(*args))
        except BaseException as error:
            errors.append(error)
        finally:
            with _settings_lock:
                sys.setrecursionlimit(_recursion_limits.pop())

    thread = threading.Thread(target=run, daemon=True)  # so that Ctrl-C does not wait for it
    with _settings_lock:
        usual_size = threading.stack_size(_STACK_BYTES)
        try:
            thread.start()
        finally:
            threading.stack_size(usual_size)
    thread.join()
    if errors:
        raise errors.pop()
    return results.pop()


def check_limits(text: str) -> None:
    """Raise TooLarge for a text that could exhaust the parser's stack or the memory."""
    _require(len(text), MAX_CHARACTERS, "characters")
    code = _STRING_OR_COMMENT.sub(_skeleton, text)
    if len(code) > MAX_TOKENS:
        _require(_TOKEN.subn("", code, MAX_TOKENS + 1)[1], MAX_TOKENS, "tokens")
    depths = accumulate(map(_STEP.__getitem__, _BRACKET.findall(code)))
    _require(max(depths, default=0), MAX_BRACKET_DEPTH, "nested brackets")
    if (
        len(code) > MAX_CHAIN
        or code.count("elif") > MAX_BRANCHES
        or re.search(rf"\n[ \t]{{{MAX_BLOCK_DEPTH}}}", code)
    ):
        _check_chains(code)


def _require(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise TooLarge(f"the file has more than {limit:,} {what}")


def _skeleton(match: re.Match[str]) -> str:
    """What of a string or comment can nest: only the fields of a long f-string."""
    start, end = match.span()
    if match.string[start] == "#":
        return ""
    if end - start <= _HARMLESS_STRING_LENGTH or not has_fields(match.string, start):
        return " 0"
    fields, depth = [], 0
    for piece in re.findall(r"\{\{|[{}]|[^{}]+", match[0]):
        if depth or piece == "{":
            fields.append(piece)
            depth += piece.count("{") - piece.count("}")
    return f"({','.join(fields)})"


def _check_chains(code: str) -> None:
    """Measure the nesting that needs no brackets: operator chains, blocks and `elif`s."""
    enclosing: list[int] = []  # the chain's length at each open bracket
    chain = lambdas = 0
    indents, branches = [0], [0]
    previous = "\n"
    for token in _TOKEN.findall(code.replace("\\\r\n", " ").replace("\\\n", " ")):
        if previous[0] in "\r\n" and token[0] not in "\r\n" and not enclosing:
            chain = lambdas = 0
            while len(previous) - 1 < indents[-1]:
                del indents[-1], branches[-1]
            if len(previous) - 1 > indents[-1]:
                indents.append(len(previous) - 1)
                branches.append(0)
                _require(len(indents), MAX_BLOCK_DEPTH, "nested blocks")
            branches[-1] = branches[-1] + 1 if token == "elif" else 0
            _require(branches[-1], MAX_BRANCHES, "branches in one `if` statement")
        previous = token
        if token in _CHAINING:
            chain += 1
        elif token == ",":
            chain = enclosing[-1] if enclosing else 0
        elif token == "lambda":  # counted apart, since its commas end no expression
            lambdas += _LAMBDA_WEIGHT
        elif token in "([{":
            chain += 1
            enclosing.append(chain)
        elif token in ")]}" and enclosing:
            chain = enclosing.pop()
        if chain + lambdas > MAX_CHAIN:
            _require(chain + lambdas, MAX_CHAIN, "operators in one expression")
