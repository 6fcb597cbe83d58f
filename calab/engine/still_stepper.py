"""Cells that were stepped elsewhere, as by a fleet, held still so that a `World` can show and measure them."""

from dataclasses import dataclass
from typing import NoReturn

from calab.engine.automaton import Cells, planes_used
from calab.engine.shrinking import shrunk
from calab.errors import CalabError
from calab.space import Window, bounds_of


@dataclass(frozen=True, eq=False)
class StillStepper:
    """A `Stepper` for a bounded space, which can only be read."""

    cells: Cells
    generation: int
    background: int
    counted: list[int]
    """Its `counts`."""

    @property
    def planes_used(self) -> int:
        return planes_used(self.cells)

    def describe(self) -> str:
        return "held still"

    def read(self, window: Window, shrink: int = 1, merged: bool = False) -> Cells:
        return shrunk(self.cells[window.slices], shrink, merged, self.background).copy()

    def bounds(self) -> Window | None:
        return bounds_of(self.cells, self.background)

    def counts(self, alive: bytes) -> list[int]:
        return list(self.counted)

    def _refuse(self, *arguments: object, **named: object) -> NoReturn:
        raise CalabError("this world can only be looked at")

    advance = write = tally = snapshot = restore = _refuse
