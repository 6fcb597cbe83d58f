"""Where in a space a pattern goes."""

import warnings
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from calab.checks import MOST_COORDINATE
from calab.engine.automaton import Cells, planes_used
from calab.engine.patch import Patch
from calab.errors import CalabError, CalabWarning
from calab.formats.bodies import body_of
from calab.formats.records import Pattern
from calab.space import Space, Window


def place_for(size: tuple[int, int], space: Space, position: tuple[int, int] | None, goes_on: bool = False) -> Window:
    """Where its file says. On a bounded axis it goes in the middle if it says nothing, or does not fit there.

    In a 1-D world it begins in the living row, unless it `goes_on` from one of this height, and may be all past.
    """
    width, height = size
    if width > (space.width or width) or height > (space.height or height):
        raise CalabError(
            f"the pattern is {width}x{height}, which does not fit in a world of {space}. Give a larger size, or none."
        )
    wanted_x, wanted_y = position or (None, None)
    x = _start_along(space.width, width, wanted_x)
    y = 0 if space.history and not goes_on else _start_along(space.height, height, wanted_y)
    if max(-x, -y, x + width, y + height) > MOST_COORDINATE:
        raise CalabError(
            f"the pattern reaches past the limit of 2^{MOST_COORDINATE.bit_length() - 1} cells from (0, 0)"
        )
    return Window(x, y, width, height)


def without_overhang(pattern: Pattern, space: Space) -> Pattern:
    """One of MCell's may be larger than its own board, and then loses the cells beyond that."""
    if not (pattern.may_overhang and pattern.position and str(pattern.rule).endswith(str(space.grid))):
        return pattern
    left, top = space.corner_in_files
    whole = Window(pattern.position[0] - left, pattern.position[1] - top, *pattern.size)
    kept = space.clip(whole)
    if not kept or kept == whole:
        return pattern
    width, height = pattern.size
    remark = f"the pattern is {width}x{height} and its board {space}, so it is cut to fit, as in MCell"
    warnings.warn(CalabWarning(remark), stacklevel=1)
    part = kept.relative_to(whole)
    return replace(pattern, body=body_of(pattern.mosaic.within(part), part), position=(left + kept.x, top + kept.y))


def scaled(cells: Cells, space: Space, how: str) -> Patch:
    """Over a bounded space, in one of the ways that `scaling_of` gives."""
    height, width = cells.shape
    window = space.whole
    if how != "stretch":
        factor = min(window.width / width, window.height / height)
        if how == "shrink":
            factor = min(factor, 1)
        across, down = max(1, round(width * factor)), max(1, round(height * factor))
        top = 0 if space.history else (window.height - down) // 2
        window = Window((window.width - across) // 2, top, across, down)
    rows, columns = _nearest(window.height, height), _nearest(window.width, width)
    return Patch(window, planes_used(cells), lambda first, count: cells[rows[first : first + count]].take(columns, 1))


def _start_along(side: int | None, length: int, wanted: int | None) -> int:
    """`wanted` is counted as files do: on a bounded axis, from its middle."""
    if side is None:
        return wanted or 0
    if wanted is not None and 0 <= side // 2 + wanted <= side - length:
        return side // 2 + wanted
    return side // 2 - length // 2


def _nearest(length: int, source_length: int) -> NDArray[np.intp]:
    """For each of `length` cells, the one under its middle among `source_length`."""
    return np.asarray((2 * np.arange(length) + 1) * source_length // (2 * length))
