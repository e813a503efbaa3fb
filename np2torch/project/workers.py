"""Runs one job for each file: here if there is little to do, else in capped worker processes."""

import contextlib
import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from np2torch.project.errors import Refusal

# In characters of source. Below the first, starting processes costs more than it saves. Above the
# second, a file could exhaust the machine, so it gets a process even with one job.
_WORTH_A_POOL = 60_000
_WORTH_A_CAP = 200_000
MAX_CPU_SECONDS = 120
MAX_MEMORY_BYTES = 4 << 30


@dataclass(frozen=True)
class Job:
    name: str
    size: int
    run: Callable[[], Any]  # picklable


class Workers:
    """Processes last until `close`, since a file's next job goes to the one that has its tree."""

    def __init__(self, count: int) -> None:
        self._count = count or _cores()
        self._processes: dict[Any, Any] = {}  # by our end of the pipe
        self._homes: dict[str, Any] = {}  # by the name of a job

    def run(self, jobs: list[Job]) -> Iterator[tuple[Job, Any]]:
        """Each job with its result, or with a `Refusal` if its process died, in any order."""
        sizes = [job.size for job in jobs]
        is_shared = min(self._count, len(jobs)) > 1 and sum(sizes) > _WORTH_A_POOL
        if is_shared or max(sizes, default=0) > _WORTH_A_CAP:
            return self._in_processes(jobs)
        return _in_this_process(jobs)

    def close(self) -> None:
        while self._processes:
            connection, process = self._processes.popitem()
            process.kill()
            process.join()
            connection.close()

    def _start(self) -> Any:
        import multiprocessing

        context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs, ours), daemon=True)
        process.start()
        theirs.close()
        self._processes[ours] = process
        return ours

    def _in_processes(self, jobs: list[Job]) -> Iterator[tuple[Job, Any]]:
        # The standard pools cannot say which job killed a worker, nor go on without it.
        from multiprocessing.connection import wait

        waiting: dict[Any, list[Job]] = {}  # by home
        for job in sorted(jobs, key=lambda job: job.size):  # the largest is taken first
            waiting.setdefault(self._homes.get(job.name), []).append(job)
        running: dict[Any, Job] = {}
        while waiting or running:
            while waiting and len(running) < self._count:
                idle = [each for each in self._processes if each not in running]
                connection = max(idle, key=waiting.__contains__) if idle else self._start()
                running[connection] = job = _next_job(waiting, connection)
                self._homes[job.name] = connection
                with contextlib.suppress(ConnectionError):  # then `recv` tells of its death
                    connection.send(job.run)
            ready: list[Any] = wait(list(running))
            for connection in ready:
                yield running.pop(connection), self._result(connection)

    def _result(self, connection: Any) -> Any:
        try:
            return connection.recv()
        except (EOFError, ConnectionError):
            process = self._processes.pop(connection)
            process.join()
            connection.close()
            return _death(process.exitcode)


def _in_this_process(jobs: list[Job]) -> Iterator[tuple[Job, Any]]:
    for number, job in enumerate(jobs):
        if number:
            _collect_garbage()
        yield job, job.run()


def _collect_garbage() -> None:
    """Cheapest straight after a job, while its objects are still in the processor's cache."""
    gc.collect(0)


def _next_job(waiting: dict[Any, list[Job]], worker: Any) -> Job:
    """One of the worker's own while they last, then one from the longest queue."""
    home = worker if worker in waiting else max(waiting, key=lambda home: len(waiting[home]))
    job = waiting[home].pop()
    if not waiting[home]:
        del waiting[home]
    return job


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _death(exit_code: int) -> Refusal:
    if sys.platform != "win32" and exit_code == -signal.SIGPROF:
        return Refusal("too-large", f"The file is over the limit of {MAX_CPU_SECONDS} CPU seconds.")
    message = f"The process working on this file died (status {exit_code}), perhaps out of memory."
    return Refusal("internal-error", message)


def _serve(connection: Any, parents_end: Any) -> None:
    parents_end.close()  # so that this process sees the parent go
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _cap_memory()
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            run = connection.recv()
            if sys.platform != "win32":
                signal.setitimer(signal.ITIMER_PROF, MAX_CPU_SECONDS)
            connection.send(run())
            _collect_garbage()


def _cap_memory() -> None:
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(OSError, ValueError):  # a lower limit is already in force
            # A forked worker starts with all that its parent had mapped.
            with open("/proc/self/statm") as usage:
                inherited = int(usage.read().split()[5]) * resource.getpagesize()
            limit = inherited + MAX_MEMORY_BYTES
            resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))
