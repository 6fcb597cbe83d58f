"""One of Eight: a cell turns on for good beside exactly one live cell, and a dot grows into lace.

Two neighbours are one too many, so the branches shun each other and leave
gaps that never fill. At each power of two the figure closes into a
square, and then it sprouts again from its four corners alone. From
Tommaso Toffoli and Norman Margolus's book Cellular Automata Machines
(1987).
"""

from typing import Annotated

from calab import Between, rule


@rule(patreq="dot", palreq="default")
def oneof8(oldstate, nw, n, ne, w, self, e, sw, s, se, *, birth: Annotated[int, Between(0, 8)] = 1):
    return self or nw + n + ne + w + e + sw + s + se == birth
