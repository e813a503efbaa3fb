"""What names and attributes give: NumPy's, the project's, and those of arrays and objects."""

import ast

from np2torch.analysis import dtypes as dt
from np2torch.analysis import libraries
from np2torch.analysis import memory as mem
from np2torch.analysis import ranks as rk
from np2torch.analysis import values as vl
from np2torch.analysis.annotations import ARRAY_TYPES
from np2torch.analysis.definitions import ancestry, class_of_receiver, is_property, methods_named
from np2torch.analysis.facts import ClassFacts, Route, Site
from np2torch.analysis.frame import Frame
from np2torch.analysis.names import HELPERS, library
from np2torch.analysis.values import Value
from np2torch.ruleset.binding import Argument, Binding, bind, unbound_result
from np2torch.ruleset.rule import Rule

NATIVE = vl.UNKNOWN._replace(kinds=vl.ANYTHING & ~vl.ARRAY | vl.NATIVE)
FOREIGN = vl.OUTSIDE._replace(kinds=vl.OUTSIDE.kinds | vl.FOREIGN, memory=mem.OUTSIDE)
FLOAT_LIMITS = "numpy.finfo"
_FLOAT_LIMITS = ("eps", "epsneg", "max", "min", "tiny", "resolution", "smallest_normal")
_PYTHON_TYPES = {"bool": dt.BOOL, "int": dt.INT64, "float": dt.FLOAT64, "complex": dt.COMPLEX128}


def callable_named(target: str) -> Value:
    return Value(vl.CALLABLE, targets=frozenset({target}))


def name(frame: Frame, node: ast.Name) -> Value:
    if origin := frame.facts.origin(node):
        return _imported(frame, node, origin)
    variable = frame.facts.scopes.variable.get(node)
    return frame.load(variable) if variable else vl.OUTSIDE


def _imported(frame: Frame, node: ast.expr, origin: str) -> Value:
    top = library(origin)
    if top == "builtins":
        dtypes = _PYTHON_TYPES.get(origin.removeprefix("builtins."), 0)
        return callable_named(origin)._replace(dtypes=dtypes, usual=dtypes)
    if top == "math" and origin.count(".") == 1 and not _is_called(frame, node):
        is_constant = origin in ("math.pi", "math.e", "math.tau", "math.inf", "math.nan")
        return Value(vl.FLOAT) if is_constant else callable_named(origin)
    if top == "numpy" or (top != HELPERS and frame.rules.get(origin)):
        return _numpy_name(frame, node, origin)
    if export := frame.run.surroundings.exports.get(origin):
        if export.kind == "value":
            return vl.with_memory(vl.either_form(export.returns), mem.OUTSIDE)
        return callable_named(origin)
    if top in ("torch", HELPERS):
        return NATIVE._replace(targets=frozenset({origin}))
    if libraries.takes_tensors(top):
        return vl.OUTSIDE._replace(kinds=vl.ANYTHING & ~vl.ARRAY, targets=frozenset({origin}))
    unknown = vl.UNKNOWN if top in frame.run.surroundings.project else FOREIGN
    return unknown._replace(targets=frozenset({origin}))


def _is_called(frame: Frame, node: ast.AST) -> bool:
    return getattr(frame.run.parsed.parent(node), "func", None) is node


def _numpy_name(frame: Frame, node: ast.expr, origin: str) -> Value:
    rule, sites = frame.rules.get(origin), frame.facts.sites
    parent = frame.run.parsed.parent(node)
    sites.pop(node, None)
    if _is_called(frame, node) or (rule and rule.indexable and isinstance(parent, ast.Subscript)):
        return callable_named(origin)
    if frame.run.is_bridged_already(node) or origin in ARRAY_TYPES or _is_class_test(frame, node):
        return FOREIGN._replace(targets=frozenset({origin}))
    if rule is None:
        return _name_without_rule(frame, node, origin)
    if rule.stays == "function":
        frame.stay(node, rule.code or "memory-layout", f"`{origin}` works on NumPy's own memory")
    if rule.stays in ("exotic", "function"):
        return vl.exotic(rule.code or "no-rule")
    if rule.stays:
        return vl.released(unbound_result(rule)) if not rule.has_signature else FOREIGN
    frame.function.translates_numpy = True
    binding = None if rule.has_signature or rule.indexable else bind(rule, [], {})
    sites[node] = Site(Route.RULE, origin, rule, binding)
    return binding.result() if binding else callable_named(origin)


