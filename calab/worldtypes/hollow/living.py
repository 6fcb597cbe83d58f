"""The stages in which creatures act, pay and die.

Those that are given a run of ranks, or one, write only to those creatures and their deeds. The others go through all
by identity, which only fixes the order of sums.
"""

from calab.worldtypes.hollow.actions import BITE, SPRINT, STRIKE, WALK, pace, upkeep
from calab.worldtypes.hollow.genome import BILLED_ORGANS
from calab.worldtypes.hollow.layout import (
    ALIVE,
    BITE_SIZE,
    BULK,
    CONVERT,
    FULL,
    HEAT,
    LITTER,
    NOBODY,
    NOTHING,
    OLD,
    PLANT,
    SCENT,
    STARVED,
    WOUNDED,
    Array,
    Record,
    State,
)
from calab.worldtypes.hollow.neighbours import ahead, index_cells, land_at, quarry

ORGAN_PRICE = 0.01
HEALING = 0.02


def phenotype(state: State, first: int, end: int) -> None:
    """Bodies are stamped once, at birth. Here they take their places in the snapshot."""
    for rank in range(first, end):
        me = state.creatures[state.order[rank]]
        deed = state.deeds[rank]
        deed.cell = me.cell
        deed.species = me.species
        deed.mate = deed.striker = NOBODY
        deed.wanted = 0


def move(state: State, first: int, end: int) -> None:
    walkers = 0
    for rank in range(first, end):  # listed without a branch, which the processor could not guess
        state.doers[first + walkers] = rank
        walkers += (state.deeds[rank].began >= WALK) & (state.deeds[rank].began <= SPRINT)
    for i in range(first, first + walkers):
        me = state.creatures[state.order[state.doers[i]]]
        x, y = ahead(me, pace(me.body, me.took))
        cell = land_at(state, x, y)
        if cell >= 0:
            me.x, me.y = x, y
            me.facing = 0
            me.cell = state.deeds[state.doers[i]].cell = cell


def contact(state: State) -> None:
    """It also counts the choices, and indexes the new places if a strike or a birth may need them."""
    books = state.books
    books.creature_ticks += books.alive
    strikes = 0
    for rank in range(books.alive):
        deed = state.deeds[rank]
        state.ground[SCENT, deed.cell] += 0.01
        chose = deed.began != NOTHING  # added as 0 or 1, since a branch could not be guessed
        books.wanted[deed.species, deed.wanted] += chose
        books.took[deed.species, deed.began * chose] += chose
        strikes += deed.began == STRIKE
    if strikes or state.laws.breeding:
        index_cells(state)
    for rank in range(books.alive if strikes else 0):
        if state.deeds[rank].began == STRIKE:
            _strike(state, state.order[rank])


def _strike(state: State, slot: int) -> None:
    me = state.creatures[slot]
    rank = quarry(state, me)
    if rank != NOBODY:
        state.creatures[state.order[rank]].wound += me.body[BULK] / 2
        state.deeds[rank].striker = slot
        state.ground[SCENT, state.deeds[rank].cell] += 1


def ingest(state: State) -> None:
    """All bites are claimed, then shared out, and only then taken from the ground. A biter has not moved."""
    biters = 0
    for rank in range(state.books.alive):
        state.doers[biters] = state.order[rank]
        biters += state.deeds[rank].began == BITE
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
    if energy > me.store:
        ground[LITTER, me.cell] += (energy - me.store) / me.body[CONVERT]


def metabolise(state: State, me: Record, deed: Record) -> None:
    basal = upkeep(me.body)
    action_price = me.price * (deed.began != NOTHING)
    bill = action_price + basal * (1 + 0.02 * _discomfort(state.ground[HEAT, me.cell]))
    bill += state.laws.tariff * max(0.0, upkeep(state.rows[me.species].body) - basal)
    for organ in range(BILLED_ORGANS if me.organs else 0):
        bill += ORGAN_PRICE * (me.organs >> organ & 1)
    spent = min(bill, me.store)
    me.store -= spent
    deed.spent = spent / me.body[CONVERT]


def _discomfort(heat: float) -> float:
    """Degrees outside 0 to 25."""
    return max(0.0, max(-heat, heat - 25))


def recover(state: State, me: Record) -> None:
    exposure = max(0.0, _discomfort(state.ground[HEAT, me.cell]) - 5)
    me.wound = max(0.0, me.wound - HEALING) + 0.01 * exposure


def fate_of(state: State, me: Record) -> int:
    if me.wound >= me.body[BULK]:
        return WOUNDED
    if me.store <= 0:
        return STARVED
    return OLD if state.books.tick + 1 - me.born >= state.laws.lifespan else ALIVE


def reward_of(me: Record) -> float:
    """What this tick did to its store, in bites, up to one."""
    bites_gained = (me.store - me.earlier_store) / (me.body[BITE_SIZE] * me.body[CONVERT])
    return float(min(1.0, max(-1.0, bites_gained)))
