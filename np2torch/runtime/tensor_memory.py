"""What a tensor's memory allows: reading it on the host, and writing to it safely."""

import itertools
from typing import Any

import torch


def _needs_gradient(x: torch.Tensor) -> bool:
    if x.requires_grad and torch.is_grad_enabled():
        return True
    return torch.autograd.forward_ad.unpack_dual(x).tangent is not None


def _has_values(x: torch.Tensor) -> bool:
    """Whether `x` has memory to look at, unlike a traced, batched, meta or fake tensor."""
    if torch.compiler.is_compiling() or torch.func.debug_unwrap(x) is not x:
        return False
    return not x.is_meta and type(x).__torch_dispatch__ is torch.Tensor.__torch_dispatch__


def _numpy_form(x: torch.Tensor) -> Any:
    """The ndarray, or NumPy scalar, that `x` stands for; detached."""
    array = x.numpy(force=True)
    return array if array.ndim else array[()]


def _refuse_gradient(x: torch.Tensor, frame: Any = None) -> None:
    if _needs_gradient(x):
        place = f"{frame.f_code.co_filename}:{frame.f_lineno}: " if frame else ""
        raise RuntimeError(
            f"{place}this step runs on NumPy, which would lose the gradient of a tensor. "
            "Write it in torch, or detach the tensor."
        )


def _handed_over(x: Any) -> Any:
    """An operand or index in the form that another library's object expects."""
    if type(x) is tuple:
        return tuple(map(_handed_over, x))
    if not isinstance(x, torch.Tensor):
        return x
    _refuse_gradient(x)
    return _numpy_form(x)


def _byte_span(x: torch.Tensor) -> tuple[int, int]:
    start = x.data_ptr()
    if x.is_contiguous():
        return start, start + x.nbytes
    last = sum([(size - 1) * step for size, step in zip(x.shape, x.stride())])
    return start, start + (last + 1) * x.itemsize


def _may_overlap(tensors: list[torch.Tensor]) -> bool:
    if torch.compiler.is_compiling():
        return True
    for x in tensors:
        if x.is_meta or not (type(x) is torch.Tensor or _has_values(x)):
            return True
    try:
        spans = sorted(map(_byte_span, tensors))
    except RuntimeError:  # sparse tensors, and those of torch.func, have no one address
        return True
    return any([after[0] < before[1] for before, after in itertools.pairwise(spans)])


def _apart_from(target: torch.Tensor, value: Any) -> Any:
    """`value`, copied if writing to `target` could change it halfway."""
    if isinstance(value, torch.Tensor) and _may_overlap([target, value]):
        return value.clone()
    return value


def _check_writable(x: torch.Tensor) -> None:
    steps = x.stride()
    if 0 in steps and x.numel() and any(n > 1 and not step for n, step in zip(x.shape, steps)):
        raise ValueError("assignment destination is read-only")  # a broadcast view
