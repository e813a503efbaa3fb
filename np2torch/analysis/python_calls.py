"""Calls of builtins, of the standard library, and of the methods of containers."""

import ast
from collections.abc import Callable

from np2torch.analysis import dtypes as dt
from np2torch.analysis import operators
from np2torch.analysis import ranks as rk
from np2torch.analysis import values as vl
from np2torch.analysis.arguments import arguments_of, hand_over
from np2torch.analysis.assignments import KEY, absorb, entries_of
from np2torch.analysis.facts import Route, Site
from np2torch.analysis.frame import Frame
from np2torch.analysis.members import FOREIGN, NATIVE, callable_named
from np2torch.analysis.names import library
from np2torch.analysis.values import VARIES, Value
from np2torch.ruleset.binding import Argument, bind

_INT, _BOOL, _STR = Value(vl.INT), Value(vl.BOOL), Value(vl.STR)
_FIXED = {
    **dict.fromkeys(("len", "int", "hash", "id", "ord"), _INT),
    **dict.fromkeys(
        ("bool", "isinstance", "issubclass", "hasattr", "callable", "any", "all"), _BOOL
    ),
    **dict.fromkeys(
        ("str", "repr", "format", "chr", "bin", "hex", "ascii", "input", "bytes"), _STR
    ),
    "print": vl.literal(None),
    "complex": Value(vl.COMPLEX),
    "range": vl.container(vl.ITERATOR, _INT),
    "slice": Value(vl.OBJECT),
    "open": FOREIGN._replace(kinds=vl.FOREIGN, targets=frozenset({"sys.file"})),
    "type": vl.OUTSIDE.narrowed(vl.CALLABLE),
}
NAMED_TUPLE = "collections.namedtuple"
_COLLECTIONS = {"list": vl.LIST, "sorted": vl.LIST, "tuple": vl.TUPLE}
_COLLECTIONS |= {"iter": vl.ITERATOR, "reversed": vl.ITERATOR}
_WHOLE_MATH = {"floor", "ceil", "trunc", "factorial", "comb", "perm", "gcd", "lcm", "isqrt"}
_TEST_MATH = {"isnan", "isinf", "isfinite", "isclose"}
# A float, which stays a tensor where it carries gradients.
DIFFERENTIABLE_FLOAT = Value(vl.FLOAT | vl.TENSOR, dt.FLOAT64, dt.FLOAT64, rk.SCALAR)


def may_carry_gradients(value: Value) -> bool:
    return value.holds(vl.TENSOR) and bool(vl.as_array(value).dtypes & dt.INEXACT)


def builtin(frame: Frame, node: ast.Call, name: str) -> Value:
    frame.facts.sites[node] = Site(Route.BUILTIN, name)
    if name == "slice" and len(node.args) == 3:
        return Value(vl.OBJECT, targets=frozenset({vl.STEPPED_TARGET}))
    if name in _FIXED:
        return _FIXED[name]
    values = [frame.facts.value(argument) for argument in node.args]
    if any(isinstance(argument, ast.Starred) for argument in node.args):
        if name != "zip" and name not in ("min", "max"):
            return vl.join(vl.UNKNOWN, vl.join_all(values))
        return vl.join_all(values) if name != "zip" else _transposed(vl.join_all(values))
    if name in _COLLECTIONS:
        if name == "tuple" and values and values[0].only(vl.SEQUENCE) and values[0].items:
            return vl.sequence(vl.TUPLE, values[0].items)
        entry = entries_of(frame, node.args[0]) if values else vl.NEVER
        return vl.container(_COLLECTIONS[name], entry)
    if name in ("set", "frozenset"):
        return vl.container(vl.SET, KEY)
    if name == "dict":
        items = [frame.facts.value(keyword.value) for keyword in node.keywords]
        return vl.container(vl.DICT, vl.join_all([*items, *map(_dict_values, values)]))
    handler = _HANDLERS.get(name)
    if handler and values:
        return handler(frame, node, values)
    hand_over(frame, node)
    if name in ("eval", "exec", "locals", "globals") and not frame.function.is_module:
        frame.stay(node, "dynamic-code", f"`{name}` hides what is done with the arrays here")
    known = name[0].isupper() or name in ("super", "object")
    return vl.OUTSIDE.narrowed(vl.OBJECT) if known else _unknown(frame)


def _unknown(frame: Frame) -> Value:
    return NATIVE if frame.function.native else vl.UNKNOWN


def _transposed(rows: Value) -> Value:
    return vl.container(vl.ITERATOR, vl.container(vl.TUPLE, vl.iterated(rows)))


def _dict_values(source: Value) -> Value:
    return (
        (source.item or source.unknown_item)
        if source.only(vl.DICT)
        else vl.iterated(vl.iterated(source))
    )


def _float(frame: Frame, node: ast.Call, values: list[Value]) -> Value:
    return DIFFERENTIABLE_FLOAT if may_carry_gradients(values[0]) else Value(vl.FLOAT)


