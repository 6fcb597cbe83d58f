"""Griffeath's cyclic automata: a cell takes the next state if enough of its neighbours are in that state already.

In a table each state but 0 has a plane to itself, so that a sum over that plane counts it. Plane 0 is set in all of
them, and so counts what is not in state 0. The cell's own planes pick the one sum that matters to it.

    state   0     1     2     3
    byte    0000  0011  0101  1001
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from calab.engine.automaton import Cells
from calab.engine.neighbourhood import Field, Neighbourhood, Pick, Source, Sum, Tap
from calab.evaluators.base import Evaluator, Need
from calab.evaluators.compiling import compiled
from calab.evaluators.workspace import Workspace
from calab.rules.mcell.laws import Law, Numbers, Place, Table

MOST_TABLE_STATES = 8
MOST_TAPS = 128
"""A table adds up every state, and the evaluator only one. Past so many cells in all its sums, a table is slower."""
_NO_STATE = 255


@dataclass(frozen=True, eq=False)
class Cyclic(Law):
    places: Sequence[Place]
    threshold: int
    excitable: bool
    """Greenberg and Hastings' form: only state 0 waits for its neighbours."""
    sees_edges: bool
    """Whether a place beyond a dead edge is in no state at all, rather than in state 0."""

    @property
    def suits_the_plane(self) -> bool:
        return not self.sees_edges

    def table(self) -> Table | None:
        too_large = self.states > MOST_TABLE_STATES or self.states * len(self.places) > MOST_TAPS
        if too_large or self.excitable or self.sees_edges:
            return None
        last = self.states - 1
        counted: Source = self._sum(plane=1)
        for state in range(1, self.states):
            counted = Pick((Tap(plane=state),), (counted, self._sum(plane=(state + 1) % self.states)))
        neighbourhood = Neighbourhood((Field("oldstate", Tap(bits=self.states)), Field("counted", counted)))

        def following(own: Numbers, fields: Mapping[str, Numbers]) -> Numbers:
            ahead = np.where(own == last, len(self.places) - fields["counted"], fields["counted"])
            return (own + (ahead >= self.threshold)) % self.states

        return Table.of(neighbourhood, [0, *(1 | 1 << state for state in range(1, self.states))], following)

    def evaluator(self) -> Evaluator:
        return _Evaluator(self)

    def _sum(self, plane: int) -> Sum:
        return Sum(tuple(Tap(dx, dy, plane=plane) for dx, dy in self.places))


class _Evaluator(Evaluator):
    name = "cyclic"
    needs = Need.NOTHING

    def __init__(self, law: Cyclic) -> None:
        self._law = law
        self._margin = int(np.max(law.places))
        self._corners = np.array(law.places, np.int64) + self._margin
        self.reach = self._margin if law.suits_the_plane else None

    def advances_atomically(self, work: Workspace) -> bool:
        return True

    def advance(self, work: Workspace, most: int) -> int:
        law = self._law
        if law.sees_edges and not work.space.wraps:
            padded = np.pad(work.cells, self._margin, constant_values=_NO_STATE)
        else:
            padded = work.space.padded(work.cells, self._margin, self._margin)
        _advance(padded, work.cells, self._corners, law.states, law.threshold, law.excitable)
        return 1


@compiled(checked=False)
def _advance(
    padded: Cells, cells: Cells, corners: NDArray[np.int64], states: int, threshold: int, excitable: bool
) -> None:
    """Neighbours are taken four at a time, as every neighbourhood has a multiple of four."""
    height, width = cells.shape
    last = np.uint8(states - 1)
    enough = np.uint16(threshold)
    head_start = np.uint16(threshold if excitable else 0)
    ahead = np.empty(width, np.uint8)
    counts = np.empty(width, np.uint16)
    for y in range(height):
        row = cells[y]
        for x in range(width):  # products in place of branches, so that this runs on vectors
            ahead[x] = (row[x] + 1) * (row[x] < last)
            counts[x] = head_start * (row[x] != 0)
        for first in range(0, len(corners), 4):
            a = padded[y + corners[first, 1], corners[first, 0] :]
            b = padded[y + corners[first + 1, 1], corners[first + 1, 0] :]
            c = padded[y + corners[first + 2, 1], corners[first + 2, 0] :]
            d = padded[y + corners[first + 3, 1], corners[first + 3, 0] :]
            for x in range(width):
                wanted = ahead[x]
                counts[x] += np.uint8((a[x] == wanted) + (b[x] == wanted) + (c[x] == wanted) + (d[x] == wanted))
        for x in range(width):
            row[x] += (ahead[x] - row[x]) * (counts[x] >= enough)
