"""Mite: predatory mites chase their prey across a leaf, and neither side ever quite wins.

Prey build up in a cell in three stages, and spread to an empty cell
beside three full ones. Predators arrive from a neighbour picked by
chance, eat the prey down, and starve. Generations alternate between the
two species, since a cell can show only one. Watch fronts of prey flee
into the cleared ground. From Rucker and Walker's CelLab.
"""

from calab import Bits, rule

SHOWN, DIE, PREYS_TURN, PREY, PREDATOR = Bits(0), Bits(1, 3), Bits(4), Bits(5, 2), Bits(7)
FULL = 3


@rule(patreq="mite", palreq="mite", rand=DIE, alive=PREY)
def mite(oldstate, nw, n, ne, w, self, e, sw, s, se):
    prey, predator = PREY.of(oldstate), PREDATOR.of(oldstate)
    around = nw, n, ne, e, se, s, sw, w

    if not PREYS_TURN.of(oldstate):  # the neighbours show their predators
        predator = prey > 0 and (predator or around[DIE.of(oldstate)])
        return PREYS_TURN.put(1) | PREY.put(prey) | PREDATOR.put(predator) | SHOWN.put(prey == FULL)

    if predator:
        prey = max(prey - 1, 0)
    elif prey or sum(around) >= 3:
        prey = min(prey + 1, FULL)
    return PREY.put(prey) | PREDATOR.put(predator) | SHOWN.put(predator)
