"""Fractal: a reversible parity rule that grows a square into carpets within carpets.

A cell takes the parity of its four diagonal neighbours, and flips that if
it was itself on a generation ago. Nothing is forgotten: exchange planes 0
and 1, and the carpet shrinks back to its seed. From Rucker and Walker's
CelLab, using Edward Fredkin's way of making a rule reversible.
"""

from calab import Bits, rule

NOW, BEFORE = Bits(0), Bits(1)


@rule(patreq="square", palreq="mask3")
def fractal(oldstate, nw, n, ne, w, self, e, sw, s, se):
    odd = (nw + ne + sw + se) % 2
    return NOW.put(odd != BEFORE.of(oldstate)) | BEFORE.put(self)
