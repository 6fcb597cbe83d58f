"""Bootstrap percolation: a cell with four infected neighbours is infected too, and none recovers.

About one cell in twelve starts infected. Most clusters fill their hollows
and stop, but a large one keeps meeting stray cells that let it add
another row, and it may swallow the world. New cases glow, and cool as
they age. The model is by Chalupa, Leath and Reich (1979).
"""

from typing import Annotated

from calab import Between, Bits, rule

INFECTED, GLOW = Bits(0), Bits(1, 7)
BRIGHTEST = 125


@rule(patreq="zero", palreq="bootperc", rseed=INFECTED, rseedp=41)
def bootperc(oldstate, nw, n, ne, w, self, e, sw, s, se, *, threshold: Annotated[int, Between(1, 8)] = 4):
    if self:
        glow = GLOW.of(oldstate)  # it stops at 1, which leaves 0 to mark the first cases
        return INFECTED.put(1) | GLOW.put(glow - 1 if glow > 1 else glow)
    if nw + n + ne + w + e + sw + s + se >= threshold:
        return INFECTED.put(1) | GLOW.put(BRIGHTEST)
    return 0
