"""One call of converted code: what is set up round it, and what its caller gets back."""

import contextlib
import functools
import types
from collections.abc import Callable, Generator
from typing import Any

import torch

from np2torch.runtime.casts import _common_device, _has_tensor_form
from np2torch.runtime.containers import _mapped, _Survey
from np2torch.runtime.guard import NumPyDtypes
from np2torch.runtime.numpy_errors import _raise_for_numpy
from np2torch.runtime.session import _SESSION, _Ledger, _Pair, _State
from np2torch.runtime.tensor_memory import _may_overlap


def _needs_guard(arrays: list[Any], pairs: dict[int, _Pair]) -> bool:
    """Whether plain torch code may differ from NumPy on these tensors and ndarrays."""
    tensors = []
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


def _own_elements(result: Any) -> Any:
    """`result` without 0-d views, which would follow later writes as NumPy's scalars do not."""
    if isinstance(result, torch.Tensor):
        return result if result.ndim or result._base is None else result.clone()
    return tuple(map(_own_elements, result)) if type(result) is tuple else result


class _Call:
    """Runs converted code that was given `values`, with the attributes of `owners` as tensors."""

    gave_tensors = wants_guard = False
    device: torch.device | None = None  # None: the CPU

    def __init__(self, values: Any, owners: tuple[Any, ...], numpy_face: bool, package: str):
        self.values, self.owners = values, owners
        self.numpy_face, self.package = numpy_face, package
        self.also_seen: list[Any] = []  # arrays that say nothing about the caller
        self.lent: list[_Pair] = []

    def run(self, function: Callable[..., Any], admit: Any = None) -> Any:
        """Call `function` with the arguments that `admit(self)` makes, if any."""
        outer = _SESSION.state
        self.outermost = outer.numpy_caller is None
        state = self.state = _SESSION.state = _State(outer, _Ledger())
        self.restores = False
        try:
            moves = self.begin(state)
            args, kwargs = admit(self) if admit else ((), {})
            self.lent = state.ledger.pairs[:] if admit else self.lent
            scopes = self.scopes(state, moves)
            if scopes:
                with contextlib.ExitStack() as stack:
                    for scope in scopes:
                        with contextlib.suppress(RuntimeError):  # torch.func refuses the hooks
                            stack.enter_context(scope)
                    result = function(*args, **kwargs)
            else:
                result = function(*args, **kwargs)
            if not (self.outermost and state.numpy_caller):
                if scopes and type(result) is types.GeneratorType:
                    return self.lazily(result)
                return _own_elements(result)
            self.restore(outer)  # first, so that a container handed back is the same object
            return _mapped(result, self.returned)
        except (RuntimeError, IndexError, ValueError) as error:
            _raise_for_numpy(error)
            raise
        finally:
            _SESSION.state = outer
            try:
                self.restore(outer)
            finally:
                state.ledger.close()

    def begin(self, state: _State) -> bool:
        """Look at what the caller gave, and open the owners. True if the device must change."""
        survey = self.survey = _Survey(self.package)
        for owner in self.owners:
            survey.look_inside(owner, 2)
        holds_ndarrays = any(map(_has_tensor_form, survey.arrays))
        for value in self.values:
            survey.look(value)
        found, moves = _common_device(survey.arrays), False
        wanted = self.device or (found if found and found.type != "cpu" else None)
        if self.outermost or (wanted and wanted != state.device):
            default = torch.get_default_device()
            moves = wanted not in (None, default)
            state.device = wanted or (None if default.type == "cpu" else default)
        state.ledger.device = state.device
        if self.outermost:
            modules = any(isinstance(owner, torch.nn.Module) for owner in self.owners)
            gave_tensors = self.gave_tensors or found or state.device or modules
            state.numpy_caller = self.numpy_face and not gave_tensors
        for pair in self.lent:  # a generator's arguments, at its later steps
            if id(pair.array) not in _SESSION.pairs:
                state.ledger.add(pair)
                pair.refresh()
        state.owners += self.owners
        self.restores = bool(state.numpy_caller) and (self.numpy_face or holds_ndarrays)
        for owner in self.owners if holds_ndarrays else ():
            survey.replace_inside(owner, state.ledger.tensor, set(), grown=False)
        return moves

    def scopes(self, state: _State, moves: bool) -> list[Any]:
        arrays = self.survey.arrays + self.also_seen
        scopes: list[Any] = [state.device] if moves else []
        if state.guard is None and (self.wants_guard or _needs_guard(arrays, _SESSION.pairs)):
            state.guard = NumPyDtypes()
            scopes.append(state.guard)
        for x in () if state.saves_copies else arrays:
            if isinstance(x, torch.Tensor) and x.requires_grad and torch.is_grad_enabled():
                # Backward gets copies, which the in-place updates of NumPy code cannot spoil.
                state.saves_copies = True
                hooks = torch.autograd.graph.saved_tensors_hooks
                return [*scopes, hooks(lambda saved: saved.detach().clone(), lambda saved: saved)]
        return scopes

    def restore(self, outer: _State) -> None:
        """Give a NumPy caller's objects and containers their ndarrays back."""
        self.state.ledger.end_loans()
        if self.restores and (self.owners or self.outermost):
            self.restores = False
            seen, change = set(map(id, outer.owners)), self.state.ledger.array
            for owner in self.owners:
                if id(owner) not in seen:
                    self.survey.replace_inside(owner, change, seen, grown=True)
            for value in self.values if self.outermost else ():
                if not isinstance(value, torch.Tensor):
                    self.survey.replace(value, change, seen, grown=True)

    def returned(self, value: Any) -> Any:
        """One leaf of a result, as a NumPy caller gets it."""
        if isinstance(value, (types.GeneratorType, map, zip, enumerate, filter)):
            return self.lazily(value)
        return self.survey.replace(value, self.state.ledger.array, set(), grown=True)

    def lazily(self, iterator: Any) -> Any:
        """An iterator that this call made, set to run later as it would have run in the call."""
        if id(iterator) in self.survey.known:
            return iterator
        steps = _Call((), self.owners, bool(self.state.numpy_caller), self.package)
        steps.wants_guard, steps.device = self.state.guard is not None, self.state.device
        return steps.drive(iterator)

    def drive(self, iterator: Any) -> Generator[Any, Any, Any]:
        """Yield from `iterator`, making a call of each of its steps."""

        def step(advance: Callable[..., Any], sent: Any) -> tuple[bool, Any]:
            try:
                return True, advance(_mapped(sent, self.state.ledger.tensor, keys=False))
            except StopIteration as stop:
                return False, stop.value

        send = getattr(iterator, "send", lambda _: next(iterator))
        more, value = self.run(functools.partial(step, send, None))
        while more:
            try:
                advance, sent = send, (yield value)
            except BaseException as thrown:
                if not hasattr(iterator, "throw"):
                    raise
                advance, sent = iterator.throw, thrown
            more, value = self.run(functools.partial(step, advance, sent))
        return value
