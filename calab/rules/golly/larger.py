"""The evaluator of Larger than Life, and of all other range rules."""

from functools import cached_property

import numpy as np

from calab.engine.automaton import Automaton
from calab.engine.neighbourhood import Field, Neighbourhood, Sum, Tap
from calab.engine.range_bands import FEW_CELLS, RangeBands
from calab.engine.range_kernel import RangeKernel, RangeLaw
from calab.evaluators.base import Evaluator, Need
from calab.evaluators.workspace import Workspace

MOST_TAPS = 50
"""A circuit that adds up more cells than this is slower than the running sums."""


class LargerThanLife(Evaluator):
    name = "larger_than_life"
    needs = Need.NOTHING
    any_edges = True
    loops = True

    def __init__(self, law: RangeLaw) -> None:
        self._law = law
        self.on_triangles = len(law.weights) == 2
        self.uniform = law.amid_its_own(0), law.amid_its_own(1)
        if law.states == 2 or not self.uniform[0]:
            self.reach = max(law.reach)

    @cached_property
    def automaton(self) -> Automaton | None:
        """The same rule as a table, if it is small enough for a circuit. The quadtree can then run it too."""
        law = self._law
        weights, *others = law.weights
        is_plain = law.states == 2 and law.state_weights == (0, 1) and not others and weights.min() >= 0
        if not (is_plain and 0 < weights.sum() <= MOST_TAPS):
            return None
        across, down = law.reach
        taps = [Tap(x - across, y - down) for (y, x), weight in np.ndenumerate(weights) for _ in range(weight)]
        total = Sum(tuple(taps))
        table = np.zeros((256, 1 << total.bits), np.uint8)  # a byte that is no state counts as 0, and dies
        for state, wanted in enumerate((law.birth, law.survival)):
            for totals in wanted:
                table[state, max(totals.start, 0) : max(totals.stop, 0)] = 1
        return Automaton(Neighbourhood((Field("oldstate", Tap(bits=8)), Field("total", total))), table.tobytes())

    @cached_property
    def _kernel(self) -> RangeKernel:
        return RangeKernel(self._law)

    def prepare(self, work: Workspace) -> None:
        _ = self._kernel.run

    def advances_atomically(self, work: Workspace) -> bool:
        return True

    def advance(self, work: Workspace, most: int) -> int:
        if not isinstance(work.model, RangeBands):
            work.model = RangeBands(self._kernel, work.space, work.cells, work.threads)
        count = most if work.cells.size < FEW_CELLS else 1  # a large world may need memory at any generation
        for passed in range(count):
            work.model.step(work.generation + passed)
        return count
