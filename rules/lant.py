"""Langton's ant: it turns right on a bare cell and left on a painted one, and flips each as it leaves.

For some ten thousand steps it makes a shapeless blot. Then, with no
warning, it falls into a cycle of 104 steps that builds a straight
diagonal highway, so let it run. No cell can move the ant: one drops it,
and the next sees it coming. By Christopher Langton (1986).
"""

from calab import Bits, rule

ANT, HEADING, PAINT = Bits(0), Bits(1, 2), Bits(3)
NORTH, EAST, WEST, SOUTH = range(4)
RIGHT_OF = {NORTH: EAST, EAST: SOUTH, SOUTH: WEST, WEST: NORTH}
LEFT_OF = {after: before for before, after in RIGHT_OF.items()}


@rule(worldtype=13, ocodereq="vonn3", patreq="dot", palreq="lant", alive=PAINT)
def lant(oldstate, n, w, e, s):
    painted = PAINT.of(oldstate)
    if ANT.of(oldstate):
        return PAINT.put(not painted)
    for neighbour, towards_me in (n, SOUTH), (e, WEST), (s, NORTH), (w, EAST):
        if ANT.of(neighbour) and HEADING.of(neighbour) == towards_me:
            turn = LEFT_OF if painted else RIGHT_OF
            return PAINT.put(painted) | ANT.put(1) | HEADING.put(turn[towards_me])
    return PAINT.put(painted)
