"""Cells change places with random neighbours, except for walls, which have plane 2 set."""

from typing import Annotated

from calab import Between, Bits, per_grid, random_directions, shuffle

WALL, STAY = Bits(2), -1


@per_grid
def gaswall(cells, rng, wraps, *, percent: Annotated[int, Between(0, 100)] = 100):
    directions = random_directions(rng, cells.shape)
    if percent < 100:
        directions[rng.integers(0, 100, cells.shape, "int8") >= percent] = STAY
    shuffle(cells, directions, wraps, WALL.mask)
