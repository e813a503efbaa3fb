"""Calls of NumPy's functions and of array methods."""

import ast
import re

from np2torch.analysis import dtypes as dt
from np2torch.analysis import memory as mem
from np2torch.analysis import ranks as rk
from np2torch.analysis import values as vl
from np2torch.analysis.arguments import arguments_of, differs_in_torch, hand_over, passes_tensors
from np2torch.analysis.definitions import has_stars
from np2torch.analysis.facts import Route, Site
from np2torch.analysis.frame import Frame
from np2torch.analysis.members import receiver, result_of
from np2torch.analysis.names import library
from np2torch.analysis.operators import is_complex
from np2torch.analysis.usage import takes_array
from np2torch.analysis.values import VARIES, Value
from np2torch.ruleset.binding import Argument, Binding, bind, unbound_result
from np2torch.ruleset.rule import Rule

# A numeric library's result, made a tensor. Used like an array, it is taken for one.
BRIDGED = vl.adopted(vl.UNKNOWN)._replace(memory=mem.OUTSIDE)
ERROR_STATES = frozenset({"numpy.errstate", "numpy.seterr"})
_TYPE_CODES = dict(zip("?BHILbhilefdFD", dt.NAMES)) | {"q": "int64", "Q": "uint64"}
_PYTHON_NAMES = {"int": "int64", "float": "float64", "double": "float64", "complex": "complex128"}
_KIND_LETTERS = {"i": "int", "u": "uint", "f": "float", "c": "complex"}
_EXOTIC_DTYPES = (
    (r"[<>=|]?[Mm]8|datetime|timedelta", "datetime-dtype"),
    (r".*,|[<>=|]?V", "structured-dtype"),
    (r"[<>=|]?[USa]\d*$|str|bytes", "string-dtype"),
    (r"O$|object", "object-dtype"),
    (r"[<>=|]?([gG]|f16|c32)$|c?longdouble|float128|complex256", "long-double"),
)


def dtype_of_text(text: str) -> int:
    """The dtype that a string names, or 0 where torch has none like it."""
    text = text.lstrip("<=|")
    name = _TYPE_CODES.get(text) or _PYTHON_NAMES.get(text, text)
    if sized := re.fullmatch(r"([iufc])(\d+)", text):
        name = f"{_KIND_LETTERS[sized[1]]}{int(sized[2]) * 8}"
    return dt.BY_NAME.get(name, 0)


def as_dtype_value(value: Value) -> Value:
    """The dtype that a `dtype=` argument names, however it is spelled."""
    if isinstance(value.constant, str):
        if dtypes := dtype_of_text(value.constant):
            return Value(vl.DTYPE, dtypes, dtypes)
        codes = [code for pattern, code in _EXOTIC_DTYPES if re.match(pattern, value.constant)]
        return (
            vl.exotic(codes[0] if codes else "memory-layout")
            if codes or ">" in value.constant
            else value
        )
    if value.only(vl.CALLABLE):
        if value.targets & {"builtins.object", "builtins.str", "builtins.bytes"}:
            return vl.exotic(
                "object-dtype" if "builtins.object" in value.targets else "string-dtype"
            )
        if value.dtypes:
            return Value(vl.DTYPE, value.dtypes, value.usual)
    return vl.exotic("structured-dtype") if value.only(vl.SEQUENCE | vl.DICT) else value


def _exotic_content(value: Value) -> str | None:
    """Why an array made from this value would have no tensor form."""
    if value.may_be(vl.EXOTIC):
        return vl.exotic_code(value)
    if value.only(vl.STR):
        return "string-dtype"
    if not value.only(vl.SEQUENCE) or value.item is None:
        return None
    for item in value.items or (value.item,):
        if item.only(vl.NONE | vl.DICT | vl.SET | vl.CALLABLE) or _is_instance(item):
            return "object-dtype"
        if found := _exotic_content(item):
            return found
    return None


def _is_instance(value: Value) -> bool:
    return value.only(vl.OBJECT) and any(target.startswith("new:") for target in value.targets)


