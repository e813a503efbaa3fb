"""What is assumed of Python's own types and of libraries other than NumPy."""

import sys

CONTAINER_METHODS = frozenset(
    name for kind in (list, dict, set, tuple) for name in dir(kind) if not name.startswith("_")
) | {"appendleft", "popleft", "extendleft", "most_common"}
TEXT_METHODS = frozenset(name for name in dir(str) if not name.startswith("_"))
# Attributes that arrays share with Python's own types, so that they are no sign of an array.
SHARED_ATTRIBUTES = CONTAINER_METHODS | TEXT_METHODS | {"real", "imag", "conjugate", "data", "base"}
FILLING_METHODS = frozenset({"append", "appendleft", "extend", "insert", "setdefault", "update"})
SHARED_WITH_RANDOM = frozenset(
    {"choice", "sample", "shuffle", "seed", "random", "randint", "uniform"}
)
NUMBER_METHODS = frozenset({"is_integer", "as_integer_ratio", "bit_count"})
LOGGING_METHODS = frozenset({"debug", "info", "warning", "error", "critical", "exception"})
TORCH_METHODS = frozenset(
    {"detach", "cpu", "cuda", "numpy", "to", "unsqueeze", "permute", "clone", "backward", "numel"}
    | {"requires_grad", "grad", "device", "dim", "contiguous", "float", "double", "long", "expand"}
)

# Libraries that only show or store the values they are given, so no gradient is lost.
OUTPUT = frozenset(
    {"matplotlib", "pylab", "mpl_toolkits", "seaborn", "plotly", "bokeh", "IPython", "imageio"}
    | {"logging", "warnings", "pprint", "json", "pickle", "csv", "struct", "sys", "yaml", "h5py"}
)
# Standard modules that would treat a tensor otherwise than an array. The rest only pass it on.
_BRIDGED_STANDARD = frozenset(
    {"random", "statistics", "cmath", "decimal", "fractions", "datetime", "hashlib", "array"}
    | {"ctypes", "base64", "zlib", "colorsys"}
)
# Their objects take part in arithmetic and NumPy calls, and no tensor can stand for them.
_EXOTIC: tuple[str, ...] = (
    "decimal.Decimal",
    "fractions.Fraction",
    "sympy.",
    "mpmath.",
    "pandas.",
    "xarray.",
)
_EXOTIC += ("pint.", "astropy.units.", "dask.", "scipy.sparse.", "uncertainties.")
# Their results have methods with the names of an array's, and other meanings.
_LOOKALIKE = ("scipy.stats.",)
_COMPILERS = frozenset({"numba", "jax", "cython", "pythran", "taichi", "cupy", "dace", "triton"})
# Importing one of these is a reason to look at what a module passes to others.
ARRAY_SOURCES = frozenset({"numpy", "scipy"} | {name.partition(".")[0] for name in _EXOTIC})


def takes_tensors(library: str) -> bool:
    passes_on = library in sys.stdlib_module_names and library not in _BRIDGED_STANDARD | OUTPUT
    return passes_on or library == "pytest"


def makes_exotic(origin: str) -> bool:
    return origin.startswith(_EXOTIC)


def exotic_code(origin: str) -> str:
    """Some libraries have arrays of their own; the others' values make object arrays."""
    is_number = origin.startswith(("decimal.", "fractions.", "sympy.", "mpmath.", "uncertainties."))
    return "object-dtype" if is_number else "foreign-array"


def returns_arrays(origin: str) -> bool:
    """Whether a result that is used like an array can be taken for one."""
    numeric = origin.startswith(("numpy.", "scipy.", "random."))
    return numeric and not origin.startswith(_LOOKALIKE + _EXOTIC)


def compiles(library: str) -> bool:
    return library in _COMPILERS
