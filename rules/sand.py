"""The sandpile: grains fall on the middle, and any cell with four topples onto its neighbours.

Most grains do nothing, and a few start avalanches that cross the whole
pile: watch the layer `topplings`. The pile grows into the same fractal in
whatever order cells topple. By Per Bak, Chao Tang and Kurt Wiesenfeld
(1987).
"""

from calab import rule


@rule(worldtype=12, ocodereq="sand", patreq="sand", palreq="sand", alive=range(1, 256))
def sand(index):
    return 0  # the evaluator needs no table
