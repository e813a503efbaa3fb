"""Deciding how each call is treated, and what it gives."""

import ast

from np2torch.analysis import libraries, numpy_calls, python_calls
from np2torch.analysis import memory as mem
from np2torch.analysis import ranks as rk
from np2torch.analysis import values as vl
from np2torch.analysis.arguments import arguments_of, hand_over, passes_tensors
from np2torch.analysis.definitions import is_abstract, is_receiver, methods_named
from np2torch.analysis.facts import Route, Site
from np2torch.analysis.frame import Frame
from np2torch.analysis.members import (
    FOREIGN,
    NATIVE,
    is_array_receiver,
    is_named_callee,
    is_uncertain,
    member,
)
from np2torch.analysis.names import HELPERS, library
from np2torch.analysis.project_calls import call_class, call_export, call_functions
from np2torch.analysis.values import Value
from np2torch.ruleset.binding import unbound_result

_LEAVES_OBJECTS_ALONE = (
    Route.RULE,
    Route.CAST,
    Route.DRAW,
    Route.MATH,
    Route.BUILTIN,
    Route.CONTAINER,
)
_PLAIN_ARRAYS = ("string-dtype", "object-dtype", "datetime-dtype", "long-double")
_CALLED_BACK = vl.adopted(vl.UNKNOWN)._replace(memory=mem.OUTSIDE)


def call(frame: Frame, node: ast.Call) -> Value:
    value = _call(frame, node)
    site = frame.facts.sites.get(node)
    if site is None or site.route not in _LEAVES_OBJECTS_ALONE:
        frame.forget_attributes()
        frame.suspect_shared_writes()
    return value


def _call(frame: Frame, node: ast.Call) -> Value:
    frame.facts.sites.pop(node, None)
    callee = node.func
    is_method = isinstance(callee, ast.Attribute) and not is_named_callee(frame, callee)
    head = frame.evaluate(callee.value if is_method else callee)  # type: ignore[attr-defined]
    for argument in arguments_of(node):
        frame.evaluate(argument)
    if isinstance(callee, ast.Attribute) and is_method:
        return _method(frame, node, callee, head)
    if origin := frame.facts.origin(callee):
        return _named(frame, node, origin)
    return _value(frame, node, head)


def _named(frame: Frame, node: ast.Call, origin: str) -> Value:
    top, surroundings = library(origin), frame.run.surroundings
    if top == "builtins":
        return python_calls.builtin(frame, node, origin.removeprefix("builtins."))
    if top in ("torch", HELPERS):
        return _torch(frame, node, origin)
    if top == "numpy" or frame.rules.get(origin):
        return numpy_calls.function(frame, node, origin)
    if export := surroundings.exports.get(origin):
        return call_export(frame, node, origin, export)
    if top in surroundings.project:
        return _called_back(frame, node)
    if top == "math":
        return python_calls.math_function(frame, node, origin)
    if origin == "pytest.approx":
        frame.facts.sites[node] = Site(Route.OUTPUT, origin)
        return FOREIGN
    if libraries.takes_tensors(top):
        return python_calls.standard(frame, node, origin)
    return _foreign(frame, node, origin)


def _torch(frame: Frame, node: ast.Call, origin: str) -> Value:
    values = [frame.facts.value(argument) for argument in arguments_of(node)]
    if origin == "torch.from_numpy" and values and values[0].only(vl.TENSOR):
        frame.facts.sites[node] = Site(Route.ROUND_TRIP, origin)
        frame.function.translates_numpy = True
    elif origin in ("torch.from_numpy", "torch.tensor") and values and values[0].may_be(vl.TENSOR):
        frame.facts.sites[node] = Site(Route.ROUND_TRIP, origin)
    elif frame.rules.get(origin) and not frame.function.native:  # put there by reshaping
        return numpy_calls.function(frame, node, origin)
    return NATIVE if frame.function.native else _CALLED_BACK


def _foreign(frame: Frame, node: ast.Call, origin: str) -> Value:
    result = FOREIGN._replace(targets=frozenset({origin}))
    if libraries.makes_exotic(origin):
        result = vl.exotic(libraries.exotic_code(origin))
    if library(origin) in libraries.OUTPUT:
        frame.facts.sites[node] = Site(Route.OUTPUT, origin)
        return result
    if not passes_tensors(frame, node):
        return result
    hand_over(frame, node)
    if not libraries.returns_arrays(origin) or frame.function.native:
        frame.facts.sites[node] = Site(Route.RAW_BRIDGE, origin)
        return result
    frame.facts.sites[node] = Site(Route.BRIDGE, origin)
    return numpy_calls.BRIDGED


