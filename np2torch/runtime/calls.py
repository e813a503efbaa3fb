"""One call of converted code: what is set up round it, and what its caller gets back."""

import contextlib
import types
from collections.abc import Callable, Generator, Sequence
from typing import Any

import torch

from np2torch.runtime.casts import _common_device, _has_tensor_form
from np2torch.runtime.containers import _SHORT, _mapped, _Survey
from np2torch.runtime.guard import NumPyDtypes
from np2torch.runtime.huge_pages import _HugePages, _is_huge
from np2torch.runtime.session import _SESSION, _Pair, _State
from np2torch.runtime.tensor_memory import _may_overlap


def _needs_guard(arrays: list[Any]) -> bool:
    """Whether plain torch code may differ from NumPy on these tensors and ndarrays."""
    tensors, pairs = [], _SESSION.pairs
    for x in arrays:
        if isinstance(x, torch.Tensor):
            if x.dtype != torch.float64:
                return True
            tensors.append(x)
        elif x.dtype.char != "d" and _has_tensor_form(x):
            return True
        elif id(x) in pairs:
            tensors.append(pairs[id(x)].tensor)
    return len(tensors) > 1 and _may_overlap(tensors)


def _may_hold_views(items: Any, depth: int = 3) -> bool:
    """The ends of a long list stand for the rest, so that returning a history costs nothing."""
    for item in items if len(items) <= _SHORT or type(items) is tuple else (items[0], items[-1]):
        if isinstance(item, torch.Tensor):
            if not item.ndim and item._base is not None:
                return True
        elif depth and type(item) in (tuple, list) and _may_hold_views(item, depth - 1):
            return True
    return False


def _own_elements(result: Any, depth: int = 4) -> Any:
    """`result` without 0-d views, which would follow later writes as NumPy's scalars do not."""
    if isinstance(result, torch.Tensor):
        return result if result.ndim or result._base is None else result.clone()
    if not (depth and type(result) in (tuple, list) and _may_hold_views(result)):
        return result
    items = [_own_elements(item, depth - 1) for item in result]
    if type(result) is tuple:
        return tuple(items)
    result[:] = items  # in place, since the caller may hold the list already
    return result


