"""The Rug rule with no table: the plain mean of the eight neighbours, plus one."""

from calab import per_cell


@per_cell
def rug(nw, n, ne, w, e, sw, s, se):
    return ((nw + n + ne + w + e + sw + s + se) // 8 + 1) % 256