def _is_class_test(frame: Frame, node: ast.expr) -> bool:
    """As in `type(x) is np.float64`, where the name is a class and not a dtype."""
    parent = frame.run.parsed.parent(node)
    parent = frame.run.parsed.parent(parent) if isinstance(parent, ast.Tuple | ast.List) else parent
    if isinstance(parent, ast.Call) and frame.facts.origin(parent.func) == "builtins.isinstance":
        rule = frame.rules.get(frame.facts.origin(node) or "")
        return rule is not None and rule.has_signature  # a class such as `np.dtype`
    if not isinstance(parent, ast.Compare) or not isinstance(parent.left, ast.Call):
        return False
    return frame.facts.origin(parent.left.func) == "builtins.type"


def _name_without_rule(frame: Frame, node: ast.expr, origin: str) -> Value:
    parent = frame.run.parsed.parent(node)
    owner = frame.rules.get(origin.rpartition(".")[0])
    if frame.rules.is_namespace(origin):
        called = frame.facts.origin(parent.func) if isinstance(parent, ast.Call) else None
        if called not in ("builtins.hasattr", "builtins.getattr"):
            frame.stay(node, "no-rule", f"`{origin}` is used as a value, so its uses are hidden")
    elif owner is None or not owner.stays:
        frame.stay(node, "no-rule", f"`{origin}` has no rule, and is not called on the spot")
    return FOREIGN


def indexable_name(frame: Frame, node: ast.Subscript) -> Value | None:
    """The value of `np.r_[...]` and its like."""
    origin = frame.facts.origin(node.value) or ""
    rule = frame.rules.get(origin) if library(origin) == "numpy" else None
    if rule is None or not rule.indexable:
        return None
    key = frame.facts.value(node.slice)
    if key.items and key.items[0].constant in ("r", "c"):
        frame.stay(node, "matrix", f"`{origin}` gives a matrix here")
    if not frame.check_ordinary(node, key):
        return vl.UNKNOWN
    frame.function.translates_numpy = True
    frame.facts.sites[node.value] = Site(Route.RULE, origin, rule)
    result = unbound_result(rule)
    slices = getattr(node.slice, "elts", [node.slice])
    bounds = [
        b for s in slices if isinstance(s, ast.Slice) for b in (s.lower, s.upper, s.step) if b
    ]
    if result.only(vl.TENSOR) and all(isinstance(s, ast.Slice) for s in slices):
        whole = all(frame.facts.value(bound).only(vl.INT) for bound in bounds)
        dtypes = dt.INT64 if whole else dt.INT64 | dt.FLOAT64
        return result._replace(dtypes=dtypes, usual=dtypes)
    return result


def attribute(frame: Frame, node: ast.Attribute) -> Value:
    origin = frame.facts.origin(node)
    if origin and not _is_member_of_value(frame, node):
        return _imported(frame, node, origin)
    return member(frame, node, frame.evaluate(node.value))


def _is_member_of_value(frame: Frame, node: ast.expr) -> bool:
    """Whether a dotted name runs on past another module's variable, as `tables.WEIGHTS.T`."""
    while isinstance(node, ast.Attribute):
        node = node.value
        export = frame.run.surroundings.exports.get(frame.facts.origin(node) or "")
        if export and export.kind == "value":
            return True
    return False


def is_named_callee(frame: Frame, node: ast.expr) -> bool:
    return bool(frame.facts.origin(node)) and not _is_member_of_value(frame, node)


