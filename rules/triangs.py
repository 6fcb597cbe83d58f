"""Triangs: growth that spreads left, right and down but never up, so a dot becomes a triangle.

A cell turns on when the cell above it or one beside it is on. The shape
that grows is the neighbourhood turned about and magnified: change the
cells that the rule looks at, and see what other crystals you can make.
From Tommaso Toffoli and Norman Margolus's book Cellular Automata Machines
(1987).
"""

from calab import rule


@rule(patreq="dot", palreq="default")
def triangs(oldstate, nw, n, ne, w, self, e, sw, s, se):
    return any((n, w, self, e))
