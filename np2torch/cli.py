"""The `np2torch` command: flags in, exit code out."""

import atexit
import gc
import importlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from np2torch import __version__
from np2torch.project.errors import ProjectError, suggestion
from np2torch.project.settings import CHOICES
from np2torch.report.formats import FORMATS
from np2torch.report.terminal import ProgressBar, show, wants_colour
from np2torch.report.view import Report, counted, printable, shown_path

if TYPE_CHECKING:
    from np2torch.project.plan import Plan

# Commands in other modules, which are imported only when they are used.
_LAZY_COMMANDS = {"rules": "np2torch.ruleset.command", "verify": "np2torch.verify.command"}
_PATH = click.Path(path_type=Path)
NEW_FILE = click.Path(path_type=Path, dir_okay=False, writable=True, readable=False)


class _Main(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted([*self.commands, *_LAZY_COMMANDS])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _LAZY_COMMANDS:
            return getattr(importlib.import_module(_LAZY_COMMANDS[cmd_name]), cmd_name)
        return super().get_command(ctx, cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            show("Interrupted.\n", err=True)
            ctx.exit(130)
        except (ProjectError, OSError) as error:
            message = str(error)
        except Exception as error:
            if ctx.meta.get("traceback"):
                sys.excepthook(*sys.exc_info())
            message = f"np2torch failed: {type(error).__name__}: {error}. --traceback says where."
        lines = "\n".join(map(printable, message.split("\n")))
        show(f"{click.style('error:', 'red', bold=True)} {lines}\n", err=True)
        ctx.exit(2)


@click.group(cls=_Main, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="np2torch", message="%(prog)s %(version)s")
def main() -> None:
    """Translate NumPy code to PyTorch code."""


@main.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...", type=_PATH)
@click.option("--diff", is_flag=True, help="Print a patch, and write nothing.")
@click.option("--check", is_flag=True, help="Exit 1 if a file would change, and write nothing.")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, file_okay=False),
    metavar="DIR",
    help="Write a converted copy under DIR, and leave the project as it is.",
)
@click.option(
    "--boundary",
    type=click.Choice(CHOICES["boundary"]),
    help="What public functions give NumPy callers: arrays, tensors, or (auto, the default) "
    "arrays wherever unconverted code may call.",
)
@click.option(
    "--compile",
    type=click.Choice(CHOICES["compile"]),
    help="Which functions get torch.compile. The default, auto, picks the hot ones.",
)
@click.option(
    "--random",
    type=click.Choice(CHOICES["random"]),
    help="Whose generators draw random numbers. The default, numpy, keeps seeded results.",
)
@click.option(
    "--optimize/--no-optimize", help="Reshape loops for speed (the default), or port call for call."
)
@click.option(
    "--profile",
    metavar="FILE",
    help="Choose the functions to compile by a profile, from `verify` or from cProfile.",
)
@click.option(
    "--only-faster", is_flag=True, help="Leave on NumPy the functions that torch makes slower."
)
@click.option(
    "--rules", multiple=True, metavar="FILE", help="Add or override rules from YAML. Repeatable."
)
@click.option(
    "--exclude",
    multiple=True,
    metavar="PATTERN",
    help="Do not convert files that match, in .gitignore syntax. Repeatable.",
)
@click.option("--ignore", multiple=True, metavar="CODE", help="Do not report CODE. Repeatable.")
@click.option("--strict/--no-strict", help="Exit 1 while a warning remains.")
@click.option(
    "--require-tracked",
    is_flag=True,
    help="Exit 1 while git does not track a helper module in use.",
)
@click.option(
    "--format",
    "report_format",
    type=click.Choice(list(FORMATS)),
    default="text",
    help="The form of the report. The default is text.",
)
@click.option(
    "--report",
    "report_file",
    type=NEW_FILE,
    help="Save the report in FILE, and print it as text.",
)
@click.option(
    "--stdin-filename",
    type=click.Path(path_type=Path, dir_okay=False),
    help="The file that standard input stands for, when PATH is -.",
)
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(min=0),
    metavar="N",
    help="Use at most N processes. The default, 0, is one for each core.",
)
@click.option("--cache/--no-cache", help="Reuse the results of earlier runs (the default), or not.")
@click.option("-q", "--quiet", is_flag=True, help="Print only errors.")
@click.option("-v", "--verbose", is_flag=True, help="List every file and function; explain notes.")
@click.option("--traceback", is_flag=True, help="Print the traceback of an internal error.")
@click.pass_context
def convert(
    ctx: click.Context,
    paths: tuple[Path, ...],
    diff: bool,
    check: bool,
    output: Path | None,
    require_tracked: bool,
    report_format: str,
    report_file: Path | None,
    stdin_filename: Path | None,
    quiet: bool,
    verbose: bool,
    **settings: Any,
) -> None:
    """Convert files and folders in place. A PATH of - converts standard input."""
    from np2torch import api
    from np2torch.project.helpers import untracked_helpers
    from np2torch.project.planner import plan_conversion

    ctx.meta["traceback"] = settings["traceback"]
    from_stdin, writes = Path("-") in paths, not (diff or check)
    _check_usage(ctx.params, from_stdin)
    gc.set_threshold(500_000, 20, 100)  # syntax trees are large and live long
    atexit.register(gc.freeze)  # nor need they be collected on the way out
    content = sys.stdin.buffer.read() if from_stdin else None
    overrides = given_settings(ctx, settings)
    progress = ProgressBar(enabled=not quiet)
    try:
        sources = [stdin_filename or Path("stdin.py")] if from_stdin else paths
        plan = plan_conversion(
            sources, overrides, content=content, output=output, progress=progress
        )
    finally:
        progress.close()

    if writes and from_stdin:
        click.echo(plan.changes[0].after if plan.changes else content, nl=False)
    elif writes:
        api.write(plan, output)
    untracked = untracked_helpers(plan) if require_tracked else []
    plan.findings += untracked
    report = Report(plan, written=writes)
    if diff:
        _print_patch(report.patch())
    stdout_is_taken = diff or (writes and from_stdin)
    _print_report(report, report_format, report_file, verbose - quiet, stdout_is_taken)
    ctx.exit(_exit_code(plan, unfinished=bool(untracked or (check and plan.changes))))


