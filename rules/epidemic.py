"""Epidemic: the susceptible catch it from the sick, and the sick recover and are immune (SIR).

Each sick neighbour is another chance of infection. Watch the fronts
spread and leave pockets that are never reached, then lower the infection
until outbreaks die by themselves. With a recovery of 1 that happens at
exactly ½, the threshold of bond percolation. Let immunity wane, and the
disease stays for good. William Kermack and Anderson McKendrick's model
(1927), as Peter Grassberger set it on a lattice (1983).
"""

from typing import Annotated

from calab import Between, Bits, Sum, Tap, neighbourhood, rule

SICK, IMMUNE = Bits(0), Bits(1)
FOUR = [Tap(0, -1), Tap(-1, 0), Tap(1, 0), Tap(0, 1)]
CONTACTS = neighbourhood(immune=Tap(plane=1), sick=Tap(), sick_nearby=Sum(FOUR))

Rate = Annotated[float, Between(0, 1)]
SlowRate = Annotated[float, Between(0, 0.1)]


@rule(ocodereq=CONTACTS, density=0.001, palreq="epidemic")
def epidemic(immune, sick, sick_nearby, chance, *, infection: Rate = 0.15, recovery: Rate = 0.12, waning: SlowRate = 0):
    if sick:
        return IMMUNE.put(1) if chance < recovery else SICK.put(1)
    if immune:
        return 0 if chance < waning else IMMUNE.put(1)
    escape = (1 - infection) ** sick_nearby
    return SICK.put(chance < 1 - escape)