def bound(
    frame: Frame, node: ast.Call, rule: Rule, first: Argument | None = None
) -> Binding | None:
    if has_stars(node) or not rule.has_signature:
        return None

    def attempt(replaced: dict[ast.expr, Value]) -> Binding | None:
        def argument(given: ast.expr) -> Argument:
            return Argument(given, replaced.get(given) or _as_bound(frame.facts.value(given)))

        positional = [*([first] if first else []), *map(argument, node.args)]
        keywords = {keyword.arg or "": argument(keyword.value) for keyword in node.keywords}
        return bind(rule, positional, keywords, first is not None)

    binding = attempt({})
    dtypes = [a for p, a in binding.given if p.kind == "dtype"] if binding else []
    spelled = {a.node: as_dtype_value(a.value) for a in dtypes if not a.value.only(vl.DTYPE)}
    return attempt(spelled) if spelled else binding


def _as_bound(value: Value) -> Value:
    """A list that stands in for an array gives what the array would, so it is left out."""
    if value.may_be(vl.TENSOR) and value.may_be(vl.SEQUENCE) and value.item is None:
        usual = value.usual | dt.INT64 if value.usual != dt.FLOAT64 else value.usual
        return value._replace(
            item=value.unknown_item._replace(usual=usual, kinds=vl.TENSOR | vl.FLOAT | vl.INT)
        )
    return value


def function(frame: Frame, node: ast.Call, origin: str) -> Value:
    rule = frame.rules.get(origin)
    if origin in ERROR_STATES and _raises_on_errors(frame, node):
        frame.stay(node, "error-state", "torch does not raise on floating-point errors")
    if frame.run.is_bridged_already(node) and (rule is None or rule.stays):
        _leave_direct_arguments(frame, node)
        return vl.OUTSIDE
    if rule is None:
        method = origin.count(".") == 2 and frame.rules.get(origin.rpartition(".")[0])
        return _bridged(
            frame, node, origin, "ufunc-method" if method and method.ufunc else "no-rule"
        )
    if not rule.has_signature and not rule.stays and not rule.parameters:
        dtype = unbound_result(rule)
        if dtype.only(vl.DTYPE):
            frame.facts.sites[node.func] = Site(Route.RULE, origin, rule, bind(rule, [], {}))
            frame.function.translates_numpy = True
            frame.facts.values[node.func] = dtype
            return cast(frame, node, dtype)
    return _by_rule(frame, node, rule, bound(frame, node, rule))


def method(frame: Frame, node: ast.Call, callee: ast.Attribute, base: Value) -> Value:
    rule = frame.rules.get(f"ndarray.{callee.attr}")
    assert rule
    binding = bound(frame, node, rule, receiver(callee.value, base))
    if binding is None and base.may_be(vl.OBJECT | vl.CONTAINER) and not has_stars(node):
        return vl.NEVER  # the arguments show that it is not an array's method
    return _by_rule(frame, node, rule, binding, base)


def generator_method(frame: Frame, node: ast.Call, callee: ast.Attribute) -> Value:
    rule = frame.rules.get(f"numpy.random.Generator.{callee.attr}")
    if rule is None or frame.run.is_bridged_already(node):
        _leave_direct_arguments(frame, node)
        return vl.OUTSIDE
    generator = Argument(callee.value, Value(vl.RANDOM))
    return _by_rule(frame, node, rule, bound(frame, node, rule, generator))


def _raises_on_errors(frame: Frame, node: ast.Call) -> bool:
    settings = [frame.facts.value(argument).constant for argument in arguments_of(node)]
    return any(setting in ("raise", "call") for setting in settings if setting is not VARIES)


