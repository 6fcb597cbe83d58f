"""TM gas with walls: scent leaves a bottle along the rows and columns, not along the diagonals.

Each 2×2 block turns a quarter, one way on even generations and the other
way on odd ones, which moves a lone particle in a straight line. A block
with a collision or a wall in it does not turn. Compare the jet with
PerfumeM's. The gas is by Tommaso Toffoli and Norman Margolus.
"""

from calab import Bits, rule

GAS, WALL = Bits(0), Bits(1)


@rule(worldtype=13, ocodereq="margolusp", patreq="perfumem", palreq="perfumem")
def tmgas_walls(cw, ccw, opp, phase, oldstate):
    walled = WALL.of(oldstate | cw | ccw | opp)
    here, cw, ccw, opp = GAS.of(oldstate), GAS.of(cw), GAS.of(ccw), GAS.of(opp)
    collision = here == opp != cw == ccw  # one diagonal of the block is full, and the other empty
    if walled or collision:
        return WALL.keep(oldstate) | GAS.put(here)
    return GAS.put(ccw if phase % 2 else cw)
