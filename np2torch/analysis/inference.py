"""Inference over one module: each function in turn, until what they share stops changing."""

import ast
from collections import defaultdict
from collections.abc import Hashable

from np2torch.analysis import dtypes as dt
from np2torch.analysis import memory as mem
from np2torch.analysis import placement
from np2torch.analysis import ranks as rk
from np2torch.analysis import usage as us
from np2torch.analysis import values as vl
from np2torch.analysis.annotations import ARRAY_TYPES
from np2torch.analysis.definitions import class_of_receiver, collect, receiver_name
from np2torch.analysis.evidence import Evidence
from np2torch.analysis.expressions import EVALUATORS
from np2torch.analysis.facts import ClassFacts, Facts, FunctionFacts, Obstacle
from np2torch.analysis.frame import Frame
from np2torch.analysis.members import NATIVE
from np2torch.analysis.names import HELPERS, Names, library
from np2torch.analysis.scopes import Scopes, Variable, parameters
from np2torch.analysis.statements import default_values, run_block
from np2torch.analysis.surroundings import Surroundings
from np2torch.analysis.usage import Usage
from np2torch.analysis.values import VARIES, Value
from np2torch.model import Options, Unit
from np2torch.rewrite.imports import Imports
from np2torch.ruleset.loader import RuleSet, load_rules
from np2torch.syntax.parser import Parsed, parse

_MOST_VISITS = 24
_BRIDGES = frozenset(f"{HELPERS}.{name}" for name in ("via_numpy", "instance_of", "caught_as"))
_ADOPTERS = frozenset(f"{HELPERS}.{name}" for name in ("as_tensor", "to_torch"))


