"""Where tiles lie in memory.

Tiles lie in strips from north to south. In memory a strip's rows are dealt out just as in the registers, so that a
halo to the north or south is no more than a load from a little further back:

    strip:  frame 0, plane 0: │ rows 0, 2, 4 … │ rows 1, 3, 5 … │  frame 0, plane 1: …
    a row:  │ halo bits, all 0 │ the tile's own cells │ halo bits, all 0 │
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from calab.compass import COMPASS

VECTOR_BITS = 512
AROUND = list(COMPASS.values())


class Layout(NamedTuple):
    bits: int
    """In a row of a block."""
    vectors: int
    halo: int
    planes: int
    fence: int
    """How far from (0, 0) a pattern may spread."""

    @property
    def lanes(self) -> int:
        return VECTOR_BITS // self.bits

    @property
    def size(self) -> tuple[int, int]:
        """Of a tile, without its halo."""
        return self.bits - 2 * self.halo, self.vectors * self.lanes - 2 * self.halo

    @property
    def middle(self) -> tuple[int, int]:
        """The tile whose corner is (0, 0). Some rings of them lie beyond the fence."""
        width, height = self.size
        return self.fence // width + 5, self.fence // height + 5

    @property
    def row_shift(self) -> int:
        """A tile's number is its strip, shifted by this, and its place in the strip."""
        return (2 * self.middle[1]).bit_length()

    @property
    def tiles(self) -> int:
        return (2 * self.middle[0] + 1) << self.row_shift

    @property
    def hand_bytes(self) -> int:
        """Of the rows of a strip that go to one vector. An odd number of cache lines keeps strips from colliding."""
        return ((2 * self.middle[1] + 1) * self.size[1] // self.vectors * self.bits // 512 + 1 | 1) * 64

    @property
    def frame_bytes(self) -> int:
        return self.planes * self.vectors * self.hand_bytes

    @property
    def strip_bytes(self) -> int:
        return 2 * self.frame_bytes + 64


def neighbour_table(layout: Layout) -> NDArray[np.int32]:
    """For each choice among `AROUND`, as bits: how far those tiles' numbers lie from the one between them."""
    table = np.zeros((1 << len(AROUND), len(AROUND)), np.int32)
    for choice, row in enumerate(table):
        offsets = [(dx << layout.row_shift) + dy for bit, (dx, dy) in enumerate(AROUND) if choice >> bit & 1]
        row[: len(offsets)] = offsets
    return table
