"""Writing the torch code for a bound call."""

import ast
import json
from collections.abc import Callable
from typing import Any, Protocol

from np2torch.analysis import values as vl
from np2torch.ruleset.arguments import Argument
from np2torch.ruleset.binding import Binding, bind
from np2torch.ruleset.expressions import may_have_effects, parse_expression
from np2torch.ruleset.folding import folded
from np2torch.ruleset.forms import Template
from np2torch.ruleset.rule import Rule
from np2torch.ruleset.signature import DATA_KINDS, TENSOR_KINDS, Parameter
from np2torch.syntax import precedence as pr

Code = tuple[str, int]  # with its precedence

CASTS = {
    "array": "as_tensor",
    "floating": "floating",
    "inexact": "inexact",
    "operand": "operand",
    "dtype": "torch_dtype",
}


class Writer(Protocol):
    def code(self, argument: Argument) -> str:
        """The argument's text, with no outer parentheses."""

    def precedence(self, argument: Argument) -> int: ...

    def cast(self, argument: Argument, kind: str) -> Code:
        """The argument with a parameter kind applied."""

    def name(self, name: str) -> str:
        """The local spelling of torch, math, a builtin or a helper."""


def render(
    binding: Binding, writer: Writer, unshared: bool, consumer: ast.AST | None = None
) -> str:
    """The code for a binding that applies."""
    template = binding.template(unshared, consumer)
    filler = _Filler(binding, writer)
    code = filler.filled(template) if template else filler.helper_call()
    out, rule = binding.out, binding.rule
    if out is None or (template and rule.out and rule.out.name in template.uses):
        return code
    target = _as_argument(filler.as_written(out))
    parts = [target, code]
    arguments = binding.call.arguments
    if may_have_effects(out.node) and sum(may_have_effects(a.node) for a in arguments.values()) > 1:
        parts = [f"value={code}", f"out={target}"]
    if "where" in arguments and rule.by_name["where"].implied:
        parts.append(f"where={_as_argument(filler.as_written(arguments['where']))}")
    stored = f"{writer.name('write_into')}({', '.join(parts)})"
    if out.value.kinds == vl.NONE:
        return code
    if out.value.may_be(vl.NONE) and isinstance(out.node, ast.Name | ast.Attribute):
        return (
            f"{pr.parenthesized(code, pr.of_code(code), pr.OR)} if {target} is None else {stored}"
        )
    return stored


def _as_argument(code: Code) -> str:
    return pr.parenthesized(*code, pr.LAMBDA)


