"""The stages in which creatures act, pay and die. Each goes by identity, which only fixes the order of sums."""

import numpy as np

from calab.worldtypes.hollow.actions import BITE, LEFT, RIGHT, SPRINT, STRIKE, WALK, pace, upkeep
from calab.worldtypes.hollow.brains import reinforce
from calab.worldtypes.hollow.genome import BILLED_ORGANS
from calab.worldtypes.hollow.layout import (
    ALIVE,
    BITE_SIZE,
    BULK,
    CARRION,
    CONVERT,
    FULL,
    HEAT,
    LITTER,
    OLD,
    PLANT,
    SCENT,
    STARVED,
    SWING,
    WOUNDED,
    Array,
    Record,
    State,
)
from calab.worldtypes.hollow.neighbours import NOBODY, ahead, index_cells, land_at, quarry
from calab.worldtypes.hollow.senses import mark_cells

ORGAN_PRICE = 0.01
HEALING = 0.02


def phenotype(state: State) -> None:
    """Bodies are stamped once, at birth. Here they take their places in the snapshot."""
    index_cells(state)
    mark_cells(state)


def _doing(state: State, first: int, last: int) -> int:
    """Lists in `doers` those who begin one of a run of actions, and counts them.

    Choices are too random for the processor to guess, so this does without a branch.
    """
    count = 0
    tick = state.books.tick + 1
    for i in range(state.books.alive):
        me = state.creatures[state.order[i]]
        state.doers[count] = state.order[i]
        count += (me.decided == tick) & (me.took >= first) & (me.took <= last)
    return count


def move(state: State) -> None:
    books = state.books
    books.creature_ticks += books.alive
    for i in range(books.alive):
        me = state.creatures[state.order[i]]
        me.earlier_store = me.store
        chose = me.decided == books.tick + 1  # added as 0 or 1: as in `_doing`, a branch could not be guessed
        books.wanted[me.species, me.wanted] += chose
        books.took[me.species, me.took] += chose
    for i in range(_doing(state, LEFT, RIGHT)):
        me = state.creatures[state.doers[i]]
        heading = me.heading + me.body[SWING] * (1 if me.took == RIGHT else -1)
        me.heading = heading - np.floor(heading)
    for i in range(_doing(state, WALK, SPRINT)):
        me = state.creatures[state.doers[i]]
        x, y = ahead(me, pace(me.body, me.took))
        cell = land_at(state, x, y)
        if cell >= 0:
            me.x, me.y = x, y
            me.cell = cell
    index_cells(state)


def contact(state: State) -> None:
    for i in range(state.books.alive):
        state.ground[SCENT, state.creatures[state.order[i]].cell] += 0.01
    for i in range(_doing(state, STRIKE, STRIKE)):
        me = state.creatures[state.doers[i]]
        slot = quarry(state, me)
        if slot != NOBODY:
            state.creatures[slot].wound += me.body[BULK] / 2
            state.ground[SCENT, state.creatures[slot].cell] += 1


def ingest(state: State) -> None:
    """All bites are claimed, then shared out, and only then taken from the ground. A biter has not moved."""
    biters = _doing(state, BITE, BITE)
    for i in range(biters):
        me = state.creatures[state.doers[i]]
        state.demand[state.rows[me.species].diet - PLANT, me.target] += me.body[BITE_SIZE]
    for i in range(biters):
        me = state.creatures[state.doers[i]]
        diet = state.rows[me.species].diet
        share = min(1.0, state.ground[diet, me.target] / state.demand[diet - PLANT, me.target])
        grams = me.body[BITE_SIZE] * share
        me.intake += grams
        fill(state.ground, me, grams)
    for i in range(biters):
        me = state.creatures[state.doers[i]]
        diet = state.rows[me.species].diet
        state.ground[diet, me.target] = max(0.0, state.ground[diet, me.target] - state.demand[diet - PLANT, me.target])
        state.demand[diet - PLANT, me.target] = 0.0


def fill(ground: Array, me: Record, grams: float) -> None:
    """Turns grams into store. What overflows falls as litter."""
    energy = me.store + grams * me.body[CONVERT]
    me.store = min(energy, me.body[FULL])
    ground[LITTER, me.cell] += (energy - me.store) / me.body[CONVERT]


def metabolise(state: State) -> None:
    for i in range(state.books.alive):
        me = state.creatures[state.order[i]]
        basal = upkeep(me.body)
        action_price = me.price if me.decided == state.books.tick + 1 else 0.0
        bill = action_price + basal * (1 + 0.02 * _discomfort(state.ground[HEAT, me.cell]))
        bill += state.laws.tariff * max(0.0, upkeep(state.rows[me.species].body) - basal)
        if me.organs:
            for organ in range(BILLED_ORGANS):
                bill += ORGAN_PRICE * (me.organs >> organ & 1)
        spent = min(bill, me.store)
        me.store -= spent
        state.ground[LITTER, me.cell] += spent / me.body[CONVERT]


def _discomfort(heat: float) -> float:
    """Degrees outside 0 to 25."""
    return max(0.0, max(-heat, heat - 25))


def recover(state: State) -> None:
    for i in range(state.books.alive):
        me = state.creatures[state.order[i]]
        exposure = max(0.0, _discomfort(state.ground[HEAT, me.cell]) - 5)
        me.wound = max(0.0, me.wound - HEALING) + 0.01 * exposure


def mortality(state: State) -> None:
    tick = state.books.tick + 1
    for i in range(state.books.alive):
        me = state.creatures[state.order[i]]
        if me.wound >= me.body[BULK]:
            me.fate = WOUNDED
        elif me.store <= 0:
            me.fate = STARVED
        elif tick - me.born >= state.laws.lifespan:
            me.fate = OLD
        else:
            continue
        state.ground[CARRION, me.cell] += me.body[BULK] + me.store / me.body[CONVERT]
    bury(state, tick)


def bury(state: State, tick: int) -> None:
    """Moves the dead from the roster to the pedigree. The newborn, who stand next in `order`, close up too."""
    books = state.books
    order = state.order
    kept = 0
    for i in range(books.alive + books.newborn):
        me = state.creatures[order[i]]
        if me.fate == ALIVE:
            order[kept], order[i] = order[i], order[kept]
            kept += 1
            continue
        grave = state.graves[books.graves % len(state.graves)]
        grave.identity = me.identity
        grave.species = me.species
        grave.parent = me.parent
        grave.mate = me.mate
        grave.depth = me.depth
        grave.born = me.born
        grave.children = me.children
        grave.fate = me.fate
        grave.died = tick
        grave.intake = me.intake
        books.graves += 1
        books.deaths[me.fate] += 1
    books.alive = kept - books.newborn


def learn(state: State) -> None:
    if not state.laws.learning:
        return
    for i in range(state.books.alive):
        slot = state.order[i]
        me = state.creatures[slot]
        if me.decided == state.books.tick + 1 and not state.rows[me.species].program:
            bites_gained = (me.store - me.earlier_store) / (me.body[BITE_SIZE] * me.body[CONVERT])
            reward = min(1.0, max(-1.0, bites_gained))
            reinforce(me, state.weights[slot], state.links[slot], state.activity[slot], state.laws.learning * reward)
