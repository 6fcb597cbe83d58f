"""Many sparse patterns at once, each on a plane of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from calab.engine.automaton import Cells
from calab.engine.noise import splitmix
from calab.mosaic import Mosaic

Numbers = NDArray[np.int64]
Marks = NDArray[np.uint64]
Mask = NDArray[np.bool_]
Matrix = tuple[int, int, int, int]
"""(a, b, c, d) takes (x, y) to (ax + by, cx + dy)."""


@dataclass(frozen=True, eq=False)
class Shapes:
    """The cells that are not empty: those of shape 0, then those of shape 1, and so on."""

    sizes: Numbers
    x: Numbers
    y: Numbers
    states: Cells

    @classmethod
    def of(cls, count: int, owners: Numbers, x: Numbers, y: Numbers, states: Cells) -> "Shapes":
        """From cells in any order."""
        order = np.argsort(owners, kind="stable")
        return cls(np.bincount(owners, minlength=count), x[order], y[order], states[order])

    @classmethod
    def of_arrays(cls, arrays: Cells) -> "Shapes":
        """From [shape, y, x]."""
        places = np.flatnonzero(arrays != 0)
        sizes = np.diff(np.searchsorted(places, np.arange(len(arrays) + 1) * arrays[:1].size))
        within = places - (np.arange(len(arrays)) * arrays[:1].size).repeat(sizes)
        y, x = np.indices(arrays.shape[1:]).reshape(2, -1)
        return cls(sizes, x[within], y[within], arrays.ravel()[places])

    @classmethod
    def of_mosaic(cls, mosaic: Mosaic) -> "Shapes":
        """One shape."""
        xs, ys, states = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)], [np.zeros(0, np.uint8)]
        if bounds := mosaic.bounds:
            for runs in mosaic.runs(bounds):
                xs.append(ranges(runs.xs, runs.lengths) + bounds.x)
                ys.append(runs.ys.repeat(runs.lengths) + bounds.y)
                states.append(runs.states.repeat(runs.lengths))
        return cls(np.array([sum(map(len, xs))]), np.concatenate(xs), np.concatenate(ys), np.concatenate(states))

    @classmethod
    def joined(cls, parts: Sequence["Shapes"]) -> "Shapes":
        fields = zip(*((part.sizes, part.x, part.y, part.states) for part in parts), strict=True)
        return cls(*map(np.concatenate, fields))

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def starts(self) -> Numbers:
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def owners(self) -> Numbers:
        """For each cell, the number of its shape."""
        return np.arange(len(self)).repeat(self.sizes)

    def __getitem__(self, chosen: Mask | Numbers | list[int]) -> "Shapes":
        cells = ranges(self.starts[chosen], self.sizes[chosen])
        return Shapes(self.sizes[chosen], self.x[cells], self.y[cells], self.states[cells])

    def where(self, kept: Mask) -> "Shapes":
        """With only some of their cells."""
        return Shapes(
            np.bincount(self.owners[kept], minlength=len(self)), self.x[kept], self.y[kept], self.states[kept]
        )

    def regrouped(self, labels: Numbers) -> "Shapes":
        """A shape for each label, from 0 up."""
        return Shapes.of(int(labels.max(initial=-1)) + 1, labels, self.x, self.y, self.states)

    def moved(self, dx: Numbers, dy: Numbers) -> "Shapes":
        """Each by its own distance."""
        return replace(self, x=self.x + dx.repeat(self.sizes), y=self.y + dy.repeat(self.sizes))

    def turned(self, matrix: Matrix) -> "Shapes":
        a, b, c, d = matrix
        return replace(self, x=a * self.x + b * self.y, y=c * self.x + d * self.y)

    def reduced(self, how: np.ufunc, values: NDArray[Any]) -> NDArray[Any]:
        """Of a value for each cell, one for each shape. An empty one gets 0."""
        if self.sizes.all():
            return how.reduceat(values, self.starts)
        result = np.zeros(len(self), values.dtype)
        filled = self.sizes > 0
        result[filled] = how.reduceat(values, self.starts[filled])
        return result

    @cached_property
    def boxes(self) -> Numbers:
        """The least x and y of each, and then the greatest, as four rows."""
        return np.array([self.reduced(how, values) for how in (np.minimum, np.maximum) for values in (self.x, self.y)])

    def corners(self, tile: tuple[int, int]) -> tuple[Numbers, Numbers]:
        """The last multiples of `tile` at or before each."""
        left, top = self.reduced(np.minimum, self.x), self.reduced(np.minimum, self.y)
        return left - left % tile[0], top - top % tile[1]

    @property
    def numbered(self) -> Numbers:
        """Each cell's place and state as one number, with the state in its lowest byte."""
        return np.add((self.y << 36) + (self.x << 8), self.states, dtype=np.int64)

    @cached_property
    def marks(self) -> Marks:
        """A hash of each where it lies. It is a sum over cells, so the marks of parts add up to that of their whole."""
        return self.reduced(np.add, splitmix(np.uint64(0), self.numbered.view(np.uint64)))

    def mosaic(self) -> Mosaic:
        """All of them on one plane."""
        return Mosaic.of_places(self.x, self.y, self.states)

    def array(self) -> Cells:
        """All of them on one plane, within their bounds."""
        x, y = self.x - self.x.min(), self.y - self.y.min()
        cells = np.zeros((y.max() + 1, x.max() + 1), np.uint8)
        cells[y, x] = self.states
        return cells


def ranges(starts: Numbers, lengths: Numbers) -> Numbers:
    """Several `range`s, one after another."""
    jumps: Numbers = starts - np.cumsum(lengths) + lengths
    return np.arange(int(lengths.sum())) + jumps.repeat(lengths)
