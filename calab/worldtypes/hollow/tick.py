"""The tick, and the one entry to the Hollow's machine code."""

import logging
from threading import Thread
from typing import Any

from numba.core import event

from calab.engine.bands import available_threads
from calab.evaluators.compiling import compiled
from calab.worldtypes.hollow.breeding import enrol_newborn, reproduce
from calab.worldtypes.hollow.genome import MOST_NEW_GENES
from calab.worldtypes.hollow.ground import climate, decompose, regrow
from calab.worldtypes.hollow.layout import State
from calab.worldtypes.hollow.living import contact, ingest, learn, metabolise, mortality, move, phenotype, recover
from calab.worldtypes.hollow.machine import yield_address
from calab.worldtypes.hollow.thinking import DISMISSED, YIELD, assist, sense_and_decide

ASSIST, TO_SEAM, FROM_SEAM, WHOLE = range(4)
"""What a thread is asked for. A seam in Python runs between the two parts of a tick."""
CREATURES_PER_THREAD = 500
_MILESTONES = {
    "assist": "the Hollow, which is needed only once", "sense": "senses", "choose": "actions", "move": "bodies",
    "reproduce": "breeding", "decompose": "the ground",
}  # fmt: skip


def tick(v: State, parts: int) -> None:
    if parts & TO_SEAM:
        climate(v)  # 1
    if parts & TO_SEAM and v.books.alive:
        phenotype(v)  # 2
        sense_and_decide(v)  # 3, 4
        if v.books.failed:
            return
        move(v)  # 5; 6, acting on the terrain, is empty
        contact(v)  # 7
        ingest(v)  # 8
        reproduce(v)  # 9
        metabolise(v)  # 10
        recover(v)  # 11
        mortality(v)  # 12
        learn(v)  # 13
        enrol_newborn(v)
    if parts & FROM_SEAM:
        decompose(v)  # 14
        regrow(v)  # 15
        v.books.tick += 1


def has_room(v: State) -> bool:
    """Whether the arrays would hold a birth to every creature."""
    books = v.books
    slots = books.alive * (1 + v.laws.breeding) <= len(v.order) and books.splits + books.alive <= len(v.splits)
    return bool(slots and books.widest + MOST_NEW_GENES <= v.genes.shape[1])


def _run(v: State, parts: int, until: int) -> None:
    if parts == ASSIST:
        assist(v)
    while parts and v.books.tick < until and not v.books.failed and (parts == FROM_SEAM or has_room(v)):
        tick(v, parts)
        if parts != WHOLE:
            break


_machine_code = compiled(_run, bare=True)


def run(v: State, parts: int, until: int, threads: int) -> None:
    """Runs to the tick `until`, but stops before a tick that has no room or whose driver fails."""
    count = min(threads, available_threads(), int(v.books.alive) // CREATURES_PER_THREAD) if parts & TO_SEAM else 1
    helpers = [Thread(target=_machine_code, args=(v, ASSIST, 0), daemon=True) for _ in range(count - 1)]
    v.crew[DISMISSED], v.crew[YIELD] = 0, yield_address() if helpers else 0
    try:
        for helper in helpers:
            helper.start()
        with event.install_listener("numba:compile", _Progress()):
            _machine_code(v, parts, until)
    finally:
        v.crew[DISMISSED] = 1
        for helper in filter(Thread.is_alive, helpers):
            helper.join()


class _Progress(event.Listener):  # type: ignore[misc]
    """numba tells it of each function that it compiles, and of none that it finds in its cache."""

    def on_start(self, happening: Any) -> None:
        if part := _MILESTONES.get(happening.data["dispatcher"].py_func.__name__):
            logging.getLogger("calab").info("Compiling %s…", part)

    def on_end(self, happening: Any) -> None:
        pass
