"""A wind tunnel: air blows from the left past a barrier, and sheds a street of vortices.

Red and blue are spin in opposite senses. The street takes a few hundred
generations to form; less viscosity makes it wilder. Draw your own barrier
in state 255. After Daniel V. Schroeder's lattice Boltzmann simulation.
"""

from calab import rule


@rule(worldtype=12, ocodereq="cfd", patreq="wind", palreq="wind", alive=[255])
def wind(index):
    return 0  # the evaluator needs no table
