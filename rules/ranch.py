"""Ranch: Vote draws a map of land and sea, Life settles the land, and Brian's Brain takes the sea.

Generations alternate between the map and its creatures, and each leaves
in plane 0 what the next must count. Land that has just risen has a
fertile rule of its own, so the shifting coasts keep both populations
supplied. By Rudy Rucker.
"""

from calab import Bits, rule

SHOWN, ALIVE, RESTING, LAND, WAS_LAND, CREATURES_TURN = Bits(0), Bits(1), Bits(2), Bits(3), Bits(4), Bits(7)
SOWN = Bits(0, 2)


@rule(palreq="ranch", rseed=SOWN, alive=ALIVE)
def ranch(oldstate, nw, n, ne, w, self, e, sw, s, se):
    neighbours = nw + n + ne + w + e + sw + s + se
    alive, land = ALIVE.of(oldstate), LAND.of(oldstate)

    if not CREATURES_TURN.of(oldstate):  # the neighbours show their land
        ayes = neighbours + self
        ground = LAND.put(ayes == 4 or ayes >= 6) | WAS_LAND.put(land)
        return CREATURES_TURN.put(1) | ground | ALIVE.put(alive) | RESTING.keep(oldstate) | SHOWN.put(alive)

    ground = LAND.put(land) | WAS_LAND.keep(oldstate) | SHOWN.put(land)
    if not land:  # Brian's Brain
        ready = not alive and not RESTING.of(oldstate)
        return ground | ALIVE.put(ready and neighbours == 2) | RESTING.put(alive)
    if WAS_LAND.of(oldstate):  # Life
        return ground | ALIVE.put(neighbours == 3 or (alive and neighbours == 2))
    return ground | ALIVE.put(neighbours in (1, 4))
