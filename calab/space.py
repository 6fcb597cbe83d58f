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
from functools import lru_cache
from itertools import product
from math import fmod
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from calab.errors import CalabError

STRIP_CELLS = 1 << 20

Number = TypeVar("Number", bound=np.generic)
Slices = tuple[slice, slice]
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

    def border(self, across: int, down: int) -> list["Window"]:
        """What `grown` adds: above, below, and with the corners to the west and to the east."""
        west = self.grown(across, down)._replace(width=across)
        above = self._replace(y=west.y, height=down)
        return [above, above._replace(y=self.bottom), west, west._replace(x=self.right)]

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
    rows = np.bitwise_or.reduce(other, axis=1)  # `any` takes twice as long
    used = np.flatnonzero(rows)
    return box_of(rows, np.bitwise_or.reduce(other[used[0] : used[-1] + 1])) if len(used) else None


class Edges(Enum):
    """What lies beyond the ends of a bounded axis. Each value begins with Golly's letter for it."""

    DEAD = "P"
    WRAPPED = "T"
    BACKGROUND = "P~"
    """Empty space, which is not dead under B0."""
    SHIFTED = "T+"
    TWISTED_ROWS = "K*,"
    """A Klein bottle whose top row meets its bottom row backwards."""
    TWISTED_COLUMNS = "K,*"
    CROSSED = "C"
    SPHERE = "S"
    """The top edge meets the left one, and the bottom edge the right."""

    @property
    def description(self) -> str:
        if self is Edges.SHIFTED:
            return "shifted"
        return {"P": "open", "T": "wrapped", "K": "Klein-bottle", "C": "cross-surface", "S": "spherical"}[self.value[0]]

    @property
    def plain(self) -> bool:
        """Whether each row and column can be given its ends by itself, and at any generation alike."""
        return self is Edges.DEAD or self is Edges.WRAPPED

    @property
    def open(self) -> bool:
        """Whether nothing is joined."""
        return self is Edges.DEAD or self is Edges.BACKGROUND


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
    shift: tuple[int, int] = (0, 0)

    def checked(self) -> "Grid":
        """Refuses sides that its edges cannot join. As in Golly, the shift is cut down to what it amounts to."""
        width, height = self.sides
        if self.edges is Edges.WRAPPED or self.edges.open:
            return self._replace(shift=(0, 0))
        if not (width and height):
            raise CalabError(f"a grid with {self.edges.description} edges needs both a width and a height")
        if self.edges is Edges.SPHERE and width != height:
            raise CalabError(f"a sphere's grid is square, so it cannot be {width}x{height}")
        across, down = int(fmod(self.shift[0], width)), int(fmod(self.shift[1], height))
        match self.edges:
            case Edges.SHIFTED:
                return Grid(Edges.SHIFTED if across or down else Edges.WRAPPED, self.sides, (across, down))
            case Edges.TWISTED_ROWS:
                return self._replace(shift=(int(across != 0 and width % 2 == 0), 0))
            case Edges.TWISTED_COLUMNS:
                return self._replace(shift=(0, int(down != 0 and height % 2 == 0)))
        return self._replace(shift=(0, 0))

    def __str__(self) -> str:
        twists = self.edges is Edges.TWISTED_ROWS, self.edges is Edges.TWISTED_COLUMNS
        axes = [
            f"{side or 0}{'*' if twisted else ''}{f'{shift:+}' if shift else ''}"
            for side, twisted, shift in zip(self.sides, twists, self.shift, strict=True)
        ]
        return f":{self.edges.value[0]}{axes[0] if self.edges is Edges.SPHERE else ','.join(axes)}"


