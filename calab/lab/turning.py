"""Flipping and rotating cells, in an array or in a mosaic."""

from typing import Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from calab.formats.bodies import Body, Sparse
from calab.mosaic import Mosaic
from calab.mosaic.squares import tidied

Turn = Literal["left-right", "top-bottom", "clockwise", "anticlockwise"]
Number = TypeVar("Number", bound=np.generic)


def turned(body: Body, turn: Turn) -> Body:
    return _turned_mosaic(body, turn) if isinstance(body, Sparse) else _turned_squares(body, turn)


def _turned_squares(squares: NDArray[Number], turn: Turn) -> NDArray[Number]:
    """The last two axes are y and x."""
    if turn in ("clockwise", "anticlockwise"):
        squares = squares.swapaxes(-2, -1)
    return squares[..., ::-1] if turn in ("left-right", "clockwise") else squares[..., ::-1, :]


def _turned_mosaic(body: Sparse, turn: Turn) -> Sparse:
    """Each tile turns, and so do the four quarters of every square."""
    mosaic = body.mosaic
    tiles = _turned_squares(mosaic.tiles, turn)
    levels = [_turned_squares(level.reshape(-1, 2, 2), turn).reshape(-1, 4) for level in mosaic.levels]
    x, y = mosaic.x, mosaic.y
    width, height = body.size
    if turn in ("clockwise", "anticlockwise"):
        x, y = y, x
        width, height = height, width
    if turn in ("left-right", "clockwise"):
        x = width - x - mosaic.side
    else:
        y = height - y - mosaic.side
    return Sparse(Mosaic(x, y, *tidied(tiles, levels)), (width, height))
