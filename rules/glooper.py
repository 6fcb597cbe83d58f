"""Glooper: thick water pours through a maze of ledges and cups.

Each cell holds a mass of water, which you can see as a layer. Deep water
is squeezed a little, and that pressure lifts it up the far side of a
U-bend. Draw ground (1) or water (2) while it runs. From Rucker and
Walker's CelLab.
"""

from calab import rule


@rule(worldtype=12, ocodereq="water", patreq="glooper", palreq="glooper", alive=[2])
def glooper(index):
    return 0  # the evaluator needs no table
