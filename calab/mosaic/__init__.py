"""Cells that may lie far apart, as a quadtree in which equal squares are stored once.

    levels[1]  row 1  (1, 0, 0, 1)      ┌───┬───┬───────┐    Each row names its four quarters (nw, ne, sw, se) by
    levels[0]  row 1  (1, 0, 0, 2)      │ 1 │   │       │    their rows in the level below.
    tiles      1, 2   8×8 cells each    ├───┼───┤       │
                                        │   │ 2 │       │    Row 0 of every level is the empty square, and no other
                                        ├───┴───┼───┬───┤    row is empty.
                                        │       │ 1 │   │
                                        │       ├───┼───┤    All work is done a level at a time, so it costs what the
                                        │       │   │ 2 │    distinct squares do, whatever the area.
                                        └───────┴───┴───┘

It is how sparse cells pass between files, worlds and steppers. It is never changed, and does not step.
"""

from calab.mosaic.value import Mosaic

__all__ = ["Mosaic"]
