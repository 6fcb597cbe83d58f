"""The tick, and the one entry to the Hollow's machine code."""

import logging
from threading import Thread

from numba.core import event

from calab.engine.bands import available_threads
from calab.evaluators.compiling import compiled_whole
from calab.worldtypes.hollow.breeding import enrol_newborn, reproduce
from calab.worldtypes.hollow.genome import MOST_NEW_GENES
from calab.worldtypes.hollow.ground import climate, decompose, regrow
from calab.worldtypes.hollow.layout import State
from calab.worldtypes.hollow.living import contact, ingest, learn, metabolise, mortality, move, phenotype, recover
from calab.worldtypes.hollow.machine import yield_address
from calab.worldtypes.hollow.references import by_reference
from calab.worldtypes.hollow.thinking import DISMISSED, YIELD, assist, sense_and_decide

ASSIST, TO_SEAM, FROM_SEAM, WHOLE = range(4)
"""What a thread is asked for. A seam in Python runs between the two parts of a tick."""
CREATURES_PER_THREAD = 500
_MILESTONES = {
    "assist": "the Hollow, which is needed only once",
    "sense": "senses",
    "choose": "actions",
    "move": "bodies",
    "reproduce": "breeding",
    "decompose": "the ground",
}


def tick(state: State, parts: int) -> None:
    if parts & TO_SEAM:
        climate(state)  # 1
    if parts & TO_SEAM and state.books.alive:
        phenotype(state)  # 2
        sense_and_decide(state)  # 3, 4
        if state.books.failed:
            return
        move(state)  # 5; 6, acting on the terrain, is empty
        contact(state)  # 7
        ingest(state)  # 8
        reproduce(state)  # 9
        metabolise(state)  # 10
        recover(state)  # 11
        mortality(state)  # 12
        learn(state)  # 13
        enrol_newborn(state)
    if parts & FROM_SEAM:
        decompose(state)  # 14
        regrow(state)  # 15
        state.books.tick += 1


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
    if parts == ASSIST:
        assist(state)
    while parts and state.books.tick < until and not state.books.failed and (parts == FROM_SEAM or has_room(state)):
        tick(state, parts)
        if parts != WHOLE:
            break


_machine_code = compiled_whole(_run)


def run(state: State, parts: int, until: int, threads: int) -> None:
    """Runs to the tick `until`, but stops before a tick that has no room or whose driver fails."""
    count = 1
    if parts & TO_SEAM:
        count = min(threads, available_threads(), int(state.books.alive) // CREATURES_PER_THREAD)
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
