"""Brian's Brain: a ready cell fires beside exactly two firing cells.

A cell that has fired must rest for a generation, so nothing can stand
still and nearly everything glides. Watch for the haulers that lay trails
of smaller ships. By Brian Silverman.
"""

from typing import Annotated

from calab import Between, Bits, rule

FIRING, RESTING = Bits(0), Bits(1)


@rule(palreq="brain")
def brain(oldstate, nw, n, ne, w, self, e, sw, s, se, *, threshold: Annotated[int, Between(0, 9)] = 2):
    if oldstate == FIRING.put(1):
        return RESTING.put(1)
    if oldstate == RESTING.put(1):
        return 0
    return nw + n + ne + w + self + e + sw + s + se == threshold
