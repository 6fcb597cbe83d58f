"""Ctrl-C, at a moment of our choosing."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def interrupt_deferred(before: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Holds back a first Ctrl-C until the block has ended and `before` has run. A second one acts at once."""
    usual = threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGINT)
    if usual is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, lambda *_: signal.signal(signal.SIGINT, signal.default_int_handler))
    try:
        yield
    finally:
        pressed = signal.signal(signal.SIGINT, signal.default_int_handler) is signal.default_int_handler
    if pressed:
        before()
        raise KeyboardInterrupt
