"""Complex arithmetic as real arithmetic, for which the compiler can write kernels."""

from typing import Any

import torch

from np2torch.runtime.tracing import _name_of, _passed_on


def _magnitude(re: torch.Tensor, im: torch.Tensor) -> torch.Tensor:
    """`hypot`, free of overflow as that is, in operations that vectorise."""
    re, im = re.abs(), im.abs()
    # Scaling by a power of two is exact, and much faster than dividing by the larger part.
    far, size = 2.0 ** (600 if re.dtype == torch.float64 else 90), re + im
    one, is_huge, is_tiny = torch.ones_like(size), size > far**0.5, size < far**-0.5
    scale = torch.where(is_huge, 1 / far, torch.where(is_tiny, far, one))
    back = torch.where(is_huge, far, torch.where(is_tiny, 1 / far, one))
    length = torch.sqrt((re * scale) ** 2 + (im * scale) ** 2) * back
    return torch.where((re == torch.inf) | (im == torch.inf), torch.inf, length)


def _is_complex_operand(x: Any) -> bool:
    return isinstance(x, complex) or (isinstance(x, torch.Tensor) and x.is_complex())


class ComplexParts(torch.overrides.TorchFunctionMode):
    """While tracing, compute on real and imaginary parts; unused complex results then vanish."""

    # Otherwise inductor does not vectorise a loop that reads interleaved parts.
    options = {"cpp.enable_tiling_heuristics": False}

    def __init__(self) -> None:
        super().__init__()
        self.known: list[tuple[Any, ...]] = []  # each number with its two parts

    def parts(self, x: Any) -> tuple[Any, Any]:
        for whole, re, im in self.known:
            if whole is x:
                return re, im
        if isinstance(x, torch.Tensor) and x.is_complex():
            self.known.append((x, *torch.view_as_real(x.resolve_conj()).unbind(-1)))
            return self.known[-1][1:]
        return (x.real, x.imag) if isinstance(x, complex) else (x, 0.0)

    def joined(self, re: Any, im: Any) -> torch.Tensor:
        re, im = torch.broadcast_tensors(re, im)
        whole = torch.complex(re, im)
        self.known.append((whole, re, im))
        return whole

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        full_name = _name_of(func)
        name, operands = full_name.strip("_"), args[1:] if func is torch.where else args
        writes = full_name.endswith("_") and not full_name.endswith("__")
        if writes or name in ("setitem", "iadd", "isub", "imul", "itruediv", "idiv", "ipow"):
            if args[0].is_complex() or args[0].is_floating_point():  # it may be one of them
                self.known = []
        elif not kwargs and any(map(_is_complex_operand, operands)):
            tensors = [x for x in operands if isinstance(x, torch.Tensor)]
            widths = {x.dtype.itemsize // (1 + x.is_complex()) for x in tensors}
            inexact = all(x.is_complex() or x.is_floating_point() for x in tensors)
            numeric = all(isinstance(x, (torch.Tensor, int, float, complex)) for x in operands)
            if numeric and inexact and widths in ({4}, {8}):
                result = self.on_parts(name, args, tensors[0])
                if result is not None:
                    return result
        return _passed_on(func, args, kwargs or {})

    def on_parts(self, name: str, args: Any, like: torch.Tensor) -> Any:
        zero = like.new_zeros((), dtype=torch.float32 if like.real.itemsize == 4 else torch.float64)
        (a, b), (c, d) = self.parts(args[-2:][0]), self.parts(args[-1])
        if name == "abs":
            return _magnitude(a, b)
        if name == "exp":
            return self.joined(a.exp() * b.cos(), torch.where(b == 0, b, a.exp() * b.sin()))
        if name == "neg":
            return self.joined(-a, -b)
        if name == "square" or (name == "pow" and type(args[1]) is int and args[1] == 2):
            return self.joined(a * a - b * b, 2 * (a * b))
        if name in ("mul", "rmul"):
            return self.joined(a * c - b * d, a * d + b * c)
        b, d = [x if isinstance(x, torch.Tensor) else zero + x for x in (b, d)]
        if name in ("add", "radd"):
            return self.joined(a + c, b + d)
        if name == "sub":
            return self.joined(a - c, b - d)
        if name == "where" and len(args) == 3 and args[0].dtype == torch.bool:
            a, c = [x if isinstance(x, torch.Tensor) else zero + x for x in (a, c)]
            return self.joined(torch.where(args[0], a, c), torch.where(args[0], b, d))
        return None
