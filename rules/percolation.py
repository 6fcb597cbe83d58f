"""Percolation: water seeps through a wall of bricks, of which only some are porous.

Each generation is a new course of bricks, and so a new row. A brick rests
on two others, and gets wet if it is porous and either of those is wet.
Below a porosity of 0.705489 the wall always dries out, and above it the
damp can rise for ever. Just there, the wet share of a course falls as
t^−0.159, and dry wedges of every size open up. This is directed
percolation, by Simon Broadbent and John Hammersley (1957).
"""

from typing import Annotated

from calab import Between, Bits, rule

WET, COURSE = Bits(0), Bits(1)

Probability = Annotated[float, Between(0, 1)]


@rule(worldtype=3, density=1, palreq="mask1", temp=COURSE)
def percolation(oldstate, l4, l3, l2, l1, self, r1, r2, r3, r4, chance, *, porosity: Probability = 0.705489):
    other = l1 if COURSE.of(oldstate) else r1  # courses are set off to the left and the right in turn
    wet = (self or other) and chance < porosity
    return WET.put(wet) | COURSE.advance(oldstate)
