"""The state of inference while it runs through one function."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from np2torch.analysis import memory as mem
from np2torch.analysis import values as vl
from np2torch.analysis.facts import FunctionFacts, Obstacle
from np2torch.analysis.scopes import Variable
from np2torch.analysis.values import Value

if TYPE_CHECKING:
    from np2torch.analysis.inference import Inference

Environment = dict[Variable, Value]


def merged(*environments: Environment | None) -> Environment | None:
    """The variables where paths meet. None stands for a path that does not get there."""
    live = [environment for environment in environments if environment is not None]
    if not live:
        return None
    result = dict(live[0])
    for environment in live[1:]:
        for variable, value in environment.items():
            known = result.get(variable)
            if known is not value:
                result[variable] = value if known is None else vl.join(known, value)
    for variable in [v for v in result if v.name[0] == "."]:
        if not all(variable in environment for environment in live):
            del result[variable]
    return result


class Frame:
    def __init__(self, run: Inference, function: FunctionFacts) -> None:
        self.run, self.function = run, function
        self.facts, self.rules = run.facts, run.rules
        self.environment: Environment = {}
        self.reachable = True
        self.in_lambda = False
        self.returned = self.yielded = vl.NEVER
        self.written: set[str] = set()
        self.escaped: set[str] = set()
        # Holds the views that other code may have kept, and may read after any later write.
        self._kept = Variable("<kept>", function.scope, captured=True)
        # Variables that were read before any assignment to them was seen.
        self.missed: set[Variable] = set()
        self.loop_heads: dict[ast.AST, Environment | None] = {}
        self.breaks: list[Environment | None] = []
        self.continues: list[Environment | None] = []
        # For a variable that names a container from elsewhere, the expression it came from.
        self.sources: dict[Variable, ast.expr] = {}
        self._has_views = False
        self._attributes: dict[str, Variable] = {}

    def evaluate(self, node: ast.expr) -> Value:
        value = self.facts.values[node] = self.run.evaluators[type(node)](self, node)
        if value.kinds & vl.TENSOR:
            self.function.meets_tensors = True
        return value

    def state(self) -> Environment | None:
        return self.environment if self.reachable else None

    def resume(self, environment: Environment | None) -> None:
        """Code that nothing reaches is still looked at, with the variables as they last were."""
        self.reachable = environment is not None
        self.environment = dict(self.environment if environment is None else environment)

    def stay(self, node: ast.AST, code: str, message: str) -> None:
        obstacle = Obstacle(node, code, message)
        if obstacle not in self.function.obstacles:
            self.function.obstacles.append(obstacle)

    def check_ordinary(self, node: ast.AST, *values: Value) -> bool:
        """Keep the function on NumPy if it computes with a value that has no tensor form."""
        for value in values:
            if value.kinds & vl.EXOTIC or (value.item and value.holds(vl.EXOTIC)):
                self.stay(
                    node, vl.exotic_code(value), "this computes with a value with no tensor form"
                )
                return False
        return True

    def own_attribute(self, name: str) -> Variable:
        """Stands for `self.name`, from an assignment to it up to a call that might make another."""
        if name not in self._attributes:
            self._attributes[name] = Variable(f".{name}", self.function.scope)
        return self._attributes[name]

    def forget_attributes(self) -> None:
        for variable in self._attributes.values():
            self.environment.pop(variable, None)

    def owns(self, variable: Variable) -> bool:
        return variable.scope.function() is self.function.scope

    def load(self, variable: Variable) -> Value:
        local = self.owns(variable) and not (self.in_lambda and variable.captured)
        if local and not self.run.is_rebound_elsewhere(variable):
            if variable not in self.environment:
                self.missed.add(variable)
            value = self.environment.get(variable, vl.NEVER)
        else:
            value = self.run.shared_variable(variable, self)
        if value.memory:
            self.run.views.read(value)
        return value

    def bind(self, variable: Variable, value: Value, place: ast.AST) -> None:
        if value.kinds & vl.ARRAY and not mem.storage(value.memory):
            label = f"{mem.FRESH}{getattr(place, 'lineno', 0)}:{getattr(place, 'col_offset', 0)}"
            value = value._replace(memory=value.memory | {label})
        if value.kinds & vl.TENSOR and value.symbol is None and value.dtypes.bit_count() > 1:
            symbol = f"{variable.name}:{getattr(place, 'lineno', 0)}"
            self._forget_symbol(symbol)
            value = value._replace(symbol=symbol)
        self._has_views |= any(label[0] == "@" for label in value.memory)
        if self.owns(variable):
            self.environment[variable] = value
        if variable.captured or not self.owns(variable):
            self.run.grow(variable, value)
            if not self.owns(variable) or variable.is_global:
                self.escape(value)

    def _forget_symbol(self, symbol: str) -> None:
        """In a loop, the same assignment may give another dtype each time round."""
        if self.loop_heads:
            for variable, value in self.environment.items():
                if value.symbol == symbol:
                    self.environment[variable] = value._replace(symbol=None)

    def write(self, target: Value, pending: tuple[Value, ...] = ()) -> None:
        """Note a write into an array, while the `pending` values wait to be used."""
        if not target.holds(vl.ARRAY):
            return
        self.run.views.flag(target.memory, (mem.STALE, mem.READONLY))
        self.written |= mem.storage(target.memory)
        self.facts.writes_through_views |= mem.VIEW in target.memory
        self._spoil(mem.storage(target.memory), pending, mem.ALL_VIEWS)

    def suspect_write(self, target: Value) -> None:
        """Unseen code may write to an array. That is reason enough to copy its entries."""
        if target.holds(vl.ARRAY) and target.memory:
            self._spoil(mem.storage(target.memory), (), mem.ENTRIES)

    def suspect_shared_writes(self) -> None:
        """Unseen code may write to any attribute or global, or to an array that it returned."""
        if self._has_views:
            for value in list(self.environment.values()):
                if any(label.startswith(mem.SHARED) for label in value.memory):
                    self._spoil(mem.storage(value.memory), (), mem.ENTRIES)

    def _spoil(
        self, written: frozenset[str], pending: tuple[Value, ...], kinds: tuple[str, ...]
    ) -> None:
        views = self.run.views
        for value in pending:
            views.read(views.after_write(value, written, kinds))
        if self._has_views:
            for variable, value in self.environment.items():
                self.environment[variable] = after = views.after_write(value, written, kinds)
                if variable.captured:
                    views.read(after)

    def watch(self, memory: frozenset[str]) -> None:
        """Note that other code may keep a value, so a later write must not change it."""
        if any(label.startswith(mem.ALL_VIEWS) for label in memory):
            known = self.environment.get(self._kept, vl.NEVER)
            self.environment[self._kept] = Value(vl.OBJECT, memory=known.memory | memory)
            self._has_views = True

    def escape(self, value: Value) -> None:
        """Note that a value is stored where writes to its array can no longer be followed."""
        self.escaped |= value.memory
        self.watch(value.memory)
        self.run.views.flag(value.memory, mem.ENTRIES)
