"""One torch spelling of a rule, and whether a call may use it."""

import ast
from collections import Counter
from typing import Any, NamedTuple

from np2torch.analysis import values as vl
from np2torch.ruleset.arguments import Call
from np2torch.ruleset.conditions import Condition, Parameters, compile_condition
from np2torch.ruleset.errors import Invalid, unknown
from np2torch.ruleset.expressions import is_plain, may_have_effects, names_in, parse_expression
from np2torch.ruleset.signature import TENSOR_KINDS

_KEYS = ("when", "use", "method")


class Template:
    def __init__(self, source: object, parameters: Parameters) -> None:
        self.source = str(source).strip()
        self.tree = parse_expression(source)
        nodes = list(ast.walk(self.tree))
        names = [node for node in nodes if isinstance(node, ast.Name)]
        names.sort(key=lambda name: (name.lineno, name.col_offset))
        # Variables of the template's own comprehensions and lambdas.
        self.variables = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        self.variables |= {node.arg for node in nodes if isinstance(node, ast.arg)}
        if clash := self.variables & parameters.keys():
            raise Invalid(f"`{self.source}` rebinds the parameter `{min(clash)}`")
        self.free_names = {name.id for name in names} - self.variables - parameters.keys()
        counts = Counter(name.id for name in names if name.id in parameters)
        self.uses = tuple(counts)  # in the order of their evaluation
        self.looped = {name for node in nodes for name in _looped_names(node)} & counts.keys()
        self.repeated = {name for name, count in counts.items() if count > 1} | self.looped


def _looped_names(node: ast.AST) -> set[str]:
    if isinstance(node, ast.Lambda):
        return names_in(node.body)
    if isinstance(node, ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp):
        once = set(ast.walk(node.generators[0].iter))
        return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and n not in once}
    return set()


class Form(NamedTuple):
    when: Condition | None
    when_source: str | None
    use: Template
    method: Template | None
    excused: frozenset[str]  # parameters that the templates need not use

    def template_for(
        self, call: Call, parameters: Parameters, method: bool, has_helper: bool
    ) -> Template | None:
        template = self.method if method and self.method else self.use
        for name, argument in call.arguments.items():
            if name not in template.uses and name not in self.excused:
                return None
            if name in template.repeated and not is_plain(argument.node):
                return None
            if name in template.looped and names_in(argument.node) & template.variables:
                return None
        if self.when and not self.when(call):
            return None
        if has_helper and (_casts_none(template, call, parameters) or _reorders(template, call)):
            return None
        return template


def _casts_none(template: Template, call: Call, parameters: Parameters) -> bool:
    """Whether an optional array, which the template casts, may turn out to be None."""
    return any(
        argument.value.may_be(vl.NONE)
        and name in template.uses
        and parameters[name].default == "None"
        and parameters[name].kind in TENSOR_KINDS
        for name, argument in call.arguments.items()
    )


def _reorders(template: Template, call: Call) -> bool:
    """Whether the template drops an argument with effects, or changes the order of two."""
    used = [name for name in template.uses if name in call.arguments]
    if used == list(call.arguments):
        return False
    active = [name for name, argument in call.arguments.items() if may_have_effects(argument.node)]
    return active != [name for name in used if name in active]


def compile_forms(entry: dict[str, Any], parameters: Parameters) -> tuple[Form, ...]:
    specs = entry.get("torch", [])
    if not isinstance(specs, list | dict):
        specs = {"use": specs} | ({"method": entry["method"]} if "method" in entry else {})
    elif "method" in entry:
        raise Invalid("`method` belongs in a form, unless `torch` is a single template")
    generic = {p.name for p in parameters.values() if p.implied or p.kind == "out"}
    excused = frozenset({*generic, *entry.get("ignores", ())})
    listed = specs if isinstance(specs, list) else [specs]
    return tuple(_form(spec, parameters, excused) for spec in listed)


def _form(spec: Any, parameters: Parameters, excused: frozenset[str]) -> Form:
    if not isinstance(spec, dict):
        spec = {"use": spec}
    for key in spec:
        if key not in _KEYS:
            raise unknown("key of a form", key, _KEYS)
    if "use" not in spec:
        raise Invalid("a form needs `use`")
    use = Template(spec["use"], parameters)
    method = Template(spec["method"], parameters) if "method" in spec else None
    if "when" not in spec:
        return Form(None, None, use, method, excused)
    tested = names_in(parse_expression(spec["when"])) & parameters.keys()
    when = compile_condition(spec["when"], parameters)
    return Form(when, str(spec["when"]), use, method, excused | tested)
