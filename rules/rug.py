"""Rug: every cell takes the average of its neighbours, plus one, and the edge is held at 0.

The middle climbs until it rolls over from 255 to 0. Each fold throws off
rings, and a start with the symmetry of the frame keeps weaving new
carpets for ever. By Rudy Rucker.
"""

from calab import rule


@rule(worldtype=12, ocodereq="semi8", patreq="rug", palreq="rug")
def rug(SUM_8):
    return (SUM_8 // 8 + 1) % 256
