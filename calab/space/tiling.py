"""Joined edges are as if copies of the grid tiled the plane, some of them turned over or slid along."""

from functools import lru_cache
from itertools import product
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from calab.space.grid import Edges
from calab.space.window import Window

Number = TypeVar("Number", bound=np.generic)
Slices = tuple[slice, slice]


class Turn(NamedTuple):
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
def pieces(
    edges: Edges, shift: tuple[int, int], shape: tuple[int, int], window: Window
) -> list[tuple[Slices, Turn, Slices]]:
    """For each copy of the grid in the window: where, how, and which part."""
    height, width = shape
    rows = [0] if edges.open else range(window.y // height, window.bottom // height + 2)
    columns = [0] if edges.open else range(window.x // width, window.right // width + 2)
    found = []
    for column, row in product(columns, rows):
        odd_column, odd_row = bool(column % 2), bool(row % 2)
        turn = {
            Edges.TWISTED_ROWS: Turn(mirrored=odd_row),
            Edges.TWISTED_COLUMNS: Turn(upside_down=odd_column),
            Edges.CROSSED: Turn(odd_row, odd_column),
            Edges.SPHERE: Turn(odd_column, odd_row, transposed=odd_column != odd_row),
        }.get(edges, Turn())
        # A shifted torus slides further with each copy. A twist undoes its own shift with the next.
        slides = (row, column) if edges is Edges.SHIFTED else (odd_row, odd_column)
        left = column * width - slides[0] * shift[0] % width
        top = row * height - slides[1] * shift[1] % height
        copy = Window(left, top, width, height)
        if part := window.overlap(copy):
            found.append((part.relative_to(window).slices, turn, part.relative_to(copy).slices))
    return found
