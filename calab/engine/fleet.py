"""Several small worlds of one table, stepped together across the lanes of a vector.

A row of 64 cells is one word, and a vector holds up to eight. So eight such worlds take about as long as one. Each lane
has its world's own seed, and noise is a hash of seed and position, so every world goes exactly as it would alone.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from calab.engine import counting, jit, packing
from calab.engine.automaton import Automaton, Cells
from calab.engine.chance_circuit import ChanceCircuitKernel, synthesize_draw
from calab.engine.circuit_kernel import CircuitKernel, lanes_for
from calab.engine.frames import Frames
from calab.engine.kernel import Rows
from calab.engine.synthesis import synthesize
from calab.engine.table_stepper import DRAW_GATES_PER_LANE, GATES_PER_LANE
from calab.preparation import preparing
from calab.space import Space

MOST_LANES = 8
"""Of any processor."""
MOST_CELLS = 1 << 20
"""In each world. A taller one is better off alone, in bands."""


def worlds_abreast(space: Space, lanes: int = MOST_LANES) -> int:
    """How many worlds in this space fit in a vector."""
    if space.endless or not space.plain_edges or space.whole.area > MOST_CELLS:
        return 1
    return lanes // lanes_for(space.whole.width, lanes)


@lru_cache(maxsize=32)
@preparing()
def fleet_kernel(automaton: Automaton, planes: int, space: Space, lanes: int = 0) -> CircuitKernel | None:
    """None if a vector holds only one such world, or the table has no small circuit."""
    lanes = lanes or jit.host().lanes
    worlds = worlds_abreast(space, lanes)
    if worlds == 1:
        return None
    width = space.whole.width
    if automaton.lotteries:
        draw = synthesize_draw(automaton.form, planes, DRAW_GATES_PER_LANE * lanes)
        return ChanceCircuitKernel(automaton, planes, width, space.edges, draw, lanes, worlds) if draw else None
    logic = synthesize(automaton, planes, GATES_PER_LANE * lanes)
    return CircuitKernel(automaton, planes, width, space.edges, logic, lanes, worlds) if logic else None


class Fleet:
    """`cells` is [world, y, x], for at most as many worlds as the kernel has. `alive` has a 0 or 1 for each state."""

    def __init__(
        self,
        kernel: CircuitKernel,
        space: Space,
        alive: bytes,
        cells: Cells,
        seeds: NDArray[np.uint64],
        generation: int,
    ) -> None:
        self._kernel = kernel
        self._worlds, self._height, self._width = cells.shape
        self._frames = Frames(kernel, self._height, generation, space.history)
        self._tally = _tallier(kernel.template, alive)
        self._lane_seeds = np.zeros(kernel.lanes, np.uint64)
        self._lane_seeds.reshape(kernel.span, kernel.worlds)[:, : self._worlds] = seeds

        padded = np.zeros((kernel.worlds, self._height, 64 * kernel.words), np.uint8)
        padded[: self._worlds, :, : self._width] = cells
        by_word = padded.reshape(kernel.worlds, self._height, kernel.words, 64).transpose(1, 2, 0, 3)
        for place, rows in self._frames.stretches(0, self._height):
            packing.pack(by_word[place], self._words(rows), kernel.planes)

    @property
    def generation(self) -> int:
        return self._frames.generation

    @property
    def cost(self) -> float:
        """Rough nanoseconds for a generation."""
        return self._kernel.cost * self._frames.rows

    def tally(self, times: int, every: int) -> NDArray[np.int64]:
        """Advances `every` generations `times` over, and returns the counts after each: [time, count, world]."""
        counts = np.empty((times, counting.COUNTS, self._kernel.worlds), np.int64)
        frames = self._frames
        addresses = *frames.addresses, self._lane_seeds.ctypes.data, counts.ctypes.data
        self._tally(*addresses, frames.depth, frames.rows, every, times)
        return counts[:, :, : self._worlds]

    def cells(self) -> Cells:
        """A copy, as [world, y, x]."""
        kernel, height = self._kernel, self._height
        cells = np.empty((kernel.worlds, height, kernel.words, 64), np.uint8)
        for place, part in self._frames.stretches(0, height):
            by_word = packing.unpack(self._words(part), kernel.planes).reshape(-1, kernel.words, kernel.worlds, 64)
            cells[:, place] = by_word.transpose(2, 0, 1, 3)
        return np.ascontiguousarray(cells.reshape(kernel.worlds, height, -1)[: self._worlds, :, : self._width])

    def _words(self, rows: Rows) -> packing.Words:
        """A view [row, live plane, word and world]."""
        kernel = self._kernel
        return rows.view(np.uint64).reshape(len(rows), len(kernel.offsets), -1)[:, :, : kernel.words * kernel.worlds]


@lru_cache(maxsize=32)
@preparing()
def _tallier(kernel: CircuitKernel, alive: bytes) -> Callable[..., None]:
    """As `counting.tallier`, with a seed for each lane."""
    code = jit.Function(addresses=5, numbers=4)
    *addresses, seeds, out = code.addresses
    depth, rows, every, times = code.numbers
    numbers = depth, rows, code.constant(0), rows, seeds.load(64, kernel.lanes), every
    with code.loop(0, times) as time:
        current, _ = kernel.emit_run(code, addresses, numbers)
        counts = out + time * (8 * counting.COUNTS * kernel.worlds)
        counting.emit_counts(code, kernel, alive, current, counts, rows, kernel.worlds)
    return code.compile()
