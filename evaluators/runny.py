"""Whatever has empty space below it falls, a row a generation."""

from calab import per_grid, sink


@per_grid
def runny(cells):
    sink(cells, (cells[:-1] != 0) & (cells[1:] == 0))
