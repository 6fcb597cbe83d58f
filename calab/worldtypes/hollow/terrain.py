"""The ground at tick 0: a valley, or the arena's pens."""

import numpy as np

from calab.worldtypes.hollow.layout import HEAT, HEIGHT, MOISTURE, PLANT, ROOTS, SOIL, WATER, Array, State
from calab.worldtypes.hollow.streams import ARENA, FOUNDING_PLANTS, TERRAIN, draws, take

LATTICE = 8
MOST_CLEARANCE = 25
FIRST_PLANT = 60.0
PEN, TRIALS, HEAPS, HEAP = 14, 4, 10, 47.0
"""A pen's side includes its ring of water."""
LAYOUT_DRAWS = (PEN - 2) ** 2 + 1


def shape_valley(v: State) -> None:
    """A bowl with bumps, whose lowest tenth is water."""
    lattice = take(v, TERRAIN, (v.height // LATTICE + 2) * (v.width // LATTICE + 2)).reshape(
        v.height // LATTICE + 2, -1
    )
    noise = _stretch(_stretch(lattice, v.height).T, v.width).T
    bowl = np.linspace(-1, 1, v.width) ** 2 + np.linspace(-1, 1, v.height)[:, None] ** 2
    ground, cells = v.ground, v.width * v.height
    ground[HEIGHT] = (0.375 * bowl + 0.25 * noise).ravel()
    ground[WATER, np.argsort(ground[HEIGHT], kind="stable")[: cells // 10]] = 1
    land = np.flatnonzero(ground[WATER] == 0)
    rooted = land[np.argsort(take(v, FOUNDING_PLANTS, cells)[land], kind="stable")[: (len(land) + 1) // 2]]
    ground[SOIL, land], ground[ROOTS, rooted], ground[PLANT, rooted] = 300, 1, FIRST_PLANT
    _first_weather(ground)


def _stretch(lattice: Array, length: int) -> Array:
    node, part = np.divmod(np.arange(length), LATTICE)
    return np.asarray(lattice[node] + (lattice[node + 1] - lattice[node]) * (part / LATTICE)[:, None])


def shape_pens(v: State, diet: int, first_trial: int = 0) -> tuple[Array, Array]:
    """As many pens as fit, with the trials' layouts in turn. Returns each pen's starting cell and heading."""
    inside = (np.arange(1, PEN - 1)[:, None] * v.width + np.arange(1, PEN - 1)).ravel()
    corners = (PEN * (np.arange(v.height // PEN)[:, None] * v.width + np.arange(v.width // PEN))).ravel()
    layouts = draws(v.laws.seed, ARENA, 0, TRIALS * LAYOUT_DRAWS).reshape(TRIALS, -1)
    trials = (first_trial + np.arange(len(corners))) % TRIALS
    places = corners[:, None] + inside[np.argsort(layouts[:, 1:], kind="stable")[trials, : HEAPS + 1]]
    v.books.draws[ARENA] = layouts.size
    v.ground[WATER] = 1
    v.ground[WATER, corners[:, None] + inside] = 0
    v.ground[diet, places[:, 1:]] = HEAP
    _first_weather(v.ground)
    return places[:, 0], layouts[trials, 0]


def _first_weather(ground: Array) -> None:
    ground[HEAT], ground[MOISTURE] = 10, np.maximum(0.6, ground[WATER])


def survey(v: State) -> None:
    """Works out what follows from where the water is: the clearance, and the gates to the east and south.

    gates[0] are for heat, moisture and scent, and gates[1] for soil.
    """
    gates, land = v.gates.reshape(2, 2, v.height, v.width), v.ground[WATER].reshape(v.height, v.width) == 0
    gates[0, 0, :, :-1] = gates[0, 1, :-1] = 1
    gates[1, 0, :, :-1], gates[1, 1, :-1] = land[:, :-1] & land[:, 1:], land[:-1] & land[1:]
    inland, clearance = np.pad(land, 1), v.clearance.reshape(v.height + 2, v.width + 2)
    for _ in range(MOST_CLEARANCE):
        clearance += inland
        inland[1:-1] = inland[:-2] & inland[1:-1] & inland[2:]
        inland[:, 1:-1] = inland[:, :-2] & inland[:, 1:-1] & inland[:, 2:]
