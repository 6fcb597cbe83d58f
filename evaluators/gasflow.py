"""Gas in plane 0 diffuses in a wind from the west, round barriers that have plane 2 set."""

from typing import Annotated

import numpy as np

from calab import Between, Bits, per_grid, shuffle

GAS, BARRIER = Bits(0), Bits(2)
EAST, STAY = 4, -1


@per_grid
def gasflow(cells, rng, wraps, generation, *, wind: Annotated[float, Between(0, 1)] = 0.25):
    directions = rng.integers(0, 8, cells.shape, "int8")
    directions[rng.random(cells.shape, np.float32) < wind] = EAST
    directions[cells & GAS.mask == 0] = STAY  # only the gas is blown about
    shuffle(cells, directions, wraps, BARRIER.mask, backwards=generation % 2 == 1)
