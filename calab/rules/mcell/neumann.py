"""Neumann binary on a board that does not wrap. MCell then takes a neighbour beyond the edge for the cell itself."""

from dataclasses import dataclass

import numpy as np

from calab.engine.automaton import Cells
from calab.evaluators.base import Evaluator, Need
from calab.evaluators.compiling import compiled
from calab.evaluators.workspace import Workspace
from calab.rules.mcell.laws import Law


@dataclass(frozen=True, eq=False)
class MirroredNeumann(Law):
    digits: Cells
    """The next state, by the number whose digits are the cell and its neighbours: north, east, south, west."""

    @property
    def suits_the_plane(self) -> bool:
        return False

    def table(self) -> None:
        return None

    def evaluator(self) -> Evaluator:
        return _Evaluator(self)


class _Evaluator(Evaluator):
    name = "neumann_binary"
    needs = Need.NOTHING

    def __init__(self, law: MirroredNeumann) -> None:
        self._law = law

    def advances_atomically(self, work: Workspace) -> bool:
        return True

    def advance(self, work: Workspace, most: int) -> int:
        cells = np.minimum(work.cells, self._law.states - 1)
        padded = work.space.padded(cells, 1, 1) if work.space.wraps else np.pad(cells, 1, "edge")
        _advance(padded, work.cells, self._law.digits, self._law.states)
        return 1


@compiled(checked=False)
def _advance(padded: Cells, cells: Cells, digits: Cells, states: int) -> None:
    height, width = cells.shape
    index = np.empty(width, np.uint16)
    for y in range(height):
        own = padded[y + 1, 1:]
        north = padded[y, 1:]
        east = padded[y + 1, 2:]
        south = padded[y + 2, 1:]
        west = padded[y + 1]
        for x in range(width):
            index[x] = (((own[x] * states + north[x]) * states + east[x]) * states + south[x]) * states + west[x]
        row = cells[y]
        for x in range(width):
            row[x] = digits[index[x]]
