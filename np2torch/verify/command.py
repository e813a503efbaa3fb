"""The `verify` command."""

import math
from pathlib import Path
from typing import Any

import click

from np2torch.cli import NEW_FILE, check_report_file, convert, given_settings
from np2torch.report.terminal import show

_CONVERSION_OPTIONS = (
    *("boundary", "compile", "random", "optimize", "profile", "only_faster", "rules", "exclude"),
)


class _TakesCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        ctx.meta["command"] = args[split + 1 :]
        return super().parse_args(ctx, args[:split])


def _tolerance(ctx: click.Context, parameter: click.Parameter, value: float | None) -> Any:
    if value is not None and not 0 <= value < math.inf:
        raise click.BadParameter("it must be a number, 0 or more.")
    return value


@click.command(cls=_TakesCommand)
@click.argument(
    "paths", nargs=-1, metavar="PATH... -- COMMAND", type=click.Path(path_type=Path, exists=True)
)
@click.option(
    "--rtol",
    type=float,
    callback=_tolerance,
    help="The error allowed, relative to an array's largest value. By default 1e-9 for float64, "
    "2e-5 for float32 and 1e-2 for float16.",
)
@click.option(
    "--atol", type=float, default=0.0, callback=_tolerance, help="An absolute error to allow too."
)
@click.option("--device", metavar="DEVICE", help="Run the converted code there, such as cuda.")
@click.option(
    "--save-profile",
    type=NEW_FILE,
    help="Where the profile goes. The default is .np2torch/profile.json in the project.",
)
@click.option(
    "--format",
    "report_format",
    type=click.Choice(["text", "json", "markdown"]),
    default="text",
    help="The form of the report. The default is text.",
)
@click.option(
    "--report", "report_file", type=NEW_FILE, help="Save the report in FILE, and print it as text."
)
@click.option("-q", "--quiet", is_flag=True, help="Do not announce the runs.")
@click.option("-v", "--verbose", is_flag=True, help="Show the command's output as it runs.")
@click.option("--traceback", is_flag=True, help="Print the traceback of an internal error.")
@click.pass_context
def verify(
    ctx: click.Context,
    paths: tuple[Path, ...],
    rtol: float | None,
    atol: float,
    device: str | None,
    save_profile: Path | None,
    report_format: str,
    report_file: Path | None,
    quiet: bool,
    verbose: bool,
    traceback: bool,
    **settings: Any,
) -> None:
    """Check the converted code against the original, on what COMMAND does.

    COMMAND runs more than once: on the original code, on the converted code, and sometimes ten or
    more times besides, where results differ, a test fails or compiled code hides calls. Each run is
    in a scratch copy of the project, but what it does outside the project happens every time.

    Example: np2torch verify src/ -- pytest -q
    """
    from np2torch.verify import saving
    from np2torch.verify.comparing import Tolerance
    from np2torch.verify.formats import FORMATS, as_text
    from np2torch.verify.verification import run_verification
    from np2torch.verify.versions import find_versions

    ctx.meta["traceback"] = traceback
    if not (paths and ctx.meta["command"]):
        raise click.UsageError("Give paths, then --, then a command: verify src/ -- pytest -q")
    check_report_file("--report", report_file)
    check_report_file("--save-profile", save_profile)
    overrides = given_settings(ctx, settings)
    outcome = run_verification(
        find_versions(paths, overrides),
        ctx.meta["command"],
        Tolerance(rtol, atol),
        device,
        announce=lambda text: None if quiet else show(f"{text}\n", err=True),
        echo=(lambda data: click.echo(data, nl=False, err=True)) if verbose else None,
    )
    # Times taken under a profile are of what it chose, and would make a worse one.
    replaces_source = not save_profile and overrides.keys() & {"profile", "only_faster"}
    if outcome.exit_code != 2 and not outcome.command_fails and not replaces_source:
        outcome.profile = saving.save_profile(outcome, save_profile)
    report = FORMATS[report_format](outcome)
    if report_file:
        report_file.write_text(click.unstyle(report), encoding="utf-8")
    if report_file or report_format == "text":
        show(as_text(outcome))
    else:
        click.echo(report.encode(), nl=False)
    ctx.exit(outcome.exit_code)


verify.params += [option for option in convert.params if option.name in _CONVERSION_OPTIONS]
