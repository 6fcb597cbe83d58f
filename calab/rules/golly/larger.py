"""Larger than Life. A neighbourhood is a few stacked rectangles, each counted from a summed-area table."""

from itertools import groupby
from math import isqrt

import numpy as np
from numpy.typing import NDArray

from calab.engine.automaton import Cells
from calab.evaluators.base import Evaluator, Need
from calab.evaluators.compiling import compiled
from calab.evaluators.workspace import Workspace
from calab.rules.golly.notation import Larger


class LargerThanLife(Evaluator):
    name = "larger_than_life"
    needs = Need.NOTHING

    def __init__(self, rule: Larger) -> None:
        self._rule = rule
        self._boxes = _boxes(rule)
        # A living cell is always in its own count here.
        itself = 0 if rule.counts_itself else 1
        self._survival = (rule.survival[0] + itself, rule.survival[1] + itself)

        everyone = sum((bottom - top) * (right - left) for top, bottom, left, right in self._boxes)
        born_of_nothing = rule.birth[0] == 0
        survives_a_crowd = self._survival[0] <= everyone <= self._survival[1]
        self.uniform = (int(born_of_nothing), int(survives_a_crowd))
        if rule.states == 2 or not born_of_nothing:
            self.reach = rule.reach

    def advances_atomically(self, work: Workspace) -> bool:
        return True

    def advance(self, work: Workspace, most: int) -> int:
        rule = self._rule
        living = work.space.padded((work.cells == 1).view(np.uint8), rule.reach, rule.reach)
        if not isinstance(work.model, np.ndarray):
            work.model = np.zeros(np.add(living.shape, 1), np.int32)
        _advance(work.cells, living, work.model, self._boxes, *rule.birth, *self._survival, rule.states)
        return 1


def _boxes(rule: Larger) -> NDArray[np.int64]:
    """The top, bottom, left and right of each rectangle, from the corner of the neighbourhood."""
    reach = rule.reach

    def half_width(dy: int) -> int:
        circle = isqrt(reach * reach + reach - dy * dy)  # within reach + ½
        return {"m": reach, "n": reach - abs(dy), "c": circle}[rule.shape]

    boxes = []
    for half, run in groupby(range(-reach, reach + 1), half_width):
        rows = list(run)
        boxes.append((rows[0], rows[-1] + 1, -half, half + 1))
    return np.array(boxes, np.int64) + reach


@compiled(checked=False)
def _advance(
    cells: Cells,
    living: Cells,
    sums: NDArray[np.int32],
    boxes: NDArray[np.int64],
    b_low: int,
    b_high: int,
    s_low: int,
    s_high: int,
    states: int,
) -> None:
    for y in range(living.shape[0]):
        row = living[y]
        above = sums[y, 1:]
        here = sums[y + 1, 1:]
        run = 0
        for x in range(len(row)):
            run += row[x]
            here[x] = above[x] + run  # it may overflow, and the differences are still right

    height, width = cells.shape
    counts = np.empty(width, np.int32)
    for y in range(height):
        counts[:] = 0
        for top, bottom, left, right in boxes:
            south_east = sums[y + bottom, right:]
            south_west = sums[y + bottom, left:]
            north_east = sums[y + top, right:]
            north_west = sums[y + top, left:]
            for x in range(width):
                counts[x] += south_east[x] - south_west[x] - north_east[x] + north_west[x]
        row = cells[y]
        for x in range(width):  # `&` and `|` in place of branches, so that this runs on vectors
            state = np.int32(row[x])
            count = counts[x]
            born = (state == 0) & (b_low <= count) & (count <= b_high)
            survives = (state == 1) & (s_low <= count) & (count <= s_high)
            older = state + 1 if (state > 0) & (state + 1 < states) else 0
            row[x] = 1 if born | survives else older
