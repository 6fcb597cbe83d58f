"""The interface between a World and whatever advances it."""

from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from calab.engine.automaton import Cells
from calab.mosaic import Mosaic
from calab.space import Window

Arrays = Mapping[str, NDArray[Any]]


class Snapshot(Protocol):
    """A stepper's whole state, in a form that only its kind need understand."""

    @property
    def nbytes(self) -> int: ...


class Stepper(Protocol):
    """Windows and places are in the coordinates of its space. How it stores the cells is its own affair."""

    @property
    def generation(self) -> int: ...

    @property
    def planes_used(self) -> int:
        """The mask of planes in which any cell has a bit."""

    def describe(self) -> str:
        """How it runs, for people."""

    def advance(self, count: int) -> None:
        """Runs `count` generations. If interrupted, it stands at a whole generation."""

    def read(self, window: Window, shrink: int = 1, merged: bool = False) -> Cells:
        """A copy of some cells, with one value for each block of `shrink` × `shrink`.

        That is the block's first cell or, if `merged`, all the bits in which any of its cells differs from the
        background.
        """

    def write(self, x: int, y: int, cells: Cells) -> None:
        """Replaces the cells from (x, y)."""

    def bounds(self) -> Window | None:
        """The smallest window around all that is not background."""

    def counts(self, alive: bytes) -> list[int]:
        """The cells whose state has a 1 in `alive`, then those with a bit in each plane.

        History is left out. In endless space, which cannot be counted, cells count by how they differ from it.
        """

    def tally(self, alive: bytes, times: int, every: int) -> NDArray[np.int64]:
        """Advances `every` generations `times` over, and returns the `counts` after each."""

    def snapshot(self) -> Snapshot: ...

    def restore(self, snapshot: Any) -> None:
        """Takes a snapshot of any stepper that has the same rule and space."""


@runtime_checkable
class Endless(Protocol):
    """What the stepper of an endless space has besides: all its cells at once, however far apart they lie."""

    def mosaic(self) -> Mosaic:
        """As they differ from the background."""

    def load(self, mosaic: Mosaic) -> None:
        """Replaces all the cells. The generation stays."""


class Layered(Protocol):
    """What the stepper of an evaluator has besides: state beyond the cells, and code of its own to call."""

    @property
    def layers(self) -> Arrays:
        """Named arrays of the world's shape."""

    @property
    def records(self) -> Arrays:
        """Named arrays of other shapes."""

    def arrays(self) -> Arrays:
        """The layers and the records together, not copied."""

    def begin(self, arrays: Arrays | None) -> None:
        """Called once the first cells are written, with saved `arrays` to resume from, or None to start afresh."""

    def write_layer(self, name: str, x: int, y: int, values: NDArray[Any]) -> None:
        """Replaces part of a layer, from (x, y)."""

    def act(self, name: str, given: Mapping[str, Any]) -> Any:
        """Carries out one of its own actions."""

    def model(self) -> object:
        """Its evaluator's working form of the state, if there is one. The caller may change that."""

    def metrics(self) -> dict[str, float]:
        """Measurements of its own."""

    def is_dead(self) -> bool | None:
        """For a world with no population: whether it can never get any, if the stepper knows."""


def tally_in_steps(stepper: Stepper, alive: bytes, times: int, every: int) -> NDArray[np.int64]:
    """`tally`, for a stepper that knows no faster way."""
    rows = []
    for _ in range(times):
        stepper.advance(every)
        rows.append(stepper.counts(alive))
    try:
        return np.array(rows, np.int64)
    except OverflowError:  # on the open plane, counts have no limit
        return np.array(rows, object)
