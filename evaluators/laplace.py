"""A weighted mean of the eight neighbours, which diffuses the same in every direction."""

from calab import per_cell


@per_cell
def laplace(nw, n, ne, w, e, sw, s, se):
    return (4 * (n + w + e + s) + nw + ne + sw + se + 10) // 20
