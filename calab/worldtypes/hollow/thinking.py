"""Sensing and deciding: most of the work.

Here a creature writes only to itself, and reads nothing that another writes. So it cannot matter who goes first, and
they go by place, which keeps the ground that they look at in the cache. A crowd's brains do not fit there, so the work
is a pipeline: one creature is sent for while a second senses and a third, whose weights have arrived, scores its
actions. A fourth chooses, so that the processor has something to do while the sums come through.
"""

import numpy as np

from calab.worldtypes.hollow.actions import LEFT, RIGHT, TICKS, choose
from calab.worldtypes.hollow.layout import ACTS, HEAT, INPUTS, NOBODY, NOTHING, SWING, Record, State
from calab.worldtypes.hollow.machine import call_address, prefetch, prefetch_from
from calab.worldtypes.hollow.minds import run_brain, send_for_rest, send_for_start
from calab.worldtypes.hollow.neighbours import quarry, richest
from calab.worldtypes.hollow.senses import QUARRY
from calab.worldtypes.hollow.sensing import sense

CREATURE_BYTES = 5 * 64
ACTIVITY_BYTES = 8 * (INPUTS + ACTS) + 64


def sense_and_decide(state: State, first: int, end: int) -> None:
    """For a run of the index."""
    indexed = state.indexed
    for i in range(first - 5, end):
        if i + 5 < end:
            _send_for(state, indexed[i + 5])
        if first <= i + 3 < end:
            _perceive(state, indexed[i + 3].slot)
        if first <= i + 1 < end:
            _score(state, indexed[i + 1].slot)
        if first <= i:
            _decide(state, indexed[i])


def _send_for(state: State, entry: Record) -> None:
    prefetch_from(state.creatures, entry.slot, CREATURE_BYTES)
    prefetch(state.deeds, entry.rank)
    prefetch(state.ground, (HEAT, entry.cell))
    prefetch(state.ground, (state.rows[entry.species].diet, entry.cell + state.width))


def _is_holding(state: State, me: Record) -> bool:
    """Whether this is the second tick of its action."""
    return bool(state.books.tick + 1 < me.decided + TICKS[me.took])


def _perceive(state: State, slot: int) -> None:
    me = state.creatures[slot]
    if _is_holding(state, me):
        return
    row = state.rows[me.species]
    prefetch_from(state.activity, (slot, 0), ACTIVITY_BYTES)
    me.target = richest(state, me)
    if not row.program:
        send_for_start(state, slot)
    prey = row.level > 1 and quarry(state, me) != NOBODY
    sense(state, slot, state.activity[slot], state.ground[row.diet, me.target], prey)
    if not row.program:
        send_for_rest(state, slot)


def _score(state: State, slot: int) -> None:
    me = state.creatures[slot]
    if not (_is_holding(state, me) or state.rows[me.species].program):
        run_brain(state, slot)


def _decide(state: State, entry: Record) -> None:
    me = state.creatures[entry.slot]
    deed = state.deeds[entry.rank]
    deed.began = NOTHING
    me.earlier_store = me.store
    if _is_holding(state, me):
        return
    row = state.rows[me.species]
    nodes = state.activity[entry.slot]
    prey = nodes[QUARRY] > 0  # before a driver function, which could write to its senses
    if row.program:
        for action in range(ACTS):
            nodes[INPUTS + action] = 0.0
        if call_address(row.program, nodes, state.books.tick - me.born):
            state.books.failed = entry.slot + 1
            return
    choose(state, me, nodes, ACTS if row.program else me.outputs, state.ground[row.diet, me.target], prey)
    deed.wanted = me.wanted
    deed.began = me.took
    if LEFT <= me.took <= RIGHT:  # nobody else can see its heading, so this need not wait for the others to decide
        heading = me.heading + me.body[SWING] * (1 if me.took == RIGHT else -1)
        me.heading = heading - np.floor(heading)
        me.facing = 0
