"""Works out a conversion without writing to the project."""

import contextlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from np2torch.model import Translation, Unit
from np2torch.project.cache import Cache
from np2torch.project.documents import Document, as_document, read_document
from np2torch.project.errors import ProjectError, Refusal
from np2torch.project.files import HELPER_MODULE, MAX_UNMARKED_FILES, project_sources, select
from np2torch.project.helpers import helper_change
from np2torch.project.jobs import is_valid
from np2torch.project.layout import Layout, depends_on_torch
from np2torch.project.namespaces import with_namespaces
from np2torch.project.pipeline import Pipeline, Progress
from np2torch.project.plan import Change, Plan
from np2torch.project.root import find_root
from np2torch.project.settings import Settings, load_settings
from np2torch.report.findings import Finding
from np2torch.report.ignores import without_ignored

_MAY_USE_ARRAYS = re.compile(r"numpy|scipy|torch|pylab|ndarray|\bnp\b|import\s*\*", re.IGNORECASE)
_QUICK_CHECK_CHARACTERS = 200_000


def plan_conversion(
    paths: Sequence[Path],
    overrides: Mapping[str, Any],
    *,
    content: bytes | None = None,
    output: Path | None = None,
    progress: Progress | None = None,
) -> Plan:
    """`content` stands in for the one path, and carries its own helpers. `output` is not read."""
    if not paths:
        raise ProjectError("No paths were given.")
    for path in paths:
        if content is None and not (path.is_file() or path.is_dir()):
            raise ProjectError(f"{path} is not a file or a folder.")
    paths = [path.resolve() for path in paths]
    root = find_root(paths)
    settings = load_settings(root, overrides)
    _check_rules(settings)
    planner = _Planner(Plan(root, settings), content, output and output.resolve(), progress)
    return planner.run(paths)


def _check_rules(settings: Settings) -> None:
    if settings.rules:
        from np2torch.ruleset.errors import RuleError
        from np2torch.ruleset.loader import load_rules

        load_rules.cache_clear()  # the files may have been edited since this process read them
        try:
            load_rules(settings.rules)
        except RuleError as error:
            raise ProjectError(str(error)) from error


class _Planner:
    def __init__(
        self, plan: Plan, content: bytes | None, output: Path | None, progress: Progress | None
    ) -> None:
        self._plan, self._content, self._output, self._progress = plan, content, output, progress
        self._layout = Layout(plan.root)
        self._documents: dict[str, Document] = {}  # of the selected files
        self._units: dict[str, Unit] = {}
        self._encoded: dict[str, bytes] = {}

    def run(self, paths: list[Path]) -> Plan:
        plan = self._plan
        selection = select(plan.root, paths, plan.settings.exclude, self._output)
        plan.given = sorted(selection.given)
        plan.excluded = sorted(map(plan.name, selection.excluded))
        for link in selection.links_outside:
            message = f"This links to {link.resolve()}, outside the project, so it was skipped."
            self._report(Finding(plan.name(link), 1, 1, "link-outside-project", "note", message))
        for file in sorted(selection.selected):
            self._read_selected(file)
        if plan.settings.profile or plan.settings.only_faster:
            self._apply_profile()
        if self._has_nothing_to_convert():
            plan.functions = {name: [] for name in self._documents}
        else:
            self._read_callers(selection.selected, selection.excluded)
            self._convert()
        plan.changes.sort(key=lambda change: change.path)
        plan.findings = sorted(set(plan.findings))
        plan.failed.sort()
        plan.needs_torch_dependency = bool(plan.changes) and not depends_on_torch(plan.root)
        return plan

    def _read_selected(self, file: Path) -> None:
        name, content = self._plan.name(file), self._content
        try:
            document = read_document(file) if content is None else as_document(file, content)
        except Refusal as refusal:
            self._refuse(name, refusal)
            return
        unit = self._layout.unit(file, document.text)
        self._documents[name] = document
        self._units[name] = unit if content is None else replace(unit, package=None)

    def _apply_profile(self) -> None:
        from np2torch.verify.profiles import profile_reader

        read = profile_reader(self._plan.root, self._plan.settings)
        for name, unit in self._units.items():
            reading = read(unit)
            self._units[name] = replace(unit, profile=reading.measurements)
            for finding in without_ignored(name, unit.text, reading.findings):
                self._report(finding)

    def _has_nothing_to_convert(self) -> bool:
        """If no selected file names an array library, no new tensor can reach any of them."""
        return not self._plan.settings.rules and all(
            len(unit.text) < _QUICK_CHECK_CHARACTERS
            and not _MAY_USE_ARRAYS.search(unit.text)
            and is_valid(unit.text)
            for unit in self._units.values()
        )

    def _read_callers(self, selected: set[Path], excluded: set[Path]) -> None:
        plan = self._plan
        sources, cut_short = project_sources(plan.root, selected, self._output)
        if cut_short:
            message = (
                f"{plan.root} holds over {MAX_UNMARKED_FILES:,} files and is not marked as a "
                "project, so callers were looked for only beside the given files."
            )
            self._report(Finding(min(self._units), 1, 1, "unseen-callers", "warning", message))
        for file in (sources | excluded) - selected:
            with contextlib.suppress(Refusal):  # not this run's business
                self._units[plan.name(file)] = self._layout.unit(file, read_document(file).text)

    def _convert(self) -> None:
        plan = self._plan
        cache = Cache(plan.root, plan.settings.options, plan.settings.cache)
        pipeline = Pipeline(plan.settings, cache, self._progress)
        outcomes = pipeline.run(with_namespaces(self._units), set(self._documents), self._encode)
        for name, outcome in sorted(outcomes.items()):
            if isinstance(outcome, Refusal):
                self._refuse(name, outcome)
            else:
                self._record(name, outcome)
        for file, names in plan.helpers.items():
            if change := helper_change(file, names, cache):
                plan.changes.append(change)

    def _encode(self, name: str, translation: Translation) -> None:
        document = self._documents[name]
        same = translation.text == document.text
        self._encoded[name] = document.data if same else document.encode(translation.text)

    def _record(self, name: str, translation: Translation) -> None:
        plan, document = self._plan, self._documents[name]
        file = plan.root / name
        plan.functions[name] = translation.functions
        if self._encoded[name] != document.data:
            plan.changes.append(Change(file, document.data, self._encoded[name]))
        uses_helpers = translation.helpers or HELPER_MODULE.removesuffix(".py") in translation.text
        if uses_helpers and self._units[name].package:
            helper_file = self._layout.helper_file(file)
            assert helper_file is not None
            plan.helpers.setdefault(helper_file, set()).update(translation.helpers)
        for finding in without_ignored(name, document.text, translation.findings):
            self._report(finding)

    def _refuse(self, name: str, refusal: Refusal) -> None:
        self._plan.failed.append(name)
        line, column = max(refusal.line, 1), max(refusal.column, 1)
        self._report(Finding(name, line, column, refusal.code, "error", refusal.message))

    def _report(self, finding: Finding) -> None:
        if finding.severity != "error" and finding.code in self._plan.settings.ignore:
            return
        if document := self._documents.get(finding.path):
            line, source, label = document.locate(finding.line)
            message = f"In {label}: {finding.message}" if label else finding.message
            finding = replace(finding, line=line, message=message)
            self._plan.source_lines[finding] = source
        self._plan.findings.append(finding)
