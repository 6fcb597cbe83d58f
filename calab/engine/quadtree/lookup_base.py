"""The base cases for rules with no small circuit: each cell is looked up, in a table or by a `Decider`.

A block is copied to the stack, a byte for each cell. Each generation computes only the square that later ones will
need, so the work shrinks towards the centre. With leaves of side 4:

    · · · · · · · ·
    · 1 1 1 1 1 1 ·        1: computed in the first generation
    · 1 2 2 2 2 1 ·        2: in the second too, which is the answer
    · 1 2 2 2 2 1 ·
    · 1 2 2 2 2 1 ·        A shorter step leaves out the first generations.
    · 1 2 2 2 2 1 ·
    · 1 1 1 1 1 1 ·
    · · · · · · · ·
"""

from abc import abstractmethod
from functools import partial

from calab.engine.automaton import Automaton
from calab.engine.decider import Decider
from calab.engine.indexing import emit_index
from calab.engine.jit import Address, Value
from calab.engine.neighbourhood import Coin, Parity, Tap
from calab.engine.quadtree.bases import Base, Block
from calab.engine.quadtree.leaves import ByteLeaves


class _BytewiseBase(Base):
    def __init__(self, leaves: ByteLeaves, reach: int) -> None:
        super().__init__(leaves, reach)
        self._side = 2 * leaves.side

    def emit(self, block: Block) -> None:
        code, side, half = block.code, self._side, self.leaves.side
        frame_bytes = side * side
        frames = code.scratch(3 * frame_bytes)  # the third is only strayed into, by vectors wider than a square
        self._emit_load(block, frames)

        current = code.variable(code.constant(0))
        for left in range(self.generations, 0, -1):
            margin = half // 2 - (left - 1) * self.reach
            with code.when(block.generations > left - 1):
                old = frames + current.get()
                current.set(current.get() ^ frame_bytes)
                odd = block.odd_after(block.generations - left)
                self._emit_square(block, old, frames + current.get(), range(margin, side - margin), odd)

        centre = frames + current.get() + half // 2 * (side + 1)
        with code.loop(0, half) as y:
            states = (centre + y * side).load(8, half)
            (block.centre + y * half).store(states ^ block.background_after.resized(8))

    def _emit_load(self, block: Block, frame: Address) -> None:
        half = self.leaves.side
        nw, ne, sw, se = block.corners
        with block.code.loop(0, half) as y:
            for top, west, east in ((0, nw, ne), (half, sw, se)):
                row = (west + y * half).load(8, half).followed_by((east + y * half).load(8, half))
                (frame + (y + top) * self._side).store(row ^ block.background_before.resized(8))

    @abstractmethod
    def _emit_square(self, block: Block, old: Address, new: Address, span: range, odd: Value) -> None:
        """Code for one generation of the cells whose row and column are both in `span`."""


class TableBase(_BytewiseBase):
    def __init__(self, leaves: ByteLeaves, reach: int, automaton: Automaton) -> None:
        super().__init__(leaves, reach)
        self._neighbourhood = automaton.neighbourhood
        self.lookups = automaton.entries

    def describe(self) -> str:
        return "lookup"

    def _emit_square(self, block: Block, old: Address, new: Address, span: range, odd: Value) -> None:
        """Vector code makes a row's indices, and plain loads look them up."""
        code = block.code
        lanes = 1 << (len(span) - 1).bit_length()
        indices = code.scratch(4 * lanes)
        with code.loop(span.start, span.stop) as y:
            parities = {
                "x": code.constant([(span.start + lane) % 2 for lane in range(lanes)], 32),
                "y": (y & 1).resized(32).spread(lanes),
                "t": odd.resized(32).spread(lanes),
            }
            first = old + y * self._side + span.start
            indices.store(emit_index(self._neighbourhood, partial(self._emit_leaf, first, parities)))
            for lane, x in enumerate(span):
                index = (indices + 4 * lane).load(32).resized(64)
                (new + y * self._side + x).store((block.lookups + index).load(8))

    def _emit_leaf(self, first: Address, parities: dict[str, Value], leaf: Tap | Parity | Coin) -> Value:
        """For each cell of a row, from the `first`."""
        if isinstance(leaf, Tap):
            return (first + (leaf.dy * self._side + leaf.dx)).load(8, parities["x"].lanes).resized(32)
        assert isinstance(leaf, Parity)
        return parities[leaf.axis]


class DecisionBase(_BytewiseBase):
    def __init__(self, leaves: ByteLeaves, decider: Decider) -> None:
        super().__init__(leaves, decider.reach)
        self._decider = decider
        self.lookups = decider.lookups

    def describe(self) -> str:
        return self._decider.describe()

    def _emit_load(self, block: Block, frame: Address) -> None:
        super()._emit_load(block, frame)
        with block.code.when(block.generations.nonzero()), block.code.loop(0, self._side) as y:
            row = frame + y * self._side
            states = row.load(8, self._side)
            row.store((states.resized(16) < self._decider.states).choose(states, 0))

    def _emit_square(self, block: Block, old: Address, new: Address, span: range, odd: Value) -> None:
        with block.code.loop(span.start, span.stop) as y:
            first = y * self._side + span.start
            self._decider.emit_cells(block.code, block.lookups, old + first, new + first, self._side, len(span))
