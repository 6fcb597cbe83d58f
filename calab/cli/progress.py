"""A progress bar on stderr, for work that turns out to be long."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic
from typing import Any

from calab.interrupts import exit_status

QUIET_SECONDS = 1.0


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function of how much is done and of the total."""
    began = monotonic()
    bar: Any = None

    def report(done: int, total: int) -> None:
        nonlocal bar
        if bar is None and done < total and monotonic() - began > QUIET_SECONDS:
            from rich.console import Console
            from rich.progress import MofNCompleteColumn, Progress

            columns = (*Progress.get_default_columns(), MofNCompleteColumn())
            bar = stack.enter_context(Progress(*columns, console=Console(stderr=True), refresh_per_second=4))
            bar.add_task(title)
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done, total=total)

    with ExitStack() as stack:
        yield report


@contextmanager
def on_interrupt(message: Callable[[], str]) -> Iterator[None]:
    """After Ctrl-C or SIGTERM, says where the work stands and exits."""
    try:
        yield
    except KeyboardInterrupt as interrupt:
        print(f"calab: {message()}", file=sys.stderr)
        raise SystemExit(exit_status(interrupt)) from None
