"""Time spent in making machine code, so that a figure for stepping can leave it out."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter


class _Account(threading.local):
    seconds, depth, since = 0.0, 0, 0.0


_account = _Account()


def begin() -> None:
    if not _account.depth:
        _account.since = perf_counter()
    _account.depth += 1


def end() -> None:
    _account.depth -= 1
    if not _account.depth:
        _account.seconds += perf_counter() - _account.since


@contextmanager
def preparing() -> Iterator[None]:
    """A block, or as a decorator a function, that compiles."""
    begin()
    try:
        yield
    finally:
        end()


def working_clock() -> float:
    """Like `perf_counter`, but it stands still while this thread compiles."""
    return perf_counter() - _account.seconds