def member(frame: Frame, node: ast.Attribute, base: Value) -> Value:
    frame.facts.sites.pop(node, None)
    if not base.kinds:
        return vl.NEVER
    if node.attr == "__dict__":
        memory = frozenset({mem.ATTRIBUTE + node.attr})
        return vl.container(vl.DICT, vl.UNKNOWN._replace(memory=memory))
    if cls := class_of_receiver(node.value, frame.facts):
        just_set = not frame.in_lambda and frame.environment.get(frame.own_attribute(node.attr))
        value = just_set or _of_instance(frame, cls, node.attr, own=True)
        evident = value.may_be(vl.TENSOR) and not value.may_be(vl.OBJECT)
        frame.function.reads_array_attributes |= evident
        return value
    results = [_of_instance(frame, cls, node.attr, own=False) for cls in frame.run.classes_of(base)]
    if base.may_be(vl.DTYPE) and (rule := frame.rules.get(f"dtype.{node.attr}")):
        if base.only(vl.DTYPE | vl.STR | vl.NONE):
            return _by_rule(frame, node, base, rule)
    if base.may_be(vl.ARRAY | vl.EXOTIC) and (found := _of_array(frame, node, base)) is not None:
        if not is_uncertain(frame, base, node.attr):
            return found
        results.append(found)
    if base.only(vl.TENSOR) and not frame.function.native and isinstance(node.ctx, ast.Load):
        # Torch may have an attribute of this name that NumPy lacks.
        frame.facts.sites[node] = Site(Route.OUTPUT)
        return vl.OUTSIDE
    if base.targets - {vl.UNKNOWN_TARGET} == {FLOAT_LIMITS} and node.attr in _FLOAT_LIMITS:
        limit = vl.tensor(base.dtypes, rk.SCALAR, base.usual)
        return vl.either_form(limit) if vl.UNKNOWN_TARGET in base.targets else limit
    if base.may_be(vl.NATIVE):
        results.append(NATIVE)
    elif base.only(vl.NUMBER):
        results.append(Value(vl.INT | vl.FLOAT))
    elif vl.UNKNOWN_TARGET in base.targets or not frame.run.classes_of(base):
        results.append(_of_unknown(frame, node.attr, base))
    return vl.join_all(results)


def is_uncertain(frame: Frame, base: Value, name: str) -> bool:
    """Whether the receiver may be a non-array that has a member of this name."""
    if name in libraries.SHARED_ATTRIBUTES and base.kinds & ~(vl.ARRAY | vl.NONE):
        return name not in ("real", "imag", "conjugate") or base.may_be(vl.OBJECT)
    if base.may_be(vl.OBJECT):
        return base.may_be(vl.NDARRAY | vl.FOREIGN) or frame.run.defines_member(name)
    return False


def is_array_receiver(base: Value) -> bool:
    """Whether it may be a tensor, or is surely an ndarray that is worth making one."""
    return base.may_be(vl.TENSOR) or (base.may_be(vl.NDARRAY) and base.only(vl.ARRAY | vl.NONE))


def receiver(node: ast.expr, base: Value) -> Argument:
    return Argument(node, vl.adopted(base.narrowed(vl.ARRAY)))


def _of_array(frame: Frame, node: ast.Attribute, base: Value) -> Value | None:
    rule = frame.rules.get(f"ndarray.{node.attr}")
    if base.may_be(vl.EXOTIC):
        if base.may_be(vl.TENSOR) and rule:
            frame.check_ordinary(node, base)
        if node.attr == "values" and vl.exotic_code(base) == "foreign-array":
            return vl.released(vl.tensor(ranks=rk.DIMENSIONED))
        if rule and not rule.has_signature and not unbound_result(rule).holds(vl.TENSOR):
            return vl.released(unbound_result(rule))  # such as its shape
        return vl.join(base, vl.OUTSIDE) if rule is None else base
    if rule is None or not is_array_receiver(base):
        return None
    if rule.has_signature or rule.stays:
        if base.may_be(vl.OBJECT):
            return None
        message = f"`.{node.attr}` has no meaning on a tensor here"
        frame.stay(node, rule.code or "no-rule", message)
        return vl.UNKNOWN
    return _by_rule(frame, node, base, rule)


