"""Each cell in turn meets a random neighbour, and the two change places, each changed by the meeting.

The table says what a cell becomes: its index is 256 × the other cell +
the cell itself.
"""

from calab import compiled, neighbour_of, per_grid


@per_grid
@compiled
def randswap(cells, table, rng, wraps):
    height, width = cells.shape
    for y in range(height):
        for x in range(width):
            there_x, there_y, exists = neighbour_of(cells, x, y, int(8 * rng.random()), wraps)
            own, other = cells[y, x], cells[there_y, there_x] if exists else 0
            if exists:
                cells[there_y, there_x] = table[256 * int(other) + own]
            cells[y, x] = table[256 * int(own) + other]
