"""Getting cells out of a mosaic, by going down from its root through the squares that a window touches.

Windows here are counted from the root's corner.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from calab.mosaic.squares import EAST, SOUTH, TILE, Level, Rows, Tree, distinct, exact_type
from calab.space import Window

_TILES_AT_ONCE = 1 << 15


class Runs(NamedTuple):
    """Stretches of one state other than 0 along a row, in reading order."""

    xs: NDArray[np.int64]
    ys: NDArray[np.int64]
    lengths: NDArray[np.int64]
    states: NDArray[np.uint8]


@dataclass(frozen=True)
class _Squares:
    """Some of one size that are not empty, with their corners counted from a window's."""

    xs: NDArray[Any]
    ys: NDArray[Any]
    rows: Rows
    side: int

    @classmethod
    def root(cls, top_level: Level, side: int, window: Window) -> "_Squares":
        xs, ys = np.array([-window.x], object), np.array([-window.y], object)
        return cls(xs, ys, np.array([len(top_level) - 1], np.int32), side)._within(window)

    def where(self, chosen: NDArray[Any]) -> "_Squares":
        return _Squares(self.xs[chosen], self.ys[chosen], self.rows[chosen], self.side)

    def quarters(self, level: Level, window: Window) -> "_Squares":
        numbers = exact_type(max(self.side, *window.size))
        half = self.side // 2
        quarters = level[self.rows]
        parent, which = np.nonzero(quarters)
        xs: NDArray[Any] = self.xs.astype(numbers, copy=False)[parent] + (EAST.astype(numbers) * half)[which]
        ys: NDArray[Any] = self.ys.astype(numbers, copy=False)[parent] + (SOUTH.astype(numbers) * half)[which]
        return _Squares(xs, ys, quarters[parent, which], half)._within(window)

    def _within(self, window: Window) -> "_Squares":
        across = (self.xs > -self.side) & (self.xs < window.width)
        down = (self.ys > -self.side) & (self.ys < window.height)
        return self.where(across & down)


def _tiles_in(tree: Tree, window: Window) -> _Squares:
    squares = _Squares.root(tree.levels[-1], TILE << len(tree.levels), window)
    for level in reversed(tree.levels):
        squares = squares.quarters(level, window)
    return squares


def cells(tree: Tree, window: Window) -> NDArray[np.uint8]:
    left, top = window.x % TILE, window.y % TILE
    columns, rows = -(-(left + window.width) // TILE), -(-(top + window.height) // TILE)
    found = _tiles_in(tree, window)
    grid = np.zeros((rows, TILE, columns, TILE), np.uint8)
    grid[(found.ys + top) // TILE, :, (found.xs + left) // TILE, :] = tree.tiles[found.rows]
    whole = grid.reshape(rows * TILE, columns * TILE)
    return np.ascontiguousarray(whole[Window(left, top, *window.size).slices])


def first_cells(levels: Sequence[Level], window: Window, shrink: int) -> NDArray[np.uint8]:
    """The first cell of each block. The levels go down to single cells."""
    result = _blank(window, shrink)
    squares = _Squares.root(levels[-1], 1 << len(levels), window)
    for level in reversed(levels):
        squares = squares.quarters(level, window)
        squares = squares.where((-squares.xs % shrink < squares.side) & (-squares.ys % shrink < squares.side))
    result[_blocks(squares, shrink)] = squares.rows
    return result


def merged_cells(levels: Sequence[Level], window: Window, shrink: int) -> NDArray[np.uint8]:
    """All the bits of each block. The levels go down to single cells."""
    bits = [np.arange(256, dtype=np.uint8)]
    for level in levels[:-1]:
        bits.append(np.bitwise_or.reduce(bits[-1][level], axis=1))
    result = _blank(window, shrink)
    squares = _Squares.root(levels[-1], 1 << len(levels), window)
    for level, bits_below in zip(reversed(levels), reversed(bits), strict=True):
        squares = squares.quarters(level, window)
        in_column = _in_one_block(squares.xs, squares.side, shrink, window.width)
        in_row = _in_one_block(squares.ys, squares.side, shrink, window.height)
        settled = squares.where(in_column & in_row)
        np.bitwise_or.at(result, _blocks(settled, shrink), bits_below[settled.rows])
        # The rest lie across an edge between blocks. It does not matter how far along, so each is moved to the
        # start of its block and equal ones are dropped: an edge may pass through billions.
        xs = np.where(in_column, squares.xs - squares.xs % shrink, squares.xs)
        ys = np.where(in_row, squares.ys - squares.ys % shrink, squares.ys)
        squares = _without_repeats(_Squares(xs, ys, squares.rows, squares.side).where(~(in_column & in_row)))
    return result


def _blank(window: Window, shrink: int) -> NDArray[np.uint8]:
    return np.zeros(window.shape(shrink), np.uint8)


def _blocks(squares: _Squares, shrink: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    return (squares.ys // shrink).astype(np.int64), (squares.xs // shrink).astype(np.int64)


def _in_one_block(starts: NDArray[Any], side: int, shrink: int, length: int) -> NDArray[np.bool_]:
    return np.asarray((starts >= 0) & (starts + side <= length) & (starts % shrink + side <= shrink))


def _without_repeats(squares: _Squares) -> _Squares:
    ranks = [np.unique(places, return_inverse=True)[1] for places in (squares.xs, squares.ys)]
    _, kinds = distinct(np.stack([*ranks, squares.rows], axis=1).astype(np.int32))
    return squares.where(np.unique(kinds, return_index=True)[1])


def runs(tree: Tree, window: Window) -> Iterator[Runs]:
    """Whole rows at a time, of a window that holds all the cells. They are counted from its corner."""
    found = _tiles_in(tree, window)
    found = found.where(np.lexsort((found.xs, found.ys)))
    cuts = np.unique(np.searchsorted(found.ys, found.ys[::_TILES_AT_ONCE]))
    for start, end in pairwise([*cuts, len(found.ys)]):
        tiles = tree.tiles[found.rows[start:end]]
        which, down, across = np.nonzero(tiles)
        ys = found.ys[start + which] + down
        order = np.argsort(ys, kind="stable")  # within a row they are in order already
        yield _runs_of((found.xs[start + which] + across)[order], ys[order], tiles[which, down, across][order])


def _runs_of(xs: NDArray[np.int64], ys: NDArray[np.int64], states: NDArray[np.uint8]) -> Runs:
    goes_on = (np.diff(xs) == 1) & (ys[1:] == ys[:-1]) & (states[1:] == states[:-1])
    starts = np.flatnonzero(np.append(True, ~goes_on))
    return Runs(xs[starts], ys[starts], np.diff(starts, append=len(xs)), states[starts])
