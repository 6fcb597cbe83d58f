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
_CELLS = ("oldstate", "beside", "above_or_below", "opposite")


def neighbourhood(own_bits: int, bits: int) -> Neighbourhood:
    """A cell, its corner of its block, and `bits` planes of the other three."""
    diagonals = (Tap(1, 1, bits), Tap(-1, 1, bits), Tap(1, -1, bits), Tap(-1, -1, bits))
    return Neighbourhood(
        (
            Field("oldstate", Tap(bits=own_bits)),
            Field("lower", _LOWER),
            Field("right", _RIGHT),
            Field("beside", Pick((_RIGHT,), (Tap(1, 0, bits), Tap(-1, 0, bits)))),
            Field("above_or_below", Pick((_LOWER,), (Tap(0, 1, bits), Tap(0, -1, bits)))),
            Field("opposite", Pick((_LOWER, _RIGHT), diagonals)),
        )
    )


def block_in(fields: Mapping[str, Numbers]) -> tuple[Numbers, Numbers]:
    """For each index: the cell's corner, and a row for what each corner holds. Corners are in reading order."""
    corner = 2 * fields["lower"] + fields["right"]
    seen = np.array([fields[name] for name in _CELLS])
    return corner, np.take_along_axis(seen, np.arange(4)[:, None] ^ corner, axis=0)


BLOCK = neighbourhood(max(_BYTES).bit_length(), bits=2)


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
        corner, block = block_in(fields)
        number = np.array([1, 2, 4, 8]) @ (block & 1)
        walled = (block & _WALL).any(axis=0)
        return np.where(walled, own, np.array(self.blocks)[number] >> corner & 1)
