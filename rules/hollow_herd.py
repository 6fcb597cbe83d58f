"""A herd in the Hollow: 24 placement draws of browsers with frozen, random brains, and no births.

They first act in tick 901. The reference run follows them for 6,750
ticks: --steps 7650.
"""

from calab import generate, rule
from calab.worldtypes.hollow import BROWSER, Network, Setup, valley

HOLLOW = generate("hollow")


@valley
def herd():
    return Setup([BROWSER.but(driver=Network(), draws=24, area=12 * 8)], breeding=False)


@rule(worldtype=14, ocodereq=herd, size=(12, 8), palreq="hollow", alive=HOLLOW.prologue.alive)
def hollow_herd(index):
    return HOLLOW.entries[index]
