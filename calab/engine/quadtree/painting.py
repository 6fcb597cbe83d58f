"""Pictures of a square, with one value for each block of `shrink` × `shrink` cells.

The code goes down the tree only where the picture can still change. With summaries to hand, it stops at a square

    ┌─────┬─────┐    a: whose cells all lie in one block, and so give it their `bits`;
    │ a▪  │     │    b: whose blocks have all those bits already;
    │    b▪     │    c: that fills whole blocks, and has been painted before: that is copied.
    ├─────┼─────┤
                     So the cost follows the picture, and not the cells that it stands for.
"""

from collections.abc import Callable
from enum import IntEnum
from functools import cache, reduce
from operator import and_

import numpy as np

from calab.engine.automaton import Cells
from calab.engine.jit import Address, Function, Value
from calab.engine.quadtree.leaves import Leaves, each_cell
from calab.engine.quadtree.records import SUMMARY, WORD, Heap
from calab.engine.quadtree.store import Store
from calab.engine.quadtree.summaries import BITS, MOST_SIDE, box_in
from calab.preparation import preparing
from calab.space import Window

_REMEMBERED = 4096
"""Places where squares have been painted, in a table that forgets one when another needs its slot."""
_FEWEST_COPIED = 4
"""A square with fewer blocks along its side is as quickly painted again."""


class _Job(IntEnum):
    """The words that describe a picture. Coordinates count from the corner of its first block."""

    LEFT, TOP, RIGHT, BOTTOM = range(4)
    SHRINK = 4
    MERGED = 5
    ROW_BYTES = 6
    PAINTED = 7
    """From here on, a square and its place in the picture for each slot."""


def paint(store: Store, square: int, place: Window, picture: Cells, window: Window, shrink: int, merged: bool) -> None:
    """Adds a square, which has its summary and lies at `place`, to a picture of `window`."""
    seen = place.overlap(window)
    if not seen:
        return
    column, left = _block_and_offset(seen.x - window.x, shrink)
    row, top = _block_and_offset(seen.y - window.y, shrink)
    job = np.zeros(_Job.PAINTED + 2 * _REMEMBERED, np.int64)
    edges = left, top, left + seen.width, top + seen.height
    job[: _Job.PAINTED] = *edges, min(shrink, 2 * MOST_SIDE), merged, picture.strides[0]
    first_block = picture[row:, column:].ctypes.data
    x, y = left + place.x - seen.x, top + place.y - seen.y
    _painter(store.leaves)(store.address, job.ctypes.data, first_block, square, place.width, x, y)


def _block_and_offset(distance: int, shrink: int) -> tuple[int, int]:
    """A block too wide for a word is narrowed, as no square could tell: cells are taken from after its first."""
    block, offset = divmod(distance, shrink)
    narrowed_by = max(0, shrink - 2 * MOST_SIDE)
    return block, offset and max(1, offset - narrowed_by)


@cache
@preparing()
def _painter(leaves: Leaves) -> Callable[..., None]:
    """paint(heap, job, picture, square, side, x, y)"""
    return _Writer(leaves).code.compile()


