"""What the compiler sees of a function: forms that do not tie a graph to one number."""

import itertools
from typing import Any

import torch

_TRACE_NUMBERS = itertools.count()
# Operations that make a constant of a Python float, and so need a new graph for each value.
_FIXES_FLOATS = ("pow", "where", "masked_fill", "setitem", "lt", "le", "gt", "ge", "eq", "ne")
# Compiled, these end the process on a position that is out of range, rather than raise.
_TAKES_POSITIONS = ("gather", "take", "index_select", "scatter", "index_put", "index_add")


def _name_of(func: Any) -> str:
    return f"{getattr(func, '__name__', '')}"  # formatting makes it a constant for the tracer


def _passed_on(func: Any, args: Any, kwargs: Any) -> Any:
    """Call `func` so that the next mode sees it, where the tracer would show only its insides."""
    if _name_of(func) == "__rsub__":
        return args[1] - args[0]
    if _name_of(func) in ("__rdiv__", "__rtruediv__"):
        return args[1] / args[0]
    return func(*args, **kwargs)


def _varies(number: Any, kind: type) -> bool:
    symbols = torch.fx.experimental.symbolic_shapes
    return type(number) is kind and not symbols.has_static_value(number)


def _select_integers(x: torch.Tensor, key: Any) -> tuple[torch.Tensor, Any]:
    """Apply the integers of a basic index with `select`, which leaves them symbolic."""
    parts = key if isinstance(key, tuple) else (key,)
    if not all(p is None or p is Ellipsis or type(p) in (int, slice) for p in parts):
        if any(isinstance(p, torch.Tensor) and p.dtype != torch.bool for p in parts):
            raise NotImplementedError("positions are only checked eagerly")
        return x, key
    skipped = x.ndim - len([p for p in parts if p is not None and p is not Ellipsis])
    rest, axis = [], 0
    for part in parts:
        if _varies(part, int):
            x = x.select(axis, part)
        else:
            rest.append(part)
            axis += skipped if part is Ellipsis else 0 if part is None else 1
    return x, tuple(rest) or Ellipsis


class _SymbolicNumbers(torch.overrides.TorchFunctionMode):
    """Keeps loop indices and Python floats as inputs of the graph."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name, kwargs = _name_of(func).strip("_"), kwargs or {}
        if name.startswith(_TAKES_POSITIONS):
            raise NotImplementedError("positions are only checked eagerly")
        if name in ("getitem", "setitem"):
            args = (*_select_integers(args[0], args[1]), *args[2:])
        if name in ("tensor", "as_tensor") and _varies(args[0], float):
            return func(1.0, *args[1:], **kwargs) * args[0]
        if name in _FIXES_FLOATS or name in ("clamp", "clip"):
            reals = [a for a in args if isinstance(a, torch.Tensor) and a.is_floating_point()]
            if reals and any(_varies(a, float) for a in (*args, *kwargs.values())):
                numbers = float if name in _FIXES_FLOATS else (int, float)  # limits go together
                one = reals[0].new_ones(())
                args = [one * a if isinstance(a, numbers) else a for a in args]
                kwargs = {k: one * a if isinstance(a, numbers) else a for k, a in kwargs.items()}
        return _passed_on(func, args, kwargs)


def _traceable(function: Any, modes: Any, on_trace: Any) -> Any:
    """`function` under the modes, with a code object, and so a cache of graphs, of its own."""
    on_trace = torch.compiler.assume_constant_result(on_trace)

    def under(remaining: Any, args: Any, kwargs: Any) -> Any:
        if not remaining:
            return function(*args, **kwargs)
        with remaining[0]():
            return under(remaining[1:], args, kwargs)

    def body(*args: Any, **kwargs: Any) -> Any:
        if not torch.compiler.is_compiling():
            return function(*args, **kwargs)
        # Unlike `fullgraph`, this also refuses a tensor read as a number, which can go stale.
        with torch._dynamo.error_on_graph_break(True):
            on_trace()
            try:
                return under((_SymbolicNumbers, *modes), args, kwargs)
            except Exception:
                torch._dynamo.graph_break()  # the caller runs it eagerly, to raise it for real

    body.__code__ = body.__code__.replace(co_name=f"{function.__name__}_{next(_TRACE_NUMBERS)}")
    return body
