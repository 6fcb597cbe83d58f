"""calab's own threads, for machine code that releases the GIL."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context
from functools import cache

from calab.interrupts import Stop, stopping

MEETING_NS = 150_000
"""Work that a thread needs between meetings for them to be worth their cost."""


def available_threads() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def threads_for(work_ns: float, most: int) -> int:
    """How many threads so much work between two meetings keeps busy."""
    return max(1, min(most, int(work_ns / MEETING_NS)))


def shares(rows: int, count: int) -> list[range]:
    """The rows in so many bands, of nearly one size."""
    return [range(rows * i // count, rows * (i + 1) // count) for i in range(count)]


def together(jobs: Sequence[Callable[[], object]]) -> None:
    """Runs each on a thread, the first on this one. All have ended before it returns, or raises the first failure."""
    if len(jobs) == 1:
        jobs[0]()
        return
    with stopping(Stop.AFTERWARDS):  # a helper left running would write into whatever comes next
        helpers = [_pool(os.getpid()).submit(copy_context().run, job) for job in jobs[1:]]
        try:
            jobs[0]()
        finally:
            wait(helpers)
        for helper in helpers:
            helper.result()


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One per process, because a forked child inherits a pool but none of its threads."""
    return ThreadPoolExecutor(max(available_threads(), 8), "calab")
