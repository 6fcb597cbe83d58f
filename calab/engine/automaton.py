"""All that the engine needs to know about a table rule. Sets of planes are bit masks throughout."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from calab.engine.lotteries import Lotteries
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
    lotteries: Lotteries | None = None
    """If there are any, they decide, and the table holds only the first outcome of each."""

    @property
    def entries(self) -> NDArray[np.uint8]:
        return np.frombuffer(self.table, np.uint8)

    @property
    def deterministic(self) -> bool:
        return not (self.noise or self.lotteries or self.neighbourhood.has_coins)

    @cached_property
    def form(self) -> "Automaton":
        """Without its probabilities, which kernels take as data."""
        return replace(self, lotteries=self.lotteries.form()) if self.lotteries else self

    def indices_within(self, planes: int) -> NDArray[np.intp]:
        """Every index that cells can give while they use only `planes`, some of them many times."""
        return np.arange(1 << self.neighbourhood.bits) & self.neighbourhood.possible_bits(planes)

    def results(self, planes: int = 255) -> NDArray[np.uint8]:
        """Every state that can follow while cells use only `planes`, some of them many times."""
        indices = self.indices_within(planes)
        if self.lotteries:
            return self.lotteries.states[self.lotteries.occurring(indices)].ravel()
        return self.entries[indices]


@lru_cache(maxsize=256)
def planes_after(automaton: Automaton, planes: int) -> int:
    """The planes that can hold a bit one generation after only `planes` did."""
    return planes_used(automaton.results(planes | automaton.noise))


def live_planes(automaton: Automaton, planes: int, always: int = 1) -> int:
    """The planes that can ever hold a bit, starting from `planes`. A kernel leaves the others out.

    Plane 0 is counted by default, so that an empty world runs the kernel that a soup does.
    """
    planes |= automaton.noise | always
    while more := planes_after(automaton, planes) & ~planes:
        planes |= more
    return planes
