"""Calls of the project's own functions and classes, in this module and in others."""

import ast

from np2torch.analysis import dtypes as dt
from np2torch.analysis import libraries
from np2torch.analysis import memory as mem
from np2torch.analysis import values as vl
from np2torch.analysis.arguments import arguments_of, hand_over, passes_tensors
from np2torch.analysis.assignments import absorb
from np2torch.analysis.definitions import ancestry, matched_arguments
from np2torch.analysis.facts import ClassFacts, FunctionFacts, Route, Site
from np2torch.analysis.frame import Frame
from np2torch.analysis.members import NATIVE
from np2torch.analysis.names import library
from np2torch.analysis.numpy_calls import BRIDGED
from np2torch.analysis.surroundings import Export
from np2torch.analysis.values import Value


def call_functions(
    frame: Frame, node: ast.Call, functions: list[FunctionFacts], bound: bool
) -> Value:
    tensors = passes_tensors(frame, node)
    for function in functions:
        frame.function.callees[function] = tensors or frame.function.callees.get(function, False)
    if any(function.left for function in functions):
        hand_over(frame, node, may_write=not any(_is_torch(f) for f in functions))
        if frame.function.native and not tensors:
            return NATIVE
        mixed = not all(function.left for function in functions)
        route = Route.CALLBACK if mixed else Route.BRIDGE
        frame.facts.sites[node] = Site(route, functions[0].qualname, callees=tuple(functions))
        return BRIDGED
    frame.facts.sites[node] = Site(Route.PROJECT, functions[0].qualname, callees=tuple(functions))
    return vl.join_all(_call(frame, node, function, bound) for function in functions)


def _is_torch(function: FunctionFacts) -> bool:
    return any(library(name) == "torch" for name in function.decorators)


def _call(frame: Frame, node: ast.Call, function: FunctionFacts, bound: bool) -> Value:
    run, facts = frame.run, frame.facts
    skips_first = (function.has_self and bound) or "builtins.classmethod" in function.decorators
    matched = matched_arguments(node, function, skips_first)
    given = {name: facts.value(argument) for name, argument in matched.items()}
    declared = function.node.args
    rest = [facts.value(a) for a in arguments_of(node) if a not in matched.values()]
    for parameter, kind in ((declared.vararg, vl.TUPLE), (declared.kwarg, vl.DICT)):
        if parameter:
            given[parameter.arg] = vl.container(kind, vl.join_all(rest))
    if not frame.function.native or passes_tensors(frame, node):
        run.pass_arguments(function, given)
    result = run.returned(function, frame)
    if frame.function.native:
        return NATIVE if not function.translates_numpy else vl.either_form(result)

    def in_caller(memory: frozenset[str]) -> frozenset[str]:
        found: set[str] = set()
        for label in memory:
            if label.startswith(mem.ARGUMENT):
                found |= given.get(label.removeprefix(mem.ARGUMENT), vl.NEVER).memory
            elif label.startswith(mem.CAPTURED) and frame.function is function.outer:
                found.add(label.removeprefix(mem.CAPTURED))
            elif function.outer or not label.startswith(mem.FRESH):  # a closure shares those
                found.add(label)
        return frozenset(found)

    if written := in_caller(function.written):
        if function.internal and _writes_over_another(function, given):
            function.internal = False  # an entry decorator notices overlapping arguments
            run.revisit(function, frame.function)
        pending = tuple(given.values()) if function.internal else ()
        frame.write(Value(vl.TENSOR, memory=mem.without_element_marks(written)), pending)
    escaped = Value(vl.TENSOR, memory=in_caller(function.escaped))
    frame.escaped |= escaped.memory
    if function.has_self:
        run.stored_views[mem.ATTRIBUTE, frame.function] |= escaped.memory
    frame.watch(frozenset(label for label in escaped.memory if not label.startswith(mem.ENTRIES)))
    if function.internal:
        frame.escape(escaped)
    for name, argument in matched.items():
        if given[name].only(vl.LIST | vl.DICT) and _may_fill(frame, function, name):
            absorb(frame, argument, vl.adopted(vl.UNKNOWN))
    if not function.internal and not all(_is_usual(function, *pair) for pair in given.items()):
        result = vl.unguarded(result)
    if any(decorator_hides_result(name) for name in function.decorators):
        result = vl.join(result, vl.UNKNOWN)
    return result.everywhere(lambda v: v._replace(memory=in_caller(v.memory), symbol=None))


