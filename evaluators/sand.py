"""A grain falls on the middle cell. Any cell with four gives one to each side, until all is still."""

from typing import Annotated

from calab import Between, per_grid, topple


@per_grid(layers={"topplings": "int32"})
def sand(cells, topplings, *, grains: Annotated[int, Between(0, 1000)] = 1):
    height, width = cells.shape
    topple(cells, topplings, width // 2, height // 2, grains)


@sand.metrics
def measure(topplings):
    return {"avalanche": topplings.sum()}
