"""A crowd in the Hollow: 3,000 browsers from the first tick, for measuring speed.

The reference run is --steps 120. A larger world gets a larger crowd.
"""

from typing import Literal

from calab import generate, rule
from calab.worldtypes.hollow import BROWSER, RULE, Network, Setup, Wiring, valley

HOLLOW = generate("hollow")


@valley
def crowd(*, driver: Literal["network", "wiring", "rule"] = "network"):
    mind = {"network": Network(), "wiring": Wiring(), "rule": RULE}[driver]
    return Setup([BROWSER.but(driver=mind, founded=1, draws=3000, area=150 * 100, apart=False)], breeding=False)


@rule(worldtype=14, ocodereq=crowd, size=(150, 100), palreq="hollow", alive=HOLLOW.prologue.alive)
def hollow_crowd(index):
    return HOLLOW.entries[index]
