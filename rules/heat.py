"""Heat: warmth spreads through a plate from hot bodies, and drains into cold ones.

A cell of the plate takes the average of its eight neighbours. Odd states
are bodies that hold their temperature: cold from 1 to 15, hot from 145 to
159. Averages round down, so the plate also slowly loses heat to the air.
By Rudy Rucker.
"""

from calab import Bits, rule

FIXED, TEMPERATURE = Bits(0), Bits(1, 7)


@rule(worldtype=10, patreq="heat", palreq="heat")
def heat(oldstate, SUM_8):
    if FIXED.of(oldstate):
        # This world type shows a cell only its own low five bits, so a hot body puts back its top one.
        return oldstate + 128 if oldstate >= 16 else oldstate
    return TEMPERATURE.keep(SUM_8 // 8)
