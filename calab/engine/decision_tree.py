"""All that the engine needs to know about a rule that is too big for a table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class DecisionTree:
    """One lookup for each neighbour. Cells hold plain state numbers, and a byte that is no state counts as 0."""

    places: Sequence[tuple[int, int]]
    """The (dx, dy) of each cell that is asked about, in order."""
    levels: Sequence[NDArray[np.int32]]
    """levels[i][node, state at places[i]] is a node of the next level or, in the last, the new state."""

    @property
    def states(self) -> int:
        return int(self.levels[0].shape[1])

    @property
    def reach(self) -> int:
        return int(np.abs(self.places).max())

    def flattened(self) -> NDArray[np.uint32]:
        """All levels in one array, in which a node is the place where its entries begin."""
        starts = np.cumsum([level.size for level in self.levels])
        inner = [level * self.states + start for level, start in zip(self.levels[:-1], starts, strict=False)]
        return np.concatenate([level.ravel() for level in (*inner, self.levels[-1])]).astype(np.uint32)
