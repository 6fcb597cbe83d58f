"""Forest fire: trees grow slowly, lightning is rare, and fire is fast.

Nobody tunes it, yet the forest settles at a density where a strike may
burn one tree or half the map. Watch the mosaic of old burns steer each
new fire. The model is Barbara Drossel and Franz Schwabl's (1992).
"""

from calab import Bits, rule

TREE, FIRE, AGE = Bits(0), Bits(1), Bits(2, 4)


@rule(worldtype=13, ocodereq="forest", patreq="zero", palreq="forest")
def forest(index):
    return 0  # the evaluator needs no table
