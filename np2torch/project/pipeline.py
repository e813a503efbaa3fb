"""Summarises every file of a project, then translates the selected ones."""

from collections.abc import Callable
from functools import partial
from typing import Any

from np2torch.model import Translation, Unit
from np2torch.project.cache import Cache, digest
from np2torch.project.errors import Refusal
from np2torch.project.jobs import as_translation, imports_only, preload, summary_of, translation_of
from np2torch.project.settings import Settings
from np2torch.project.workers import Job, Workers
from np2torch.syntax.shelf import SHELF

Progress = Callable[[str, int, int], None]  # the stage, files done, files in all
# Raises a Refusal if a file's new text cannot be saved.
Acceptor = Callable[[str, Translation], None]


class Pipeline:
    def __init__(self, settings: Settings, cache: Cache, progress: Progress | None) -> None:
        self._options = settings.options
        self._workers = Workers(settings.jobs)
        self._cache = cache
        self._progress = progress

    def run(
        self, units: dict[str, Unit], selected: set[str], accept: Acceptor
    ) -> dict[str, Translation | Refusal]:
        """The outcome for each selected path."""
        try:
            return self._outcomes(units, selected, accept)
        finally:
            self._workers.close()
            SHELF.clear()

    def _outcomes(
        self, units: dict[str, Unit], selected: set[str], accept: Acceptor
    ) -> dict[str, Translation | Refusal]:
        from np2torch.analysis.summary import Summary
        from np2torch.analysis.surroundings import ProjectIndex

        results = self._summaries("Reading", units)
        refused = {path: result for path, result in results.items() if isinstance(result, Refusal)}
        results |= self._summaries("Salvaging", {p: imports_only(units[p]) for p in refused})
        summaries = {
            path: Summary.from_json(results[path])
            for path in sorted(results)
            if not isinstance(results[path], Refusal)
        }
        # A file that fails stays a NumPy caller, which changes what the others may assume of it.
        while True:
            remaining = selected - refused.keys()
            outcomes = self._translations(ProjectIndex(summaries, remaining), units, remaining)
            for path, outcome in outcomes.items():
                try:
                    if isinstance(outcome, Refusal):
                        raise outcome
                    accept(path, outcome)
                except Refusal as refusal:
                    refused[path] = refusal
            if remaining.isdisjoint(refused):
                return outcomes | {path: refused[path] for path in selected - remaining}

    def _summaries(self, stage: str, units: dict[str, Unit]) -> dict[str, Any]:
        work = {
            path: (_fingerprint(unit), partial(summary_of, unit, self._options))
            for path, unit in units.items()
        }
        return self._compute(stage, units, work)

    def _translations(
        self, index: Any, units: dict[str, Unit], paths: set[str]
    ) -> dict[str, Translation | Refusal]:
        outcomes: dict[str, Translation | Refusal] = {}
        work = {}
        for path in sorted(paths):
            unit = units[path]
            if index.needs_translation(path):
                surroundings = index.surroundings(path)
                key = _fingerprint(unit) + surroundings.digest()
                work[path] = key, partial(translation_of, unit, surroundings, self._options)
            else:
                outcomes[path] = Translation(unit.text)
        for path, result in self._compute("Converting", units, work).items():
            failed = isinstance(result, Refusal)
            outcomes[path] = result if failed else as_translation(units[path], result)
        return outcomes

    def _compute(
        self, stage: str, units: dict[str, Unit], work: dict[str, tuple[str, Any]]
    ) -> dict[str, Any]:
        """Results by path, from the cache where its key matches."""
        results, jobs = {}, []
        for path, (key, run) in work.items():
            match self._cache.get(f"{stage} {path}", key):
                case {"result": result}:
                    results[path] = result
                case {"refusal": arguments}:
                    results[path] = Refusal(*arguments)
                case _:
                    jobs.append(Job(path, len(units[path].text), run))
        if len(jobs) > 1:
            preload(self._options)
        for done, (job, result) in enumerate(self._workers.run(jobs), 1):
            results[job.name] = result
            name, key = f"{stage} {job.name}", work[job.name][0]
            if not isinstance(result, Refusal):
                self._cache.put(name, key, {"result": result})
            elif result.code == "parse-error":  # other refusals may depend on the machine
                self._cache.put(name, key, {"refusal": result.args})
            if self._progress:
                self._progress(stage, done, len(jobs))
        return results


def _fingerprint(unit: Unit) -> str:
    facts = {name: value for name, value in vars(unit).items() if name not in ("text", "profile")}
    profile = unit.profile and [
        (name, measured.hot, measured.slower, sorted(measured.array_parameters))
        for name, measured in sorted(unit.profile.items())
    ]
    return digest(unit.text, repr(facts), repr(profile))
