"""What assignment does to variables, attributes, containers and arrays."""

import ast

from np2torch.analysis import memory as mem
from np2torch.analysis import operators, subscripts
from np2torch.analysis import ranks as rk
from np2torch.analysis import usage as us
from np2torch.analysis import values as vl
from np2torch.analysis.definitions import class_of_receiver, methods_named
from np2torch.analysis.frame import Frame
from np2torch.analysis.members import member
from np2torch.analysis.values import VARIES, Value

_ARRAY_USES = us.ARRAY_LIKE | us.ARRAY_SYNTAX
_MUTABLE = vl.LIST | vl.DICT | vl.SET


def entries_of(frame: Frame, node: ast.expr) -> Value:
    """What a loop over an expression gives, marked where it may be an entry of an array."""
    value = frame.facts.values[node]
    if value.may_be(vl.EXOTIC):
        return vl.join(value, vl.OUTSIDE)
    entry = vl.iterated(value)
    if value.may_be(vl.DICT):  # the keys, which are not followed
        entry = vl.join(entry, vl.OUTSIDE.narrowed(~vl.ARRAY)) if value.kinds != vl.DICT else KEY
    if value.may_be(vl.TENSOR):
        entry = entry._replace(memory=mem.without_element_marks(entry.memory))
        return frame.run.views.marked(entry, mem.ELEMENTS, node)
    return entry


KEY = vl.OUTSIDE._replace(kinds=vl.ANYTHING & ~vl.ARRAY, item=Value(vl.NUMBER | vl.STR))


def adopt(frame: Frame, targets: list[ast.expr], source: ast.expr, value: Value) -> Value:
    """Make ndarrays tensors where they are assigned, if they go on to be used as arrays."""
    frame.facts.adopted.discard(source)
    if len(targets) == 1 and (variable := frame.facts.scopes.variable.get(targets[0])):
        if len(variable.bindings) == 1:
            value = frame.run.evidence.of_variable(variable).applied_to(value)
    if frame.function.native or not value.holds(vl.NDARRAY) or value.may_be(vl.EXOTIC):
        return value
    names = [name for target in targets for name in getattr(target, "elts", [target])]
    unpacks = len(names) > len(targets)
    if not unpacks and not value.may_be(vl.NDARRAY):
        return value  # a copy of a list would not be the same list
    variables = [frame.facts.scopes.variable.get(name) for name in names]
    usages = [frame.run.evidence.of_variable(variable) for variable in variables if variable]
    evident = value.only(vl.ARRAY | vl.NONE) or value.may_be(vl.TENSOR)
    wanted = _ARRAY_USES | (us.ARITHMETIC | us.ITEM_ARITHMETIC if evident else 0)
    if not any(usage.has(wanted) and not usage.has(us.NOT_ARRAY) for usage in usages):
        return value
    frame.facts.adopted.add(source)
    return vl.adopted(value)


def assign(
    frame: Frame, target: ast.expr, value: Value, source: ast.expr, pending: tuple[Value, ...] = ()
) -> None:
    frame.facts.values[target] = value
    match target:
        case ast.Name():
            variable = frame.facts.scopes.variable.get(target)
            if variable:
                frame.bind(variable, value, target)
                frame.sources.pop(variable, None)
                if value.may_be(_MUTABLE):
                    frame.sources[variable] = source
        case ast.Tuple() | ast.List():
            _unpack(frame, target.elts, value, source, pending)
        case ast.Starred():
            assign(frame, target.value, vl.container(vl.LIST, value), source, pending)
        case ast.Attribute():
            frame.evaluate(target.value)
            _store_attribute(frame, target, value, source)
        case ast.Subscript():
            store_item(frame, target, subscripts.evaluate_operands(frame, target), value, pending)


