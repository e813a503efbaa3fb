"""Every example of every rule gives the same result under NumPy and, converted, under torch."""

import pytest

from tests.rules.example import Example, entries
from tests.rules.harness import faults

ENTRIES = {
    name: rule
    for name, rule in entries().items()
    if rule.forms or rule.helper or "examples" in rule.entry
    if not name.partition("::")[2].startswith("np2torch.")
}
SHOWN = 4


@pytest.mark.parametrize("rule", ENTRIES.values(), ids=ENTRIES)
def test_rule(rule):
    assert rule.entry.get("examples"), "a rule that rewrites needs examples"
    reports = []
    for spec in rule.entry["examples"]:
        found = faults(rule, Example(spec))
        reports += found[:SHOWN]
        if len(found) > SHOWN:
            reports.append(f"  ... and in {len(found) - SHOWN} more cases")
    if reports:
        pytest.fail("\n".join(reports), pytrace=False)
