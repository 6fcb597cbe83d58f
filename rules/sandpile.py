"""Self-organised criticality: a grain falls at random, and any cell with four topples onto its neighbours.

Grains are lost only over the edge, so the pile steepens until an avalanche
may have any size. Each generation is one grain. The metric `avalanche`
counts its topplings, `area` the cells that toppled, and `height` tends to
17/8 on a large table. By Per Bak, Chao Tang and Kurt Wiesenfeld (1987).
"""

from calab import per_grid, rule, topple

CRITICAL = {1: 0.174, 2: 0.306, 3: 0.446}  # the shares that a large pile settles to


@rule(worldtype=12, density=CRITICAL, palreq="sand", alive=range(1, 256), size=(128, 128))
@per_grid(layers={"topplings": "int32"})
def sandpile(cells, topplings, rng):
    y, x = rng.integers(cells.shape)
    topple(cells, topplings, x, y, 1)


@sandpile.metrics
def measure(cells, topplings):
    return {"avalanche": topplings.sum(), "area": (topplings > 0).sum(), "height": cells.mean()}
