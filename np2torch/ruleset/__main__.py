"""`python -m np2torch.ruleset FILE...` lists the faults of tables that are to join rules/."""

import sys
from pathlib import Path

from np2torch.ruleset.errors import RuleError
from np2torch.ruleset.loader import RuleSet, load_table, shipped_tables
from np2torch.ruleset.validation import check_table


def faults(paths: list[Path]) -> list[RuleError]:
    """Each file stands in for the shipped table of its name, and must not clash with the rest."""
    rules, found = RuleSet(), []
    replaced = {path.name for path in paths}
    for path in shipped_tables():
        try:
            if path.name not in replaced:
                rules.add(load_table(path), str(path), override=False)
        except RuleError as error:
            found.append(error)
    for path in paths:
        try:
            table, problems = check_table(path.read_bytes(), str(path))
        except OSError as error:
            table, problems = {}, [RuleError(str(path), None, f"cannot be read: {error.strerror}")]
        found += problems
        unsound = {problem.entry for problem in problems}
        for name, entry in table.items():
            try:
                if str(name) not in unsound:
                    rules.add({name: entry}, str(path), override=False)
            except RuleError as error:
                found.append(error)
    return found


def main(files: list[str]) -> int:
    found = faults([Path(file) for file in files] or shipped_tables())
    for fault in found:
        print(fault, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
