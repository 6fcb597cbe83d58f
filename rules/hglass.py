"""HGlass: nine arrangements of five cells, picked from the 32, that trickle like sand in an hourglass.

Most rules count their neighbours. This one is a bare list of the
arrangements that turn a cell on, and it treats each direction
differently, so the world has an up and a down. Watch the solid figures
drain away in threads. From Tommaso Toffoli and Norman Margolus's book
Cellular Automata Machines (1987).
"""

from calab import rule

TURNS_ON = {
    # e, w, s, n, self
    (0, 0, 0, 0, 1),
    (0, 0, 0, 1, 0),
    (0, 0, 0, 1, 1),
    (0, 1, 0, 1, 1),
    (1, 0, 1, 0, 1),
    (1, 1, 0, 0, 1),
    (1, 1, 1, 0, 1),
    (1, 1, 1, 1, 0),
    (1, 1, 1, 1, 1),
}


@rule(patreq="hglass", palreq="mask1")
def hglass(oldstate, nw, n, ne, w, self, e, sw, s, se):
    return (e, w, s, n, self) in TURNS_ON