def _abs(frame: Frame, node: ast.Call, values: list[Value]) -> Value:
    value = values[0]
    frame.check_ordinary(node, value)
    kinds = value.kinds & ~(vl.CONTAINER | vl.STR | vl.NONE | vl.COMPLEX)
    return Value(
        kinds | (vl.FLOAT if value.may_be(vl.COMPLEX) else 0),
        dt.real_part(value.dtypes),
        dt.real_part(value.usual),
        value.ranks,
        None if value.dtypes & dt.COMPLEX else value.symbol,
        targets=value.targets,
    )


def _round(frame: Frame, node: ast.Call, values: list[Value]) -> Value:
    if len(arguments_of(node)) == 1:
        return _INT
    return values[0]._replace(memory=frozenset(), constant=VARIES)


def _extreme(frame: Frame, node: ast.Call, values: list[Value]) -> Value:
    fallback = [frame.facts.value(k.value) for k in node.keywords if k.arg == "default"]
    return vl.join_all(
        [*(values if len(values) > 1 else [entries_of(frame, node.args[0])]), *fallback]
    )


def _sum(frame: Frame, node: ast.Call, values: list[Value]) -> Value:
    entry, total = vl.iterated(values[0]), values[1] if len(values) > 1 else _INT
    for _ in range(2):
        found = operators.binary_result(ast.Add(), total, entry)
        total = found if values[0].only(vl.TENSOR) else vl.join(total, found)
    return total


def _power(frame: Frame, node: ast.Call, values: list[Value]) -> Value:
    return operators.binary_result(ast.Pow(), values[0], values[1 % len(values)])


def _divmod(frame: Frame, node: ast.Call, values: list[Value]) -> Value:
    part = operators.binary_result(ast.Mod(), values[0], values[-1])
    return vl.sequence(vl.TUPLE, [part, part])


def _zip(frame: Frame, node: ast.Call, values: list[Value]) -> Value:
    entries = [entries_of(frame, argument) for argument in node.args]
    return vl.container(vl.ITERATOR, vl.sequence(vl.TUPLE, entries))


def _enumerate(frame: Frame, node: ast.Call, values: list[Value]) -> Value:
    return vl.container(vl.ITERATOR, vl.sequence(vl.TUPLE, [_INT, entries_of(frame, node.args[0])]))


def _next(frame: Frame, node: ast.Call, values: list[Value]) -> Value:
    return vl.join_all([vl.iterated(values[0]), *values[1:]])


def _filter(frame: Frame, node: ast.Call, values: list[Value]) -> Value:
    hand_over(frame, node)
    return vl.container(vl.ITERATOR, entries_of(frame, node.args[-1]))


def _map(frame: Frame, node: ast.Call, values: list[Value]) -> Value:
    hand_over(frame, node)
    target = min(values[0].targets) if len(values[0].targets) == 1 else ""
    rule = frame.rules.get(target) if library(target) == "numpy" else None
    entries = [Argument(source, entries_of(frame, source)) for source in node.args[1:]]
    if rule and not rule.stays and (binding := bind(rule, entries, {})):
        frame.check_ordinary(node, *values[1:])
        return vl.container(vl.ITERATOR, binding.result())
    if target.startswith("def:"):
        frame.function.callees[frame.run.by_key[target[4:]]] = True
    name = target.removeprefix("builtins.")
    fixed = Value(vl.FLOAT) if name == "float" else _FIXED.get(name)
    return vl.container(vl.ITERATOR, fixed or vl.adopted(_unknown(frame)))


def _getattr(frame: Frame, node: ast.Call, values: list[Value]) -> Value:
    module, name = frame.facts.origin(node.args[0]), values[1 % len(values)].constant
    if module and library(module) == "numpy":
        rule = frame.rules.get(f"{module}.{name}") if isinstance(name, str) else None
        if rule and rule.has_signature and rule.helper and not rule.stays:
            frame.facts.sites[node] = Site(Route.RULE, rule.name, rule)
            frame.function.translates_numpy = True
            return callable_named(rule.name)
        return FOREIGN
    if values[0].may_be(vl.TENSOR) and name in frame.rules.attributes | frame.rules.methods:
        if name not in ("shape", "ndim"):
            frame.stay(node, "dynamic-code", f"`getattr` hides a use of the array's `.{name}`")
    elif values[0].only(vl.TENSOR):
        frame.stay(node, "dynamic-code", "`getattr` hides what is done with this array")
    return _unknown(frame)


_HANDLERS: dict[str, Callable[[Frame, ast.Call, list[Value]], Value]] = {
    "float": _float,
    "abs": _abs,
    "round": _round,
    "min": _extreme,
    "max": _extreme,
    "sum": _sum,
    "pow": _power,
    "divmod": _divmod,
    "zip": _zip,
    "enumerate": _enumerate,
    "next": _next,
    "filter": _filter,
    "map": _map,
    "getattr": _getattr,
}


