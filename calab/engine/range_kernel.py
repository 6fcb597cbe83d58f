"""Steps a rule that totals a wide neighbourhood, in place, a byte for each cell.

Each row is read once. What its cells weigh goes into a ring of recent rows, with what lies beyond the side edges:

    ring   0 0 0 │ beyond │ the row's cells │ beyond │ 0 0 0        taps ▶ running sums ▶ totals ▶ new states

The totals of the row that lies one reach higher then follow from a few taps and running sums (see `differences`).
Those sums start where no tap yet meets anything, two reaches above and beside the cells. They wrap round in as few
bits as hold every total, and are right all the same.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import pairwise
from operator import add, or_

import numpy as np
from numpy.typing import NDArray

from calab.engine import jit
from calab.engine.automaton import Cells
from calab.engine.differences import SLACK, Weights, differences_of
from calab.engine.jit import Address, Function, Value
from calab.engine.kernel import round_up
from calab.preparation import preparing

Totals = Sequence[range]

_VECTOR = 64
"""Bytes in the widest one."""
_MANY_TAPS = 32
_UNROLLED = 4
"""Taps in a turn of a loop."""


@dataclass(frozen=True, eq=False)
class RangeLaw:
    """A cell in state 0 or 1 is in state 1 next if its total says so. Any other but 0 ages, until it is 0 again."""

    weights: Sequence[Weights]
    """One array, or one for cells whose x + y is even and another for the odd."""
    birth: Totals
    survival: Totals
    states: int
    state_weights: Sequence[int] = (0, 1)
    """What a cell in each state weighs. The states that are left out weigh nothing."""

    @property
    def reach(self) -> tuple[int, int]:
        height, width = self.weights[0].shape
        return width // 2, height // 2

    @cached_property
    def possible(self) -> range:
        """All the totals that there can be."""
        weights, heaviest = self.weights[0], max(self.state_weights)
        return range(heaviest * int(weights[weights < 0].sum()), heaviest * int(weights[weights > 0].sum()) + 1)

    def amid_its_own(self, state: int) -> int:
        """The next state of a cell in state 0 or 1, if all cells are in that state."""
        total = self.state_weights[state] * int(self.weights[0].sum())
        if any(total in totals for totals in (self.survival if state else self.birth)):
            return 1
        return 2 % self.states if state else 0


class RangeKernel:
    """The machine code of one law, for worlds of any size."""

    def __init__(self, law: RangeLaw) -> None:
        self.law = law
        self._plans = [differences_of(weights) for weights in law.weights]
        self._bits = next(bits for bits in (8, 16, 32) if len(law.possible) <= 1 << bits)
        self._lanes = 64 * jit.host().lanes // self._bits
        self._groups = [list(_groups(plan.taps, max(law.state_weights))) for plan in self._plans]
        self._taps = np.vstack([np.zeros((0, 3), np.int64), *(each for groups in self._groups for each in groups)])
        self._span = 8 * jit.host().lanes * (1 if len(self._taps) < _MANY_TAPS else 4)
        """Cells for which a tap is read at once."""
        self._downward = [[step for step in plan.steps if step[1]] for plan in self._plans]
        self._ring_rows = 2 * law.reach[1] + 1 + SLACK

    def stepping(self, cells: Cells, beyond: Sequence[Cells], empty_rows: int, parity: int) -> Callable[[], None]:
        """A function that takes some rows of a world a generation on, each time that it is called.

        `beyond` is their `Window.border`, which may have no width if it is empty. So many rows from its top are empty.
        """
        height, width = cells.shape
        across, down = self.law.reach
        side = beyond[-1].shape[1]
        warm_up = round_up(2 * side + SLACK, _VECTOR)
        size = self._bits // 8
        margin = warm_up + round_up(across + SLACK, _VECTOR)
        row_cells = round_up(width + self._span + 2 * margin, 2 * _VECTOR) + _VECTOR  # odd, so as to use all of a cache
        slide = round_up(height + 2 * down, _VECTOR)  # a diagonal sum moves along its row by a cell for each row
        sum_bytes = (row_cells + 2 * slide) * size
        sum_rows = len(self._plans) + sum(dy for steps in self._downward for _, dy in steps)

        ring_bytes = self._ring_rows * row_cells
        scratch = np.empty(_VECTOR + ring_bytes + sum_rows * sum_bytes + 8 * len(self._taps), np.uint8)
        ring = round_up(scratch.ctypes.data, _VECTOR)
        sums = ring + ring_bytes
        offsets = sums + sum_rows * sum_bytes
        arrays = cells, *beyond, self._taps
        addresses = *(array.ctypes.data for array in arrays), offsets, ring + margin, sums + (slide + margin) * size
        numbers = width, height, cells.strides[0], side, warm_up, empty_rows, parity, row_cells, sum_bytes

        def step(kept_alive: object = arrays) -> None:
            scratch.fill(0)
            self.run(*addresses, *numbers)

        return step

    @cached_property
    @preparing()
    def run(self) -> Callable[..., None]:
        code = Function(addresses=9, numbers=9)
        cells, above, below, west, east, taps, offsets, ring, sums = code.addresses
        width, height, stride, side, warm_up, empty_rows, parity, row_cells, sum_bytes = code.numbers
        _, down = self.law.reach
        with code.loop(empty_rows, height + 2 * down) as count:
            y = count - down
            entering = ring + count % self._ring_rows * row_cells
            for is_there, source in (
                (y < 0, above + count * width),
                (~(y < 0) & (y < height), cells + y * stride),
                (~(y < height), below + (y - height) * width),
            ):
                with code.when(is_there):
                    self._emit_weighing(code, source, entering, width)
            self._emit_weighing(code, west + count * side, entering + side * -1, side)
            self._emit_weighing(code, east + count * side, entering + width, side)

            with code.loop(0, len(self._taps)) as tap:
                dx, dy = (taps + tap * 24).load(64), (taps + tap * 24 + 8).load(64)
                row = (count + dy + (self._ring_rows - down)) % self._ring_rows
                (offsets + tap * 8).store(row * row_cells + dx)
            totals = self._emit_sums(code, ring, offsets, sums, sum_bytes, warm_up, width, count)
            with code.when(~(y < down)):
                for row_totals, plan in zip(totals, self._plans, strict=True):
                    for gap in (step[0] for step in plan.steps if not step[1]):
                        self._emit_sum_along(code, row_totals, warm_up, width, gap)
                self._emit_states(code, totals, cells + (y - down) * stride, width, parity + y - down)
        return code.compile()

    def _emit_weighing(self, code: Function, source: Address, target: Address, count: Value) -> None:
        def weigh(x: Value, lanes: int) -> None:
            states = (source + x).load(8, lanes)
            weighed = code.constant([0] * lanes, 8)
            for state, weight in enumerate(self.law.state_weights):
                if weight:
                    weighed = (~states.equals(state)).choose(weighed, weight)
            (target + x).store(weighed)

        # The last piece overlaps the one before it, so that nothing is touched beyond the end.
        for lanes, too_many in pairwise((1, 2, 4, 16, _VECTOR, 1 << 62)):
            with code.when(~(count < lanes) & (count < too_many)), code.loop(0, count, lanes) as x:
                weigh(x.at_most(count - lanes), lanes)

    def _emit_sums(
        self,
        code: Function,
        ring: Address,
        offsets: Address,
        sums: Address,
        sum_bytes: Value,
        warm_up: Value,
        width: Value,
        y: Value,
    ) -> list[Address]:
        """The taps and the sums that run downwards. Returns where they leave each plan's row."""
        size = self._bits // 8
        results = []
        for plan, groups, steps in zip(self._plans, self._groups, self._downward, strict=True):
            results.append(sums)
            sums += sum_bytes
            running = []
            for dx, dy in steps:
                running.append(sums + y % dy * sum_bytes + y * (-dx * size))
                sums += sum_bytes * dy
            places = []
            for group in groups:
                places.append(offsets)
                offsets += 8 * len(group)
            # A sum brings in what lies beyond the side from which it comes.
            start = warm_up * -1 if any(dx > 0 for dx, _ in plan.steps) else 0
            stop = width + warm_up if any(dx < 0 for dx, _ in plan.steps) else width
            with code.loop(start, stop, self._span) as x:
                parts = [self._emit_group(code, ring + x, *each) for each in zip(places, groups, strict=True)]
                total = reduce(add, parts) if parts else code.constant([0] * self._span, self._bits)
                for row in running:
                    total += (row + x * size).load(self._bits, self._span)
                    (row + x * size).store(total)
                (results[-1] + x * size).store(total)
        return results

    def _emit_group(self, code: Function, here: Address, offsets: Address, taps: NDArray[np.int64]) -> Value:
        """Taps that weigh the same but for their signs, and are few enough to be added as bytes."""
        negative = int(np.count_nonzero(taps[:, 2] < 0))
        bias = negative * max(self.law.state_weights)

        def emit_total(start: int, stop: int, total: Value, combine: Callable[[Value, Value], Value]) -> Value:
            def some(total: Value, first: Address, count: int) -> Value:
                seen = [(here + (first + 8 * tap).load(64)).load(8, self._span) for tap in range(count)]
                return combine(total, reduce(add, seen)) if seen else total

            looped = (stop - start) // _UNROLLED * _UNROLLED
            if looped:
                so_far = code.variable(total)
                with code.loop(start, start + looped, _UNROLLED) as tap:
                    so_far.set(some(so_far.get(), offsets + tap * 8, _UNROLLED))
                total = so_far.get()
            return some(total, offsets + 8 * (start + looped), stop - start - looped)

        total = emit_total(0, negative, code.constant([bias] * self._span, 8), Value.__sub__)
        total = emit_total(negative, len(taps), total, add)
        return (total.resized(self._bits) - bias) * (abs(int(taps[0, 2])) % (1 << self._bits))

    def _emit_sum_along(self, code: Function, row: Address, warm_up: Value, width: Value, gap: int) -> None:
        """Within each word by shifts, then from word to word, and from vector to vector."""
        bits, lanes = self._bits, self._lanes
        in_word = 64 // bits
        words = lanes // in_word
        zeros = code.constant([0] * lanes, bits)
        carried = code.variable(zeros)
        with code.loop(warm_up * -1, width, lanes) as x:
            here = row + x * (bits // 8)
            sums = here.load(bits, lanes)
            for shift in _doublings(gap * bits, 64):
                sums += (sums.viewed(64, words) << shift).viewed(bits, lanes)
            own = sums.shuffled([(lane // in_word + 1) * in_word - gap + lane % gap for lane in range(lanes)])
            so_far = own
            for shift in _doublings(1, words):
                earlier = zeros.viewed(64, words).shuffled(
                    range(words - shift, 2 * words - shift), so_far.viewed(64, words)
                )
                so_far += earlier.viewed(bits, lanes)
            here.store(sums - own + so_far + carried.get())
            carried.set(carried.get() + so_far.viewed(64, words).shuffled([words - 1] * words).viewed(bits, lanes))

    def _emit_states(self, code: Function, totals: Sequence[Address], row: Address, width: Value, y: Value) -> None:
        lanes = self._lanes

        def update(x: Value, place: Address) -> None:
            total, *other = ((each + x * (self._bits // 8)).load(self._bits, lanes) for each in totals)
            if other:
                is_odd = (code.constant(range(lanes), self._bits) + y.resized(self._bits) & 1).nonzero()
                total = is_odd.choose(other[0], total)
            states = place.load(8, lanes)
            fires = states.equals(0) & self._emit_among(code, total, self.law.birth)
            fires |= states.equals(1) & self._emit_among(code, total, self.law.survival)
            older = code.constant([0] * lanes, 8)
            if self.law.states > 2:
                older = _below(states - 1, self.law.states - 2).choose(states + 1, 0)
            place.store((~fires).choose(older, 1))

        whole = width & -lanes
        with code.loop(0, whole, lanes) as x:
            update(x, row + x)
        with code.when(whole < width):
            rest = code.scratch(lanes)
            rest.clear(lanes)
            rest.copy_from(row + whole, width - whole)
            update(whole, rest)
            (row + whole).copy_from(rest, width - whole)

    def _emit_among(self, code: Function, total: Value, wanted: Totals) -> Value:
        possible = self.law.possible
        tests = [code.constant([0] * self._lanes, 1)]
        for totals in wanted:
            start, stop = max(totals.start, possible.start), min(totals.stop, possible.stop)
            if stop - start == len(possible):
                return ~tests[0]
            if start < stop:
                tests.append(_below(total - start % (1 << self._bits), stop - start))
        return reduce(or_, tests)


def _groups(taps: NDArray[np.int64], heaviest: int) -> Iterator[NDArray[np.int64]]:
    """For `_emit_group`, with the negative taps of each first."""
    most = 255 // max(heaviest, 1)
    for size in np.unique(np.abs(taps[:, 2])):
        alike = taps[np.abs(taps[:, 2]) == size]
        for start in range(0, len(alike), most):
            group = alike[start : start + most]
            yield group[np.argsort(group[:, 2], kind="stable")]


def _doublings(first: int, stop: int) -> Iterator[int]:
    while first < stop:
        yield first
        first *= 2


def _below(value: Value, limit: int) -> Value:
    """Without signs, which `<` heeds."""
    sign = 1 << value.bits - 1
    return (value ^ sign) < limit - sign
