"""The Hollow's arena: 64 random brains, each alone in four pens with ten heaps of food.

The reference run is --steps 600. The metrics arena_best, arena_median and
arena_mean are the grams that a brain ate in its four pens, and
arena_unfed counts those that ate nothing.
"""

from calab import generate, rule
from calab.worldtypes.hollow import BROWSER, Network, Setup, valley

HOLLOW = generate("hollow")


@valley
def arena():
    return Setup([BROWSER.but(driver=Network())], breeding=False, pens=True)


@rule(worldtype=14, ocodereq=arena, size=(224, 224), palreq="hollow", alive=HOLLOW.prologue.alive)
def hollow_arena(index):
    return HOLLOW.entries[index]