def _by_rule(frame: Frame, node: ast.Attribute, base: Value, rule: Rule) -> Value:
    given = Argument(node.value, base) if rule.name.startswith("dtype.") else None
    binding = bind(rule, [given or receiver(node.value, base)], {}, True)
    if binding is None or not binding.applies():
        frame.stay(node, "no-rule", f"`.{node.attr}` has no rule for this value")
        return vl.UNKNOWN
    uncertain = not given and is_uncertain(frame, base, node.attr)
    frame.facts.sites[node] = Site(Route.RULE, rule.name, rule, binding, uncertain=uncertain)
    result = result_of(frame, node, binding)
    return vl.either_form(result) if base.may_be(vl.NDARRAY) else result


def result_of(frame: Frame, node: ast.expr, binding: Binding) -> Value:
    """A rule's result, marked where torch's differs from it in what it shares."""
    result = binding.result()
    if result.only(vl.TUPLE) and result.item and result.item.only(vl.INT):
        return result._replace(targets=frozenset({vl.SHAPE_TARGET}))
    if binding.rule.name == FLOAT_LIMITS:
        named = binding.given[0][1].value
        dtypes, usual = (
            dt.real_part(d & dt.INEXACT) or dt.FLOAT for d in (named.dtypes, named.usual)
        )
        return Value(vl.OBJECT, dtypes, usual, targets=frozenset({FLOAT_LIMITS}))
    view = binding.view()
    if view and view[0] != "view" and result.holds(vl.TENSOR):
        kind = mem.STALE if view[0] == "stale" else mem.READONLY
        marked = frame.run.views.marked(view[1].value, kind, node)
        return vl.with_memory(result, marked.memory)
    if view and isinstance(node, ast.Call) and not binding.out and result.only(vl.TENSOR):
        return result._replace(memory=result.memory | {mem.VIEW})
    if (
        not view
        and result.ranks & rk.DIMENSIONED
        and any(p.kind == "shape" for p, _ in binding.given)
    ):
        return result._replace(ranks=result.ranks & rk.DIMENSIONED)  # never a NumPy scalar
    return result


def _of_instance(frame: Frame, cls: ClassFacts, name: str, own: bool) -> Value:
    run = frame.run
    results = [
        run.returned(method, frame) if is_property(method) else callable_named(f"def:{method.key}")
        for method in methods_named(cls, name)
    ]
    for method in methods_named(cls, name):
        frame.function.callees.setdefault(method, False)
    if results and not run.stores_attribute(name):
        return vl.join_all(results)
    for ancestor in ancestry(cls):
        if (variable := ancestor.scope.variables.get(name)) and name not in ancestor.methods:
            results.append(run.shared_variable(variable, frame))
    return vl.join_all([*results, run.attribute(cls, name, own, frame)])


def _of_unknown(frame: Frame, name: str, base: Value) -> Value:
    if base.may_be(vl.FOREIGN) and not base.may_be(vl.TENSOR):
        return FOREIGN._replace(targets=base.targets | {vl.UNKNOWN_TARGET})
    if base.only(vl.NDARRAY | vl.NUMBER | vl.SEQUENCE) or name in ("shape", "ndim"):
        rule = frame.rules.get(f"ndarray.{name}")
        if rule and not rule.stays and not rule.has_signature:
            return vl.released(unbound_result(rule))
    surroundings = frame.run.surroundings
    if name in surroundings.number_attributes and not frame.run.classes_with_attribute(name):
        if name not in surroundings.tensor_attributes and name not in surroundings.stored:
            return Value(vl.INT | vl.FLOAT)
    found = vl.OUTSIDE._replace(memory=frozenset({mem.ATTRIBUTE + name}))
    if base.may_be(vl.TUPLE) and base.item:  # a named tuple
        found = vl.join(found, base.item)
    # A bridge converts what a named tuple or a dict with attributes holds.
    bridged = base.may_be(vl.TUPLE) and base.may_be(vl.TENSOR) and base.item is None
    if bridged or name in frame.run.surroundings.tensor_attributes:
        found = vl.either_form(found)
    owners = {cls.family: cls for cls in frame.run.classes_with_attribute(name)}
    for cls in owners.values():
        found = vl.join(found, _of_instance(frame, cls, name, own=False))
    return found._replace(ranks=rk.ANY)
