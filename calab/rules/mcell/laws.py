"""What a game's notation is read into: a law, which runs as a table if one can hold it, or else as an evaluator."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from calab.engine.neighbourhood import Neighbourhood
from calab.evaluators.base import Evaluator
from calab.rules.record import TABLE_ENTRIES

Numbers = NDArray[np.int64]
Place = tuple[int, int]
"""How far east and south of a cell."""


class Table(NamedTuple):
    neighbourhood: Neighbourhood
    entries: bytes
    states: tuple[int, ...]
    """The cell byte for each state."""

    @classmethod
    def of(
        cls,
        neighbourhood: Neighbourhood,
        states: Sequence[int],
        following: Callable[[Numbers, Mapping[str, Numbers]], Numbers],
    ) -> "Table":
        """`following` gives the next states from the present ones and the index's fields, for all entries at once."""
        index = np.arange(max(TABLE_ENTRIES, 1 << neighbourhood.bits))
        fields = {field.name: index >> shift & (1 << field.bits) - 1 for field, shift in neighbourhood.layout}
        state_of = np.zeros(256, np.int64)  # a byte that is no state counts as 0
        state_of[list(states)] = range(len(states))
        entries = np.array(states, np.uint8)[following(state_of[fields["oldstate"]], fields)]
        return cls(neighbourhood, entries.tobytes(), tuple(states))


@dataclass(frozen=True, eq=False)
class Law:
    states: int

    @property
    def alive(self) -> Sequence[int]:
        return range(1, self.states)

    @property
    def is_line(self) -> bool:
        """Whether its worlds are one-dimensional."""
        return False

    @property
    def suits_the_plane(self) -> bool:
        """Whether empty space stays empty, and has no edges to feel."""
        raise NotImplementedError

    def table(self) -> Table | None:
        raise NotImplementedError

    def evaluator(self) -> Evaluator:
        """For a law that has no table. Its cells hold plain state numbers."""
        raise NotImplementedError
