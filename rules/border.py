"""Border: figures swell and are hollowed out by turns, so that outlines breed outlines.

In one generation everything grows by a cell. In the next, each cell that
is wholly surrounded is erased. Every cell flips plane 7 to know whose
turn it is, which is how one rule can do two jobs. A square becomes a nest
of frames. From Tommaso Toffoli and Norman Margolus's book Cellular
Automata Machines (1987).
"""

from calab import Bits, rule

INK, HOLLOWING = Bits(0), Bits(7)


@rule(patreq="square", palreq="mask1")
def border(oldstate, nw, n, ne, w, self, e, sw, s, se):
    inked = nw + n + ne + w + self + e + sw + s + se
    ink = (self and inked < 9) if HOLLOWING.of(oldstate) else inked > 0
    return INK.put(ink) | HOLLOWING.advance(oldstate)
