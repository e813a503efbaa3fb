"""Finding codes about what has no torch form, or stays on NumPy for another reason."""

from np2torch.report.findings import Explanation

CODES: dict[str, Explanation] = {
    "fortran-order": Explanation(
        "The code depends on column-major layout. A note means that it was rewritten to an exact "
        "equivalent; a warning, that it stays on NumPy.",
        "For a warning, transpose explicitly and work in row-major order.",
    ),
    "ufunc-method": Explanation(
        "Torch has no ufunc methods. A note means that this one has an exact equivalent; a "
        "warning, that it runs on NumPy behind a bridge.",
        "For a warning, use a reduction, `cumsum` or `index_add`.",
    ),
    "negative-stride": Explanation(
        "Torch has no reversed views, only reversed copies. A note means that no write can tell "
        "the difference; a warning, that one can, so the function stays on NumPy.",
        "For a warning, add `.copy()` if a copy is meant, or write to the original array.",
    ),
    "live-view": Explanation(
        "NumPy gives a view here and torch a copy, and a write would show the difference.",
        "Add `.copy()` if a copy is meant, or take the view after the write.",
    ),
    "readonly-view": Explanation(
        "NumPy refuses a write to this view, while torch would carry it out.",
        "Write to a copy.",
    ),
    "memory-layout": Explanation(
        "The code reads or changes an array's strides, flags, buffer or shape in place.",
        "Use `reshape`, indexing and `np.ndindex`, and move the rest to a function of its own.",
    ),
    "as-strided": Explanation(
        "`as_strided` takes strides in bytes, which may be negative or overlap.",
        "Use `sliding_window_view` or `broadcast_to`.",
    ),
    "ctypes": Explanation(
        "The array's memory goes to C code.",
        "Keep the call in a small function of its own.",
    ),
    "structured-dtype": Explanation(
        "Tensors have no fields.",
        "Keep one array for each field.",
    ),
    "string-dtype": Explanation(
        "Tensors hold no text.",
        "Keep labels in a list, and index it with positions.",
    ),
    "object-dtype": Explanation(
        "Tensors hold no Python objects, such as None.",
        "Use a list, or NaN for what is missing.",
    ),
    "datetime-dtype": Explanation(
        "Tensors hold no dates or durations.",
        "Compute on integer counts of a unit, in a function of its own.",
    ),
    "masked-array": Explanation(
        "A tensor would silently drop the mask.",
        "Keep the mask as a boolean array, and use `np.where` or the `nan*` functions.",
    ),
    "matrix": Explanation(
        "On `np.matrix`, `*` and `**` are matrix operations; on a tensor they are not.",
        "Use ordinary arrays with `@`.",
    ),
    "ndarray-subclass": Explanation(
        "A subclass of `ndarray` carries behaviour that a tensor would lose.",
        "Hold the array in an attribute of a plain class.",
    ),
    "poly1d": Explanation(
        "Torch has no polynomial classes.",
        "Use `np.polyval`, `np.polyfit` and the like on coefficient arrays.",
    ),
    "long-double": Explanation(
        "Torch has no floats wider than 64 bits.",
        "Use float64 if it is precise enough.",
    ),
    "wide-unsigned": Explanation(
        "Torch has no arithmetic on uint16, uint32 or uint64.",
        "Compute in int64 and mask the result.",
    ),
    "complex-ordering": Explanation(
        "NumPy orders complex numbers by their real and then their imaginary parts; torch "
        "refuses.",
        "Order by `.real` or by `abs`.",
    ),
    "foreign-array": Explanation(
        "The value belongs to another library, such as a DataFrame, a sparse matrix or a Decimal,"
        " and a tensor cannot stand for it.",
        "Convert it to an array before the call, if that is what it stands for.",
    ),
    "no-rule": Explanation(
        "No rule covers this NumPy name, so it runs on NumPy.",
        "Use a name that `np2torch rules` lists, or add a rule with `--rules`.",
    ),
    "unsupported-arguments": Explanation(
        "The rule for this name does not cover these arguments, so the call runs on NumPy.",
        "See what `np2torch rules NAME` accepts.",
    ),
    "error-state": Explanation(
        "Torch neither raises nor calls back on floating-point errors, so code that asks NumPy to"
        " stays on it, with the functions that it calls.",
        "Test the result with `np.isfinite`.",
    ),
    "type-dispatch": Explanation(
        "A `match` pattern tests the class of a value that would become a tensor.",
        "Use `isinstance`, which is translated.",
    ),
    "dynamic-code": Explanation(
        "`eval`, `locals` or `getattr` hides what is done with an array.",
        "Spell the operation out.",
    ),
    "skipped": Explanation(
        "A statement marked `# np2torch: skip` uses an array attribute, which the code round it "
        "cannot hand over as an ndarray.",
        "Assign the attribute to a local variable first.",
    ),
    "slower": Explanation(
        "The profile shows this function slower in torch, and `--only-faster` is on.",
        "Nothing, unless you need its gradients or a GPU.",
    ),
    "module-level": Explanation(
        "Other code may read this module's variables, so they stay ndarrays. Converted functions "
        "make tensors of them where they use them.",
        "Run with `--boundary tensor` once the callers are converted.",
    ),
    "other-library": Explanation(
        "Another library gets ndarrays here. On a GPU that is a copy to the host, and where "
        "gradients are needed it raises.",
        "Replace the call with torch code if it lies on such a path.",
    ),
    "host-copy": Explanation(
        "The value is needed on the host, so a GPU must finish its work and copy it.",
        "Nothing, unless this is in a hot loop on a GPU.",
    ),
}
