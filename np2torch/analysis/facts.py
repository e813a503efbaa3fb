"""The results of inference for one module."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from np2torch.analysis.names import Names
from np2torch.analysis.scopes import FunctionNode, Scope, Scopes
from np2torch.analysis.usage import Usage
from np2torch.analysis.values import NEVER, UNKNOWN, Value

if TYPE_CHECKING:
    from np2torch.ruleset.binding import Binding
    from np2torch.ruleset.rule import Rule


class Route(Enum):
    """How a call, or a use of a NumPy name, is to be treated."""

    PLAIN = auto()  # as it is
    RULE = auto()
    ANY_ARRAY = auto()  # a new array of entries that may not be numbers
    CAST = auto()  # a dtype, called
    BRIDGE = auto()  # on ndarrays, with results as tensors
    RAW_BRIDGE = auto()  # on ndarrays, with results as they come
    OUTPUT = auto()  # its arguments only leave the program
    DRAW = auto()  # random numbers from NumPy
    CALLBACK = auto()  # only the running program knows what the callee takes
    PROJECT = auto()  # takes tensors
    CONSTRUCT = auto()  # stores its arguments as they are, as a dataclass does
    MATH = auto()
    BUILTIN = auto()
    CONTAINER = auto()  # a method of a list, dict, set or string
    ROUND_TRIP = auto()  # `t.numpy()` or `torch.from_numpy(a)`


class Site(NamedTuple):
    route: Route
    name: str = ""
    rule: Rule | None = None
    binding: Binding | None = None
    callees: tuple[FunctionFacts, ...] = ()
    # The receiver may be something else than an array, with a member of the same name.
    uncertain: bool = False
    # What to report, where the construct stays on NumPy.
    code: str | None = None


class Obstacle(NamedTuple):
    """Something that keeps a whole function on NumPy."""

    node: ast.AST
    code: str
    message: str


@dataclass(eq=False)
class ClassFacts:
    node: ast.ClassDef
    scope: Scope
    key: str
    bases: list[ClassFacts] = field(default_factory=list)
    subclasses: list[ClassFacts] = field(default_factory=list)
    outside_bases: list[str] = field(default_factory=list)
    methods: dict[str, list[FunctionFacts]] = field(default_factory=dict)
    # Names the classes that are joined by inheritance, and so share attributes.
    family: str = ""


@dataclass(eq=False)
class FunctionFacts:
    """A function, or the code at the top level of the module."""

    node: FunctionNode
    scope: Scope
    key: str
    outer: FunctionFacts | None = None
    owner: ClassFacts | None = None
    decorators: list[str] = field(default_factory=list)
    has_self: bool = False
    # Skipped, or in the hands of another compiler.
    left: bool = False
    # Its body stays on NumPy, behind a helper that lets it take tensors.
    verbatim: bool = False
    # Torch code already, in whole or in part, so its parameters and operators are not ours.
    native: bool = False
    # Called only by converted code in this module, so its call sites say what it gets.
    internal: bool = False
    # NumPy in gives NumPy out.
    faced: bool = False
    involved: bool = False
    may_reshape: bool = True
    settled_as_staying: bool = False
    usage: dict[str, Usage] = field(default_factory=dict)
    always_tensors: list[str] = field(default_factory=list)
    keeps_lists: list[str] = field(default_factory=list)
    takes_lists: list[str] = field(default_factory=list)
    takes_arrays: bool = False
    obstacles: list[Obstacle] = field(default_factory=list)
    # Found by looking at other functions, so they outlast a new look at this one.
    imposed: list[Obstacle] = field(default_factory=list)
    callees: dict[FunctionFacts, bool] = field(default_factory=dict)  # whether given tensors
    returns: Value = NEVER
    written: frozenset[str] = frozenset()
    escaped: frozenset[str] = frozenset()
    is_generator: bool = False
    translates_numpy: bool = False
    reads_array_attributes: bool = False
    meets_tensors: bool = False
    reads_globals: set[str] = field(default_factory=set)
    inner: list[FunctionFacts] = field(default_factory=list)

    @property
    def qualname(self) -> str:
        return self.scope.qualname

    @property
    def is_module(self) -> bool:
        return self.scope.parent is None

    @property
    def outermost(self) -> FunctionFacts:
        return self.outer.outermost if self.outer else self

    def all_obstacles(self) -> list[Obstacle]:
        nested = [
            found for inner in self.inner if not inner.left for found in inner.all_obstacles()
        ]
        return [*self.obstacles, *self.imposed, *nested]

    @property
    def stays(self) -> bool:
        """Whether it is bridged as a whole. Nested functions share variables, and so this."""
        return not self.left and bool(self.outermost.all_obstacles())

    @property
    def converts(self) -> bool:
        return self.involved and not (self.left or self.verbatim or self.stays)

    @property
    def is_entry(self) -> bool:
        return not (self.internal or self.native or self.is_module)

    @property
    def has_border(self) -> bool:
        """Whether it needs an entry decorator."""
        return self.is_entry and (self.faced or self.has_self or self.takes_arrays)


@dataclass
class Facts:
    scopes: Scopes
    resolver: Names
    top: FunctionFacts
    functions: dict[ast.AST, FunctionFacts]
    classes: dict[ast.AST, ClassFacts]
    faced: bool = False
    writes_through_views: bool = False
    was_converted: bool = False
    has_torch: bool = False
    imports_numpy: bool = False
    libraries: dict[FunctionFacts, set[str]] = field(default_factory=dict)
    values: dict[ast.AST, Value] = field(default_factory=dict)
    sites: dict[ast.AST, Site] = field(default_factory=dict)
    # Values that may be ndarrays, to be made tensors where they are assigned.
    adopted: set[ast.AST] = field(default_factory=set)
    # Entries that must be copied out of their array, and arrays whose entries must be.
    elements: set[ast.AST] = field(default_factory=set)
    iterated_elements: set[ast.AST] = field(default_factory=set)
    # Augmented assignments to a variable whose value nothing else refers to.
    sole_owners: set[ast.AST] = field(default_factory=set)
    type_aliases: set[ast.expr] = field(default_factory=set)
    skipped: set[ast.AST] = field(default_factory=set)

    @property
    def names(self) -> set[str]:
        return {variable.name for variable in self.scopes.all_variables()} | set(
            self.scopes.unbound
        )

    def value(self, node: ast.AST) -> Value:
        found = self.values.get(node, UNKNOWN)
        return found if found.kinds else UNKNOWN

    def origin(self, node: ast.AST) -> str | None:
        return self.resolver.origin(node)

    def rule(self, node: ast.AST) -> Rule | None:
        site = self.sites.get(node)
        return site.rule if site else None

    def callees(self, node: ast.AST) -> list[FunctionFacts]:
        site = self.sites.get(node)
        return list(site.callees) if site else []
