"""Gas in plane 0 diffuses in a wind from the west, round barriers that have plane 2 set."""

from typing import Annotated

import numpy as np

from calab import Between, Bits, compiled, per_grid, shuffle

GAS, BARRIER = Bits(0), Bits(2)
EAST, STAY = 4, -1


@per_grid
def gasflow(cells, rng, wraps, generation, *, wind: Annotated[float, Between(0, 1)] = 0.25):
    gas = cells & GAS.mask != 0
    luck = rng.random(np.count_nonzero(gas) + 1, np.float32)  # only the gas is blown about
    ways = np.where(luck < wind, EAST, rng.integers(0, 8, len(luck), "int8"))
    shuffle(cells, dealt(ways, gas), wraps, BARRIER.mask, backwards=generation % 2 == 1)


@compiled(checked=False)
def dealt(ways, gas):
    """The next of the ways for each particle. There is one to spare, so that the loop needs no branch."""
    directions = np.empty(gas.shape, np.int8)
    used = np.uint64(0)
    for y in range(gas.shape[0]):
        for x in range(gas.shape[1]):
            directions[y, x] = ways[used] | STAY * (not gas[y, x])
            used += np.uint64(gas[y, x])
    return directions
