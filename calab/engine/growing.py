"""Endless space on a dense stepper: a box around the cells, which moves and grows before anything reaches its edge.

box ┌────────────────────┐
    │       margin       │      Nothing travels faster than the rule's reach, so a margin of m cells
    │    ┌──────────┐    │      is good for m ÷ reach generations. Then the bounds are looked at again.
    │    │  bounds  │    │
    │    └──────────┘    │      The box never shows: all places are in the space's own coordinates.
    └────────────────────┘
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from calab.engine.automaton import Cells, planes_used
from calab.engine.kernel import round_up
from calab.engine.patch import Patch
from calab.engine.stepper import Snapshot, Stepper, tally_in_steps
from calab.errors import CalabError, OutOfRoom
from calab.mosaic import Mosaic
from calab.space import Space, Window, bounds_of

LEAST_MARGIN = 32
"""A narrower one would need looking at too often."""
WIDTH_UNIT = 256
"""Machine code is made for one width, so boxes come in few."""
CORNER_UNIT = 2
"""A box begins at even coordinates, so that its cells have the parities that they have in the space."""

MakeStepper = Callable[[Space, Patch, int], Stepper]
"""From a bounded space, all of its cells and their generation, to a stepper of them."""


class _Boxed(NamedTuple):
    """A stepper, and where its cell (0, 0) and all the others lie."""

    box: Window
    stepper: Stepper


class BoxSnapshot(NamedTuple):
    box: Window
    state: Snapshot

    @property
    def nbytes(self) -> int:
        return self.state.nbytes


class GrowingStepper:
    """An `Endless` `Stepper` for a space with one endless axis or two, under a rule that sees `reach` cells far."""

    def __init__(self, space: Space, reach: int, make: MakeStepper, cells: Patch, generation: int) -> None:
        self._space = space
        self._reach = reach
        self._make = make
        self._safe_until = -1
        self._inner = self._boxed(self._box_around(cells.window), cells, generation)

    @property
    def generation(self) -> int:
        return self._inner.stepper.generation

    @property
    def planes_used(self) -> int:
        return self._inner.stepper.planes_used

    @property
    def box(self) -> Window:
        return self._inner.box

    @property
    def room(self) -> int:
        """Generations for which the box is known to be big enough."""
        return max(0, self._safe_until - self.generation)

    @property
    def _background(self) -> int:
        return self._space.background.at(self.generation)

    def describe(self) -> str:
        return self._inner.stepper.describe()

    def advance(self, count: int) -> None:
        end = self.generation + count
        while self.generation < end:
            self._inner_for_a_while().advance(min(end, self._safe_until) - self.generation)

    def tally(self, alive: bytes, times: int, every: int) -> NDArray[np.int64]:
        parts = []
        while times:
            stepper = self._inner_for_a_while()
            safe_times = min(times, self.room // every)
            if safe_times and not self._space.background.changes:
                parts.append(stepper.tally(alive, safe_times, every))
            else:
                parts.append(tally_in_steps(self, alive, 1, every))
            times -= len(parts[-1])
        return np.vstack(parts)

    def read(self, window: Window, shrink: int = 1, merged: bool = False) -> Cells:
        box, stepper = self._inner
        if box.holds(window):
            return stepper.read(window.relative_to(box), shrink, merged)
        blocks = np.full(window.shape(shrink), 0 if merged else self._background, np.uint8)
        if shared := window.overlap(box):
            for rows in _stretches(window.y, shared.y, shared.bottom, shrink, merged):
                for columns in _stretches(window.x, shared.x, shared.right, shrink, merged):
                    part = Window(columns.start, rows.start, len(columns), len(rows))
                    values = stepper.read(part.relative_to(box), shrink, merged)
                    place = Window.of((part.x - window.x) // shrink, (part.y - window.y) // shrink, values)
                    blocks[place.slices] = values
        return blocks

    def write(self, x: int, y: int, cells: Cells) -> None:
        window = Window.of(x, y, cells)
        if not self._inner.box.holds(window) and (occupied := bounds_of(cells, self._background)):
            occupied = occupied.moved(x, y)
            if not self._inner.box.holds(occupied):
                self._move_box_to(occupied.union(self.bounds()))
        box, stepper = self._inner
        if shared := window.overlap(box):
            self._safe_until = -1
            stepper.write(shared.x - box.x, shared.y - box.y, cells[shared.relative_to(window).slices])

    def bounds(self) -> Window | None:
        box, stepper = self._inner
        bounds = stepper.bounds()
        return bounds and bounds.moved(box.x, box.y)

    def counts(self, alive: bytes) -> list[int]:
        box, stepper = self._inner
        counts = stepper.counts(alive)
        if self._background:  # only a rule of two states has such space, so plane 0 is all there is
            holes = box.area - counts[1]
            return [holes * alive[1], holes, *counts[2:]]
        return counts

    def snapshot(self) -> BoxSnapshot:
        return BoxSnapshot(self._inner.box, self._inner.stepper.snapshot())

    def restore(self, snapshot: BoxSnapshot) -> None:
        box, stepper = self._inner
        if box.size != snapshot.box.size:
            stepper = self._boxed(snapshot.box, Patch.blank(), self.generation).stepper
        self._safe_until = -1
        stepper.restore(snapshot.state)
        self._inner = _Boxed(snapshot.box, stepper)

    def mosaic(self) -> Mosaic:
        background = np.uint8(self._background)
        return Mosaic.of_window(lambda strip: self.read(strip) ^ background, self._space.window_for(self.bounds()))

    def load(self, mosaic: Mosaic) -> None:
        background = self._background
        window = self._space.window_for(mosaic.bounds)
        planes = planes_used(mosaic.tiles) | background
        cells = Patch.made_by(lambda strip: mosaic.read(strip) ^ np.uint8(background), window, planes)
        boxed = self._boxed(self._box_around(window), cells, self.generation)
        self._safe_until = -1
        self._inner = boxed

    def _inner_for_a_while(self) -> Stepper:
        """The box's stepper, with room for at least one generation, and for all up to `_safe_until`."""
        if self.generation >= self._safe_until:
            bounds = self.bounds()
            if bounds and self._margin(bounds) < self._least_margin:
                self._move_box_to(bounds)
            generations = self._margin(bounds) // self._reach - 1 if bounds else 1 << 62
            self._safe_until = self.generation + generations
        return self._inner.stepper

    @property
    def _least_margin(self) -> int:
        return max(LEAST_MARGIN, 2 * self._reach)

    def _margin(self, bounds: Window) -> int:
        box = self._inner.box
        margins = []
        if self._space.width is None:
            margins += [bounds.x - box.x, box.right - bounds.right]
        if self._space.height is None:
            margins += [bounds.y - box.y, box.bottom - bounds.bottom]
        return min(margins)

    def _box_around(self, bounds: Window) -> Window:
        x, width = self._span(bounds.x, bounds.width, WIDTH_UNIT)
        y, height = self._span(bounds.y, bounds.height, CORNER_UNIT)
        return self._space.window_for(Window(x, y, width, height))

    def _span(self, start: int, length: int, unit: int) -> tuple[int, int]:
        """Along one axis. A large pattern gets a larger margin, as each move costs it more."""
        margin = self._least_margin + max(self._least_margin, length // 32) + CORNER_UNIT
        span = round_up(length + 2 * margin, unit)
        return (start - (span - length) // 2) // CORNER_UNIT * CORNER_UNIT, span

    def _move_box_to(self, bounds: Window) -> None:
        old, stepper = self._inner
        cells = Patch.shown_by(stepper, old.relative_to(old)).moved(old.x, old.y)
        self._inner = self._boxed(self._box_around(bounds), cells, self.generation)

    def _boxed(self, box: Window, cells: Patch, generation: int) -> _Boxed:
        inside = cells.over(box, self._space.background.at(generation)).moved(-box.x, -box.y)
        try:
            return _Boxed(box, self._make(self._space.sized(*box.size), inside, generation))
        except (CalabError, MemoryError) as error:
            raise OutOfRoom(f"at generation {generation:,} the pattern has outgrown memory: {error}") from None


def _stretches(origin: int, start: int, stop: int, shrink: int, merged: bool) -> list[range]:
    """The cells from `start` to `stop` along one axis, cut where the blocks that count from `origin` first begin.

    The block that `start` cuts into has its first cell elsewhere, so it matters only if blocks are `merged`.
    """
    aligned = min(start + (origin - start) % shrink, stop)
    stretches = [range(start, aligned), range(aligned, stop)] if merged else [range(aligned, stop)]
    return [stretch for stretch in stretches if stretch]
