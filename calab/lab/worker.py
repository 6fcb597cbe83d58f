"""A process for users' code, which may loop for ever or crash, and can always be stopped.

It is a plain subprocess that speaks pickle over its pipes. So a script needs no `__main__` guard, and it can be
started from within a cluster's worker, which multiprocessing forbids.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from queue import Empty, SimpleQueue
from typing import IO, Any

from calab.errors import CalabError, CalabWarning

_reports: IO[bytes] | None = None


class Cancelled(CalabError):
    pass


class Lost(CalabError):
    """The process crashed, or fell silent."""


class Worker:
    """Runs functions one at a time. The process is started ahead of need, so that a call pays for no imports."""

    def __init__(self, background: bool = False) -> None:
        self._background = background
        self._thread = ThreadPoolExecutor(1, "calab worker")
        self._lock = threading.Lock()
        self._epoch, self._busy, self._closed = 0, False, False
        self._start()

    def call(
        self,
        function: Callable[..., Any],
        *arguments: Any,
        seconds: float | None = None,
        listen: Callable[[Any], None] = lambda news: None,
        epoch: int | None = None,
    ) -> Any:
        """The function's result. `listen` gets what it passes to `report`, and `seconds` limits its silences."""
        with self._lock:
            if self._closed or epoch not in (None, self._epoch):
                raise Cancelled("cancelled")
            self._busy, epoch = True, self._epoch
        kind, cause = "lost", "crashed"
        try:
            with suppress(OSError):
                _send(self._process.stdin, pickle.dumps((function, arguments)))
                while (message := self._inbox.get(timeout=seconds))[0] == "news":
                    listen(message[1])
                kind = message[0]
        except Empty:
            cause = f"was stopped after {seconds:g} seconds without progress"
        finally:
            with self._lock:
                self._busy, cancelled = False, epoch != self._epoch
            if kind == "lost" or cancelled:
                self._stop()
                if not self._closed:
                    self._start()
        if kind == "lost" or cancelled:
            raise Cancelled("cancelled") if cancelled else Lost(f"the rule's process {cause}")
        result, error, notes = message[1]
        for note in notes:
            warnings.warn(CalabWarning(note), stacklevel=1)
        if error:
            raise error
        return result

    def submit(self, function: Callable[..., Any], *arguments: Any, seconds: float | None = None) -> Future[Any]:
        """`call`, without waiting."""
        return self._thread.submit(self.call, function, *arguments, seconds=seconds, epoch=self._epoch)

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
        self._stop()

    def _start(self) -> None:
        command = [sys.executable, "-P", "-c", f"import {__name__} as worker; worker.serve({self._background})"]
        # Workers are there to fill the cores, so a library's own threads would only get in their way.
        environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        self._inbox: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        inbox = self._inbox
        _receive(self._process.stdout, inbox.put, at_end=lambda: inbox.put(("lost", None)))

    def _stop(self) -> None:
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            assert self._process.stdin
            self._process.stdin.close()


def report(news: Any = None) -> None:
    """From a function in a worker: hands something to the caller at once, which also shows that it is alive."""
    _send(_reports, ("news", news))


def serve(background: bool) -> None:
    global _reports
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests, _reports = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # so that a rule's input() and print() cannot disturb the pipes
    os.dup2(2, 1)
    inbox: SimpleQueue[bytes] = SimpleQueue()
    _receive(requests, inbox.put, at_end=lambda: os._exit(0))  # it goes when its parent does, however busy
    if background and hasattr(os, "nice"):
        os.nice(15)
    import_module("calab.world")
    while True:
        request, result, error = inbox.get(), None, None
        with warnings.catch_warnings(record=True, action="always") as caught:
            try:
                function, arguments = pickle.loads(request)
                result = function(*arguments)
            except Exception as raised:
                error = raised if isinstance(raised, CalabError) else CalabError(repr(raised))
        notes = {str(each.message) for each in caught if each.category is CalabWarning and not background}
        _send(_reports, ("done", (result, error, notes)))


def _send(pipe: IO[bytes] | None, message: Any) -> None:
    assert pipe
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _receive(pipe: IO[bytes] | None, deliver: Callable[[Any], None], at_end: Callable[[], None]) -> None:
    def listen() -> None:
        assert pipe
        with pipe, suppress(Exception):
            while True:
                deliver(pickle.load(pipe))
        at_end()

    threading.Thread(target=listen, daemon=True).start()