def math_function(frame: Frame, node: ast.Call, origin: str) -> Value:
    name = origin.removeprefix("math.")
    frame.facts.sites[node] = Site(Route.MATH, name)
    values = [frame.facts.value(argument) for argument in arguments_of(node)]
    if name in ("factorial", "comb", "perm"):
        return _INT._replace(targets=frozenset({vl.HUGE_TARGET}))
    if name in _WHOLE_MATH or name in _TEST_MATH:
        return _INT if name in _WHOLE_MATH else _BOOL
    if name == "prod":
        return (
            vl.join(_INT, vl.iterated(values[0])._replace(memory=frozenset())) if values else _INT
        )
    if name in ("modf", "frexp"):
        return vl.container(vl.TUPLE, Value(vl.FLOAT | vl.INT))
    return DIFFERENTIABLE_FLOAT if any(map(may_carry_gradients, values)) else Value(vl.FLOAT)


def standard(frame: Frame, node: ast.Call, origin: str) -> Value:
    """A standard module that passes its arguments on, or has no use for arrays."""
    frame.facts.sites[node] = Site(Route.BUILTIN, origin)
    values = [frame.facts.value(argument) for argument in arguments_of(node)]
    if origin in ("copy.copy", "copy.deepcopy") and values:
        fresh = origin == "copy.deepcopy" or values[0].only(vl.ARRAY)
        return vl.with_memory(values[0], frozenset()) if fresh else values[0]
    if origin == NAMED_TUPLE:
        return callable_named(origin)
    if origin == "collections.Counter":
        return vl.container(vl.DICT, _INT)
    if origin == "collections.deque":
        return vl.container(vl.LIST, vl.iterated(values[0]) if node.args else vl.NEVER)
    if origin == "collections.defaultdict" and len(values) == 1:
        made = {"builtins.list": vl.container(vl.LIST, vl.NEVER), "builtins.int": _INT}
        made["builtins.float"] = Value(vl.FLOAT)
        return vl.container(vl.DICT, made.get(min(values[0].targets, default=""), _unknown(frame)))
    if origin == "collections.OrderedDict":
        return vl.container(vl.DICT, vl.join_all(map(_dict_values, values)))
    if origin == "itertools.product" and not any(isinstance(a, ast.Starred) for a in node.args):
        if not node.keywords:
            return _zip(frame, node, values)
    hand_over(frame, node)
    passes_on = library(origin) in _PASSING_ON and any(
        value.holds(vl.TENSOR) or value.only(vl.CALLABLE) for value in values
    )
    if not passes_on:
        return vl.OUTSIDE._replace(kinds=vl.ANYTHING & ~vl.ARRAY, item=KEY)
    memory = frozenset[str]().union(*(value.memory for value in values))
    return vl.adopted(_unknown(frame))._replace(memory=memory)


_PASSING_ON = frozenset(
    {"itertools", "functools", "operator", "collections", "typing", "dataclasses", "heapq"}
    | {"types", "multiprocessing", "concurrent", "asyncio", "queue"}
)


def container_method(frame: Frame, node: ast.Call, callee: ast.Attribute, base: Value) -> Value:
    name = callee.attr
    frame.facts.sites[node] = Site(Route.CONTAINER, name)
    values = [frame.facts.value(argument) for argument in arguments_of(node)]
    if name in ("append", "appendleft", "insert", "setdefault") and values:
        absorb(frame, callee.value, values[-1])
    elif name in ("extend", "extendleft") and node.args:
        absorb(frame, callee.value, entries_of(frame, node.args[0]))
    elif name == "update":
        for argument, value in zip(arguments_of(node), values):
            absorb(frame, callee.value, _dict_values(value) if argument in node.args else value)
    item = (base.item or base.unknown_item) if base.may_be(vl.CONTAINER) else vl.NEVER
    if name in ("get", "pop", "popleft", "setdefault"):
        missing = [vl.literal(None)] if name == "get" and len(values) == 1 else values[1:]
        return vl.join_all([item, *missing])
    if name in ("values", "keys", "items", "popitem", "most_common"):
        pair = vl.sequence(vl.TUPLE, [KEY, item])
        entry = {"values": item, "keys": KEY}.get(name, pair)
        return pair if name == "popitem" else vl.container(vl.LIST, entry)
    if name in ("copy", "union", "intersection", "difference"):
        copied = base.narrowed(~vl.TENSOR)
        return copied._replace(item=item) if item.kinds else copied
    if name in ("split", "rsplit", "splitlines", "partition", "rpartition"):
        return vl.container(vl.SEQUENCE, _STR)
    if name in ("index", "count", "find", "rfind"):
        return _INT
    return _STR if name in dir(str) and not name.startswith(("is", "starts", "ends")) else _BOOL