def _by_rule(
    frame: Frame, node: ast.Call, rule: Rule, binding: Binding | None, base: Value | None = None
) -> Value:
    if rule.stays and not _draws_in_torch(frame, rule, binding):
        return _staying(frame, node, rule, binding, base)
    if (code := _exotic_argument(frame, node, binding)) is not None:
        if code == "foreign-array" and binding and not binding.given[0][0].kind and base is None:
            _leave_arguments(frame, node)  # `np.asarray` takes the array out of a DataFrame
            frame.facts.sites[node] = Site(Route.RAW_BRIDGE, rule.name)
            return vl.released(vl.tensor(ranks=rk.DIMENSIONED))
        if (
            any(differs_in_torch(frame.facts.value(given)) for given in _computed(frame, node))
            or base
        ):
            frame.stay(node, code, f"`{rule.name}` makes or takes a value with no tensor form")
        # Where the text does not show why it stays, a bridge tells a later run to leave it.
        route = Route.PLAIN if _spells_out_exotic(frame, node) else Route.RAW_BRIDGE
        frame.facts.sites[node] = Site(route, rule.name, code=code)
        _leave_arguments(frame, node)
        return vl.exotic(code)
    if binding is None and has_stars(node) and rule.helper and base is None:
        frame.facts.sites[node] = Site(Route.RULE, rule.name, rule)
        frame.function.translates_numpy = True
        hand_over(frame, node, may_write=bool(rule.writes))
        return unbound_result(rule)
    code = binding.finding_code() if binding else None
    if binding is None or not binding.applies():
        if code == "fortran-order" or (base is not None and base.may_be(vl.OBJECT)):
            frame.stay(
                node, code or "no-rule", f"`{rule.name}` has no torch form for these arguments"
            )
        return _bridged(frame, node, rule.name, code or "unsupported-arguments", base)
    if rule.ordering and (ordered := binding.get(rule.ordering)) and is_complex(ordered.value):
        return _bridged(frame, node, rule.name, "complex-ordering", base)
    frame.function.translates_numpy |= base is None and library(rule.name) != "np2torch"
    if _stores_anything(frame, node, binding):
        frame.facts.sites[node] = Site(Route.ANY_ARRAY, rule.name)
        return vl.either_form(vl.tensor())
    frame.facts.sites[node] = Site(Route.RULE, rule.name, rule, binding, code=code)
    _note_writes(frame, binding)
    for parameter, argument in binding.given:
        if parameter.kind == "callable":
            for target in argument.value.targets:
                if target.startswith("def:"):
                    frame.function.callees[frame.run.by_key[target[4:]]] = True
    return result_of(frame, node, binding)


def _spells_out_exotic(frame: Frame, node: ast.Call) -> bool:
    pending = arguments_of(node)
    while pending:
        part = pending.pop()
        if isinstance(part, ast.Tuple | ast.List):
            pending += part.elts
        elif isinstance(part, ast.BinOp):
            pending.append(part.left)
        elif (
            isinstance(part, ast.Constant)
            and isinstance(part.value, str | bytes | None)
            or frame.facts.origin(part)
            and as_dtype_value(frame.facts.value(part)).only(vl.EXOTIC)
        ):
            return True
    return False


def _computed(frame: Frame, node: ast.Call) -> list[ast.expr]:
    """The parts of the arguments that are not NumPy's names, which can be left as they are."""
    found, pending = [], arguments_of(node)
    while pending:
        part = pending.pop()
        if isinstance(part, ast.Tuple | ast.List):
            pending += part.elts
        elif not frame.facts.origin(part):
            found.append(part)
    return found


def _stores_anything(frame: Frame, node: ast.Call, binding: Binding) -> bool:
    """As in `self.log = np.array(entries)`, where nothing shows that the entries are numbers."""
    if len(binding.given) != 1 or binding.method or binding.view() or not node.args:
        return False
    parameter, value = binding.given[0][0], frame.facts.value(node.args[0])
    copies = binding.rule.helper in ("new_array", "array_copy")
    if not copies or not takes_array(binding.rule, parameter) or not value.holds(vl.STR):
        return False
    user = frame.run.parsed.parent(node)
    stored = isinstance(user, ast.Assign) and not isinstance(user.targets[0], ast.Name)
    return stored or isinstance(user, ast.Return)


def _leave_arguments(frame: Frame, node: ast.Call) -> None:
    """In a call that stays as it is, so do NumPy's constants and dtypes."""
    for argument in arguments_of(node):
        for inner in ast.walk(argument):
            if isinstance(inner, ast.Name | ast.Attribute) and frame.facts.origin(inner):
                frame.facts.sites.pop(inner, None)


def _draws_in_torch(frame: Frame, rule: Rule, binding: Binding | None) -> bool:
    return frame.run.draws_in_torch and binding is not None and bool(rule.helper or rule.forms)


def _note_writes(frame: Frame, binding: Binding) -> None:
    written = binding.get(binding.rule.writes) if binding.rule.writes else None
    for argument in (written, binding.out):
        if argument:
            frame.write(argument.value)


