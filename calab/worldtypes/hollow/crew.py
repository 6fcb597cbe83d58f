"""How threads share a stage.

Its work is dealt out in hands, and no result depends on who takes which. The tick's own thread takes hands like any
helper, and waits only for those already taken: a helper that is late costs nothing. Helpers spin between stages,
because waking a thread would take much of a tick; they live for one slice of ticks.
"""

from calab.worldtypes.hollow.layout import Array
from calab.worldtypes.hollow.machine import atomic_add, atomic_load, atomic_swap, call_address

# Places in `crew`, the busy ones on cache lines of their own.
UNDEALT = 0
STAGE = 1
HANDS = 2
UNFINISHED = 8
DISMISSED = 16
YIELD = 17
"""Holds the address of the system's call for it, or 0 if there are no helpers."""
NO_HAND = -1


def deal(crew: Array, stage: int, hands: int) -> None:
    crew[STAGE] = stage
    crew[HANDS] = hands
    atomic_swap(crew, UNFINISHED, hands)
    atomic_swap(crew, UNDEALT, hands)


def take_hand(crew: Array) -> int:
    """Its number in the present STAGE, which lasts until it is finished. If there is none, it gives way to others."""
    if atomic_load(crew, UNDEALT) > 0:
        left = atomic_add(crew, UNDEALT, -1)
        if left > 0:  # or another thread was quicker
            return int(crew[HANDS] - left)
    call_address(crew[YIELD], crew, 0)  # on a busy machine, the thread that is waited for may need this very core
    return NO_HAND


def finish_hand(crew: Array) -> None:
    atomic_add(crew, UNFINISHED, -1)
