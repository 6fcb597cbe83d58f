"""Edges that no row can fill in by itself: twisted, shifted or spherical ones, and empty space that comes alive.

A frame's border is then a list, which the kernel goes through before each generation. That costs a few cycles for
each cell of the perimeter. The list follows the clock (see `kernel`) in memory, as int64:

    slot, generation │ since, state, the next state, the one after │ count │ target, source │ target, source │ …
                                 of the background                           places in a frame, in bits
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from calab.engine.jit import Address, Function, Value
from calab.space import Edges, Space, Window

_BACKGROUND, _COUNT, _PAIRS = 16, 48, 56
"""Bytes from the clock."""


def listed(space: Space, reach: tuple[int, int], cell_bits: int, row_bytes: int) -> NDArray[np.int64]:
    """All that follows the clock."""
    across, down = reach
    width, height = space.whole.size
    rows = 1 if space.history else height
    ys, xs = np.broadcast_arrays(*np.ogrid[:rows, :width])  # views, which take no memory
    pairs = []
    for side in Window(0, 0, width, rows).border(across, down):
        side_ys, side_xs = np.mgrid[side.y : side.bottom, side.x : side.right]
        places = np.stack([side_ys, space.seen(ys, side)], -1), np.stack([side_xs, space.seen(xs, side)], -1)
        pairs.append((places[0] * 8 * row_bytes + places[1] * cell_bits).ravel())
    background = space.background
    states = [background.at(background.since + passed) for passed in range(3)]
    return np.concatenate([[background.since, *states, sum(map(len, pairs)) // 2], *pairs])


def emit_border(
    code: Function, frame: Address, clock: Address, edges: Edges, cell_bits: int, plane_offsets: Sequence[int]
) -> None:
    """The first of the planes must be plane 0, which is the only one that a background can have."""
    mask = (1 << cell_bits) - 1
    passed = (clock + 8).load(64) - (clock + _BACKGROUND).load(64)
    which = (passed > 0).choose(code.constant(2) - (passed & 1), 0)
    beyond = (clock + _BACKGROUND + 8 + which * 8).load(8)

    def byte_and_bit(place: Value) -> tuple[Address, Value]:
        far = 1 << 62  # a place may be negative, and shifts take no heed of signs
        return frame + (((place + far) >> 3) - (far >> 3)), (place & 7).resized(8)

    with code.loop(0, (clock + _COUNT).load(64)) as number:
        pair = clock + _PAIRS + number * 16
        target, target_bit = byte_and_bit(pair.load(64))
        source, source_bit = byte_and_bit((pair + 8).load(64))
        for offset in plane_offsets:
            if edges is Edges.BACKGROUND:
                seen = code.constant(0, 8) if offset else beyond
            else:
                seen = (source + offset).load(8) >> source_bit & mask
            others = (target + offset).load(8) & ~(code.constant(mask, 8) << target_bit)
            (target + offset).store(seen if cell_bits == 8 else others | seen << target_bit)
