"""Running a step's graph again, without the tracer's checks, which cost more than a small step."""

import inspect
import operator
import sys
import threading
import types
from collections import Counter
from typing import Any

import numpy as np
import torch

_UNCHANGING = (int, float, complex, str, type(None), np.generic)
_PATIENCE = 16  # calls in a row that repeat nothing, after which none is recorded
_LAUNCH_BOUND_ELEMENTS = 1 << 22
_KEPT_CUDA_GRAPHS = 8


def _globals_read(function: Any) -> list[str]:
    """The names of its module that the function reads, or those that it calls do."""
    scope, names, pending = function.__globals__, {}, [function.__code__]
    for code in pending:
        pending += [inner for inner in code.co_consts if isinstance(inner, types.CodeType)]
        for name in code.co_names:
            if name in scope and name not in names:
                names[name] = value = scope[name]
                if inspect.isfunction(value):
                    callee = inspect.unwrap(value)
                    pending += [callee.__code__] if callee.__globals__ is scope else []
    return list(names)


def _signature(values: Any) -> list[Any]:
    """All that the choice of a graph depends on. A number counts as the same by identity."""
    forms: list[Any] = [
        (
            (x.dtype, x.shape, x.stride(), x.device, x.is_conj(), x.is_neg())
            if type(x) is torch.Tensor
            else id(x)
        )
        for x in values
    ]
    return [*forms, len(set(map(id, values))), torch._C._len_torch_function_stack()]


class _CudaGraphs:
    """Launches all the kernels of a step at once, if it keeps coming back to the same memory."""

    def __init__(self, graph: Any) -> None:
        self.graph, self.repeats_needed = graph, _KEPT_CUDA_GRAPHS
        self.repeats: Counter[Any] = Counter()
        self.captured: dict[Any, tuple[Any, list[int]]] = {}

    def __call__(self, *inputs: Any) -> Any:
        if torch.cuda.is_current_stream_capturing():  # by the caller
            return self.graph(*inputs)
        tensors = [x for x in inputs if isinstance(x, torch.Tensor)]
        addresses = tuple([x.data_ptr() for x in tensors])
        if addresses in self.captured:
            launches, written = self.captured[addresses]
            launches.replay()
            torch.autograd.graph.increment_version([tensors[place] for place in written])
            return ()
        if len(self.repeats) > 8 * _KEPT_CUDA_GRAPHS:
            self.repeats.clear()
        self.repeats[addresses] += 1
        if self.repeats[addresses] < self.repeats_needed or any(x.is_inference() for x in tensors):
            return self.graph(*inputs)
        # Capturing takes as long as many steps, so each capture has to be earned by more.
        self.repeats_needed += _KEPT_CUDA_GRAPHS
        del self.repeats[addresses]
        if len(self.captured) == _KEPT_CUDA_GRAPHS:
            del self.captured[next(iter(self.captured))]
        try:
            self.captured[addresses] = self._capture(inputs, tensors)
        except RuntimeError:  # capturing runs no kernel, so nothing was written
            self.repeats_needed = sys.maxsize
        return self(*inputs)

    def _capture(self, inputs: Any, tensors: list[Any]) -> tuple[Any, list[int]]:
        versions = [x._version for x in tensors]
        launches = torch.cuda.CUDAGraph()
        # `torch.cuda.graph` would also empty the allocator's cache.
        with torch.cuda.stream(torch.cuda.Stream(tensors[0].device)):
            launches.capture_begin(capture_error_mode="thread_local")
            try:
                self.graph(*inputs)
            finally:
                launches.capture_end()
        return launches, [i for i, x in enumerate(tensors) if x._version != versions[i]]


class _Recording:
    """One call of a step: which of its values went into the graph, and what it returned."""

    def __init__(self, args: Any, variables: Any, result: Any, *run: Any) -> None:
        self.graph, can_capture, inputs, outputs = run
        self.variables, self.shared = variables, list(filter(torch.is_tensor, variables))
        values = (*args, *self.shared)
        self.signature = _signature(values)
        places = {id(x): i for i, x in enumerate(values) if type(x) is torch.Tensor}
        self.numbers = [x for x in values if id(x) not in places]  # kept, so their ids stay theirs
        self.slots = [(i, places[id(x)]) for i, x in enumerate(inputs) if id(x) in places]
        self.inputs = [None if id(x) in places else x for x in inputs]
        sources = {id(x): i for i, x in enumerate((*values, *outputs)) if torch.is_tensor(x)}
        self.is_tuple = type(result) is tuple
        returned = result if self.is_tuple else (result,)
        self.returned = [sources.get(id(x), -1) for x in returned]
        self.is_complete = (
            all(x is None or id(x) in sources for x in returned)
            and all(isinstance(x, _UNCHANGING) for x in self.numbers)
            and len(places) + len(self.numbers) == len(values)
            and not any(isinstance(x, np.ndarray) for x in variables)
            and not any(getattr(x, "ndim", 0) for x in self.inputs)
        )
        tensors = list(filter(torch.is_tensor, inputs))
        launch_bound = all(x.is_cuda and x.numel() < _LAUNCH_BOUND_ELEMENTS for x in tensors)
        if can_capture and tensors and launch_bound and not outputs:
            self.graph = _CudaGraphs(self.graph)

    def __call__(self, values: Any) -> Any:
        inputs = self.inputs.copy()
        for slot, place in self.slots:
            inputs[slot] = values[place]
        sources = (*values, *self.graph(*inputs), None)
        returned = [sources[place] for place in self.returned]
        return tuple(returned) if self.is_tuple else returned[0]


class _Replayer:
    """Repeats the last call of a self-contained step, while what it reads keeps its form."""

    def __init__(self, function: Any) -> None:
        self.scope, self.names = function.__globals__, _globals_read(function)
        self.recording: _Recording | None = None
        self.local = threading.local()
        self.patience = _PATIENCE

    def backend(self, module: Any, examples: Any, options: Any) -> Any:
        graph = torch._inductor.compile(module, examples, options)
        # These read a status on the host, or make a plan, which no CUDA graph can do.
        can_capture = not any(word in module.code for word in ("linalg", "fft"))

        def run(*inputs: Any) -> Any:
            outputs = graph(*inputs)
            getattr(self.local, "runs", []).append((graph, can_capture, inputs, outputs))
            return outputs

        return run

    def __call__(self, compiled: Any, args: Any, kwargs: Any) -> Any:
        if kwargs or not self.patience:
            return compiled(args, kwargs)
        last = self.recording
        if last and all(map(operator.is_, map(self.scope.get, self.names), last.variables)):
            values = (*args, *last.shared)
            with torch._C.DisableTorchFunction():  # the graph has the modes built in
                if _signature(values) == last.signature:
                    self.patience = _PATIENCE
                    return last(values)
        self.patience -= 1
        runs: list[Any] = []
        self.local.runs = runs
        try:
            result = compiled(args, kwargs)
        finally:
            del self.local.runs
        if len(runs) == 1:
            recording = _Recording(args, list(map(self.scope.get, self.names)), result, *runs[0])
            self.recording = recording if recording.is_complete else None
        return result
