"""The work on one file. Results are plain data, ready for the cache or another process."""

import ast
import importlib
import re
from collections.abc import Callable
from dataclasses import astuple, replace
from typing import TYPE_CHECKING, Any

from np2torch.model import FunctionOutcome, Options, Translation, Unit
from np2torch.project.errors import Refusal
from np2torch.report.findings import Finding

if TYPE_CHECKING:
    from np2torch.analysis.surroundings import Surroundings

_IMPORT = re.compile(r"^[ \t]*((?:from [\w. ]+ )?import (?:\([^()]*\)|[^\n;]*))", re.MULTILINE)


def preload(options: Options) -> None:
    """Loads once what each forked worker would otherwise load for itself."""
    from np2torch.ruleset.loader import load_rules

    importlib.import_module("np2torch.translate")
    load_rules(options.rule_files)


def summary_of(unit: Unit, options: Options) -> Any:
    from np2torch.analysis.summary import summarize

    return _guarded(lambda: summarize(unit, options).to_json(), options)


def translation_of(unit: Unit, surroundings: "Surroundings", options: Options) -> Any:
    from np2torch.translate import translate

    def work() -> dict[str, Any]:
        translation = translate(unit, surroundings, options)
        return {
            "text": None if translation.text == unit.text else translation.text,
            "helpers": sorted(translation.helpers),
            "findings": [astuple(finding) for finding in translation.findings],
            "functions": [astuple(function) for function in translation.functions],
        }

    return _guarded(work, options)


def as_translation(unit: Unit, data: dict[str, Any]) -> Translation:
    return Translation(
        unit.text if data["text"] is None else data["text"],
        frozenset(data["helpers"]),
        [Finding(*finding) for finding in data["findings"]],
        [FunctionOutcome(*function) for function in data["functions"]],
    )


def imports_only(unit: Unit) -> Unit:
    """What can be saved of a file that does not parse: enough to know whose caller it is."""
    statements = [text.strip() for text in _IMPORT.findall(unit.text) if is_valid(text)]
    return replace(unit, text="".join(f"{statement}\n" for statement in statements))


def is_valid(text: str) -> bool:
    """Whether the running Python accepts the text. If not, a newer one still may."""
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _guarded(work: Callable[[], Any], options: Options) -> Any:
    """The result of the work, or a `Refusal` that says why there is none."""
    from np2torch.syntax.errors import ParseError, TooLarge
    from np2torch.syntax.limits import with_deep_stack

    try:
        return with_deep_stack(work)
    except ParseError as error:
        return Refusal("parse-error", error.message, error.line, error.column)
    except TooLarge as error:
        return Refusal("too-large", error.message)
    except MemoryError:
        return Refusal("too-large", "The file needs more memory than a conversion may use.")
    except Exception as error:
        if options.traceback:
            import traceback

            traceback.print_exc()
        return Refusal("internal-error", f"np2torch failed here: {type(error).__name__}: {error}")
