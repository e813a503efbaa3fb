"""torch's errors, as the classes that NumPy raises in their place."""

import dis
import functools
import re
import sys
from typing import Any

import numpy as np
import torch

# torch raises RuntimeError for nearly everything, so only its wording tells the cases apart.
# Failures that NumPy would not have (autograd, devices, memory) must match none of these.
_ERROR_WORDINGS: dict[str, type[Exception]] = {
    r"Dimension out of range|Dimension specified as|^axis -?\d+ is out of": np.exceptions.AxisError,
    r"linalg\.\w+: .*(square matrices|at least 2 dimensions)": np.linalg.LinAlgError,
    r"index.* out of (bounds|range)|indexing tensors could not be broadcast": IndexError,
    r"cannot be converted to type u?int\w+ without overflow": OverflowError,
    r"can't be cast to the desired output|on a bool tensor"
    r"|with (two|a) bool tensor|is only implemented on integer and Boolean"
    r"|\"(bitwise_|[lr]shift)\w+\" not implemented for '(Half|Float|Double|Complex)"
    r"|a Tensor with \d+ elements cannot be converted|only one element tensors": TypeError,
    r"must match the (size|existing size)|doesn't match the broadcast shape|is invalid for input"
    r"|cannot be multiplied|size mismatch|inconsistent tensor size|Sizes of tensors must match"
    r"|same number of dimensions|stack expects|expected a non-empty list|cannot be concatenated"
    r"|Expected reduction dim|non-zero size|negative dimension|Boolean value of Tensor"
    r"|shape mismatch|cannot reshape tensor|only one dimension can be inferred|at least 1D"
    r"|number of sizes provided|Expected size for first two dimensions|einsum\(\)"
    r"|Incompatible shapes|appears multiple times|duplicate dims|number of dimensions in the"
    r"|contracted dimensions|must have length 3|negative integer powers|non-negative"
    r"|Attempting to broadcast|cannot be broadcast|Invalid number of data points": ValueError,
}


class _UpdateError(RuntimeError):
    """A TypeError of `x += v`. torch would swallow that, and Python then try `x = x + v`."""


def _is_programs_own(error: BaseException) -> bool:
    """Whether `error` comes from a `raise` statement outside torch."""
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    if trace is None or str(trace.tb_frame.f_globals.get("__name__")).startswith("torch."):
        return False
    return trace.tb_frame.f_code.co_code[trace.tb_lasti] == dis.opmap["RAISE_VARARGS"]


def _numpy_class(error: BaseException | None) -> type[Exception] | None:
    """What NumPy raises where torch raised `error`, if that is another class."""
    # Only with: updates
    if type(error) is _UpdateError:
        return TypeError
    if error is None or _is_programs_own(error):
        return None
    if isinstance(error, torch.linalg.LinAlgError):
        return None if isinstance(error, np.linalg.LinAlgError) else np.linalg.LinAlgError
    if type(error) in (RuntimeError, NotImplementedError, IndexError, ValueError):
        for wording, kind in _ERROR_WORDINGS.items():
            if re.search(wording, str(error)):
                return None if isinstance(error, kind) else kind
    return None


@functools.cache
def _both_classes(numpy_class: type, torch_class: type) -> type:
    if issubclass(numpy_class, torch_class):
        return numpy_class
    namespace = {"__reduce__": lambda self: (_error_of_both, (numpy_class, torch_class, str(self)))}
    return type(numpy_class.__name__, (numpy_class, torch_class), namespace)


def _error_of_both(numpy_class: type, torch_class: type, message: str) -> Exception:
    return _both_classes(numpy_class, torch_class)(message)


def _raise_for_numpy(error: BaseException) -> None:
    """If NumPy has another class for `error`, raise one that both classes catch."""
    if isinstance(error, (RuntimeError, IndexError, ValueError)) and (kind := _numpy_class(error)):
        both = _error_of_both(kind, type(error), str(error))
        raise both.with_traceback(error.__traceback__) from None


def caught_as(*classes: Any) -> tuple[type[BaseException], ...]:
    """For `except caught_as(ValueError):`, which also matches torch's forms of that error."""
    wanted = tuple(c for group in classes for c in (group if type(group) is tuple else (group,)))
    if torch.linalg.LinAlgError in wanted:
        wanted += (np.linalg.LinAlgError,)
    error = sys.exception()
    kind = _numpy_class(error)
    if kind is None and isinstance(error, (ValueError, TypeError)):  # it may have both classes
        kind = type(error).__mro__[1] if isinstance(error, RuntimeError) else None
    if error and kind:  # then it matches as NumPy's would have, and no further
        return (type(error),) if issubclass(kind, wanted) else ()
    return wanted
