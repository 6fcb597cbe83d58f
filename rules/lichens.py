"""Lichens: a crust that creeps outwards in fits and starts, and in which no cell ever dies.

A cell is born with three live neighbours, as in Life, or with seven or
eight, which plugs small holes. Three is hard to arrange, so the growth
stalls in some places and breaks out in others, and from many seeds it
stops for good. From Tommaso Toffoli and Norman Margolus's book Cellular
Automata Machines (1987).
"""

from calab import rule


@rule(patreq="square", palreq="default")
def lichens(oldstate, nw, n, ne, w, self, e, sw, s, se):
    return self or nw + n + ne + w + e + sw + s + se in (3, 7, 8)
