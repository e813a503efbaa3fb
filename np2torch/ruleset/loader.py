"""Finding the tables and joining them into one set of rules."""

import contextlib
import hashlib
import json
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from np2torch import __version__
from np2torch.project.cache import cache_folder
from np2torch.ruleset.errors import RuleError
from np2torch.ruleset.rule import MEMBER_PREFIX, Rule

Table = dict[str, dict[str, Any]]


class RuleSet:
    def __init__(self) -> None:
        self._entries: dict[str, tuple[dict[str, Any], str]] = {}
        self._rules: dict[str, Rule | None] = {}

    def add(self, table: Table, file: str, override: bool) -> None:
        """Take in a validated table. All tables come before the first look-up."""
        for key, entry in table.items():
            for name in (key, *entry.get("also", ())):
                if not override and name in self._entries:
                    other = self._entries[name][1]
                    raise RuleError(file, key, f"`{name}` is already defined in {other}")
                self._entries[name] = entry, file

    def get(self, name: str) -> Rule | None:
        if name not in self._rules:
            found, prefix = self._entries.get(name), name
            while found is None and "." in prefix:
                prefix = prefix.rpartition(".")[0]
                found = self._entries.get(f"{prefix}.*")
            self._rules[name] = Rule(name, *found) if found else None
        return self._rules[name]

    def names(self) -> list[str]:
        return sorted(self._entries)

    def _members(self, called: bool) -> frozenset[str]:
        return frozenset(
            name.removeprefix(MEMBER_PREFIX)
            for name, (entry, _) in self._entries.items()
            if name.startswith(MEMBER_PREFIX) and ("signature" in entry) == called
        )

    @cached_property
    def methods(self) -> frozenset[str]:
        return self._members(called=True)

    @cached_property
    def attributes(self) -> frozenset[str]:
        return self._members(called=False)

    @cached_property
    def _namespaces(self) -> frozenset[str]:
        found = set()
        for name in self._entries:
            while (name := name.rpartition(".")[0]) and name not in found:
                found.add(name)
        return frozenset(found)

    def is_namespace(self, name: str) -> bool:
        """Whether some rule's name lies under this one, as `numpy.linalg.inv` does."""
        return name in self._namespaces


def shipped_tables() -> list[Path]:
    package = Path(__file__).parent.parent
    in_wheel = package / "rules"
    tables = sorted((in_wheel if in_wheel.is_dir() else package.parent / "rules").glob("*.yaml"))
    if not tables:
        raise RuleError(str(in_wheel), None, "the rule tables are missing; reinstall np2torch")
    return tables


@cache
def load_rules(extra_files: tuple[str, ...] = ()) -> RuleSet:
    """The shipped rules, then those of the user's files, which add to them or override them."""
    rules = RuleSet()
    for path in shipped_tables():
        rules.add(load_table(path), str(path), override=False)
    for file in extra_files:
        rules.add(load_table(Path(file)), file, override=True)
    return rules


def load_table(path: Path) -> Table:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise RuleError(str(path), None, f"cannot be read: {error.strerror}") from error
    cached = _cache_file(content)
    table = _recall(cached)
    if table is None:
        # YAML and validation cost a hundred times as much as the cached copy.
        from np2torch.ruleset.validation import read_table

        table = read_table(content, str(path))
        _remember(cached, table)
    return table


def _cache_file(content: bytes) -> str:
    digest = hashlib.sha256(__version__.encode() + content).hexdigest()
    return str(cache_folder() / "rules" / digest)


def _checksum(payload: bytes) -> bytes:
    return hashlib.sha256(payload).hexdigest().encode()


def _recall(file: str) -> Table | None:
    try:
        checksum, _, payload = Path(file).read_bytes().partition(b"\n")
    except OSError:
        return None
    return json.loads(payload) if checksum == _checksum(payload) else None


def _remember(file: str, table: Table) -> None:
    """A write that is cut short, or races with another, fails the checksum and is made again."""
    payload = json.dumps(table, default=str).encode()
    with contextlib.suppress(OSError):  # without a cache, loading is only slower
        Path(file).parent.mkdir(parents=True, exist_ok=True)
        Path(file).write_bytes(_checksum(payload) + b"\n" + payload)
