"""Where a mosaic's cells are, and how many, exactly."""

import numpy as np

from calab.mosaic.squares import TILE, Tree, exact_type
from calab.space import Window

_WEST, _EAST, _NORTH, _SOUTH = [0, 2], [1, 3], [0, 1], [2, 3]


def bounds(tree: Tree) -> Window | None:
    """Counted from the root's corner."""
    if not tree.levels[-1][-1].any():
        return None
    side = TILE << len(tree.levels)
    left = _margin(tree, _WEST, _EAST, quarter_turns=-1)
    right = _margin(tree, _EAST, _WEST, quarter_turns=1)
    top = _margin(tree, _NORTH, _SOUTH, quarter_turns=0)
    bottom = _margin(tree, _SOUTH, _NORTH, quarter_turns=2)
    return Window.between(left, top, side - right, side - bottom)


def _margin(tree: Tree, near: list[int], far: list[int], quarter_turns: int) -> int:
    """How many empty lines lie along one side: that of the `near` quarters, which so many turns bring to the top."""
    margin = 0
    outermost = np.array([len(tree.levels[-1]) - 1])
    for depth in reversed(range(len(tree.levels))):
        quarters = tree.levels[depth][outermost]
        if quarters[:, near].any():
            outermost = np.unique(quarters[:, near])
        else:
            outermost = np.unique(quarters[:, far])
            margin += TILE << depth
    lines = np.rot90(tree.tiles[outermost].any(axis=0), quarter_turns).any(axis=1)
    return margin + int(lines.argmax())


def state_counts(tree: Tree) -> list[int]:
    uses = np.zeros(len(tree.levels[-1]), np.int64)
    uses[-1] = 1
    rows_below = [len(tree.tiles), *map(len, tree.levels[:-1])]
    for level, rows in zip(reversed(tree.levels), reversed(rows_below), strict=True):
        uses = uses.astype(exact_type(int(uses.sum()) * 4 * TILE**2))
        uses_below = np.zeros(rows, uses.dtype)
        np.add.at(uses_below, level.ravel(), uses.repeat(4))
        uses = uses_below
        uses[0] = 0
    # Most tiles are used equally often as many others, and such tiles are counted together.
    order = np.argsort(uses)
    amounts, starts = np.unique(uses[order], return_index=True)
    counts = np.zeros(256, uses.dtype)
    for amount, tiles in zip(amounts, np.split(tree.tiles[order], starts[1:]), strict=True):
        counts += np.bincount(tiles.ravel(), minlength=256).astype(uses.dtype) * amount
    return [0, *map(int, counts[1:])]
