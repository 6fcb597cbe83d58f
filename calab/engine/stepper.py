"""The one interface between a World and whatever advances it."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from calab.engine.automaton import Cells

Arrays = Mapping[str, NDArray[Any]]

STRIP_CELLS = 1 << 20


class Window(NamedTuple):
    """A rectangle of cells."""

    x: int
    y: int
    width: int
    height: int

    def strips(self) -> Iterator["Window"]:
        """The same cells, a few rows at a time, so that a big world is never all in bytes at once."""
        rows, bottom = max(1, STRIP_CELLS // self.width), self.y + self.height
        for y in range(self.y, bottom, rows):
            yield Window(self.x, y, self.width, min(rows, bottom - y))

    def within(self, size: tuple[int, int]) -> "Window | None":
        """The part that lies in a world of this size."""
        x, y = max(self.x, 0), max(self.y, 0)
        width, height = min(self.x + self.width, size[0]) - x, min(self.y + self.height, size[1]) - y
        return Window(x, y, width, height) if width > 0 and height > 0 else None

    @property
    def slices(self) -> tuple[slice, slice]:
        """Where it lies in an array of all cells."""
        return slice(self.y, self.y + self.height), slice(self.x, self.x + self.width)


def thinned(rows: NDArray[np.uint8], every: int, merged: bool) -> NDArray[np.uint8]:
    """One row for each `every`: the first or, if `merged`, the OR of them all. It works in any kernel's layout."""
    if not merged or every == 1:
        return rows[::every]
    whole = len(rows) // every * every
    result = np.empty((-(-len(rows) // every), rows.shape[1]), np.uint8)
    np.bitwise_or.reduce(rows[:whole].reshape(-1, every, rows.shape[1]), axis=1, out=result[: whole // every])
    result[whole // every :] = np.bitwise_or.reduce(rows[whole:])
    return result


def tally_in_steps(stepper: "Stepper", alive: bytes, times: int, every: int) -> NDArray[np.int64]:
    """`tally`, for a stepper that knows no faster way."""
    rows = []
    for _ in range(times):
        stepper.advance(every)
        rows.append(stepper.counts(alive))
    return np.array(rows, np.int64)


class Stepper(Protocol):
    @property
    def generation(self) -> int: ...

    @property
    def layers(self) -> Arrays:
        """Named arrays of the world's shape, beside the cells."""

    @property
    def records(self) -> Arrays:
        """Named arrays of other shapes."""

    def act(self, name: str, given: Mapping[str, Any]) -> Any:
        """Carries out one of its own actions."""

    def begin(self, arrays: Arrays | None) -> None:
        """Called once the first cells are written, with saved `arrays` to resume from, or None to start afresh."""

    def describe(self) -> str:
        """How it runs, for people."""

    def advance(self, count: int) -> None:
        """Runs `count` generations. If interrupted, it stands at a whole generation."""

    def read(self, window: Window, every: int = 1, merged: bool = False) -> Cells:
        """A copy of some cells, with their rows `thinned`."""

    def write(self, x: int, y: int, cells: Cells) -> None:
        """Replaces the cells from (x, y)."""

    @property
    def planes_used(self) -> int:
        """The mask of planes in which any cell has a bit."""

    def counts(self, alive: bytes) -> list[int]:
        """The cells whose state has a 1 in `alive`, then those with a bit in each plane. History is left out."""

    def tally(self, alive: bytes, times: int, every: int) -> NDArray[np.int64]:
        """Advances `every` generations `times` over, and returns the `counts` after each."""

    def metrics(self) -> dict[str, float]:
        """Measurements of its own."""

    def is_dead(self) -> bool | None:
        """For a world with no population: whether it can never get any, if the stepper knows."""

    def arrays(self) -> Arrays:
        """All of the state besides the cells: the layers and the records."""

    def snapshot(self) -> Any:
        """The whole state, in a form that only `restore` need understand. It has `nbytes`."""

    def restore(self, snapshot: Any) -> None: ...
