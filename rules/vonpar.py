"""VonPar: Fredkin's parity rule on four neighbours, which makes four copies of any figure.

A cell is on if an odd number of the cells above, below and beside it are
on. At each power of two larger than the figure, the interference clears
and leaves four perfect copies: stop at 32 or 64. The three lowest planes
each do this on their own, so eight colours are copied. The parity rule is
by Edward Fredkin.
"""

from calab import rule


@rule(worldtype=13, ocodereq="vonn3", patreq="square", palreq="mask1")
def vonpar(oldstate, n, w, e, s):
    return n ^ w ^ e ^ s  # exclusive or: the parity of each plane
