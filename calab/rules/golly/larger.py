"""Larger than Life. A neighbourhood is a few stacked rectangles, each counted from a summed-area table."""

from itertools import groupby
from math import isqrt
from typing import Any

import numpy as np

from calab.engine.automaton import Cells
from calab.evaluators.compiling import compiled
from calab.rules.golly.notation import Larger
from calab.worldtypes.evaluators import Evaluator, always


def as_evaluator(rule: Larger) -> Evaluator:
    reach = rule.reach

    def half_width(dy: int) -> int:
        circle = isqrt(reach * reach + reach - dy * dy)  # within reach + ½
        return {"m": reach, "n": reach - abs(dy), "c": circle}[rule.shape]

    runs = [(half, list(rows)) for half, rows in groupby(range(-reach, reach + 1), half_width)]
    boxes = np.array([(rows[0], rows[-1] + 1, -half, half + 1) for half, rows in runs]) + reach
    survival = tuple(limit + (not rule.counts_itself) for limit in rule.survival)

    def larger_than_life(cells: Cells, wraps: bool, memo: dict[str, Any]) -> None:
        living = np.pad(cells == 1, reach, "wrap" if wraps else "constant").view(np.uint8)
        if "sums" not in memo:
            memo["sums"] = np.zeros(np.add(living.shape, 1), np.int32)
        _advance(cells, living, memo["sums"], boxes, *rule.birth, *survival, rule.states)

    everyone = sum(2 * half_width(dy) + 1 for dy in range(-reach, reach + 1))
    uniform = int(rule.birth[0] == 0), int(survival[0] <= everyone <= survival[1])
    can_grow = rule.birth[0] or rule.states == 2
    return Evaluator(larger_than_life, reach=reach if can_grow else None, is_atomic=always, uniform=uniform)


@compiled(checked=False)
def _advance(
    cells: Cells, living: Cells, sums: Any, boxes: Any, b_low: int, b_high: int, s_low: int, s_high: int, states: int
) -> None:
    for y in range(living.shape[0]):
        row, above, here, run = living[y], sums[y, 1:], sums[y + 1, 1:], 0
        for x in range(len(row)):
            run += row[x]
            here[x] = above[x] + run  # it may overflow, and the differences are still right
    height, width = cells.shape
    counts = np.empty(width, np.int32)
    for y in range(height):
        counts[:] = 0
        for top, bottom, left, right in boxes:
            a, b, c, d = sums[y + bottom, right:], sums[y + bottom, left:], sums[y + top, right:], sums[y + top, left:]
            for x in range(width):
                counts[x] += a[x] - b[x] - c[x] + d[x]
        row = cells[y]
        for x in range(width):
            state, count = np.int32(row[x]), counts[x]
            born = (state == 0) & (b_low <= count) & (count <= b_high)
            survives = (state == 1) & (s_low <= count) & (count <= s_high)
            row[x] = 1 if born | survives else state + 1 if (state > 0) & (state + 1 < states) else 0
