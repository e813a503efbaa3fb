"""Converts an example with the rule engine alone, so that rules are tested apart from inference."""

import ast
from typing import NamedTuple

import numpy as np

from np2torch.analysis import dtypes as dt
from np2torch.analysis import values as vl
from np2torch.rewrite.linker import helper_names
from np2torch.ruleset.binding import Argument, bind
from np2torch.ruleset.expressions import literal_of
from np2torch.ruleset.rule import Rule
from np2torch.ruleset.templates import UninformedWriter, reference, render
from np2torch.syntax import precedence as pr
from tests.rules import inputs
from tests.rules.example import RULES, position
from tests.rules.facts import is_array, unannotated

# What the converter is told.
EXACT = "exact facts"
UNANNOTATED = "tensors of unknown dtype and rank"
UNKNOWN = "unknown arrays"
OPAQUE = "unknown arguments"
HELPER = "the helper alone"
RESPELLED = "exact facts, with `use` and `method` swapped"
UNSHARED = "exact facts, and nothing written later"
WITH_EXACT_FACTS = (EXACT, RESPELLED, UNSHARED)

_OPERATORS = {
    **{ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide"},
    **{ast.FloorDiv: "floor_divide", ast.Mod: "remainder", ast.Pow: "power", ast.MatMult: "matmul"},
    **{ast.BitAnd: "bitwise_and", ast.BitOr: "bitwise_or", ast.BitXor: "bitwise_xor"},
    **{ast.LShift: "left_shift", ast.RShift: "right_shift", ast.Eq: "equal", ast.Lt: "less"},
    **{ast.NotEq: "not_equal", ast.LtE: "less_equal", ast.Gt: "greater", ast.GtE: "greater_equal"},
}
_ROOTS = {"np": "numpy", "numpy": "numpy", "scipy": "scipy"}
_TYPES = ("bool", "int", "float", "complex")
HELPER_PREFIX = "rt."


class Use(NamedTuple):
    """A use of the rule under test."""

    node: ast.expr
    binding: object
    rewritten: bool


def dotted(node):
    if isinstance(node, ast.Name):
        return _ROOTS.get(node.id)
    parent = dotted(node.value) if isinstance(node, ast.Attribute) else None
    return parent and f"{parent}.{node.attr}"


def _code(text):
    return ast.Name(text, ast.Load())


class Conversion:
    """Also the engine's `Writer`. It leaves out each cast that the facts allow it to."""

    def __init__(self, rule, example, run, mode, in_float64=None):
        self.rule, self.run, self.mode, self.in_float64 = rule, run, mode, in_float64
        self.uses, self.others, self.bridges = [], [], 0
        self.referenced = False  # the rule under test is named without being called
        self._texts = {}
        self._statements = {s.value: s for s in example.tree.body[:-1] if isinstance(s, ast.Expr)}
        self.text = ast.unparse(self.converted(example.tree))

    def name(self, name):
        return HELPER_PREFIX + name if name in helper_names() else name

    def code(self, argument):
        return self._texts[argument.node]

    def precedence(self, argument):
        return pr.of_code(self.code(argument))

    def cast(self, argument, kind):
        value = argument.value
        tensor = value.only(vl.TENSOR)
        needless = {
            "array": tensor,
            "floating": tensor and dt.within(value.dtypes, dt.INEXACT),
            "inexact": tensor and dt.within(value.dtypes, dt.INEXACT),
            "operand": value.only(vl.TENSOR | vl.NUMBER),
            "arrays": value.only(vl.SEQUENCE) and value.item and value.item.only(vl.TENSOR),
            "dtype": self.code(argument).startswith("torch."),
            "int": not value.may_be(vl.TENSOR),
            "number": not value.may_be(vl.TENSOR),
        }
        if needless.get(kind, True):
            return self.code(argument), self.precedence(argument)
        if kind in ("int", "number"):
            return f"_number({self.code(argument)})", pr.ATOM
        written = Argument(_code(self.code(argument)), value)
        return UninformedWriter(self.name).cast(written, kind)

    def facts(self, node):
        constant = literal_of(node)
        if isinstance(node, ast.Tuple | ast.List):
            if not any(isinstance(item, ast.Starred) for item in node.elts):
                kind = vl.TUPLE if isinstance(node, ast.Tuple) else vl.LIST
                return vl.sequence(kind, map(self.facts, node.elts))
        elif constant is not vl.VARIES:
            return vl.literal(constant)
        exact = self.run.facts.get(position(node), vl.UNKNOWN)
        if self.mode in WITH_EXACT_FACTS or dotted(node) or getattr(node, "id", "") in _TYPES:
            return exact
        if self.mode != UNANNOTATED:
            return vl.UNKNOWN
        name = getattr(node, "id", None)
        if name in inputs.FIRST + inputs.SECOND and exact.only(vl.TENSOR):
            return unannotated(exact, vl.tensor(dt.FLOAT64), name)
        return unannotated(exact, self.in_float64 and self.in_float64.facts.get(position(node)))

    def argument(self, node, receiver=False):
        text, value = ast.unparse(self.converted(node)), self.facts(node)
        if self.mode == OPAQUE and not receiver:
            node, value = _code("opaque"), vl.UNKNOWN
        self._texts[node] = text
        return Argument(node, vl.tensor() if receiver and value is vl.UNKNOWN else value)

    def converted(self, node):
        if isinstance(node, list):
            return [self.converted(item) for item in node]
        if not isinstance(node, ast.AST) or isinstance(node, ast.Constant):
            return node
        text = self.special(node)
        if text is not None:
            return _code(text)
        fields = {name: self.converted(part) for name, part in ast.iter_fields(node)}
        copy = ast.copy_location(type(node)(**fields), node)
        if isinstance(node, ast.Subscript) and self.facts_say_array(node.value):
            copy.value = self.helper("indexed", copy.value)
            return self.helper("element", copy) if isinstance(node.ctx, ast.Load) else copy
        if isinstance(node, ast.BinOp):
            return self.helper(_OPERATORS[type(node.op)], copy.left, copy.right)
        if isinstance(node, ast.Compare) and len(node.ops) == 1 and type(node.ops[0]) in _OPERATORS:
            return self.helper(_OPERATORS[type(node.ops[0])], copy.left, *copy.comparators)
        return copy

    def helper(self, name, *arguments):
        return ast.Call(_code(HELPER_PREFIX + name), list(arguments), [])

    def facts_say_array(self, node):
        return is_array(self.run.values.get(position(node)))

    def member(self, node):
        """The rule name of an attribute of an array or of a generator."""
        owner = self.run.values.get(position(node.value))
        if isinstance(owner, np.random.Generator | np.random.RandomState):
            return f"numpy.random.Generator.{node.attr}"
        if isinstance(owner, np.dtype):
            return f"dtype.{node.attr}"
        return f"ndarray.{node.attr}" if is_array(owner) else None

    def special(self, node):
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "abs":
            return self.call(node, "numpy.abs", None) if self.facts_say_array(node) else None
        if isinstance(node, ast.Subscript) and (name := dotted(node.value)):
            return self.subscript(node, name)
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            if self.member(node.func) == "dtype.type":
                return None
            if name := dotted(node.func):
                return self.call(node, name, None)
            if name := self.member(node.func):
                return self.call(node, name, node.func.value)
        elif isinstance(node, ast.Attribute):
            if name := dotted(node):
                return self.bare(node, name)
            if (name := self.member(node)) and isinstance(node.ctx, ast.Load):
                receiver = self.argument(node.value, receiver=True)
                rule = self.rule_for(name)
                fallback = f"_on_numpy(getattr)({self.code(receiver)}, {node.attr!r})"
                return self.use(node, rule, rule and bind(rule, [receiver], {}, True), fallback)
        return None

    def subscript(self, node, name):
        rule = self.rule_for(name)
        if not (rule and rule.indexable):
            return None
        text = ast.unparse(ast.Subscript(_code(self.name(rule.helper)), self.converted(node.slice)))
        if RULES.get(name).entry is not self.rule.entry:
            return text
        self.uses.append(Use(node, bind(rule, [], {}), True))
        return f"_use({len(self.uses) - 1}, {text})"

    def rule_for(self, name):
        rule = RULES.get(name)
        if rule and rule.entry is self.rule.entry and self.mode == HELPER:
            forms = ("torch", "method")
            return Rule(name, {k: v for k, v in rule.entry.items() if k not in forms}, rule.file)
        return rule

    def bare(self, node, name):
        rule = self.rule_for(name)
        if rule and not rule.has_signature:
            return self.use(node, rule, bind(rule, [], {}), ast.unparse(node))
        text = rule and not rule.stays and reference(rule, self)
        self.bridges += not text
        self.referenced |= bool(text) and RULES.get(name).entry is self.rule.entry
        return f"({text})" if text else f"_on_numpy({ast.unparse(node)})"

    def call(self, node, name, receiver):
        rule = self.rule_for(name)
        own = [self.argument(receiver, receiver=True)] if receiver else []
        positional = [self.argument(argument) for argument in node.args]
        keywords = {keyword.arg: self.argument(keyword.value) for keyword in node.keywords}
        texts = [self.code(argument) for argument in positional]
        texts += [f"{k}={self.code(a)}" if k else f"**{self.code(a)}" for k, a in keywords.items()]
        if receiver:
            texts = [self.code(own[0]), repr(node.func.attr), *texts]
        callee = "_method" if receiver else ast.unparse(node.func)
        fallback = f"_on_numpy({callee})({', '.join(texts)})"
        if rule and not rule.has_signature and not rule.stays and not receiver:
            function = self.bare(node.func, name)
            if function.rstrip(")").split(", ")[-1].removeprefix("torch.") in dt.NAMES:
                return f"{HELPER_PREFIX}as_tensor({', '.join([*texts, function])})"
            return f"{function}({', '.join(texts)})"
        if rule and not rule.has_signature:
            return self.use(node, rule, bind(rule, own if rule.parameters else [], {}), fallback)
        if None in keywords or any(isinstance(argument, ast.Starred) for argument in node.args):
            if rule and rule.helper and not receiver:
                self.referenced |= RULES.get(name).entry is self.rule.entry
                return f"{self.name(rule.helper)}({', '.join(texts)})"
            return self.use(node, rule, None, fallback)
        method = bool(receiver) != (self.mode == RESPELLED)
        binding = rule and bind(rule, own + positional, keywords, method)
        return self.use(node, rule, binding, fallback)

    def use(self, node, rule, binding, fallback):
        tested = rule is not None and RULES.get(rule.name).entry is self.rule.entry
        rewritten = bool(binding and binding.applies() and (tested or not rule.stays))
        text = fallback
        if rewritten:
            text = render(
                binding, self, tested and self.mode == UNSHARED, self._statements.get(node)
            )
        if node in self._statements:  # a form for a discarded result may give anything
            text = f"({text}, None)[1]" if binding and binding.result().only(vl.NONE) else text
        self.bridges += not rewritten
        if tested and binding:
            self.uses.append(Use(node, binding, rewritten))
            return f"_use({len(self.uses) - 1}, {text})"
        if rewritten:
            self.others.append(binding)
        return text if text.replace(".", "").isidentifier() else f"({text})"