class _Filler:
    def __init__(self, binding: Binding, writer: Writer) -> None:
        self.binding, self.writer = binding, writer
        self.parameters = binding.rule.by_name
        self.variables: set[str] = set()
        self.precedences: dict[ast.AST, int] = {}

    def placed(self, code: Code) -> ast.expr:
        """Finished code as a node of the template's tree: a name unparses to its text."""
        text, precedence = code
        if text in ("True", "False", "None") or (text.isdecimal() and text.isascii()):
            return parse_expression(text)
        node = ast.Name(text, ast.Load())
        self.precedences[node] = precedence
        return node

    def as_written(self, argument: Argument) -> Code:
        return self.writer.code(argument), self.writer.precedence(argument)

    def argument(self, parameter: Parameter, argument: Argument, casts: bool = True) -> Code:
        kind, dtype = parameter.kind, self.binding.loop_dtype
        if dtype and kind in DATA_KINDS:
            parts = self.as_written(argument), self.writer.cast(dtype, "dtype")
            listed = ", ".join(map(_as_argument, parts))
            return f"{self.writer.name('as_tensor')}({listed})", pr.ATOM
        if kind is None or kind == "out" or not (casts or kind == "dtype"):
            return self.as_written(argument)
        if parameter.variadic and kind == "arrays":
            kind = "array"
        return self.writer.cast(argument, kind)

    def labelled(self) -> list[tuple[Parameter, Argument, str | None]]:
        """Each argument, with the keyword that it was passed by."""
        given, keywords = self.binding.given, self.binding.keywords
        labels = [None] * (len(given) - len(keywords)) + [*keywords]
        return [(*pair, label) for pair, label in zip(given, labels)]

    def helper_call(self) -> str:
        rule = self.binding.rule
        assert rule.helper, f"no form of {rule.name} applies"
        helper = self.writer.name(rule.helper)
        if not (rule.has_signature or rule.parameters):
            return helper
        parts, shifted = [], False
        for parameter, argument, keyword in self.labelled():
            if parameter.implied or parameter.kind == "out":
                shifted = True
                continue
            label = keyword or (parameter.name if shifted else None)
            code = _as_argument(self.argument(parameter, argument, casts=False))
            parts.append(f"{label}={code}" if label else code)
        return f"{helper}({', '.join(parts)})"

    def filled(self, template: Template) -> str:
        self.variables = template.variables
        tree = self.visit(template.tree)
        for parent in ast.walk(ast.Expression(tree)):
            for child in ast.iter_child_nodes(parent):
                if isinstance(child, ast.Name) and child in self.precedences:
                    needed = pr.required(child, parent)
                    child.id = pr.parenthesized(child.id, self.precedences[child], needed)
        return ast.unparse(tree)

    def visit(self, node: Any) -> Any:
        """A copy of part of a template, with the arguments in place."""
        if isinstance(node, list):
            return [filled for item in node for filled in self.spread(item)]
        if not isinstance(node, ast.AST):
            return node
        if isinstance(node, ast.Name) and node.id not in self.variables:
            return self.name(node.id)
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            return ast.Name(json.dumps(node.value, ensure_ascii=False), ast.Load())
        return folded(type(node)(**{key: self.visit(part) for key, part in ast.iter_fields(node)}))

    def spread(self, node: Any) -> list[Any]:
        """What one entry of an argument list or a display becomes: none, one or several."""
        inner = getattr(node, "value", None)
        parameter = self.parameters.get(inner.id) if isinstance(inner, ast.Name) else None
        if parameter and isinstance(node, ast.Starred) and parameter.passing == "*":
            return [value for _, value in self.gathered(parameter)]
        if parameter and isinstance(node, ast.keyword):
            if node.arg is None and parameter.passing == "**":
                return [ast.keyword(label, value) for label, value in self.gathered(parameter)]
            omitted = parameter.name not in self.binding.call.arguments
            if omitted and parameter.default in ("None", "False"):
                return []
        return [self.visit(node)]

    def gathered(self, parameter: Parameter) -> list[tuple[str | None, ast.expr]]:
        return [
            (keyword, self.placed(self.argument(parameter, argument)))
            for owner, argument, keyword in self.labelled()
            if owner is parameter
        ]

    def name(self, name: str) -> ast.expr:
        parameter = self.parameters.get(name)
        if parameter is None:
            return ast.Name(self.writer.name(name), ast.Load())
        if parameter.variadic:
            values = [value for _, value in self.gathered(parameter)]
            whole = self.binding.call.whole(parameter)
            return ast.Tuple(values, ast.Load()) if whole is None else values[0]
        if name in self.binding.call.arguments:
            return self.placed(self.argument(parameter, self.binding.given_for(parameter)[0]))
        default = self.visit(parse_expression(parameter.default))
        if parameter.kind in TENSOR_KINDS and parameter.default != "None":
            return ast.Call(self.name(CASTS[parameter.kind]), [default], [])
        return default


class UninformedWriter:
    """Writes arguments about which nothing is known, so that every cast is needed."""

    def __init__(self, spell: Callable[[str], str] = str) -> None:
        self.spell = spell

    def name(self, name: str) -> str:
        return self.spell(name)

    def code(self, argument: Argument) -> str:
        return ast.unparse(argument.node)

    def precedence(self, argument: Argument) -> int:
        return pr.ATOM

    def cast(self, argument: Argument, kind: str) -> Code:
        code = self.code(argument)
        if kind == "arrays":
            return f"[{self.name('as_tensor')}(item) for item in {code}]", pr.ATOM
        return (f"{self.name(CASTS[kind])}({code})" if kind in CASTS else code), pr.ATOM


def reference(rule: Rule, writer: Writer) -> str | None:
    """What stands for a name that is not called on the spot, as in `map(np.std, rows)`."""
    if rule.helper:
        return writer.name(rule.helper)
    if rule.variadic or (rule.parameters and not rule.has_signature):
        return None
    declared = [p for p in rule.parameters if not p.implied and p.kind != "out"]
    if any(p.default == "None" and p.kind in TENSOR_KINDS for p in declared):
        return None
    arguments = {p: Argument(ast.Name(p.name, ast.Load()), vl.UNKNOWN) for p in declared}
    binding = bind(
        rule,
        [argument for p, argument in arguments.items() if p.passing == "position"],
        {p.name: argument for p, argument in arguments.items() if p.passing != "position"},
    )
    if binding is None or not binding.applies():
        return None
    plain = UninformedWriter(writer.name)
    body = render(binding, plain, unshared=False)
    if not rule.has_signature:
        return body
    return f"lambda {_parameter_list(binding, plain)}".rstrip() + f": {body}"


def _parameter_list(binding: Binding, writer: Writer) -> str:
    filler, parts = _Filler(binding, writer), []
    for position, (parameter, _) in enumerate(binding.given):
        in_place = binding.rule.positional[position : position + 1] == (parameter,)
        if not in_place and "*" not in parts:
            parts.append("*")
        if parameter.default is None:
            parts.append(parameter.name)
        else:
            parts.append(f"{parameter.name}={filler.filled(Template(parameter.default, {}))}")
    return ", ".join(parts)
