"""Steps any table, one byte per cell: the floor for tables that have no small circuit.

A stretch of a row takes two passes. Vector code writes each cell's index to the stack, and then plain loads
look them up. The table is only data to this code, so all tables over one neighbourhood share it.
"""

from dataclasses import replace
from functools import cached_property, lru_cache

from calab.engine.automaton import Automaton, Cells, planes_in
from calab.engine.indexing import emit_index
from calab.engine.jit import Address, Function, Value
from calab.engine.kernel import Generation, Kernel, Rows, round_up
from calab.engine.neighbourhood import Coin, Parity, Tap
from calab.engine.noise import COIN_STREAMS
from calab.space import Edges

VECTOR = 64
"""Cells at a time: as many as one word of noise serves."""
_STRETCH = 512
_UNROLL = 16


class LookupKernel(Kernel):
    lanes = 1
    cell_bits = 8
    plane_offsets = (0,)

    def __init__(self, automaton: Automaton, planes: int, width: int, edges: Edges) -> None:
        super().__init__(automaton, planes, width, edges)
        self.row_bytes = round_up(width + 2 * automaton.neighbourhood.reach[0], VECTOR)
        self.cost = self.row_bytes * 0.3
        self._index_bits = 16 if automaton.neighbourhood.bits <= 16 else 32

    @cached_property
    def template(self) -> Kernel:
        if not self.automaton.table:
            return self
        return _template(replace(self.automaton, table=b""), self.planes, self.width, self.edges)

    def describe(self) -> str:
        return "lookup"

    def decode(self, rows: Rows, x: int, width: int) -> Cells:
        return rows[:, x : x + width].copy()

    def encode(self, rows: Rows, x: int, cells: Cells) -> None:
        rows[:, x : x + cells.shape[1]] = cells

    def emit_words(self, row: Address, column: Value) -> dict[int, Value]:
        states = (row + column * VECTOR).load(8, VECTOR)
        return {plane: (states & 1 << plane).nonzero().viewed(64, 1) for plane in planes_in(self.planes)}

    def _emit_noise(self, now: Generation, row: Value) -> None:
        for plane in planes_in(self.automaton.noise):
            with now.code.loop(0, self.width, VECTOR) as x:
                here = now.old + (row * self.row_bytes + x)
                cleared = here.load(8, VECTOR) & ~(1 << plane)
                here.store(now.noise(plane, row, x >> 6).viewed(1, VECTOR).choose(cleared | 1 << plane, cleared))

    def _emit_margins(self, code: Function, row: Address) -> None:
        for x in self.margin:
            (row + x).store((row + self.seen_at[x]).load(8) if x in self.seen_at else code.constant(0, bits=8))

    def _emit_strip(self, now: Generation, first: Value, last: Value) -> None:
        code = now.code
        index_bytes = self._index_bits // 8
        per_word = 8 // index_bytes
        mask = (1 << self._index_bits) - 1
        indices = code.scratch(_STRETCH * index_bytes)
        with code.loop(first, last) as row, code.loop(0, self.width, _STRETCH) as start:
            count = (code.constant(self.width) - start).at_most(_STRETCH)
            with code.loop(0, count, VECTOR) as i:
                (indices + i * index_bytes).store(self._emit_index(now, row, start + i))
            out = now.new + (row * self.row_bytes + start)
            with code.loop(0, count, _UNROLL) as i:
                # Loads are the bottleneck, so one load fetches a whole word of indices.
                for j in range(0, _UNROLL, per_word):
                    word = (indices + i * index_bytes + j * index_bytes).load(64)
                    states = [(now.table + (word >> k * self._index_bits & mask)).load(8) for k in range(per_word)]
                    for k, state in enumerate(states):
                        (out + i + (j + k)).store(state)

    def _emit_index(self, now: Generation, row: Value, x: Value) -> Value:
        bits = self._index_bits
        here = now.old + (row * self.row_bytes + x)

        def read(leaf: Tap | Parity | Coin) -> Value:
            match leaf:
                case Tap(dx, dy):
                    return (here + (dy * self.row_bytes + dx)).load(8, VECTOR).resized(bits)
                case Parity("x"):
                    return now.code.constant([0, 1] * (VECTOR // 2), bits)
                case Parity(axis):
                    return now.parity(axis, row).resized(bits).spread(VECTOR)
                case Coin(number):
                    return now.noise(COIN_STREAMS + number, row, x >> 6).viewed(1, VECTOR).resized(bits)

        return emit_index(self.automaton.neighbourhood, read)


_template = lru_cache(maxsize=32)(LookupKernel)
