"""A grain falls on the middle cell. Any cell with four gives one to each side, until all is still."""

from typing import Annotated

import numpy as np

from calab import Between, compiled, per_grid


@per_grid(layers={"topplings": "int32"})
@compiled
def sand(cells, topplings, *, grains: Annotated[int, Between(0, 1000)] = 1):
    height, width = cells.shape
    pile = cells.astype(np.int32)
    pile[height // 2, width // 2] += grains
    topplings[:] = 0
    unstable = [(x, y) for y in range(height) for x in range(width) if pile[y, x] >= 4]
    while unstable:
        x, y = unstable.pop()
        times, pile[y, x] = divmod(pile[y, x], 4)
        topplings[y, x] += times
        for to_x, to_y in ((x, y - 1), (x - 1, y), (x + 1, y), (x, y + 1)):
            if 0 <= to_x < width and 0 <= to_y < height:  # else the grains fall off the table
                if pile[to_y, to_x] < 4 <= pile[to_y, to_x] + times:
                    unstable.append((to_x, to_y))
                pile[to_y, to_x] += times
    cells[:] = pile


@sand.metrics
def measure(topplings):
    return {"avalanche": topplings.sum()}
