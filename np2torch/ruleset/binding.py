"""Matching the arguments of a call to a rule, and what follows from the match."""

import ast

from np2torch.analysis import dtypes as dt
from np2torch.analysis import values as vl
from np2torch.analysis.values import VARIES, Value, as_array
from np2torch.ruleset.arguments import Argument, Call, as_dtype
from np2torch.ruleset.expressions import literal_of, may_have_effects
from np2torch.ruleset.forms import Template
from np2torch.ruleset.results import Outcome
from np2torch.ruleset.rule import Rule
from np2torch.ruleset.signature import DATA_KINDS, Parameter

__all__ = ["Argument", "Binding", "bind", "unbound_result"]


class Binding:
    __slots__ = ("rule", "given", "keywords", "method", "call", "loop_dtype")

    def __init__(
        self, rule: Rule, given: list[tuple[Parameter, Argument]], keywords: list[str], method: bool
    ) -> None:
        self.rule = rule
        self.given = given  # in the order written
        self.keywords = keywords  # of the last entries of `given`
        self.method = method
        arguments: dict[str, Argument] = {}
        for parameter, argument in given:
            if parameter.variadic:
                if parameter.name not in arguments:
                    arguments[parameter.name] = self._gathered(parameter)
            elif parameter.default is None or not _is_default(parameter, argument):
                arguments[parameter.name] = argument
        # A ufunc's `dtype=`, to which its inputs are cast.
        self.loop_dtype = None
        if "dtype" in arguments and rule.by_name["dtype"].implied:
            self.loop_dtype = arguments["dtype"]
            like = as_dtype(self.loop_dtype.value)
            for name, (node, value) in arguments.items():
                if rule.by_name[name].kind in DATA_KINDS:
                    arguments[name] = Argument(node, like._replace(ranks=as_array(value).ranks))
        self.call = Call(arguments)

    def given_for(self, parameter: Parameter) -> list[Argument]:
        return [argument for owner, argument in self.given if owner is parameter]

    def _gathered(self, parameter: Parameter) -> Argument:
        parts = self.given_for(parameter)
        node = ast.Tuple([part.node for part in parts], ast.Load())
        return Argument(node, vl.sequence(vl.TUPLE, [part.value for part in parts]))

    def get(self, name: str) -> Argument | None:
        """The argument for a parameter; for `*args`, a tuple of them that is not in the source."""
        for parameter, argument in self.given:
            if parameter.name == name:
                return self._gathered(parameter) if parameter.variadic else argument
        return None

    @property
    def out(self) -> Argument | None:
        return self.call.arguments.get(self.rule.out.name) if self.rule.out else None

    def template(self, unshared: bool, consumer: ast.AST | None = None) -> Template | None:
        """The first form that fits."""
        rule, call = self.rule, Call(self.call.arguments, unshared, consumer)
        for form in rule.forms:
            if found := form.template_for(call, rule.by_name, self.method, bool(rule.helper)):
                return found
        return None

    def applies(self) -> bool:
        if not self._generic_arguments_fit():
            return False
        return self.rule.helper is not None or self.template(unshared=False) is not None

    def _generic_arguments_fit(self) -> bool:
        if out := self.out:
            if out.value.only(vl.SEQUENCE) or self._outcome().value(self.call).only(vl.SEQUENCE):
                return False
        elif "where" in self.call.arguments and self.rule.by_name["where"].implied:
            return False  # the other entries are left uninitialised
        return self.loop_dtype is None or self._inputs_take(self.loop_dtype)

    def _inputs_take(self, dtype: Argument) -> bool:
        """Whether a ufunc's `dtype=` is also its inputs', which is not so for `less` or `abs`."""
        if dtype.value.may_be(vl.NONE) or may_have_effects(dtype.node):
            return False
        inputs = [p.name for p in self.rule.parameters if p.kind in DATA_KINDS]
        for probe in (dt.FLOAT32, dt.COMPLEX64):
            call = Call({name: Argument(dtype.node, vl.tensor(probe)) for name in inputs})
            if self.rule.outcomes[-1].value(call).dtypes != probe:
                given = (as_array(a.value) for p, a in self.given if p.kind in DATA_KINDS)
                return probe == dt.COMPLEX64 and not any(v.dtypes & dt.COMPLEX for v in given)
        return True

    def reads_on_host(self) -> bool:
        when = self.rule.host_when
        return when(self.call) if when else self.rule.host

    def finding_code(self) -> str | None:
        for code, when in self.rule.findings:
            if when is None or when(self.call):
                return code
        return None

    def _outcome(self) -> Outcome:
        outcomes = self.rule.outcomes
        for outcome in outcomes:
            if outcome.when is None or outcome.when(self.call):
                return outcome
        return outcomes[-1]

    def result(self) -> Value:
        value = self._outcome().value(self.call)
        if value.kinds == vl.EXOTIC and self.rule.code:
            return vl.exotic(self.rule.code)
        if self.rule.constant is not VARIES:
            return value._replace(constant=self.rule.constant)
        out = self.out
        if out is None or out.value.kinds == vl.NONE:
            return value
        if out.value.only(vl.SEQUENCE):
            return vl.join(value, vl.tensor())
        written = as_array(out.value.narrowed(vl.ARRAY | vl.NATIVE))
        written = written._replace(memory=out.value.memory)
        return vl.join(value, written) if out.value.may_be(vl.NONE) else written

    def view(self) -> tuple[str, Argument] | None:
        """How the result shares memory with an argument: "view", "stale" or "readonly"."""
        if out := self.out:
            return "view", out
        view = self._outcome().view
        argument = self.get(view[1].name) if view else None
        return (view[0], argument) if view and argument else None


def _is_default(parameter: Parameter, argument: Argument) -> bool:
    default = parameter.omitted.constant
    if default is VARIES:
        return False
    constant = literal_of(argument.node)
    return type(constant) is type(default) and constant == default


def bind(
    rule: Rule, positional: list[Argument], keywords: dict[str, Argument], method: bool = False
) -> Binding | None:
    """Match arguments as Python would. A receiver is the first positional argument."""
    given = list(zip(rule.positional, positional))
    if len(positional) > len(given):
        rest = rule.variadic.get("*")
        if rest is None:
            return None
        given += [(rest, argument) for argument in positional[len(given) :]]
    filled = {parameter.name for parameter, _ in given}
    for name, argument in keywords.items():
        parameter = rule.by_name.get(name)
        if parameter is None or parameter.passing not in ("either", "keyword"):
            parameter = rule.variadic.get("**")
        elif name in filled:
            return None
        if parameter is None:
            return None
        given.append((parameter, argument))
        filled.add(parameter.name)
    return Binding(rule, given, list(keywords), method) if rule.required <= filled else None


def unbound_result(rule: Rule) -> Value:
    """What any call gives, for one whose arguments cannot be matched, such as `f(*args)`."""
    anything = Argument(ast.Name("_", ast.Load()), vl.UNKNOWN)
    call = Call(dict.fromkeys(rule.by_name, anything))
    return vl.join_all(outcome.value(call) for outcome in rule.outcomes)
