"""The one way to stop: Ctrl-C and SIGTERM become an exception, at a moment when all can be left whole."""

import _signal  # type: ignore[import-not-found]
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum
from time import monotonic
from types import FrameType
from typing import Any

INSISTING_SECONDS = 0.5
"""A second signal sooner than this is an echo: wrappers such as `timeout` pass on what they get themselves."""

Handler = Callable[[int, FrameType | None], Any]


class Terminated(KeyboardInterrupt):
    """SIGTERM, as a job scheduler sends it. Whatever tidies up after Ctrl-C does so after this too."""


def exit_status(interrupt: KeyboardInterrupt) -> int:
    """As shells report a death by that signal."""
    return 128 + (signal.SIGTERM if isinstance(interrupt, Terminated) else signal.SIGINT)


@contextmanager
def stopping_on_sigterm() -> Iterator[None]:
    """Within the block SIGTERM unwinds as Ctrl-C does. The process then exits, as it was asked to."""
    if not _in_main_thread() or signal.getsignal(signal.SIGTERM) is not signal.SIG_DFL:
        yield
        return

    def terminate(number: int, frame: FrameType | None) -> None:
        raise Terminated

    signal.signal(signal.SIGTERM, terminate)
    try:
        yield
    except Terminated as interrupt:
        raise SystemExit(exit_status(interrupt)) from None
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


class Stop(Enum):
    """When a signal may take effect."""

    AT_ONCE = "for work that can be undone"
    AFTERWARDS = "for work that cannot, and is sure to end"
    IF_INSISTED = "afterwards, or else at a second signal: for work that may never end"


@contextmanager
def stopping(when: Stop) -> Iterator[None]:
    """Says when signals take effect within the block. A held one does so at the end of the outermost block."""
    global _holder
    if not _in_main_thread():  # no other thread gets signals
        yield
    elif _holder:
        outer, _holder.when = _holder.when, when
        try:
            _holder.act_if_due()
            yield
        finally:
            _holder.when = outer
        _holder.act_if_due()
    else:
        holder = _Holder(when)
        try:
            _holder = holder
            holder.take_signals()
            yield
        finally:
            _holder = None
            holder.release_signals()


def is_held() -> bool:
    """Whether a signal waits for the present block to end."""
    return _holder is not None and _holder.held is not None


class _Holder:
    """One is made for each `step(1)`. So it calls `_signal`, which `signal` wraps at ten times the cost."""

    def __init__(self, when: Stop) -> None:
        self.when = when
        self._handlers: dict[int, Handler] = {}
        self.held: int | None = None
        self._held_since = 0.0
        self._insisted = False

    def take_signals(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            if callable(handler := _signal.getsignal(number)):
                self._handlers[number] = handler
                _signal.signal(number, self._receive)

    def release_signals(self) -> None:
        self.when = Stop.AFTERWARDS
        for number, handler in self._handlers.items():
            _signal.signal(number, handler)
        self._act()

    def act_if_due(self) -> None:
        if self.when is Stop.AT_ONCE or (self.when is Stop.IF_INSISTED and self._insisted):
            self._act()

    def _act(self) -> None:
        number, self.held, self._insisted = self.held, None, False
        if number:
            self._handlers[number](number, None)

    def _receive(self, number: int, frame: FrameType | None) -> None:
        if not self.held:
            self.held = number
            self._held_since = monotonic()
        self._insisted = monotonic() - self._held_since > INSISTING_SECONDS
        self.act_if_due()


_holder: _Holder | None = None


def _in_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()
