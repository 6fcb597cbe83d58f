"""The kernel that a small world starts on, until a circuit would repay the time that it takes to make.

The lookup takes its table as data, so a new rule needs no new machine code. A circuit may be twenty times as fast, but
costs about a twentieth of a second. Nobody knows how long a run will last, so this is the problem of renting skis:
rent until the rent, paid and foreseen, would have bought a pair. No run then takes much over twice the least it could.

The work is counted rather than timed, so that a run changes kernel at the same generation on any machine.
"""

from functools import lru_cache

from calab.engine.automaton import Automaton
from calab.engine.lookup_kernel import LookupKernel
from calab.space import Edges

CIRCUIT_NS = 50_000_000
"""About what it takes to find a circuit and compile it."""
MOST_CELLS = 1 << 20
"""A larger world would repay that within a few dozen generations, and a circuit needs far less memory."""


class QuickKernel(LookupKernel):
    """A lookup kernel that counts its work. Work is in rows, each stepped for one generation."""

    _work = 0
    is_outgrown = False

    def foresee(self, work: int) -> None:
        if (self._work + work) * self.cost >= CIRCUIT_NS:
            self.is_outgrown = True

    def record(self, work: int) -> None:
        self._work += work


@lru_cache(maxsize=32)
def quick_kernel(automaton: Automaton, planes: int, width: int, edges: Edges) -> QuickKernel:
    """One for all worlds of a rule, so that many short runs repay a circuit just as a long one does."""
    return QuickKernel(automaton, planes, width, edges)