class _Call:
    """Runs converted code that was given `values`, with the attributes of `owners` as tensors."""

    gave_tensors = wants_guard = is_compiled = False
    device: torch.device | None = None  # None: the CPU
    also_seen: Sequence[Any] = ()  # arrays that say nothing about the caller
    # Only with: generators
    lent: tuple[Sequence[_Pair], Sequence[Any]] = (), ()  # pairs and loans, for later steps

    def __init__(self, values: Any, owners: tuple[Any, ...], numpy_face: bool, package: str):
        self.values, self.owners = values, owners
        self.numpy_face, self.package = numpy_face, package

    def run(self, function: Callable[..., Any], admit: Any = None) -> Any:
        """Call `function` with the arguments that `admit(self)` makes, if any."""
        with _State(_SESSION.state) as state:
            scopes = self.begin(state)
            try:
                args, kwargs = admit(self) if admit else ((), {})
                # Only with: generators
                self.lent = (state.pairs[:], state.loans[:]) if admit else self.lent
                scopes += self.scopes(state)
                stack: Any = contextlib.ExitStack() if scopes else contextlib.nullcontext()
                with stack:
                    for scope in scopes:
                        with contextlib.suppress(RuntimeError):  # torch.func refuses the hooks
                            stack.enter_context(scope)
                    result = function(*args, **kwargs)
            finally:
                state.end_loans()
                # Only with: numpy-face
                self.restore(state)
            # Only with: numpy-face
            if self.outermost and state.numpy_caller:
                return _mapped(result, self.returned)
            # Only with: generators
            if scopes and type(result) is types.GeneratorType:
                return self.lazily(result)
            return _own_elements(result)

    def begin(self, state: _State) -> list[Any]:
        """Look at what the caller gave, and open the owners. Returns a device to enter, if any."""
        self.state, self.outermost = state, state.numpy_caller is None
        survey = self.survey = _Survey(self.package)
        # Only with: methods
        for owner in self.owners:
            survey.look_inside(owner, 2)
        # Only with: methods numpy-face
        self.holds_ndarrays = any(map(_has_tensor_form, survey.arrays))
        for value in self.values:
            survey.look(value)
        found = _common_device(survey.arrays)
        wanted, default = self.device or (found if found and found.type != "cpu" else None), None
        if self.outermost or (wanted and wanted != state.device):
            # The default device is slow to ask for, and only a mode can have changed it.
            if torch.overrides.has_torch_function_unary(None):
                default = torch.get_default_device()
            state.device = wanted or (default if default and default.type != "cpu" else None)
        else:
            wanted = None
        state.numpy_caller = bool(state.numpy_caller)
        # Only with: numpy-face
        if self.outermost and self.numpy_face and not (self.gave_tensors or found or state.device):
            state.numpy_caller = not any(isinstance(each, torch.nn.Module) for each in self.owners)
        # Only with: generators
        self.lend_again(state)
        # Only with: methods
        if self.owners:
            state.owners += self.owners
            for owner in self.owners if self.holds_ndarrays else ():
                survey.replace_inside(owner, state.tensor, set(), grown=False)
        return [] if wanted in (None, default) else [wanted]

    def scopes(self, state: _State) -> list[Any]:
        arrays, scopes = [*self.survey.arrays, *self.also_seen], []
        if self.outermost and not self.is_compiled and state.device is None:
            if any(map(_is_huge, arrays)):
                scopes.append(_HugePages())
        if state.guard is None and (self.wants_guard or _needs_guard(arrays)):
            state.guard = NumPyDtypes()
            scopes.append(state.guard)
        for x in () if state.saves_copies else arrays:
            if isinstance(x, torch.Tensor) and x.requires_grad and torch.is_grad_enabled():
                # Backward gets copies, which the in-place updates of NumPy code cannot spoil.
                state.saves_copies = True
                hooks = torch.autograd.graph.saved_tensors_hooks
                return [*scopes, hooks(lambda saved: saved.detach().clone(), lambda saved: saved)]
        return scopes

    # Only with: numpy-face
    def restore(self, state: _State) -> None:
        """Give a NumPy caller's objects and containers their ndarrays back."""
        if state.numpy_caller and (self.numpy_face or self.holds_ndarrays):
            seen = set(map(id, state.outer.owners))
            for owner in self.owners:
                if id(owner) not in seen:
                    self.survey.replace_inside(owner, state.array, seen, grown=True)
            for value in self.values if self.outermost else ():
                if id(value) in self.survey.known:
                    self.survey.replace(value, state.array, seen, grown=True)

    # Only with: numpy-face
    def returned(self, value: Any) -> Any:
        """One leaf of a result, as a NumPy caller gets it."""
        if isinstance(value, (types.GeneratorType, map, zip, enumerate, filter)):
            return self.lazily(value)
        return self.survey.replace(value, self.state.array, set(), grown=True)

    # Only with: generators
    def lend_again(self, state: _State) -> None:
        """At the later steps of a generator, its arguments are borrowed as they were at first."""
        for pair in self.lent[0]:
            if id(pair.array) not in _SESSION.pairs:
                state.add(pair)
                pair.refresh()
        for container, _ in self.lent[1]:
            state.lend_inside(container)

    # Only with: generators
    def lazily(self, iterator: Any) -> Any:
        """An iterator that this call made, set to run later as it would have run in the call."""
        if id(iterator) in self.survey.known:
            return iterator
        steps = _Call((), self.owners, bool(self.state.numpy_caller), self.package)
        steps.wants_guard, steps.device = self.state.guard is not None, self.state.device
        return steps.drive(iterator)

    # Only with: generators
    def drive(self, iterator: Any) -> Generator[Any, Any, Any]:
        """Yield from `iterator`, making a call of each of its steps."""
        send = getattr(iterator, "send", lambda _: next(iterator))
        advance, sent = send, None

        def step() -> tuple[bool, Any]:
            try:
                return True, advance(_mapped(sent, self.state.tensor, keys=False))
            except StopIteration as stop:
                return False, stop.value

        while True:
            more, value = self.run(step)
            if not more:
                return value
            try:
                advance, sent = send, (yield value)
            except BaseException as thrown:
                if not hasattr(iterator, "throw"):
                    raise
                advance, sent = iterator.throw, thrown
