"""Each cell in turn changes places with a random neighbour: diffusion, with no table."""

from calab import per_grid, random_directions, shuffle


@per_grid
def randgas(cells, rng, wraps):
    shuffle(cells, random_directions(rng, cells.shape), wraps)
