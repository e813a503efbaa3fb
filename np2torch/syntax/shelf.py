"""Trees that wait between a file's summary and its translation, so that it is parsed once."""

from np2torch.syntax.parser import Parsed, parse

# A tree takes 50 to 150 bytes for each character of its text.
_MOST_CHARACTERS = 2_000_000


class Shelf:
    """Once it is full, later texts are not kept: the first to come are also the first to go."""

    def __init__(self) -> None:
        self._trees: dict[str, list[Parsed]] = {}
        self._characters = 0

    def keep(self, parsed: Parsed) -> None:
        size = len(parsed.text)
        if not self._characters or self._characters + size <= _MOST_CHARACTERS:
            self._trees.setdefault(parsed.text, []).append(parsed)
            self._characters += size

    def take(self, text: str) -> Parsed:
        """The tree that was kept for a text, or else a new one."""
        if not self._trees.get(text):
            return parse(text)
        self._characters -= len(text)
        return self._trees[text].pop()

    def clear(self) -> None:
        self._trees.clear()
        self._characters = 0


SHELF = Shelf()  # of this process
