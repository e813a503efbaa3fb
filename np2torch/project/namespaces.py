"""Modules that are imported through folders with no `__init__.py`, as in `from lib.util import f`.

Nothing on the disk says that such a folder is part of a module's name. Only the imports do.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePosixPath

from np2torch.model import Unit

_IMPORT = re.compile(r"\n[ \t]*(?:from +([\w.]+) +)?import +(\([^()]*\)|(?:\\\r?\n|[^\n#])*)")


def with_namespaces(units: dict[str, Unit]) -> dict[str, Unit]:
    by_folder: dict[tuple[str, ...], list[Unit]] = {}
    for unit in units.values():
        depth = unit.module.count(".") + 1 + unit.is_package
        if unit.path.endswith(".py") and (folder := PurePosixPath(unit.path).parts[:-depth]):
            by_folder.setdefault(folder, []).append(unit)
    imported = _imported_names(units.values()) if by_folder else set()
    named = dict(units)
    for folder, members in by_folder.items():
        tops = {unit.module.partition(".")[0] for unit in members}
        suffixes = (".".join(folder[start:]) for start in range(len(folder)))
        used = [name for name in suffixes if any(f"{name}.{top}" in imported for top in tops)]
        if not used:
            continue
        has_one_name = len(used) == 1 and imported.isdisjoint(tops)
        # A package's helper module is found by counting the parts of the name.
        renamable = has_one_name and not any(unit.package for unit in members)
        for unit in members:
            if renamable:
                named[unit.path] = replace(unit, module=f"{used[0]}.{unit.module}")
            else:  # callers that use the longer name will not be seen
                named[unit.path] = replace(unit, installable=True)
    return named


def _imported_names(units: Iterable[Unit]) -> set[str]:
    """Each dotted name that is imported, and its leading parts."""
    statements = {found for unit in units for found in _IMPORT.findall("\n" + unit.text)}
    imported: set[str] = set()
    for source, names in statements:
        for name in re.findall(r"[\w.*]+", re.sub(r"\bas +\w+|#.*", "", names)):
            parts = (f"{source}.{name}" if source else name).split(".")
            imported.update(".".join(parts[:end]) for end in range(1, len(parts) + 1))
    return imported
