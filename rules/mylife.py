"""Conway's Life, as plainly as it can be written: a good file to copy for a first rule.

A cell is born with exactly three live neighbours, and survives with two
or three. Watch the soup thin out into blocks, blinkers and the odd
glider. By John Conway (1970).
"""


def mylife(oldstate, nw, n, ne, w, self, e, sw, s, se):
    neighbours = nw + n + ne + w + e + sw + s + se
    return neighbours == 3 or (neighbours == 2 and self)
