"""A planet dissolves: every cell swaps places with a random neighbour.

No cell ever changes colour, yet the picture is lost: clouds first, then
continents, then the globe itself. Fine detail goes quickly and large
shapes slowly, as in all diffusion. From Rucker and Walker's CelLab.
"""

from calab import rule


@rule(worldtype=13, ocodereq="randgas", patreq="fullearth", palreq="fullearth", alive=range(1, 256))
def earthgas(index):
    return 0  # the evaluator needs no table
