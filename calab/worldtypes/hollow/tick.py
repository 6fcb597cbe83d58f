"""The tick, and the one entry to the Hollow's machine code."""

import logging
from threading import Thread

from numba.core import event

from calab.engine.threads import available_threads
from calab.evaluators.compiling import compiled_whole
from calab.worldtypes.hollow.breeding import conceive, enrol_newborn, give_birth
from calab.worldtypes.hollow.burial import settle
from calab.worldtypes.hollow.crew import DISMISSED, NO_HAND, STAGE, UNFINISHED, YIELD, deal, finish_hand, take_hand
from calab.worldtypes.hollow.genome import MOST_NEW_GENES
from calab.worldtypes.hollow.ground import band_top, climate, find_borders, renew_band, sow_and_wither
from calab.worldtypes.hollow.layout import ALIVE, DAY, HEAT, NOTHING, State
from calab.worldtypes.hollow.living import contact, fate_of, ingest, metabolise, move, phenotype, recover, reward_of
from calab.worldtypes.hollow.machine import atomic_load, prefetch, prefetch_from, yield_address
from calab.worldtypes.hollow.minds import reinforce
from calab.worldtypes.hollow.neighbours import index_cells
from calab.worldtypes.hollow.references import by_reference
from calab.worldtypes.hollow.sensing import mark_creatures, mark_food
from calab.worldtypes.hollow.thinking import sense_and_decide

ASSIST, TO_SEAM, FROM_SEAM, WHOLE = range(4)
"""What a thread is asked for. A seam in Python runs between the two parts of a tick."""
MARK, PLACE, THINK, MOVE, MEET, LIVE, RENEW = range(7)
"""The stages that threads share."""
HAND = 128
"""Creatures."""
LEAD = 8
"""How many creatures ahead the memory is asked for."""
LIVING_BYTES = 2 * 64
CREATURES_PER_THREAD = 500
CELLS_PER_CREATURE = 80
"""So many cost about as much as one of those."""
_MILESTONES = {
    "_lend_a_hand": "the Hollow, which is needed only once",
    "sense": "senses",
    "choose": "actions",
    "move": "bodies",
    "renew_band": "the ground",
    "give_birth": "breeding",
}


def tick(state: State, parts: int) -> None:
    """The numbers are those of the model's fifteen stages."""
    books = state.books
    hands = (books.alive + HAND - 1) // HAND
    bands = len(state.flows)
    if parts & TO_SEAM:
        climate(state)  # 1
    if parts & TO_SEAM and books.alive:
        _share(state, MARK, bands)  # 2
        _share(state, PLACE, hands)
        index_cells(state)
        mark_creatures(state)
        _share(state, THINK, hands)  # 3, 4
        if books.failed:
            return
        _share(state, MOVE, hands)  # 5; 6, acting on the terrain, is empty
        _share(state, MEET, 2)  # 7, 8
        _share(state, LIVE, hands)  # 9 to 13, as far as each creature goes by itself
        if state.laws.breeding:
            give_birth(state)
        settle(state)
        enrol_newborn(state)
    if parts & FROM_SEAM:
        find_borders(state)
        _share(state, RENEW, bands)  # 14, 15
        if (books.tick + 1) % DAY == 0:
            sow_and_wither(state)
        books.tick += 1


def _play(state: State, stage: int, hand: int) -> None:
    first = hand * HAND
    end = min(first + HAND, state.books.alive)
    if stage == MARK:
        mark_food(state, band_top(state, hand), band_top(state, hand + 1))
    elif stage == PLACE:
        phenotype(state, first, end)
    elif stage == THINK:
        sense_and_decide(state, first, end)
    elif stage == MOVE:
        move(state, first, end)
    elif stage == MEET and hand == 0:  # neither touches what the other does
        contact(state)
    elif stage == MEET:
        ingest(state)
    elif stage == LIVE:
        for rank in range(first, end):
            later = min(rank + LEAD, end - 1)
            prefetch_from(state.creatures, state.order[later], LIVING_BYTES)
            prefetch(state.ground, (HEAT, state.deeds[later].cell))
            _live(state, rank)
    else:
        renew_band(state, hand)


def _live(state: State, rank: int) -> None:
    slot = state.order[rank]
    me = state.creatures[slot]
    deed = state.deeds[rank]
    if state.laws.breeding:
        deed.mate = conceive(state, slot)  # 9
    metabolise(state, me, deed)  # 10
    recover(state, me)  # 11
    deed.fate = fate_of(state, me)  # 12
    if state.laws.learning and deed.fate == ALIVE and deed.began != NOTHING and not state.rows[me.species].program:
        reinforce(state, slot, state.laws.learning * reward_of(me))  # 13


def _share(state: State, stage: int, hands: int) -> None:
    if hands > 1 and state.crew[YIELD]:
        deal(state.crew, stage, hands)
        while atomic_load(state.crew, UNFINISHED):
            _lend_a_hand(state)
    else:
        for hand in range(hands):
            _play(state, stage, hand)


def _lend_a_hand(state: State) -> None:
    hand = take_hand(state.crew)
    if hand != NO_HAND:
        _play(state, state.crew[STAGE], hand)
        finish_hand(state.crew)


def has_room(state: State) -> bool:
    """Whether the arrays would hold a birth to every creature."""
    books = state.books
    slots_needed = 2 * books.alive if state.laws.breeding else books.alive
    has_slots = slots_needed <= len(state.order)
    has_splits = books.splits + books.alive <= len(state.splits)
    has_genes = books.widest + MOST_NEW_GENES <= state.genes.shape[1]
    return bool(has_slots and has_splits and has_genes)


def _run(arrays: State, parts: int, until: int) -> None:
    state = by_reference(arrays)
    while parts == ASSIST and not atomic_load(state.crew, DISMISSED):
        _lend_a_hand(state)
    while parts and state.books.tick < until and not state.books.failed and (parts == FROM_SEAM or has_room(state)):
        tick(state, parts)
        if parts != WHOLE:
            break


_machine_code = compiled_whole(_run)


def run(state: State, parts: int, until: int, threads: int) -> None:
    """Runs to the tick `until`, but stops before a tick that has no room or whose driver fails."""
    work = int(state.books.alive) + state.width * state.height // CELLS_PER_CREATURE
    count = min(threads, available_threads(), work // CREATURES_PER_THREAD)
    helpers = [Thread(target=_machine_code, args=(state, ASSIST, 0), daemon=True) for _ in range(count - 1)]
    state.crew[DISMISSED] = 0
    state.crew[YIELD] = yield_address() if helpers else 0
    try:
        for helper in helpers:
            helper.start()
        with event.install_listener("numba:compile", _Progress()):
            _machine_code(state, parts, until)
    finally:
        state.crew[DISMISSED] = 1
        for helper in filter(Thread.is_alive, helpers):
            helper.join()


class _Progress(event.Listener):  # type: ignore[misc]
    """numba tells it of each function that it compiles, and of none that it finds in its cache."""

    def on_start(self, happening: event.Event) -> None:
        if part := _MILESTONES.get(happening.data["dispatcher"].py_func.__name__):
            logging.getLogger("calab").info("Compiling %s…", part)

    def on_end(self, happening: event.Event) -> None:
        pass