def _value(frame: Frame, node: ast.Call, callee: Value, bound: bool = False) -> Value:
    """A call of whatever an expression gives."""
    run, targets = frame.run, callee.targets
    if not callee.kinds:
        return vl.NEVER
    if callee.may_be(vl.DTYPE) and callee.only(vl.DTYPE | vl.STR | vl.NONE):
        return numpy_calls.cast(frame, node, callee)
    if callee.may_be(vl.EXOTIC):
        frame.check_ordinary(node, callee)
        return vl.join(callee, vl.UNKNOWN)
    if targets == {python_calls.NAMED_TUPLE}:
        frame.facts.sites[node] = Site(Route.CONSTRUCT)
        fields = vl.join_all(map(frame.facts.value, arguments_of(node)))
        frame.escape(fields)
        return vl.container(vl.TUPLE, vl.either_form(fields) if frame.facts.faced else fields)
    if callee.may_be(vl.NATIVE):
        return NATIVE
    functions = [run.by_key[t[4:]] for t in sorted(targets) if t.startswith("def:")]
    if functions and len(functions) == len(targets):
        return call_functions(frame, node, functions, bound)
    if len(targets) == 1 and (target := min(targets)).startswith("class:"):
        return call_class(frame, node, run.class_by_key[target.removeprefix("class:")])
    if targets and all(target.startswith("lambda:") for target in targets):
        if not any(frame.facts.value(a).holds(vl.NDARRAY) for a in arguments_of(node)):
            return vl.join_all(run.read(target, frame) for target in targets)
    if callee.only(vl.CALLABLE | vl.NONE) and targets:
        rules = [frame.rules.get(target) for target in targets]
        if all(rule and not rule.stays for rule in rules):
            return numpy_calls.through_reference(frame, node, [rule for rule in rules if rule])
    for function in functions:
        frame.function.callees[function] = True
    return _called_back(frame, node)


def _called_back(frame: Frame, node: ast.Call) -> Value:
    if frame.function.native and not passes_tensors(frame, node):
        return NATIVE
    hand_over(frame, node)
    for argument in arguments_of(node):
        frame.watch(frame.facts.value(argument).memory)
    frame.facts.sites[node] = Site(Route.CALLBACK)
    return _CALLED_BACK


def _method(frame: Frame, node: ast.Call, callee: ast.Attribute, base: Value) -> Value:
    name = callee.attr
    frame.facts.sites.pop(callee, None)
    if not base.kinds:
        return vl.NEVER
    if base.may_be(vl.NATIVE) and name == "numpy" and not frame.function.is_module:
        user = frame.run.parsed.parent(node)
        given_to = frame.facts.origin(user.func) if isinstance(user, ast.Call) else "numpy"
        if isinstance(user, ast.Return) or library(given_to) not in ("numpy", "torch"):
            return vl.released(vl.tensor())
        frame.facts.sites[node] = Site(Route.ROUND_TRIP, "numpy")
        return vl.tensor()._replace(memory=mem.OUTSIDE)
    if base.may_be(vl.EXOTIC):
        return _exotic_method(frame, node, base)
    if base.may_be(vl.RANDOM) and base.only(vl.RANDOM | vl.NONE | vl.OBJECT | vl.NUMBER):
        return numpy_calls.generator_method(frame, node, callee)
    if name in frame.rules.methods and is_array_receiver(base):
        result = numpy_calls.method(frame, node, callee, base)
        if not is_uncertain(frame, base, name):
            return result
        site = frame.facts.sites.get(node)
        other = _other_method(frame, node, callee, base.narrowed(~vl.TENSOR))
        if site:
            frame.facts.sites[node] = site._replace(uncertain=True)
        return vl.join(result, other)
    if base.may_be(vl.TENSOR) and name in libraries.NUMBER_METHODS:
        frame.facts.sites[callee] = Site(Route.OUTPUT)
        return vl.OUTSIDE.narrowed(vl.NUMBER | vl.STR | vl.TUPLE)
    if base.only(vl.TENSOR) and name not in libraries.TORCH_METHODS:
        frame.stay(node, "no-rule", f"the array method `.{name}` has no rule")
    return _other_method(frame, node, callee, base)


def _exotic_method(frame: Frame, node: ast.Call, base: Value) -> Value:
    if vl.exotic_code(base) != "foreign-array" or base.may_be(vl.TENSOR):
        frame.check_ordinary(node, base)
    elif passes_tensors(frame, node):
        frame.facts.sites[node] = Site(Route.RAW_BRIDGE)
    name = getattr(node.func, "attr", "")
    leaves = name in ("to_numpy", "toarray", "filled")
    if name == "astype" and node.args and vl.exotic_code(base) in _PLAIN_ARRAYS:
        leaves = numpy_calls.as_dtype_value(frame.facts.value(node.args[0])).only(vl.DTYPE)
    return vl.released(vl.tensor(ranks=rk.DIMENSIONED)) if leaves else vl.join(base, vl.OUTSIDE)


