"""VonPar4: the parity rule in four planes at once, which makes five copies of a sixteen-colour picture.

In each plane a cell takes the parity of itself and its four nearest
neighbours. The picture is scrambled, and comes back fivefold at
generations 32 and 64. Five cells of four bits make a table of over a
million entries. The parity rule is by Edward Fredkin.
"""

from calab import Bits, rule

COLOUR = Bits(0, 4)


@rule(worldtype=13, ocodereq="vonn4", patreq="columbia", palreq="columbia", alive=COLOUR)
def vonpar4(oldstate, n, w, e, s):
    return oldstate ^ n ^ w ^ e ^ s  # exclusive or: the parity of each plane
