"""Ways of moving cells about in place, one after another, for evaluators to build on."""

import numpy as np
from numpy.typing import NDArray

from calab.compass import COMPASS
from calab.engine.automaton import Cells
from calab.evaluators.compiling import compiled

_DX = np.array([dx for dx, _ in COMPASS.values()])
_DY = np.array([dy for _, dy in COMPASS.values()])


def neighbour_of(cells: Cells, x: int, y: int, direction: int, wraps: bool) -> tuple[int, int, bool]:
    """The x and y of a neighbour (0–7: nw n ne w e sw s se), and whether the world has a cell there."""
    height, width = cells.shape
    x, y = x + _DX[direction], y + _DY[direction]
    inside = 0 <= x < width and 0 <= y < height
    return (x, y, True) if inside else (x % width, y % height, wraps)


@compiled
def shuffle(
    cells: Cells, directions: NDArray[np.integer], wraps: bool, walls: int = 0, backwards: bool = False
) -> None:
    """Swaps each cell in reading order, or `backwards`, with the neighbour in its direction.

    A negative direction stays put, and so does any cell with a bit of the mask `walls`.
    """
    height, width = cells.shape
    for row in range(height):
        for column in range(width):
            x, y = (width - 1 - column, height - 1 - row) if backwards else (column, row)
            if directions[y, x] >= 0:
                to_x, to_y, exists = neighbour_of(cells, x, y, directions[y, x], wraps)
                if exists and not (cells[y, x] | cells[to_y, to_x]) & walls:
                    cells[y, x], cells[to_y, to_x] = cells[to_y, to_x], cells[y, x]


@compiled
def sink(cells: Cells, heavier: NDArray[np.bool_]) -> None:
    """Swaps each cell with the one below where `heavier` says so, from the top down. No cell moves twice."""
    height, width = cells.shape
    moved = np.zeros(width, np.bool_)
    for y in range(height - 1):
        for x in range(width):
            moved[x] = heavier[y, x] and not moved[x]
            if moved[x]:
                cells[y, x], cells[y + 1, x] = cells[y + 1, x], cells[y, x]
