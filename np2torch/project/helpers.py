"""The `_np2torch.py` of each converted package."""

from pathlib import Path

from np2torch.project.cache import Cache, digest
from np2torch.project.errors import ProjectError
from np2torch.project.plan import Change, Plan
from np2torch.project.transaction import current_bytes
from np2torch.report.findings import Finding


def helper_change(file: Path, names: set[str], cache: Cache | None = None) -> Change | None:
    """What it takes for the helper module to offer these names as well as its present ones."""
    if not names:
        return None
    before = current_bytes(file)
    key = digest(*sorted(names), before or b"")
    text = cache.get(f"Linking {file}", key) if cache else None
    if text is None:
        text = _helper_text(file, names, before)
        if cache:
            cache.put(f"Linking {file}", key, text)
    return None if text.encode() == before else Change(file, before, text.encode())


def _helper_text(file: Path, names: set[str], before: bytes | None) -> str:
    from np2torch.rewrite.linker import helper_module
    from np2torch.syntax.errors import ParseError

    try:
        existing = None if before is None else before.decode().replace("\r\n", "\n")
        text = helper_module(frozenset(names), existing)
    except ParseError as error:
        raise ProjectError(f"{file}: {error.message}.") from error
    except (SyntaxError, UnicodeError) as error:
        message = f"{file} does not parse. Repair it, or delete it and convert the whole package."
        raise ProjectError(message) from error
    return text.replace("\n", "\r\n") if before and b"\r\n" in before else text


def untracked_helpers(plan: Plan) -> list[Finding]:
    """A finding for each helper module in use that a commit would leave out."""
    import subprocess

    findings = []
    for file in sorted(filter(Path.is_file, plan.helpers)):
        # From the current folder, since a git hook's environment holds paths relative to it.
        command = ["git", "--literal-pathspecs", "ls-files", "--", str(file)]
        listing = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if listing.returncode:
            raise ProjectError(
                f"git cannot tell whether {file} is tracked: {listing.stderr.strip()}"
            )
        if not listing.stdout:
            message = "Converted code imports this module, but git does not track it."
            findings.append(Finding(plan.name(file), 1, 1, "untracked-helper", "warning", message))
    return findings