def _other_method(frame: Frame, node: ast.Call, callee: ast.Attribute, base: Value) -> Value:
    name, run, facts = callee.attr, frame.run, frame.facts
    if (inherited := _through_super(frame, node, callee)) is not None:
        return inherited
    classes = run.classes_of(base)
    if classes and vl.UNKNOWN_TARGET not in base.targets:
        methods = [method for cls in classes for method in methods_named(cls, name)]
        replaceable = facts.faced and any(map(is_abstract, methods))
        if name in run.surroundings.overridden or replaceable:
            frame.function.callees |= dict.fromkeys(methods, True)
            return _called_back(frame, node)
        if methods and not run.stores_attribute(name):
            result = call_functions(frame, node, methods, base.may_be(vl.OBJECT))
            # A subclass that cannot be seen may override it, and expect ndarrays.
            is_open = facts.faced and name[0] != "_" and is_receiver(callee.value, facts)
            if is_open and passes_tensors(frame, node) and not frame.function.native:
                facts.sites[node] = facts.sites[node]._replace(route=Route.CALLBACK)
            return result
        if not methods and is_receiver(callee.value, facts) and not run.stores_attribute(name):
            return _inherited(frame, node, name)
        found = facts.values[callee] = member(frame, callee, base)
        return _value(frame, node, found, bound=True)
    known = run.defines_member(name)
    if base.may_be(vl.CONTAINER | vl.STR) and name in libraries.SHARED_ATTRIBUTES:
        if not (known and base.may_be(vl.OBJECT)) and not base.may_be(vl.FOREIGN):
            return python_calls.container_method(frame, node, callee, base)
    if base.may_be(vl.NATIVE) and not passes_tensors(frame, node):
        return NATIVE
    if name in libraries.LOGGING_METHODS or name in ("write", "format", "join"):
        facts.sites[node] = Site(Route.OUTPUT)
        return Value(vl.STR | vl.NONE | vl.INT)
    if base.may_be(vl.FOREIGN) and not base.may_be(vl.TENSOR):
        return _foreign(frame, node, min(base.targets - {vl.UNKNOWN_TARGET}, default=""))
    if base.only(vl.NUMBER):
        return Value(vl.NUMBER | vl.STR)
    return _on_unknown_object(frame, node, name, known)


def _through_super(frame: Frame, node: ast.Call, callee: ast.Attribute) -> Value | None:
    owner = frame.function.owner
    if not owner or frame.facts.origin(getattr(callee.value, "func", callee)) != "builtins.super":
        return None
    methods = [
        method
        for base in owner.bases
        for method in methods_named(base, callee.attr)
        if method.owner and method.owner.node.lineno < owner.node.lineno
    ]
    return (
        call_functions(frame, node, methods, True)
        if methods
        else _inherited(frame, node, callee.attr)
    )


def _inherited(frame: Frame, node: ast.Call, name: str) -> Value:
    """A method that a class in another module supplies."""
    if name in frame.run.surroundings.converted_methods:
        hand_over(frame, node)
        frame.facts.sites[node] = Site(Route.PROJECT, f".{name}")
        return _CALLED_BACK
    if passes_tensors(frame, node) or name in frame.run.surroundings.unconverted_methods:
        return _called_back(frame, node)
    return vl.OUTSIDE


def _on_unknown_object(frame: Frame, node: ast.Call, name: str, known: bool) -> Value:
    run, surroundings = frame.run, frame.run.surroundings
    methods = [m for cls in frame.facts.classes.values() for m in cls.methods.get(name, ())]
    tensors = passes_tensors(frame, node)
    for method in methods:
        frame.function.callees[method] = tensors or frame.function.callees.get(method, False)
    if name in surroundings.unconverted_methods:
        return _called_back(frame, node)
    draw = None if known else frame.rules.get(f"numpy.random.Generator.{name}")
    if draw and draw.has_signature and not tensors and name not in libraries.SHARED_WITH_RANDOM:
        return vl.released(unbound_result(draw))
    if tensors and draw:
        hand_over(frame, node, may_write=name == "shuffle")
        frame.facts.sites[node] = Site(Route.BRIDGE, name)
        return numpy_calls.BRIDGED
    if tensors and (frame.facts.faced or not known or any(method.left for method in methods)):
        return _called_back(frame, node)
    if not known and name not in surroundings.converted_methods:
        return vl.OUTSIDE
    hand_over(frame, node)
    frame.facts.sites[node] = Site(Route.PROJECT, f".{name}")
    returned = [run.returned(method, frame) for method in methods]
    return vl.join_all([vl.UNKNOWN._replace(memory=mem.OUTSIDE), *returned])
