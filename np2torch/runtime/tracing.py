"""What the compiler sees of a function: forms that give fast graphs, tied to no one number."""

import itertools
import operator
from typing import Any

import torch

_TRACE_NUMBERS = itertools.count()
# Operations that make a constant of a Python float, and so need a new graph for each value.
_FIXES_FLOATS = ("pow", "where", "masked_fill", "setitem", "lt", "le", "gt", "ge", "eq", "ne")
# Compiled, these end the process on a position that is out of range, rather than raise.
_TAKES_POSITIONS = ("gather", "take", "index_select", "scatter", "index_put", "index_add")
_OUT_OF_PLACE = {
    **dict.fromkeys(("add_", "__iadd__"), operator.add),
    **dict.fromkeys(("sub_", "__isub__"), operator.sub),
    **dict.fromkeys(("mul_", "__imul__"), operator.mul),
    **dict.fromkeys(("div_", "__idiv__", "__itruediv__"), operator.truediv),
}


def _name_of(func: Any) -> str:
    return f"{getattr(func, '__name__', '')}"  # formatting makes it a constant for the tracer


def _passed_on(func: Any, args: Any, kwargs: Any) -> Any:
    """Call `func` so that the next mode sees it, where the tracer would show only its insides."""
    if _name_of(func) == "__rsub__":
        return args[1] - args[0]
    if _name_of(func) in ("__rdiv__", "__rtruediv__"):
        return args[1] / args[0]
    return func(*args, **kwargs)


def _varies(number: Any, kind: Any) -> bool:
    symbols = torch.fx.experimental.symbolic_shapes
    return type(number) is kind and not symbols.has_static_value(number)


def _with_float_tensors(name: str, args: Any, kwargs: Any) -> tuple[Any, Any]:
    reals = [a for a in args if isinstance(a, torch.Tensor) and a.is_floating_point()]
    if not (reals and any(_varies(a, float) for a in (*args, *kwargs.values()))):
        return args, kwargs
    numbers = float if name in _FIXES_FLOATS else (int, float)  # both limits of a clamp, or none
    one = reals[0].new_ones(())
    args = [one * a if isinstance(a, numbers) else a for a in args]
    return args, {k: one * a if isinstance(a, numbers) else a for k, a in kwargs.items()}


def _basic_key(x: torch.Tensor, key: Any) -> list[Any] | None:
    """The key with its `...` spelled out, if it has only integers, slices and new axes."""
    parts = list(key) if isinstance(key, tuple) else [key]
    if any(isinstance(part, torch.Tensor) and part.dtype != torch.bool for part in parts):
        raise NotImplementedError("positions are only checked eagerly")
    if not all(p is None or p is Ellipsis or type(p) in (int, slice) for p in parts):
        return None
    dots = [i for i, part in enumerate(parts) if part is Ellipsis] + [len(parts)]
    spare = x.ndim - len([p for p in parts if p is not None and p is not Ellipsis])
    return parts[: dots[0]] + [slice(None)] * spare + parts[dots[0] + 1 :]


def _picked(x: torch.Tensor, key: list[Any]) -> torch.Tensor:
    """`x[key]`, with integers applied by `select`, which leaves them symbolic."""
    rest, axis = [], 0
    for part in key:
        if type(part) is int:
            x = x.select(axis, part)
        else:
            rest.append(part)
            axis += 0 if part is None else 1
    return x[tuple(rest) or Ellipsis]


def _lasting_copy(x: torch.Tensor) -> torch.Tensor:
    """Inductor drops a `clone`, and may then write to the original where both are written to."""
    flip = operator.invert if x.dtype == torch.bool else operator.neg
    return flip(flip(x))


def _takes_odd_halves(x: Any, exponent: Any) -> bool:
    is_real = isinstance(x, torch.Tensor) and x.dtype in (torch.float32, torch.float64)
    is_fixed = type(exponent) is float and not _varies(exponent, float)
    return is_real and is_fixed and abs(exponent) in (1.5, 2.5)


def _is_column_product(a: Any, b: Any) -> bool:
    are_matrices = all(isinstance(x, torch.Tensor) and x.ndim == 2 for x in (a, b))
    return are_matrices and b.shape[1] == 1


def _by_square_root(x: torch.Tensor, exponent: float) -> torch.Tensor:
    """`x ** exponent` for an odd number of halves, several times faster than a general power."""
    x = torch.where(x == -torch.inf, torch.inf, x)
    root = (x.sqrt() if exponent > 0 else x.rsqrt()).abs()
    return root ** int(2 * abs(exponent))


class _ForCompiler(torch.overrides.TorchFunctionMode):
    """Keeps loop indices and Python floats as inputs of the graph."""

    def __init__(self) -> None:
        super().__init__()
        self.views: list[tuple[Any, Any, Any]] = []  # each with the tensor and key that gave it

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name, kwargs = _name_of(func).strip("_"), kwargs or {}
        if name.startswith(_TAKES_POSITIONS):
            raise NotImplementedError("positions are only checked eagerly")
        if _name_of(func) in ("pow", "__pow__") and not kwargs and _takes_odd_halves(*args):
            return _by_square_root(*args)
        if name == "matmul" and not kwargs and _is_column_product(*args):
            return (args[0] @ args[1][:, 0])[
                :, None
            ]  # as a sum it fuses with what makes the matrix
        if name in _FIXES_FLOATS or name in ("clamp", "clip"):
            args, kwargs = _with_float_tensors(name, args, kwargs)
        if name in ("tensor", "as_tensor") and _varies(args[0], float):
            return func(1.0, *args[1:], **kwargs) * args[0]
        if name == "clone" or (name == "to" and kwargs.get("copy")):
            return _lasting_copy(func(*args, **kwargs))
        key = _basic_key(args[0], args[1]) if name in ("getitem", "setitem") else None
        if key is not None and name == "getitem":
            self.views.append((_picked(args[0], key), args[0], key))
            return self.views[-1][0]
        if key is not None:
            return self.assign(args[0], key, args[2])
        # An update of a slice compiles to a much faster kernel when written as a store.
        if _name_of(func) in _OUT_OF_PLACE and not kwargs:
            for view, x, key in self.views:
                if view is args[0] and view.ndim and view.is_floating_point():
                    result = _OUT_OF_PLACE[_name_of(func)](view, args[1])
                    if result.shape == view.shape and result.is_floating_point():
                        self.store(x, key, result.to(x.dtype))
                        return view
        return _passed_on(func, args, kwargs)

    def assign(self, x: torch.Tensor, key: list[Any], value: Any) -> None:
        # `x[key] += y` ends by storing the view where it already is.
        if not any(view is value and base is x and at == key for view, base, at in self.views):
            self.store(x, key, value)

    def store(self, x: torch.Tensor, key: list[Any], value: Any) -> None:
        _picked(x, key)[...] = value


def _traceable(function: Any, modes: Any, on_trace: Any) -> Any:
    """`function` under the modes, with a code object, and so a cache of graphs, of its own."""
    if not any(issubclass(mode, _ForCompiler) for mode in modes):
        modes = (_ForCompiler, *modes)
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
                return under(modes, args, kwargs)
            except Exception:
                torch._dynamo.graph_break()  # the caller runs it eagerly, to raise it for real

    body.__code__ = body.__code__.replace(co_name=f"{function.__name__}_{next(_TRACE_NUMBERS)}")
    return body
