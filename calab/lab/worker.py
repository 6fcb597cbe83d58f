"""A process for users' code, which may loop for ever or crash, and can always be stopped."""

import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

from calab.errors import CalabError, CalabWarning


class Cancelled(CalabError):
    pass


class Worker:
    """Runs functions one at a time. The process is started ahead of need, so that a call pays for no imports."""

    def __init__(self, background: bool = False) -> None:
        self._background = background
        self._thread = ThreadPoolExecutor(1, "calab worker")
        self._lock = threading.Lock()
        self._epoch, self._busy, self._closed = 0, False, False
        self._start()

    def submit(self, function: Callable[..., Any], *arguments: Any, seconds: float | None = None) -> Future[Any]:
        """The function's warnings are raised again here."""
        return self._thread.submit(self._call, self._epoch, function, arguments, seconds)

    def cancel(self) -> None:
        """Ends the present call and any that wait. They raise Cancelled."""
        with self._lock:
            self._epoch += 1
            if self._busy:
                self._process.kill()

    def close(self) -> None:
        self._closed = True
        self.cancel()
        self._thread.shutdown()
        self._process.kill()
        self._process.join()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._connection, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, self._background), daemon=True)
        self._process.start()
        theirs.close()

    def _call(self, epoch: int, function: Callable[..., Any], arguments: tuple[Any, ...], seconds: float | None) -> Any:
        with self._lock:
            if epoch != self._epoch:
                raise Cancelled("cancelled")
            self._busy = True
        answer = None
        with suppress(EOFError, OSError):
            self._connection.send((function, arguments))
            answer = self._connection.recv() if self._connection.poll(seconds) else None
        with self._lock:
            self._busy, cancelled = False, epoch != self._epoch
        if answer is None or cancelled:
            self._process.kill()
            self._process.join()
            if not self._closed:
                self._start()
            raise Cancelled("cancelled") if cancelled else CalabError("the rule's process crashed, or ran out of time")
        result, error, notes = answer
        for note in notes:
            warnings.warn(CalabWarning(note), stacklevel=1)
        if error:
            raise error
        return result


def _serve(connection: Connection, background: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    if background and hasattr(os, "nice"):
        os.nice(15)
    import_module("calab.world")
    with suppress(EOFError, OSError):
        while True:
            function, arguments = connection.recv()
            result = error = None
            with warnings.catch_warnings(record=True, action="always") as caught:
                try:
                    result = function(*arguments)
                except Exception as raised:
                    error = raised if isinstance(raised, CalabError) else CalabError(repr(raised))
            notes = [str(each.message) for each in caught if each.category is CalabWarning and not background]
            connection.send((result, error, notes))


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
