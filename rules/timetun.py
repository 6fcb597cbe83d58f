"""Time Tunnel: a reversible rule whose waves cross and recross, and can be run back to their start.

A cell asks whether it and its four nearest neighbours disagree. If so it
becomes the opposite of what it was a generation ago, and if not, the
same. Exchange planes 0 and 1 at any time, and history plays backwards.
From Tommaso Toffoli and Norman Margolus's book Cellular Automata Machines
(1987).
"""

from calab import Bits, rule

NOW, BEFORE = Bits(0), Bits(1)


@rule(patreq="timetun", palreq="default")
def timetun(oldstate, nw, n, ne, w, self, e, sw, s, se):
    disagree = 0 < n + w + self + e + s < 5
    return NOW.put(disagree != BEFORE.of(oldstate)) | BEFORE.put(self)
