"""`np2torch rules`: what each NumPy name becomes."""

import difflib

import click

from np2torch.ruleset.coverage import STAYS, summary
from np2torch.ruleset.errors import RuleError
from np2torch.ruleset.loader import RuleSet, load_rules
from np2torch.ruleset.rule import MEMBER_PREFIX, Rule


class _Failure(click.ClickException):
    exit_code = 2


@click.command()
@click.argument("name", required=False)
@click.option(
    "--rules",
    "rule_files",
    multiple=True,
    metavar="FILE",
    help="A YAML table that adds rules or overrides them. May be repeated.",
)
def rules(name: str | None, rule_files: tuple[str, ...]) -> None:
    """Show what a NumPy name becomes.

    NAME is a function such as np.std, a method such as .reshape, or a module such as np.linalg.
    Without NAME, every name is listed.
    """
    try:
        ruleset = load_rules(rule_files)
    except RuleError as error:
        raise _Failure(str(error)) from error
    click.echo("\n".join(_listing(ruleset, "") if name is None else _about(ruleset, name)))


def _spellings(name: str) -> list[str]:
    if name.startswith("."):
        return [MEMBER_PREFIX + name[1:]]
    root, dot, rest = name.partition(".")
    if root in ("np", "numpy"):
        return [rest if rest.startswith(MEMBER_PREFIX) else f"numpy{dot}{rest}"]
    return [name, f"numpy.{name}", MEMBER_PREFIX + name]


def _about(ruleset: RuleSet, name: str) -> list[str]:
    spellings = _spellings(name)
    for spelling in spellings:
        if rule := ruleset.get(spelling):
            return _details(rule)
        if ruleset.is_namespace(spelling):
            return _listing(ruleset, f"{spelling}.")
    last = name.rpartition(".")[2]
    close = [known for known in ruleset.names() if known.endswith(f".{last}")]
    for spelling in spellings:
        close += difflib.get_close_matches(spelling, ruleset.names(), cutoff=0.85)
    hint = f" Did you mean {' or '.join(list(dict.fromkeys(close))[:3])}?" if close else ""
    raise _Failure(f"no rule for {name!r}, so calls to it stay on NumPy.{hint}")


def _listing(ruleset: RuleSet, prefix: str) -> list[str]:
    found = [ruleset.get(name) for name in ruleset.names() if name.startswith(prefix)]
    width = max((len(rule.name) for rule in found if rule), default=0)
    return [f"{rule.name:{width}}  {summary(rule)}" for rule in found if rule]


def _details(rule: Rule) -> list[str]:
    lines = [click.style(rule.name, bold=True) + rule.entry.get("signature", "")]
    if rule.stays:
        lines.append(f"  {STAYS[rule.stays]}" + (f" [{rule.code}]" if rule.code else ""))
        if rule.stays == "draw" and (rule.forms or rule.helper):
            lines.append("  With --random torch:")
    for form in rule.forms:
        lines.append(f"  -> {form.use.source}")
        if form.method:
            lines.append(f"     as a method: {form.method.source}")
        if form.when_source:
            lines.append(f"     when {form.when_source}")
    if rule.helper:
        otherwise = "otherwise " if rule.forms else ""
        lines.append(f"  -> {otherwise}{rule.helper}(...), a helper copied into your project")
    elif not rule.stays and rule.has_signature:
        lines.append("  Any other call stays on NumPy, and is reported.")
    if rule.ufunc:
        lines.append("  Also takes out=, where= and dtype=.")
    if rule.host:
        lines.append("  Reads values on the host: a GPU waits for it, and a compiled graph breaks.")
    elif rule.host_when:
        lines.append(f"  Reads values on the host when {rule.entry['host']}.")
    if not rule.differentiable:
        lines.append("  Gradients do not flow through it.")
    lines += [f"  Reported as {code}." for code, _ in rule.findings]
    return [*lines, f"  Defined in {rule.file}"]
