"""All cells change together: a numba loop reads one frame and writes the other."""

from functools import partial
from time import perf_counter_ns

import numpy as np
from numpy.typing import NDArray

from calab.engine.threads import shares, threads_for, together
from calab.evaluators.border import joins_of
from calab.evaluators.cells import replay
from calab.evaluators.cells.arguments import Arguments, Visit
from calab.evaluators.cells.sharing import minds_order
from calab.evaluators.compiling import Compiled
from calab.evaluators.workspace import Workspace

# Generations go back and forth between two `frames`. `where` gets the step and the row, in case of a failure.
LOOP = """
def sweep(frames, joins, where, begin, end, top, bottom, first, seed, table, lutaux, {extras}):
    width = frames.shape[2] - 2
    flat = frames.reshape(2, -1)
    for step in range(begin, end):
        old = frames[step % 2]
        new = frames[1 - step % 2]
        generation = first + step
        keys = chance_keys(seed, generation)
        for join in range(len(joins)):
            flat[step % 2, joins[join, 0]] = flat[step % 2, joins[join, 1]]
        for y in range(max(top, 0), bottom):  # an index that may be negative would keep the loop from vectors
            where[0] = step
            where[1] = row = y
            bits = 0
            for x in range(width):
                column = x
                state = int64(function({arguments}) + 0)  # adding makes a None fail here, rather than in compiling
                new[y + 1, x + 1] = state
                bits |= state >> 8
            if bits:
                raise ValueError("a result was not a state")
"""


class Together:
    def __init__(self, arguments: Arguments, loop: Compiled, work: Workspace) -> None:
        self._arguments = arguments
        self._loop = loop
        self._work = work
        height, width = work.cells.shape
        self._frames = np.zeros((2, height + 2, width + 2), np.uint8)
        self._joins = joins_of(work.space)
        self._most_threads = (
            1 if minds_order(arguments.function, ["cells", *work.layers]) else min(work.threads, height)
        )
        self._threads = 1

    @property
    def is_atomic(self) -> bool:
        """The cells are written only once all has gone well, but layers are changed in place."""
        return not self._work.layers

    def advance(self, count: int) -> None:
        cells = self._work.cells
        self._frames[0, 1:-1, 1:-1] = cells
        began = perf_counter_ns()
        if self._threads == 1:
            self._sweep(self._joins, range(count), range(len(cells)))
        else:
            for step in range(count):
                self._share(step)
        if count:  # only the function knows what it costs
            self._threads = threads_for((perf_counter_ns() - began) * self._threads / count, self._most_threads)
        cells[:] = self._frames[count % 2, 1:-1, 1:-1]

    def _share(self, step: int) -> None:
        old = self._frames[step % 2].reshape(-1)
        old[self._joins[:, 0]] = old[self._joins[:, 1]]
        bands = shares(len(self._work.cells), self._threads)
        together([partial(self._sweep, self._joins[:0], range(step, step + 1), rows) for rows in bands])

    def _sweep(self, joins: NDArray[np.int64], steps: range, rows: range) -> None:
        work = self._work
        where = np.array([0, -1])
        extent = steps.start, steps.stop, rows.start, rows.stop
        try:
            self._loop(self._frames, joins, where, *extent, work.generation, *self._arguments.constants(work))
        except Exception as error:
            step, y = where.tolist()
            if y < 0 and replay.is_explained(error):
                raise
            y = max(y, 0)
            visits = (Visit(work.generation + step, x, y, x, y) for x in range(work.cells.shape[1]))
            raise replay.explained(error, self._arguments, visits, self._frames[step % 2], work, step) from error
