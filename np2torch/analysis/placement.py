"""Deciding which functions are converted, which stay on NumPy, and which keep a NumPy face."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from np2torch.analysis import usage as us
from np2torch.analysis import values as vl
from np2torch.analysis.definitions import (
    FACED_ENTRIES,
    TENSOR_ENTRY,
    ancestry,
    is_only_called_here,
)
from np2torch.analysis.facts import Facts, FunctionFacts, Obstacle
from np2torch.analysis.names import HELPERS, RESERVED, library
from np2torch.analysis.scopes import parameters
from np2torch.syntax.walking import walk

if TYPE_CHECKING:
    from np2torch.analysis.inference import Inference


def is_ported(function: FunctionFacts) -> bool:
    """Whether an earlier conversion gave it, or a function round it, an entry decorator."""
    marked = not (FACED_ENTRIES | {TENSOR_ENTRY}).isdisjoint(function.decorators)
    return marked or (function.outer is not None and is_ported(function.outer))


def function_at(run: Inference, node: ast.AST | None) -> FunctionFacts:
    while node is not None and node not in run.facts.functions:
        node = run.parsed.parent(node)
    return run.facts.functions[node] if node else run.facts.top


def libraries_used(facts: Facts) -> dict[FunctionFacts, set[str]]:
    """The imported libraries that each function's own code names."""
    used: dict[FunctionFacts, set[str]] = {}
    mentions = [(v.loads[0], v.loads) for v in facts.scopes.all_variables() if v.loads]
    mentions += [
        (nodes[0], nodes) for name, nodes in facts.scopes.unbound.items() if name != RESERVED
    ]
    for first, nodes in mentions:
        if top := library(facts.origin(first)):
            for node in nodes:
                scope = facts.scopes.scope_of[node].function()
                used.setdefault(facts.functions.get(scope.node, facts.top), set()).add(top)
    return used


def prepare(run: Inference) -> None:
    facts, surroundings = run.facts, run.surroundings
    used = facts.libraries = libraries_used(facts)
    functions = list(facts.functions.values())
    was_faced = any(FACED_ENTRIES.intersection(function.decorators) for function in functions)
    boundary = run.options.boundary
    facts.faced = boundary == "numpy" or (boundary == "auto" and (surroundings.faced or was_faced))
    run.top_stays = facts.faced
    ours = [f for f in used if not f.left and f.node not in run.inlined]
    facts.has_torch = any(used[f] & {"torch", HELPERS} for f in ours) or bool(run.inlined)
    imported = {library(name) for name in facts.scopes.imports.values()}
    facts.imports_numpy = "numpy" in imported or any("numpy" in used[f] for f in ours)
    run.follows_others = not facts.has_torch and (facts.imports_numpy or not facts.faced)
    facts.was_converted = bool(run.inlined) or any(HELPERS in names for names in used.values())
    facts.top.native = "torch" in used.get(facts.top, ()) or facts.was_converted
    if facts.was_converted and not facts.faced and not was_faced:
        run.top_stays = _top_was_left(run)
    for function in functions:
        own = used.get(function, set())
        function.faced = facts.faced
        function.native = is_ported(function) or bool(own & {"torch", HELPERS})
        function.native |= facts.has_torch and "numpy" not in own and not function.outer
        function.native |= bool(function.outer and function.outer.native)
        function.native |= _takes_torch_tensors(run, function)
        function.internal = not function.native and is_only_called_here(
            function, facts, run.parsed, surroundings.mentioned
        )
        _impose(run, function)


def _top_was_left(run: Inference) -> bool:
    """Whether an earlier run left the code outside functions on NumPy, for whatever reason."""
    facts = run.facts
    if "numpy" not in facts.libraries.get(facts.top, ()):
        return False
    for variable in facts.scopes.module.variables.values():
        origin = facts.origin(variable.loads[0]) if variable.loads else None
        functions = [facts.functions[node] for node in variable.bindings if node in facts.functions]
        gives_tensors = any(TENSOR_ENTRY in function.decorators for function in functions)
        if gives_tensors or library(origin) in ("torch", HELPERS):
            if any(_runs_on_import(run, load) for load in variable.loads):
                return False
    return True


