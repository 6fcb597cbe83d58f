"""Vote: each cell joins the majority of its block of nine, except that a narrow win counts as a loss.

That twist keeps the borders trembling, so they never lock as they do in
Majority. They straighten as if under surface tension, and small islands
melt away. Plane 1 remembers the last vote, which outlines the moving
coasts. By Gérard Vichniac.
"""

from calab import Bits, rule

VOTE, ECHO = Bits(0), Bits(1)


@rule(palreq="vote")
def vote(oldstate, nw, n, ne, w, self, e, sw, s, se):
    ayes = nw + n + ne + w + self + e + sw + s + se
    return VOTE.put(ayes == 4 or ayes >= 6) | ECHO.put(self)
