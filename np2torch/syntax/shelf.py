"""Trees that wait between a file's summary and its translation, so that it is parsed once."""

from np2torch.syntax.parser import Parsed, parse

# A tree takes 50 to 150 bytes for each character of its text.
_MOST_CHARACTERS = 2_000_000


class Shelf:
    """Once it is full, later texts are not kept: the first to come are also the first to go."""

    def __init__(self) -> None:
        self._trees: dict[str, Parsed] = {}
        self._characters = 0

    def keep(self, parsed: Parsed) -> None:
        size = len(parsed.text)
        fits = not self._trees or self._characters + size <= _MOST_CHARACTERS
        if fits and parsed.text not in self._trees:
            self._trees[parsed.text] = parsed
            self._characters += size

    def take(self, text: str) -> Parsed:
        """The tree that was kept for a text, or else a new one."""
        if text not in self._trees:
            return parse(text)
        self._characters -= len(text)
        return self._trees.pop(text)

    def clear(self) -> None:
        self._trees.clear()
        self._characters = 0


SHELF = Shelf()  # of this process
