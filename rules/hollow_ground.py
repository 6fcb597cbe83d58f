"""The Hollow's bare ground: weather, soil and plants, with nobody to eat them.

The reference run is a thousand years: --seed 5 --steps 3600000.
"""

from calab import generate, rule
from calab.worldtypes.hollow import Setup, valley

HOLLOW = generate("hollow")


@valley
def ground():
    return Setup()


@rule(worldtype=14, ocodereq=ground, size=(12, 8), palreq="hollow", alive=HOLLOW.prologue.alive)
def hollow_ground(index):
    return HOLLOW.entries[index]
