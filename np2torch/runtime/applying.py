"""Calling a Python function on each entry or slice of a tensor."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import torch

from np2torch.runtime.casts import as_tensor


class vectorize:
    """`np.vectorize`. Entries are passed as Python numbers, unless they carry gradients."""

    def __init__(
        self,
        pyfunc: Callable,
        otypes: Any = None,
        doc: str | None = None,
        excluded: Any = None,
        cache: bool = False,
    ) -> None:
        functools.update_wrapper(self, pyfunc, updated=())
        self.pyfunc, self.otypes, self.excluded = pyfunc, otypes, set(excluded or ())
        self.__doc__ = doc or self.__doc__

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        given: dict[Any, Any] = {**dict(enumerate(args)), **kwargs}
        varying = [key for key in given if key not in self.excluded]
        if not varying:
            return self.pyfunc(*args, **kwargs)
        inputs = torch.broadcast_tensors(*(as_tensor(given[key]) for key in varying))
        columns = [x.flatten() if x.requires_grad else x.flatten().tolist() for x in inputs]

        def results_of(entries: Iterable) -> tuple:
            given.update(zip(varying, entries))
            positional = [given[i] for i in range(len(args))]
            result = self.pyfunc(*positional, **{key: given[key] for key in kwargs})
            return result if isinstance(result, tuple) else (result,)

        dtypes = self.otypes
        if dtypes is None:
            if inputs[0].numel() == 0:
                raise ValueError("cannot call `vectorize` on size 0 inputs unless `otypes` is set")
            # A trial call sets the dtypes. Only a tensor can carry a narrow one into it.
            trial = results_of(
                column[0] if as_tensor(column[0]).dtype == x.dtype else x.flatten()[0]
                for x, column in zip(inputs, columns)
            )
            dtypes = [as_tensor(result).dtype for result in trial]
        rows = [results_of(entries) for entries in zip(*columns)]
        outputs = tuple(
            as_tensor([row[i] for row in rows], dtype).to(inputs[0].device).reshape(inputs[0].shape)
            for i, dtype in enumerate(dtypes)
        )
        return outputs if len(outputs) > 1 else outputs[0]


def apply_along_axis(
    func1d: Callable, axis: Any, arr: Any, *args: Any, **kwargs: Any
) -> torch.Tensor:
    """`np.apply_along_axis`: the first result sets the dtype."""
    arr = as_tensor(arr)
    axis = range(arr.ndim)[axis]
    lines = arr.movedim(axis, -1)
    if 0 in lines.shape[:-1]:
        raise ValueError("Cannot apply_along_axis when any iteration dimensions are 0")

    def results_for(block: torch.Tensor) -> torch.Tensor:
        if block.ndim == 1:
            return as_tensor(func1d(block, *args, **kwargs)).clone()
        results = [results_for(block[i]) for i in range(len(block))]
        return torch.stack([result.to(arr.device, results[0].dtype) for result in results])

    stacked = results_for(lines)
    own_axes = tuple(range(arr.ndim - 1, stacked.ndim))
    return stacked.movedim(own_axes, tuple(range(axis, axis + len(own_axes))))


def apply_over_axes(func: Callable, a: Any, axes: Any) -> torch.Tensor:
    """`np.apply_over_axes`."""
    a = as_tensor(a)
    for axis in [range(a.ndim)[i] for i in as_tensor(axes).reshape(-1).tolist()]:
        result = as_tensor(func(a, axis))
        a = result if result.ndim == a.ndim else result.unsqueeze(axis)
    return a
