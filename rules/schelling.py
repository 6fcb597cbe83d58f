"""Segregation: people who want just a few neighbours like themselves end up with hardly any others.

Each in turn looks at the eight houses around. If the share of their own
kind is below `wanted`, they try one house at random, and move there if it
is empty. At 0.3, three neighbours in four come to be alike. After Thomas
Schelling's "Dynamic models of segregation" (1971).
"""

from typing import Annotated

import numpy as np

from calab import Between, per_cell, rule

EMPTY = 0


@rule(density={1: 0.45, 2: 0.45}, palreq="schelling", alive=[1, 2], size=(160, 100))
@per_cell(order="random")
def schelling(
    oldstate, nw, n, ne, w, e, sw, s, se, cells, chance, chance2, *, wanted: Annotated[float, Between(0, 1)] = 0.3
):
    alike = others = 0
    for neighbour in (nw, n, ne, w, e, sw, s, se):
        alike += neighbour == oldstate
        others += neighbour != oldstate and neighbour != EMPTY
    if oldstate == EMPTY or alike >= wanted * (alike + others):
        return oldstate
    height, width = cells.shape
    y, x = int(chance * height), int(chance2 * width)
    if cells[y, x] != EMPTY:
        return oldstate
    cells[y, x] = oldstate
    return EMPTY


@schelling.metrics
def measure(cells, wraps):
    """Of all pairs of neighbours, the share that are of one kind."""
    height, width = cells.shape
    padded = np.pad(cells, 1, "wrap" if wraps else "constant")
    alike = pairs = 0
    for dx, dy in ((1, 0), (-1, 1), (0, 1), (1, 1)):
        neighbours = padded[1 + dy :, 1 + dx :][:height, :width]
        both = (cells != EMPTY) & (neighbours != EMPTY)
        pairs += np.count_nonzero(both)
        alike += np.count_nonzero(both & (cells == neighbours))
    return {"alike": alike / max(pairs, 1)}
