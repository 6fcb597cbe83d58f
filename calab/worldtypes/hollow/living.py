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
)  # fmt: skip
from calab.worldtypes.hollow.neighbours import NOBODY, ahead, index_cells, land_at, quarry
from calab.worldtypes.hollow.senses import mark_cells

ORGAN_PRICE = 0.01
HEALING = 0.02


def phenotype(v: State) -> None:
    """Bodies are stamped once, at birth. Here they take their places in the snapshot."""
    index_cells(v)
    mark_cells(v)


def _doing(v: State, first: int, last: int) -> int:
    """Lists in `doers` those who begin one of a run of actions, and counts them.

    Choices are too random for the processor to guess, so this does without a branch.
    """
    count, tick = 0, v.books.tick + 1
    for i in range(v.books.alive):
        me = v.creatures[v.order[i]]
        v.doers[count] = v.order[i]
        count += (me.decided == tick) & (me.took >= first) & (me.took <= last)
    return count


def move(v: State) -> None:
    books = v.books
    books.creature_ticks += books.alive
    for i in range(books.alive):
        me = v.creatures[v.order[i]]
        me.earlier_store, chose = me.store, me.decided == books.tick + 1
        books.wanted[me.species, me.wanted] += chose
        books.took[me.species, me.took] += chose
    for i in range(_doing(v, LEFT, RIGHT)):
        me = v.creatures[v.doers[i]]
        heading = me.heading + me.body[SWING] * (1 if me.took == RIGHT else -1)
        me.heading = heading - np.floor(heading)
    for i in range(_doing(v, WALK, SPRINT)):
        me = v.creatures[v.doers[i]]
        x, y = ahead(me, pace(me.body, me.took))
        cell = land_at(v, x, y)
        if cell >= 0:
            me.x, me.y, me.cell = x, y, cell
    index_cells(v)


def contact(v: State) -> None:
    for i in range(v.books.alive):
        v.ground[SCENT, v.creatures[v.order[i]].cell] += 0.01
    for i in range(_doing(v, STRIKE, STRIKE)):
        me = v.creatures[v.doers[i]]
        slot = quarry(v, me)
        if slot != NOBODY:
            v.creatures[slot].wound += me.body[BULK] / 2
            v.ground[SCENT, v.creatures[slot].cell] += 1


def ingest(v: State) -> None:
    """All bites are claimed, then shared out, and only then taken from the ground. A biter has not moved."""
    biters = _doing(v, BITE, BITE)
    for i in range(biters):
        me = v.creatures[v.doers[i]]
        v.demand[v.rows[me.species].diet - PLANT, me.target] += me.body[BITE_SIZE]
    for i in range(biters):
        me = v.creatures[v.doers[i]]
        diet = v.rows[me.species].diet
        grams = me.body[BITE_SIZE] * min(1.0, v.ground[diet, me.target] / v.demand[diet - PLANT, me.target])
        me.intake += grams
        fill(v.ground, me, grams)
    for i in range(biters):
        me = v.creatures[v.doers[i]]
        diet = v.rows[me.species].diet
        v.ground[diet, me.target] = max(0.0, v.ground[diet, me.target] - v.demand[diet - PLANT, me.target])
        v.demand[diet - PLANT, me.target] = 0.0


def fill(ground: Array, me: Record, grams: float) -> None:
    """Turns grams into store. What overflows falls as litter."""
    energy = me.store + grams * me.body[CONVERT]
    me.store = min(energy, me.body[FULL])
    ground[LITTER, me.cell] += (energy - me.store) / me.body[CONVERT]


def metabolise(v: State) -> None:
    for i in range(v.books.alive):
        me = v.creatures[v.order[i]]
        basal = upkeep(me.body)
        bill = me.price * (me.decided == v.books.tick + 1) + basal * (1 + 0.02 * _discomfort(v.ground[HEAT, me.cell]))
        bill += v.laws.tariff * max(0.0, upkeep(v.rows[me.species].body) - basal)
        for organ in range(BILLED_ORGANS if me.organs else 0):
            bill += ORGAN_PRICE * (me.organs >> organ & 1)
        spent = min(bill, me.store)
        me.store -= spent
        v.ground[LITTER, me.cell] += spent / me.body[CONVERT]


def _discomfort(heat: float) -> float:
    """Degrees outside 0 to 25."""
    return max(0.0, max(-heat, heat - 25))


def recover(v: State) -> None:
    for i in range(v.books.alive):
        me = v.creatures[v.order[i]]
        me.wound = max(0.0, me.wound - HEALING) + 0.01 * max(0.0, _discomfort(v.ground[HEAT, me.cell]) - 5)


def mortality(v: State) -> None:
    tick = v.books.tick + 1
    for i in range(v.books.alive):
        me = v.creatures[v.order[i]]
        if me.wound >= me.body[BULK]:
            me.fate = WOUNDED
        elif me.store <= 0:
            me.fate = STARVED
        elif tick - me.born >= v.laws.lifespan:
            me.fate = OLD
        else:
            continue
        v.ground[CARRION, me.cell] += me.body[BULK] + me.store / me.body[CONVERT]
    bury(v, tick)


def bury(v: State, tick: int) -> None:
    """Moves the dead from the roster to the pedigree. The newborn, who stand next in `order`, close up too."""
    books, order, kept = v.books, v.order, 0
    for i in range(books.alive + books.newborn):
        me = v.creatures[order[i]]
        if me.fate == ALIVE:
            order[kept], order[i] = order[i], order[kept]
            kept += 1
            continue
        grave = v.graves[books.graves % len(v.graves)]
        grave.identity, grave.species, grave.parent, grave.mate = me.identity, me.species, me.parent, me.mate
        grave.depth, grave.born, grave.children, grave.fate = me.depth, me.born, me.children, me.fate
        grave.died, grave.intake = tick, me.intake
        books.graves += 1
        books.deaths[me.fate] += 1
    books.alive = kept - books.newborn


def learn(v: State) -> None:
    for i in range(v.books.alive if v.laws.learning else 0):
        slot = v.order[i]
        me = v.creatures[slot]
        if me.decided == v.books.tick + 1 and not v.rows[me.species].program:
            reward = min(1.0, max(-1.0, (me.store - me.earlier_store) / (me.body[BITE_SIZE] * me.body[CONVERT])))
            reinforce(me, v.weights[slot], v.links[slot], v.activity[slot], v.laws.learning * reward)
