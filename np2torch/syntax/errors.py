"""Why a text could not be read as Python."""


class ParseError(Exception):
    """The text is not Python. Lines and columns count from 1."""

    def __init__(self, line: int, column: int, message: str) -> None:
        super().__init__(line, column, message)
        self.line = line
        self.column = column
        self.message = message

    def __str__(self) -> str:
        return f"{self.line}:{self.column}: {self.message}"


class TooLarge(Exception):
    """The text is past a limit of `np2torch.syntax.limits`."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message
