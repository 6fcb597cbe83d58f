"""Water as a slightly compressible fluid: it falls, levels out, and rises again under pressure.

States are 0 air, 1 ground and 2 water. How much water a cell holds is in
the layer `mass`.
"""

import numpy as np

from calab import CalabError, compiled, per_grid

AIR, GROUND, WATER = 0, 1, 2
SQUEEZE = 0.1  # how much more a cell can hold than the one above it
FASTEST, DAMP = 10.0, 0.0001


@per_grid(layers={"mass": "float32"})
def water(cells, mass, records, memo, wraps):
    # A border remembers what spilled over the edge last time, which slows the next outflow.
    spilled = records["spilled"]
    if "old" not in memo:
        memo["old"] = np.zeros_like(spilled)
    old = memo["old"]
    old[1:-1, 1:-1] = mass
    for border in (np.s_[[0, -1], :], np.s_[1:-1, [0, -1]]):
        old[border] = spilled[border]
        spilled[border] = 0
    flow(np.pad(cells == GROUND, 1, "wrap" if wraps else "constant"), old, mass, spilled)
    show(cells, mass)


@water.on_load
def check(mass, records):
    if records["spilled"].shape != np.pad(mass, 1).shape:  # the loops below do not check their indices
        raise CalabError("the saved water does not fit this world")


@water.on_start
@water.on_change
def fill(cells, mass, records):
    mass[:] = cells == WATER
    records["spilled"] = np.pad(np.zeros_like(mass), 1)


@water.metrics
def measure(mass):
    return {"water": mass.sum(dtype=float)}


def lower_share(total):
    """How much of the water in two stacked cells comes to rest in the lower one."""
    if total <= 1:
        return 1.0
    if total < 2 + SQUEEZE:
        return (1 + SQUEEZE * total) / (1 + SQUEEZE)
    return (total + SQUEEZE) / 2


@compiled(bare=True)
def flow(ground, old, mass, spilled):
    """All but `mass` have a border."""
    height, width = mass.shape
    for y in range(1, height + 1):
        for x in range(1, width + 1):
            own = left = np.float64(old[y, x])
            if own <= 0 or ground[y, x]:
                continue
            for dx, dy in ((0, 1), (-1, 0), (1, 0), (0, -1)):
                if left <= 0:
                    break
                if ground[y + dy, x + dx]:
                    continue
                other = np.float64(old[y + dy, x + dx])
                if dy > 0:
                    amount = lower_share(left + other) - other
                elif dy < 0:
                    amount = left - lower_share(left + other)
                else:
                    amount = (own - other) / 4
                if amount <= 0:
                    continue
                amount = min(amount / 2 if amount > 0.5 else amount, left, FASTEST if dy else left)
                left -= amount
                mass[y - 1, x - 1] -= amount
                if 0 < x + dx <= width and 0 < y + dy <= height:
                    mass[y + dy - 1, x + dx - 1] += amount
                else:
                    spilled[y + dy, x + dx] += amount


@compiled(bare=True)
def show(cells, mass):
    for y in range(cells.shape[0]):
        for x in range(cells.shape[1]):
            wet = WATER if np.float64(mass[y, x]) > DAMP else AIR
            cells[y, x] = GROUND if cells[y, x] == GROUND else wet
