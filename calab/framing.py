"""How the open plane is fitted into a picture, when it is too large for a pixel to each cell."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from calab.engine.automaton import Cells
from calab.rules.record import Rule
from calab.space import Window

MOST_PIXELS = 1 << 26
MOST_SIDE = 1 << 15
"""A picture that would be past either of these is scaled down..."""
SCALED_SIDE = 2048
"""...to at most this many pixels each way."""

Read = Callable[[Window, int, bool], Cells]
"""As `Stepper.read`."""


class Frame(NamedTuple):
    window: Window
    shrink: int
    """The cells along a pixel's side. It is a power of two, of which the window's edges are multiples."""

    @classmethod
    def of(cls, bounds: Window) -> "Frame":
        """For a picture."""
        if max(bounds.size) <= MOST_SIDE and bounds.area <= MOST_PIXELS:
            return cls(bounds, 1)
        return cls.within(bounds, (SCALED_SIDE, SCALED_SIDE))

    @classmethod
    def within(cls, bounds: Window, size: tuple[int, int]) -> "Frame":
        """The closest view of the bounds that takes no more pixels than `size`, which is 2×2 or more."""
        shrink = 1
        while True:
            blocks = bounds.in_squares(shrink)
            if blocks.width <= size[0] and blocks.height <= size[1]:
                return cls(blocks.scaled(shrink), shrink)
            shrink *= 2

    @property
    def size(self) -> tuple[int, int]:
        """In pixels."""
        return self.window.width // self.shrink, self.window.height // self.shrink

    def filling(self, size: tuple[int, int]) -> "Frame":
        """With margins that bring it up to at least `size`."""
        x, y, width, height = self.window
        across, down = max(0, size[0] - self.size[0]), max(0, size[1] - self.size[1])
        shrink = self.shrink
        corner = x - across // 2 * shrink, y - down // 2 * shrink
        return Frame(Window(*corner, width + across * shrink, height + down * shrink), shrink)

    def drawn_back(self) -> "Frame":
        """As many pixels, around the same middle, with twice the cells along each."""
        x, y, width, height = self.window
        shrink = 2 * self.shrink
        left, top = (x - width // 2) // shrink * shrink, (y - height // 2) // shrink * shrink
        return Frame(Window(left, top, 2 * width, 2 * height), shrink)

    def pixels(self, read: Read, rule: Rule, background: int) -> Cells:
        """A cell byte for each. Any cell in a block shows, or a sparse world would look empty."""
        merged = read(self.window, self.shrink, True) ^ np.uint8(background)
        if self.shrink == 1:
            return merged
        # The bits of several states together may be no state, and so have no colour.
        is_state = rule.state_of < len(rule.prologue.states)
        return np.where(is_state[merged], merged, rule.byte_of[1])