def _writes_over_another(function: FunctionFacts, given: dict[str, Value]) -> bool:
    return any(
        mem.overlap(target, other)
        for name, target in given.items()
        if mem.ARGUMENT + name in function.written
        for other_name, other in given.items()
        if other_name != name
    )


def decorator_hides_result(origin: str) -> bool:
    return library(origin) not in ("builtins", "functools", "np2torch", "torch", "abc", "typing")


def _may_fill(frame: Frame, function: FunctionFacts, name: str) -> bool:
    for load in function.scope.variables[name].loads:
        use = frame.run.parsed.parent(load)
        if isinstance(use, ast.Attribute) and use.attr in libraries.FILLING_METHODS:
            return True
        if isinstance(use, ast.Subscript) and not isinstance(use.ctx, ast.Load):
            return True
    return False


def _is_usual(function: FunctionFacts | None, name: str, value: Value) -> bool:
    """Whether an argument leaves the dtype guard off."""
    if value.may_be(vl.ARRAY) and not dt.within(value.usual, dt.FLOAT64):
        return False
    if function and name in function.always_tensors and value.may_be(vl.INT | vl.BOOL):
        return value.may_be(vl.TENSOR)
    if value.may_be(vl.SEQUENCE) and value.item and value.item.kinds:
        kept = function is not None and name in function.keeps_lists
        if not kept and value.holds(vl.INT | vl.BOOL) and not value.may_be(vl.TENSOR):
            return False
        return _is_usual(None, name, value.item)
    return not value.may_be(vl.COMPLEX) or value.may_be(vl.TENSOR)


def call_class(frame: Frame, node: ast.Call, cls: ClassFacts) -> Value:
    instance = Value(vl.OBJECT, targets=frozenset({f"new:{cls.key}"}))
    lineage = ancestry(cls)
    outside = [base for ancestor in lineage for base in ancestor.outside_bases]
    if any(library(base) == "numpy" for base in outside):
        frame.stay(node, "ndarray-subclass", f"`{cls.node.name}` is a subclass of a NumPy class")
        return vl.exotic("ndarray-subclass")
    initialisers = next((c.methods["__init__"] for c in lineage if "__init__" in c.methods), [])
    if initialisers:
        call_functions(frame, node, initialisers, bound=True)
        return instance
    fields = [
        statement.target.id
        for ancestor in reversed(lineage)
        for statement in ancestor.node.body
        if isinstance(statement, ast.AnnAssign) and isinstance(statement.target, ast.Name)
    ]
    if not fields:
        if passes_tensors(frame, node):
            frame.facts.sites[node] = Site(Route.CALLBACK)
        return instance
    frame.facts.sites[node] = Site(Route.CONSTRUCT)
    named = [*zip(fields, node.args), *((k.arg or "", k.value) for k in node.keywords)]
    for name, argument in named:
        frame.escape(frame.facts.value(argument))
        frame.run.grow((cls.family, name), vl.unguarded(frame.facts.value(argument)))
    if passes_tensors(frame, node):
        instance = instance._replace(targets=instance.targets | {vl.RECORD_TARGET})
    if "typing.NamedTuple" in outside:
        return instance._replace(kinds=vl.OBJECT | vl.TUPLE)
    return instance


def call_export(frame: Frame, node: ast.Call, origin: str, export: Export) -> Value:
    """A function or class of another module."""
    hand_over(frame, node, may_write=export.writes)
    if frame.function.native and not passes_tensors(frame, node):
        return NATIVE
    if export.kind == "value" or not export.takes_tensors:
        route = Route.CALLBACK if export.kind == "value" else Route.BRIDGE
        if not passes_tensors(frame, node) and (export.inert or export.kind == "class"):
            return vl.OUTSIDE if export.kind != "class" else vl.OUTSIDE.narrowed(vl.OBJECT)
        frame.facts.sites[node] = Site(route, origin)
        return vl.adopted(export.returns) if export.kind == "function" else BRIDGED
    frame.facts.sites[node] = Site(Route.PROJECT, origin)
    frame.function.involved |= export.new_tensors and frame.run.follows_others
    values = [frame.facts.value(argument) for argument in arguments_of(node)]
    result = export.returns
    if not all(_is_usual(None, "", value) for value in values):
        result = vl.unguarded(result)
    memory = mem.OUTSIDE.union(*(value.memory for value in values))
    result = result.everywhere(lambda v: v._replace(memory=memory) if v.memory else v)
    in_session = export.shares_helpers and frame.run.in_session(frame.function)
    return result if in_session or not export.faced else vl.either_form(result)