def _runs_on_import(run: Inference, name: ast.Name) -> bool:
    """Whether a name is used outside every function, its signature and its decorators."""
    facts = run.facts
    node: ast.AST | None = run.parsed.statement(name)
    while node is not None and node not in facts.functions and node not in facts.skipped:
        node = run.parsed.parent(node)
    return node is None


def _takes_torch_tensors(run: Inference, function: FunctionFacts) -> bool:
    return not function.left and any(
        run.evidence.of_parameter(function, parameter.arg).has(us.TORCH)
        for parameter in parameters(function.node.args)[function.has_self :]
        if run.facts.has_torch or "numpy" in run.facts.scopes.attributes
    )


def _impose(run: Inference, function: FunctionFacts) -> None:
    """Reasons to stay on NumPy that lie outside the function."""
    node, name = function.node, function.qualname
    if function.owner and any(
        library(base) == "numpy" for cls in ancestry(function.owner) for base in cls.outside_bases
    ):
        function.left = True
    if codes := run.surroundings.given_exotic.get(name):
        message = "other code in the project passes it values with no tensor form"
        function.imposed.append(Obstacle(node, min(codes.values()), message))
    measured = (run.unit.profile or {}).get(name)
    if measured and measured.slower and run.options.only_faster and not function.native:
        function.imposed.append(Obstacle(node, "slower", "the profile shows it slower in torch"))


def settle(run: Inference) -> None:
    """Draw the conclusions of one round, and ask for another where they change what was assumed."""
    facts, functions = run.facts, list(run.facts.functions.values())
    _spread_error_state(facts)
    _involve(run)
    top = facts.top
    if not run.top_stays and (top.obstacles or top.imposed or _globals_meet_numpy(run)):
        run.top_stays = True
        for function in functions:  # so that a later run comes to the same conclusion
            function.imposed += function.obstacles if function.reads_globals else []
        run.restart()
    if not facts.faced and any(_shares_attributes(f) for f in functions if f.left and f.has_self):
        facts.faced = run.top_stays = True
        for function in functions:
            function.faced = True
        run.restart()
    top.verbatim = run.top_stays
    for caller in (top, *functions):
        if caller.converts and not caller.native:
            continue
        for callee in _called_by(run, caller):
            if not callee.converts or (caller.outermost is callee.outermost):
                continue
            on_numpy = caller.stays or caller.left or caller.verbatim or not caller.native
            if callee.internal or (on_numpy and not callee.faced):
                callee.internal, callee.faced = False, callee.faced or on_numpy
                run.revisit(callee, *_callers(facts, callee))
                # Operators and attribute reads reach the other methods without naming them.
                for method in _family(facts, callee) if on_numpy else ():
                    method.faced = True
    for caller in (top, *functions):
        if _was_left_on_numpy(facts, caller):
            for callee in _called_by(run, caller):
                for each in _family(facts, callee) or [callee]:
                    each.faced |= is_ported(each)
    for function in functions:
        if function.stays and not function.settled_as_staying:
            function.settled_as_staying = True
            run.revisit(*_callers(facts, function))


def _family(facts: Facts, method: FunctionFacts) -> list[FunctionFacts]:
    family = method.owner.family if method.owner else None
    classes = [cls for cls in facts.classes.values() if cls.family == family]
    return [each for cls in classes for group in cls.methods.values() for each in group]


def _was_left_on_numpy(facts: Facts, function: FunctionFacts) -> bool:
    if function.is_module:
        return function.verbatim
    is_plain = not facts.libraries.get(function, set()) & {"torch", HELPERS}
    unmarked = not is_ported(function) and not function.converts and is_plain
    return function.left or function.verbatim or function.stays or unmarked


def _callers(facts: Facts, function: FunctionFacts) -> list[FunctionFacts]:
    return [
        caller for caller in (facts.top, *facts.functions.values()) if function in caller.callees
    ]


def _called_by(run: Inference, caller: FunctionFacts) -> list[FunctionFacts]:
    if not caller.left:
        return list(caller.callees)
    if caller.node in run.inlined:
        return []
    # Its code was not followed, so each function that it mentions counts.
    mentioned = {getattr(n, "id", None) or getattr(n, "attr", None) for n in ast.walk(caller.node)}
    return [
        function for function in run.facts.functions.values() if function.node.name in mentioned
    ]


