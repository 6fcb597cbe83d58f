"""All that the engine needs to know about a rule that is too big for a table: code that finds a cell's next state."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property, partial, reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray

from calab.engine.automaton import Cells
from calab.engine.jit import Address, Function, Value
from calab.engine.threads import shares, threads_for, together
from calab.preparation import preparing
from calab.space import Space

Read = Callable[[int, int], Sequence[Value]]
"""From dx and dy to the state that lies there, for each of a few cells."""

_TOGETHER = 8
"""Cells that are decided side by side."""
_CELL_NS = 3


class Decider(ABC):
    """Cells hold plain state numbers, and a byte that is no state counts as 0."""

    places: Sequence[tuple[int, int]]
    """The (dx, dy) of each cell that it asks about."""

    @property
    @abstractmethod
    def states(self) -> int: ...

    @property
    @abstractmethod
    def lookups(self) -> NDArray[np.generic]:
        """What its code reads. It is the same array each time."""

    @abstractmethod
    def describe(self) -> str: ...

    @abstractmethod
    def emit(self, code: Function, lookups: Address, read: Read) -> Sequence[Value]:
        """The next state of each cell that `read` tells of, as a byte."""

    @property
    def reach(self) -> int:
        return int(np.abs(self.places).max())

    def emit_cells(
        self, code: Function, lookups: Address, old: Address, new: Address, stride: Value | int, count: int
    ) -> None:
        """Steps a few cells of a row, whose neighbours are all there."""

        def read(dx: int, dy: int) -> list[Value]:
            row = old + stride * dy
            return [(row + (x + dx)).load(8).resized(64) for x in range(count)]

        for x, state in enumerate(self.emit(code, lookups, read)):
            (new + x).store(state)

    def step(self, space: Space, cells: Cells, generation: int, threads: int = 1) -> None:
        """Replaces the cells of a bounded space with those of the next generation."""
        height, width = cells.shape
        reach = self.reach
        padded = space.padded(cells, reach, reach, generation)
        if padded.max() >= self.states:
            padded[padded >= self.states] = 0
        jobs = []
        for band in shares(height, threads_for(cells.size * _CELL_NS, threads)):
            arrays = padded[reach + band.start :, reach:], cells[band.start :], self.lookups
            jobs.append(partial(self.run, *(array.ctypes.data for array in arrays), width, len(band)))
        together(jobs)

    @cached_property
    @preparing()
    def run(self) -> Callable[..., None]:
        code = Function(addresses=3, numbers=2)
        padded, cells, lookups = code.addresses
        width, height = code.numbers
        stride = width + 2 * self.reach
        whole = width & -_TOGETHER
        [amid_nothing] = self.emit(code, lookups, lambda dx, dy: [code.constant(0)])
        with code.loop(0, height) as y:
            old, new = padded + y * stride, cells + y * width
            with code.loop(0, whole, _TOGETHER) as x:
                # Most of a machine is empty space, which is told by a load for each place.
                seen = reduce(or_, ((old + x + stride * dy + dx).load(8 * _TOGETHER) for dx, dy in self.places))
                (new + x).store(amid_nothing.spread(_TOGETHER))
                with code.when(seen.nonzero()):
                    self.emit_cells(code, lookups, old + x, new + x, stride, _TOGETHER)
            with code.loop(whole, width) as x:
                self.emit_cells(code, lookups, old + x, new + x, stride, 1)
        return code.compile()
