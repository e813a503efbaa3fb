"""The words that say which operations and constructs a piece of code has.

They decide which optional parts of the helpers a module gets (see `optional_parts.py`). A word is
the name of an attribute, the special method of an operator, or that of a construct.
"""

import ast
from collections.abc import Iterable, Iterator

_OPERATOR_METHODS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.MatMult: "matmul",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
}
_BINARY = " ".join(f"__{method}__" for method in _OPERATOR_METHODS.values())
_UPDATES = " ".join(["updates", *(f"__i{method}__" for method in _OPERATOR_METHODS.values())])
_EQUALITY, _ORDER = "__eq__ __ne__", "__lt__ __le__ __gt__ __ge__"
EVERY_OPERATOR = f"{_BINARY} {_UPDATES} {_EQUALITY} {_ORDER} __abs__ __getitem__ __setitem__"

# Builtins, modules and methods of Python's that apply operators to what they are given.
_APPLIED_BY = {
    name: operators
    for names, operators in {
        "sum accumulate": "__add__",
        "count": f"__add__ {_EQUALITY}",
        "prod sumprod": "__mul__ __add__",
        "abs": "__abs__",
        "pow": "__pow__",
        "divmod": "__floordiv__ __mod__",
        "index remove groupby": _EQUALITY,
        "min max sorted sort heapq bisect queue dataclass total_ordering": f"{_EQUALITY} {_ORDER}",
        "operator statistics Counter eval exec": EVERY_OPERATOR,
        "unittest": f"__sub__ __abs__ {_EQUALITY} {_ORDER}",
    }.items()
    for name in names.split()
}
_BUILTINS = {"abs", "max", "min", "pow", "sum"}  # which as attributes are a tensor's methods
_CONSUMERS = {"all", "any", "dict", "join", "list", "max", "min", "set", "sorted", "sum", "tuple"}
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


def words_in(statements: Iterable[ast.AST]) -> set[str]:
    words: set[str] = set()
    pending = [(statement, False) for statement in statements]
    while pending:
        node, in_function = pending.pop()
        words.update(" ".join(_own_words(node, in_function)).split())
        inside = in_function or isinstance(node, _FUNCTIONS)
        pending += [(child, inside) for child in _evaluated_children(node)]
    return words


def _evaluated_children(node: ast.AST) -> list[ast.AST]:
    """Without annotations, and with the parts of a generator that is used up at once."""
    hints = (getattr(node, "annotation", None), getattr(node, "returns", None))
    children = [child for child in ast.iter_child_nodes(node) if child not in hints]
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name), [ast.GeneratorExp() as items]):
            if name not in _CONSUMERS:
                return children
        case ast.Assign([ast.Tuple()], ast.GeneratorExp() as items):
            pass
        case ast.Starred(ast.GeneratorExp() as items):
            pass
        case _:
            return children
    return [*(child for child in children if child is not items), *ast.iter_child_nodes(items)]


def _own_words(node: ast.AST, in_function: bool) -> Iterator[str]:
    match node:
        case ast.Attribute(attr=name) | ast.Constant(str(name)) if name.isidentifier():
            yield f"{name} linalg_{name}"
            owner = getattr(getattr(node, "value", None), "id", "")
            if owner != "torch" and (name not in _BUILTINS or owner.startswith("builtins")):
                yield _APPLIED_BY.get(name, "")
            yield "updates" if name.endswith("_") and not name.endswith("__") else ""
        case ast.alias(name) | ast.ImportFrom(str(name)):
            yield f"{name} linalg_{name} {_APPLIED_BY.get(name, '')}"
        case ast.Name(name):
            yield "cache" if name in ("cache", "lru_cache") else _APPLIED_BY.get(name, "")
        case ast.BinOp(op=operator) if not _is_python_value(node):
            yield f"__{_OPERATOR_METHODS[type(operator)]}__"
        case ast.AugAssign(target, operator):
            yield f"updates __i{_OPERATOR_METHODS[type(operator)]}__"
            yield "__getitem__" if isinstance(target, ast.Subscript) else ""
        case ast.Compare(left, operators, rights):
            for first, comparison, second in zip([left, *rights], operators, rights):
                yield _comparison_words(first, comparison, second)
        case ast.MatchValue():
            yield _EQUALITY
        case ast.Subscript(ctx=ast.Store()):
            yield "__setitem__"
        case ast.Subscript(value, key) if getattr(value, "attr", "") != "shape":
            yield "" if _is_plain_key(key) else "__getitem__"
        case ast.Yield() | ast.YieldFrom():
            yield "yield generators"
        case ast.GeneratorExp():
            yield "generators"
        case ast.arguments(posonlyargs=[_, *_]):
            yield "positional-only"
        case ast.keyword("self_contained"):
            yield "self_contained"
        case ast.arg("self"):
            yield "methods"
    if isinstance(node, _FUNCTIONS) and in_function:
        yield "closures"
    if isinstance(node, ast.AsyncFunctionDef):
        yield "async generators"


def _is_python_value(node: ast.expr) -> bool:
    """Whether the expression is sure not to be a tensor."""
    match node:
        case ast.Constant() | ast.JoinedStr() | ast.Call(ast.Name("len")):
            return True
        case ast.Attribute(attr="ndim" | "shape" | "dtype") | ast.Call(ast.Attribute(attr="numel")):
            return True
        case ast.Subscript(ast.Attribute(attr="shape")):
            return True
        case ast.UnaryOp(operand=operand):
            return _is_python_value(operand)
        case ast.BinOp(left, _, right):
            known = vars(node)  # kept, since every link of a long chain is asked
            if "is_python" not in known:
                known["is_python"] = _is_python_value(right) and _is_python_value(left)
            return known["is_python"]
    return False


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _comparison_words(left: ast.expr, operator: ast.cmpop, right: ast.expr) -> str:
    if isinstance(operator, ast.Is | ast.IsNot) or _is_text(left) or _is_text(right):
        return ""
    if _is_python_value(left) and _is_python_value(right):
        return ""
    is_equality = isinstance(operator, ast.Eq | ast.NotEq | ast.In | ast.NotIn)
    return _EQUALITY if is_equality else f"{_EQUALITY} {_ORDER}"  # tuples are ordered with both


def _is_plain_key(key: ast.expr) -> bool:
    """Whether NumPy and torch agree on it, whatever is subscripted."""
    match key:
        case ast.Tuple(parts):
            return all(map(_is_plain_key, parts))
        case ast.Slice(step=None):
            return True
        case ast.Constant(value) | ast.UnaryOp(ast.USub(), ast.Constant(value)):
            return not isinstance(value, bool)
    return False
