"""Questions about dtypes and scalars, and conversions between dtypes."""

import math
import numbers
from types import SimpleNamespace
from typing import Any

import torch

from np2torch.runtime.casts import as_tensor, result_type, torch_dtype
from np2torch.runtime.naming import with_name

UNSIGNED_DTYPES = frozenset({torch.uint8, torch.uint16, torch.uint32, torch.uint64})
SIGNED_DTYPES = frozenset({torch.int8, torch.int16, torch.int32, torch.int64})
FLOATING_DTYPES = frozenset({torch.float16, torch.float32, torch.float64})
COMPLEX_DTYPES = frozenset({torch.complex64, torch.complex128})
INTEGER_DTYPES = UNSIGNED_DTYPES | SIGNED_DTYPES
INEXACT_DTYPES = FLOATING_DTYPES | COMPLEX_DTYPES
NUMBER_DTYPES = INTEGER_DTYPES | INEXACT_DTYPES
ALL_DTYPES = NUMBER_DTYPES | {torch.bool}


def _dtypes_named(spec: Any) -> frozenset:
    if isinstance(spec, frozenset):
        return spec
    try:
        return frozenset({torch_dtype(spec)})
    except TypeError:  # strings, objects and dates: no group of tensor dtypes holds them
        return frozenset({spec})


def issubdtype(arg1: Any, arg2: Any) -> bool:
    """`np.issubdtype`, where an abstract type is a set of dtypes."""
    return _dtypes_named(arg1) <= _dtypes_named(arg2)


def isdtype(dtype: Any, kind: Any) -> bool:
    """`np.isdtype`."""
    groups = {
        "signed integer": SIGNED_DTYPES,
        "unsigned integer": UNSIGNED_DTYPES,
        "integral": INTEGER_DTYPES,
        "real floating": FLOATING_DTYPES,
        "complex floating": COMPLEX_DTYPES,
        "numeric": NUMBER_DTYPES,
    }
    kinds = kind if isinstance(kind, tuple) else (kind,)
    return any(issubdtype(dtype, groups.get(each, each)) for each in kinds)


def dtype_name(dtype: torch.dtype) -> str:
    """`dtype.name`."""
    return str(dtype).removeprefix("torch.")


def dtype_kind(dtype: torch.dtype) -> str:
    """`dtype.kind`: the first letter of the name."""
    return dtype_name(dtype)[0]


def dtype_char(dtype: torch.dtype) -> str:
    """`dtype.char`, as on a system whose C long has 64 bits."""
    by_width = {"b": "?", "i": "bhil", "u": "BHIL", "f": " efd", "c": "   FD"}
    return by_width[dtype_kind(dtype)][dtype.itemsize.bit_length() - 1]


def can_cast(from_: Any, to: Any, casting: str = "safe") -> bool:
    """`np.can_cast`."""
    source, target = result_type(from_), torch_dtype(to)
    source_kind, target_kind = ("buifc".index(dtype_kind(dtype)) for dtype in (source, target))
    allowed = {
        "no": source == target,
        "equiv": source == target,
        "safe": result_type(source, target) == target,
        "same_kind": source_kind <= target_kind,
        "unsafe": True,
    }
    return allowed[casting]


def common_type(*arrays: Any) -> torch.dtype:
    """`np.common_type`."""
    dtypes = [as_tensor(a).dtype for a in arrays]
    return result_type(torch.float16, *(d if d in INEXACT_DTYPES else float for d in dtypes))


def min_scalar_type(a: Any) -> torch.dtype:
    """`np.min_scalar_type`."""
    a = as_tensor(a)
    if a.ndim or a.dtype == torch.bool:
        return a.dtype
    value: Any = a.item()
    if a.is_complex():
        return torch.complex64 if max(abs(value.real), abs(value.imag)) < 3.4e38 else a.dtype
    if a.is_floating_point():
        size = abs(value) if math.isfinite(value) else 0
        return torch.float16 if size < 65000 else torch.float32 if size < 3.4e38 else a.dtype
    family = SIGNED_DTYPES if value < 0 else UNSIGNED_DTYPES
    roomy = [d for d in family if torch.iinfo(d).min <= value <= torch.iinfo(d).max]
    return min(roomy, key=lambda dtype: dtype.itemsize)


