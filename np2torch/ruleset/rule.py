"""Everything known about one NumPy name. Its parts are compiled when first needed."""

from functools import cached_property
from typing import Any

from np2torch.analysis.values import VARIES
from np2torch.ruleset.conditions import Condition, compile_condition
from np2torch.ruleset.forms import Form, compile_forms
from np2torch.ruleset.results import Outcome, compile_returns
from np2torch.ruleset.signature import Parameter, make_parameter, parse_signature

MEMBER_PREFIX = "ndarray."
_KIND_THAT_STAYS = {
    "keep": "unknown",
    "output": "none",
    "input": "unknown",
    "exotic": "exotic",
    "function": "exotic",
}


class Rule:
    def __init__(self, name: str, entry: dict[str, Any], file: str = "") -> None:
        self.name, self.entry, self.file = name, entry, file
        self.has_signature = "signature" in entry
        self.helper: str | None = entry.get("helper")
        self.stays: str | None = entry.get("stays")
        self.code: str | None = entry.get("code")
        self.fuses: bool = entry.get("fuses", False)
        self.host: bool = entry.get("host") is True  # in every call
        self.ufunc: bool = entry.get("ufunc", False)
        self.writes: str | None = entry.get("writes")
        self.ordering: str | None = entry.get("ordering")
        self.indexable: bool = entry.get("indexable", False)
        self.constant: Any = entry.get("constant", VARIES)
        self.differentiable: bool = entry.get("differentiable", True)

    def __repr__(self) -> str:
        return f"Rule({self.name!r})"

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        if self.has_signature:
            return parse_signature(self.entry["signature"], self.ufunc)
        if self.name.startswith(MEMBER_PREFIX):
            return (make_parameter("a", None, None, "position"),)
        return ()

    @cached_property
    def by_name(self) -> dict[str, Parameter]:
        return {parameter.name: parameter for parameter in self.parameters}

    @cached_property
    def positional(self) -> tuple[Parameter, ...]:
        return tuple(p for p in self.parameters if p.passing in ("position", "either"))

    @cached_property
    def required(self) -> frozenset[str]:
        return frozenset(p.name for p in self.parameters if p.required)

    @cached_property
    def variadic(self) -> dict[str, Parameter]:
        """The `*` and `**` parameters, by those signs."""
        return {p.passing: p for p in self.parameters if p.variadic}

    @cached_property
    def out(self) -> Parameter | None:
        return next((p for p in self.parameters if p.kind == "out"), None)

    @cached_property
    def forms(self) -> tuple[Form, ...]:
        return compile_forms(self.entry, self.by_name)

    @cached_property
    def outcomes(self) -> tuple[Outcome, ...]:
        default = {"kind": _KIND_THAT_STAYS.get(self.stays or "", "tensor")}
        return compile_returns(self.entry.get("returns", default), self.by_name, self.ufunc)

    @cached_property
    def host_when(self) -> Condition | None:
        when = self.entry.get("host")
        return compile_condition(when, self.by_name) if isinstance(when, str) else None

    @cached_property
    def findings(self) -> tuple[tuple[str, Condition | None], ...]:
        specs = self.entry.get("finding", [])
        return tuple(
            (
                spec["code"],
                compile_condition(spec["when"], self.by_name) if "when" in spec else None,
            )
            for spec in (specs if isinstance(specs, list) else [specs])
        )
