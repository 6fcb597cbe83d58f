"""RugF: Rug with four neighbours in place of eight, which gives it a finer, chequered weave.

Every cell takes the average of the cells above, below and beside it, plus
one, and rolls over from 255 to 0. The edge is held at 0. The two colours
of a chequerboard see only each other, so two carpets are woven through
one another. From Rucker and Walker's CelLab.
"""

from typing import Annotated

from calab import Between, rule


@rule(worldtype=12, ocodereq="semi4", patreq="rug", palreq="autocad")
def rugf(SUM_4, *, increment: Annotated[int, Between(0, 255)] = 1):
    return (SUM_4 // 4 + increment) % 256
