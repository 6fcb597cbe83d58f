"""Workers that outlive a sweep. Starting one takes longer than most of the tests' sweeps do."""

import os
import sys
import threading

from calab.lab.worker import Cancelled, Worker

SETTLE = "import os, sys; os.chdir(folder); os.environ.clear(); os.environ.update(environment); sys.path[:] = path"


class Loan:
    """Stands in for a new `Worker`: it is in this process's folder and environment."""

    def __init__(self, idle):
        self._idle = idle
        self._calling = threading.Lock()
        self._is_over = False
        try:
            self._worker = idle.pop()
        except IndexError:
            self._worker = Worker()
        self._surroundings = dict(folder=os.getcwd(), environment=dict(os.environ), path=sys.path)

    @property
    def process_id(self):
        return self._worker.process_id

    def call(self, *arguments, **options):
        with self._calling:
            if self._is_over:
                raise Cancelled("cancelled")
            if self._surroundings:  # no sooner, as a pool closes only the workers that it has been handed
                self._worker.call(exec, SETTLE, self._surroundings)
                self._surroundings = None
            return self._worker.call(*arguments, **options)

    def close(self):
        """One that is still at work is really closed."""
        self._is_over = True
        if self._calling.locked():
            self._worker.close()
        else:
            self._idle.append(self._worker)
