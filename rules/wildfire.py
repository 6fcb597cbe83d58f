"""Wildfire: a forest that holds itself on the brink of burning.

Trees sprout on bare ground, lightning strikes a few, and fire spreads to
the four nearest trees. Watch old burns green over until they can carry
a fire again. Make lightning rarer and the fires get bigger, yet so long
as growth is slow the trees cover about 0.4 of the ground. The model is
Barbara Drossel and Franz Schwabl's (1992), here as a table. `forest` is
its cousin, written as an evaluator, with eight neighbours.
"""

from typing import Annotated

from calab import Between, Bits, Sum, Tap, neighbourhood, rule

TREE, FIRE = Bits(0), Bits(1)
FLAMES = [Tap(dx, dy, plane=1) for dx, dy in [(0, -1), (-1, 0), (1, 0), (0, 1)]]
CLEARING = neighbourhood(burning=Tap(plane=1), tree=Tap(), flames=Sum(FLAMES))

Slow = Annotated[float, Between(0, 0.02)]
Rare = Annotated[float, Between(0, 0.0002)]


@rule(ocodereq=CLEARING, density=0.4, palreq="wildfire")
def wildfire(burning, tree, flames, chance, *, growth: Slow = 0.002, lightning: Rare = 0.000005):
    if burning:
        return 0
    if not tree:
        return TREE.put(chance < growth)
    return FIRE.put(1) if flames or chance < lightning else TREE.put(1)
