"""Joining the summaries of a project into what each module must know of the others."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from np2torch.analysis.summary import Definition, Summary, value_from_data, value_to_data
from np2torch.analysis.values import OBJECT, TENSOR, Value

_LONGEST_CHAIN = 20  # of re-exports


class Export(NamedTuple):
    kind: str
    takes_tensors: bool
    returns: Value
    writes: bool
    faced: bool
    shares_helpers: bool
    # Its module has nothing to do with arrays, or with code that has.
    inert: bool
    # Whether this run makes it return tensors, which its callers must be converted for.
    new_tensors: bool


@dataclass(frozen=True)
class Surroundings:
    # Whether unconverted code may call the module.
    faced: bool = False
    standalone: bool = False  # a script beside it imports it by its bare name
    project: frozenset[str] = frozenset()  # top-level names of the project's own modules
    aliases: dict[str, str] = field(default_factory=dict)
    exports: dict[str, Export] = field(default_factory=dict)
    # Of this module's own names:
    mentioned: frozenset[str] = frozenset()
    reached: frozenset[str] = frozenset()  # given arrays by converted code elsewhere
    given_exotic: dict[str, dict[str, str]] = field(default_factory=dict)  # codes, by parameter
    stored: dict[str, int] = field(default_factory=dict)
    overridden: frozenset[str] = frozenset()  # methods, by subclasses that stay on NumPy
    # Of the attributes that this module uses, as other modules define them:
    tensor_attributes: frozenset[str] = frozenset()
    number_attributes: frozenset[str] = frozenset()
    converted_methods: frozenset[str] = frozenset()
    unconverted_methods: frozenset[str] = frozenset()

    def digest(self) -> str:
        exports = {k: e._replace(returns=value_to_data(e.returns)) for k, e in self.exports.items()}  # type: ignore[arg-type]
        data: dict[str, Any] = vars(self) | {"exports": exports}
        return hashlib.sha256(json.dumps(data, sort_keys=True, default=sorted).encode()).hexdigest()


Place = tuple[str, str]  # a path, and a qualified name in that module


class ProjectIndex:
    def __init__(self, summaries: dict[str, Summary], selected: set[str]) -> None:
        self._summaries, self._selected = summaries, selected
        self._paths: dict[str, list[str]] = {}
        for path in sorted(summaries):
            self._paths.setdefault(summaries[path].module, []).append(path)
        self._project = frozenset(module.partition(".")[0] for module in self._paths) - {"numpy"}
        self._resolved: dict[tuple[str, str], tuple[str, Place | None]] = {}

    def needs_translation(self, path: str) -> bool:
        summary = self._summaries[path]
        if summary.has_work or path in self._reached_paths:
            return True
        leads = (self._resolve(name, path) for name in summary.references)
        return any(
            name.startswith("numpy.") or (place and self._gets_tensors_from(place[0]))
            for name, place in leads
        )

    def _gets_tensors_from(self, path: str) -> bool:
        return path in self._selected and self._summaries[path].has_work

    def _module_path(self, module: str, importer: str) -> str | None:
        """Of several scripts with one name, a module imports the one beside it."""
        paths = self._paths.get(module, [])
        folder = importer.rpartition("/")[0]
        return next(
            (p for p in paths if p.rpartition("/")[0] == folder), paths[0] if paths else None
        )

    def _resolve(self, name: str, user: str, depth: int = 0) -> tuple[str, Place | None]:
        """Where a dotted name leads, through re-exports: its true name, and its definition."""
        key = name, user if name.startswith("*") else user.rpartition("/")[0]
        if key in self._resolved:
            return self._resolved[key]
        self._resolved[key] = name, None  # for a cycle of imports
        found = self._resolved[key] = self._follow(name, user, depth)
        if depth and found[1] is None:  # it may have run into such a cycle
            del self._resolved[key]
        return found

    def _follow(self, name: str, user: str, depth: int) -> tuple[str, Place | None]:
        parts = name.split(".")
        if parts[0] == "*":
            return self._through_stars(user, parts[1:], depth) or (name, None)
        if parts[0] not in self._project or depth > _LONGEST_CHAIN:
            return name, None
        for cut in range(len(parts) - 1, 0, -1):
            if path := self._module_path(".".join(parts[:cut]), user):
                summary, (head, *rest) = self._summaries[path], parts[cut:]
                if head in summary.definitions:
                    qualname = ".".join(parts[cut:])
                    return name, (path, qualname if qualname in summary.definitions else head)
                if head in summary.aliases and summary.aliases[head] != name:
                    return self._resolve(".".join([summary.aliases[head], *rest]), path, depth + 1)
                if not rest and name in self._paths:
                    break
                return self._through_stars(path, parts[cut:], depth) or (name, None)
        return name, None

    def _through_stars(
        self, path: str, parts: list[str], depth: int
    ) -> tuple[str, Place | None] | None:
        stars = self._summaries[path].stars
        for star in reversed(stars):
            if star.partition(".")[0] in self._project and star not in self._paths:
                continue  # a compiled module, which would only lead back to its package
            spelled = ".".join([star, *parts])
            found = self._resolve(spelled, path, depth + 1)
            if found[1] or found[0].partition(".")[0] not in {*self._project, star}:
                return found
        if "numpy" in stars and depth and not parts[0].startswith("_"):
            return ".".join(["numpy", *parts]), None
        return None

    @cached_property
    def _methods(self) -> dict[str, list[Place]]:
        found: dict[str, list[Place]] = {}
        for path, summary in self._summaries.items():
            for qualname, definition in summary.definitions.items():
                if "." in qualname and definition.kind == "function":
                    found.setdefault(qualname.rpartition(".")[2], []).append((path, qualname))
        return found

    def _callees(self, name: str, user: str) -> list[Place]:
        if name.startswith("."):
            return [p for p in self._methods.get(name[1:], []) if self._are_linked(user, p[0])]
        place = self._resolve(name, user)[1]
        if place and self._definition(place).kind == "class":
            place = place[0], f"{place[1]}.__init__"
        return [place] if place and place[1] in self._summaries[place[0]].definitions else []

    def _definition(self, place: Place) -> Definition:
        return self._summaries[place[0]].definitions[place[1]]

    def _spread(self, paths: Iterable[str], arrays: bool) -> dict[Place, dict[str, str]]:
        """The parameters that get arrays, or values with no tensor form, from other modules."""
        pending = [
            (place, argument, what)
            for path in sorted(paths)
            for name, argument, what in self._summaries[path].given
            if (what == "array") == arrays
            for place in self._callees(name, path)
            if place[0] != path
        ]
        found: dict[Place, dict[str, str]] = {}
        while pending:
            place, argument, what = pending.pop()
            definition = self._definition(place)
            names = definition.parameters
            name = (
                names[min(argument, len(names) - 1)]
                if names and type(argument) is int
                else argument
            )
            if name in found.get(place, ()) or (
                what == "foreign-array" and name in definition.unwrapped
            ):
                continue
            found.setdefault(place, {})[str(name)] = what
            for parameter, callee, position in definition.forwards:
                if parameter == name:
                    pending += [
                        (next_, position, what) for next_ in self._callees(callee, place[0])
                    ]
        return found

    @cached_property
    def _exotic(self) -> dict[Place, dict[str, str]]:
        return self._spread(self._summaries, arrays=False)

    @cached_property
    def _reached(self) -> dict[Place, str]:
        found = {
            place: ""
            for place in self._spread(self._selected, arrays=True)
            if place[0] in self._selected and self._definition(place).state == "plain"
        }
        waiting = [
            (path, name)
            for path in sorted(self._selected)
            for name, definition in self._summaries[path].definitions.items()
            if definition.uses and definition.state == "plain"
        ]
        while new := [p for p in waiting if p not in found and self._computes(p, found)]:
            found |= dict.fromkeys(new, "")
        return found

    def _computes(self, place: Place, reached: dict[Place, str]) -> bool:
        """Whether a function gets at NumPy through the project's other modules."""
        for spelled in self._definition(place).uses:
            name, used = self._resolve(spelled, place[0])
            if name.startswith("numpy.") and not name.startswith(("numpy.random", "numpy.testing")):
                return True
            if used and used[0] in self._selected and not self._summaries[place[0]].has_work:
                definition = self._definition(used)
                returned = value_from_data(definition.returns)
                gives = returned.holds(TENSOR) and not returned.may_be(OBJECT)
                gives |= any(spelled == callee for _, callee, _ in self._definition(place).forwards)
                if used in reached or (definition.state == "converts" and gives):
                    return True
        return False

    @cached_property
    def _reached_paths(self) -> set[str]:
        return {path for path, _ in self._reached}

    @cached_property
    def _imported(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for path, summary in self._summaries.items():
            found[path] = set()
            for name in (*summary.imports, *summary.references):
                parts = name.split(".") if name.partition(".")[0] in self._project else []
                modules = (".".join(parts[:cut]) for cut in range(len(parts), 0, -1))
                nearest = next((m for m in modules if m in self._paths), None)
                if nearest and (target := self._module_path(nearest, path)) and target != path:
                    found[path].add(target)
        return found

    def _closure(self, starts: set[str]) -> set[str]:
        found, pending = set(starts), list(starts)
        while pending:
            new = self._imported[pending.pop()] - found
            found |= new
            pending += new
        return found

    @cached_property
    def _closures(self) -> dict[str, set[str]]:
        return {}

    def _sees(self, path: str) -> set[str]:
        if path not in self._closures:
            self._closures[path] = self._closure({path})
        return self._closures[path]

    def _are_linked(self, first: str, second: str) -> bool:
        return second in self._sees(first) or first in self._sees(second)

    @cached_property
    def _faced(self) -> set[str]:
        exposed = {path for path, s in self._summaries.items() if s.exposed or s.faced}
        on_numpy = [
            path
            for path, summary in self._summaries.items()
            if path not in self._selected or summary.leaves_numpy_code
        ]
        return self._closure(exposed.union(*(self._imported[path] for path in on_numpy)))

    def _takes_tensors(self, place: Place) -> bool:
        definition = self._definition(place)
        if definition.kind == "class":
            initialiser = place[0], f"{place[1]}.__init__"
            defined = initialiser[1] in self._summaries[place[0]].definitions
            return defined and self._takes_tensors(initialiser)
        if definition.state == "ported":
            return True
        converts = definition.state in ("converts", "stays") or place in self._reached
        return place[0] in self._selected and converts and definition.state != "left"

    @cached_property
    def _users(self) -> dict[str, dict[str, set[str]]]:
        """By attribute name: the modules that use it, set it on others, or keep tensors in it."""
        found: dict[str, dict[str, set[str]]] = {"use": {}, "set": {}, "tensors": {}, "numbers": {}}
        for path, summary in self._summaries.items():
            imported = [name.rpartition(".")[2] for name in (*summary.imports, *summary.references)]
            overriding = [name.rpartition(".")[2] for name in summary.definitions if "." in name]
            for role, names in (
                ("use", [*summary.attributes, *imported, *overriding]),
                ("set", list(summary.stored)),
                ("numbers", summary.number_attributes),
                (
                    "tensors",
                    (
                        summary.tensor_attributes
                        if summary.has_work or path in self._reached_paths
                        else []
                    ),
                ),
            ):
                for name in names:
                    found[role].setdefault(name, set()).add(path)
        return found

    def surroundings(self, path: str) -> Surroundings:
        summary = self._summaries[path]
        aliases, exports = self._leads(path)
        own = {*summary.aliases, *(name.rpartition(".")[2] for name in summary.definitions)}
        users = self._users

        def others(role: str, name: str) -> list[str]:
            return [p for p in users[role].get(name, ()) if p != path and self._are_linked(path, p)]

        stored: dict[str, int] = {}
        for name in sorted({*summary.attributes, *own}):
            for other in others("set", name):
                stored[name] = stored.get(name, 0) | self._summaries[other].stored[name]
        methods = {
            name: [self._takes_tensors(place) for place in places]
            for name in summary.attributes
            if (places := [p for p in self._callees(f".{name}", path) if p[0] != path])
            and not name.startswith("__")
            or (name == "__init__" and places)
        }
        return Surroundings(
            faced=path in self._faced,
            standalone=self._is_imported_bare(path),
            project=self._project & {name.partition(".")[0] for name in summary.references},
            aliases=aliases,
            exports=exports,
            mentioned=frozenset(name for name in own if self._is_mentioned(path, name)),
            reached=frozenset(name for place, name in self._reached if place == path),
            given_exotic={name: codes for (p, name), codes in self._exotic.items() if p == path},
            stored=stored,
            overridden=frozenset(self._overridden.get(path, ())),
            tensor_attributes=frozenset(n for n in summary.attributes if others("tensors", n)),
            number_attributes=frozenset(n for n in summary.attributes if others("numbers", n)),
            converted_methods=frozenset(name for name, takes in methods.items() if all(takes)),
            unconverted_methods=frozenset(
                name for name, takes in methods.items() if not all(takes)
            ),
        )

    @cached_property
    def _overridden(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for path, summary in self._summaries.items():
            for cls in summary.bases:
                methods = {
                    name.removeprefix(f"{cls}.")
                    for name in summary.definitions
                    if name.startswith(f"{cls}.") and not self._takes_tensors((path, name))
                }
                for ancestor, _ in self._ancestors((path, cls), 0):
                    if ancestor != path:
                        found.setdefault(ancestor, set()).update(methods - {"__init__"})
        return found

    def _ancestors(self, cls: Place, depth: int) -> Iterator[Place]:
        for base in self._summaries[cls[0]].bases.get(cls[1], ()) if depth < _LONGEST_CHAIN else ():
            if place := self._resolve(base, cls[0])[1]:
                yield place
                yield from self._ancestors(place, depth + 1)

    def _is_imported_bare(self, path: str) -> bool:
        package, _, name = self._summaries[path].module.rpartition(".")
        return bool(package) and any(
            other.rpartition("/")[0] == path.rpartition("/")[0]
            and any(imported.partition(".")[0] == name for imported in summary.imports)
            for other, summary in self._summaries.items()
            if name not in self._project
        )

    def _is_mentioned(self, path: str, name: str) -> bool:
        if name in self._summaries[path].aliases:
            return (path, name) in self._reexported
        users = self._users["use"].get(name, ())
        return name.startswith("_") and any(p != path and path in self._sees(p) for p in users)

    @cached_property
    def _reexported(self) -> set[Place]:
        """The imports of one module that others use through it."""
        found = set()
        for user, summary in self._summaries.items():
            for name in (*summary.imports, *summary.references):
                module, _, last = name.rpartition(".")
                for source in self._star_sources(user) if module == "*" else [module]:
                    if path := self._module_path(source, user):
                        found.add((path, last))
        return found

    def _star_sources(self, path: str, depth: int = 0) -> list[str]:
        stars = self._summaries[path].stars if depth < 4 else []
        paths = [found for star in stars if (found := self._module_path(star, path))]
        return [*stars, *(star for found in paths for star in self._star_sources(found, depth + 1))]

    def _leads(self, path: str) -> tuple[dict[str, str], dict[str, Export]]:
        summary, aliases, exports = self._summaries[path], dict[str, str](), {}
        for spelled in summary.references:
            name, place = self._resolve(spelled, path)
            if spelled.startswith("*") and name != spelled:
                if not (name.startswith("numpy.") and "numpy" in summary.stars):
                    aliases |= {f"{star}{spelled[1:]}": name for star in summary.stars[-1:]}
            elif name != spelled:
                aliases[spelled] = name
            if place and name.endswith(f".{place[1]}"):
                definition, other = self._definition(place), self._summaries[place[0]]
                exports[name] = Export(
                    definition.kind,
                    self._takes_tensors(place),
                    value_from_data(definition.returns),
                    definition.writes,
                    place[0] in self._faced or other.leaves_numpy_code,
                    summary.package is not None and summary.package == other.package,
                    not any(self._summaries[seen].has_work for seen in self._sees(place[0])),
                    definition.state != "ported"
                    and value_from_data(definition.returns).holds(TENSOR),
                )
        return aliases, exports
