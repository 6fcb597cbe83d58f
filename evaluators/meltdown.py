"""Higher states sink through lower ones, a row a generation, until each column is sorted."""

from calab import per_grid, sink


@per_grid
def meltdown(cells):
    sink(cells, cells[:-1] > cells[1:])
