"""How the dead leave the roster, and what is kept of them."""

from calab.worldtypes.hollow.brains import HIDDEN, NETWORK_WEIGHTS
from calab.worldtypes.hollow.layout import (
    ALIVE,
    BODY,
    BULK,
    CARRION,
    CONVERT,
    LITTER,
    NOBODY,
    WOUNDED,
    State,
)

BODY_GENES = len(BODY)


def settle(state: State) -> None:
    """What was spent falls as litter, and the dead as carrion."""
    deaths = 0
    for rank in range(state.books.alive):
        deed = state.deeds[rank]
        state.ground[LITTER, deed.cell] += deed.spent
        if deed.fate != ALIVE:
            me = state.creatures[state.order[rank]]
            state.ground[CARRION, me.cell] += me.body[BULK] + me.store / me.body[CONVERT]
            deaths += 1
    if deaths:
        bury(state, state.books.tick + 1)


def bury(state: State, tick: int) -> None:
    """Takes out those whose deeds have a fate. The newborn, who stand next in `order`, close up too."""
    books = state.books
    order = state.order
    kept = 0
    for rank in range(books.alive + books.newborn):
        slot = order[rank]
        if rank < books.alive and state.deeds[rank].fate != ALIVE:
            _dig_grave(state, slot, state.deeds[rank].fate, state.deeds[rank].striker, tick)
        else:
            order[rank] = order[kept]
            order[kept] = slot
            kept += 1
    books.alive = kept - books.newborn


def _dig_grave(state: State, slot: int, fate: int, striker: int, tick: int) -> None:
    books = state.books
    me = state.creatures[slot]
    grave = state.graves[books.graves % len(state.graves)]
    grave.identity = me.identity
    grave.species = me.species
    grave.parent = me.parent
    grave.mate = me.mate
    grave.depth = me.depth
    grave.born = me.born
    grave.children = me.children
    grave.intake = me.intake
    grave.x = me.x
    grave.y = me.y
    grave.fate = fate
    grave.died = tick
    grave.killer = state.creatures[striker].identity if fate == WOUNDED and striker != NOBODY else 0
    has_brain = not state.rows[me.species].program
    grave.brain_size = has_brain * (me.links + me.outputs if me.links else NETWORK_WEIGHTS)
    grave.hidden = has_brain * (me.hidden if me.links else HIDDEN)
    for gene in range(BODY_GENES):
        grave.factors[gene] = state.genes[slot, gene]
    books.graves += 1
    books.deaths[fate] += 1
