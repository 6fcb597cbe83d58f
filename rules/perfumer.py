"""Perfume escapes from two bottles by pure chance.

Cells swap places with random neighbours, and walls stay put. The wide
bottle empties much sooner than the one with the narrow neck, and no scent
is ever lost. Compare the block rule `perfumem`. From Rucker and Walker's
CelLab.
"""

from calab import Bits, rule

GAS, WALL = Bits(1), Bits(2)


@rule(worldtype=13, ocodereq="gaswall", patreq="perfume", palreq="perfume", alive=GAS)
def perfumer(index):
    return 0  # the evaluator needs no table
