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

# Places in `crew`, the busy ones on cache lines of their own.
UNDEALT = 0
UNFINISHED = 8
DISMISSED = 16
YIELD = 17
"""Holds the address of the system's call for it."""


def sense_and_decide(state: State) -> None:
    hands = (state.books.alive + HAND - 1) // HAND
    atomic_swap(state.crew, UNFINISHED, hands)
    atomic_swap(state.crew, UNDEALT, hands)
    while atomic_load(state.crew, UNFINISHED):
        _take_hands(state)
        _give_way(state)


def assist(state: State) -> None:
    while not atomic_load(state.crew, DISMISSED):
        _take_hands(state)
        _give_way(state)


def _give_way(state: State) -> None:
    """On a busy machine, the thread that is waited for may need this very core."""
    if state.crew[YIELD] and atomic_load(state.crew, UNDEALT) <= 0:
        call_address(state.crew[YIELD], state.crew, 0)


def _take_hands(state: State) -> None:
    while atomic_load(state.crew, UNDEALT) > 0:
        left = atomic_add(state.crew, UNDEALT, -1)
        if left <= 0:  # another thread was quicker
            return
        hands = (state.books.alive - 1) // HAND + 1
        first = (hands - left) * HAND
        last = min(first + HAND, state.books.alive) - 1
        for i in range(first, last + 1):
            _fetch_ahead(state, state.order[min(i + 1, last)], state.order[min(i + 2, last)])
            _think(state, state.order[i])
        atomic_add(state.crew, UNFINISHED, -1)


def _fetch_ahead(state: State, slot: int, later: int) -> None:
    """A crowd's brains do not fit in the cache, so the next is sent for while one thinks."""
    prefetch(state.creatures, later, CREATURE_BYTES)
    me = state.creatures[slot]
    row = state.rows[me.species]
    if not _holding(state, me):
        prefetch(state.activity, slot, 8 * NODES)
        prefetch(state.weights, slot, 0 if row.program else 8 * (me.genes - MIND - TAIL))
        prefetch(state.links, slot, 2 * me.links)
        prefetch(state.ground[HEAT], me.cell, 1)
        for cell in (me.cell - state.width, me.cell, me.cell + state.width):
            prefetch(state.ground[row.diet], cell, 1)


def _holding(state: State, me: Record) -> bool:
    return bool(state.books.tick + 1 < me.decided + TICKS[me.took])


def _think(state: State, slot: int) -> None:
    me = state.creatures[slot]
    nodes = state.activity[slot]
    if _holding(state, me):
        return
    row = state.rows[me.species]
    me.target = richest(state, me)
    food = state.ground[row.diet, me.target]
    prey = row.level > 1 and quarry(state, me) != NOBODY
    sense(state, me, nodes, food, prey)
    for action in range(ACTS):
        nodes[INPUTS + action] = 0.0
    if row.program:
        if call_address(row.program, nodes, state.books.tick - me.born):
            state.books.failed = slot + 1
            return
    elif me.links:
        run_wiring(me, state.weights[slot], state.links[slot], nodes)
    else:
        run_network(state.weights[slot], nodes)
    outputs = ACTS if row.program else me.outputs
    choose(state, me, nodes[INPUTS : INPUTS + outputs], food, prey)
