"""What a function's parameters may be, judged from the function's own text."""

import ast
import re

from np2torch.analysis import dtypes as dt
from np2torch.analysis import ranks as rk
from np2torch.analysis import usage as us
from np2torch.analysis import values as vl
from np2torch.analysis.annotations import ARRAY_LIKE_TYPE, Annotations, documented_types
from np2torch.analysis.definitions import (
    class_of_receiver,
    is_receiver,
    matched_arguments,
    methods_named,
)
from np2torch.analysis.facts import Facts, FunctionFacts
from np2torch.analysis.scopes import Variable, defaults, parameters
from np2torch.analysis.usage import Usage, UsageFinder
from np2torch.analysis.values import Value
from np2torch.ruleset.loader import RuleSet
from np2torch.syntax.parser import Parsed

_REAL = vl.INT | vl.FLOAT  # a Python complex turns the dtype guard on, as odd dtypes do
_OTHERS = vl.CONTAINER | vl.STR | vl.NONE | vl.CALLABLE | vl.OBJECT
_ARGUMENT = vl.UNKNOWN._replace(kinds=vl.TENSOR | _REAL | _OTHERS, usual=dt.FLOAT64)
_FOLLOWED = ~(us.NO_NUMBER | us.NONE_TESTED | us.REDUCED)


