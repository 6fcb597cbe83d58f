"""Squares: a cell turns on if anything touches it, so a dot grows into a square until all is full.

This is growth with nothing to hold it back. The edge moves one cell in
each generation, the speed of light in this world: no news can travel
faster under any rule with these eight neighbours. OneOf8 and Lichens are
fussier. From Tommaso Toffoli and Norman Margolus's book Cellular Automata
Machines (1987).
"""

from calab import rule


@rule(patreq="dot", palreq="default")
def squares(oldstate, nw, n, ne, w, self, e, sw, s, se):
    return any((nw, n, ne, w, self, e, sw, s, se))