@dataclass(frozen=True)
class Space:
    width: int | None
    height: int | None
    edges: Edges = Edges.WRAPPED
    history: bool = False
    """One-dimensional: only the top row lives, and the rows below are its past."""
    background: Background = Background()
    shift: tuple[int, int] = (0, 0)
    """How far the top and bottom edges slide along each other where they meet, and how far the sides do."""

    @property
    def sides(self) -> Sides:
        return self.width, self.height

    @property
    def grid(self) -> Grid:
        return Grid(self.edges, self.sides, self.shift)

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
        """As a plain torus or tube does."""
        return self.edges is Edges.WRAPPED

    @property
    def plain_edges(self) -> bool:
        return self.edges.plain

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

    def on(self, grid: Grid) -> "Space":
        width, height = grid.sides
        return replace(self, width=width, height=height, edges=grid.edges, shift=grid.shift)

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

    def beyond(self, generation: int) -> int:
        """The state past an open edge."""
        return self.background.at(generation) if self.edges is Edges.BACKGROUND else 0

    def padded(self, cells: NDArray[Number], across: int, down: int, generation: int = 0) -> NDArray[Number]:
        """The cells of a bounded space, or its living row, with what lies that far beyond each edge."""
        return self.seen(cells, Window.of(0, 0, cells).grown(across, down), generation)

    def seen(self, cells: NDArray[Number], window: Window, generation: int = 0) -> NDArray[Number]:
        """What those cells show in a window that may reach beyond the edges."""
        shown = np.empty((window.height, window.width), cells.dtype)
        if self.edges.open:
            shown.fill(self.beyond(generation))
        for place, part in self.parts_seen(cells, window):
            shown[place] = part
        return shown

    def parts_seen(self, cells: NDArray[Number], window: Window) -> Iterator[tuple[Slices, NDArray[Number]]]:
        """Views of the cells, each with its place in the window. What they leave out lies beyond an open edge."""
        for place, turn, part in _pieces(self.edges, self.shift, cells.shape, window):
            yield place, turn.of_array(cells)[part]

    def cell_at(self, x: int, y: int) -> tuple[int, int] | None:
        """The cell that is seen at a place which may lie beyond an edge. None beyond an open one."""
        if self.wraps:
            return x % self.width if self.width else x, y % self.height if self.height else y
        if self.edges.open:
            return (x, y) if self.clip(Window(x, y, 1, 1)) else None
        [(_, turn, (rows, columns))] = _pieces(self.edges, self.shift, self.whole.shape(), Window(x, y, 1, 1))
        return turn.source_of(columns.start, rows.start, self.whole)

    def __str__(self) -> str:
        if self.is_plane:
            return "the open plane"
        return f"{self.width or 'endless'}x{self.height or 'endless'}"


class _Turn(NamedTuple):
    """How a copy of a grid lies."""

    mirrored: bool = False
    upside_down: bool = False
    transposed: bool = False

    def of_array(self, cells: NDArray[Number]) -> NDArray[Number]:
        if not any(self):
            return cells
        return (cells.T if self.transposed else cells)[:: -1 if self.upside_down else 1, :: -1 if self.mirrored else 1]

    def source_of(self, x: int, y: int, whole: Window) -> tuple[int, int]:
        x = whole.width - 1 - x if self.mirrored else x
        y = whole.height - 1 - y if self.upside_down else y
        return (y, x) if self.transposed else (x, y)


@lru_cache(maxsize=256)
def _pieces(
    edges: Edges, shift: tuple[int, int], shape: tuple[int, int], window: Window
) -> list[tuple[Slices, _Turn, Slices]]:
    """Joined edges are as if copies of the grid tiled the plane. For each in the window: where, how, and which part."""
    height, width = shape
    rows = [0] if edges.open else range(window.y // height, window.bottom // height + 2)
    columns = [0] if edges.open else range(window.x // width, window.right // width + 2)
    pieces = []
    for column, row in product(columns, rows):
        odd_column, odd_row = bool(column % 2), bool(row % 2)
        turn = {
            Edges.TWISTED_ROWS: _Turn(mirrored=odd_row),
            Edges.TWISTED_COLUMNS: _Turn(upside_down=odd_column),
            Edges.CROSSED: _Turn(odd_row, odd_column),
            Edges.SPHERE: _Turn(odd_column, odd_row, transposed=odd_column != odd_row),
        }.get(edges, _Turn())
        # A shifted torus slides further with each copy. A twist undoes its own shift with the next.
        slides = (row, column) if edges is Edges.SHIFTED else (odd_row, odd_column)
        left = column * width - slides[0] * shift[0] % width
        top = row * height - slides[1] * shift[1] % height
        copy = Window(left, top, width, height)
        if part := window.overlap(copy):
            pieces.append((part.relative_to(window).slices, turn, part.relative_to(copy).slices))
    return pieces
