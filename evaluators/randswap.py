"""Each cell in turn meets a random neighbour, and the two change places, each changed by the meeting.

The table says what a cell becomes: its index is 256 × the other cell +
the cell itself.
"""

import numpy as np

from calab import compiled, neighbour_of, per_grid, random_directions


@per_grid
def randswap(cells, table, rng, wraps):
    meet(cells, table, random_directions(rng, cells.shape), wraps)


@compiled(bare=True)
def meet(cells, table, directions, wraps):
    height, width = cells.shape
    for y in range(height):
        for x in range(width):
            there_x, there_y, exists = neighbour_of(cells, x, y, directions[y, x], wraps)
            there = np.uint64(there_y), np.uint64(there_x)  # unsigned, an index is used as it is
            own, other = cells[y, x], cells[there] if exists else 0
            if exists:
                cells[there] = table[np.uint16(256 * other + own)]
            cells[y, x] = table[np.uint16(256 * own + other)]
