"""Shapes that come back to themselves."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from calab.objects.habitat import Habitat
from calab.objects.shapes import Mask, Numbers, Shapes

MOST_BEATS = 1024
"""The longest period of an object in ash."""
_FEW_BEATS = 4
"""Most objects have come round by then."""


@dataclass(frozen=True, eq=False)
class Cycle:
    phases: Shapes
    """One for each beat, each where it then lies."""
    dx: int
    dy: int

    @property
    def beats(self) -> int:
        return len(self.phases)

    @property
    def velocity(self) -> tuple[float, float]:
        return self.dx / self.beats, self.dy / self.beats

    @cached_property
    def envelope(self) -> NDArray[np.float64]:
        """The least and greatest x and y of all phases, as seen by someone who moves along with it."""
        boxes = self.phases.boxes - np.outer(self.velocity * 2, np.arange(self.beats))
        return np.concatenate([boxes[:2].min(axis=1), boxes[2:].max(axis=1)])


def cycles_of(habitat: Habitat, shapes: Shapes) -> list[Cycle | None]:
    """None for one that dies, outgrows itself, or falls into a cycle that it is no part of."""
    periods = _periods(habitat, shapes)
    history = [shapes]
    for beat in range(1, periods.max(initial=0) + 1):
        history.append(habitat.engine.advance(history[-1].where(periods[history[-1].owners] >= beat), 1))
    everything = Shapes.joined(history)
    left, top = everything.corners(habitat.tile)
    cycles: list[Cycle | None] = [None] * len(shapes)
    for number in np.flatnonzero(periods):
        again = number + periods[number] * len(shapes)
        phases = everything[np.arange(number, again, len(shapes))]
        cycles[number] = Cycle(phases, int(left[again] - left[number]), int(top[again] - top[number]))
    return cycles


def _periods(habitat: Habitat, shapes: Shapes) -> Numbers:
    """Or 0. Brent's method finds the cycles that a shape only falls into."""
    periods = np.zeros(len(shapes), np.int64)
    numbers = np.arange(len(shapes))
    starts = shapes
    first = kept = habitat.at_home(shapes).marks
    for beat in range(1, MOST_BEATS + 1):
        shapes = habitat.at_home(habitat.engine.advance(shapes, 1))
        periods[numbers[shapes.marks == first]] = beat
        going = (shapes.marks != first) & (shapes.marks != kept)
        if beat.bit_count() == 1:
            kept = shapes.marks
        if beat == _FEW_BEATS:
            going[going] = _could_repeat(habitat, starts[numbers[going]])
        if not going.any():
            break
        shapes, numbers, first, kept = shapes[going], numbers[going], first[going], kept[going]
    return periods


def _could_repeat(habitat: Habitat, shapes: Shapes) -> Mask:
    """Whether each one stays in one piece, with a population that is periodic from the very start.

    That rules out nearly all junk, in one call of the engine rather than one for each beat.
    """
    could = np.zeros(len(shapes), bool)
    for number, size in enumerate(shapes.sizes):
        shape = shapes[[number]]
        end, [series], _, [outgrew] = habitat.engine.watch(shape, MOST_BEATS + 16, 1, most_cells=8 * size + 100)
        if not outgrew and _side(end) < 2 * _side(shape) + 60 * habitat.reach:
            lags = np.flatnonzero((series[1 : MOST_BEATS + 1] == size) & (series[2 : MOST_BEATS + 2] == series[1])) + 1
            could[number] = any(np.array_equal(series[lag:], series[:-lag]) for lag in lags)
    return could


def _side(shape: Shapes) -> int:
    left, top, right, bottom = shape.boxes[:, 0]
    return int(max(right - left, bottom - top))
