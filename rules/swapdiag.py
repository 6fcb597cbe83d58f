"""SwapDiag: the simplest gas, whose particles fly diagonally and pass straight through each other.

The grid is cut into 2×2 blocks, and each cell trades places with the one
opposite. The cuts shift every generation, so a particle keeps going. A
solid figure parts into four ghosts, which meet again after going round
the world. From Tommaso Toffoli and Norman Margolus's book Cellular
Automata Machines (1987).
"""

from calab import Bits, rule

GAS = Bits(0)


@rule(worldtype=13, ocodereq="margolus", patreq="bigant", palreq="mask1")
def swapdiag(cw, ccw, opp, row, column, oldstate):
    return GAS.keep(opp)
