"""Spins: an Ising magnet that keeps its energy exactly, with no random numbers at all.

Each pair of unlike neighbours holds one unit of energy. A spin with two
neighbours up and two down can flip for nothing, and so it does. The two
colours of a chequerboard take turns, so that neighbours never flip
together. Watch the domains fray and wander. This is Gérard Vichniac's
Q2R.
"""

from calab import Bits, rule

UP, COLUMN, ROW, TURN = Bits(0), Bits(1), Bits(2), Bits(3)


@rule(patreq="spins", palreq="mask1", texth=COLUMN, textv=ROW, temp=TURN)
def spins(oldstate, nw, n, ne, w, self, e, sw, s, se):
    my_turn = (COLUMN.of(oldstate) + ROW.of(oldstate)) % 2 != TURN.of(oldstate)
    flips = my_turn and n + w + e + s == 2
    return UP.put(self != flips) | COLUMN.keep(oldstate) | ROW.keep(oldstate) | TURN.advance(oldstate)
