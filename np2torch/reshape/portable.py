"""Whether a loop, left untranslated, means the same on ndarrays and on guarded tensors."""

import ast
from collections.abc import Iterable

from np2torch.analysis import values as vl
from np2torch.analysis.facts import FunctionFacts, Route
from np2torch.analysis.fusion import is_array
from np2torch.analysis.liveness import names_bound, names_read
from np2torch.analysis.scopes import parameters
from np2torch.reshape.decorators import out_argument
from np2torch.reshape.job import Job, reserved
from np2torch.ruleset.loader import load_rules
from np2torch.ruleset.rule import Rule
from np2torch.syntax.editor import Editor
from np2torch.syntax.precedence import ATOM

NAMESPACE = "xp"
_LONGEST_CALLEE = 30  # lines, since it is repeated
_SYNTAX = (
    *(ast.Assign, ast.AugAssign, ast.Expr, ast.If, ast.For, ast.While, ast.Return, ast.Pass),
    *(ast.Break, ast.Continue, ast.Constant, ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.IfExp),
    *(ast.Tuple, ast.List, ast.Slice, ast.Subscript, ast.keyword),
)
_BUILTINS = frozenset(
    {"range", "len", "abs", "min", "max", "sum", "int", "bool", "enumerate", "zip"}
)
_SHARED_ATTRIBUTES = frozenset({"shape", "ndim", "T", "real"})
# Methods that do what the function of the same name does with the array as its first argument.
_METHODS = frozenset(
    {"sum", "prod", "mean", "std", "var", "min", "max", "argmin", "argmax", "any", "all"}
    | {"dot", "copy", "conj", "cumsum", "trace", "ravel"}
)
_PLAIN_DATA = vl.ARRAY | vl.NUMBER | vl.SEQUENCE | vl.NONE | vl.STR


