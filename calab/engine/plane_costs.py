"""What the two engines of the open plane are measured to cost. `plane` chooses between them by it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from calab.engine.growing import GrowingStepper
from calab.engine.quadtree.stepper import TreeStepper
from calab.space import Window

MOVING_SECONDS, MOVING_SECONDS_PER_CELL = 0.001, 1.2e-9
"""About what it takes to move the cells to the other engine."""
FASTEST_CELL_SECONDS = 1e-11
"""Until the dense engine has been measured it is taken to be this good, so that it gets its chance."""
DECIDED_CELL_SECONDS = 1e-9
DOUBT = 1 / 3
"""Beyond the area that was measured, it may be this much cheaper. Going back to see costs less than staying wrongly."""
OVERHEAD_SECONDS = 5e-6
"""Up to this much of its time for a generation may have nothing to do with the area."""

FIRST_SLICE = 16
"""Generations for which the dense engine runs before it is first measured."""
SLICE_SECONDS = 0.02
"""The dense engine is measured about this often."""
AVERAGED_GENERATIONS = 500
"""Its pace is taken over enough of them to spread the cost of moving its box."""
BLOCK, SCATTERED = 32, 1 / 3
"""Cells are scattered if they occupy less than this share of the blocks of that side."""


class DenseCost(NamedTuple):
    """A measurement of the dense engine."""

    pace: float = 0.0
    """Seconds for a generation."""
    area: int = 1

    @classmethod
    def of_a_decider(cls) -> "DenseCost":
        """Before it is measured. None is nearly as fast as a circuit, so a wide pattern need not wait to see."""
        area = 1 << 60
        return cls(DECIDED_CELL_SECONDS * area, area)

    def pace_for(self, area: int) -> float:
        if area <= self.area:
            return self.pace * area / self.area
        per_cell = (self.pace - OVERHEAD_SECONDS) / self.area
        return self.pace + max(FASTEST_CELL_SECONDS, DOUBT * per_cell) * (area - self.area)


@dataclass
class DenseStay:
    """The dense engine, and what has been measured since the cells came to it."""

    engine: GrowingStepper
    since: int
    first_box: Window
    seconds: float = 0.0
    recent_seconds: float = 0.0
    recent_updates: float = 0.0
    """Of cells. Both fade, so that the pace is an average over the latest generations."""
    unwatched: int = 0
    """Generations that may still run with no measuring or choosing, which would cost more than a small step does."""

    @property
    def pace(self) -> float:
        """Seconds for a generation, or 0 until it is measured."""
        return self.recent_updates and self.recent_seconds / self.recent_updates * self.engine.box.area

    @cached_property
    def is_scattered(self) -> bool:
        """As the cells were when it was first asked."""
        blocks = self.engine.read(self.engine.box, BLOCK, merged=True)
        return bool(np.count_nonzero(blocks) < SCATTERED * blocks.size)

    def record(self, generations: int, seconds: float) -> None:
        kept = AVERAGED_GENERATIONS / (AVERAGED_GENERATIONS + generations)
        self.recent_seconds = kept * self.recent_seconds + seconds
        self.recent_updates = kept * self.recent_updates + generations * self.engine.box.area

    @property
    def slice(self) -> int:
        """Generations to run before the next look. It is no longer than the stay, in which the pace may have grown."""
        affordable = int(SLICE_SECONDS / self.pace) if self.pace else FIRST_SLICE
        return max(FIRST_SLICE, min(affordable, self.engine.generation - self.since))

    def foreseen_seconds(self, count: int) -> float:
        """For so many more generations, if the pattern goes on growing as it has."""
        box = self.engine.box
        passed = max(1, self.engine.generation - self.since)
        wider = max(0, box.width - self.first_box.width) * count // passed
        higher = max(0, box.height - self.first_box.height) * count // passed
        area_half_way = (box.width + wider // 2) * (box.height + higher // 2)
        return self.pace * count * area_half_way / box.area


@dataclass
class TreeStay:
    """The quadtree, and what has been measured since the cells came to it."""

    engine: TreeStepper
    stake: float
    bounds: Window | None
    """At the last reckoning."""
    seconds: float = 0.0
    debt: float = 0.0
    """Seconds by which it is behind the dense engine. A lead counts for nothing, as the pattern may change."""
    recent_seconds: float = 0.0
    recent_generations: int = 0
    """Since the last reckoning."""

    def record(self, generations: int, seconds: float) -> None:
        self.seconds += seconds
        self.recent_seconds += seconds
        self.recent_generations += generations


def moving_seconds(bounds: Window | None) -> float:
    return MOVING_SECONDS + MOVING_SECONDS_PER_CELL * (bounds.area if bounds else 0)
