"""The open plane, on whichever engine is measured to be the faster. The cells are the same on both.

The dense engine's cost is steady: so much for each cell of a box around the pattern. The quadtree's cannot be foretold,
as it depends on how much repeats, and it falls as the quadtree learns. So the quadtree is *tried*, with a stake:

             the stake covers moving the cells
    dense ───────────────────────────────────────▶ quadtree
          ◀───────────────────────────────────────
             it has fallen behind what the dense engine would have done, by half of the stake

A stake is a small share of the dense engine's time, spent or foreseen. So a busy world loses little to the trials, and
a short run never pays for compiling the quadtree.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from math import inf
from time import perf_counter
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from calab.engine.automaton import Cells, planes_used
from calab.engine.decider import Decider
from calab.engine.growing import LEAST_MARGIN, BoxSnapshot, GrowingStepper
from calab.engine.patch import Patch
from calab.engine.plane_costs import FIRST_SLICE, DenseCost, DenseStay, TreeStay, moving_seconds
from calab.engine.quadtree.choosing import Law
from calab.engine.quadtree.stepper import TreeSnapshot, TreeStepper, is_compiled
from calab.engine.stepper import tally_in_steps
from calab.errors import OutOfRoom
from calab.mosaic import Mosaic
from calab.mosaic.squares import TILE
from calab.preparation import working_clock
from calab.space import Space, Window, bounds_of

EARLY_SHARE = 1 / 8
"""Of the dense engine's time, spent and foreseen. Most patterns suit the quadtree, so the first trials come soon."""
SCATTERED_SHARE = 1 / 2
"""In its place, for the first trial of cells that leave most of their box empty. The quadtree nearly always wins."""
MOST_EARLY_STAKE = 0.5
"""In seconds. A run that would take years is likely to be stopped, so it must not stake a share of them."""
LATE_SHARE = 1 / 24
"""Of the time spent, for any bigger stake."""
SHORT_SECONDS = 0.5
"""A run of less would not repay compiling the quadtree, which takes a tenth of a second or two."""
MOVES_IN_A_TRIAL = 3
"""The least that one costs: there, back, and about as much again to find out."""

MOST_UNWATCHED = 32
"""Generations that may follow a small step before the dense engine is measured again."""
RECKONING_SECONDS = 0.003
"""The quadtree is judged on no less than this."""

COMPACT_CELLS = 1 << 24
"""Cells that are put within a box of this area are left to the dense engine at first."""
SPARSE = 8
"""So are those in a bigger box, unless it has this many times the area that they need."""

Result = TypeVar("Result")

MakeDense = Callable[[Patch, int], GrowingStepper]
"""From cells and their generation."""


