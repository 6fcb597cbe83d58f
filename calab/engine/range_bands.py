"""One world's cells under a `RangeKernel`, in a band of rows for each thread."""

import numpy as np

from calab.engine.automaton import Cells
from calab.engine.range_kernel import RangeKernel
from calab.engine.threads import shares, threads_for, together
from calab.space import Edges, Space, Window, bounds_of

FEW_CELLS = 1 << 19
"""Fewer are stepped sooner than it is found out which of them can change."""
_CELL_NS = 0.25


class RangeBands:
    """It steps the cells of a bounded space in place."""

    def __init__(self, kernel: RangeKernel, space: Space, cells: Cells, threads: int = 1) -> None:
        self._kernel = kernel
        self._space = space
        self._cells = cells
        self._threads = threads
        law = kernel.law
        self._seeks_islands = cells.size >= FEW_CELLS and not (law.state_weights[0] or law.amid_its_own(0))
        self._island: Window | None = None
        self._bands: list[_Band] = []

    def step(self, generation: int) -> None:
        island = self._find_island() if self._seeks_islands else None
        if island != self._island or not self._bands:
            self._bands = self._divide(island)
            self._island = island
        for band in self._bands:  # all of them first, as each changes what the next one sees
            band.look_beyond(generation)
        together([band.step for band in self._bands])

    def _find_island(self) -> Window | None:
        """All that can change, if that is clear of the edges. On the open plane it is often far less than the box."""
        if self._cells[0].any() or not (bounds := bounds_of(self._cells)):
            return None
        island = bounds.grown(*self._kernel.law.reach)
        return island if self._space.whole.holds(island) else None

    def _divide(self, island: Window | None) -> list["_Band"]:
        window = island or self._space.whole
        across, down = self._kernel.law.reach
        most_threads = min(self._threads, window.height // (2 * down))  # each reads two reaches of others' rows
        bands = []
        for rows in shares(window.height, threads_for(window.area * _CELL_NS, most_threads)):
            own = window._replace(y=window.y + rows.start, height=len(rows))
            sides = own.border(0 if island else across, down)
            empty_rows = 2 * down if island and not rows.start else 0
            bands.append(_Band(self._kernel, self._space, self._cells, own, sides, empty_rows))
        return bands


class _Band:
    """All is laid out once, since for a small world that takes longer than a generation does."""

    def __init__(
        self, kernel: RangeKernel, space: Space, cells: Cells, own: Window, sides: list[Window], empty_rows: int
    ) -> None:
        self._space = space
        beyond = [np.zeros((side.height, side.width), np.uint8) for side in sides]
        self._filled = beyond if space.edges is Edges.BACKGROUND else []
        self._copies = [
            (array[place], source)
            for array, side in zip(beyond, sides, strict=True)
            for place, source in space.parts_seen(cells, side)
        ]
        self.step = kernel.stepping(cells[own.slices], beyond, empty_rows, parity=own.x + own.y)

    def look_beyond(self, generation: int) -> None:
        for array in self._filled:
            array.fill(self._space.beyond(generation))
        for target, source in self._copies:
            target[...] = source
