"""What annotations and numpydoc sections say about values."""

import ast
import re
from collections.abc import Iterator

from np2torch.analysis import dtypes as dt
from np2torch.analysis import ranks as rk
from np2torch.analysis import values as vl
from np2torch.analysis.facts import Facts
from np2torch.analysis.libraries import exotic_code, makes_exotic
from np2torch.analysis.names import library
from np2torch.analysis.values import Value
from np2torch.ruleset.loader import RuleSet
from np2torch.syntax.parser import Parsed

ARRAY_TYPES = frozenset({"numpy.ndarray", "numpy.typing.NDArray"})
ARRAY_LIKE_TYPE = "numpy.typing.ArrayLike"
_KINDS = {
    "int": vl.INT,
    "float": vl.FLOAT | vl.INT,
    "complex": vl.NUMBER,
    "bool": vl.BOOL,
    "str": vl.STR,
    "bytes": vl.STR,
    "Path": vl.STR,
    "Literal": vl.STR | vl.INT | vl.NONE,
}
_CONTAINERS = {"list": vl.LIST, "tuple": vl.TUPLE, "dict": vl.DICT, "set": vl.SET}
_DOCUMENTED = re.compile(
    r"^[ \t]*(?P<names>\w+(?:, *\w+)*)(?: +: *| *\((?=.*\): ))(?P<type>.+?)(?:\):.*)?$", re.M
)


class Annotations:
    def __init__(self, facts: Facts, rules: RuleSet, parsed: Parsed) -> None:
        self._facts, self._rules, self._parent = facts, rules, parsed.parent

    def value(self, node: ast.expr | None, depth: int = 0) -> Value | None:
        """None where the annotation says nothing that inference can use."""
        if node is None or depth > 8:
            return None
        if isinstance(node, ast.Constant):
            return vl.literal(None) if node.value is None else None
        if isinstance(node, ast.BinOp):
            return self._union([node.left, node.right], depth)
        if aliased := self._aliased(node):
            return self.value(aliased, depth + 1)
        head, parts = node, list[ast.expr]()
        if isinstance(node, ast.Subscript):
            head, parts = node.value, getattr(node.slice, "elts", [node.slice])
        origin = self._facts.origin(head) or ""
        name = origin.rpartition(".")[2]
        if origin in ARRAY_TYPES:
            dtypes = self._dtypes(parts[-1]) if parts else dt.ANY
            return vl.tensor(dtypes, rk.DIMENSIONED, dt.FLOAT64 if dtypes & dt.FLOAT64 else dtypes)
        if origin == "torch.Tensor":
            return Value(vl.NATIVE, dt.ANY, dt.ANY, rk.ANY)
        if library(origin) == "numpy":
            return self._numpy_type(origin)
        if name in ("Optional", "Union"):
            return self._union([*parts, *[ast.Constant(None)] * (name == "Optional")], depth)
        if name in ("Annotated", "Final", "ClassVar") and parts:
            return self.value(parts[0], depth + 1)
        if name in _KINDS:
            return Value(_KINDS[name])
        if kind := _CONTAINERS.get(name.lower()):
            entries = parts[-1:] if kind == vl.DICT else parts
            item = self._union([p for p in entries if getattr(p, "value", 0) is not ...], depth)
            return vl.container(kind, item) if item and item.kinds else None
        return self._instance(head)

    def _aliased(self, node: ast.expr) -> ast.expr | None:
        variable = self._facts.scopes.variable.get(node)
        if variable is None or len(variable.bindings) != 1:
            return None
        statement = self._parent(variable.bindings[0])
        return statement.value if isinstance(statement, ast.Assign | ast.AnnAssign) else None

    def _union(self, parts: list[ast.expr], depth: int) -> Value | None:
        values = [self.value(part, depth + 1) for part in parts]
        return None if None in values else vl.join_all(value for value in values if value)

    def _dtypes(self, node: ast.expr) -> int:
        if isinstance(node, ast.Subscript):  # np.dtype[np.float64]
            return self._dtypes(node.slice)
        rule = self._rules.get(self._facts.origin(node) or "")
        returns = rule.entry.get("returns") if rule else None
        return dt.BY_NAME.get(returns.get("dtype", ""), dt.ANY) if type(returns) is dict else dt.ANY

    def _numpy_type(self, origin: str) -> Value | None:
        rule = self._rules.get(origin)
        if rule and rule.stays == "exotic":
            return vl.exotic(rule.code or "no-rule")
        return Value(vl.RANDOM) if origin.startswith("numpy.random.") else None

    def _instance(self, node: ast.expr) -> Value | None:
        if makes_exotic(origin := self._facts.origin(node) or ""):
            return vl.exotic(exotic_code(origin))
        variable = self._facts.scopes.variable.get(node)
        classes = [self._facts.classes.get(b) for b in variable.bindings] if variable else []
        if not classes or None in classes:
            return None
        return Value(vl.OBJECT, targets=frozenset(f"new:{cls.key}" for cls in classes if cls))


def documented_types(docstring: str) -> Iterator[tuple[list[str], str]]:
    """The names and stated type of each numpydoc or Google-style entry."""
    for match in _DOCUMENTED.finditer(docstring):
        yield re.split(r", *", match["names"]), match["type"]
