"""Finding codes about files and the project."""

from np2torch.report.findings import Explanation

CODES: dict[str, Explanation] = {
    "parse-error": Explanation(
        "The file is not valid Python, or not a valid notebook, so it was left as it is.",
        "Fix the syntax, or add the file to `exclude`.",
    ),
    "unreadable-file": Explanation(
        "The file could not be read as text and saved again exactly, so it was left as it is.",
        "Check its permissions, and save it as UTF-8 or declare its encoding on the first line.",
    ),
    "too-large": Explanation(
        "The file is past a limit of size, nesting, time or memory, so it was left as it is.",
        "Split the file or the expression, or add the file to `exclude`.",
    ),
    "internal-error": Explanation(
        "This is a fault in np2torch. The function or file was left as it is.",
        "Report it with the output of `--traceback`. `# np2torch: skip` passes over the code.",
    ),
    "link-outside-project": Explanation(
        "Converting a folder never writes outside the project, and this link leads out of it.",
        "Convert the file that it links to by naming it.",
    ),
    "unseen-callers": Explanation(
        "Code that was not read may call the converted functions and expect NumPy arrays back.",
        "Put a `pyproject.toml` at the top of the project, or use `--boundary numpy`.",
    ),
    "untracked-helper": Explanation(
        "A commit with the converted code but without its helper module would not run.",
        "`git add` the helper module.",
    ),
    "stale-profile": Explanation(
        "The profile was taken of other code than this file now holds.",
        "Take a new profile, with `np2torch verify` or cProfile.",
    ),
    "slower-in-torch": Explanation(
        "`np2torch verify` measured this function as slower after conversion than before.",
        "`--only-faster` leaves it on NumPy. Convert it if it needs gradients or a GPU.",
    ),
    "unknown-code": Explanation(
        "An `ignore[...]` comment names a code that does not exist, so it silences nothing.",
        "Correct the code. `np2torch explain` lists them all.",
    ),
}