class Inference:
    evaluators = EVALUATORS

    def __init__(
        self,
        parsed: Parsed,
        unit: Unit,
        surroundings: Surroundings,
        rules: RuleSet,
        options: Options,
    ) -> None:
        self.parsed, self.unit, self.surroundings, self.rules = parsed, unit, surroundings, rules
        self.options, self.draws_in_torch = options, options.random == "torch"
        package = unit.module if unit.is_package else unit.module.rpartition(".")[0]
        scopes = Scopes(parsed.tree, package)
        imports = Imports(parsed, unit, set())
        names = Names(parsed, scopes, rules, imports, surroundings.aliases)
        self.inlined = set(imports.inlined)
        self.facts = facts = collect(parsed, scopes, names, imports.inlined)
        self.evidence = Evidence(parsed, facts, rules)
        self.views = mem.Views(self._view_affected)
        self.by_key = {function.key: function for function in facts.functions.values()}
        self.class_by_key = {cls.key: cls for cls in facts.classes.values()}
        # Whether code here is converted for calling converted code elsewhere.
        self.follows_others = False
        self.top_stays = False
        self._cells: dict[Hashable, Value] = {}
        self._readers: dict[Hashable, dict[FunctionFacts, None]] = {}
        self._pending: dict[FunctionFacts, None] = {}
        self._visits: dict[FunctionFacts, int] = {}
        # The memory of what is stored in attributes, by their label or its start.
        self.stored_views: dict[tuple[str, FunctionFacts], frozenset[str]] = defaultdict(frozenset)
        self._globals: dict[Variable, Value] = {}
        self._active: list[FunctionFacts] = []
        self._stores: dict[str, list[ast.Attribute]] = {
            name: stores
            for name, nodes in scopes.attributes.items()
            if (stores := [node for node in nodes if isinstance(node.ctx, ast.Store)])
        }
        self._members: dict[str, list[ClassFacts]] = {}
        for cls in facts.classes.values():
            for name in cls.scope.variables:
                self._members.setdefault(name, []).append(cls)
        for name, stores in self._stores.items():
            owners = [class_of_receiver(node.value, facts) for node in stores]
            self._members.setdefault(name, []).extend(cls for cls in owners if cls)

    def run(self, faults: dict[str, str] | None = None) -> Facts:
        """`faults` are the internal errors of earlier attempts, by function."""
        placement.prepare(self)
        for function in (self.facts.top, *self.facts.functions.values()):
            if faults and function.qualname in faults:
                fault = Obstacle(function.node, "internal-error", faults[function.qualname])
                function.imposed.append(fault)
        self.revisit(self.facts.top, *self.facts.functions.values())
        while self._pending:
            while self._pending:
                self._visit(next(iter(self._pending)))
            self._check_stored_views()
            placement.settle(self)
        return self.facts

    def _check_stored_views(self) -> None:
        written = {
            label for function in self.facts.functions.values() for label in function.written
        }
        for (place, function), memory in self.stored_views.items():
            if any(label == place or mem.ATTRIBUTE == place == label[:5] for label in written):
                self._active.append(function)
                self.views.flag(memory, (mem.STALE,))
                self._active.pop()

    def revisit(self, *functions: FunctionFacts) -> None:
        self._pending |= dict.fromkeys(functions)

    def restart(self) -> None:
        """Forget what was found under an assumption that turned out false."""
        self._cells.clear()
        self._visits.clear()
        self.revisit(self.facts.top, *self.facts.functions.values())

    def _visit(self, function: FunctionFacts) -> None:
        del self._pending[function]
        self._visits[function] = visits = self._visits.get(function, 0) + 1
        if visits > _MOST_VISITS or function.node in self.inlined or function.left:
            return
        self._active.append(function)
        frame = Frame(self, function)
        function.obstacles, function.callees = [], {}
        function.translates_numpy = function.meets_tensors = False
        try:
            if not function.is_module:
                self._bind_parameters(frame)
            run_block(frame, function.node.body)
        except Exception as error:
            if self.options.traceback:
                raise
            frame.stay(function.node, "internal-error", f"{type(error).__name__}: {error}")
            frame.returned = vl.UNKNOWN
        finally:
            self._active.pop()
        if function.is_module:
            self._globals = frame.environment
        returned = vl.join(frame.returned, vl.literal(None)) if frame.reachable else frame.returned
        if function.is_generator:
            returned = vl.container(vl.ITERATOR, frame.yielded)
        if isinstance(function.node, ast.AsyncFunctionDef):
            returned = vl.UNKNOWN
        effects = frozenset(frame.written), frozenset(frame.escaped)
        if effects != (function.written, function.escaped):
            function.written, function.escaped = effects
            self.revisit(*self._readers.get(function, ()))
        self.grow(function, returned)
        function.returns = self._cells.get(function, vl.NEVER)

    def _bind_parameters(self, frame: Frame) -> None:
        function = frame.function
        fallbacks = default_values(frame)
        declared = self.evidence.declared(function)
        for parameter in parameters(function.node.args):
            name = parameter.arg
            passed = self.read((function, name), frame)
            if name == receiver_name(function) and function.owner:
                value = Value(vl.OBJECT, targets=frozenset({f"new:{function.owner.key}"}))
            elif function.native:
                value = self._native_parameter(function, parameter)
            elif function.internal:
                value = vl.join(vl.adopted(passed), fallbacks.get(name, vl.NEVER))
            else:
                value = _with_evidence(declared[name], passed, fallbacks.get(name, vl.NEVER))
                if function.qualname in self.surroundings.reached and value.only(vl.INT | vl.FLOAT):
                    value = vl.join(value, vl.tensor(dt.ANY, rk.SCALAR, dt.FLOAT64))
            unwraps = function.is_entry and function.usage.get(name, Usage()).is_only_unwrapped
            unwraps = unwraps and vl.exotic_code(passed) == "foreign-array"
            if passed.holds(vl.EXOTIC) and not function.native and not unwraps:
                frame.stay(parameter, vl.exotic_code(passed), f"`{name}` is given such a value")
            elif declared.get(name, vl.NEVER).may_be(vl.EXOTIC) and function.is_entry:
                value = declared[name]
            if code := self.surroundings.given_exotic.get(function.qualname, {}).get(name):
                value = vl.join(value, vl.exotic(code))  # so that what it is passed to stays too
            elif passed.may_be(vl.EXOTIC) and not (function.native or unwraps):
                value = vl.join(value, vl.exotic(vl.exotic_code(passed)))
            function.takes_arrays |= value.holds(vl.TENSOR)
            value = vl.with_memory(value, frozenset({mem.ARGUMENT + name}))
            frame.bind(function.scope.variables[name], value, parameter)
        if "builtins.classmethod" in function.decorators and function.owner:
            for parameter in parameters(function.node.args)[:1]:
                cls = Value(vl.CALLABLE, targets=frozenset({f"class:{function.owner.key}"}))
                frame.bind(function.scope.variables[parameter.arg], cls, parameter)

    def _native_parameter(self, function: FunctionFacts, parameter: ast.arg) -> Value:
        """Where both libraries mix, only what goes to NumPy alone is taken for an array."""
        usage = self.evidence.of_parameter(function, parameter.arg)
        annotated = self.evidence.annotations.value(parameter.annotation)
        if placement.is_ported(function) or usage.has(us.TORCH):
            return NATIVE
        if annotated:
            return vl.either_form(annotated)
        if usage.has(us.ARRAY_LIKE | us.TORCH_INPUT):
            return vl.UNKNOWN.narrowed(vl.ARRAY | vl.NUMBER | vl.SEQUENCE)
        return NATIVE

    def read(self, cell: Hashable, frame: Frame) -> Value:
        self._readers.setdefault(cell, {})[frame.function] = None
        return self._cells.get(cell, vl.NEVER)

    def grow(self, cell: Hashable, value: Value) -> None:
        known = self._cells.get(cell, vl.NEVER)
        grown = vl.join(known, value)
        if grown != known:
            self._cells[cell] = grown
            self.revisit(*self._readers.get(cell, ()))

    def peek(self, cell: Hashable) -> Value:
        return self._cells.get(cell, vl.NEVER)

    def final_global(self, variable: Variable) -> Value:
        return vl.join(self.peek(variable), self._globals.get(variable, vl.NEVER))

    def pass_arguments(self, function: FunctionFacts, given: dict[str, Value]) -> None:
        symbols: dict[str, str] = {}
        for name, value in given.items():
            symbol = value.symbol and symbols.setdefault(value.symbol, name)
            bare = value.everywhere(lambda v: v._replace(memory=frozenset(), symbol=None))
            self.grow((function, name), bare._replace(symbol=symbol))

    def returned(self, function: FunctionFacts, frame: Frame) -> Value:
        if function in self._pending and function not in self._active and len(self._active) < 40:
            self._visit(function)
        value = self.read(function, frame)
        if function.left or function.verbatim:
            value = vl.join(value, vl.UNKNOWN) if function.left else vl.adopted(value)
        gives_ndarrays = function.stays or (function.faced and function.is_entry)
        if function.native and function.faced:
            return vl.either_form(value)
        if gives_ndarrays and not self.in_session(frame.function):
            return vl.either_form(value)
        return vl.unguarded(vl.adopted(value)) if function.stays else value

    def in_session(self, function: FunctionFacts) -> bool:
        """Whether it only runs inside an entry decorator, which makes nested calls give tensors."""
        if function.native or function.is_module:
            return False
        return function.has_border or (function.internal and self.facts.faced)

    def is_rebound_elsewhere(self, variable: Variable) -> bool:
        scope_of, home = self.facts.scopes.scope_of, variable.scope.function()
        return variable.captured and any(
            binding in scope_of and scope_of[binding].function() is not home
            for binding in variable.bindings
        )

    def shared_variable(self, variable: Variable, frame: Frame) -> Value:
        """A global, a class attribute, or a variable of an enclosing function."""
        value = self.read(variable, frame)
        if variable.scope.function().parent:
            value = value._replace(memory=frozenset(mem.captured(label) for label in value.memory))
            runs_later = frame.in_lambda or not frame.function.internal
            return vl.unguarded(value) if runs_later else value
        if variable.scope.is_class and not value.kinds:
            return vl.NEVER
        label = frozenset({mem.GLOBAL + variable.name})
        value = vl.with_memory(vl.unguarded(value), label)
        if value.holds(vl.TENSOR):
            frame.function.reads_globals.add(variable.name)
        stored = self.surroundings.stored.get(variable.name)
        if stored is not None or not variable.bindings:
            value = vl.either_form(vl.join(value, _set_outside(value, stored or 0)))
        if len(variable.bindings) > 1 or (self.facts.faced and not variable.name.isupper()):
            value = value._replace(constant=VARIES)
        return vl.released(value) if self.top_stays and not frame.function.is_module else value

    def classes_of(self, value: Value) -> list[ClassFacts]:
        keys = [t.partition(":")[2] for t in value.targets if t.startswith(("new:", "class:"))]
        return [self.class_by_key[key] for key in sorted(keys)]

    def classes_with_attribute(self, name: str) -> list[ClassFacts]:
        return self._members.get(name, [])

    def defines_member(self, name: str) -> bool:
        known = self.surroundings.converted_methods | self.surroundings.unconverted_methods
        return bool(self._members.get(name)) or name in known

    def stores_attribute(self, name: str) -> bool:
        return name in self._stores or name in self.surroundings.stored

    def store_attribute(self, node: ast.Attribute, value: Value, frame: Frame) -> None:
        own = class_of_receiver(node.value, self.facts)
        base = self.facts.value(node.value)
        owners = [own] if own else self.classes_of(base) or self.classes_with_attribute(node.attr)
        self.stored_views[mem.ATTRIBUTE + node.attr, frame.function] |= value.memory
        value = value.everywhere(lambda v: v._replace(symbol=None, memory=frozenset()))
        for cls in owners:
            self.grow((cls.family, node.attr), value if own else vl.unguarded(value))

    def attribute(self, cls: ClassFacts, name: str, own: bool, frame: Frame) -> Value:
        value = self.read((cls.family, name), frame)
        family = [c for c in self.classes_with_attribute(name) if c.family == cls.family]
        for member in family:
            value = vl.join(value, self._declared_field(member, name))
        if not family and not self.stores_attribute(name):
            value = vl.UNKNOWN
        exposed = self.facts.faced and not name.startswith("_")
        stored = self.surroundings.stored.get(name)
        if exposed or stored is not None or (not family and not value.kinds):
            value = vl.join(value, _set_outside(value, stored))
        if len({owner.family for owner in self.classes_with_attribute(name)}) <= 1 or own:
            value = self.evidence.of_attribute(name).applied_to(value)
        value = vl.with_memory(value, frozenset({mem.ATTRIBUTE + name}))
        if not own:
            return vl.either_form(value) if self.facts.faced else vl.unguarded(value)
        if frame.function.native:
            return NATIVE
        # The entry decorator makes the attributes tensors, but not all that they hold.
        if value.may_be(vl.CONTAINER) and value.item is None:  # a caller's own container
            return vl.adopted(value)._replace(item=vl.either_form(vl.entry_of_argument(value)))
        inner = vl.either_form(value) if self.facts.faced else value
        if self.facts.faced and value.may_be(vl.DTYPE):
            value = value._replace(targets=value.targets | vl.UNKNOWN.targets)
        return vl.adopted(value)._replace(item=inner.item, items=inner.items)

    def _declared_field(self, cls: ClassFacts, name: str) -> Value:
        variable = cls.scope.variables.get(name)
        statement = self.parsed.parent(variable.bindings[0]) if variable else None
        if not isinstance(statement, ast.AnnAssign):
            return vl.NEVER
        return vl.either_form(self.evidence.annotations.value(statement.annotation) or vl.UNKNOWN)

    def is_bridged_already(self, node: ast.AST) -> bool:
        """Whether an earlier conversion dealt with this use of NumPy."""
        call = self.parsed.parent(node)
        while isinstance(call, ast.Tuple | ast.keyword):
            call = self.parsed.parent(call)
        if not isinstance(call, ast.Call):
            return False
        if not isinstance(node, ast.Call) and isinstance(call.func, ast.Attribute):
            if self.is_bridged_already(call) and self.facts.origin(call.func) is None:
                return True  # an argument of a draw from a generator
        callee = getattr(call.func, "func", call.func)
        origin = self.facts.origin(callee)
        return origin in (_ADOPTERS if isinstance(node, ast.Call) else _BRIDGES)

    def is_type_alias(self, node: ast.Assign | ast.AnnAssign) -> bool:
        if not isinstance(node.value, ast.Subscript | ast.BinOp | ast.Attribute | ast.Name):
            return False
        head: ast.expr = node.value
        while isinstance(head, ast.Subscript | ast.BinOp):
            head = head.value if isinstance(head, ast.Subscript) else head.left
        origin = self.facts.origin(head) or ""
        return origin in ARRAY_TYPES or library(origin) == "typing" or "numpy.typing" in origin

    def _view_affected(self, label: str, node: ast.AST) -> None:
        if label.startswith(mem.ENTRIES):
            copied = label.startswith(mem.ELEMENT)
            (self.facts.elements if copied else self.facts.iterated_elements).add(node)
            return
        code = "readonly-view" if label.startswith(mem.READONLY) else "live-view"
        rule = self.facts.rule(node)
        if isinstance(node, ast.Subscript) or (rule and rule.findings):
            code = "negative-stride"
        obstacle = Obstacle(node, code, "something is written through this view, or under it")
        for function in (placement.function_at(self, node), self._active[-1]):
            if obstacle not in function.imposed:
                function.imposed.append(obstacle)


