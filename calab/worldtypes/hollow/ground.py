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
)
from calab.worldtypes.hollow.streams import GERMINATION, PLANT_DEATH, SEED_FLIGHT, WEATHER, draw, spend

MOST_PLANT = 200.0
SEED_RANGE = 3
TRACE = 1e-100
"""Less than this decays at once: ever smaller numbers would slow the processor down."""


def climate(state: State) -> None:
    books = state.books
    tick = books.tick + 1
    day = books.tick // DAY
    sun = math.sin(math.tau * (tick % DAY) / DAY)
    books.light = max(0.0, sun)
    books.air = 12 + 10 * math.sin(math.tau * (tick % YEAR - 450) / YEAR) + 4 * sun
    books.rain = 0.001 if draw(state.laws.seed, WEATHER, day) < state.laws.wet_days else 0.0
    books.draws[WEATHER] = day + 1


def decompose(state: State) -> None:
    heat = state.ground[HEAT]
    carrion = state.ground[CARRION]
    litter = state.ground[LITTER]
    soil = state.ground[SOIL]
    for cell in range(len(soil)):
        rotted = _decay(carrion[cell], 0.0005)
        composted = _decay(litter[cell], 0.001 * _warm(heat[cell]))
        carrion[cell] -= rotted
        litter[cell] += rotted - composted
        soil[cell] += composted


def regrow(state: State) -> None:
    """Each layer changes before those that it depends on, so all see the ground as it was."""
    height = state.ground[HEIGHT]
    water = state.ground[WATER]
    heat = state.ground[HEAT]
    moisture = state.ground[MOISTURE]
    soil = state.ground[SOIL]
    roots = state.ground[ROOTS]
    plant = state.ground[PLANT]
    scent = state.ground[SCENT]
    pull = state.flows[2]
    width = state.width
    vigour = state.laws.growth * state.books.light
    rain = state.books.rain
    air = state.books.air

    _pull(soil, state.gates[1], state.flows, width)
    for cell in range(len(soil)):
        room = (1 - plant[cell] * (1 / MOST_PLANT)) * soil[cell] / (soil[cell] + 50)
        grown = vigour * roots[cell] * _warm(heat[cell]) * moisture[cell] * room
        plant[cell] += grown
        soil[cell] += 0.0005 * pull[cell] - grown

    _pull(moisture, state.gates[0], state.flows, width)
    for cell in range(len(soil)):
        change = 0.01 / 4 * pull[cell] + rain - _decay(moisture[cell], 0.001 * _warm(heat[cell]))
        moisture[cell] = max(water[cell], min(1.0, moisture[cell] + change))

    _pull(heat, state.gates[0], state.flows, width)
    for cell in range(len(soil)):
        heat[cell] += 0.1 / 4 * pull[cell] + 0.05 * (air - 6 * height[cell] - heat[cell])

    _pull(scent, state.gates[0], state.flows, width)
    for cell in range(len(soil)):
        spread = scent[cell] + 0.1 / 4 * pull[cell] - 0.01 * scent[cell]
        scent[cell] = spread if spread > TRACE else 0.0

    if (state.books.tick + 1) % DAY == 0:
        _sow_and_wither(state)


def _warm(heat: float) -> float:
    return min(1.0, max(0.0, heat * (1 / 20)))


def _decay(amount: float, rate: float) -> float:
    return amount * rate if amount > TRACE else amount


def _pull(layer: Array, gates: Array, flows: Array, width: int) -> None:
    """Leaves in flows[2] each cell's sum of (neighbour − itself), over its open `gates` (east, south).

    flows[0] and flows[1] begin with a row of zeros, for what comes from beyond the north and west edges.
    """
    east = flows[0, width:]
    west = flows[0, width - 1 :]
    south = flows[1, width:]
    north = flows[1]
    pull = flows[2]
    beside = layer[1:]
    below = layer[width:]
    for cell in range(len(beside)):
        east[cell] = gates[0, cell] * (beside[cell] - layer[cell])
    for cell in range(len(below)):
        south[cell] = gates[1, cell] * (below[cell] - layer[cell])
    for cell in range(len(layer)):
        pull[cell] = (east[cell] - west[cell]) + (south[cell] - north[cell])


def _sow_and_wither(state: State) -> None:
    ground = state.ground
    seed = state.laws.seed
    cells = state.width * state.height
    flights = spend(state.books, SEED_FLIGHT, 3 * cells)
    sprouts = spend(state.books, GERMINATION, cells)
    deaths = spend(state.books, PLANT_DEATH, cells)

    rooted = state.flows[2]  # a copy, so that what sprouts today sows nothing today
    for cell in range(cells):
        rooted[cell] = ground[ROOTS, cell]
    for cell in range(cells):
        if not rooted[cell]:
            continue
        flight = flights + 3 * cell
        if draw(seed, SEED_FLIGHT, flight) < state.laws.seeding:
            x = cell % state.width + _drift(draw(seed, SEED_FLIGHT, flight + 1))
            y = cell // state.width + _drift(draw(seed, SEED_FLIGHT, flight + 2))
            bed = y * state.width + x
            inside = 0 <= x < state.width and 0 <= y < state.height
            bare = inside and not ground[WATER, bed] and not rooted[bed]
            if bare and draw(seed, GERMINATION, sprouts + cell) < ground[MOISTURE, bed]:
                ground[ROOTS, bed] = 1
        if draw(seed, PLANT_DEATH, deaths + cell) < state.laws.dieback:
            ground[LITTER, cell] += ground[PLANT, cell]
            ground[ROOTS, cell] = ground[PLANT, cell] = 0


def _drift(chance: float) -> int:
    """How far a seed flies along one axis, either way."""
    return int(chance * (2 * SEED_RANGE + 1)) - SEED_RANGE
