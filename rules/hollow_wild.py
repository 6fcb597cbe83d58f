"""The Hollow's wild run: 25 browsers with wired brains, left to breed in a small valley.

They first act in tick 901. The reference run follows them for 57,150
ticks: --steps 58050.
"""

from calab import generate, rule
from calab.worldtypes.hollow import BROWSER, Setup, valley

HOLLOW = generate("hollow")


@valley
def wild():
    return Setup([BROWSER.but(draws=25, area=16 * 12, apart=False, room=40)])


@rule(worldtype=14, ocodereq=wild, size=(16, 12), palreq="hollow", alive=HOLLOW.prologue.alive)
def hollow_wild(index):
    return HOLLOW.entries[index]
