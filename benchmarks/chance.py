"""Tables that take chance, beside the lookup baseline. Run it alone on the machine."""

from itertools import count
from math import exp

import numpy as np
import peers
from measure import best, giga, machine, row, soup, table

import calab
from calab import Parity, Sum, Tap, neighbourhood, rule

SIDE, STEPS = 2048, 200
FOUR = [Tap(0, -1), Tap(-1, 0), Tap(1, 0), Tap(0, 1)]


@rule(ocodereq=neighbourhood(up=Tap(), ups=Sum(FOUR), moving=Parity("xyt")))
def ising(up, ups, moving, chance, *, temperature: float = 2.269, coupling: int = 1):
    cost = 2 * coupling * (2 * up - 1) * (2 * ups - 4)
    return up ^ (moving and chance < exp(-cost / temperature))


RULES = [(ising, 2)]


def soup_rate(made, states, threads):
    world = calab.World(made, (SIDE, SIDE), threads=threads)
    world.cells = soup(SIDE, 255) % states
    world.step(STEPS)
    return SIDE * SIDE * STEPS / best(lambda: world.step(STEPS)), world.kernel.split(";")[0]


def rules_beside_the_baseline():
    baseline = peers.lookup_rate(calab.generate("brain").table, soup(SIDE))
    table(f"{SIDE}² soup", "kernel", "one thread", "× lookup baseline", "two threads", "× one thread")
    row("lookup baseline (numba)", "", giga(baseline), "1", "", "")
    for function, states in RULES:
        made = calab.generate(function)
        one, kernel = soup_rate(made, states, threads=1)
        two, _ = soup_rate(made, states, threads=2)
        row(made.name, kernel, giga(one), f"{one / baseline:.1f}", giga(two), f"{two / one:.2f}")


if __name__ == "__main__":
    machine()
    rules_beside_the_baseline()
