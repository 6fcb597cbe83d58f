"""Where a world's cells lie. A rule says only what a cell sees.

    bounded: 0 to size − 1          endless: the pattern's own signed coordinates, which never shift
    ┌───────────────┐
    │(0, 0)         │                  ·  ·  ·  ·  ·      all that has not been written
    │               │                  ·  ·  ■  ·  ·      holds the background
    └───────────────┘                  ·  ·(0, 0)  ·

Each axis is one or the other, so a space may also be an endless tube or strip.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from calab.errors import CalabError

STRIP_CELLS = 1 << 20

Sides = tuple[int | None, int | None]
"""A width and a height. None is a side without end."""


class Window(NamedTuple):
    """A rectangle of cells."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def of(cls, x: int, y: int, cells: NDArray[np.generic]) -> "Window":
        """The one that an array covers when its corner is at (x, y)."""
        height, width = cells.shape
        return cls(x, y, width, height)

    @classmethod
    def between(cls, left: int, top: int, right: int, bottom: int) -> "Window":
        return cls(left, top, right - left, bottom - top)

    @property
    def right(self) -> int:
        """The first column beyond it."""
        return self.x + self.width

    @property
    def bottom(self) -> int:
        """The first row below it."""
        return self.y + self.height

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def slices(self) -> tuple[slice, slice]:
        """Where it lies in an array whose corner is (0, 0)."""
        return slice(self.y, self.bottom), slice(self.x, self.right)

    def moved(self, dx: int, dy: int) -> "Window":
        return Window(self.x + dx, self.y + dy, self.width, self.height)

    def relative_to(self, other: "Window") -> "Window":
        """Counted from the other's corner."""
        return self.moved(-other.x, -other.y)

    def grown(self, across: int, down: int) -> "Window":
        """With this many more cells on each side."""
        return Window.between(self.x - across, self.y - down, self.right + across, self.bottom + down)

    def shape(self, shrink: int = 1) -> tuple[int, int]:
        """Of an array with one value for each block of `shrink` × `shrink` cells, counted from its corner."""
        return -(-self.height // shrink), -(-self.width // shrink)

    def in_squares(self, side: int) -> "Window":
        """The squares of that side which it touches, counted in squares from (0, 0)."""
        return Window.between(self.x // side, self.y // side, -(-self.right // side), -(-self.bottom // side))

    def scaled(self, factor: int) -> "Window":
        return Window(*(number * factor for number in self))

    def overlap(self, other: "Window") -> "Window | None":
        left, right = max(self.x, other.x), min(self.right, other.right)
        top, bottom = max(self.y, other.y), min(self.bottom, other.bottom)
        return Window.between(left, top, right, bottom) if left < right and top < bottom else None

    def union(self, other: "Window | None") -> "Window":
        """The smallest that holds both."""
        if other is None:
            return self
        left, right = min(self.x, other.x), max(self.right, other.right)
        top, bottom = min(self.y, other.y), max(self.bottom, other.bottom)
        return Window.between(left, top, right, bottom)

    def holds(self, other: "Window") -> bool:
        return self.overlap(other) == other

    def strips(self) -> Iterator["Window"]:
        """The same cells, a few rows at a time, so that a big world is never all in bytes at once."""
        rows = max(1, STRIP_CELLS // self.width)
        for y in range(self.y, self.bottom, rows):
            yield Window(self.x, y, self.width, min(rows, self.bottom - y))


def box_of(rows: NDArray[np.generic], columns: NDArray[np.generic]) -> Window | None:
    """The smallest window around the rows and columns that are marked with anything but 0."""
    ys, xs = np.flatnonzero(rows), np.flatnonzero(columns)
    if not len(ys):
        return None
    return Window.between(int(xs[0]), int(ys[0]), int(xs[-1]) + 1, int(ys[-1]) + 1)


def bounds_of(cells: NDArray[np.uint8], background: int = 0) -> Window | None:
    """Of the cells in an array that are not background."""
    other = cells != background if background else cells
    return box_of(np.asarray(other.any(axis=1)), np.asarray(other.any(axis=0)))


class Edges(Enum):
    """What lies beyond the ends of a bounded axis. Each value is Golly's letter for it."""

    DEAD = "P"
    WRAPPED = "T"

    @property
    def description(self) -> str:
        return {Edges.DEAD: "open", Edges.WRAPPED: "wrapped"}[self]


@dataclass(frozen=True)
class Background:
    """The state of empty space. It is always 0, but under a rule with B0, which brings empty space to life."""

    state: int = 0
    since: int = 0
    """The generation at which it had that state."""
    successors: tuple[int, int] = (0, 0)
    """What a generation makes of space that is all 0, and of space that is all 1."""

    def at(self, generation: int) -> int:
        passed = generation - self.since
        if passed <= 0:
            return self.state
        following = self.successors[self.state]
        return following if passed % 2 else self.successors[following]

    @property
    def changes(self) -> bool:
        """Whether the rule has B0."""
        return self.successors[0] == 1

    @property
    def flashes(self) -> bool:
        return self.successors == (1, 0)


class Grid(NamedTuple):
    """A space as a suffix such as `:T30,20` asks for it."""

    edges: Edges
    sides: Sides

    def __str__(self) -> str:
        width, height = self.sides
        return f":{self.edges.value}{width or 0},{height or 0}"


@dataclass(frozen=True)
class Space:
    width: int | None
    height: int | None
    edges: Edges = Edges.WRAPPED
    history: bool = False
    """One-dimensional: only the top row lives, and the rows below are its past."""
    background: Background = Background()

    @property
    def sides(self) -> Sides:
        return self.width, self.height

    @property
    def grid(self) -> Grid:
        return Grid(self.edges, self.sides)

    @property
    def endless(self) -> bool:
        """Along either axis."""
        return self.width is None or self.height is None

    @property
    def is_plane(self) -> bool:
        """Endless along both."""
        return self.width is None and self.height is None

    @property
    def wraps(self) -> bool:
        return self.edges is Edges.WRAPPED

    @property
    def joined(self) -> tuple[bool, bool]:
        """Whether the first column touches the last, and the first living row the last."""
        return self.wraps and self.width is not None, self.wraps and self.height is not None and not self.history

    @property
    def whole(self) -> Window:
        """All of a bounded space."""
        assert self.width and self.height
        return Window(0, 0, self.width, self.height)

    @property
    def corner_in_files(self) -> tuple[int, int]:
        """Where pattern files have cell (0, 0). They count a bounded axis from its middle."""
        return -((self.width or 0) // 2), -((self.height or 0) // 2)

    def sized(self, width: int | None, height: int | None) -> "Space":
        return replace(self, width=width, height=height)

    def window_for(self, bounds: Window | None) -> Window:
        """All of each bounded axis, and of an endless one the part within `bounds`."""
        x, y, width, height = bounds or Window(0, 0, 1, 1)
        if self.width:
            x, width = 0, self.width
        if self.height:
            y, height = 0, self.height
        return Window(x, y, width, height)

    def living(self, window: Window) -> Window:
        """Without the rows of history."""
        return window._replace(height=1) if self.history else window

    def clip(self, window: Window) -> Window | None:
        """The part of a window that lies in this space."""
        return window.overlap(self.window_for(window))

    def checked(self, window: tuple[int, int, int, int]) -> Window:
        whole = Window(*map(int, window))
        if self.clip(whole) != whole:
            x, y, width, height = whole
            raise CalabError(f"{width}x{height} cells from ({x}, {y}) do not lie within {self}")
        return whole

    def padded(self, cells: NDArray[np.uint8], across: int, down: int) -> NDArray[np.uint8]:
        """The cells of a bounded space, with what lies that far beyond each edge."""
        return np.pad(cells, ((down, down), (across, across)), "wrap" if self.wraps else "constant")

    def cell_at(self, x: int, y: int) -> tuple[int, int] | None:
        """The cell that is seen at a place which may lie beyond an edge. None beyond a dead one."""
        if self.wraps:
            return x % self.width if self.width else x, y % self.height if self.height else y
        return (x, y) if self.clip(Window(x, y, 1, 1)) else None

    def __str__(self) -> str:
        if self.is_plane:
            return "the open plane"
        return f"{self.width or 'endless'}x{self.height or 'endless'}"
