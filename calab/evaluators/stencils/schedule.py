"""Which row is worked when, and where it lies meanwhile.

A pass takes a band through several steps, its *levels*, while reading and writing each row of memory only once. Every
level follows the one before it down the band, just far enough behind to find the rows that it needs. Those lie in a
ring of a few rows, which stays in the cache.

    arrays ──load──▶ ring 0 ──work──▶ ring 1 ──work──▶ ring 2 ──store──▶ the same arrays
            row y            row y − 1        row y − 2        row y − 2

The rows next to a band are loaded before any band begins. Each level then works a little less of them, so threads need
nothing from each other until the end of the pass.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from calab.engine.kernel import round_up
from calab.evaluators.stencils.recipe import Recipe
from calab.evaluators.stencils.row_code import HEADER_WORDS, Job, job_words
from calab.evaluators.workspace import Array

Rows = NDArray[np.int64]
Jobs = NDArray[np.int64]
LINE = 64
"""The bytes in a line of the cache, and more cells than any vector has."""


class Buffer:
    """Rows that begin on a line of the cache, with room on each side for a margin and a last, partial vector."""

    def __init__(self, rows: int, width: int, margin: int, kind: np.dtype[np.generic]) -> None:
        left = round_up(margin * kind.itemsize, LINE)
        # An odd number of lines keeps the rows from competing for the same places in the cache.
        self._stride = round_up(left + (width + margin + LINE // 2) * kind.itemsize, LINE) | LINE
        self._count = rows
        memory = np.zeros(rows * self._stride + LINE, np.uint8)
        first = -memory.ctypes.data % LINE + left
        self._first = memory.ctypes.data + first
        shape, strides = (rows, width + 2 * margin), (self._stride, kind.itemsize)
        self.padded: Array = np.ndarray(shape, kind, memory, first - margin * kind.itemsize, strides)

    def address(self, rows: Rows) -> Rows:
        """They go round, as in a ring."""
        return self._first + rows % self._count * self._stride


class Band:
    """The jobs of one pass over some rows: `before`, which only reads the arrays, and then `jobs`.

    With `surroundings`, the arrays are not loaded: someone has put all their rows there, with all that lies around.
    """

    def __init__(
        self,
        recipe: Recipe,
        arrays: Sequence[Array],
        own: range,
        depth: int,
        wraps: bool,
        surroundings: dict[int, Buffer],
    ) -> None:
        self._recipe = recipe
        self._arrays = arrays
        self._own = own
        self._depth = depth
        self._wraps = wraps
        self._surroundings = surroundings
        self._height, self._width = arrays[0].shape
        self._across, self._down = recipe.reach
        self._extra = depth * self._down

        self._dead = {slot: self._buffer(slot, 1) for slot in recipe.slots_read}
        self._beside = {slot: self._buffer(slot, 2 * self._extra + 1) for slot in recipe.slots_read}
        self._rings: dict[tuple[int, int], Buffer] = {}
        before, jobs = self._all_jobs()
        self.all_jobs = np.concatenate([before, jobs])
        self.before, self.jobs = np.split(self.all_jobs, [len(before)])

    def _buffer(self, slot: int, rows: int) -> Buffer:
        return Buffer(rows, self._width, self._across, self._recipe.stored[slot])

    def _all_jobs(self) -> tuple[Jobs, Jobs]:
        recipe = self._recipe
        own = self._rows(self._depth)
        loaded = own[:0] if self._surroundings else self._rows(0)
        is_own = self._is_own(loaded)
        jobs = [self._loads(loaded[is_own])]
        times = [loaded[is_own]]
        for level in range(1, self._depth + 1):
            rows = self._rows(level)
            reads = [self._place(slot, level - 1, rows + dy) for slot, dy in recipe.rows_read]
            writes = [self._place(slot, level, rows) for slot in recipe.slots_written]
            jobs.append(self._jobs(Job.WORK, rows, level - 1, reads + writes))
            times.append(rows + level * self._down)
        copies = [(self._place(slot, self._depth, own), self._home(slot, own)) for slot in recipe.slots_written]
        jobs.append(self._jobs(Job.STORE, own, 0, [address for copy in copies for address in copy]))
        times.append(own + self._extra)
        return self._loads(loaded[~is_own]), np.concatenate(jobs)[np.argsort(np.concatenate(times), kind="stable")]

    def _rows(self, level: int) -> Rows:
        """Those that a level must have. On a torus they may be counted past the edge."""
        extra = (self._depth - level) * self._down
        rows = np.arange(self._own.start - extra, self._own.stop + extra, dtype=np.int64)
        return rows[self._exists(rows)]

    def _exists(self, rows: Rows) -> NDArray[np.bool_]:
        return np.ones(rows.shape, bool) if self._wraps else (rows >= 0) & (rows < self._height)

    def _is_own(self, rows: Rows) -> NDArray[np.bool_]:
        return (rows >= self._own.start) & (rows < self._own.stop)

    def _loads(self, rows: Rows) -> Jobs:
        copies = [(self._home(slot, rows), self._place(slot, 0, rows)) for slot in self._recipe.slots_read]
        return self._jobs(Job.LOAD, rows, 0, [address for copy in copies for address in copy])

    def _jobs(self, kind: Job, rows: Rows, level: int, addresses: list[Rows]) -> Jobs:
        jobs = np.zeros((len(rows), job_words(self._recipe)), np.int64)
        jobs[:, :HEADER_WORDS] = kind, 0, level
        jobs[:, 1] = rows % self._height
        for word, column in enumerate(addresses, HEADER_WORDS):
            jobs[:, word] = column
        return jobs

    def _home(self, slot: int, rows: Rows) -> Rows:
        array = self._arrays[slot]
        return np.asarray(array.ctypes.data + rows % self._height * array.strides[0])

    def _place(self, slot: int, level: int, rows: Rows) -> Rows:
        """Where rows of a slot are to be found after so many levels."""
        changes = slot in self._recipe.slots_written
        level *= changes
        if level == 0 and self._surroundings:
            return self._surroundings[slot].address(rows + self._down)
        if (slot, level) not in self._rings:
            last_reader = 1 if changes else self._depth
            kept = 1 if level == self._depth else (last_reader + 1) * self._down + 1
            self._rings[slot, level] = self._buffer(slot, kept)
        places = self._rings[slot, level].address(rows)
        if level == 0:
            beside = rows - np.where(rows < self._own.start, self._own.start, self._own.stop)  # those above count back
            places = np.where(self._is_own(rows), places, self._beside[slot].address(beside))
        return np.where(self._exists(rows), places, self._dead[slot].address(rows)) if slot in self._dead else places