class Evidence:
    def __init__(self, parsed: Parsed, facts: Facts, rules: RuleSet) -> None:
        self._parsed, self._facts = parsed, facts
        self._finder = UsageFinder(parsed, facts.resolver, rules, self._follow)
        self.annotations = Annotations(facts, rules, parsed)
        self._known: dict[object, Usage] = {}

    def of_variable(self, variable: Variable) -> Usage:
        if variable not in self._known:
            self._known[variable] = Usage(us.AS_ITSELF)  # for a cycle
            self._known[variable] = self._finder.of(self._reads(variable))
        return self._known[variable]

    def of_attribute(self, name: str) -> Usage:
        if name not in self._known:
            self._known[name] = Usage(us.AS_ITSELF)
            nodes = self._facts.scopes.attributes.get(name, ())
            reads = [node for node in nodes if self._is_read(node)]
            self._known[name] = self._finder.of(reads) if reads else Usage(us.AS_ITSELF)
        return self._known[name]

    def of_parameter(self, function: FunctionFacts, name: str) -> Usage:
        if name not in function.usage:
            function.usage[name] = Usage(us.AS_ITSELF)
            variable = function.scope.variables[name]
            reads = self.reads_of_argument(variable, function)
            function.usage[name] = self._finder.of(reads, self._first_rebinding(variable))
        return function.usage[name]

    def _first_rebinding(self, variable: Variable) -> tuple[int, int] | None:
        for binding in variable.bindings[1:2]:
            while not isinstance(binding, ast.stmt):
                binding = self._parsed.parents[binding]
            if isinstance(binding, ast.Assign | ast.AugAssign):
                return binding.end_lineno or 0, binding.end_col_offset or 0
            return binding.lineno, binding.col_offset
        return None

    def _is_read(self, node: ast.Name | ast.Attribute) -> bool:
        return isinstance(node.ctx, ast.Load) or isinstance(
            self._parsed.parent(node), ast.AugAssign
        )

    def _reads(self, variable: Variable) -> list[ast.Name]:
        updates = [b for b in variable.bindings if isinstance(b, ast.Name) and self._is_read(b)]
        return variable.loads + updates

    def reads_of_argument(self, variable: Variable, function: FunctionFacts) -> list[ast.Name]:
        """The reads up to the statement that gives the name another value on every path."""
        reads = self._reads(variable)
        for binding in variable.bindings:
            statement = self._parsed.parent(binding)
            if isinstance(statement, ast.Tuple):
                statement = self._parsed.parent(statement)
            if (
                isinstance(statement, ast.Assign)
                and self._parsed.parent(statement) is function.node
            ):
                end = self._parsed.span(statement)[1]
                return [read for read in reads if self._parsed.span(read)[0] < end]
        return reads

    def _follow(self, node: ast.AST, destination: ast.AST) -> Usage | None:
        found = Usage()
        if isinstance(destination, ast.Call):
            for callee, bound in self._callees(destination):
                matched = matched_arguments(destination, callee, bound)
                name = next((name for name, given in matched.items() if given is node), None)
                found.add(self.of_parameter(callee, name) if name else Usage(us.AS_ITSELF))
        elif isinstance(destination, ast.Attribute) and is_receiver(destination.value, self._facts):
            found = self.of_attribute(destination.attr)
            if not found.has(us.ARITHMETIC | us.ARRAY_LIKE | us.ARRAY_SYNTAX):
                return Usage(found.flags & us.NOT_ARRAY | us.AS_ITSELF)
        elif variable := self._facts.scopes.variable.get(destination):
            found = self.of_variable(variable)
            if len(variable.bindings) > 1:
                return Usage(found.flags & (us.ARRAY_LIKE | us.ARITHMETIC) | us.AS_ITSELF)
        return Usage(found.flags & _FOLLOWED) if found.flags else None

    def _callees(self, call: ast.Call) -> list[tuple[FunctionFacts, bool]]:
        facts, callee = self._facts, call.func
        if isinstance(callee, ast.Attribute):
            cls = class_of_receiver(callee.value, facts)
            return [(m, m.has_self) for m in methods_named(cls, callee.attr)] if cls else []
        variable = facts.scopes.variable.get(callee)
        bindings = variable.bindings if variable else []
        return [(facts.functions[node], False) for node in bindings if node in facts.functions]

    def declared(self, function: FunctionFacts) -> dict[str, Value]:
        """Each parameter as the entry decorator hands it on. Settles what that must be told."""
        arguments = function.node.args
        documented = {
            name: stated
            for names, stated in documented_types(ast.get_docstring(function.node, False) or "")
            for name in names
        }
        fallbacks, values = defaults(arguments), {}
        function.always_tensors, function.keeps_lists, function.takes_lists = [], [], []
        for parameter in parameters(arguments)[function.has_self :]:
            name, usage = parameter.arg, self.of_parameter(function, parameter.arg)
            stated = documented.get(name, "")
            array_like = self._facts.origin(parameter.annotation or parameter) == ARRAY_LIKE_TYPE
            if array_like or re.search(r"array", stated, re.I):
                usage.flags |= us.ARRAY_LIKE if not usage.rules_out_array else 0
            elif re.fullmatch(r"int(eger)?(, optional)?", stated) and not usage.shows_array:
                usage.flags |= us.INTEGER | us.NO_LIST
            value = self.annotations.value(parameter.annotation)
            if parameter in (arguments.vararg, arguments.kwarg):
                kind = vl.TUPLE if parameter is arguments.vararg else vl.DICT
                value = vl.container(kind, value or _ARGUMENT)
                function.keeps_lists += [name] * bool(function.scope.variables[name].loads)
            elif value is None:
                value = self._unannotated(function, name, usage, fallbacks.get(name))
            elif value.may_be(vl.SEQUENCE):
                function.keeps_lists.append(name)
            elif value.may_be(vl.TENSOR):
                usage.flags |= us.ARRAY_SYNTAX
                function.takes_lists.append(name)
                value = value._replace(ranks=value.ranks & rk.at_least(usage.rank))
            if getattr(fallbacks.get(name), "value", 0) is None or usage.has(us.NONE_TESTED):
                value = vl.join(value, vl.literal(None))
            values[name] = value._replace(symbol=name) if value.may_be(vl.TENSOR) else value
        return values

    def _unannotated(
        self, function: FunctionFacts, name: str, usage: Usage, default: ast.expr | None
    ) -> Value:
        constant = default.value if isinstance(default, ast.Constant) else None
        numeric = usage.shows_array or usage.has(us.ARITHMETIC)
        if usage.has(us.AS_DTYPE) and not numeric:
            return vl.UNKNOWN._replace(kinds=vl.DTYPE | vl.STR | vl.NONE)
        if isinstance(constant, float) and not usage.has(us.AS_SEQUENCE | us.INDEX):
            usage.flags &= ~us.AS_ITSELF
        if isinstance(constant, bool | str) and not numeric:
            function.keeps_lists += [name] * (usage.has(us.AS_SEQUENCE | us.INDEX))
            other = _ARGUMENT.narrowed(~vl.TENSOR)._replace(item=_ARGUMENT.narrowed(~vl.TENSOR))
            return other if isinstance(constant, str) else Value(vl.BOOL | vl.INT | vl.STR)
        if usage.rules_out_array:
            function.keeps_lists += [name] * usage.has(us.AS_SEQUENCE | us.AS_ITSELF | us.REPEATED)
            return _ARGUMENT._replace(kinds=_REAL | _OTHERS, item=_ARGUMENT)
        if usage.has(us.INTEGER) and not (usage.shows_array or usage.has(us.TYPE_TESTED)):
            if not usage.has(us.AS_SEQUENCE):
                return Value(vl.INT)
        ranks = rk.ANY if usage.has(us.TYPE_TESTED) else rk.at_least(usage.rank)
        value = _ARGUMENT._replace(ranks=ranks)
        if usage.has(us.NO_NUMBER) and not usage.has(us.TYPE_TESTED):
            value = value.narrowed(~_REAL)
        if not usage.takes_list_as_array:
            function.keeps_lists.append(name)
            if usage.has(us.NOT_ARRAY):
                return value._replace(kinds=value.kinds | vl.FOREIGN)
            if usage.has(us.ARRAY_LIKE | us.ARITHMETIC) and not usage.has(us.TYPE_TESTED):
                return value.narrowed(vl.TENSOR | _REAL | vl.SEQUENCE)
            return value
        if usage.is_only_unwrapped:
            function.keeps_lists.append(name)  # so that a DataFrame gets as far as `asarray`
            return value.narrowed(vl.TENSOR | _REAL | vl.SEQUENCE)
        function.takes_lists.append(name)
        if not (numeric or usage.has(us.NO_LIST)):
            return value.narrowed(~vl.SEQUENCE)
        if usage.has(us.REDUCED) and value.may_be(_REAL) and not usage.has(us.INTEGER):
            function.always_tensors.append(name)
            value = value.narrowed(~_REAL)
        return value.narrowed(vl.TENSOR | _REAL)._replace(targets=frozenset())
