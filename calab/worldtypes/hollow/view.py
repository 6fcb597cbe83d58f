"""Between a valley and a world's cells: the 16-bit index that a display rule is given, and what drawing means.

bits     15 … 12    11      10       9 8       7 … 4    3 … 0
hold     species    water   frozen   carrion   plant    height
"""

from typing import NamedTuple

import numpy as np

from calab.worldtypes.hollow import founding
from calab.worldtypes.hollow.keeper import Valley
from calab.worldtypes.hollow.layout import CARRION, HEAT, HEIGHT, PLANT, WATER, Array
from calab.worldtypes.hollow.senses import MORSEL
from calab.worldtypes.hollow.streams import HEADINGS, take
from calab.worldtypes.hollow.terrain import FIRST_PLANT

PLANT_STEPS = np.array([MORSEL, *(FIRST_PLANT * (np.arange(1, 15) / 8) ** 2)])
CARRION_STEPS = np.array([2.0, 10.0, 30.0])
"""A cell's level is how many of these grams it has more than."""


class Cell(NamedTuple):
    """What a view index says."""

    height: int
    """0 to 15 from the lowest land up; in water, from the deepest."""
    plant: int
    """0 to 15. 8 is 60 g."""
    carrion: int
    """0 to 3."""
    frozen: int
    water: int
    species: int
    """0 for nobody, or else 1 + the row's number. Of several creatures in a cell, the last row shows."""

    @classmethod
    def of(cls, index: int) -> "Cell":
        return cls(
            height=index & 15,
            plant=index >> 4 & 15,
            carrion=index >> 8 & 3,
            frozen=index >> 10 & 1,
            water=index >> 11 & 1,
            species=index >> 12,
        )


def relief(valley: Valley) -> Array:
    """The part of the view that never changes."""
    height = valley.state.ground[HEIGHT]
    water = valley.state.ground[WATER] > 0
    index: Array = water.astype(np.uint16) << 11
    for part in (water, ~water):
        above = height[part] - height[part].min(initial=np.inf)
        highest = above.max(initial=0) or 1
        index[part] |= (above * (15.99 / highest)).astype(np.uint16)
    return index


def view(valley: Valley, fixed: Array) -> Array:
    state = valley.state
    species = np.zeros(len(fixed), np.intp)
    np.maximum.at(species, valley.column("cell"), valley.column("species") + 1)
    plant = PLANT_STEPS.searchsorted(state.ground[PLANT])
    carrion = CARRION_STEPS.searchsorted(state.ground[CARRION])
    frozen = state.ground[HEAT] < 0
    index = fixed | plant << 4 | carrion << 8 | frozen << 10 | species << 12
    return np.asarray(index.reshape(state.height, state.width))


def draw(valley: Valley, cells: Array, states: Array, table: Array) -> None:
    """Makes land cells what their new states show: a founder, or else so much plant and carrion, and nobody.

    A state means the lowest index that the display rule gives it. Water cannot be drawn, or drawn on.
    """
    shown, lowest = np.unique(table, return_index=True)
    meanings = np.zeros(256, np.intp)
    meanings[shown] = lowest
    land = valley.state.ground[WATER, cells] == 0
    cells = cells[land]
    drawn = Cell.of(meanings[states[land]])
    species, plant, carrion = map(np.asarray, (drawn.species, drawn.plant, drawn.carrion))
    empty = species == 0
    founding.remove(valley, valley.slots[np.isin(valley.column("cell"), cells[empty])])
    founding.paint(valley, PLANT, cells[empty], _grams(PLANT_STEPS)[plant[empty]])
    founding.paint(valley, CARRION, cells[empty], _grams(CARRION_STEPS)[carrion[empty]])
    for number in range(len(valley.setup.species)):
        places = cells[species == number + 1]
        founding.found(valley, number, places, take(valley.state, HEADINGS, len(places)))


def _grams(steps: Array) -> Array:
    """For each level, an amount that shows as it."""
    return np.array([0, *steps[1:], 1.08 * steps[-1]])
