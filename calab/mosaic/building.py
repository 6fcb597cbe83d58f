"""Making a mosaic's arrays, from cells or from another's."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from calab import memory
from calab.mosaic.squares import EAST, SOUTH, TILE, Level, Rows, Tiles, Tree, distinct, joined, tidied
from calab.space import STRIP_CELLS, Window

Places = NDArray[np.int64]

_BYTES_TO_PLACE_A_CELL = 100
_BYTES_TO_SHIFT_A_SQUARE = 800


def from_strips(read: Callable[[Window], NDArray[np.uint8]], window: Window) -> Tree:
    """Of a window that is read a few rows at a time. The root's corner is the window's."""
    tiles = [np.zeros((0, TILE, TILE), np.uint8)]
    columns = [np.zeros(0, np.int64)]
    rows = [np.zeros(0, np.int64)]
    height = max(1, STRIP_CELLS // (TILE * max(1, window.width))) * TILE
    for top in range(0, window.height, height):
        cells = read(Window(window.x, window.y + top, window.width, min(height, window.height - top)))
        cells = np.ascontiguousarray(np.pad(cells, [(0, -side % TILE) for side in cells.shape]))
        grid = cells.view(np.uint64).reshape(len(cells) // TILE, TILE, -1).swapaxes(1, 2)  # a word to a tile's row
        down, across = np.nonzero(np.bitwise_or.reduce(grid, axis=2))
        tiles.append(np.ascontiguousarray(grid[down, across]).view(np.uint8).reshape(-1, TILE, TILE))
        columns.append(across)
        rows.append(down + top // TILE)
    return _from_tiles(np.concatenate(tiles), np.concatenate(columns), np.concatenate(rows))


def from_cells(xs: Places, ys: Places, states: NDArray[np.uint8]) -> Tree:
    """Of cells whose places are counted from the root's corner."""
    memory.require(len(xs) * _BYTES_TO_PLACE_A_CELL, f"a pattern of {len(xs):,} cells")
    columns, rows, which = _distinct_places(xs // TILE, ys // TILE)
    tiles = np.zeros((len(columns), TILE, TILE), np.uint8)
    tiles[which, ys % TILE, xs % TILE] = states
    return _from_tiles(tiles, columns, rows)


def _from_tiles(tiles: Tiles, columns: Places, rows: Places) -> Tree:
    tiles, squares = distinct(tiles)
    levels: list[Level] = []
    while not levels or columns.any() or rows.any():
        quarter = 2 * (rows % 2) + columns % 2
        columns, rows, parent = _distinct_places(columns // 2, rows // 2)
        parents = np.zeros((len(columns), 4), np.int32)
        parents[parent, quarter] = squares
        level, squares = distinct(parents)
        levels.append(level)
    return Tree(tiles, tuple(levels))


def _distinct_places(xs: Places, ys: Places) -> tuple[Places, Places, Places]:
    """Each place once, and which of those each was."""
    order = np.lexsort((xs, ys))
    xs, ys = xs[order], ys[order]
    is_new = np.ones(len(order), bool)
    is_new[1:] = (xs[1:] != xs[:-1]) | (ys[1:] != ys[:-1])
    which = np.empty(len(order), np.int64)
    which[order] = np.cumsum(is_new) - 1
    return xs[is_new], ys[is_new], which


def recut(tree: Tree, x: int, y: int, depth: int) -> Tree:
    """The square of `depth` levels whose corner is (x, y) from the root's.

    Every new square lies across a block of 2×2 old ones, and all of one size do so in the same way. So equal blocks
    give equal squares, and the block of each quarter is found among the 4×4 quarters of the block.
    """
    old = _deepened(tree.levels, depth)
    side = TILE << depth
    corners = zip(x // side + EAST.astype(object), y // side + SOUTH.astype(object), strict=True)
    blocks = np.array([[_square_at(old[depth:], column, row) for column, row in corners]], np.int32)
    levels = []
    for level in reversed(old[:depth]):
        memory.require(len(blocks) * _BYTES_TO_SHIFT_A_SQUARE, "moving this pattern's squares")
        side //= 2
        left, top = x // side % 2, y // side % 2
        sixteen = joined(level[blocks].reshape(-1, 4, 2, 2))
        corners_within = zip(left + EAST, top + SOUTH, strict=True)
        quarters = np.stack([sixteen[:, row : row + 2, column : column + 2] for column, row in corners_within], axis=1)
        # Where the cuts fall on the old ones, the squares beyond would only tell equal blocks apart.
        if x % side == 0:
            quarters[:, :, :, 1] = 0
        if y % side == 0:
            quarters[:, :, 1, :] = 0
        blocks, rows = distinct(quarters.reshape(-1, 4))
        levels.append(rows.reshape(-1, 4))
    down, across = Window(x % TILE, y % TILE, TILE, TILE).slices
    return tidied(joined(tree.tiles[blocks])[:, down, across], levels[::-1])


def difference(first: Tree, second: Tree) -> Tree:
    """The XOR of two trees of one depth."""
    pairs = np.array([[len(first.levels[-1]) - 1, len(second.levels[-1]) - 1]], np.int32)
    levels = []
    for one, other in zip(reversed(first.levels), reversed(second.levels), strict=True):
        pairs, rows = distinct(np.stack([one[pairs[:, 0]].ravel(), other[pairs[:, 1]].ravel()], axis=1))
        levels.append(rows.reshape(-1, 4))
    return tidied(first.tiles[pairs[:, 0]] ^ second.tiles[pairs[:, 1]], levels[::-1])


def _deepened(levels: tuple[Level, ...], depth: int) -> list[Level]:
    """With more than `depth` levels. Each new root has the old one in its north-west."""
    deeper = list(levels)
    while len(deeper) <= depth:
        root: Rows = np.array([[0, 0, 0, 0], [len(deeper[-1]) - 1, 0, 0, 0]], np.int32)
        deeper.append(root)
    return deeper


def _square_at(levels: list[Level], column: int, row: int) -> int:
    """Of the squares that the first of these levels is made of, the one at a place."""
    if column >> len(levels) or row >> len(levels):
        return 0
    square = len(levels[-1]) - 1
    for bit in reversed(range(len(levels))):
        square = int(levels[bit][square, 2 * (row >> bit & 1) + (column >> bit & 1)])
    return square