class Portable:
    """Collects what the loop needs from outside, and the edits to make in it."""

    def __init__(self, job: Job, loop: ast.stmt) -> None:
        self._job, self._facts = job, job.facts
        self._nodes = set(ast.walk(loop))
        self._rebound = names_bound([loop])
        self._spelled = self._rebound | names_read([loop])
        self.reported: list[tuple[ast.expr, str]] = []  # finding codes that are always given
        self.on_torch: dict[str, str] = {}  # what each name in the namespace is, on tensors
        self.handed: dict[str, str] = {}  # the parameter for each global and `self.` attribute
        self.callees: list[ast.FunctionDef] = []
        self.appends = False
        self._outs: list[ast.Call] = []  # which pass `out` by position
        self._renames: list[tuple[ast.AST, str]] = []
        self._methods: list[ast.Call | ast.Attribute] = []

    def accepts(self, nodes: Iterable[ast.AST]) -> bool:
        return all(map(self._accepts, nodes))

    def _accepts(self, node: ast.AST) -> bool:
        match node:
            case ast.Call():
                return self.accepts([*node.args, *node.keywords]) and self._call(node)
            case ast.Name() | ast.Attribute() if origin := self._facts.origin(node):
                return self._constant(node, origin)
            case ast.Name():
                return self._name(node)
            case ast.Attribute():
                return self._attribute(node)
            case ast.Compare(ops=ops):
                plain = not any(isinstance(op, ast.In | ast.NotIn) for op in ops)
                return plain and self.accepts([node.left, *node.comparators])
            case ast.Subscript() if not all(map(self._is_forward, ast.walk(node.slice))):
                self.reported.append((node, "negative-stride"))
                if isinstance(node.ctx, ast.Load) and not self._is_operand(node):
                    return False
            case ast.Constant(value=str()):
                return isinstance(self._job.parsed.parent(node), ast.Expr)
        inner = (child for child in ast.iter_child_nodes(node) if hasattr(child, "lineno"))
        return isinstance(node, _SYNTAX) and node not in self._facts.skipped and self.accepts(inner)

    def _is_forward(self, part: ast.AST) -> bool:
        if not isinstance(part, ast.Slice) or part.step is None:
            return True
        step = self._facts.value(part.step).constant
        return type(step) is int and step > 0

    def _is_data(self, node: ast.AST) -> bool:
        value = self._facts.value(node)
        return value.may_be(_PLAIN_DATA) and value.only(vl.ANYTHING)

    def _name(self, node: ast.Name) -> bool:
        variable = self._facts.scopes.variable.get(node)
        if node.id == NAMESPACE or variable is None or not self._is_data(node):
            return False
        if variable.is_global and not self._facts.value(node).only(vl.NUMBER):
            return self.handed.setdefault(node.id, node.id) == node.id
        return True

    def _constant(self, node: ast.AST, origin: str) -> bool:
        if origin.startswith("math.") or origin in ("builtins.float", "builtins.int"):
            return True
        rule = self._facts.rule(node)
        if not rule and self._facts.value(node).only(vl.NUMBER):
            return True
        if not rule or rule.has_signature or not isinstance(rule.entry.get("torch"), str):
            return False
        spelled = rule.entry["torch"]
        if spelled == "None" or spelled.startswith("math."):
            self._renames.append((node, spelled if spelled == "None" else reserved(spelled)))
            return True
        is_dtype = self._facts.value(node).only(vl.DTYPE)
        return is_dtype and self._from_namespace(node, origin, spelled)

    def _attribute(self, node: ast.Attribute) -> bool:
        if not isinstance(node.ctx, ast.Load):
            return False
        receiver = self._facts.value(node.value)
        if receiver.only(vl.OBJECT) and isinstance(node.value, ast.Name):
            return self._member(node, node.value.id)
        if node.attr == "size" and is_array(receiver):
            return self._method(node, node)
        return node.attr in _SHARED_ATTRIBUTES and self._accepts(node.value)

    def _member(self, node: ast.Attribute, owner: str) -> bool:
        """An attribute of an object is read once, before the loop."""
        is_stored = any(
            isinstance(other.ctx, ast.Store)
            for other in self._facts.scopes.attributes.get(node.attr, ())
        )
        if node not in self._nodes or owner in self._rebound:
            return False
        source = f"{owner}.{node.attr}"
        name = node.attr if node.attr not in self._spelled else f"{owner}_{node.attr}"
        self._renames.append((node, name))
        is_free = name not in self._spelled and self.handed.setdefault(name, source) == source
        return is_stored and is_free and self._is_data(node)

    def _call(self, call: ast.Call) -> bool:
        facts, func = self._facts, call.func
        origin, site = facts.origin(func) or "", facts.sites.get(call)
        module, _, name = origin.partition(".")
        if module == "builtins":
            return name in _BUILTINS or (name == "float" and self._are_numbers(call.args))
        if module == "math":
            if not self._are_numbers(call.args):
                self._renames.append((func, reserved(f"tensor_math.{name}")))
            return True
        if site and site.route is Route.RULE and (rule := site.rule):
            if rule.stays or rule.writes or not site.binding:
                return False
            given = [rule.by_name.get(keyword.arg or "") for keyword in call.keywords]
            if any(
                parameter and parameter.implied and parameter is not rule.out for parameter in given
            ):
                return False  # the helpers take no `where` or `dtype`
            if (out := out_argument(call, self._job)) and out in call.args:
                if out is not call.args[-1] or not isinstance(out, ast.Name) or not origin:
                    return False
                self._outs.append(call)
            view = site.binding.view()
            if view and view[0] == "stale" and not self._is_operand(call):
                return False
            if code := site.binding.finding_code():
                self.reported.append((call, code))
            if isinstance(func, ast.Attribute) and not origin:
                return func.attr in _METHODS and not site.uncertain and self._method(call, func)
            return module == "numpy" and self._from_namespace(func, origin, rule.helper)
        if site and site.route is Route.ANY_ARRAY and (rule := self._rule_named(site.name)):
            is_numeric = any(isinstance(part, ast.BinOp) for part in ast.walk(call))
            return is_numeric and self._from_namespace(func, origin, rule.helper)
        if isinstance(func, ast.Attribute) and func.attr == "append":
            self.appends = True
            return facts.value(func.value).only(vl.LIST) and self._accepts(func.value)
        callees = facts.callees(call)
        return len(callees) == 1 and isinstance(func, ast.Name) and self._callee(func, callees[0])

    def _is_operand(self, node: ast.expr) -> bool:
        """Whether it is used up at once, so that a copy serves as well as a view."""
        parent = self._job.parsed.parent(node)
        if isinstance(parent, ast.Call) and (site := self._facts.sites.get(parent)):
            return site.binding is not None and site.binding.view() is None
        if isinstance(parent, ast.Assign):
            return all(isinstance(target, ast.Subscript) for target in parent.targets)
        is_added = isinstance(parent, ast.AugAssign) and parent.value is node
        return is_added or isinstance(parent, ast.BinOp | ast.UnaryOp | ast.Compare)

    def _rule_named(self, name: str) -> Rule | None:
        return load_rules(self._job.options.rule_files).get(name)

    def _are_numbers(self, nodes: list[ast.expr]) -> bool:
        return all(self._facts.value(node).only(vl.NUMBER | vl.STR) for node in nodes)

    def _from_namespace(self, node: ast.AST, origin: str, on_torch: str | None) -> bool:
        _, *path = origin.split(".")
        if not on_torch or path[:-1] not in ([], ["linalg"]) or path[-1] == "long":
            return False
        self._renames.append((node, ".".join([NAMESPACE, *path])))
        return self.on_torch.setdefault(path[-1], reserved(on_torch)) == reserved(on_torch)

    def _method(self, node: ast.Call | ast.Attribute, member: ast.Attribute) -> bool:
        rule = self._rule_named(f"numpy.{member.attr}")
        if not (rule and rule.helper and self._accepts(member.value)):
            return False
        self._methods.append(node)
        return self.on_torch.setdefault(member.attr, reserved(rule.helper)) == reserved(rule.helper)

    def _callee(self, name: ast.Name, callee: FunctionFacts) -> bool:
        """A small function of the module is repeated inside the loop's, to run as that does."""
        node = callee.node
        if node in self.callees:
            return True
        if not isinstance(node, ast.FunctionDef) or callee.qualname != name.id or callee.left:
            return False
        declared = parameters(node.args)
        defaults = [default for default in (*node.args.defaults, *node.args.kw_defaults) if default]
        is_small = (node.end_lineno or 0) - node.lineno < _LONGEST_CALLEE
        if node.decorator_list or not is_small or not self._are_numbers(defaults):
            return False
        self.callees.append(node)
        own = {parameter.arg for parameter in declared} | names_bound(node.body)
        outside = {n.id for n in ast.walk(node) if isinstance(n, ast.Name)} - own
        return outside.isdisjoint(self._local_names()) and self.accepts(node.body)

    def _local_names(self) -> set[str]:
        variables = filter(None, map(self._facts.scopes.variable.get, self._nodes))
        return {variable.name for variable in variables if not variable.is_global}

    def apply(self, editor: Editor) -> None:
        for node, code in self._renames:
            editor.replace(node, code)
        for call in self._outs:
            editor.replace(call.args[-1], f"out={editor.code(call.args[-1])}", ATOM)
        for node in self._methods:  # found inner first
            member = node.func if isinstance(node, ast.Call) else node
            assert isinstance(member, ast.Attribute)
            rest = [*node.args, *node.keywords] if isinstance(node, ast.Call) else []
            arguments = ", ".join(map(editor.code, [member.value, *rest]))
            editor.replace(node, f"{NAMESPACE}.{member.attr}({arguments})")
