"""All that the engine needs to know about a table rule. Sets of planes are bit masks throughout."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from calab.engine.neighbourhood import Neighbourhood

Cells = NDArray[np.uint8]
"""States, indexed [y, x]."""


def planes_in(mask: int) -> list[int]:
    """The plane numbers in a mask, lowest first."""
    return [plane for plane in range(8) if mask >> plane & 1]


def planes_used(cells: Cells) -> int:
    """The mask of planes in which any of the cells has a bit."""
    return int(np.bitwise_or.reduce(cells, axis=None))


@dataclass(frozen=True)
class Automaton:
    neighbourhood: Neighbourhood
    table: bytes
    noise: int = 0
    """Planes that get fresh random bits just before each lookup."""

    @property
    def entries(self) -> NDArray[np.uint8]:
        return np.frombuffer(self.table, np.uint8)


@lru_cache(maxsize=256)
def planes_after(automaton: Automaton, planes: int) -> int:
    """The planes that can hold a bit one generation after only `planes` did."""
    possible = automaton.neighbourhood.possible_bits(planes | automaton.noise)
    indices = np.arange(1 << automaton.neighbourhood.bits)
    return planes_used(automaton.entries[indices & possible])


def live_planes(automaton: Automaton, planes: int, always: int = 1) -> int:
    """The planes that can ever hold a bit, starting from `planes`. A kernel leaves the others out.

    Plane 0 is counted by default, so that an empty world runs the kernel that a soup does.
    """
    planes |= automaton.noise | always
    while more := planes_after(automaton, planes) & ~planes:
        planes |= more
    return planes
