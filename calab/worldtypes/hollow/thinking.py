"""Sensing and deciding: most of the work, and the part that threads share.

Here a creature writes only to itself, and reads nothing that another writes. So it cannot matter who takes which
creature. The roster is dealt out in hands. The tick's own thread takes hands like any helper, and waits only for
those already taken: a helper that is late costs nothing. Helpers spin between ticks, because waking a thread would
take much of a tick; they live for one slice of ticks.
"""

from calab.worldtypes.hollow.actions import TICKS, choose
from calab.worldtypes.hollow.brains import run_network, run_wiring
from calab.worldtypes.hollow.genome import MIND, TAIL
from calab.worldtypes.hollow.layout import ACTS, CREATURE, HEAT, INPUTS, NODES, Record, State
from calab.worldtypes.hollow.machine import atomic_add, atomic_load, atomic_swap, call_address, prefetch
from calab.worldtypes.hollow.neighbours import NOBODY, quarry, richest
from calab.worldtypes.hollow.senses import sense

HAND = 64
CREATURE_BYTES = CREATURE.itemsize
UNDEALT, UNFINISHED, DISMISSED, YIELD = 0, 8, 16, 17
"""Places in `crew`, the busy ones on cache lines of their own. YIELD holds the address of the system's call for it."""


def sense_and_decide(v: State) -> None:
    hands = (v.books.alive + HAND - 1) // HAND
    atomic_swap(v.crew, UNFINISHED, hands)
    atomic_swap(v.crew, UNDEALT, hands)
    while atomic_load(v.crew, UNFINISHED):
        _take_hands(v)
        _give_way(v)


def assist(v: State) -> None:
    while not atomic_load(v.crew, DISMISSED):
        _take_hands(v)
        _give_way(v)


def _give_way(v: State) -> None:
    """On a busy machine, the thread that is waited for may need this very core."""
    if v.crew[YIELD] and atomic_load(v.crew, UNDEALT) <= 0:
        call_address(v.crew[YIELD], v.crew, 0)


def _take_hands(v: State) -> None:
    while atomic_load(v.crew, UNDEALT) > 0:
        left = atomic_add(v.crew, UNDEALT, -1)
        if left <= 0:  # another thread was quicker
            return
        first = ((v.books.alive - 1) // HAND + 1 - left) * HAND
        last = min(first + HAND, v.books.alive) - 1
        for i in range(first, last + 1):
            _fetch_ahead(v, v.order[min(i + 1, last)], v.order[min(i + 2, last)])
            _think(v, v.order[i])
        atomic_add(v.crew, UNFINISHED, -1)


def _fetch_ahead(v: State, slot: int, later: int) -> None:
    """A crowd's brains do not fit in the cache, so the next is sent for while one thinks."""
    prefetch(v.creatures, later, CREATURE_BYTES)
    me = v.creatures[slot]
    row = v.rows[me.species]
    if not _holding(v, me):
        prefetch(v.activity, slot, 8 * NODES)
        prefetch(v.weights, slot, 0 if row.program else 8 * (me.genes - MIND - TAIL))
        prefetch(v.links, slot, 2 * me.links)
        prefetch(v.ground[HEAT], me.cell, 1)
        for cell in (me.cell - v.width, me.cell, me.cell + v.width):
            prefetch(v.ground[row.diet], cell, 1)


def _holding(v: State, me: Record) -> bool:
    return bool(v.books.tick + 1 < me.decided + TICKS[me.took])


def _think(v: State, slot: int) -> None:
    me, nodes = v.creatures[slot], v.activity[slot]
    if _holding(v, me):
        return
    row = v.rows[me.species]
    me.target = richest(v, me)
    food, prey = v.ground[row.diet, me.target], row.level > 1 and quarry(v, me) != NOBODY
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
