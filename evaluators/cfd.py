"""A wind tunnel by the lattice Boltzmann method (D2Q9). State 255 is a barrier; the others picture the flow.

Each cell holds nine amounts of fluid, one for each way it can move in a
step. They move on, bounce back from barriers, and relax towards their
equilibrium. The set-up follows Daniel V. Schroeder's simulation, which
WebCA adapted.
"""

from typing import Annotated, Literal

import numpy as np

from calab import Between, CalabError, stencil

BARRIER = 255
WAYS = [(0, 0), (1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)]
WEIGHTS = [4 / 9] + [1 / 9] * 4 + [1 / 36] * 4

Speed = Annotated[float, Between(0, 0.12)]


def signed_sum(signs, values):
    pairs = list(zip(signs, values, strict=True))
    return sum(value for sign, value in pairs if sign > 0) - sum(value for sign, value in pairs if sign < 0)


def moments(fluid):
    """Its density and velocity."""
    density = sum(fluid)
    ux, uy = (signed_sum(signs, fluid) / density for signs in zip(*WAYS, strict=True))
    return density, ux, uy


def equilibrium(density, ux, uy):
    at_rest = 1 - 1.5 * (ux * ux + uy * uy)
    along = [signed_sum(way, (ux, uy)) for way in WAYS]
    return [weight * density * (at_rest + u * (3 + 4.5 * u)) for weight, u in zip(WEIGHTS, along, strict=True)]


@stencil(layers={"density": "float32", "ux": "float32", "uy": "float32", "curl": "float32"}, substeps=10)
def cfd(
    cells, records, memo, x, y, width,
    *, speed: Speed = 0.1, viscosity: Annotated[float, Between(0.005, 0.2)] = 0.02,
):  # fmt: skip
    fluid = records["fluid"]
    at_edge = (x == 0) | (x == width - 1) | (y <= memo["top"]) | (y >= memo["bottom"])
    arrived = []
    for way, free_stream in enumerate(equilibrium(1, speed, 0)):
        dx, dy = WAYS[way]
        bounced = fluid[WAYS.index((-dx, -dy))]
        amount = np.where(cells(-dx, -dy) == BARRIER, bounced, fluid[way](-dx, -dy))
        amount = np.where(at_edge, free_stream, amount)
        if dx < 0:  # the outlet sends back upstream whatever its neighbour does
            amount = np.where((x == width - 1) & (x > 0), fluid[way].w, amount)
        arrived.append(np.where(cells == BARRIER, WEIGHTS[way], amount))

    relaxation = 1 / (3 * viscosity + 0.5)
    settled = equilibrium(*moments(arrived))
    return {"fluid": [now + relaxation * (then - now) for now, then in zip(arrived, settled, strict=True)]}


@cfd.then
def measure(records, memo, y):
    density, ux, uy = moments(records["fluid"])
    if y == (memo["top"] + memo["bottom"]) // 2 and not density > 0:
        raise CalabError("the flow has become unstable. Start again with less speed or more viscosity.")
    return {"density": density, "ux": ux, "uy": uy}


@cfd.then
def picture(
    cells, density, ux, uy, x, y, width, memo,
    *, show: Literal["curl", "density", "ux", "uy", "speed"] = "curl", contrast: Annotated[int, Between(-10, 20)] = 0,
):  # fmt: skip
    inside = (x > 0) & (x < width - 1) & (y > memo["top"]) & (y < memo["bottom"])
    curl = np.where(inside, ux.s - ux.n - uy.e + uy.w, 0)  # anticlockwise on screen
    gain = 1.2**contrast
    shade = {
        "curl": 5 * gain * curl + 0.5,
        "density": 6 * gain * (density - 1) + 0.5,
        "ux": 2 * gain * ux + 0.5,
        "uy": -2 * gain * uy + 0.5,
        "speed": 4 * gain * np.hypot(ux, uy),
    }[show]
    return {"curl": curl, "cells": BARRIER if cells == BARRIER else 1.5 + 253 * min(1, max(0, shade))}


@cfd.on_start
def free_stream(cells, records, memo, density, ux, *, speed: Speed = 0.1):
    records["fluid"] = np.tile(np.float32(equilibrium(1, speed, 0))[:, None, None], (1, *cells.shape))
    density[:], ux[:] = 1, speed
    find_tunnel(cells, memo)


@cfd.on_change
@cfd.on_load
def find_tunnel(cells, memo):
    """It lies between the first and the last row that are not all barrier."""
    open_rows = np.flatnonzero((cells != BARRIER).any(axis=1))
    memo["top"], memo["bottom"] = open_rows[[0, -1]] if len(open_rows) else (0, 0)
