"""Making a module's summary, from its own text alone."""

import ast
import sys
from dataclasses import replace
from typing import Any

from np2torch.analysis import libraries, placement
from np2torch.analysis import memory as mem
from np2torch.analysis import values as vl
from np2torch.analysis.definitions import FACED_ENTRIES, is_receiver, skips_file
from np2torch.analysis.facts import FunctionFacts
from np2torch.analysis.inference import Inference
from np2torch.analysis.names import HELPERS, library
from np2torch.analysis.scopes import Scope, parameters
from np2torch.analysis.summary import Definition, Summary, value_to_data
from np2torch.analysis.surroundings import Surroundings
from np2torch.model import Options, Unit
from np2torch.ruleset.loader import load_rules
from np2torch.syntax.parser import parse
from np2torch.syntax.shelf import SHELF

_NOT_THE_PROJECT = sys.stdlib_module_names | {"numpy", "torch", HELPERS}


class Summarizer:
    def __init__(self, unit: Unit, options: Options) -> None:
        self._unit, self._parsed = unit, parse(unit.text)
        SHELF.keep(self._parsed)
        # Other modules may call any function, so none takes its facts from this one's calls.
        names = frozenset(n.name for n in self._parsed.tree.body if isinstance(n, ast.FunctionDef))
        surroundings = Surroundings(mentioned=names)
        options = replace(options, boundary="tensor")
        rules = load_rules(options.rule_files)
        self._run = Inference(self._parsed, unit, surroundings, rules, options)
        self._facts = self._run.facts
        imported = {library(name) for name in self._facts.scopes.imports.values()}
        self._inferred = bool(imported & libraries.ARRAY_SOURCES) or "importorskip" in unit.text
        self._uses: dict[Scope, set[str]] = {}
        self._skipped = skips_file(self._parsed)
        if self._inferred:
            self._run.run()
        else:
            placement.prepare(self._run)

    def summary(self) -> Summary:
        unit, facts, scopes = self._unit, self._facts, self._facts.scopes
        functions = [f for f in facts.functions.values() if f.node not in self._run.inlined]
        private = any(part.startswith("_") for part in unit.module.split(".") if part != "__init__")
        return Summary(
            module=unit.module,
            package=unit.package,
            exposed=(unit.installable and not private) or ">>> " in unit.text,
            imports=sorted({n for n in scopes.imports.values() if _may_be_project(n)}),
            stars=list(scopes.stars),
            aliases={n: v.origin for n, v in scopes.module.variables.items() if v.origin},
            references=self._references(),
            definitions=self._definitions(functions),
            bases=self._bases(),
            attributes=sorted(scopes.attributes),
            stored=self._stored(),
            number_attributes=self._number_attributes(),
            tensor_attributes=self._tensor_attributes(),
            given=self._given(),
            has_work=not self._skipped
            and (self._inferred or facts.imports_numpy or facts.has_torch),
            leaves_numpy_code=self._skipped
            or any(f.left or f.stays for f in (facts.top, *functions)),
            faced=any(FACED_ENTRIES.intersection(function.decorators) for function in functions),
        )

    def _references(self) -> list[str]:
        scopes, found = self._facts.scopes, set()
        heads = [load for v in scopes.all_variables() if v.origin for load in v.loads]
        for name, nodes in scopes.unbound.items():
            if scopes.stars:
                found.add(f"*.{name}")
                heads += nodes
                for node in nodes:
                    self._note_use(node, f"*.{name}")
        for node in heads:
            current: ast.AST | None = node
            while isinstance(current, ast.Name | ast.Attribute):
                origin = self._facts.origin(current)
                if not origin or not _may_be_project(origin):
                    break
                found.add(origin)
                self._note_use(node, origin)
                current = self._parsed.parent(current)
        return sorted(found)

    def _note_use(self, node: ast.Name, name: str) -> None:
        self._uses.setdefault(self._facts.scopes.scope_of[node].function(), set()).add(name)

    def _number_attributes(self) -> list[str]:
        found = []
        for cls in self._facts.classes.values():
            for statement in cls.node.body:
                if isinstance(statement, ast.AnnAssign) and isinstance(statement.target, ast.Name):
                    stated = self._run.evidence.annotations.value(statement.annotation)
                    found += [statement.target.id] * bool(stated and stated.only(vl.NUMBER))
        return sorted(found)

    def _bases(self) -> dict[str, list[str]]:
        return {
            cls.scope.qualname: [
                *filter(_may_be_project, filter(None, cls.outside_bases)),
                *(f"{self._unit.module}.{base.scope.qualname}" for base in cls.bases),
            ]
            for cls in self._facts.classes.values()
            if cls.node.bases
        }

    def _state(self, function: FunctionFacts) -> str:
        if function.left or self._skipped:
            return "left"
        if function.native or function.verbatim:
            return "ported"
        return "plain" if not function.involved else "stays" if function.stays else "converts"

    def _definitions(self, functions: list[FunctionFacts]) -> dict[str, Definition]:
        found = {}
        for name, variable in self._facts.scopes.module.variables.items():
            if not variable.origin and not self._run.inlined.intersection(variable.bindings):
                value = self._run.final_global(variable) if self._inferred else vl.OUTSIDE
                found[name] = Definition("value", "plain", value_to_data(value))
        instance = value_to_data(vl.OUTSIDE.narrowed(vl.OBJECT))
        for cls in self._facts.classes.values():
            found[cls.scope.qualname] = Definition("class", "plain", instance)
        for function in functions:
            if function.outer is None:
                known = self._inferred and function.returns.kinds and not function.native
                returns = function.returns if known else vl.adopted(vl.UNKNOWN)
                writes = any(label.startswith(mem.ARGUMENT) for label in function.written)
                found[function.qualname] = Definition(
                    "function",
                    self._state(function),
                    value_to_data(returns),
                    writes if self._inferred else self._stores_items(function),
                    _given_parameters(function),
                    [name for name, usage in function.usage.items() if usage.is_only_unwrapped],
                    self._forwards(function),
                    [] if function.involved else sorted(self._uses.get(function.scope, ())),
                )
        return found

    def _stores_items(self, function: FunctionFacts) -> bool:
        uses = [self._parsed.parent(n) for v in function.scope.variables.values() for n in v.loads]
        return any(isinstance(u, ast.Subscript) and isinstance(u.ctx, ast.Store) for u in uses)

    def _callee(self, call: ast.Call) -> str | None:
        callee = call.func
        if isinstance(callee, ast.Name) and callee not in self._facts.scopes.variable:
            return f"*.{callee.id}" if self._facts.scopes.stars else None
        if origin := self._facts.origin(callee):
            return origin if _may_be_project(origin) else None
        if isinstance(callee, ast.Attribute):
            return (
                None
                if callee.attr in libraries.SHARED_ATTRIBUTES - {"update"}
                else f".{callee.attr}"
            )
        return f"{self._unit.module}.{callee.id}" if isinstance(callee, ast.Name) else None

    def _forwards(self, function: FunctionFacts) -> list[list[Any]]:
        found = []
        for name in _given_parameters(function):
            variable = function.scope.variables[name]
            for load in self._run.evidence.reads_of_argument(variable, function):
                call = self._parsed.parent(load)
                call = self._parsed.parent(call) if isinstance(call, ast.keyword) else call
                if isinstance(call, ast.Call) and (callee := self._callee(call)):
                    places = [place for place, given in _placed(call) if given is load]
                    found += [[name, callee, place] for place in places if callee[0] != "."]
        return found

    def _given(self) -> list[list[Any]]:
        found, facts = dict[tuple[Any, ...], None](), self._facts
        for node in facts.values:
            if isinstance(node, ast.Call) and (callee := self._callee(node)):
                for place, argument in _placed(node):
                    value = facts.value(argument)
                    if value.holds(vl.EXOTIC):
                        found[callee, place, vl.exotic_code(value)] = None
                    elif value.may_be(vl.TENSOR) and value.only(vl.ARRAY | vl.NONE):
                        found[callee, place, "array"] = None
        return [list(entry) for entry in found]

    def _stored(self) -> dict[str, int]:
        found: dict[str, int] = {}
        for name, nodes in self._facts.scopes.attributes.items():
            for node in nodes:
                if isinstance(node.ctx, ast.Store) and not is_receiver(node.value, self._facts):
                    assigned = getattr(self._parsed.parent(node), "value", None)
                    listed = isinstance(assigned, ast.List | ast.ListComp | ast.Tuple)
                    kinds = vl.LIST if listed else vl.INT | vl.FLOAT
                    surely_array = self._facts.values.get(node, vl.UNKNOWN).only(vl.ARRAY)
                    found[name] = found.get(name, 0) | (0 if surely_array else kinds)
        return found

    def _tensor_attributes(self) -> list[str]:
        return sorted(
            name
            for name in self._facts.scopes.attributes
            for cls in self._run.classes_with_attribute(name)[:1]
            if self._run.peek((cls.family, name)).holds(vl.TENSOR) or not self._inferred
        )


def _may_be_project(origin: str) -> bool:
    return library(origin) not in _NOT_THE_PROJECT


def _given_parameters(function: FunctionFacts) -> list[str]:
    skips_first = function.has_self or "builtins.classmethod" in function.decorators
    return [parameter.arg for parameter in parameters(function.node.args)[skips_first:]]


def _placed(call: ast.Call) -> list[tuple[int | str, ast.expr]]:
    return [*enumerate(call.args), *((k.arg or "**", k.value) for k in call.keywords)]
