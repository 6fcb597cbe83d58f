"""Margolus rules: each 2×2 block becomes another, and the blocks shift diagonally at every generation.

┌───┬───┐    A block's number is the sum of its living cells. At generation 0 its upper left cell has
│ 1 │ 2 │    even coordinates. A block that holds a wall, which is any state above 1, stays as it is.
├───┼───┤
│ 4 │ 8 │    Plane 0 is the living cells, and plane 1 the walls.
└───┴───┘
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from calab.engine.neighbourhood import Field, Neighbourhood, Parity, Pick, Tap
from calab.rules.mcell.laws import Law, Numbers, Table

STATES = 16
_WALL = 2
_BYTES = (0, 1, *range(_WALL, _WALL + 4 * (STATES - 2), 4))

_RIGHT = Parity("xt")
_LOWER = Parity("yt")
BLOCK = Neighbourhood(
    (
        Field("oldstate", Tap(bits=max(_BYTES).bit_length())),
        Field("lower", _LOWER),
        Field("right", _RIGHT),
        Field("beside", Pick((_RIGHT,), (Tap(1, 0, 2), Tap(-1, 0, 2)))),
        Field("above_or_below", Pick((_LOWER,), (Tap(0, 1, 2), Tap(0, -1, 2)))),
        Field("opposite", Pick((_LOWER, _RIGHT), (Tap(1, 1, 2), Tap(-1, 1, 2), Tap(1, -1, 2), Tap(-1, -1, 2)))),
    )
)


@dataclass(frozen=True, eq=False)
class Margolus(Law):
    blocks: Sequence[int]
    """What each of the 16 becomes."""

    @property
    def alive(self) -> Sequence[int]:
        return [1]

    @property
    def suits_the_plane(self) -> bool:
        return self.blocks[0] == 0

    def table(self) -> Table:
        return Table.of(BLOCK, _BYTES, self._following)

    def _following(self, own: Numbers, fields: Mapping[str, Numbers]) -> Numbers:
        corner = 2 * fields["lower"] + fields["right"]
        block = np.zeros_like(own)
        walled = np.zeros(len(own), bool)
        for turn, name in enumerate(("oldstate", "beside", "above_or_below", "opposite")):
            block |= (fields[name] & 1) << (corner ^ turn)
            walled |= fields[name] & _WALL > 0
        return np.where(walled, own, np.array(self.blocks)[block] >> corner & 1)
