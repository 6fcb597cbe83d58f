"""A root in a store: all the cells of a plane at one moment. A change makes another, which shares most of its squares.

The root is always centred on (0, 0). So every square lies at a multiple of its side, wherever the pattern goes, and
what is known of it from earlier steps stays of use.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from calab.engine.automaton import Cells
from calab.engine.quadtree.painting import paint
from calab.engine.quadtree.store import Numbers, Store
from calab.engine.quadtree.summaries import MOST_SIDE, Summary, summariser
from calab.mosaic.squares import Number
from calab.space import STRIP_CELLS, Window

_CENSUS_NUMBERS: dict[bytes, int] = {}
_census_count = count()


class Quadtree(NamedTuple):
    store: Store
    root: int = 0
    height: int = 1

    @property
    def window(self) -> Window:
        side = self.store.leaves.side << self.height
        return Window(-side // 2, -side // 2, side, side)

    def padded(self) -> Quadtree:
        """The same cells, in the middle of a root twice as wide."""
        node = self.store.node
        nw, ne, sw, se = self.store.children(self.root)
        root = node(node(0, 0, 0, nw), node(0, 0, ne, 0), node(0, sw, 0, 0), node(se, 0, 0, 0))
        return Quadtree(self.store, root, self.height + 1)

    def trimmed(self) -> Quadtree:
        """The same cells, in the smallest root that holds them."""
        store, root, height = self
        while height > 1:
            nw, ne, sw, se = map(store.children, store.children(root))
            if any((*nw[:3], *ne[:2], ne[3], sw[0], *sw[2:], *se[1:])):
                break
            root, height = store.node(nw[3], ne[2], sw[1], se[0]), height - 1
        return Quadtree(store, root, height)

    def summaries(self, alive: bytes) -> Iterator[tuple[Window, Summary]]:
        """Of squares that hold all its cells between them, each with its place."""
        for square, place in self._pieces(self.root, self.window, self.window):
            yield place, self._summary(square, place.width, alive)

    def picture(self, window: Window, shrink: int, merged: bool, alive: bytes) -> Cells:
        """As `Stepper.read` gives it, but always in differences. Any `alive` will do, and the last one costs least."""
        picture = np.zeros(window.shape(shrink), np.uint8)
        for square, place in self._pieces(self.root, self.window, window):
            self._summary(square, place.width, alive)
            paint(self.store, square, place, picture, window, shrink, merged)
        return picture

    def with_cells(self, x: int, y: int, cells: Cells, alive: bytes) -> Quadtree:
        window = Window.of(x, y, cells)

        def mixed(strip: Window) -> Cells:
            picture = self.picture(strip, 1, False, alive)
            if shared := strip.overlap(window):
                picture[shared.relative_to(strip).slices] = cells[shared.relative_to(window).slices]
            return picture

        return self.filled(mixed, window)

    def filled(self, read: Callable[[Window], Cells], window: Window) -> Quadtree:
        """With all the leaves that a window touches replaced, by what is read a few rows of them at a time."""
        side = self.store.leaves.side
        whole_leaves = window.in_squares(side)
        rows = max(1, STRIP_CELLS // (whole_leaves.width * side * side))
        grid = []
        for top in range(whole_leaves.y, whole_leaves.bottom, rows):
            strip = whole_leaves._replace(y=top, height=min(rows, whole_leaves.bottom - top))
            grid.append(leaves_of(self.store, read(strip.scaled(side))))
        return self._grafted(whole_leaves.x, whole_leaves.y, np.vstack(grid))

    def _grafted(self, column: int, row: int, squares: Numbers) -> Quadtree:
        """With a grid of leaves put in. Its place is counted in leaves."""
        side = self.store.leaves.side
        window = Window.of(column, row, squares).scaled(side)
        tree = self
        while not tree.window.holds(window):
            tree = tree.padded()
        window = window.relative_to(tree.window)

        # On the way down, at each height, the squares that the window touches and their siblings.
        path = []
        touched = np.array([[tree.root]], np.uint32)
        for below in reversed(range(tree.height)):
            siblings = spread_out(self.store.children_of(touched))
            wanted = window.in_squares(side << below)
            slices = Window(wanted.x % 2, wanted.y % 2, *wanted.size).slices
            path.append((siblings, slices))
            touched = siblings[slices]

        for siblings, slices in reversed(path):
            siblings[slices] = squares
            squares = parents_of(self.store, siblings)
        return Quadtree(self.store, int(squares[0, 0]), tree.height).trimmed()

    def _pieces(self, square: int, place: Window, window: Window) -> Iterator[tuple[int, Window]]:
        """Squares in the window that are neither empty nor too big for machine code."""
        if not square or not place.overlap(window):
            return
        if place.width <= MOST_SIDE:
            yield square, place
            return
        half = place.width // 2
        for corner, child in enumerate(self.store.children(square)):
            quarter = Window(place.x + corner % 2 * half, place.y + corner // 2 * half, half, half)
            yield from self._pieces(child, quarter, window)

    def _summary(self, square: int, side: int, alive: bytes) -> Summary:
        census = _CENSUS_NUMBERS.setdefault(alive, next(_census_count))
        place = self.store.finish(summariser(self.store.leaves), alive, square, side, census)
        return Summary.at(self.store, place)


def spread_out(children: NDArray[Number]) -> NDArray[Number]:
    """[…, y, x, corner] as a grid twice as high and wide."""
    *others, rows, columns, _ = children.shape
    return children.reshape(*others, rows, columns, 2, 2).swapaxes(-3, -2).reshape(*others, 2 * rows, 2 * columns)


def parents_of(store: Store, squares: Numbers) -> Numbers:
    """The nodes for a grid of squares, or for several grids, two by two."""
    *others, rows, columns = squares.shape
    children = squares.reshape(-1, 2, columns // 2, 2).swapaxes(1, 2).reshape(-1, 4)
    return store.nodes(children).reshape(*others, rows // 2, columns // 2)


def leaves_of(store: Store, cells: Cells) -> Numbers:
    """The grid of leaves for an array of cells, or for several."""
    *others, rows, columns = cells.shape
    side = store.leaves.side
    contents = store.leaves.encode(cells.reshape(-1, columns))
    return store.leaves_with(contents).reshape(*others, rows // side, columns // side)