def given_settings(ctx: click.Context, settings: dict[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in settings.items()
        if ctx.get_parameter_source(name) is not ParameterSource.DEFAULT
    }


def _check_usage(given: dict[str, Any], from_stdin: bool) -> None:
    if from_stdin and len(given["paths"]) > 1:
        raise click.UsageError("- cannot be combined with other paths.")
    if given["stdin_filename"] and not from_stdin:
        raise click.UsageError("--stdin-filename needs - as the path.")
    if given["output"] and (given["diff"] or given["check"] or from_stdin):
        raise click.UsageError("--output cannot be combined with --diff, --check or -.")
    if given["quiet"] and given["verbose"]:
        raise click.UsageError("--quiet cannot be combined with --verbose.")
    check_report_file("--report", given["report_file"])


def check_report_file(option: str, report: Path | None) -> None:
    if report and report.suffix in (".py", ".ipynb"):
        raise click.UsageError(f"{option} would put the report in a source file, {report}.")
    if report and not report.parent.is_dir():
        raise click.UsageError(f"{option}: there is no folder {report.parent}.")


def _print_patch(patch: bytes) -> None:
    from np2torch.report.text import coloured_patch

    if wants_colour():
        show(coloured_patch(patch))
    else:
        click.echo(patch, nl=False)


def _print_report(report: Report, form: str, file: Path | None, verbosity: int, err: bool) -> None:
    from np2torch.report.text import render_errors, render_rest

    if file:
        file.write_text(FORMATS[form](report), encoding="utf-8")
    if form != "text" and not file:
        click.echo(FORMATS[form](report).encode(), nl=False, err=err)
        return
    show(render_errors(report), err=True)
    if verbosity >= 0:
        show(render_rest(report, verbosity), err=err)


def _exit_code(plan: "Plan", unfinished: bool) -> int:
    if plan.count("error"):
        return 2
    return 1 if unfinished or (plan.settings.strict and plan.count("warning")) else 0


@main.command()
@click.argument("path", default=".", type=click.Path(path_type=Path, exists=True))
def undo(path: Path) -> None:
    """Restore the files of the last conversion, byte for byte."""
    from np2torch import api

    changes = api.undo(path)
    for change in changes:
        verb = "Removed" if change.after is None else "Restored"
        show(f"{verb} {printable(shown_path(change.path))}\n")
    show(f"Undid the last conversion: {counted(len(changes), 'file')}.\n")


@main.command()
@click.argument("code", required=False)
def explain(code: str | None) -> None:
    """Explain a finding code, or list them all."""
    from np2torch.report.codes import CODES

    if code is None:
        show("".join(f"{name}: {meaning.why}\n" for name, meaning in sorted(CODES.items())))
    elif code in CODES:
        why, advice = f"Why: {CODES[code].why}", f"What to do: {CODES[code].advice}"
        show(
            "\n\n".join([click.style(code, bold=True), *map(click.wrap_text, (why, advice))]) + "\n"
        )
    else:
        hint = suggestion(code, CODES) or " `np2torch explain` lists them."
        raise ProjectError(f"`{code}` is not a finding code.{hint}")


@main.command()
def clean() -> None:
    """Empty the cache. Saved originals are not in it, and stay."""
    from np2torch.project.cache import cache_folder, clear_cache

    clear_cache()
    show(f"Emptied {printable(str(cache_folder()))}\n")