class _Writer:
    def __init__(self, leaves: Leaves) -> None:
        self.code = code = Function(addresses=3, numbers=4)
        self._leaves = leaves
        self._heap = Heap(code)
        _, self._job, self._picture = code.addresses
        self._square, self._side, self._x, self._y = code.numbers
        self._shrink = self._get(_Job.SHRINK)
        self._merged = self._get(_Job.MERGED).nonzero()
        self._row_bytes = self._get(_Job.ROW_BYTES)

        top, bottom, last_block = self._emit_shortcuts()
        self._emit_copy()
        with code.when(self._side.equals(leaves.side)):
            self._emit_leaf(top, bottom)
            code.give()
        half = self._side >> 1
        # The quarter with most of the last block goes first. Once that block has its bits, those across its edge
        # can be passed over, where otherwise the edge would be followed down to the leaves.
        east, south = (start < own + half for start, own in zip(last_block, (self._x, self._y), strict=True))
        first = east.resized(64) | south.resized(64) << 1
        with code.loop(0, 4) as turn:
            corner = turn ^ first
            child = self._heap.child(self._square, corner)
            with code.when(child.nonzero()):
                x, y = self._x + (corner & 1) * half, self._y + (corner >> 1) * half
                code.call(code, *code.addresses, child, half, x, y)

    def _get(self, word: _Job) -> Value:
        return (self._job + word * WORD).load(64)

    def _block(self, column: Value, row: Value) -> Address:
        return self._picture + (row * self._row_bytes + column)

    def _is_within(self, start: Value, length: Value | int, near: _Job, far: _Job) -> Value:
        return ~(start < self._get(near)) & ~(start + length > self._get(far))

    def _emit_shortcuts(self) -> tuple[Value, Value, tuple[Value, Value]]:
        """Returns the first row with cells to be seen, the one after the last, and the last block's corner."""
        code, shrink = self.code, self._shrink
        summary = self._heap.record(self._heap.field(self._square, SUMMARY))
        left, top, right, bottom = box_in(summary)
        left, top, right, bottom = left + self._x, top + self._y, right + self._x, bottom + self._y
        all_seen = self._is_within(left, right - left, _Job.LEFT, _Job.RIGHT)
        all_seen &= self._is_within(top, bottom - top, _Job.TOP, _Job.BOTTOM)
        left, top = left.at_least(self._get(_Job.LEFT)), top.at_least(self._get(_Job.TOP))
        right, bottom = right.at_most(self._get(_Job.RIGHT)), bottom.at_most(self._get(_Job.BOTTOM))
        with code.when(~((left < right) & (top < bottom))):
            code.give()

        columns, rows = (left // shrink, (right - 1) // shrink), (top // shrink, (bottom - 1) // shrink)
        last_block = columns[1] * shrink, rows[1] * shrink
        with code.when(~self._merged & ((last_block[0] < left) | (last_block[1] < top))):
            code.give()  # no block has its first cell here

        bits = (summary + BITS).load(8)
        more_blocks = (columns[1] - columns[0]) | (rows[1] - rows[0])
        with code.when(self._merged & (more_blocks < 2)):
            with code.when(all_seen & more_blocks.equals(0)):
                block = self._block(columns[0], rows[0])
                block.store(block.load(8) | bits)
                code.give()
            in_all = reduce(and_, (self._block(column, row).load(8) for column in columns for row in rows))
            with code.when((in_all & bits).equals(bits)):
                code.give()
        return top, bottom, last_block

    def _emit_copy(self) -> None:
        code, shrink = self.code, self._shrink
        blocks = self._side // shrink
        all_seen = self._is_within(self._x, self._side, _Job.LEFT, _Job.RIGHT)
        all_seen &= self._is_within(self._y, self._side, _Job.TOP, _Job.BOTTOM)
        with (
            code.when(all_seen & (blocks > _FEWEST_COPIED - 1)),
            code.when((self._side % shrink | self._x % shrink | self._y % shrink).equals(0)),
        ):
            here = self._y // shrink * self._row_bytes + self._x // shrink
            slot = self._job + _Job.PAINTED * WORD + self._square % _REMEMBERED * (2 * WORD)
            with code.when(slot.load(64).equals(self._square)):
                there = (slot + WORD).load(64)
                with code.loop(0, blocks) as row:
                    start = self._picture + row * self._row_bytes
                    (start + here).copy_from(start + there, blocks)
                code.give()
            # No square holds itself, so this one will be finished before it is met again.
            slot.store(self._square)
            (slot + WORD).store(here)

    def _emit_leaf(self, top: Value, bottom: Value) -> None:
        code, shrink, leaves = self.code, self._shrink, self._leaves
        leaf = self._heap.contents(self._square)
        with code.when(shrink.equals(1) & self._is_within(self._x, self._side, _Job.LEFT, _Job.RIGHT)):
            with code.loop(top, bottom) as y:
                self._block(self._x, y).store(leaves.emit_row(code, leaf, y - self._y))
            code.give()
        with code.loop(top // shrink, (bottom - 1) // shrink + 1) as row:
            # The rows of cells that count towards a row of blocks are first made one.
            first = row * shrink
            end = first + self._merged.choose(shrink, 1)
            states = code.variable(code.constant([0] * leaves.side, bits=8))
            with code.loop(first.at_least(top), end.at_most(bottom)) as y:
                states.set(states.get() | leaves.emit_row(code, leaf, y - self._y))
            with each_cell(code, states.get()) as (across, state):
                x = self._x + across
                is_seen = self._is_within(x, 1, _Job.LEFT, _Job.RIGHT)
                with code.when(is_seen & (self._merged | (x % shrink).equals(0))):
                    block = self._block(x // shrink, row)
                    block.store(block.load(8) | state)
