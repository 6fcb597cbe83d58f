"""HPP gas: particles fly diagonally, and two that meet head on leave at right angles.

This is SwapDiag with collisions. They keep the number of particles and
their momentum, and that is enough for the crowd to behave like a fluid
and carry sound. Watch the ants burst and thin out into a gas. By Hardy,
de Pazzis and Pomeau (1973), in Norman Margolus's 2×2 blocks.
"""

from calab import Bits, rule

GAS = Bits(0)


@rule(worldtype=13, ocodereq="margolus", patreq="bigant", palreq="mask1")
def hppgas(cw, ccw, opp, row, column, oldstate):
    here, cw, ccw, opp = GAS.of(oldstate), GAS.of(cw), GAS.of(ccw), GAS.of(opp)
    head_on = here == opp != cw == ccw  # one diagonal of the block is full, and the other empty
    return GAS.put(cw if head_on else opp)
