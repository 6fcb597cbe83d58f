"""HeatWave: Heat on a plate that also warms itself, until it boils over in waves.

A cell takes the average of its eight neighbours and adds a little, and
past 254 it rolls over to 0. Odd states are bodies that hold their
temperature: cold from 1 to 15, hot from 241 to 255. Watch the ripples
that they pin in place. From Rucker and Walker's CelLab.
"""

from typing import Annotated

from calab import Between, Bits, rule

FIXED, TEMPERATURE = Bits(0), Bits(1, 7)


@rule(worldtype=10, patreq="heatwave", palreq="autocad")
def heatwave(oldstate, SUM_8, *, warming: Annotated[int, Between(0, 32)] = 2):
    if FIXED.of(oldstate):
        # This world type shows a cell only its own low five bits, so a hot body puts back its top three.
        return oldstate + 224 if oldstate >= 16 else oldstate
    return TEMPERATURE.keep((SUM_8 // 8 + warming) % 256)
