"""BML: city traffic, which either sorts itself out or locks solid.

Red cars drive east and blue cars south. The lights let each colour go in
turn, and a car moves if the cell ahead is empty. Thin traffic falls into
diagonal bands in which nobody ever waits. Once cars fill much more than
a third of the city, one jam swallows them all: try a density of
1=0.22,2=0.22. The model is by Ofer Biham, Alan Middleton and Dov Levine
(1992), and has no chance in it. Here drivers may also doze through a
green light: see how few need do so for the city to lock.
"""

from typing import Annotated

import numpy as np

from calab import Between, Bits, Parity, Pick, Tap, metric, neighbourhood, rule

CAR, DOZING = Bits(0, 2), Bits(2)
EMPTY, EASTBOUND, SOUTHBOUND = range(3)

LIGHTS = Parity("t")
STREET = neighbourhood(
    here=Tap(bits=3),
    behind=Pick([LIGHTS], [Tap(-1, 0, bits=3), Tap(0, -1, bits=3)]),
    ahead=Pick([LIGHTS], [Tap(1, 0, bits=2), Tap(0, 1, bits=2)]),
    lights=LIGHTS,
)


@rule(ocodereq=STREET, density={EASTBOUND: 0.14, SOUTHBOUND: 0.14}, size=(256, 256), palreq="bml", alive=CAR)
def bml(here, behind, ahead, lights, chance, *, dozing: Annotated[float, Between(0, 0.5)] = 0.0):
    green, red = (SOUTHBOUND, EASTBOUND) if lights else (EASTBOUND, SOUTHBOUND)
    if here == green and ahead == EMPTY:
        return EMPTY
    if here == EMPTY and behind == green:
        return green
    if CAR.of(here) == red:  # settled a turn early, so that the cell ahead knows of it too
        return red | DOZING.put(chance < dozing)
    return here


@metric
def speed(world):
    """Of the cars whose light is green, the share that move."""
    green, axis = (SOUTHBOUND, 0) if world.generation % 2 else (EASTBOUND, 1)
    cells = world.cells
    moving = (cells == green) & (np.roll(cells, -1, axis) == EMPTY)
    return moving.sum() / max(1, (CAR.of(cells) == green).sum())
