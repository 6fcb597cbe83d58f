"""Traffic: on a ring road with no obstacle at all, jams come from nowhere.

Each driver speeds up by one, brakes so as not to hit the car ahead, and
sometimes dawdles. Each row is the road at one moment, and cars
drive to the right. Watch the red jams travel backwards, and thin out when
nobody dawdles. At a top speed of 1, with density c and dawdling p, the
flow is exactly (1 − √(1 − 4(1 − p) c (1 − c))) / 2. The model is Kai Nagel
and Michael Schreckenberg's (1992). Their cars reach a speed of 5, and
these only 2, since that is how far a cell of this world sees.
"""

from typing import Annotated

from calab import Between, Bits, metric, rule

CAR = Bits(0, 2)
EMPTY, STOPPED, SLOW, FAST = range(4)  # a car is about to drive 0, 1 or 2 cells

Speed = Annotated[int, Between(1, 2)]
Probability = Annotated[float, Between(0, 1)]


@rule(worldtype=5, density=0.27, palreq="traffic", alive=CAR)
def traffic(oldstate, l2, l1, self, r1, r2, chance, *, top_speed: Speed = 2, dawdling: Probability = 0.2):
    # Every car drives, and the one that arrives here chooses its next speed.
    arrives = [CAR.of(oldstate) == STOPPED, l1 == SLOW, l2 == FAST]
    if not any(arrives):
        return EMPTY
    speed = arrives.index(True)
    gap = 0 if r1 == STOPPED else 1 if r1 == SLOW or r2 == STOPPED else 2

    speed = min(speed + 1, top_speed, gap)
    if speed and chance < dawdling:
        speed -= 1
    return STOPPED + speed


@metric
def flow(cells):
    """The cars that pass a point in a generation."""
    return (cells == SLOW).mean() + 2 * (cells == FAST).mean()
