"""A thin gas drifts from left to right, and piles up against barriers.

Each particle wanders at random with a push from the wind. Watch it fill
the cups that face upwind, and leave shadows behind every obstacle. From
Rucker and Walker's CelLab.
"""

from calab import Bits, rule

GAS, BARRIER = Bits(0), Bits(2)


@rule(worldtype=13, ocodereq="gasflow", patreq="gasflow", palreq="gasflow", rseed=GAS, rseedp=40)
def gasflow(index):
    return 0  # the evaluator needs no table
