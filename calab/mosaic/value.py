"""The mosaic itself."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from calab.mosaic import building, checksums, measuring, reading
from calab.mosaic.building import Places
from calab.mosaic.reading import Runs
from calab.mosaic.squares import TILE, Level, Tiles, Tree, levels_within, tidied
from calab.space import Window


@dataclass(frozen=True, eq=False)
class Mosaic:
    x: int
    y: int
    """The root's top-left cell."""
    tiles: Tiles
    """uint8[n, 8, 8]: each cell's byte XOR the background. Tile 0 is all zeros."""
    levels: tuple[Level, ...]
    """One or more int32[m, 4], from the smallest squares up. The root is the last row of the last."""

    @classmethod
    def of(cls, cells: NDArray[np.uint8], x: int = 0, y: int = 0) -> "Mosaic":
        """An array whose corner is at (x, y), which is the root's corner too."""
        return cls(x, y, *building.from_strips(lambda strip: cells[strip.slices], Window.of(0, 0, cells)))

    @classmethod
    def of_window(cls, read: Callable[[Window], NDArray[np.uint8]], window: Window) -> "Mosaic":
        """The same, for cells that are read a few rows at a time."""
        return cls(window.x, window.y, *building.from_strips(read, window))

    @classmethod
    def of_places(cls, xs: Places, ys: Places, states: NDArray[np.uint8]) -> "Mosaic":
        """Cells in any order."""
        x, y = (int(xs.min()), int(ys.min())) if len(xs) else (0, 0)
        return cls(x, y, *building.from_cells(xs - x, ys - y, states))

    @classmethod
    def of_runs(cls, runs: Runs) -> "Mosaic":
        before = np.cumsum(runs.lengths) - runs.lengths
        xs = np.repeat(runs.xs - before, runs.lengths)
        xs += np.arange(len(xs))
        return cls.of_places(xs, runs.ys.repeat(runs.lengths), runs.states.repeat(runs.lengths))

    @property
    def side(self) -> int:
        """Of the root."""
        return TILE << len(self.levels)

    @property
    def nbytes(self) -> int:
        return self.tiles.nbytes + sum(level.nbytes for level in self.levels)

    @cached_property
    def bounds(self) -> Window | None:
        """The smallest window around all that is not 0."""
        found = measuring.bounds(self._tree)
        return found.moved(self.x, self.y) if found else None

    @cached_property
    def state_counts(self) -> list[int]:
        """How many cells hold each of the 256 bytes. Empty space is not counted, so the first is 0."""
        return measuring.state_counts(self._tree)

    @property
    def checksum(self) -> checksums.Checksum:
        return checksums.of_tree(self._tree, self.x, self.y)

    @cached_property
    def levels_from_cells(self) -> tuple[Level, ...]:
        """With the tiles as three more levels, of which the first names the cells' bytes."""
        return *levels_within(self.tiles), *self.levels

    def read(self, window: Window, shrink: int = 1, merged: bool = False) -> NDArray[np.uint8]:
        """A copy of some cells, with one value for each block of `shrink` × `shrink`.

        That is the block's first cell or, if `merged`, all the bits of its cells.
        """
        window = window.moved(-self.x, -self.y)
        shrink = min(shrink, max(1, *window.size))
        if shrink == 1:
            return reading.cells(self._tree, window)
        read = reading.merged_cells if merged else reading.first_cells
        return read(self.levels_from_cells, window, shrink)

    def runs(self, window: Window) -> Iterator[Runs]:
        """In reading order and whole rows at a time, counted from the corner of a window that holds the bounds.

        This visits every cell, so look at `state_counts` first.
        """
        return reading.runs(self._tree, window.moved(-self.x, -self.y))

    def moved(self, dx: int, dy: int) -> "Mosaic":
        return replace(self, x=self.x + dx, y=self.y + dy)

    def mapped(self, table: NDArray[np.uint8]) -> "Mosaic":
        """With `table[cell]` for each cell. Empty space must stay empty."""
        assert table[0] == 0
        return Mosaic(self.x, self.y, *tidied(table[self.tiles], self.levels))

    def rooted(self, x: int, y: int, depth: int) -> "Mosaic":
        """The cells within the square of 8 · 2^`depth` a side whose corner is (x, y), with that square as the root."""
        return Mosaic(x, y, *building.recut(self._tree, x - self.x, y - self.y, depth))

    def within(self, window: Window) -> "Mosaic":
        """Without the cells beyond a window."""
        if not self.bounds or window.holds(self.bounds):
            return self
        depth = max(window.size).bit_length()
        side = TILE << depth
        return self.rooted(window.x, window.y, depth).rooted(window.right - side, window.bottom - side, depth)

    def __xor__(self, other: "Mosaic") -> "Mosaic":
        """The bits in which the two differ."""
        if not self.bounds:
            return other
        both = self.bounds.union(other.bounds)
        depth = max(both.size).bit_length()
        # The new root is cut along this one's squares, which then need no shifting.
        half = TILE << (depth - 1)
        x, y = both.x - (both.x - self.x) % half, both.y - (both.y - self.y) % half
        return Mosaic(x, y, *building.difference(self.rooted(x, y, depth)._tree, other.rooted(x, y, depth)._tree))

    @property
    def _tree(self) -> Tree:
        return Tree(self.tiles, self.levels)
