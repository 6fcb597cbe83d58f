"""Gray–Scott: two chemicals react and diffuse, and grow into coral, spots or mazes.

This is a layered world. The state is in two layers of real numbers, and
the table only says how they look. Drawing drops in the second chemical.
After Peter Gray and Stephen Scott, and John Pearson's patterns (1993).
"""

from typing import Annotated

import numpy as np

from calab import Between, rule, stencil

Rate = Annotated[float, Between(0.01, 0.09)]


def spread(layer):
    return layer.n + layer.s + layer.w + layer.e - 4 * layer


@stencil(layers={"u": "float32", "v": "float32"}, substeps=12)
def reaction(u, v, *, feed: Rate = 0.055, kill: Rate = 0.062):
    reacted = u * v * v
    du = 0.2 * spread(u) - reacted + feed * (1 - u)
    dv = 0.1 * spread(v) + reacted - (feed + kill) * v
    return u + du, v + dv


@reaction.on_start
def drops(u, v, rng):
    sites = rng.random((u.shape[0] // 6 + 1, u.shape[1] // 6 + 1)) < 0.015
    sites[len(sites) // 2, 0] = True  # so that even a tiny world has one
    v[:] = 0.5 * np.kron(sites, np.ones((6, 6)))[: u.shape[0], : u.shape[1]]
    u[:] = 1 - v


@reaction.on_change
def paint(cells, before, u, v):
    drawn = cells != before
    v[drawn] = 0.5 * (cells[drawn] > 0)
    u[drawn] = 1 - v[drawn]


@reaction.view
def view(v):
    return (v * 65535).clip(0, 65535)


@rule(worldtype=14, ocodereq=reaction, palreq="coral", alive=range(64, 256))
def grayscott(index):
    return min(255, index // 110)
