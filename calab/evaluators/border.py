"""What lies just beyond a world's edges, as tables for a loop that takes one cell at a time."""

import numpy as np
from numpy.typing import NDArray

from calab.space import Space


def homes_of(space: Space, across: int = 1, down: int = 1) -> NDArray[np.int64]:
    """For the world with a border: the cell that is seen at each place, counted in reading order. −1 for none."""
    height, width = space.whole.shape()
    numbers = np.arange(1, height * width + 1, dtype=np.int64).reshape(height, width)
    return space.padded(numbers, across, down) - 1


def joins_of(space: Space) -> NDArray[np.int64]:
    """Rows of (place in a border of one cell, place that is seen there), both counted through the world with it."""
    homes = homes_of(space)
    homes[1:-1, 1:-1] = -1
    places = np.flatnonzero(homes >= 0)
    y, x = np.divmod(homes.ravel()[places], space.whole.width)
    return np.column_stack([places, (y + 1) * homes.shape[1] + x + 1])
