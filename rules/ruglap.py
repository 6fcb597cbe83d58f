"""Ruglap: the Rug rule with a weighted average, so that its rings are round.

A cell takes four parts of each side neighbour and one of each corner, and
adds one. That needs more than a plain sum, so an evaluator does it.
Compare the shapes with `rug`. From Rucker and Walker's CelLab.
"""

from calab import rule


@rule(worldtype=12, ocodereq="lapinc", patreq="rug", palreq="ruglap")
def ruglap(index):
    return 0  # the evaluator needs no table