def _exotic_argument(frame: Frame, node: ast.Call, binding: Binding | None) -> str | None:
    if binding is None:
        values = [frame.facts.value(argument) for argument in arguments_of(node)]
        return next((vl.exotic_code(value) for value in values if value.may_be(vl.EXOTIC)), None)
    converts = binding.get("dtype")
    for parameter, argument in binding.given:
        value = argument.value
        if takes_array(binding.rule, parameter) or value.may_be(vl.EXOTIC):
            code = _exotic_content(value)
            if code and not (converts and code == "string-dtype" and converts.value.only(vl.DTYPE)):
                return code
    return None


def _bridged(
    frame: Frame, node: ast.Call, name: str, code: str, base: Value | None = None
) -> Value:
    values = [frame.facts.value(argument) for argument in arguments_of(node)]
    if not frame.check_ordinary(node, *values):
        return vl.join(vl.join_all(values), vl.UNKNOWN)
    if base is not None:
        frame.stay(node, code, f"`{name}` has no torch form for these arguments")
    hand_over(frame, node, may_write=name.endswith(".at"))
    frame.function.translates_numpy |= not frame.function.native
    frame.facts.sites[node] = Site(Route.BRIDGE, name, code=code)
    _leave_direct_arguments(frame, node)
    return BRIDGED._replace(memory=BRIDGED.memory.union(*(value.memory for value in values)))


def _leave_direct_arguments(frame: Frame, node: ast.Call) -> None:
    """A NumPy dtype or function that goes straight back to NumPy needs no translation."""
    for argument in arguments_of(node):
        if isinstance(argument, ast.Name | ast.Attribute) and frame.facts.origin(argument):
            if frame.facts.sites.pop(argument, None):
                frame.facts.values[argument] = vl.released(frame.facts.values[argument])


def _staying(
    frame: Frame, node: ast.Call, rule: Rule, binding: Binding | None, base: Value | None
) -> Value:
    sites, code = frame.facts.sites, rule.code or "no-rule"
    if rule.stays == "function":
        frame.stay(node, code, f"`{rule.name}` works on NumPy's own memory")
        return vl.OUTSIDE
    _leave_direct_arguments(frame, node)
    if rule.stays == "exotic":
        if passes_tensors(frame, node):
            frame.stay(node, code, f"`{rule.name}` gives a value with no tensor form")
        sites[node] = Site(Route.PLAIN, rule.name, code=code)
        return vl.exotic(code)
    result = binding.result() if binding else unbound_result(rule)
    if binding and (found := _exotic_argument(frame, node, binding)) and rule.stays != "keep":
        sites[node] = Site(Route.OUTPUT, rule.name, code=found)
        return vl.exotic(found)
    if rule.stays != "draw":
        sites[node] = Site(Route.OUTPUT, rule.name, rule, binding)
        return vl.released(result)
    values = [frame.facts.value(argument) for argument in arguments_of(node)]
    if any(value.only(vl.SEQUENCE) and _exotic_content(value) for value in values):
        result = vl.join(result, vl.UNKNOWN)
    if binding:
        _note_writes(frame, binding)
    sites[node] = Site(Route.DRAW, rule.name, rule, binding)
    frame.function.translates_numpy |= result.only(vl.TENSOR)
    return vl.adopted(result)


def cast(frame: Frame, node: ast.Call, dtype: Value) -> Value:
    """A dtype that is called, as in `np.float32(x)`."""
    values = [frame.facts.value(argument) for argument in arguments_of(node)]
    if len(values) != 1 or has_stars(node) or not frame.check_ordinary(node, *values):
        frame.stay(node, "unsupported-arguments", "a dtype is called with other than one number")
        return vl.UNKNOWN
    frame.facts.sites[node] = Site(Route.CAST)
    source = vl.as_array(values[0])
    ranks = source.ranks or rk.ANY
    return Value(vl.TENSOR, dtype.dtypes, dtype.usual, ranks, dtype.symbol, source.memory)


def through_reference(frame: Frame, node: ast.Call, rules: list[Rule]) -> Value:
    """A call of a variable that holds one of these functions, translated already."""
    if not frame.check_ordinary(node, *map(frame.facts.value, arguments_of(node))):
        return vl.UNKNOWN
    results = []
    for rule in rules:
        binding = bound(frame, node, rule)
        if binding and (binding.out or binding.loop_dtype):
            frame.stay(node, "unsupported-arguments", "`out=` is given to a function held by name")
        results.append(binding.result() if binding else unbound_result(rule))
        if binding:
            _note_writes(frame, binding)
    return vl.join_all(results)
