"""The ground's stages. They know nothing of creatures.

Each layer is one flat row of cells, so that even a tiny valley runs on vectors. What spreads does so by flows over
the borders between cells, all found before any is applied: what one cell loses its neighbour gains.
"""

import math

from calab.worldtypes.hollow.layout import (
    CARRION,
    DAY,
    HEAT,
    HEIGHT,
    LITTER,
    MOISTURE,
    PLANT,
    ROOTS,
    SCENT,
    SOIL,
    WATER,
    YEAR,
    Array,
    State,
)  # fmt: skip
from calab.worldtypes.hollow.streams import GERMINATION, PLANT_DEATH, SEED_FLIGHT, WEATHER, draw, spend

MOST_PLANT = 200.0
SEED_RANGE = 3
TRACE = 1e-100
"""Less than this decays at once: ever smaller numbers would slow the processor down."""


def climate(v: State) -> None:
    books = v.books
    tick, day = books.tick + 1, books.tick // DAY
    sun = math.sin(math.tau * (tick % DAY) / DAY)
    books.light = max(0.0, sun)
    books.air = 12 + 10 * math.sin(math.tau * (tick % YEAR - 450) / YEAR) + 4 * sun
    books.rain = 0.001 if draw(v.laws.seed, WEATHER, day) < v.laws.wet_days else 0.0
    books.draws[WEATHER] = day + 1


def decompose(v: State) -> None:
    heat, carrion, litter, soil = v.ground[HEAT], v.ground[CARRION], v.ground[LITTER], v.ground[SOIL]
    for cell in range(len(soil)):
        rotted, composted = _decay(carrion[cell], 0.0005), _decay(litter[cell], 0.001 * _warm(heat[cell]))
        carrion[cell] -= rotted
        litter[cell] += rotted - composted
        soil[cell] += composted


def regrow(v: State) -> None:
    """Each layer changes before those that it depends on, so all see the ground as it was."""
    ground, width, books = v.ground, v.width, v.books
    heat, moisture, soil, plant, scent = ground[HEAT], ground[MOISTURE], ground[SOIL], ground[PLANT], ground[SCENT]
    height, water, roots, pull = ground[HEIGHT], ground[WATER], ground[ROOTS], v.flows[2]
    vigour, rain, air = v.laws.growth * books.light, books.rain, books.air

    _pull(soil, v.gates[1], v.flows, width)
    for cell in range(len(soil)):
        room = (1 - plant[cell] * (1 / MOST_PLANT)) * soil[cell] / (soil[cell] + 50)
        grown = vigour * roots[cell] * _warm(heat[cell]) * moisture[cell] * room
        plant[cell] += grown
        soil[cell] += 0.0005 * pull[cell] - grown

    _pull(moisture, v.gates[0], v.flows, width)
    for cell in range(len(soil)):
        change = 0.01 / 4 * pull[cell] + rain - _decay(moisture[cell], 0.001 * _warm(heat[cell]))
        moisture[cell] = max(water[cell], min(1.0, moisture[cell] + change))

    _pull(heat, v.gates[0], v.flows, width)
    for cell in range(len(soil)):
        heat[cell] += 0.1 / 4 * pull[cell] + 0.05 * (air - 6 * height[cell] - heat[cell])

    _pull(scent, v.gates[0], v.flows, width)
    for cell in range(len(soil)):
        spread = scent[cell] + 0.1 / 4 * pull[cell] - 0.01 * scent[cell]
        scent[cell] = spread if spread > TRACE else 0.0

    if (books.tick + 1) % DAY == 0:
        _sow_and_wither(v)


def _warm(heat: float) -> float:
    return min(1.0, max(0.0, heat * (1 / 20)))


def _decay(amount: float, rate: float) -> float:
    return amount * rate if amount > TRACE else amount


def _pull(layer: Array, gates: Array, flows: Array, width: int) -> None:
    """Leaves in flows[2] each cell's sum of (neighbour − itself), over its open `gates` (east, south).

    flows[0] and flows[1] begin with a row of zeros, for what comes from beyond the north and west edges.
    """
    east, south, west, north, pull = flows[0, width:], flows[1, width:], flows[0, width - 1 :], flows[1], flows[2]
    beside, below = layer[1:], layer[width:]
    for cell in range(len(beside)):
        east[cell] = gates[0, cell] * (beside[cell] - layer[cell])
    for cell in range(len(below)):
        south[cell] = gates[1, cell] * (below[cell] - layer[cell])
    for cell in range(len(layer)):
        pull[cell] = (east[cell] - west[cell]) + (south[cell] - north[cell])


def _sow_and_wither(v: State) -> None:
    ground, seed, cells, rooted = v.ground, v.laws.seed, v.width * v.height, v.flows[2]
    flights = spend(v.books, SEED_FLIGHT, 3 * cells)
    sprouts, deaths = spend(v.books, GERMINATION, cells), spend(v.books, PLANT_DEATH, cells)
    for cell in range(cells):
        rooted[cell] = ground[ROOTS, cell]
    for cell in range(cells):
        if not rooted[cell]:
            continue
        if draw(seed, SEED_FLIGHT, flights + 3 * cell) < v.laws.seeding:
            x = cell % v.width + int(draw(seed, SEED_FLIGHT, flights + 3 * cell + 1) * (2 * SEED_RANGE + 1))
            y = cell // v.width + int(draw(seed, SEED_FLIGHT, flights + 3 * cell + 2) * (2 * SEED_RANGE + 1))
            x, y = x - SEED_RANGE, y - SEED_RANGE
            bed = y * v.width + x
            bare = 0 <= x < v.width and 0 <= y < v.height and not ground[WATER, bed] and not rooted[bed]
            if bare and draw(seed, GERMINATION, sprouts + cell) < ground[MOISTURE, bed]:
                ground[ROOTS, bed] = 1
        if draw(seed, PLANT_DEATH, deaths + cell) < v.laws.dieback:
            ground[LITTER, cell] += ground[PLANT, cell]
            ground[ROOTS, cell] = ground[PLANT, cell] = 0
