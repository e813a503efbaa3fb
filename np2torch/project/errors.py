"""Problems that the user can put right."""

from collections.abc import Iterable


class ProjectError(Exception):
    """Stops a run before it has changed anything."""


class Refusal(Exception):
    """Leaves one file as it is, and becomes an error in the report."""

    def __init__(self, code: str, message: str, line: int = 1, column: int = 1) -> None:
        super().__init__(code, message, line, column)
        self.code, self.message, self.line, self.column = code, message, line, column


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence, with a leading space, that offers the closest known word. Empty if none is."""
    import difflib

    closest = difflib.get_close_matches(word, list(known), n=1)
    return f" Did you mean `{closest[0]}`?" if closest else ""
