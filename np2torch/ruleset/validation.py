"""Reading one YAML table, and refusing it unless every entry is sound."""

import builtins
import re
from typing import Any

import yaml

from np2torch.analysis import dtypes as dt
from np2torch.rewrite.linker import helper_names
from np2torch.ruleset.errors import Invalid, RuleError, unknown
from np2torch.ruleset.expressions import names_in, parse_expression
from np2torch.ruleset.rule import Rule

_FLAGS = ("fuses", "ufunc", "indexable", "differentiable")
_KEY_TYPES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(_FLAGS, (bool,)),
    **dict.fromkeys(("signature", "helper", "method", "stays", "code", "writes"), (str,)),
    **dict.fromkeys(("also", "ignores", "examples"), (list,)),
    **dict.fromkeys(("returns", "finding"), (dict, list)),
    "host": (bool, str),
    "ordering": (str,),
    "torch": (str, int, float, dict, list),
    "constant": (str, int, float, type(None)),
}
_STAYS = ("keep", "draw", "output", "input", "exotic", "function")
_STAY_CODES = (
    *("structured-dtype", "string-dtype", "object-dtype", "datetime-dtype", "masked-array"),
    *("matrix", "ndarray-subclass", "poly1d", "long-double", "as-strided", "ctypes"),
    *("fortran-order", "memory-layout"),
)
_FINDING_CODES = ("fortran-order", "ufunc-method", "negative-stride")
_EXAMPLE_KEYS = ("code", "dtypes", "ranks")
_NAME = re.compile(r"\w+(\.\w+)*\.(\w+|\*)")


def read_table(content: bytes, file: str) -> dict[str, Any]:
    table, problems = check_table(content, file)
    if problems:
        raise problems[0]
    return table


def check_table(content: bytes, file: str) -> tuple[dict[str, Any], list[RuleError]]:
    """The entries, and the first fault of each one that has any."""
    try:
        table = _parsed(content, file)
    except RuleError as error:
        return {}, [error]
    problems = []
    owners: dict[str, str] = {}
    for name, entry in table.items():
        try:
            _check_entry(name, entry)
            for alias in (name, *entry.get("also", ())):
                if alias in owners:
                    raise Invalid(f"`{alias}` is already defined by the entry {owners[alias]}")
                owners[alias] = name
        except Invalid as error:
            problems.append(RuleError(file, str(name), str(error)))
    return table, problems


def _parsed(content: bytes, file: str) -> dict[str, Any]:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        root = yaml.compose(content, loader)
        _refuse_repeated_keys(root, file, None, set())
        table = yaml.load(content, loader)
    except (yaml.YAMLError, ValueError) as error:
        raise RuleError(file, None, " ".join(f"not valid YAML: {error}".split())) from error
    if not isinstance(table, dict | None):
        raise RuleError(file, None, "a table maps names, such as `numpy.sum`, to entries")
    return table or {}


def _refuse_repeated_keys(node: Any, file: str, entry: str | None, visited: set[int]) -> None:
    """YAML would keep the last one without a word."""
    if id(node) in visited:
        return
    visited.add(id(node))
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _refuse_repeated_keys(item, file, entry, visited)
    elif isinstance(node, yaml.MappingNode):
        seen = set()
        for key, value in node.value:
            name = str(key.value)
            if name in seen:
                line = key.start_mark.line + 1
                raise RuleError(file, entry or name, f"`{name}` is repeated on line {line}")
            seen.add(name)
            _refuse_repeated_keys(value, file, entry or name, visited)


def _one_of(what: str, name: object, known: Any) -> None:
    if not isinstance(name, str) or name not in known:
        raise unknown(what, name, known)


def _check_entry(name: object, entry: Any) -> None:
    if not isinstance(entry, dict):
        raise Invalid("an entry is a mapping, with keys such as `signature` and `torch`")
    for key, value in entry.items():
        _one_of("key", key, _KEY_TYPES)
        if not isinstance(value, _KEY_TYPES[key]):
            raise Invalid(f"`{key}` takes a {_KEY_TYPES[key][0].__name__}, not `{value}`")
    for alias in (name, *entry.get("also", ())):
        if not isinstance(alias, str) or not _NAME.fullmatch(alias):
            raise Invalid(f"`{alias}` is not a dotted name, such as `numpy.sum`")
    if not entry.keys() & {"torch", "helper", "stays", "finding"}:
        raise Invalid("an entry needs `torch`, `helper` or `stays`")
    rule = Rule(str(name), entry)
    _check_settings(rule)
    _check_findings(rule)
    _check_names(rule)
    assert rule.outcomes  # compiling them is the check
    for example in entry.get("examples", ()):
        _check_example(example)


def _check_settings(rule: Rule) -> None:
    if rule.stays is not None:
        _one_of("value of `stays`", rule.stays, _STAYS)
    if rule.code is not None:
        _one_of("code", rule.code, _STAY_CODES)
    elif rule.stays in ("exotic", "function"):
        raise Invalid(f"`stays: {rule.stays}` needs a `code`")
    if isinstance(rule.entry.get("host"), str):
        assert rule.host_when  # compiling it is the check
    if rule.ufunc and not rule.has_signature:
        raise Invalid("a ufunc needs a `signature`")
    for named in (rule.writes, rule.ordering, *rule.entry.get("ignores", ())):
        if named is not None:
            _one_of("parameter", named, rule.by_name)


def _check_findings(rule: Rule) -> None:
    specs = rule.entry.get("finding", [])
    for spec in specs if isinstance(specs, list) else [specs]:
        if not isinstance(spec, dict) or "code" not in spec:
            raise Invalid("a `finding` is a mapping with a `code`")
        for key in spec:
            _one_of("key of `finding`", key, ("code", "when"))
        _one_of("finding code", spec["code"], _FINDING_CODES)
    assert rule.findings is not None  # compiling them is the check


def _check_names(rule: Rule) -> None:
    helpers = helper_names()
    if rule.helper is not None:
        _one_of("helper", rule.helper, helpers)
    used: set[str] = set()
    for form in rule.forms:
        used |= form.use.free_names | (form.method.free_names if form.method else set())
    for parameter in rule.parameters:
        used |= names_in(parse_expression(parameter.default))
    for name in sorted(used - helpers - {"torch", "math"}):
        if not hasattr(builtins, name):
            raise unknown("name", name, [*rule.by_name, *helpers, "torch", "math"])


def _check_example(example: Any) -> None:
    spec = example if isinstance(example, dict) else {"code": example}
    for key in spec:
        _one_of("key of an example", key, _EXAMPLE_KEYS)
    if not isinstance(spec.get("code"), str):
        raise Invalid(f"the example `{example}` has no code")
    try:
        compile(spec["code"], "example", "exec")
    except (SyntaxError, ValueError) as error:
        hint = "inside [...] or {...}, quote code that holds a comma"
        raise Invalid(f"the example `{spec['code']}` is not Python; {hint}") from error
    dtypes, ranks = spec.get("dtypes", []), spec.get("ranks", [])
    if not isinstance(dtypes, list) or not isinstance(ranks, list):
        raise Invalid("an example's `dtypes` and `ranks` are lists")
    for dtype in dtypes:
        _one_of("dtype", dtype, dt.NAMES)
    if not all(isinstance(rank, int) and 0 <= rank <= 4 for rank in ranks):
        raise Invalid("an example's `ranks` are whole numbers from 0 to 4")
