"""What the rest of the project needs to know about one module."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

from np2torch.analysis.values import Value
from np2torch.model import Options, Unit


class Definition(NamedTuple):
    """A function, class, method or variable that other modules can name."""

    kind: str  # function, class or value
    # converts, stays (behind a bridge), ported (by an earlier run), plain or left
    state: str
    returns: list[Any]  # a value, as data
    writes: bool = False
    parameters: list[str] = []  # those that a caller gives
    unwrapped: list[str] = []  # those that only go to `np.asarray`
    # A parameter, the function that it is passed on to, and its position or keyword there.
    forwards: list[list[Any]] = []
    # For a plain function, the project's names that it uses, through which NumPy may come.
    uses: list[str] = []


@dataclass(frozen=True)
class Summary:
    module: str
    package: str | None = None
    exposed: bool = False  # to callers that cannot be seen, or to doctests
    imports: list[str] = field(default_factory=list)
    stars: list[str] = field(default_factory=list)
    # Top-level names that are bound by an import, and the dotted name of each.
    aliases: dict[str, str] = field(default_factory=dict)
    references: list[str] = field(default_factory=list)
    definitions: dict[str, Definition] = field(default_factory=dict)
    bases: dict[str, list[str]] = field(default_factory=dict)  # by class
    attributes: list[str] = field(default_factory=list)
    # Attributes that it sets on others' objects, with the kinds of value besides arrays.
    stored: dict[str, int] = field(default_factory=dict)
    number_attributes: list[str] = field(default_factory=list)
    tensor_attributes: list[str] = field(default_factory=list)
    # A dotted name or `.method`, a position or keyword, and what is surely given there:
    # "array", or the finding code of a value with no tensor form.
    given: list[list[Any]] = field(default_factory=list)
    has_work: bool = False
    leaves_numpy_code: bool = False
    faced: bool = False  # by an earlier run

    def to_json(self) -> dict[str, Any]:
        return {entry.name: getattr(self, entry.name) for entry in fields(self)}

    @staticmethod
    def from_json(data: dict[str, Any]) -> Summary:
        definitions = {name: Definition(*entry) for name, entry in data["definitions"].items()}
        return replace(Summary(**data), definitions=definitions)


def value_to_data(value: Value) -> list[Any]:
    targets = sorted(
        t for t in value.targets if not t.startswith(("def:", "class:", "new:", "lambda:"))
    )
    if len(targets) < len(value.targets):
        targets.append("?")
    return [
        [value.kinds, value.dtypes, value.usual, value.ranks],
        any(not label.startswith(("new:", "@")) for label in value.memory),
        targets,
        value.item and value_to_data(value.item),
        value.items and [value_to_data(item) for item in value.items],
    ]


def value_from_data(data: list[Any]) -> Value:
    masks, shares, targets, item, items = data
    return Value(*masks)._replace(
        memory=frozenset({"outside"} if shares else ()),
        targets=frozenset(targets),
        item=item and value_from_data(item),
        items=tuple(map(value_from_data, items)) if items else None,
    )


def summarize(unit: Unit, options: Options) -> Summary:
    # Imported late: a run that finds every summary in its cache never parses.
    from np2torch.analysis.summarizer import Summarizer

    return Summarizer(unit, options).summary()
