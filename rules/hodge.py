"""Hodge: an epidemic that curls into the scrolls of the Belousov–Zhabotinsky reaction.

A healthy cell catches the illness from its neighbours. A sick one takes
their average and gets worse by a fixed step, until it reaches 31 and is
suddenly cured. Broken wave fronts wind into pairs of spirals, which take
over the world. After the hodgepodge machine of Martin Gerhardt and Heike
Schuster.
"""

from typing import Annotated

from calab import Between, Bits, rule

ILLNESS = Bits(0, 5)
HEALTHY, WORST = 0, 31


@rule(worldtype=10, patreq="hodge", palreq="hodge", alive=ILLNESS)
def hodge(oldstate, SUM_8, *, worsening: Annotated[int, Between(1, 30)] = 5):
    if oldstate == WORST:
        return HEALTHY
    if oldstate == HEALTHY:
        if SUM_8 < 5:
            return HEALTHY
        return 2 if SUM_8 < 100 else 3
    return min((SUM_8 // 8 + worsening) % 256, WORST)
