"""The Hollow: a valley where plants grow, and browsers, scavengers and hunters live and evolve.

Browsers (yellow) arrive in the first summer, at tick 901, with random
brains; scavengers (violet) a year later, and hunters (red) a year after
that. A year is 3,600 ticks. Nobody is ever restocked. Draw green to
plant, or a creature's colour to add one.

To make it your own, write a driver like `skittish`, or add a row like
GRAZER.
"""

from typing import Annotated, Literal

from calab import Between, rule
from calab.worldtypes.hollow import (
    BROWSER, HUNTER, LEFT, RIGHT, RULE, SCAVENGER, SENSES, SPRINT,
    Cell, Network, Setup, Species, Wiring, forage, valley,
)  # fmt: skip

THREAT, BEARING = SENSES.index("threat"), SENSES.index("threat bearing")


def skittish(senses, scores, age):
    """A driver scores the actions, and the best that is allowed is taken. This one forages, but runs from hunters."""
    forage(senses, scores, age)
    if senses[THREAT] > 0.8:
        if abs(senses[BEARING]) > 0.6:
            scores[SPRINT] = 9
        scores[LEFT if senses[BEARING] > 0 else RIGHT] = 8


DRIVERS = {"wiring": Wiring(), "network": Network(), "rule": RULE, "skittish": skittish}
GRAZER = Species("grazer", bulk=90, full=900, basal=0.002, work=0.2, bite=0.6, room=2, driver=skittish, draws=10)

Driver = Literal["wiring", "network", "rule", "skittish"]
Chance = Annotated[float, Between(0, 1)]


@valley
def ecology(
    *,
    browsers: Annotated[int, Between(0, 1500)] = 150,
    scavengers: Annotated[int, Between(0, 200)] = 15,
    hunters: Annotated[int, Between(0, 50)] = 6,
    grazers: Annotated[int, Between(0, 200)] = 0,
    driver: Driver = "wiring",
    scavenger_driver: Driver = "rule",
    hunter_driver: Driver = "rule",
    room: Annotated[int, Between(0, 200)] = 8,
    breeding: bool = True,
    learning: bool = False,
    mutation: Chance = 0.05,
    tariff: Chance = 0.0,
    growth: Annotated[float, Between(0, 0.6)] = 0.3,
    wet_days: Chance = 0.25,
):
    species = [
        BROWSER.but(draws=browsers, driver=DRIVERS[driver], room=room),
        SCAVENGER.but(draws=scavengers, driver=DRIVERS[scavenger_driver]),
        HUNTER.but(draws=hunters, driver=DRIVERS[hunter_driver]),
        GRAZER.but(draws=grazers),
    ]
    return Setup(
        species, breeding, learning=0.001 * learning, mutation=mutation, tariff=tariff, growth=growth, wet_days=wet_days
    )


# The states of the palette. Land has 16 densities of plant at each of 12 heights, and 16 more under frost.
FROST, WATER, CARRION, CREATURES = 192, 208, 224, 240


@rule(worldtype=14, ocodereq=ecology, size=(48, 32), palreq="hollow", alive=range(CREATURES, 256))
def hollow(index, *, frost: bool = False):
    cell = Cell.of(index)
    if cell.species:
        return CREATURES + cell.species - 1
    if cell.water:
        return WATER + cell.height
    if cell.carrion:
        return CARRION + cell.carrion - 1
    return (FROST if frost and cell.frozen else 16 * (cell.height * 3 // 4)) + cell.plant
