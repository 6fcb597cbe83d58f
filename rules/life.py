"""Conway's Life, with a memory of the last generation for colour.

Plane 1 echoes plane 0, so newborn, lasting and dying cells each have a
colour of their own, and the places where something is still happening
stand out from the ash. Life is by John Conway (1970).
"""

from calab import Bits, rule

ALIVE, ECHO = Bits(0), Bits(1)


@rule(palreq="default")
def life(oldstate, nw, n, ne, w, self, e, sw, s, se):
    neighbours = nw + n + ne + w + e + sw + s + se
    lives = neighbours == 3 or (neighbours == 2 and self)
    return ALIVE.put(lives) | ECHO.put(self)
