"""Trees sprout at random, lightning strikes, and fire spreads to neighbouring trees."""

from typing import Annotated

from calab import Between, Bits, per_cell

TREE, FIRE, AGE = Bits(0), Bits(1), Bits(2, 6)
OLDEST = 15


@per_cell
def forest(
    oldstate, nw, n, ne, w, e, sw, s, se, chance,
    *, growth: Annotated[float, Between(0, 0.05)] = 0.002, lightning: Annotated[float, Between(0, 0.001)] = 0.00002,
):  # fmt: skip
    older = AGE.put(min(AGE.of(oldstate) + 1, OLDEST))
    if not TREE.of(oldstate):
        if chance < growth:
            return TREE.put(1)
        return older if AGE.of(oldstate) else 0  # ash ages, and so cools
    if FIRE.of(oldstate):
        return AGE.put(1)
    if FIRE.of(nw | n | ne | w | e | sw | s | se) or chance < lightning:
        return TREE.put(1) | FIRE.put(1)
    return TREE.put(1) | older
