"""Each cell in turn changes places with a random neighbour: diffusion, with no table."""

from calab import per_grid, shuffle


@per_grid
def randgas(cells, rng, wraps):
    shuffle(cells, rng.integers(0, 8, cells.shape, "int8"), wraps)
