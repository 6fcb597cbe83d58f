"""When things that move steadily will come near each other."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from calab.objects.shapes import Numbers, ranges

Reals = NDArray[np.float64]
_PAIRS_AT_ONCE = 1 << 15


class Courses(NamedTuple):
    owners: Numbers
    """In rising order. Only things of one owner can meet."""
    speeds: Reals
    """[x or y, thing]"""
    boxes: Reals
    """[least x, least y, greatest x, greatest y, thing]"""


def first_meetings(courses: Courses, reach: int) -> Reals:
    """For each thing that moves, the beats until its box may touch that of one with another velocity. Else infinity."""
    all_owners, speeds, boxes = courses
    near = 2 * reach + 1e-6
    times = np.full(len(all_owners), np.inf)
    all_ships = np.flatnonzero(speeds.any(axis=0))
    counts = np.bincount(all_owners)
    firsts = np.cumsum(counts) - counts
    for ships in np.array_split(all_ships, counts[all_owners[all_ships]].sum() // _PAIRS_AT_ONCE + 1):
        owners = all_owners[ships]
        ship, other = ships.repeat(counts[owners]), ranges(firsts[owners], counts[owners])
        begins, stops = np.zeros(len(ship)), np.full(len(ship), np.inf)
        for speed, low, high in zip(speeds, boxes[:2], boxes[2:], strict=True):
            # On this axis they are near between two times. If they do not close, those are infinite.
            closing = speed[ship] - speed[other]
            with np.errstate(divide="ignore"):
                one, another = (low[other] - high[ship] - near) / closing, (high[other] - low[ship] + near) / closing
            begins, stops = np.maximum(begins, np.minimum(one, another)), np.minimum(stops, np.maximum(one, another))
            possible = np.flatnonzero(begins <= stops)
            ship, other, begins, stops = ship[possible], other[possible], begins[possible], stops[possible]
        passing = stops < np.inf
        np.minimum.at(times, ship[passing], begins[passing])
    return times
