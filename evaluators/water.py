"""Water as a slightly compressible fluid: it falls, levels out, and rises again under pressure.

States are 0 air, 1 ground and 2 water. How much water a cell holds is in
the layer `mass`.
"""

import numpy as np

from calab import compiled, per_grid

AIR, GROUND, WATER = 0, 1, 2
SQUEEZE = 0.1  # how much more a cell can hold than the one above it
FASTEST, DAMP = 10.0, 0.0001


@per_grid(layers={"mass": "float32"})
def water(cells, mass, records, wraps):
    # The border remembers what spilled over the edge last time, which slows the next outflow.
    old = records["spilled"].copy()
    old[1:-1, 1:-1] = mass
    new = np.pad(mass, 1)
    flow(np.pad(cells, 1, "wrap" if wraps else "constant") == GROUND, old, new)
    mass[:] = new[1:-1, 1:-1]
    new[1:-1, 1:-1] = 0
    records["spilled"] = new
    return np.where(cells == GROUND, GROUND, np.where(mass.astype(float) > DAMP, WATER, AIR))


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


@compiled
def flow(ground, old, new):
    for y in range(1, old.shape[0] - 1):
        for x in range(1, old.shape[1] - 1):
            own = left = 0.0 if ground[y, x] else np.float64(old[y, x])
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
                amount = max(0.0, min(amount / 2 if amount > 0.5 else amount, left, FASTEST if dy else left))
                new[y, x] = np.float64(new[y, x]) - amount
                new[y + dy, x + dx] = np.float64(new[y + dy, x + dx]) + amount
                left -= amount
