"""Banks's computer: fill the pockets and cut the corners, and that is enough to build any circuit.

A cell with three or four of its nearest neighbours on turns on, and one
with just two, at right angles, turns off. A wire is a bar three cells
thick, and a signal is a slanting notch that runs along it. Watch the
clocks send notches down the wires, and the junctions copy them. The upper
planes are only paint. By Edwin Roger Banks (1971).
"""

from calab import Bits, rule

METAL, PAINT = Bits(0), Bits(1, 7)


@rule(patreq="banks", palreq="banks")
def banks(oldstate, nw, n, ne, w, self, e, sw, s, se):
    around = n + w + e + s
    pocket = around >= 3
    corner = around == 2 and n != s
    return PAINT.keep(oldstate) | METAL.put(pocket or (self and not corner))
