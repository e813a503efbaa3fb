"""What becomes of each name, in a line. Run as a module, it prints docs/coverage.md."""

import ast
from collections import defaultdict

from np2torch.ruleset.loader import RuleSet, load_rules
from np2torch.ruleset.rule import MEMBER_PREFIX, Rule

STAYS = {
    "keep": "Stays on NumPy, at no cost.",
    "draw": "NumPy draws the numbers, which then become a tensor.",
    "output": "Stays on NumPy, and is given ndarrays.",
    "input": "Stays on NumPy; its result becomes a tensor.",
    "exotic": "Stays on NumPy, since its result has no tensor form.",
    "function": "Keeps the whole function on NumPy.",
}
_INTRODUCTION = """\
# Coverage by name

Every name that has a rule. A call to any other NumPy name, or with an argument that its rule does
not declare, stays on NumPy and is reported. `np2torch rules NAME` shows a rule in full.

"Becomes" gives the torch code, then the helper that serves the calls which that code does not fit.
Under "Notes", `host` marks a rule that reads values on the host, so that a GPU waits for it and a
compiled graph breaks, and `no gradient` one that gradients do not flow through. Any other note is
the code of a finding.

This page is generated: `python -m np2torch.ruleset.coverage > docs/coverage.md`.
"""


def _head(tree: ast.expr) -> str:
    """A template without its arguments."""
    if isinstance(tree, ast.Subscript) and isinstance(tree.value, ast.Call):
        return _head(tree.value)
    if isinstance(tree, ast.Attribute):
        return f"{_head(tree.value)}.{tree.attr}"
    if not isinstance(tree, ast.Call):
        return ast.unparse(tree)
    receiver = tree.func.value if isinstance(tree.func, ast.Attribute) else None
    return _head(receiver if isinstance(receiver, ast.Call) else tree.func)


def summary(rule: Rule, quote: str = "") -> str:
    if rule.stays:
        return STAYS[rule.stays]
    heads = dict.fromkeys(_head(form.use.tree) for form in rule.forms)
    parts = [f"{quote}{head}{quote}" for head in heads if head != rule.helper]
    if rule.helper:
        parts.append(f"helper {quote}{rule.helper}{quote}")
    return ", ".join(parts) or "Stays on NumPy, and is reported."


def _notes(rule: Rule) -> str:
    codes = [rule.code, *(code for code, _ in rule.findings)]
    notes = [
        *codes,
        (rule.host or rule.host_when) and "host",
        not rule.differentiable and "no gradient",
    ]
    return ", ".join(dict.fromkeys(note for note in notes if note))


def _section(name: str) -> str:
    root, second, *rest = name.split(".")
    if name.startswith(MEMBER_PREFIX) or not rest:
        return root
    known = root == "scipy" or second in ("linalg", "fft", "random")
    return f"{root}.{second}" if known else "numpy: other modules, and methods of ufuncs"


def coverage_page(rules: RuleSet) -> str:
    sections = defaultdict(list)
    for name in rules.names():
        if (rule := rules.get(name)) and not name.startswith("np2torch."):
            sections[_section(name)].append(rule)
    lines = [_INTRODUCTION, "| Names | Run on torch | Stay on NumPy |", "|---|---|---|"]
    for title, members in sorted(sections.items()):
        ported = sum(not rule.stays and bool(rule.forms or rule.helper) for rule in members)
        lines.append(f"| {title} | {ported} | {len(members) - ported} |")
    for title, members in sorted(sections.items()):
        lines += ["", f"## {title}", "", "| Name | Becomes | Notes |", "|---|---|---|"]
        for rule in members:
            becomes = summary(rule, "`").replace("|", "\\|")
            lines.append(f"| `{rule.name.removeprefix('numpy.')}` | {becomes} | {_notes(rule)} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(coverage_page(load_rules()), end="")
