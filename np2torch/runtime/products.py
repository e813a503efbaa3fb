"""Products of vectors, matrices and tensors."""

import string
from collections.abc import Callable
from typing import Any

import torch

from np2torch.runtime.casts import as_tensor, inexact
from np2torch.runtime.naming import _ufunc
from np2torch.runtime.parameters import _int_tuple, _is_single, _one_dtype, _stored


def _contracted(product: Callable[..., torch.Tensor], *operands: Any) -> torch.Tensor:
    """A sum of products in the common dtype; torch multiplies integer matrices on the CPU only."""
    tensors = _one_dtype(*operands)
    dtype, device = tensors[0].dtype, tensors[0].device
    if dtype.is_floating_point or dtype.is_complex:
        return product(*tensors)
    if dtype == torch.bool:
        return product(*[a.float() for a in tensors]) != 0
    place = "cpu" if device.type == "cuda" else device
    return product(*[a.to(place, torch.int64) for a in tensors]).to(device, dtype)


def _dot_product(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    if a.ndim == 0 or b.ndim == 0:
        return a * b
    if b.ndim <= 2:
        return a @ b
    if a.shape[-1] != b.shape[-2]:
        raise ValueError(f"shapes {tuple(a.shape)} and {tuple(b.shape)} not aligned")
    return torch.tensordot(a, b, ([-1], [-2]))


def dot(a: Any, b: Any, out: Any = None) -> torch.Tensor:
    """`np.dot`, which is `@` only for vectors and matrices."""
    tensors = isinstance(a, torch.Tensor) and isinstance(b, torch.Tensor)
    if tensors and out is None and a.dtype == b.dtype and a.is_floating_point():
        return _dot_product(a, b)
    return _stored(_contracted(_dot_product, a, b), out)


@_ufunc("matmul")
def matrix_product(x1: Any, x2: Any, out: Any = None, *, dtype: Any = None) -> torch.Tensor:
    """`np.matmul`."""
    return _stored(_contracted(torch.matmul, as_tensor(x1, dtype), as_tensor(x2, dtype)), out)


def inner(a: Any, b: Any) -> torch.Tensor:
    """`np.inner`."""
    return _contracted(torch.inner, a, b)


def outer(a: Any, b: Any, out: Any = None) -> torch.Tensor:
    """`np.outer`, which flattens its operands."""
    a, b = _one_dtype(a, b)
    return _stored(torch.outer(a.reshape(-1), b.reshape(-1)), out)


def vdot(a: Any, b: Any) -> torch.Tensor:
    """`np.vdot`, which flattens its operands."""
    return _contracted(torch.vdot, as_tensor(a).reshape(-1), as_tensor(b).reshape(-1))


@_ufunc("vecdot")
def vecdot(x1: Any, x2: Any, out: Any = None, *, axis: int = -1) -> torch.Tensor:
    """`np.vecdot`."""
    a, b = [x.movedim(axis, -1) for x in _one_dtype(x1, x2)]
    if a.shape[-1] != b.shape[-1]:
        raise ValueError(f"vectors of lengths {a.shape[-1]} and {b.shape[-1]} are not aligned")
    return _stored((a.conj() * b).sum(-1).to(a.dtype), out)


@_ufunc("matvec")
def matvec(x1: Any, x2: Any, out: Any = None) -> torch.Tensor:
    """`np.matvec`."""
    return _stored(matrix_product(x1, as_tensor(x2)[..., :, None])[..., 0], out)


@_ufunc("vecmat")
def vecmat(x1: Any, x2: Any, out: Any = None) -> torch.Tensor:
    """`np.vecmat`."""
    return _stored(matrix_product(as_tensor(x1).conj()[..., None, :], x2)[..., 0, :], out)


def tensordot(a: Any, b: Any, axes: Any = 2) -> torch.Tensor:
    """`np.tensordot`."""
    a, b = as_tensor(a), as_tensor(b)
    pairs = (range(-axes, 0), range(axes)) if _is_single(axes) else axes
    left, right = [list(_int_tuple(side)) for side in pairs]
    if [a.shape[i] for i in left] != [b.shape[i] for i in right]:  # torch would broadcast
        raise ValueError("shape-mismatch for sum")
    return _contracted(lambda x, y: torch.tensordot(x, y, (left, right)), a, b)


def _einsum_letters(labels: Any) -> str:
    letters = string.ascii_uppercase + string.ascii_lowercase
    return "".join(["..." if label is ... else letters[label] for label in labels])


def einsum(*operands: Any, out: Any = None, dtype: Any = None, **options: Any) -> torch.Tensor:
    """`np.einsum`; its other options only choose how the result is worked out and laid out."""
    if isinstance(operands[0], str):
        subscripts, arrays = operands[0], operands[1:]
    else:
        subscripts = ",".join([_einsum_letters(labels) for labels in operands[1::2]])
        subscripts += "->" + _einsum_letters(operands[-1]) if len(operands) % 2 else ""
        arrays = operands[:-1:2]
    tensors = [as_tensor(a, dtype) for a in arrays]
    if len(tensors) == 1:  # not cast beforehand, since the result may be a view
        return _stored(torch.einsum(subscripts, tensors[0]).to(tensors[0].dtype), out)
    return _stored(_contracted(lambda *xs: torch.einsum(subscripts, *xs), *tensors), out)


def kron(a: Any, b: Any) -> torch.Tensor:
    """`np.kron`; `torch.kron` fails on operands whose layouts differ."""
    a, b = _one_dtype(a, b)
    return torch.kron(a.contiguous(), b.contiguous())


def cross(
    a: Any, b: Any, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: Any = None
) -> torch.Tensor:
    """`np.cross`, which broadcasts and also takes vectors in the plane."""
    a, b = _one_dtype(a, b)
    if axis is not None:
        axisa = axisb = axisc = axis
    if (axisa, axisb) != (-1, -1):
        a, b = a.movedim(axisa, -1), b.movedim(axisb, -1)
    if a.shape[-1] == b.shape[-1] == 2:
        return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
    if a.shape != b.shape:
        a, b = [torch.nn.functional.pad(x, (0, 1)) if x.shape[-1] == 2 else x for x in (a, b)]
        if a.shape[-1] != b.shape[-1]:
            raise ValueError("incompatible dimensions for cross product (dimension must be 2 or 3)")
        a, b = torch.broadcast_tensors(a, b)
    result = torch.linalg.cross(a, b)
    return result if axisc == -1 else result.movedim(-1, axisc)


def trace(
    a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Any = None, out: Any = None
) -> torch.Tensor:
    """`np.trace`."""
    entries = as_tensor(torch.diagonal(as_tensor(a), offset, axis1, axis2), dtype)
    if entries.dtype.is_signed or entries.dtype == torch.bool:
        total = entries.sum(-1)
    else:
        total = entries.long().sum(-1).to(torch.uint64)
    return _stored(as_tensor(total, dtype), out)


def multi_dot(arrays: Any, *, out: Any = None) -> torch.Tensor:
    """`np.linalg.multi_dot`."""
    if len(arrays) == 2:
        return dot(arrays[0], arrays[1], out)
    return _stored(_contracted(lambda *xs: torch.linalg.multi_dot(xs), *arrays), out)


def matrix_power(a: Any, n: int) -> torch.Tensor:
    """`np.linalg.matrix_power`."""
    if n < 0:
        return torch.linalg.matrix_power(inexact(a), n)
    return as_tensor(a) if n == 1 else _contracted(lambda m: torch.linalg.matrix_power(m, n), a)
