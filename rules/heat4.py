"""Heat4: heat flow with four neighbours, the textbook way to relax towards Laplace's equation.

A cell of the plate takes the average of the cells above, below and beside
it. Odd states are bodies that hold their temperature: cold from 1 to 15,
hot from 241 to 255. Averages round down, so the glow reaches only so far.
From Rucker and Walker's CelLab.
"""

from calab import Bits, rule

FIXED, TEMPERATURE = Bits(0), Bits(1, 7)


@rule(worldtype=11, patreq="heat4", palreq="heat")
def heat4(oldstate, SUM_4):
    if FIXED.of(oldstate):
        # This world type shows a cell only its own low five bits, so a hot body puts back its top three.
        return oldstate + 224 if oldstate >= 16 else oldstate
    return TEMPERATURE.keep(SUM_4 // 4 % 256)
