"""Totalistic: any of the 1,024 two-state rules that depend only on the count in a block of nine.

Write the code in binary: digit k, from the right, is the new state of a
cell whose block holds k live cells. The default, 976 or 1111010000, is
Vote. Try 992 for Majority, or 682 for Fredkin's parity rule. The
numbering is Stephen Wolfram's.
"""

from typing import Annotated

from calab import Between, rule


@rule(palreq="mask1")
def totalistic(oldstate, nw, n, ne, w, self, e, sw, s, se, *, code: Annotated[int, Between(0, 1023)] = 976):
    total = nw + n + ne + w + self + e + sw + s + se
    return code >> total & 1
