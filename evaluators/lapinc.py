"""The weighted mean of `laplace`, plus one, rolling over from 255 to 0."""

from calab import per_cell


@per_cell
def lapinc(nw, n, ne, w, e, sw, s, se):
    mean = (4 * (n + w + e + s) + nw + ne + sw + se + 10) // 20
    return (mean + 1) % 256
