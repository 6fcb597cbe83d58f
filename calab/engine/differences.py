"""A wide neighbourhood as a few taps and running sums, so that its range costs nothing.

Moving a box one cell east changes its total only by a column at each side. Moving *that* one cell south changes only
four corners. So four taps, summed along each row and down each column, give the total of a box of any size:

    1 1 1        -1 · · 1         1 · · -1
    1 1 1   ▶    -1 · · 1    ▶    · · ·  ·
    1 1 1        -1 · · 1         · · ·  ·
                                 -1 · ·  1

A diamond needs the diagonals, a hexagon three directions, and a chessboard steps of two. They are found by trial, so
any weights will do. A round outline has no direction to gain by, and keeps four taps for each cell of its radius.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Weights = NDArray[np.int32]
"""Indexed [y, x], with odd sides and the cell itself in the middle."""
Step = tuple[int, int]

STEP_COSTS: dict[Step, int] = {(0, 1): 3, (0, 2): 3, (1, 1): 3, (-1, 1): 3, (1, 0): 12, (2, 0): 12}
"""What a running sum in each direction costs, in taps."""
MOST_STEPS = 4
SLACK = 2 * MOST_STEPS
"""Taps lie no further than this beyond the neighbourhood, and never below it."""

_TRIED = ((0, 1), (0, 1), (1, 0), (1, 0), (1, 1), (-1, 1), (0, 2), (2, 0))


class Differences(NamedTuple):
    taps: NDArray[np.int64]
    """Rows of dx, dy and weight."""
    steps: tuple[Step, ...]
    """The direction of each running sum. Their order does not matter."""


def differences_of(weights: Weights) -> Differences:
    """The cheapest that are found."""

    def cost(candidate: tuple[Weights, tuple[Step, ...]]) -> int:
        taps, steps = candidate
        return int(np.count_nonzero(taps)) + sum(STEP_COSTS[step] for step in steps)

    taps, steps = min(_candidates(np.pad(weights, SLACK), (), _TRIED), key=cost)
    ys, xs = np.nonzero(taps)
    height, width = taps.shape
    return Differences(np.column_stack([xs - width // 2, ys - height // 2, taps[ys, xs]]), steps)


def _candidates(
    taps: Weights, steps: tuple[Step, ...], untried: tuple[Step, ...]
) -> Iterator[tuple[Weights, tuple[Step, ...]]]:
    """A step that adds many taps is taken to lead nowhere."""
    yield taps, steps
    if len(steps) == MOST_STEPS:
        return
    most_taps = 2 * np.count_nonzero(taps)
    for dx, dy in dict.fromkeys(untried):
        further = taps - np.roll(taps, (-dy, -dx), axis=(0, 1))
        if np.count_nonzero(further) < most_taps:
            yield from _candidates(further, (*steps, (dx, dy)), untried[untried.index((dx, dy)) + 1 :])