class PlaneStepper:
    """A `Stepper`, and `Endless`. `law` and `make_dense` must be of the same rule."""

    def __init__(self, law: Law, space: Space, make_dense: MakeDense, cells: Patch, generation: int) -> None:
        self._law = law
        self._space = space
        self._make_dense = make_dense
        self._planes = cells.planes
        self._first_generation = generation
        self._dense_cost = DenseCost.of_a_decider() if isinstance(law, Decider) else DenseCost()
        self._tree_pace = inf
        self._lost_stake = 0.0
        """In the last trial. The next is given more, as the quadtree may only have needed longer to learn."""
        self._stay: DenseStay | TreeStay
        try:
            self._stay_dense(make_dense(cells, generation))
        except OutOfRoom:
            read = partial(cells.read, background=space.background.at(generation))
            self._tree.fill(read, cells.window, cells.planes, generation)
            self._stay_in_tree(cells.window)

    @property
    def generation(self) -> int:
        return self._stay.engine.generation

    @property
    def planes_used(self) -> int:
        return self._stay.engine.planes_used

    @property
    def is_in_tree(self) -> bool:
        """If so its `mosaic` is cheap, and reading all within its bounds may not be."""
        return isinstance(self._stay, TreeStay)

    def describe(self) -> str:
        return self._stay.engine.describe()

    def advance(self, count: int, seconds: float = inf) -> None:
        """Stops short if it has taken that many `seconds`."""
        stay = self._stay
        if isinstance(stay, DenseStay) and count <= stay.unwatched:
            began, end = perf_counter(), self.generation + count
            stay.unwatched -= count
            with suppress(OutOfRoom):  # it is met again below, where the cells can move
                stay.engine.advance(count)
                stay.seconds += perf_counter() - began
                return
            count = end - self.generation
        self._advance_watched(count, seconds)

    def _advance_watched(self, count: int, seconds: float) -> None:
        end = self.generation + count
        deadline = working_clock() + seconds
        earlier = self.generation - self._first_generation
        while left := end - self.generation:
            stay = self._choose(max(left, earlier))  # whoever steps a little at a time is likely to go on as far again
            if isinstance(stay, TreeStay):
                self._run_tree(stay, left, deadline - working_clock())
            else:
                self._run_dense(stay, partial(stay.engine.advance, min(left, stay.slice)))
            if working_clock() > deadline:
                return

    def tally(self, alive: bytes, times: int, every: int) -> NDArray[np.int64]:
        earlier = self.generation - self._first_generation
        parts = []
        while times:
            stay = self._choose(max(every, earlier))
            if isinstance(stay, DenseStay) and (some := min(times, stay.slice // every, stay.engine.room // every)):
                part = self._run_dense(stay, partial(stay.engine.tally, alive, some, every))
            else:
                part = tally_in_steps(self, alive, 1, every)
            if part is not None:
                parts.append(part)
                times -= len(part)
        return np.vstack(parts)

    def read(self, window: Window, shrink: int = 1, merged: bool = False) -> Cells:
        return self._stay.engine.read(window, shrink, merged)

    def write(self, x: int, y: int, cells: Cells) -> None:
        stay = self._stay
        if isinstance(stay, DenseStay) and not stay.engine.box.holds(Window.of(x, y, cells)):
            written = bounds_of(cells, self._space.background.at(self.generation))
            needed = stay.engine.box.area + cells.size
            if written and _is_sparse(written.moved(x, y).union(self.bounds()), needed):
                self.move_to_tree()
        try:
            self._stay.engine.write(x, y, cells)
        except OutOfRoom:
            self.move_to_tree()
            self._tree.write(x, y, cells)
        if isinstance(self._stay, TreeStay):
            self._stay.bounds = self.bounds()

    def bounds(self) -> Window | None:
        return self._stay.engine.bounds()

    def counts(self, alive: bytes) -> list[int]:
        began = working_clock()
        counts = self._stay.engine.counts(alive)
        if isinstance(self._stay, TreeStay):  # counting a busy quadtree can cost more than stepping it
            self._stay.record(0, working_clock() - began)
        return counts

    def snapshot(self) -> BoxSnapshot | TreeSnapshot:
        return self._stay.engine.snapshot()

    def restore(self, snapshot: BoxSnapshot | TreeSnapshot) -> None:
        if isinstance(snapshot, TreeSnapshot):
            self._tree.restore(snapshot)
            self._stay_in_tree(self._tree.bounds())
        else:
            dense = self._any_dense()
            dense.restore(snapshot)
            self._stay_dense(dense)

    def mosaic(self) -> Mosaic:
        return self._stay.engine.mosaic()

    def load(self, mosaic: Mosaic) -> None:
        self._planes = planes_used(mosaic.tiles)
        if not mosaic.bounds or not _is_sparse(mosaic.bounds, needed=len(mosaic.tiles) * TILE**2):
            with suppress(OutOfRoom):
                dense = self._any_dense()
                dense.load(mosaic)
                self._stay_dense(dense)
                return
        self._tree.load(mosaic, self.generation)
        self._stay_in_tree(mosaic.bounds)

    def move_to_tree(self, stake: float = 0.0) -> None:
        """It is done unasked whenever it seems to pay, as is `move_to_dense`."""
        if isinstance(self._stay, DenseStay):
            cells = self._cells()
            self._tree.fill(self.read, cells.window, cells.planes, self.generation)
            self._stay_in_tree(cells.window, stake)

    def move_to_dense(self) -> None:
        """Raises `OutOfRoom`, and changes nothing, if the cells do not fit."""
        if isinstance(self._stay, TreeStay):
            self._stay_dense(self._make_dense(self._cells(), self.generation))

    @cached_property
    def _tree(self) -> TreeStepper:
        """Kept between trials, for what it has learnt."""
        return TreeStepper(self._law, self._space, planes=self._planes)

    def _cells(self) -> Patch:
        return Patch.shown_by(self._stay.engine, self._space.window_for(self.bounds()))

    def _any_dense(self) -> GrowingStepper:
        """At the present generation, for cells that are about to be replaced."""
        if isinstance(self._stay, DenseStay):
            return self._stay.engine
        return self._make_dense(Patch.blank(), self.generation)

    def _stay_dense(self, engine: GrowingStepper) -> None:
        self._stay = DenseStay(engine, engine.generation, engine.box)

    def _stay_in_tree(self, bounds: Window | None, stake: float = 0.0) -> None:
        self._stay = TreeStay(self._tree, stake, bounds)

    def _dense_pace(self, bounds: Window | None) -> float:
        box = self._space.window_for(bounds).grown(2 * LEAST_MARGIN, 2 * LEAST_MARGIN)
        return self._dense_cost.pace_for(box.area)

    def _choose(self, horizon: int) -> DenseStay | TreeStay:
        """The engine for the next of so many generations, with the cells moved to it."""
        stay = self._stay
        if isinstance(stay, DenseStay):
            if stake := self._stake(stay, horizon):
                try:
                    self.move_to_tree(stake)
                except OutOfRoom:
                    self._lost_stake = inf
        elif stay.recent_seconds >= RECKONING_SECONDS and self._has_lost(stay):
            self._lost_stake = stay.stake
            stay.debt = 0.0
            with suppress(OutOfRoom):
                self.move_to_dense()
        return self._stay

    def _stake(self, stay: DenseStay, horizon: int) -> float:
        """The seconds to risk on the quadtree now. It is 0 while no trial is worth making."""
        if self._lost_stake == inf:  # the quadtree had no room for the cells
            return 0.0
        if not stay.pace:  # it is measured first, unless even the best that could be hoped of it is slow
            least_seconds = horizon * self._dense_cost.pace_for(stay.engine.box.area)
            is_long = EARLY_SHARE * least_seconds > MOST_EARLY_STAKE
            return MOST_EARLY_STAKE if is_long and not self._lost_stake else 0.0
        foreseen = stay.foreseen_seconds(horizon)
        least = MOVES_IN_A_TRIAL * moving_seconds(stay.engine.box)
        share = SCATTERED_SHARE if not self._lost_stake and stay.is_scattered else EARLY_SHARE
        early_stake = share * (stay.seconds + foreseen)
        stake = max(min(early_stake, MOST_EARLY_STAKE), LATE_SHARE * stay.seconds)
        # The dense engine may have become slower than the quadtree was when it lost. There is then little to risk.
        if stay.pace > 2 * self._tree_pace and stay.seconds + foreseen > 2 * least:
            return max(stake, least, self._lost_stake)
        if stake < max(least, 2 * self._lost_stake):
            return 0.0
        is_short = stay.seconds + foreseen < SHORT_SECONDS
        return 0.0 if is_short and not is_compiled(self._law, self._planes) else stake

    def _run_dense(self, stay: DenseStay, run: Callable[[], Result]) -> Result | None:
        """Returns None if the cells outgrow it, and so have moved."""
        generation, began, worked = self.generation, perf_counter(), working_clock()
        try:
            result = run()
        except OutOfRoom:
            self.move_to_tree()
            return None
        stay.seconds += perf_counter() - began  # with compiling, which it does again for each width of box
        stay.record(self.generation - generation, working_clock() - worked)
        stay.unwatched = min(MOST_UNWATCHED, stay.slice) if self.generation - generation < FIRST_SLICE else 0
        self._dense_cost = DenseCost(stay.pace, stay.engine.box.area)
        return result

    def _run_tree(self, stay: TreeStay, left: int, most_seconds: float) -> None:
        generation, began = self.generation, working_clock()
        # It cannot be found to have lost in less time than a move takes, or than a few dense generations would.
        soonest = max(RECKONING_SECONDS, moving_seconds(stay.bounds), 4 * self._dense_pace(stay.bounds))
        try:
            stay.engine.advance(left, seconds=min(max(soonest, stay.stake, stay.seconds), most_seconds))
        except OutOfRoom:  # chaos takes less room in the dense engine. If that has none either, it says so.
            self._lost_stake = max(stay.stake, stay.seconds)
            self._tree_pace = inf
            self.move_to_dense()
        stay.record(self.generation - generation, working_clock() - began)

    def _has_lost(self, stay: TreeStay) -> bool:
        """Reckons up the recent generations."""
        earlier_bounds, stay.bounds = stay.bounds, self.bounds()
        rival_pace = (self._dense_pace(earlier_bounds) + self._dense_pace(stay.bounds)) / 2
        rival_seconds = stay.recent_generations * rival_pace
        stay.debt = max(0.0, stay.debt + stay.recent_seconds - rival_seconds)
        self._tree_pace = stay.recent_seconds / stay.recent_generations if stay.recent_generations else inf
        stay.recent_seconds, stay.recent_generations = 0.0, 0
        return stay.debt > max(stay.stake / 2, moving_seconds(stay.bounds))


def _is_sparse(bounds: Window, needed: int) -> bool:
    return bounds.grown(LEAST_MARGIN, LEAST_MARGIN).area > max(COMPACT_CELLS, SPARSE * needed)
