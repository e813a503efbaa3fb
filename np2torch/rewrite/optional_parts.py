"""The parts of the runtime that a module gets only if its code can reach them.

A statement under the comment `# Only with: a b` is copied if the module has one of those words
(see `vocabulary.py`). So is a row of a `_by_name` table, whose words are its names.
"""

import re
from collections.abc import Set
from functools import cache

from np2torch.rewrite.vocabulary import EVERY_OPERATOR, words_in
from np2torch.syntax.definitions import Definition

_MARKED = re.compile(
    r"^(?P<indent> +)# Only with: (?P<words>.*)\n"
    r"(?P<statement>.*(?:\n+(?P=indent)(?:[ )\]}]|else\b|elif\b|except\b|finally\b).*)*)(?:\n|\Z)",
    re.MULTILINE,
)
_CONDITION = re.compile(r"# Only with: (.*)")
_TABLE = re.compile(r"^\w+ = _by_name\($", re.MULTILINE)
_ROW = re.compile(r'^    \("(?P<words>[\w ]+)", .*\),\n', re.MULTILINE)
# How one part of the runtime asks a table for an operator.
_LOOKUP = re.compile(r'(?:_operate\(|_update\(|\(operator\.\w+, )"(__\w+__)"')
_WORDS_OF_HELPERS = {
    "numpy_compatible": "numpy-face generators",
    "numpy_or_torch": "numpy-face generators",
    "for_caller": "numpy-face generators",
    "_Bridge": "numpy-face generators",
    "_NumPyCallback": "numpy-face generators",
    # A callable may be a lambda of another converted module, which then runs under this guard.
    "_expectation": f"every-row {EVERY_OPERATOR}",
}


def pruned(definition: Definition, words: Set[str] | None) -> Definition:
    """The definition with the parts that these words call for; None calls for all."""
    return _pruned(definition, None if words is None else _deciding(definition).intersection(words))


@cache
def _deciding(definition: Definition) -> frozenset[str]:
    """All the words that could make a difference to it."""
    conditions = _CONDITION.findall(definition.code) + _ROW.findall(definition.code)
    return frozenset(" ".join(["every-row", *conditions]).split())


@cache
def _pruned(definition: Definition, words: frozenset[str] | None) -> Definition:
    def is_wanted(part: re.Match[str]) -> bool:
        return words is None or not words.isdisjoint(part["words"].split())

    code, count = definition.code, 1
    while count:  # a kept statement may have marked ones inside
        code, count = _MARKED.subn(lambda p: f"{p['statement']}\n" if is_wanted(p) else "", code)
    if words is not None and "every-row" not in words and _TABLE.search(code):
        code = _ROW.sub(lambda row: row[0] if is_wanted(row) else "", code)
        code = code.replace("(\n)", "()")
    code = re.sub(r"\n{3,}", "\n\n", code).rstrip("\n")
    return definition if code == definition.code else _definition(definition.names, code)


_definition = cache(Definition)  # so that each form is parsed once


@cache
def words_of(definition: Definition, relies_on_guard: bool) -> frozenset[str]:
    """What a module needs for having this helper in it."""
    words = set(_LOOKUP.findall(definition.code))
    for name in definition.names:
        words.update(_WORDS_OF_HELPERS.get(name, "").split())
    if relies_on_guard:
        words |= words_in(definition.tree.body) - {
            "methods",
            "closures",
            "positional-only",
            "yield",
        }
    return frozenset(words)
