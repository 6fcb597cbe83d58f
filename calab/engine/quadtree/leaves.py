"""How a leaf holds its cells: in bit planes for a circuit, or in bytes for lookups."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from calab.engine.automaton import Cells, planes_in
from calab.engine.jit import Address, Function, Value

Squares = NDArray[np.uint8]
"""The cells of many leaves, indexed [leaf, y, x]."""
Contents = NDArray[np.uint8]
"""Many leaves as they are stored, indexed [leaf, byte]."""


@dataclass(frozen=True)
class Leaves(ABC):
    side: int
    planes: int

    @property
    @abstractmethod
    def nbytes(self) -> int:
        """Of one leaf. A multiple of 8."""

    @abstractmethod
    def encode(self, cells: Cells) -> Contents:
        """The leaves of an array that is a whole number of them wide and high, in reading order."""

    @abstractmethod
    def decode(self, contents: Contents) -> Squares: ...

    @abstractmethod
    def emit_row(self, code: Function, leaf: Address, y: Value) -> Value:
        """The states in one row, as a vector of bytes."""


class BitLeaves(Leaves):
    """Each live plane in turn, as `side` rows of `side` bits. Cell x is bit x."""

    @property
    def plane_bytes(self) -> int:
        return self.side * self.side // 8

    @property
    def nbytes(self) -> int:
        return self.plane_bytes * self.planes.bit_count()

    @property
    def offsets(self) -> dict[int, int]:
        """Where each plane begins."""
        return {plane: place * self.plane_bytes for place, plane in enumerate(planes_in(self.planes))}

    def encode(self, cells: Cells) -> Contents:
        planes = [cells] if self.planes == 1 else (cells & 1 << plane for plane in self.offsets)
        packed = (np.packbits(plane, axis=1, bitorder="little") for plane in planes)
        return np.hstack([_cut_up(bits, self.side, self.side // 8) for bits in packed])

    def decode(self, contents: Contents) -> Squares:
        cells = np.zeros((len(contents), self.side * self.side), np.uint8)
        for plane, offset in self.offsets.items():
            bits = np.unpackbits(contents[:, offset : offset + self.plane_bytes], axis=1, bitorder="little")
            bits *= 1 << plane
            cells |= bits
        return cells.reshape(-1, self.side, self.side)

    def emit_row(self, code: Function, leaf: Address, y: Value) -> Value:
        states = code.constant([0] * self.side, bits=8)
        for plane, offset in self.offsets.items():
            is_set = (leaf + y * (self.side // 8) + offset).load(self.side).viewed(1, self.side)
            states = is_set.choose(states | 1 << plane, states)
        return states


class ByteLeaves(Leaves):
    """A byte for each cell, row by row."""

    @property
    def nbytes(self) -> int:
        return self.side * self.side

    def encode(self, cells: Cells) -> Contents:
        return _cut_up(cells, self.side, self.side)

    def decode(self, contents: Contents) -> Squares:
        return contents.reshape(-1, self.side, self.side)

    def emit_row(self, code: Function, leaf: Address, y: Value) -> Value:
        return (leaf + y * self.side).load(8, self.side)


def _cut_up(array: NDArray[np.uint8], rows: int, row_bytes: int) -> Contents:
    """Its rectangles of that size. Each row of one is moved as a single item, which is far quicker than by bytes."""
    items = np.ascontiguousarray(array).view(f"V{row_bytes}")
    rectangles = items.reshape(-1, rows, items.shape[1]).swapaxes(1, 2)
    return np.ascontiguousarray(rectangles).view(np.uint8).reshape(-1, rows * row_bytes)


@contextmanager
def each_cell(code: Function, states: Value) -> Iterator[tuple[Value, Value]]:
    """A loop over the x and the state of each cell in a row that is not 0."""
    row = code.scratch(states.lanes)
    row.store(states)
    left = code.variable(states.nonzero().viewed(states.lanes).resized(max(64, states.lanes)))
    with code.repeat(lambda: left.get().nonzero()):
        x = left.get().trailing_zeros().resized(64)
        yield x, (row + x).load(8)
        left.set(left.get() & left.get() - 1)