def _unpack(
    frame: Frame, targets: list[ast.expr], value: Value, source: ast.expr, later: tuple[Value, ...]
) -> None:
    plain = not any(isinstance(target, ast.Starred) for target in targets)
    if plain and value.only(vl.SEQUENCE) and value.items and len(value.items) == len(targets):
        items = value.items
    else:
        entry = vl.join(value, vl.OUTSIDE) if value.may_be(vl.EXOTIC) else vl.iterated(value)
        if value.may_be(vl.TENSOR) and frame.facts.values.get(source) is value:
            entry = entries_of(frame, source)
        items = (entry,) * len(targets)
    sources = getattr(source, "elts", [])
    for position, (target, item) in enumerate(zip(targets, items)):
        origin = sources[position] if plain and len(sources) == len(targets) else source
        assign(frame, target, item, origin, (*items[position + 1 :], *later))


def store_item(
    frame: Frame, target: ast.Subscript, base: Value, value: Value, pending: tuple[Value, ...] = ()
) -> None:
    if base.may_be(vl.EXOTIC) and vl.exotic_code(base) != "foreign-array":
        frame.check_ordinary(target, base)
    if base.may_be(vl.ARRAY):
        if base.only(vl.ARRAY):
            frame.check_ordinary(target, value)
        frame.write(base.narrowed(vl.ARRAY), pending)
    elif base.only(vl.ITERATOR):  # `.flat`
        frame.write(Value(vl.TENSOR, memory=base.memory), pending)
    if base.may_be(_MUTABLE) and base.may_be(vl.TENSOR) and base.item is None:
        if not mem.overlap(base, value):
            frame.watch(value.memory)
    elif base.may_be(_MUTABLE):
        sliced = isinstance(target.slice, ast.Slice)
        absorb(frame, target.value, vl.iterated(value) if sliced else value)


def absorb(frame: Frame, container: ast.expr, item: Value, depth: int = 0) -> None:
    """Note that the list, dict or set that an expression gives now holds this item too."""
    known = frame.facts.values.get(container, vl.NEVER)
    if not known.may_be(_MUTABLE | vl.TUPLE) or not item.kinds or depth > 4:
        return
    grown = vl.container(known.kinds & vl.CONTAINER, item)
    if not mem.is_local(known.memory) and not isinstance(container, ast.Name):
        frame.escape(item)
    match container:
        case ast.Name():
            variable = frame.facts.scopes.variable.get(container)
            if variable is None:
                return
            current = frame.environment.get(variable, known)
            frame.bind(variable, vl.join(current, grown), container)
            if not variable.bindings or isinstance(variable.bindings[0], ast.arg):
                frame.escape(item)
            source = frame.sources.get(variable)
            if isinstance(source, ast.Name | ast.Attribute | ast.Subscript | ast.Call):
                iterates = frame.facts.values.get(source) != known
                absorb(frame, source, grown if iterates and depth else item, depth + 1)
        case ast.Attribute():
            frame.escape(item)
            frame.run.store_attribute(container, grown, frame)
        case ast.Subscript(value=outer) | ast.Call(func=ast.Attribute(value=outer)):
            absorb(frame, outer, grown, depth + 1)


def _store_attribute(frame: Frame, target: ast.Attribute, value: Value, source: ast.expr) -> None:
    facts, base = frame.facts, frame.facts.value(target.value)
    if base.may_be(vl.TENSOR) and not base.may_be(vl.OBJECT):
        _store_on_array(frame, target, base, value)
        return
    frame.escape(value)
    if cls := class_of_receiver(target.value, facts):
        for setter in methods_named(cls, target.attr):
            frame.function.callees[setter] = True
    frame.run.store_attribute(target, value, frame)
    own = frame.own_attribute(target.attr)
    frame.environment.pop(own, None)
    if cls and not methods_named(cls, target.attr) and value.only(vl.TENSOR | vl.NUMBER):
        memory = mem.storage(value.memory) | {mem.ATTRIBUTE + target.attr}
        frame.environment[own] = value._replace(memory=memory)
    variable = facts.scopes.variable.get(source)
    if variable and variable in frame.environment and value.holds(vl.ARRAY):
        known = frame.environment[variable]
        shared = known.memory | {mem.ATTRIBUTE + target.attr}
        frame.environment[variable] = known._replace(memory=shared)


