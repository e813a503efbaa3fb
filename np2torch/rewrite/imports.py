"""Names for the modules, helpers and builtins in new code, and the imports that bind them."""

import ast
import builtins
import re
from bisect import bisect_right
from collections.abc import Collection
from functools import cached_property
from itertools import takewhile

from np2torch.model import Unit
from np2torch.rewrite.helper_block import HelperBlock, block_text, helper_behind
from np2torch.rewrite.helper_import import HelperImport
from np2torch.rewrite.linker import runtime
from np2torch.syntax.bindings import ModuleNames, bound_name
from np2torch.syntax.definitions import Import, is_docstring, unused_name
from np2torch.syntax.editor import Editor
from np2torch.syntax.edits import Kind, Patch
from np2torch.syntax.import_placement import ImportPlace, ImportStatement, remove_aliases
from np2torch.syntax.lexing import comments_in
from np2torch.syntax.parsed import Parsed

_USUAL_NAMES = {"numpy": ("np", "numpy")}
# What `from numpy import *` shadows, directly or through another module's star.
_SHADOWED_BY_STAR = {"abs", "all", "any", "bool", "divmod", "max", "min", "pow", "round", "sum"}
_SHARED_WITH_HELPERS = ("numpy", "torch")  # any other import of theirs is in their block
_VARIABLE = re.compile(r"(?<![\w.])[^\W\d]\w*+(?!=[^=])")