def finfo(dtype: Any) -> SimpleNamespace:
    """`np.finfo`, whose limits have the dtype that they describe."""
    dtype = result_type(dtype).to_real()
    if not dtype.is_floating_point:
        raise ValueError(f"data type {dtype} not inexact")
    info = torch.finfo(dtype)
    limits = {
        "eps": info.eps,
        "epsneg": info.eps / 2,
        "max": info.max,
        "min": info.min,
        "resolution": info.resolution,
        "tiny": info.tiny,
        "smallest_normal": info.tiny,
        "smallest_subnormal": info.tiny * info.eps,
    }
    nmant, minexp = -round(math.log2(info.eps)), round(math.log2(info.tiny))
    return SimpleNamespace(
        **{name: torch.tensor(limit, dtype=dtype) for name, limit in limits.items()},
        dtype=dtype,
        bits=info.bits,
        precision=int(-math.log10(info.eps)),
        nmant=nmant,
        machep=-nmant,
        negep=-nmant - 1,
        nexp=info.bits - nmant - 1,
        iexp=info.bits - nmant - 1,
        minexp=minexp,
        maxexp=2 - minexp,
    )


def iinfo(int_type: Any) -> torch.iinfo:
    """`np.iinfo`."""
    dtype = result_type(int_type)
    if dtype not in INTEGER_DTYPES:
        raise ValueError(f"Invalid integer data type {dtype}")
    return torch.iinfo(dtype)


def iscomplexobj(x: Any) -> bool:
    """`np.iscomplexobj`, which takes any object."""
    if isinstance(x, torch.Tensor):
        return x.is_complex()
    if isinstance(x, (list, tuple)):
        return any(map(iscomplexobj, x))
    return isinstance(x, complex) or getattr(getattr(x, "dtype", None), "kind", "") == "c"


def isscalar(element: Any) -> bool:
    """`np.isscalar`, where a 0-d tensor stands for a NumPy scalar."""
    if isinstance(element, torch.Tensor):
        return element.ndim == 0
    return isinstance(element, (numbers.Number, str, bytes))


@with_name("iterable")
def is_iterable(y: Any) -> bool:
    """`np.iterable`."""
    if isinstance(y, torch.Tensor):
        return y.ndim > 0
    try:
        iter(y)
    except TypeError:
        return False
    return True


def astype(
    x: Any,
    dtype: Any,
    order: str = "K",
    casting: str = "unsafe",
    subok: bool = True,
    copy: bool = True,
) -> torch.Tensor:
    """`ndarray.astype`."""
    x = as_tensor(x)
    if casting == "same_value":
        back = x.to(torch_dtype(dtype or float)).to(x.dtype)
        if ((back != x) & ~(back.isnan() & x.isnan())).any():
            raise ValueError(f"could not cast 'same_value' {x.dtype} to {dtype}")
    elif not can_cast(x, dtype or float, casting):
        raise TypeError(f"Cannot cast from {x.dtype} to {dtype} according to the rule {casting!r}")
    x = x.to(torch_dtype(dtype or float), copy=bool(copy))
    return x.contiguous() if order == "C" else x


def reinterpreted(a: Any, dtype: Any = None) -> torch.Tensor:
    """`ndarray.view`. Pairs of floats and complex numbers keep their gradients."""
    a = as_tensor(a)
    dtype = torch_dtype(dtype) or a.dtype
    if dtype == a.dtype:
        return a[...]
    if a.is_complex() and dtype == a.dtype.to_real():
        return torch.view_as_real(a).flatten(-2)
    if dtype.is_complex and a.dtype == dtype.to_real():
        return torch.view_as_complex(a.unflatten(-1, (-1, 2)))
    return a.view(dtype)