def _store_on_array(frame: Frame, target: ast.Attribute, base: Value, value: Value) -> None:
    variable = frame.facts.scopes.variable.get(target.value)
    if target.attr in ("real", "imag"):
        frame.write(base)
    elif target.attr == "shape" and variable and is_sole_owner(frame, target.value, views=True):
        ranks = rk.exactly(len(value.items)) if value.items else rk.ANY
        frame.bind(variable, base._replace(ranks=ranks), target)
    else:
        message = f"setting `.{target.attr}` changes the array for all who hold it"
        frame.stay(target, "memory-layout", message)


def is_sole_owner(frame: Frame, node: ast.expr, views: bool = False) -> bool:
    """Whether nothing else refers to a variable's value. With `views`, views of it may."""
    variable, value = frame.facts.scopes.variable.get(node), frame.facts.value(node)
    if variable is None or variable.captured or not mem.is_local(value.memory):
        return False
    if views:
        parent = frame.run.parsed.parent
        renamed = (isinstance(parent(load), ast.Assign | ast.List) for load in variable.loads)
        sources = (getattr(parent(binding), "value", None) for binding in variable.bindings)
        return not any(renamed) and not any(isinstance(source, ast.Name) for source in sources)
    others = (other for holder, other in frame.environment.items() if holder is not variable)
    marked = any(label[0] == "@" and label != mem.VIEW for label in value.memory)
    shared = value.memory & frame.escaped or any(mem.overlap(value, other) for other in others)
    return not marked and not shared


def augment(frame: Frame, node: ast.AugAssign) -> None:
    target, facts = node.target, frame.facts
    base = vl.NEVER
    if isinstance(target, ast.Subscript):
        base = subscripts.evaluate_operands(frame, target)
        old = subscripts.selected(frame, target, base)
    elif isinstance(target, ast.Attribute):
        base = frame.evaluate(target.value)
        old = member(frame, target, base)
    else:
        old = frame.evaluate(target)
    facts.values[target] = old
    operand = frame.evaluate(node.value)
    operators.check_operands(frame, node, node.op, old, operand)
    facts.sole_owners.discard(node)
    if old.may_be(vl.TENSOR) and is_sole_owner(frame, target):
        facts.sole_owners.add(node)

    in_place = old.narrowed(vl.ARRAY) if old.ranks & rk.DIMENSIONED else vl.NEVER
    rebound = (
        old.narrowed(~vl.ARRAY) if not old.ranks & rk.SCALAR else old._replace(ranks=rk.SCALAR)
    )
    new = operators.binary_result(node.op, rebound, operand, operand.constant)
    if old.may_be(vl.LIST) and isinstance(node.op, ast.Add):
        absorb(frame, target, vl.iterated(operand))
        new = vl.join(new, vl.container(vl.LIST, vl.iterated(operand)))
        new = vl.join(old, new) if not old.only(vl.LIST) else vl.join(old, new).narrowed(vl.LIST)
    if in_place.kinds:
        # An entry is not written through: it is rebound, as NumPy's scalars are.
        memory = mem.without_element_marks(in_place.memory)
        kinds = in_place.kinds | (vl.TENSOR if operand.may_be(vl.TENSOR) else 0)
        in_place = in_place._replace(kinds=kinds, ranks=old.ranks & rk.DIMENSIONED, memory=memory)
        frame.write(in_place)
        new = vl.join(new, in_place)
    new = new._replace(constant=VARIES)

    if isinstance(target, ast.Subscript):
        store_item(frame, target, base, new)
    elif isinstance(target, ast.Attribute):
        _store_attribute(frame, target, new, node.value)
    elif variable := facts.scopes.variable.get(target):
        frame.bind(variable, new, target)
    facts.values[target], facts.values[node] = old, new