def _spread_error_state(facts: Facts) -> None:
    """Functions that run where NumPy is told to raise must be NumPy's too."""
    pending = [facts.top, *facts.functions.values()]
    while pending:
        caller = pending.pop()
        for obstacle in (*caller.obstacles, *caller.imposed):
            if obstacle.code == "error-state":
                for callee in facts.functions.values() if caller.is_module else caller.callees:
                    if obstacle not in callee.imposed and obstacle not in callee.obstacles:
                        callee.imposed.append(obstacle)
                        pending.append(callee)


def _shares_attributes(method: FunctionFacts) -> bool:
    siblings = [
        f for methods in (method.owner.methods.values() if method.owner else ()) for f in methods
    ]
    return any(sibling.converts or is_ported(sibling) for sibling in siblings)


def _globals_meet_numpy(run: Inference) -> bool:
    """Whether code that stays on NumPy reads a global that would be a tensor."""
    for function in run.facts.functions.values():
        if function.left and function.node not in run.inlined:
            variables = map(run.facts.scopes.variable.get, ast.walk(function.node))
            if any(v and v.is_global and run.peek(v).holds(vl.TENSOR) for v in variables):
                return True
        elif function.reads_globals and (function.stays or function.verbatim):
            return True
    return False


def _involve(run: Inference) -> None:
    facts = run.facts
    everything = [facts.top, *facts.functions.values()]
    unused_import = facts.imports_numpy and not any("numpy" in u for u in facts.libraries.values())
    for function in everything:
        if function.verbatim and facts.was_converted and not function.is_module:
            continue
        if function.translates_numpy or (
            not function.native and _shows_arrays(run, function, unused_import)
        ):
            function.involved = True
    changed = True
    while changed:
        changed = False
        for function in everything:
            for other in _drawn_in(facts, function):
                if not other.involved and not other.native:
                    other.involved = changed = True


def _shows_arrays(run: Inference, function: FunctionFacts, unused_import: bool) -> bool:
    # What an earlier run saw no reason to convert, only a new NumPy call changes.
    if function.is_module or function.left or run.facts.was_converted:
        return False
    if function.qualname in run.surroundings.reached:
        return True
    if function.reads_globals and not run.top_stays:
        return True
    measured = (run.unit.profile or {}).get(function.qualname)
    if measured and measured.array_parameters:
        return True
    if not run.facts.imports_numpy:
        return False
    # A module that imports NumPy and never names it works on arrays that it is given.
    hints = us.ITEM_ARITHMETIC if unused_import or _computes_on_entries(function) else 0
    return RESERVED in run.parsed.source(function.node) or any(
        usage.shows_array or (usage.has(hints) and not usage.has(us.NOT_ARRAY))
        for usage in function.usage.values()
    )


def _computes_on_entries(function: FunctionFacts) -> bool:
    """Whether a loop multiplies, divides or subtracts the entries of a parameter."""
    if not any(usage.has(us.ITEM_ARITHMETIC) for usage in function.usage.values()):
        return False
    loops = [node for node in walk(function.node) if isinstance(node, ast.For | ast.While)]
    return any(
        isinstance(part, ast.Subscript) and getattr(part.value, "id", "") in function.usage
        for loop in loops
        for node in walk(loop)
        if isinstance(node, ast.BinOp)
        and isinstance(node.op, ast.Mult | ast.Div | ast.Sub | ast.Pow)
        for part in walk(node)
    )


def _drawn_in(facts: Facts, function: FunctionFacts) -> list[FunctionFacts]:
    """The functions that tensors reach from this one, and itself if they reach it."""
    if function.left:
        return []
    if not function.involved:
        gets_tensors = any(
            callee.involved
            and not callee.native
            and not callee.left
            and (
                callee.returns.holds(vl.TENSOR)
                or (callee.node.name == "__init__" and (given or not facts.faced))
            )
            for callee, given in function.callees.items()
        )
        return [function] if gets_tensors and not (function.is_module and facts.faced) else []
    if function.stays or (function.is_module and function.verbatim):
        return []
    found = [callee for callee, given in function.callees.items() if given or callee.has_self]
    found += [*function.inner, *([function.outer] if function.outer else [])]
    if function.owner and function.has_self and not facts.was_converted:
        methods = _family(facts, function)
        # Behind a face, the attributes are ndarrays again whenever other methods run.
        found += [m for m in methods if m.reads_array_attributes or not facts.faced]
    return [other for other in found if other.meets_tensors or other is function.outer]
