"""The open plane: a world that grows before anything reaches its edge.

Nothing moves faster than the rule's reach, so the edges need looking at only now and then. That is done at fixed
generations, which makes the size, and so the digest, the same however the steps are sliced.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from calab.engine.automaton import Cells
from calab.engine.kernel import round_up
from calab.rules.record import Rule
from calab.space import Window

CELLS_BETWEEN_LOOKS = 32
LOOK_DEPTH = 8
"""The edges are searched this many times as deep as they must be, so that most looks can be skipped."""

Read = Callable[[Window], Cells]


class Plane(NamedTuple):
    """Where a world lies."""

    origin: tuple[int, int]
    """The top-left cell, in the coordinates of pattern files."""
    grows: tuple[bool, bool] = (False, False)
    """Across, and down."""
    first_background: int = 0
    """The state of empty space at generation 0. It is 1 only under a rule with B0."""

    def background(self, rule: Rule, generation: int) -> int:
        if not (rule.has_b0 and generation):
            return self.first_background
        return 1 if rule.has_s8 else (self.first_background + generation) % 2


def centred(size: tuple[int, int]) -> tuple[int, int]:
    return -(size[0] // 2), -(size[1] // 2)


def occupied(read: Read, window: Window, background: int) -> Window | None:
    """The smallest part of a window that holds all that is not background."""
    rows, columns = [], np.zeros(window.width, bool)
    for strip in window.strips():
        other = read(strip) != background
        rows.append(other.any(axis=1))
        columns |= other.any(axis=0)
    ys, xs = np.flatnonzero(np.concatenate(rows)).tolist(), np.flatnonzero(columns).tolist()
    return Window(window.x + xs[0], window.y + ys[0], xs[-1] - xs[0] + 1, ys[-1] - ys[0] + 1) if ys else None


def survey(
    read: Read, size: tuple[int, int], grows: tuple[bool, bool], background: int, reach: int, generation: int
) -> tuple[list[int], int]:
    """The cells to add on the left, right, top and bottom, and the generation up to which the world is then safe."""
    interval = max(1, CELLS_BETWEEN_LOOKS // reach)
    needed = (interval - generation % interval + 1) * reach
    depth, extras, safe = LOOK_DEPTH * (interval + 1) * reach, [], []
    for axis, far in ((0, False), (0, True), (1, False), (1, True)):
        length, margin = size[axis], depth
        if grows[axis]:
            corner, extent = [0, 0], list(size)
            extent[axis] = min(depth, length)
            corner[axis] = (length - extent[axis]) * far
            if found := occupied(read, Window(*corner, *extent), background):
                margin = length - found[axis] - found[axis + 2] if far else found[axis]
        extras.append(round_up(max(2 * (interval + 1) * reach, length // 8), 64) if margin < needed else 0)
        safe.append((margin + extras[-1]) // reach - 1)
    return extras, (generation + min(safe)) // interval * interval


def widened(read: Read, size: tuple[int, int], extras: list[int], background: int) -> Read:
    """Strips of the world with those extra cells."""
    left, _, top, _ = extras

    def cells_of(strip: Window) -> Cells:
        cells = np.full((strip.height, strip.width), background, np.uint8)
        if old := Window(0, strip.y - top, size[0], strip.height).within(size):
            cells[old.y + top - strip.y :, left:][: old.height, : old.width] = read(old)
        return cells

    return cells_of
