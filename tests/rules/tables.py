"""Small tables and calls, for tests of the engine itself."""

import ast

from np2torch.analysis import dtypes as dt
from np2torch.analysis import ranks as rk
from np2torch.analysis import values as vl
from np2torch.ruleset.binding import Argument, bind
from np2torch.ruleset.expressions import literal_of
from np2torch.ruleset.rule import Rule
from np2torch.ruleset.templates import CASTS, render
from np2torch.syntax import precedence as pr

VALUES = {
    "vector": vl.tensor(dt.FLOAT64, rk.exactly(1))._replace(memory=frozenset({"vector"})),
    "single": vl.tensor(dt.FLOAT32, rk.exactly(2)),
    "ints": vl.tensor(dt.INT16, rk.exactly(3)),
    "given": vl.tensor(usual=dt.FLOAT64)._replace(symbol="given"),
    "count": vl.Value(vl.INT),
    "float32": vl.Value(vl.DTYPE, dt.FLOAT32, dt.FLOAT32),
}


def value_of(node):
    if isinstance(node, ast.Tuple | ast.List):
        return vl.sequence(vl.TUPLE, map(value_of, node.elts))
    if (constant := literal_of(node)) is not vl.VARIES:
        return vl.literal(constant)
    return VALUES.get(ast.unparse(node), vl.UNKNOWN)


class Writer:
    def code(self, argument):
        return ast.unparse(argument.node)

    def precedence(self, argument):
        return pr.of_node(argument.node)

    def cast(self, argument, kind):
        if kind in CASTS and not argument.value.only(vl.TENSOR | vl.DTYPE):
            return f"{CASTS[kind]}({self.code(argument)})", pr.ATOM
        return self.code(argument), self.precedence(argument)

    def name(self, name):
        return name


def rule(signature, **entry):
    return Rule("numpy.f", {"signature": signature, **entry})


def bound(rule, arguments, method=False):
    call = ast.parse(f"f({arguments})", mode="eval").body
    positional = [Argument(node, value_of(node)) for node in call.args]
    keywords = {k.arg: Argument(k.value, value_of(k.value)) for k in call.keywords}
    return bind(rule, positional, keywords, method)


def written(rule, arguments, method=False, unshared=False, consumer=None):
    """None where the rule does not apply."""
    binding = bound(rule, arguments, method)
    applies = binding and binding.applies()
    return render(binding, Writer(), unshared, consumer) if applies else None
