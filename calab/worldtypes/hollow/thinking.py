"""Sensing and deciding: most of the work, and the part that threads share.

Here a creature writes only to itself, and reads nothing that another writes. So it cannot matter who takes which
creature. The roster is dealt out in hands. The tick's own thread takes hands like any helper, and waits only for
those already taken: a helper that is late costs nothing. Helpers spin between ticks, because waking a thread would
take much of a tick; they live for one slice of ticks.
"""

from calab.worldtypes.hollow.actions import TICKS, choose
from calab.worldtypes.hollow.brains import run_network, run_wiring
from calab.worldtypes.hollow.layout import ACTS, INPUTS, State
from calab.worldtypes.hollow.machine import atomic_add, atomic_load, atomic_swap, call_address
from calab.worldtypes.hollow.neighbours import NOBODY, quarry, richest
from calab.worldtypes.hollow.senses import sense

HAND = 32
UNDEALT, UNFINISHED, DISMISSED = 0, 8, 16
"""Places in `crew`, each on a cache line of its own."""


def sense_and_decide(v: State) -> None:
    hands = (v.books.alive + HAND - 1) // HAND
    atomic_swap(v.crew, UNFINISHED, hands)
    atomic_swap(v.crew, UNDEALT, hands)
    while atomic_load(v.crew, UNFINISHED):
        _take_hands(v)


def assist(v: State) -> None:
    while not atomic_load(v.crew, DISMISSED):
        _take_hands(v)


def _take_hands(v: State) -> None:
    while atomic_load(v.crew, UNDEALT) > 0:
        left = atomic_add(v.crew, UNDEALT, -1)
        if left <= 0:  # another thread was quicker
            return
        first = (v.books.alive - 1) // HAND * HAND - (left - 1) * HAND
        for i in range(first, min(first + HAND, v.books.alive)):
            _think(v, v.order[i])
        atomic_add(v.crew, UNFINISHED, -1)


def _think(v: State, slot: int) -> None:
    me, nodes = v.creatures[slot], v.activity[slot]
    if v.books.tick + 1 < me.decided + TICKS[me.took]:
        return
    row = v.rows[me.species]
    food, prey = v.ground[row.diet, richest(v, me)], row.level > 1 and quarry(v, me) != NOBODY
    sense(v, me, nodes, food, prey)
    for action in range(ACTS):
        nodes[INPUTS + action] = 0.0
    if row.program:
        if call_address(row.program, nodes, v.books.tick - me.born):
            v.books.failed = slot + 1
            return
    elif me.links:
        run_wiring(me, v.weights[slot], v.links[slot], nodes)
    else:
        run_network(v.weights[slot], nodes)
    choose(v, me, nodes[INPUTS : INPUTS + (ACTS if row.program else me.outputs)], food, prey)