class Imports:
    def __init__(
        self,
        parsed: Parsed,
        unit: Unit,
        taken: set[str],
        standalone: bool = False,
        freed: Collection[ast.alias] = (),
    ) -> None:
        """No name in `taken` is given a new meaning.

        `standalone` says that a script beside this module imports it by its bare name, so that it
        cannot count on its package. The `freed` imports are sure to be dropped.
        """
        self.parsed = parsed
        self._unit, self._taken, self._standalone = unit, taken, standalone
        self._freed = freed
        self._block = HelperBlock(parsed)
        self._helper_import = HelperImport(parsed.tree, unit)
        self.inlined: list[ast.stmt] = self._block.statements
        # A module that has a block keeps it, even if it has since moved into a package.
        self._inlines = unit.package is None or unit.notebook or bool(self.inlined)
        self._modules: dict[str, str] = {}  # local names by module
        self._helpers: dict[str, str] = {}  # local names by helper
        self._imports: dict[str, Import] = {}  # by local name: all that has been handed out
        self._needed_by_helpers: set[str] = set()  # those of them that the helpers' own code uses
        self._block_imports: dict[str, Import] = {}

    def origin(self, name: str) -> str | None:
        """The helper that a name bound by an earlier conversion stands for."""
        if name in self._block.by_name:
            return helper_behind(name) or name
        return self._helper_import.helpers.get(name)

    def module(self, name: str) -> str:
        """A name that means this module everywhere in the file."""
        if name not in self._modules:
            imported = Import(name)
            existing = [
                bound_name(alias) or ""
                for statement, alias in self._top_level_aliases
                if Import.of(statement, alias) == imported
            ]
            candidates = [*existing, *_USUAL_NAMES.get(name, [name])]
            usable = (local for local in candidates if self._can_import(imported, local))
            local = next(usable, None) or unused_name(candidates[-1], self._is_free)
            self._modules[name], self._imports[local] = local, imported
        return self._modules[name]

    def helper(self, name: str) -> str:
        """A name that means this runtime helper everywhere in the file."""
        if name not in self._helpers:
            if name not in runtime().by_name:
                raise KeyError(f"the runtime has no helper named {name}")
            earlier = (
                local
                for local, helper in self._earlier_helpers.items()
                if helper == name and not self._is_rebound(local)
            )
            first_choice = name + "_" * self._has_late_star
            self._helpers[name] = next(earlier, None) or unused_name(
                first_choice, lambda local: self._is_free(local) and self._is_spare(local, name)
            )
        return self._helpers[name]

    def builtin(self, name: str) -> str:
        is_shadowed = name in self._names.bindings or self._star_shadows(name)
        return f"{self.module('builtins')}.{name}" if is_shadowed else name

    def apply(self, editor: Editor, drop: set[ast.alias]) -> frozenset[str]:
        """Remove the aliases in `drop`, and bind the names that the edited text uses.

        Returns the helpers that the text then imports from its package's `_np2torch.py`.
        """
        patches = editor.patches()
        if not patches and not drop:
            return frozenset(self._helper_import.helpers.values())
        uses = _first_uses([patch for patch in patches if not _is_in_docstring(patch, editor)])
        helpers = {local: name for name, local in self._helpers.items() if local in uses}
        for local, name in self._earlier_helpers.items():
            if local in uses or self._survives(local, patches):
                helpers[local] = name
        needed = {local: uses[local] for local in self._imports if local in uses}
        first_use = min(
            [*needed.values(), *(uses[local] for local in helpers if local in uses)],
            default=len(self.parsed.text),
        )
        imports: dict[str, Import] = {}
        if self._inlines:
            below, first_use = self._inline(editor, helpers, needed, first_use)
        else:
            below = self._import_helpers(editor, helpers, imports)
        place = ImportPlace(editor, first_use, self._unit.package, set(self.inlined))
        for local in self._needed_by_helpers:
            needed[local] = min(first_use, place.end) if below else first_use
        kept = {
            *self._needed_by_helpers,
            *(n for each in self._block.kept for n in each.references),
        }
        drop = {alias for alias in drop if self.parsed.parent(alias) not in self.inlined}
        drop -= {
            alias
            for _, alias in self._top_level_aliases
            if alias not in self._freed
            and (bound_name(alias) in kept or bound_name(alias) in needed)
        }
        for local, offset in needed.items():
            if not self._is_imported_before(local, offset):
                imports[local] = self._imports[local]
        place.add(imports, below, remove_aliases(editor, drop), self._unit.black.line_length)
        return frozenset((self._helper_import.helpers if self._inlines else helpers).values())

    def _import_helpers(
        self, editor: Editor, helpers: dict[str, str], imports: dict[str, Import]
    ) -> str:
        """Returns the lines, if any, that are to follow the module's imports."""
        statement = self._helper_import
        if statement.statements:
            statement.update(editor, helpers)
        elif helpers and (self._standalone or statement.is_in_script()):
            self._needed_by_helpers |= {self.module("sys"), self.module("pathlib")}
            return "\n" + statement.for_script(helpers, self.module, editor.layout.unit)
        else:
            imports |= {local: Import(statement.module, name) for local, name in helpers.items()}
        return ""

    def _inline(
        self, editor: Editor, helpers: dict[str, str], needed: Collection[str], first_use: int
    ) -> tuple[str, int]:
        """Returns the lines, if any, to follow the imports, and where imports are first needed."""
        module = editor.render(None).text if helpers else ""
        definitions = self._block.definitions(helpers, self._name_in_block, module)
        still_used = {name for each in self._block.kept for name in each.references}
        for local, imported in self._block.imports.items():
            is_borrowed = local in self._names.uses and local not in self._names.bindings
            if is_borrowed or local in still_used:
                self._block_imports[local] = imported
        # What the module imports for itself above the block is not imported a second time.
        start = min(first_use, self._block.span.start) if self._block.span else first_use
        start = ImportPlace(editor, start, self._unit.package, set(self.inlined)).end
        own = {}
        for local, imported in self._block_imports.items():
            if local in needed or self._is_imported_before(local, start):
                self._imports[local] = imported
                self._needed_by_helpers.add(local)
            else:
                own[local] = imported
        block, old = block_text(own, definitions), self._block.span
        if not old:
            return block and "\n" + block, first_use
        if block and old.start <= first_use:
            editor.replace_span(old.start, old.stop, block)
            return "", old.start
        above = self.parsed.text[: old.start]
        start = min(self.parsed.line_start(self.parsed.line_of(len(above.rstrip())) + 1), old.start)
        editor.replace_span(start, old.stop, "")
        return block and "\n" + block, first_use

    def _name_in_block(self, name: str) -> str:
        """How inlined code spells one of its globals. Only the module's globals can clash."""
        if imported := runtime().imports.get(name):

            def is_usable(local: str) -> bool:
                bindings = self._names.global_bindings(local)
                if bindings or local in self._imports:
                    is_same = self._imports.get(local, imported) == imported
                    return is_same and all(self._binds(each, imported) for each in bindings)
                return self._block.imports.get(local) == imported or self._is_free_global(local)

            local = unused_name(name, is_usable)
            self._imports[local] = imported
            if imported.module in _SHARED_WITH_HELPERS:
                self._needed_by_helpers.add(local)
            else:
                self._block_imports[local] = imported
            return local
        if name in runtime().by_name:
            first_choice = name + "_" * (self._has_late_star and not name.startswith("_"))
            return unused_name(
                first_choice, lambda new: self._is_free_global(new) and self._is_spare(new, name)
            )
        is_shadowed = self._names.global_bindings(name) or self._star_shadows(name)
        if is_shadowed and hasattr(builtins, name) and not name.startswith("__"):
            self._block_imports[self.module("builtins")] = Import("builtins")
            return f"{self.module('builtins')}.{name}"
        return name

    @cached_property
    def _names(self) -> ModuleNames:
        names = ModuleNames(self.parsed, self._block.span)
        for alias in self._freed:
            names.bindings.pop(bound_name(alias) or "", None)
            names.uses.pop(bound_name(alias) or "", None)
        return names

    @cached_property
    def _top_level_aliases(self) -> list[tuple[ast.stmt, ast.alias]]:
        statements = [each for each in self.parsed.tree.body if isinstance(each, ImportStatement)]
        statements = [each for each in statements if each not in self.inlined]
        return [(statement, alias) for statement in statements for alias in statement.names]

    @cached_property
    def _earlier_helpers(self) -> dict[str, str]:
        """By local name, those that are rewritten from the runtime when the module is edited."""
        if not self._inlines:
            return self._helper_import.helpers
        names = self._block.by_name.keys() - self._kept_names
        return {local: helper for local in sorted(names) if (helper := helper_behind(local))}

    @cached_property
    def _kept_names(self) -> set[str]:
        return {name for definition in self._block.kept for name in definition.names}

    @cached_property
    def _submodules(self) -> set[str]:
        """Importing one binds its name in the package's `__init__.py`."""
        return {
            (statement.module or "").partition(".")[0]
            for statement, _ in self._top_level_aliases
            if self._unit.is_package and isinstance(statement, ast.ImportFrom) and statement.level
        }

    @cached_property
    def _has_late_star(self) -> bool:
        """Whether a star import may come after the helpers, and rebind NumPy's names among them."""
        opening = _opening_imports(self.parsed.tree.body)
        return any(
            self.parsed.parent(each) not in opening for each in self._names.bindings.get("*", ())
        )

    def _star_shadows(self, name: str) -> bool:
        return name in _SHADOWED_BY_STAR and "*" in self._names.bindings

    def _is_free(self, name: str) -> bool:
        """Whether the name can be bound at the top and then used in every scope."""
        return (
            not self._is_reserved(name)
            and name not in self._names.bindings
            and self._is_free_global(name)
        )

    def _is_free_global(self, name: str) -> bool:
        names = self._names
        if name in self._imports or name in self._helpers.values() or name in self._submodules:
            return False
        if name in self._kept_names or names.global_bindings(name):
            return False
        if name not in names.bindings:  # then a use is of a builtin, or of a star import's name
            return name not in names.uses and not self._is_reserved(name)
        return "*" not in names.bindings

    def _is_reserved(self, name: str) -> bool:
        is_ours = name in self._block.by_name or name in self._block.imports
        return name in self._taken and not is_ours

    def _is_spare(self, local: str, helper: str) -> bool:
        """Whether a new name for a helper is not that of another one."""
        return local == helper or local not in runtime().by_name

    def _is_rebound(self, local: str) -> bool:
        return any(not isinstance(each, ast.alias) for each in self._names.bindings.get(local, ()))

    def _binds(self, node: ast.AST, imported: Import) -> bool:
        return isinstance(node, ast.alias) and Import.of(self.parsed.parent(node), node) == imported

    def _can_import(self, imported: Import, local: str) -> bool:
        bindings = self._names.bindings.get(local)
        if not bindings:
            return self._is_free(local)
        for binding in bindings:
            if not self._binds(binding, imported):
                return False
            # An import further down a function leaves the name unbound above it.
            scope = self._names.scope(binding)
            if isinstance(scope, ast.FunctionDef | ast.AsyncFunctionDef) and (
                self.parsed.parent(binding) not in _opening_imports(scope.body)
            ):
                return False
        return True

    def _is_imported_before(self, local: str, offset: int) -> bool:
        return any(
            bound_name(alias) == local and self.parsed.span(statement)[1] <= offset
            for statement, alias in self._top_level_aliases
        )

    def _survives(self, name: str, patches: list[Patch]) -> bool:
        """Whether some use of the name lies outside the edits."""
        for node in self._names.uses.get(name, ()):
            start = self.parsed.span(node)[0]
            index = bisect_right(patches, start, key=lambda patch: patch.start)
            if not index or patches[index - 1].end <= start:
                return True
        return False


def _opening_imports(body: list[ast.stmt]) -> list[ast.stmt]:
    return list(takewhile(lambda s: isinstance(s, ImportStatement) or is_docstring(s), body))


def _is_in_docstring(patch: Patch, editor: Editor) -> bool:
    is_verbatim = patch.kind is Kind.VERBATIM
    return is_verbatim and is_docstring(editor.statement_around(patch.start, patch.end))


def _first_uses(patches: list[Patch]) -> dict[str, int]:
    """The offset of the first edit in which each name appears."""
    uses: dict[str, int] = {}
    for patch in patches:
        code = patch.text
        for comment in comments_in(code):
            code = code.replace(comment, "")
        for name in _VARIABLE.findall(code):
            uses.setdefault(name, patch.start)
    return uses
