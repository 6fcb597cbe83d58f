"""Cells from afar: one value for each square block of them."""

import numpy as np
from numpy.typing import NDArray

from calab.engine.automaton import Cells


def shrunk(cells: Cells, shrink: int, merged: bool, background: int) -> Cells:
    """As `Stepper.read` gives them. It may be a view."""
    if merged and background:
        cells = cells ^ np.uint8(background)
    return fewer_columns(fewer_rows(cells, shrink, merged), shrink, merged)


def fewer_rows(rows: NDArray[np.uint8], shrink: int, merged: bool) -> NDArray[np.uint8]:
    """Of each `shrink` rows the first or, if `merged`, the OR of them all. It works in any kernel's layout."""
    if not merged or shrink == 1:
        return rows[::shrink]
    whole_blocks, left_over = divmod(len(rows), shrink)
    result = np.empty((whole_blocks + bool(left_over), rows.shape[1]), np.uint8)
    if whole_blocks:
        blocks = rows[: whole_blocks * shrink].reshape(whole_blocks, shrink, -1)
        np.bitwise_or.reduce(blocks, axis=1, out=result[:whole_blocks])
    if left_over:
        result[-1] = np.bitwise_or.reduce(rows[-left_over:])
    return result


def fewer_columns(cells: Cells, shrink: int, merged: bool) -> Cells:
    covered = 1
    while merged and covered < min(shrink, cells.shape[1]):  # each pass doubles the columns that a cell stands for
        more = min(covered, shrink - covered)
        wider = cells.copy()
        wider[:, :-more] |= cells[:, more:]
        cells = wider
        covered += more
    return cells[:, ::shrink]
