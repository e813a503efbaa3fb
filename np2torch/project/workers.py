"""Runs one job for each file: here if there is little to do, else in capped worker processes."""

import contextlib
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


def run_jobs(jobs: list[Job], workers: int) -> Iterator[tuple[Job, Any]]:
    """Each job with its result, or with a `Refusal` if its process died, in any order."""
    sizes = [job.size for job in jobs]
    workers = min(workers or _cores(), len(jobs))
    if (workers > 1 and sum(sizes) > _WORTH_A_POOL) or max(sizes, default=0) > _WORTH_A_CAP:
        return _in_processes(jobs, workers)
    return ((job, job.run()) for job in jobs)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _in_processes(jobs: list[Job], workers: int) -> Iterator[tuple[Job, Any]]:
    # The standard pools cannot say which job killed a worker, nor go on without it.
    import multiprocessing
    from multiprocessing.connection import wait

    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    waiting = sorted(jobs, key=lambda job: job.size)  # the largest is taken first
    processes: dict[Any, Any] = {}
    running: dict[Any, Job] = {}
    idle: list[Any] = []
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                if not idle:
                    ours, theirs = context.Pipe()
                    process = context.Process(target=_serve, args=(theirs, ours), daemon=True)
                    process.start()
                    theirs.close()
                    processes[ours] = process
                    idle.append(ours)
                connection = idle.pop()
                running[connection] = waiting.pop()
                connection.send(running[connection].run)
            ready: list[Any] = wait(list(running))
            for connection in ready:
                job = running.pop(connection)
                try:
                    result = connection.recv()
                    idle.append(connection)
                except (EOFError, ConnectionError):
                    processes[connection].join()
                    result = _death(processes[connection].exitcode)
                yield job, result
    finally:
        for connection, process in processes.items():
            process.kill()
            process.join()
            connection.close()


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


def _cap_memory() -> None:
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(OSError, ValueError):  # a lower limit is already in force
            # A forked worker starts with all that its parent had mapped.
            with open("/proc/self/statm") as usage:
                inherited = int(usage.read().split()[5]) * resource.getpagesize()
            limit = inherited + MAX_MEMORY_BYTES
            resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))
