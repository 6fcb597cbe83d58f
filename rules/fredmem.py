"""FredMem: Fredkin's parity rule, which makes nine copies of any figure, coloured by its recent past.

A cell is on if its block of nine holds an odd number of cells that are
on. The figure seems to dissolve, but at each power of two larger than its
width it stands there nine times over: stop at 32 or 64. The upper planes
hold the last seven generations. The parity rule is by Edward Fredkin.
"""

from calab import Bits, rule

ON, HISTORY = Bits(0), Bits(1, 7)


@rule(patreq="square", palreq="fredmem")
def fredmem(oldstate, nw, n, ne, w, self, e, sw, s, se):
    total = nw + n + ne + w + self + e + sw + s + se
    return ON.put(total % 2) | HISTORY.put(oldstate % 128)  # every plane moves up one, and the oldest is lost
