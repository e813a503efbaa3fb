"""What is wrong with a table of rules."""

from collections.abc import Iterable


class RuleError(Exception):
    """A table that cannot be used. The message names the file and the entry."""

    def __init__(self, file: str, entry: str | None, problem: str) -> None:
        super().__init__(file, entry, problem)
        self.file, self.entry, self.problem = file, entry, problem

    def __str__(self) -> str:
        return ": ".join(part for part in (self.file, self.entry, self.problem) if part)


class Invalid(Exception):
    """A fault in one entry, before it is known where that entry is."""


def unknown(what: str, name: object, known: Iterable[str]) -> Invalid:
    import difflib

    close = difflib.get_close_matches(str(name), sorted(known), n=1)
    hint = f"; did you mean `{close[0]}`?" if close else ""
    if str(name).endswith(")"):
        hint = "; inside {...}, quote a value that holds a comma"
    return Invalid(f"unknown {what} `{name}`{hint}")