def _with_evidence(declared: Value, passed: Value, default: Value) -> Value:
    """A parameter that anyone may give, and what this module is seen to give it."""
    if passed.may_be(vl.ARRAY) and not declared.may_be(vl.TENSOR):
        ranks = rk.SCALAR if declared.only(vl.NUMBER | vl.NONE) else rk.ANY
        if passed.only(vl.ARRAY | vl.NONE) or (ranks == rk.SCALAR and passed.ranks == ranks):
            declared = vl.join(declared, vl.tensor(dt.ANY, ranks, dt.FLOAT64))
    if default.only(vl.DTYPE):
        return Value(vl.DTYPE | vl.STR | vl.NONE, dt.ANY, dt.ANY, targets=vl.UNKNOWN.targets)
    return declared


def _set_outside(value: Value, stored: int | None) -> Value:
    """What other code may put in the place of a value: the like, with any dtype and shape."""
    if not value.kinds or value.only(vl.NONE):
        return vl.UNKNOWN._replace(usual=dt.FLOAT64)
    kinds = value.kinds & (vl.CALLABLE | vl.OBJECT)
    found = Value(kinds, targets=vl.UNKNOWN.targets if value.may_be(vl.CALLABLE) else frozenset())
    if value.may_be(vl.ARRAY) or (stored is not None and value.may_be(vl.FLOAT)):
        ranks = rk.ANY if value.ranks & rk.SCALAR or stored is not None else rk.DIMENSIONED
        found = vl.join(found, vl.tensor(dt.ANY, ranks, dt.FLOAT64))
        found = vl.join(found, Value(stored or 0))
    return vl.join(found, Value(value.kinds & (vl.NUMBER | vl.STR)))


def infer(
    parsed: Parsed,
    unit: Unit,
    surroundings: Surroundings,
    rules: RuleSet,
    options: Options | None = None,
) -> Facts:
    return Inference(parsed, unit, surroundings, rules, options or Options()).run()


def infer_text(text: str) -> tuple[Parsed, Facts]:
    """Inference over a lone module."""
    parsed, unit = parse(text), Unit("subject.py", text, "subject")
    return parsed, infer(parsed, unit, Surroundings(), load_rules(), Options(traceback=True))
